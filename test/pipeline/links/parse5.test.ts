import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { parse } from 'parse5';
import { expect, it } from 'vitest';
import { allBut, walkElements } from '../../../lib/document/elements.ts';
import { decodeHTMLAttribute } from 'entities/decode';
import { itWithShared, shared } from '../../support/shared.ts';

/** Every href and src, as sets, since tree building moves and copies elements. */
function byParse5(bytes) {
  const found = new Set();
  const visit = (node) => {
    for (const { name, value, prefix } of node.attrs ?? []) {
      if ((name === 'href' || name === 'src') && !prefix) found.add(value);
    }
    node.childNodes?.forEach(visit);
  };
  visit(parse(bytes.toString('latin1'), { scriptingEnabled: false }));
  return found;
}

function byScanner(bytes, unwanted) {
  const found = new Set();
  walkElements({ bytes, isXml: false, unwanted }, (element) => {
    for (const value of [element.attribute('href'), element.attribute('src')]) {
      if (value !== undefined) found.add(decodeHTMLAttribute(value.replace(/\r\n?/g, '\n')));
    }
    return false;
  });
  return found;
}

const allButLinks = allBut(['a', 'img', 'use']);

function agreesOn(pieces) {
  const agrees = (chosen) => {
    const bytes = Buffer.from(chosen.map((piece, n) => piece.replace('$', n)).join(''));
    const expected = byParse5(bytes);
    expect(byScanner(bytes)).toEqual(expected);
    expect(byScanner(bytes, allButLinks)).toEqual(expected);
  };
  const pages = fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: 'max' });
  fc.assert(fc.property(pages, agrees), { seed: 1, numRuns: 4000 });
}

const pairs = (names) => names.split(' ').flatMap((name) => [`<${name}>`, `</${name}>`]);

it('agrees with parse5 on broken tags and comments', () => {
  agreesOn(['<a', '<A ', '</a', ' href', ' HREF=', 'src=$', '<!--', '-->', '--!>', '<!', '<?', ...'<>>="\'/- \n$']);
});

it('agrees with parse5 on raw text and templates', () => {
  const raw = pairs('script SCRIPT style title textarea xmp iframe noembed noframes noscript template');
  agreesOn([
    ...raw,
    '<script/>',
    '<p title="<a href=$>" hidden>',
    '<sCript>',
    '</script ',
    '<!--',
    '-->',
    '<!-->',
    '>',
    '<a href=$>',
    '<img src="$">',
  ]);
});

it('agrees with parse5 on SVG', () => {
  const inner = ['<title/>', '<style/>', '<style><a href=$></a></style>', '<![CDATA[><img src=$>]]>', '<use href=$ />'];
  agreesOn([...pairs('svg'), ...inner, '<svg/>', '<br>', '<foreignObject><xmp><img src=$></xmp></foreignObject>']);
});

itWithShared('data/products')('agrees with parse5 on real shop pages', () => {
  const files = readdirSync(shared('data/products')).filter((file) => file.endsWith('.html.gz'));
  expect(files.length).toBeGreaterThan(0);
  for (const file of files.filter((_, n) => n % 4 === 0)) {
    const bytes = gunzipSync(readFileSync(shared(`data/products/${file}`)));
    expect.soft(byScanner(bytes), file).toEqual(byParse5(bytes));
  }
});
