import { describe, expect, it } from 'vitest';
import { KINDS } from '../support/backends.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, startSite, text } from '../support/sites.ts';

const jobFile = (job) => scratch({ 'job.json': job })('job.json');
const numberIn = ({ path }) => Number(/\d+/.exec(path)?.[0] ?? 1);

describe.each(KINDS)('the pages that a crawl reaches, on %s', (kind) => {
  const cli = useCli(kind);
  const causes = async (name) =>
    (await cli.rows('check', name)).map(({ cause, url }) => `${cause} ${new URL(url).pathname}`);

  it('are all those of a list that has only "next" links, in every run, while a calendar ends', async () => {
    const board = await startSite({
      '*': (hit) => {
        const page = numberIn(hit);
        if (hit.headers['if-none-match']) return { status: 304 };
        const body = `<li>Job ${page * 3}<li>Job ${page * 3 + 1}${page < 150 ? links(`/?page=${page + 1}`) : ''}`;
        return { body, headers: { etag: '"a"' } };
      },
    });
    const calendar = await startSite({ '*': (hit) => `No events ${links(`/calendar/${numberIn(hit) + 1}`)}` });
    const job = jobFile({
      seeds: [board.url, calendar.url],
      extract: { type: 'selectors', each: 'li', fields: { title: { as: 'text' } } },
    });
    for (const unchanged of [0, 150]) {
      const summary = await cli.crawl('board', job);
      expect(summary).toMatchObject({ fetched: { pages: 251 }, gaps: { hops: 1 } });
      expect(summary.fetched.unchanged).toBeGreaterThanOrEqual(unchanged);
    }
    expect(await cli.rows('export', 'board', '--format', 'records')).toHaveLength(300);
    expect(await causes('board')).toEqual(['hops /calendar/102']);
  });

  it('end at a maxHops that is set, and at a trap, and the summary names both', async () => {
    const site = await startSite({ '*': (hit) => links(`/${numberIn(hit) + 1}`, '/a/a/a/a/') });
    const { stderr } = await cli.ok(
      'crawl',
      site.url,
      '--name',
      'hops',
      '--max-hops',
      2,
      '--delay',
      0,
      '--allow-private',
    );
    expect(site.paths()).toEqual(['/', '/2', '/3']);
    expect(stderr).toMatch(/Missing: 1 URL is too many links away[^]*Missing: 1 URL is shaped like a crawler trap/);
    expect(await causes('hops')).toEqual(['hops /4', 'trap /a/a/a/a/']);
  });

  it('include a page called "watch" for a stranger, and name it for a member', async () => {
    const site = await startSite({ '/': links('/movies/12/watch', '/movies/12/delete'), '*': 'A film' });
    expect(await cli.crawl('films', site.url)).not.toHaveProperty('gaps');
    expect(site.paths()).toEqual(['/', '/movies/12/watch']);
    const member = jobFile({ seeds: [site.url], fetch: { headers: { 'x-key': 'a-long-key-1234' } } });
    expect((await cli.crawl('own-films', member)).gaps).toEqual({ action: 1 });
    expect(await causes('own-films')).toEqual(['action /movies/12/watch', 'action /movies/12/delete']);
  });

  it('include a next page that only the Link header of a 304 tells of', async () => {
    let last = 1;
    const site = await startSite({
      '*': (hit) => {
        const link = numberIn(hit) < last ? { link: `</?page=${numberIn(hit) + 1}>; rel="next"` } : {};
        const headers = { etag: '"a"', 'content-type': 'application/json', ...link };
        return hit.headers['if-none-match'] ? { status: 304, headers } : { headers, body: '[]' };
      },
    });
    await cli.crawl('api', site.url);
    last = 2;
    await cli.crawl('api', site.url);
    site.hits.length = 0;
    expect((await cli.crawl('api', site.url)).fetched).toEqual({ pages: 2, unchanged: 2, parts: 0 });
    expect(site.hits.filter(({ status }) => status === 304)).toHaveLength(2);
    expect(site.paths()).toHaveLength(2);
  });

  it('are counted apart from their parts, and as unchanged', async () => {
    const site = await startSite({ '/': '<img src=a.png><img src=b.png>', '*': text('x', 'image/png') });
    const crawl = () => cli.ok('crawl', site.url, '--name', 'parts', '--embeds', '--delay', 0, '--allow-private');
    expect((await crawl()).stderr).toContain(': 1 page, 2 parts, ');
    expect((await crawl()).stderr).toContain(': 1 page (all unchanged), 2 parts, ');
  });

  it("are listed before a site's views of itself, which are grouped by shape", async () => {
    const views = Array.from({ length: 60 }, (_, n) => [
      `/index.php?title=P${n}&action=history`,
      `/wiki/Special:Links/P${n}`,
    ]);
    const site = await startSite({
      '/': `<meta name=robots content=nofollow>${links(...views.flat(), '/wiki/Zebra')}`,
    });
    expect((await cli.crawl('wiki', site.url)).gaps).toEqual({ nofollow: 1 });
    const { stdout, stderr } = await cli.ok('check', 'wiki');
    expect(stdout).toMatch(/^1 URL is not fetched because of nofollow.*\n.*\/wiki\/Zebra\n/);
    expect(stdout).toContain(`60 like ${new URL(site.url).host}/index.php?action=history&title=*`);
    expect(stdout.split('\n').length).toBeLessThan(15);
    expect(stderr).toContain('lacks 1 URL, besides 120 views and actions');
  });
});
