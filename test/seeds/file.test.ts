import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseSeed } from '../../lib/job/seed.ts';
import { readSeedFile } from '../../lib/seeds/file.ts';

function read(content, chunkSize = 65_536) {
  const bytes = Buffer.from(content);
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunkSize) chunks.push(bytes.subarray(at, at + chunkSize));
  return Readable.from(readSeedFile(Readable.from(chunks))).toArray();
}
const summary = async (...file) => (await read(...file)).map((seed) => seed.url ?? seed.line);
const [A, B] = ['https://a.example/', 'https://b.example/caf%C3%A9'];
const b = 'https://b.example/café';

describe('a seed file', () => {
  it.each(
    Object.entries({
      'a list with comments and blanks': `# shops\n\n ${A}\u00a0 # first\n"${b}"`,
      'a title and a header': `Our shops, spring\n\nURL\na.example\n${b}\n`,
      'a BOM and CRLF': `\ufeff${A}\r\n${b}\r\n`,
      'old Mac line ends': `${A}\r${b}\r`,
      'UTF-16 with tabs': Buffer.from(`\ufeffname\turl\r\nA\t${A}\r\nB\t${b}`, 'utf16le'),
      'big-endian UTF-16': Buffer.from(`\ufeff${A}\n${b}`, 'utf16le').swap16(),
      'a start that looks like a bitmap': `BMW,${A}\nB,${b}`,
      'windows-1252': Buffer.from(`${A}\n${b}`, 'latin1'),
      gzip: gzipSync(`${A}\n${b}`),
      'semicolons and decimal commas': `Preise;;\n;;\nName;Preis;Adresse\nA;1,50;${A}\nB;2,00;${b}`,
      'sep=': `sep=|\nA|${A}\nB|${b}`,
      'no header': `${A},Shop A\n${b},Shop B`,
      'emails and images first': `mail,pic,page\nx@a.example,${A}a.jpg,${A}\ny@b.example,${A}b.jpg,${b}`,
      'an image column without endings': `image_url,link\n${A}i/1,${A}\n${A}i/2,${b}`,
      'names that look like hosts': `name,website\nAmazon.com,a.example\nBol.com,${b}`,
      'quoted cells over several lines': `note,url\n"one,\n""two""",${A}\nx,"${b}"`,
      'a stray quote': `name,url\n"Shop,${A}\n"B",${b}`,
      'terminal colours': `\x1b[32m${A}\x1b[0m\nhttps://\x1b[01;31m\x1b[Kb.example\x1b[m\x1b[K/café`,
      'URLs side by side': `${A}, ${b}`,
    }),
  )('is read with %s', async (_, content) => {
    expect(await summary(content)).toEqual([A, B]);
    expect(await summary(content, 1)).toEqual([A, B]);
  });

  it.each(['utf8', 'latin1', 'utf16le'])('is read whole in %s when it spans many blocks', async (encoding) => {
    const text = `${encoding === 'utf16le' ? '\ufeff' : ''}${`${A}\r\n`.repeat(3500)}${`${b}\r\n`.repeat(3000)}`;
    const seeds = await read(Buffer.from(text, encoding), 4099);
    expect(seeds).toEqual(Array.from({ length: 6500 }, (_, n) => ({ line: n + 1, url: n < 3500 ? A : B })));
  });

  it('has no seeds and no problems when it is only a header', async () => {
    expect(await read('name,url\n')).toEqual([]);
  });

  it('keeps commas and semicolons within the URLs of a list', async () => {
    const urls = [`${A}map/@52.5,13.4,12z`, `${A}?ids=1,2,3`, `${A}wiki/Paris,_Texas`, `${A}p;v=1`];
    expect(await summary(urls.join('\n'))).toEqual(urls);
  });

  it.each([
    ['?tags=Red,Blue', '?tags=Green,Pink', '?tags=Tan,Grey'],
    ['?tags=Red,Blue', '?tags=Red,Blue,Tan', 'plain'],
    ['?c=Red;Blue', '?c=Tan;Grey'],
    ['@52.51,13.40', '@48.13,11.58'],
  ])('keeps whole a list of URLs like %s', async (...paths) => {
    const urls = paths.map((path) => A + path);
    expect(await summary(urls.join('\n'))).toEqual(urls);
  });

  it('says how it read a comma that could be either, and lets a header decide', async () => {
    const lines = `${A}Paris,Texas\n${A}Rome,Ohio`;
    expect(await read(lines)).toMatchObject([
      { line: 1, kept: true, problem: expect.stringContaining('make "url" the first line') },
      { url: `${A}Paris` },
      { url: `${A}Rome` },
    ]);
    expect(await summary(`url\n${lines}`)).toEqual(lines.split('\n'));
    expect(await summary(`url,name\n${lines}`)).toEqual([`${A}Paris`, `${A}Rome`]);
  });

  it.each([
    [
      ['x,shoes', 'y,kettles'],
      ['x', 'y'],
    ],
    [
      ['x;shoes;1', 'y;kettles;2'],
      ['x', 'y'],
    ],
    [
      ['p/1,,10', 'p/2,,20'],
      ['p/1', 'p/2'],
    ],
    [
      ['compare/1,2', 'compare/3,4'],
      ['compare/1,2', 'compare/3,4'],
    ],
    [
      ['x Shop A', 'y'],
      ['x%20Shop%20A', 'y'],
    ],
  ])('says that it had to guess at %j', async (lines, paths) => {
    const [doubt, ...seeds] = await read(lines.map((line) => A + line).join('\n'));
    expect([doubt.kept, ...seeds.map(({ url }) => url)]).toEqual([true, ...paths.map((path) => A + path)]);
  });

  it.each(['no website', `"=HYPERLINK(""${A}"")"`])(
    'reports %s below the header, and takes it for no other',
    async (cell) => expect(await summary(`name,url\nNone,${cell}\nB,${b}`)).toEqual([2, B]),
  );

  it.each(['Htps//shop.example', 'Shop,com', 'Www shop example', 'Amazon', 'Not a url', 'webshop', 'htp//site\nURL'])(
    'reports %j above the first URL',
    async (line) => expect((await summary(`${line}\n${A}`))[0]).toBe(1),
  );

  it('reports a mistyped first row of a table, but not a title that is set off', async () => {
    expect(await summary(`Htp//shop,Shop A\n${A},Shop B`)).toEqual([1, A]);
    expect(await summary(`Our shops\n\n${A}`)).toEqual([A]);
  });

  it('reports every unusable line by number, and keeps the rest', async () => {
    const lines = ['htp://x', A, 'not a url', `${A}${'x'.repeat(200_000)}`, 'https://me:hunter2@a.example/', b];
    expect(await summary(lines.join('\r\n'))).toEqual([1, A, 3, 4, 5, B]);
    expect(JSON.stringify(await read(lines.join('\n')))).not.toContain('hunter2');
    expect(await summary(`name,url\nNone,\nA,${A}\nBad,n/a`)).toEqual([2, A, 4]);
  });

  it('numbers lines rightly far past those that it sampled', async () => {
    const rows = Array.from({ length: 2000 }, (_, n) => `"Shop\r\n${n} é",${A}${n}\r\n`);
    const seeds = await read(`name,url\r\n${rows.join('')}`, 333);
    expect(seeds).toEqual(rows.map((_, n) => ({ line: 2 + 2 * n, url: `${A}${n}` })));
  });

  it.each([
    ['PK\x03\x04rest', /Excel/],
    ['\x89PNG\r\n\x1a\n\0\0\0', /binary/],
    [Buffer.from(A, 'utf16le'), /without a byte order mark. Save it as UTF-8/],
    [Buffer.from(Uint32Array.from(`\ufeff${A}`, (sign) => sign.codePointAt(0)).buffer), /UTF-32/],
    [gzipSync(A.repeat(9)).subarray(0, 20), /cut short/],
  ])('is refused when it is not text (%#)', async (content, message) => {
    await expect(read(content)).rejects.toMatchObject({ code: 'BAD_FILE', message: expect.stringMatching(message) });
  });

  it('yields only web URLs, whatever it holds', async () => {
    const text = fc.array(fc.constantFrom(A, 'a.example', 'url', ...'",;\t\n\r #|é:/@'), { maxLength: 40 });
    const property = fc.asyncProperty(text, async (parts) => {
      for (const seed of await read(parts.join('')))
        expect(seed.problem ?? seed.url).toMatch(seed.problem ? /\w/ : /^https?:\/\//);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('one seed', () => {
  it.each([
    ['Shop.Example/a', 'https://shop.example/a'],
    ['bücher.de:8443', 'https://xn--bcher-kva.de:8443/'],
    ['localhost:3000', 'http://localhost:3000/'],
    ['127.0.0.1', 'http://127.0.0.1/'],
    ['[::1]:81/a', 'http://[::1]:81/a'],
  ])('%s is %s', (text, url) => expect(parseSeed(text)).toEqual({ url }));

  it.each([
    'htp://x',
    'ftp://a.example',
    'not a url',
    'shops.txt',
    '12.50',
    'a@b.com',
    'http//a.com',
    `https://${A}`,
    '',
  ])('%j is a problem', (text) => expect(parseSeed(text)).toHaveProperty('problem'));
});
