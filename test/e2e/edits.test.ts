import { describe, expect, it } from 'vitest';
import { collect } from '../../lib/collections.ts';
import { saveJob } from '../../lib/controller/jobs/save.ts';
import { crawl, open } from '../../lib/index.ts';
import { loadJobFile } from '../../lib/job/file.ts';
import { receiver } from '../delivery/receiver.ts';
import { jsonLd } from '../pipeline/pages.ts';
import { KINDS } from '../support/backends.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, startSite, until } from '../support/sites.ts';

const jobFile = (job) => scratch({ 'job.json': { politeness: { retries: 0 }, ...job } })('job.json');
const pathOf = ({ url }) => url.replace(/^.*?\/\/[^/]+/, '');
const product = (name, price) => (hit) =>
  hit.headers['if-none-match'] === `"${price}"`
    ? { status: 304 }
    : {
        headers: { etag: `"${price}"` },
        body: `<h1>${name}</h1>${jsonLd({ '@type': 'Product', name, sku: name, offers: { price, priceCurrency: 'EUR' } })}`,
      };

describe.each(KINDS)('an ordinary act on %s', (kind) => {
  const cli = useCli(kind);
  const exported = (name, format) => cli.rows('export', name, '--format', format);
  const pagesOf = async (name) => (await exported(name, 'pages')).map(pathOf).sort();

  it('gives a second URL of a host a job of its own, and says when seeds leave a named job', async () => {
    const site = await startSite({ '*': 'text' }, '127.0.0.21');
    const crawlOf = (...paths) =>
      cli.ok('crawl', '--delay', 0, '--allow-private', ...paths.map((path) => site.url + path));
    await crawlOf('a/');
    expect((await crawlOf('b/')).stderr).toContain('stays as it is, so this one is named 127.0.0.21-2');
    expect((await crawlOf('b/')).stderr).toContain('Starting run 2 of 127.0.0.21-2.');
    expect((await crawlOf('a/', 'c/')).stderr).toContain('Starting run 2 of 127.0.0.21.');
    expect([await pagesOf('127.0.0.21'), await pagesOf('127.0.0.21-2')]).toEqual([['/a/', '/c/'], ['/b/']]);
    const { stderr } = await cli.startCrawl('127.0.0.21-2', `${site.url}d/`);
    expect(stderr).toContain(`no longer include ${site.url}b/`);
  });

  it('keeps pages, validators, records and prices when ignoreParameters comes and goes', async () => {
    const site = await startSite({ '/': links('/p?ref=a', '/q?ref=a', '/q?ref=b') });
    const day = async (price, ignoreParameters) => {
      Object.assign(site.routes, { '/p?ref=a': product('P', price), '*': product('Q', 5) });
      site.hits.length = 0;
      const job = jobFile({ name: 'ids', seeds: site.url, extract: 'product', scope: { ignoreParameters } });
      await saveJob(cli.end.backend, loadJobFile(job));
      if (price < 10) expect((await cli.ok('get', 'ids', `${site.url}p?ref=a`)).stdout).toContain('<h1>P');
      await cli.crawl('ids', job);
      const statuses = site.hits.filter(({ path }) => /^\/[pq]/.test(path)).map(({ status }) => status);
      return [statuses.sort(), (await exported('ids', 'changes')).map(({ change }) => change)];
    };
    await day(10, []);
    const [{ key, firstSeen }] = (await exported('ids', 'records')).filter(({ name }) => name === 'P');
    expect(await day(9, ['ref'])).toEqual([[200, 304], ['changed']]);
    expect(await exported('ids', 'records')).toHaveLength(2);
    expect(await day(8, [])).toEqual([[200, 304, 304], ['changed']]);
    expect(await exported('ids', 'records')).toContainEqual(expect.objectContaining({ key, firstSeen, price: 8 }));
    for (const subject of [`${site.url}p?ref=a`, 'P'])
      expect((await cli.rows('history', 'ids', subject)).map(({ price }) => price)).toEqual([10, 9, 8]);
  });

  it('takes ignoreParameters into a run that is under way', async () => {
    const site = await startSite({
      '/': links('/p?ref=a', '/down?ref=a', '/q?ref=a', '/q?ref=b', '/z'),
      '/p?ref=a': product('P', 10),
      '/down?ref=a': product('D', 1),
      '/z': links('/p?ref=z'),
      '*': product('Q', 5),
    });
    const job = (more) => jobFile({ seeds: site.url, extract: 'product', ...more });
    await cli.crawl('midway', job());
    site.routes['/down?ref=a'] = { status: 500 };
    await cli.crawl('midway', job(), '--max-pages', 3);
    site.hits.length = 0;
    const edited = job({ scope: { ignoreParameters: 'ref' } });
    expect(await cli.crawl('midway', edited)).toMatchObject({ run: 2, counts: { queued: 0, failed: 1 } });
    expect(
      site
        .paths()
        .map((path) => path.slice(0, 2))
        .sort(),
    ).toEqual(['/q', '/z']);
    site.routes['/down?ref=a'] = product('D', 1);
    await cli.ok('frontier', 'retry', 'midway');
    expect(await cli.crawl('midway', edited)).toMatchObject({ run: 2, counts: { queued: 0, failed: 0 } });
    for (const run of [2, 3]) {
      if (run === 3) await cli.crawl('midway', edited);
      expect((await exported('midway', 'records')).map(({ name }) => name).sort()).toEqual(['D', 'P', 'Q']);
      expect(await exported('midway', 'changes')).toEqual([]);
    }
  });

  it('sends the alerts that wait when their rules and their sink are edited', async () => {
    const [down, other, up] = [await receiver(), await receiver(), await receiver()];
    down.status = 401;
    const site = await startSite({});
    const day = (price, sink) => {
      site.routes['/'] = product('P', price);
      const sinks = [{ type: 'webhook', url: other.url, when: { field: 'price', falls: '10%' } }, sink];
      return cli.crawl('rules', jobFile({ seeds: site.url, extract: 'product', sinks }));
    };
    const sink = { type: 'webhook', url: down.url, when: { field: 'price', falls: '10%' } };
    await day(100, sink);
    await day(80, sink);
    await day(70, { ...sink, url: up.url, when: { field: 'price', below: 50 } });
    expect(up.changes().map(({ alerts }) => alerts)).toMatchObject([[{ rule: 'price falls 10%', to: 80 }]]);
    expect(other.changes()).toHaveLength(2);
  });

  it('retries only the failures of a stopped run, which stays stopped', async () => {
    const site = await startSite({
      '/': links('/bad', ...Array.from({ length: 500 }, (_, at) => `/${at}`)),
      '/bad': { status: 500 },
      '*': 'page',
    });
    const crawling = cli.startCrawl('stopped', jobFile({ seeds: site.url }), '--delay', 200);
    await until(() => site.paths().includes('/0'));
    await cli.ok('stop', 'stopped');
    await crawling;
    const { counts } = await cli.status('stopped');
    expect(counts.queued).toBeGreaterThan(0);
    site.hits.length = 0;
    site.routes['/bad'] = links('/new');
    await cli.ok('frontier', 'retry', 'stopped');
    expect(await cli.crawl('stopped', jobFile({ seeds: site.url }))).toMatchObject({
      run: 1,
      exit: 'FINISHED_ABORTED',
      counts: { failed: 0, succeeded: counts.succeeded + 1, queued: counts.queued + 1 },
    });
    expect(site.paths()).toEqual(['/bad']);
  });

  it('retries the failures of a run at its page limit, which can still be raised', async () => {
    const reset = (hit) => void hit.response.destroy();
    const site = await startSite({
      '/': links('/bad', '/worse', '/a', '/b'),
      '/bad': reset,
      '/worse': reset,
      '*': 'page',
    });
    const job = (pages, retries) => jobFile({ seeds: site.url, limits: { pages }, politeness: { retries } });
    expect((await cli.crawl('limited', job(2, 0))).counts).toMatchObject({ failed: 2, queued: 1 });
    site.hits.length = 0;
    site.routes['/bad'] = 'mended';
    await cli.ok('frontier', 'retry', 'limited');
    expect(await cli.crawl('limited', job(2, 1))).toMatchObject({
      run: 1,
      exit: 'FINISHED_DOCUMENT_LIMIT',
      counts: { succeeded: 3, failed: 1, queued: 1 },
    });
    expect(new Set(site.paths())).toEqual(new Set(['/bad', '/worse']));
    expect(await cli.crawl('limited', job(10, 0))).toMatchObject({
      run: 1,
      exit: 'FINISHED',
      counts: { succeeded: 4 },
    });
  });
});

it('tells a program when no page has all the words, and keeps its first crawl of a host', async () => {
  const site = await startSite({ '/a/': '<p>Red kettles boil water.</p>', '/b/': '<p>Blue mugs hold tea.</p>' });
  const data = scratch()('data');
  const crawled = async (path) => {
    const running = await crawl({ seeds: site.url + path, politeness: { delay: 0 } }, { data });
    return (await running.done).job;
  };
  expect([await crawled('a/'), await crawled('b/')]).toEqual(['127.0.0.1', '127.0.0.1-2']);
  const results = await open('127.0.0.1', { data });
  expect((await collect(results.pages())).map(pathOf)).toEqual(['/a/']);
  expect(await results.search('kettles zebra')).toMatchObject([{ isPartial: true }]);
  expect((await results.search('kettles water'))[0]).not.toHaveProperty('isPartial');
});
