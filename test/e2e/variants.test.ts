import { describe, expect, it } from 'vitest';
import { KINDS } from '../support/backends.ts';
import { useCli } from '../support/cli.ts';
import { links, startSite } from '../support/sites.ts';

const NAMES = 'ash birch cedar elm fir hazel larch maple oak pine'.split(' ');
const NOINDEX = '<meta name="robots" content="noindex">';
const numbers = (count) => Array.from({ length: count }, (_, n) => n);

/** A wiki whose orphan is on the last page of its index, a shop's filters, and real pages whose URLs look like variants. */
function page({ path }) {
  const { id, do: view, from, rev, size, photo } = Object.fromEntries(new URL(path, 'http://a').searchParams);
  const word = (n) => [...`${n}`].map((digit) => NAMES[digit]).join('x');
  if (photo) return `<img src="/${photo}.jpg">`;
  if (size) return `<h1>Coats</h1>${links('?id=ash')}`;
  if (rev) return `<p>Minutes of the meeting in the ${word(rev)} room</p>`;
  if (view === 'index') {
    const at = Number(from ?? 0);
    return NOINDEX + links(`?id=${NAMES[at] ?? 'orphan'}`, ...(at < NAMES.length ? [`?do=index&from=${at + 1}`] : []));
  }
  if (view) return `${NOINDEX}<h1>History of ${id}</h1>`;
  if (id === 'coats') return links(...numbers(70).map((n) => `?id=coats&size=${n}`));
  if (id === 'album')
    return links(...numbers(35).map((n) => `?id=album&photo=${n}`), ...numbers(18).map((n) => `/minutes?rev=${n}`));
  return links(`?id=${id}&do=history`, '?do=index', ...[...NAMES, 'coats', 'album'].map((name) => `?id=${name}`));
}

describe.each(KINDS)('on %s', (kind) => {
  const cli = useCli(kind);

  it("fetches pages before a site's views, ends variants that bring nothing, and names those", async () => {
    const site = await startSite({ '*': page });
    const count = (pattern) => site.paths().filter((path) => pattern.test(path)).length;
    await cli.crawl('wiki', `${site.url}?id=ash`);
    const paths = site.paths();
    expect(paths.findLastIndex((path) => path === '/?id=pine')).toBeLessThan(
      paths.findIndex((path) => path.includes('do=')),
    );
    expect(paths).toContain('/?id=orphan');
    expect([count(/photo=/), count(/rev=/), count(/history/), count(/size=/)]).toEqual([35, 18, 3, 61]);
    const gaps = (await cli.rows('check', 'wiki')).filter(({ cause }) => cause === 'variant');
    expect(gaps.map(({ likely }) => likely)).toEqual([...Array(9).fill(true), ...Array(8).fill(false)]);

    if (kind === 'aws') return;
    await cli.crawl('wiki', `${site.url}?id=ash`);
    expect([count(/photo=/), count(/rev=/), count(/history/)], 'the next run takes the same').toEqual([70, 36, 6]);
  });
});
