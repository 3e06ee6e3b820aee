import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parseContentType } from '../../lib/fetch/content-type.ts';
import { isHtml } from '../../lib/document/charset.ts';
import { Document } from '../../lib/document/document.ts';
import { itWithShared, shared } from '../support/shared.ts';
import { headOf, latin1 } from '../pipeline/links/page.ts';

const documentOf = (body, header = '') => new Document({ head: headOf(header), body });
const sniffCharset = (body, header) => documentOf(body, header).charset;
const decodeText = (body, header) => documentOf(body, header).text;
const padding = `<!--${' '.repeat(20_000)}-->`;

it.each([
  ['a byte order mark over the header', '\xEF\xBB\xBF', 'text/html; charset=koi8-r', 'utf-8'],
  ['the header over a meta', '<meta charset=gbk>', 'text/html;Charset="KOI8-R"', 'koi8-r'],
  ['a meta over a bogus header', '<meta charset=gb2312>', 'text/html; charset=none', 'gbk'],
  ['a late meta', `${padding}<meta charset=gbk>`, undefined, 'gbk'],
  ['no late meta within a script', `${padding}<script>'<meta charset=gbk>'</script>`, undefined, 'windows-1252'],
  ['an XML declaration', '<?xml version="1.0" encoding="koi8-r"?>', 'application/xhtml+xml', 'koi8-r'],
  ['UTF-8 where undeclared bytes are valid', 'th\xC3\xA9', undefined, 'utf-8'],
  ['windows-1252 where they are not', 'th\xE9', undefined, 'windows-1252'],
])('takes %s', (_, body, header, expected) => expect(sniffCharset(latin1(body), header)).toBe(expected));

it('decodes Latin-1 as browsers do, and drops a byte order mark', () => {
  expect(decodeText(latin1('\x805'), 'text/html; charset=iso-8859-1')).toBe('€5');
  expect(decodeText(Buffer.from('\ufeff€5', 'utf16le'))).toBe('€5');
});

it.each([
  ['text/html', 'words', {}, true],
  ['text/html', '%PDF-1.7', {}, false],
  ['', '\ufeff\n<A href=a>', {}, true],
  ['', 'words', {}, false],
  ['text/plain', '<a href=a>', {}, false],
  ['application/octet-stream', '<!DOCTYPE html>', {}, true],
  ['text/plain', '<!DOCTYPE html>', { 'x-content-type-options': ['nosniff'] }, false],
  ['application/json', '<html>', {}, false],
])('judges whether type "%s" with %j and %j is HTML', (type, body, headers, expected) =>
  expect(isHtml(headOf(type, headers), Buffer.from(body))).toBe(expected),
);

itWithShared('data/encoding')("passes html5lib's encoding cases", () => {
  const cases = ['tests1.dat', 'tests2.dat'].flatMap((file) => [
    ...readFileSync(shared(`data/encoding/${file}`), 'latin1').matchAll(/#data\n([^]*?)\n#encoding\n(.*)/g),
  ]);
  expect(cases).toHaveLength(81);
  for (const [, data, expected] of cases) expect.soft(sniffCharset(latin1(data)), data).toBe(expected.toLowerCase());
});

it.each([
  [['text/html, text/html'], 'text/html', undefined],
  [['text/html', 'text/html; charset=koi8-r'], 'text/html', 'koi8-r'],
  [['text/html; charset=koi8-r', 'TEXT/HTML'], 'text/html', 'koi8-r'],
  [['text/html; charset=gbk', 'text/html; charset=koi8-r'], 'text/html', 'koi8-r'],
  [['text/plain; charset=gbk, text/html'], 'text/html', undefined],
  [['text/html; x="a, image/png"', 'nonsense'], 'text/html', undefined],
  [['text/html, charset=koi8-r'], 'text/html', 'koi8-r'],
])('reads the Content-Type %j', (values, type, charset) => expect(parseContentType(values)).toEqual({ type, charset }));
