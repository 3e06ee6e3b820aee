import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { collect } from '../../lib/collections.ts';
import { createNamer } from '../../lib/exports/mirror/names.ts';
import { rewritePage } from '../../lib/exports/mirror/rewrite.ts';
import { bodyFrom } from '../../lib/fetch/body/body.ts';
import { readRecords } from '../../lib/import/records.ts';
import { gzipped, record } from './foreign.ts';

describe("another tool's WARC file", () => {
  const make = (name, fields) =>
    record('resource', name, '2020-01-01', randomBytes(name === 'b' ? 300_000 : 50), fields);
  const [a, b, c] = ['a', 'b', 'c'].map((name) => make(name));
  const overwritten = (bytes) => Buffer.from(bytes).fill(7, 2000, 2100);
  const withLength = (length) => make('b', { 'Content-Length': length });

  async function read(bytes) {
    const body = bodyFrom(bytes);
    const records = await collect(
      readRecords({ name: 'f', size: body.size, bytes: (from, to) => body.bytes(from, to) }, () => 0),
    );
    return records.map(({ fields, url }) => fields?.['warc-target-uri'] ?? `(${url ?? ''})`).join(' ');
  }

  it.each([
    ['whole', [a, b, c], 'a b c'],
    ['with a length that is too short', [a, withLength(299_001), c], 'a (b) c'],
    ['with a length that is too long', [a, withLength(10 ** 12), c], 'a (b) c'],
    ['with junk between its records', [a, Buffer.from('This is no record at all.\r\n\r\n'), c], 'a () c'],
  ])('%s is read alike plain, gzipped by record and gzipped as one', async (_, records, wanted) => {
    for (const bytes of [Buffer.concat(records), gzipped(records), gzipSync(Buffer.concat(records))])
      expect(await read(bytes)).toBe(wanted);
  });

  it('loses only the record that is overwritten or cut off', async () => {
    expect(await read(Buffer.concat([a, overwritten(b), c]))).toBe('a (b) c');
    expect(await read(Buffer.concat([gzipSync(a), overwritten(gzipSync(b)), gzipSync(c)]))).toBe('a (b) c');
    expect(await read(gzipped([a, c, b]).subarray(0, -100_000))).toBe('a c (b)');
    expect(await read(Buffer.concat([Buffer.alloc(99), gzipped([a, c])]))).toBe('() a c');
  });

  it('is refused if it is none', async () => {
    await expect(read(gzipSync('<html>'))).rejects.toThrow(/holds no WARC record/);
    await expect(read(Buffer.from('filedesc://old.arc 0.0.0.0'))).rejects.toThrow(/is an ARC file/);
  });
});

describe('a mirror', () => {
  it('has names that are safe and distinct on every system', () => {
    const nameOf = createNamer();
    const paths = [
      '',
      'index.html',
      'Page',
      'page',
      'page.html/in',
      'CON',
      'aux/a%2F..%2F..%2Fb:c?',
      'doku.php?id=é',
      'e%CC%81',
      '%C3%A9',
      `${'長'.repeat(300)}/`.repeat(9),
    ];
    const names = paths.map((path) => nameOf(`https://a.example:8/${path}`, 'text/html').replace('a.example_8/', ''));
    expect(names.slice(0, 8).map((name) => name.replace(/~\w+/, '~#'))).toEqual([
      'index.html',
      'index~#.html',
      'Page.html',
      'page~#.html',
      'page.html~/in.html',
      '_CON.html',
      '_aux/a_.._.._b_c.html',
      'doku.php_id_é.html',
    ]);
    expect(new Set(names.map((name) => name.normalize().toLowerCase())).size).toBe(paths.length);
    expect(names.at(-1).length).toBeLessThan(200);
    expect(nameOf('https://a.example/load.php?only=styles', 'text/css')).toBe('a.example/load.php_only_styles.css');
  });

  it('starts no task on the site when it is opened', () => {
    const page = '<img src="/wp-cron.php?now=1"><img src="/a.png">';
    const locate = (reference, base) => new URL(reference, base).href;
    expect(rewritePage(page, { url: 'https://a.example/', locate, isRendered: false })).toBe(
      '\ufeff<img src="about:blank"><img src="https://a.example/a.png">',
    );
  });

  it("has a rendered page without its scripts, and with every reference by the page's base", () => {
    const page = `<img src=a srcset="b 1x, c 2x"><base href="/d/"><style>p{background:url(e)}</style><script src=f>1</script><p onclick="g()" style="cursor:url(h)">`;
    const locate = (reference, base) => new URL(reference, base).pathname;
    expect(rewritePage(page, { url: 'https://a.example/', locate, isRendered: true })).toBe(
      '\ufeff<img src="/d/a" srcset="/d/b 1x, /d/c 2x"><style>p{background:url("/d/e")}</style><p style="cursor:url(&quot;/d/h&quot;)">',
    );
  });
});
