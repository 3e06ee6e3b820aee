import { hash } from 'node:crypto';
import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { commitsOf, readOutcomes } from '../../lib/archive/commits.ts';
import { blobNames, jobCache, runCache } from '../../lib/backends/layout.ts';
import { collect } from '../../lib/collections.ts';
import { runOf } from '../../lib/controller/jobs/jobs.ts';
import { FORMATS } from '../../lib/exports/formats.ts';
import { crawl, open } from '../../lib/index.ts';
import { jsonLd } from '../pipeline/pages.ts';
import { KINDS } from '../support/backends.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, startSite, until } from '../support/sites.ts';
import { startConsole } from '../../lib/console/server/server.ts';

const NAMES = ['ant', 'bee', 'cat', 'dog', 'eel', 'fox'];
const noise = (name) => Array.from({ length: 40 }, (_, at) => hash('sha256', name + at)).join(' ');
const linesOf = ({ stdout }) => stdout.split('\n').filter(Boolean).map(JSON.parse);

/** Each harms the bytes from `at` on. */
const HARMS = {
  cut: (bytes, at) => bytes.subarray(0, at),
  overwritten: (bytes, at) => Buffer.from(bytes).fill(0, at, at + 60),
  empty: () => Buffer.alloc(0),
  missing: () => undefined,
};

const spoilersOf = (database) => [
  ...[0, 8192].map((from) => () => writeFileSync(database, readFileSync(database).fill(0x55, from))),
  () => truncateSync(database, statSync(database).size >> 1),
];

async function startShop() {
  const prices = Object.fromEntries(NAMES.map((name) => [name, 10]));
  const page = ({ path, headers }) => {
    const name = path.slice(1);
    const etag = `"${prices[name]}"`;
    const product = { '@type': 'Product', name, sku: name, offers: { price: prices[name], priceCurrency: 'EUR' } };
    const body = `<h1>${name}</h1><p>The ${name}word costs ${prices[name]}. ${noise(name)}</p>${jsonLd(product)}`;
    return headers['if-none-match'] === etag ? { status: 304 } : { headers: { etag }, body };
  };
  const site = await startSite({ '/': links(...NAMES.map((name) => `/${name}`)), '*': page });
  const fetchedInFull = () =>
    site.hits.splice(0).flatMap(({ path, status }) => (status === 200 && path !== '/' ? path.slice(1) : []));
  return { ...site, prices, fetchedInFull };
}

describe.each(KINDS)('a damaged file on %s', (kind) => {
  const cli = useCli(kind);
  const jobFile = (job) => scratch({ 'job.json': { politeness: { retries: 0 }, ...job } })('job.json');
  const exported = (name, format) => cli.rows('export', name, '--format', format);

  /** Harms the file that holds a page. Returns the file's name, and the pages that it has. */
  async function harm(name, fileKind, how, page = 'eel') {
    const { backend } = cli.end;
    const run = await runOf(backend, name);
    for (const commit of await collect(commitsOf(backend, run))) {
      const outcomes = (await readOutcomes(backend, run.job, commit)).filter(({ kind }) => !kind);
      const outcome = outcomes.find(({ url }) => url.endsWith(page));
      if (!outcome) continue;
      const place = fileKind === 'warc' ? outcome.answer.body : { segment: commit.segment, offset: 0 };
      const file = blobNames[fileKind](run.job, place.segment);
      const left = HARMS[how](await backend.blobs.get(file), place.offset + 100);
      await (left ? backend.blobs.put(file, [left]) : backend.blobs.delete([file]));
      return { file: file.split('/').at(-1), pages: outcomes.map(({ url }) => url.split('/').at(-1)).filter(Boolean) };
    }
  }

  /** The first commit has the home page, ant and bee. */
  async function crawlInTwoParts(name, job) {
    await cli.crawl(name, job, '--max-pages', 3);
    return cli.crawl(name, job);
  }

  it('goes on without its seed files, and counts the seeds that only they held', async () => {
    const [shop, { blobs }] = [await startShop(), cli.end.backend];
    await cli.crawl('seedless', jobFile({ seeds: shop.url }), '--max-pages', 1);
    await cli.start('seeds', 'add', 'seedless', `${shop.url}yak`);
    const files = await collect(blobs.list(`jobs/${(await runOf(cli.end.backend, 'seedless')).job}/seeds/`));
    await blobs.delete(files.map(({ name }) => name));
    const { code, stderr } = await cli.start('crawl', 'seedless', '--new-run');
    expect({ code, stderr }).toMatchObject({ code: 0, stderr: expect.stringContaining('has lost 1 seed') });
    expect(shop.hits.filter(({ path }) => path === '/')).toHaveLength(2);
  });

  const cases = [
    ['index', 'missing'],
    ['warc', 'cut', 'product'],
    ['warc', 'overwritten'],
    ['index', 'cut', 'product'],
    ['index', 'overwritten'],
    ['index', 'empty', 'product'],
    ['warc', 'empty'],
    ['warc', 'missing', 'product'],
  ];
  it.each(kind === 'local' ? cases : cases.slice(0, 2))(
    'costs its own pages until the next run: %s, %s',
    async (fileKind, how, extract) => {
      const [shop, name] = [await startShop(), `${fileKind}-${how}`];
      const job = jobFile({ seeds: shop.url, extract });
      await crawlInTwoParts(name, job);
      const { file, pages } = await harm(name, fileKind, how);

      const markdown = await cli.start('export', name, '--format', 'markdown', '--json');
      expect(markdown).toMatchObject({ code: 1, stderr: expect.stringContaining(`${file} is damaged`) });
      const lost = NAMES.filter((page) => !linesOf(markdown).some(({ url }) => url.endsWith(page)));
      const partly = { cut: pages.slice(pages.indexOf('eel')), overwritten: ['eel'] };
      expect(lost).toEqual((fileKind === 'warc' && partly[how]) || pages);
      const gaps = linesOf(await cli.start('check', name, '--json')).filter(({ cause }) => cause === 'damaged');
      expect(NAMES.filter((page) => gaps.some(({ url }) => url.endsWith(page)))).toEqual(lost);
      expect((await cli.status(name)).warnings).toEqual([expect.stringContaining(file)]);
      expect(await cli.start('get', name, `${shop.url}eel`)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(file),
      });
      expect(await cli.rows('search', name, 'antword')).toHaveLength(1);

      shop.fetchedInFull();
      shop.prices.ant = 9;
      expect(await cli.crawl(name, job)).toMatchObject({ run: 2, exit: 'FINISHED', warnings: [] });
      expect(shop.fetchedInFull().sort()).toEqual(['ant', ...lost]);
      expect(await exported(name, 'changes')).toMatchObject([{ url: `${shop.url}ant`, change: 'changed' }]);
      expect(await cli.rows('search', name, 'eelword')).toHaveLength(1);
      await cli.ok('export', name, '--format', 'warc');
    },
  );

  it('leaves every format readable, and those that lack something fail', async () => {
    const shop = await startShop();
    await crawlInTwoParts('formats', jobFile({ seeds: shop.url, extract: 'product' }));
    await harm('formats', 'warc', 'overwritten', 'ant');
    const path = scratch();
    const exportAs = (format) => cli.start('export', 'formats', '--format', format, '--json', '--out', path(format));
    const failing = [];
    for (const format of FORMATS) if ((await exportAs(format)).code !== 0) failing.push(format);
    expect(failing).toEqual(['markdown', 'chunks', 'warc', 'cdxj', 'wacz']);
    const [warc, lines] = [readFileSync(path('warc')), readFileSync(path('cdxj'), 'utf8').trim().split('\n')];
    const entries = lines.map((line) => JSON.parse(line.slice(line.indexOf('{'))));
    for (const { url, offset, length } of entries)
      expect(`${gunzipSync(warc.subarray(+offset, +offset + +length))}`).toContain(`WARC-Target-URI: ${url}`);
    expect(NAMES.filter((name) => entries.some(({ url }) => url.endsWith(name)))).toEqual(NAMES.slice(1));

    await harm('formats', 'index', 'cut', 'fox');
    for (const format of FORMATS) {
      expect(await exportAs(format), format).toMatchObject({ code: 1, stderr: expect.stringContaining('incomplete') });
      expect(readFileSync(path(`incomplete-${format}`), 'latin1'), format).toMatch(/^wa/.test(format) ? /./ : /bee/);
    }
  });

  it('keeps the history around it, and lets a job be stopped, checkpointed and pruned', async () => {
    const shop = await startShop();
    const job = (more) => jobFile({ seeds: shop.url, extract: 'product', ...more });
    await cli.crawl('around', job());
    await cli.crawl('around', job());
    const { file } = await harm('around', 'index', 'missing');
    const history = await cli.ok('history', 'around', `${shop.url}eel`, '--json');
    expect([linesOf(history).map(({ run }) => run), history.stderr]).toEqual([[1], expect.stringContaining(file)]);
    await cli.ok('get', 'around', `${shop.url}eel`, '--run', 1);

    const checkpoint = scratch({ 'around.checkpoint': 'older' })('around.checkpoint');
    expect((await cli.ok('checkpoint', 'around', '--out', checkpoint)).stderr).toContain(file);
    expect(readFileSync(`${checkpoint}.before-damage`, 'utf8')).toBe('older');
    await cli.ok('restore', checkpoint, '--name', 'restored');
    expect((await cli.status('restored')).warnings).toEqual([expect.stringContaining(file)]);

    // Nothing links to these pages any more, and one of them fails when it is first asked for again.
    Object.assign(shop.routes, { '/': 'No links.', '/eel': { status: 500 } });
    const paused = cli.startCrawl('around', job({ pauseAtStart: true }));
    await until(async () => (await cli.status('around')).state === 'PAUSED');
    await cli.ok('stop', 'around');
    await paused;
    expect(await cli.status('around')).toMatchObject({ run: 3, exit: 'FINISHED_ABORTED' });
    await cli.crawl('around', job({ keepRuns: 1 }));
    delete shop.routes['/eel'];
    expect(await cli.crawl('around', job({ keepRuns: 1 }))).toMatchObject({ run: 5, warnings: [] });
    expect([(await exported('around', 'records')).length, await exported('around', 'changes')]).toEqual([6, []]);
    expect(await cli.rows('runs', 'around')).toHaveLength(1);
    await cli.ok('export', 'around', '--format', 'warc');
  });

  it('is no change of a page that a run was comparing with it, and is forgotten once it is put back', async () => {
    const shop = await startShop();
    const job = jobFile({ seeds: shop.url });
    await cli.crawl('unseen', job);
    const { blobs } = cli.end.backend;
    const names = await collect(blobs.list(`jobs/${(await runOf(cli.end.backend, 'unseen')).job}/warc/`));
    const backups = await Promise.all(names.map(({ name }) => blobs.get(name)));
    const { file } = await harm('unseen', 'warc', 'overwritten');
    shop.prices.eel = 9;
    expect((await cli.crawl('unseen', job)).warnings).toEqual([expect.stringContaining(file)]);
    expect(await exported('unseen', 'changes')).toEqual([]);
    for (const [at, { name }] of names.entries()) await blobs.put(name, [backups[at]]);
    await cli.start('check', 'unseen', '--run', 1);
    expect((await cli.status('unseen')).warnings).toEqual([]);
  });

  it('leaves the console its other pages, and is built again if it is the catalog', async () => {
    const shop = await startShop();
    await crawlInTwoParts('viewed', jobFile({ seeds: shop.url }));
    const { file } = await harm('viewed', 'index', 'cut');
    const { backend } = cli.end;
    const catalog = join(runCache(backend, await runOf(backend, 'viewed')), 'catalog.db');
    for (const spoil of [() => {}, ...spoilersOf(catalog)]) {
      spoil();
      const server = await startConsole(backend, { port: 0, token: 'right' });
      try {
        const signedIn = await fetch(`${server.url}?token=right`, { redirect: 'manual' });
        const headers = { cookie: signedIn.headers.get('set-cookie').split(';')[0] };
        const view = async (path) => (await fetch(`${server.url}jobs/viewed${path}`, { headers })).text();
        await expect.poll(() => view('/pages'), { timeout: 20_000 }).toContain('/bee');
        expect(await view('')).toContain(file);
      } finally {
        await server.close();
      }
    }
  });

  it.runIf(kind === 'local')('is built again if it is the search index', async () => {
    const shop = await startShop();
    await cli.crawl('cache', shop.url);
    const path = join(jobCache(cli.end.backend, (await runOf(cli.end.backend, 'cache')).job), 'search.db');
    for (const spoil of [() => {}, ...spoilersOf(path)]) {
      spoil();
      expect(await cli.rows('search', 'cache', 'eelword')).toHaveLength(1);
    }
  });
});

it('gives a program all that can be read, and then an error', async () => {
  const [shop, data] = [await startShop(), scratch()('data')];
  const job = { name: 'shop', seeds: shop.url, politeness: { delay: 0 } };
  await (
    await crawl({ ...job, limits: { pages: 3 } }, { data })
  ).done;
  await (
    await crawl(job, { data })
  ).done;
  const warcs = readdirSync(data, { recursive: true }).filter((name) => name.endsWith('.warc.gz'));
  truncateSync(join(data, warcs.sort().at(-1)), 10);
  const urls = [];
  const reading = async () => {
    for await (const { url } of (await open('shop', { data })).markdown()) urls.push(url);
  };
  await expect(reading()).rejects.toMatchObject({ code: 'DAMAGED' });
  expect(urls).toContain(`${shop.url}bee`);
});
