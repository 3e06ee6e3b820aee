/** What a client does through either door, on `serve` and behind the stack's function URL. */
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { keys } from '../../lib/backends/layout.ts';
import { update } from '../../lib/backends/table.ts';
import { findJob, runOf } from '../../lib/controller/jobs/jobs.ts';
import { saveJob } from '../../lib/controller/jobs/save.ts';
import { parseJob } from '../../lib/job/file.ts';
import { setTimer } from '../../lib/operations/callers/timer.ts';
import { readSettings } from '../../lib/seeds/settings.ts';
import { KINDS, useBackend } from '../support/backends.ts';
import { BRISK } from '../support/cli.ts';
import { links, redirect, startSite, startWeb, text, until } from '../support/sites.ts';
import { ask, firecrawlMcp, firecrawlOf, mcpOverHttp, serve } from './clients.ts';

const GUIDE = `<html lang=en><title>Guide</title><meta name=description content="How to brew">
  <nav><a href="/">Home</a></nav><main><h1>Tea</h1><p onclick="go()">Boil the <a href="kettle">kettle</a>.</p><p class=ad>Buy</p></main>`;
const card = (id, price) => `<li data-id=${id}><h2>Kettle ${id}</h2>${price ? `<b>$${price}</b>` : ''}</li>`;
const CARDS = {
  type: 'selectors',
  each: 'li',
  key: 'id',
  fields: { id: { attribute: 'data-id' }, price: { selector: 'b', as: 'price' } },
};
const pathsOf = (documents) => documents.map(({ metadata }) => new URL(metadata.sourceURL).pathname).sort();

describe.each(KINDS)('the API on %s', (kind) => {
  const end = useBackend(kind, { pace: BRISK, context: { api: 'true', apiAllowPrivate: 'true', apiDelay: '0' } });
  let api, firecrawl;
  beforeAll(async () => {
    api = end.stack?.api ?? (await serve(end.folder, '--allow-private', '--delay', '0'));
    firecrawl = firecrawlOf(api);
  });
  afterAll(async () => expect((await api.end?.())?.stderr ?? '').not.toContain('A request failed'));

  /** Moves a job's past back in time, and has its timer look again. */
  async function age(name, ms) {
    const { backend } = end;
    const run = await runOf(backend, name);
    await update(backend.store, keys.run(run), (now) => ({
      ...now,
      startedAt: now.startedAt - ms,
      endedAt: now.endedAt - ms,
    }));
    await setTimer(
      backend,
      await update(backend.store, keys.job(name), (now) => ({ ...now, caller: { ...now.caller, savedAt: 0 } })),
    );
  }

  it('refuses every request that lacks the token, is too large or asks for what is not offered', async () => {
    const site = await startSite({ '*': GUIDE });
    for (const [path, body] of [
      ['/v2/scrape', { url: site.url }],
      ['/mcp', {}],
      ['/v2/jobs'],
      ['/v2/openapi.json'],
      ['/v2/none'],
    ])
      expect(await ask({ ...api, token: 'wrong' }, path, body)).toMatchObject({ http: 401, success: false });
    expect(await ask(api, '/v2/jobs', undefined, { headers: { origin: 'https://site.example' } })).toMatchObject({
      http: 403,
    });
    expect(await ask(api, '/v2/scrape', { url: 'x'.repeat(1_000_001) })).toMatchObject({ http: 413 });
    expect(await ask(api, '/v2/scrape', undefined, { method: 'POST', body: '[' })).toMatchObject({ http: 400 });
    await expect(firecrawl.search('tea')).rejects.toThrow('does not offer web search');
    await expect(firecrawl.scrape(site.url, { proxy: 'stealth' })).rejects.toThrow(
      'does not offer the proxy "stealth"',
    );
    await expect(firecrawl.startBatchScrape(Array(1001).fill(site.url))).rejects.toThrow('up to 1000 URLs');
    await expect(firecrawl.getCrawlStatus('none')).rejects.toMatchObject({ status: 404 });
    expect(site.hits).toEqual([]);
  });

  it('scrapes and maps for the Firecrawl SDK', async () => {
    const site = await startSite({
      '/robots.txt': text('User-agent: *\nDisallow: /private'),
      '/': links('/docs/guide'),
      '/old': redirect('/docs/guide'),
      '/docs/guide': GUIDE,
      '/both': ({ headers }) => (headers.accept.startsWith('text/markdown') ? text('# Own', 'text/markdown') : GUIDE),
    });
    const options = { formats: ['markdown', 'html', 'rawHtml', 'links'], excludeTags: ['.ad'] };
    expect(await firecrawl.scrape(`${site.url}old`, options)).toEqual({
      markdown: `# Tea\n\nBoil the [kettle](${site.url}docs/kettle).`,
      html: `<main><h1>Tea</h1><p>Boil the <a href="${site.url}docs/kettle">kettle</a>.</p></main>`,
      rawHtml: GUIDE,
      links: [site.url, `${site.url}docs/kettle`],
      metadata: expect.objectContaining({
        title: 'Guide',
        description: 'How to brew',
        language: 'en',
        sourceURL: `${site.url}old`,
        url: `${site.url}docs/guide`,
        statusCode: 200,
      }),
    });
    expect(await firecrawl.scrape(`${site.url}both`)).toMatchObject({ markdown: '# Own' });
    expect((await firecrawl.scrape(`${site.url}both`, { onlyMainContent: false })).markdown).toContain('Home');
    expect(
      await firecrawl.scrape(`${site.url}both`, { formats: ['markdown', 'html'], includeTags: ['.absent'] }),
    ).toMatchObject({ markdown: '', html: '', warning: expect.stringContaining('matches includeTags') });
    expect(await firecrawl.scrape(`${site.url}gone`)).toMatchObject({ metadata: { statusCode: 404 } });
    await expect(firecrawl.scrape(`${site.url}private`)).rejects.toMatchObject({
      status: 403,
      code: 'ROBOTS_DISALLOWED',
    });
    expect(site.hits.filter(({ path }) => path === '/robots.txt')).toHaveLength(1);
    expect((await firecrawl.map(site.url, { search: 'kettle' })).links).toEqual([
      { url: `${site.url}docs/kettle`, title: 'kettle' },
    ]);
  });

  it('tracks changes, and takes no error for one', async () => {
    const site = await startSite({});
    const seen = [];
    for (const page of ['<p>One', '<p>One', { status: 403 }, '<p>Two', { status: 404 }]) {
      site.routes['/'] = page;
      const { changeTracking } = await firecrawl.scrape(site.url, {
        formats: ['markdown', { type: 'changeTracking', modes: ['git-diff'] }],
      });
      seen.push([changeTracking?.changeStatus, changeTracking?.diff?.text].join(' ').trim());
    }
    expect(seen).toEqual(['new', 'same', '', 'changed @@ -1,1 +1,1 @@\n-One\n+Two', 'removed']);
  });

  it('crawls, names what failed, pages through the documents, and lets the job expire', async () => {
    const site = await startSite({
      '/robots.txt': text('User-agent: *\nDisallow: /docs/private'),
      '/docs': links('/docs/a', '/docs/old', '/docs/gone', '/docs/private', '/docs/draft/1', '/shop'),
      '/docs/old': redirect('/docs/b'),
      '/docs/gone': { status: 404 },
      '*': ({ path }) => `<p>Page ${path}`,
    });
    const options = {
      excludePaths: ['^/docs/draft/'],
      scrapeOptions: { formats: ['markdown', 'changeTracking'] },
      pollInterval: 1,
    };
    const crawl = await firecrawl.crawl(`${site.url}docs`, options);
    expect(crawl).toMatchObject({ status: 'completed', completed: 3, total: 3 });
    expect(pathsOf(crawl.data)).toEqual(['/docs', '/docs/a', '/docs/b']);
    expect(crawl.data).toContainEqual(
      expect.objectContaining({
        markdown: 'Page /docs/a',
        changeTracking: expect.objectContaining({ changeStatus: 'new' }),
      }),
    );
    expect(await firecrawl.getCrawlErrors(crawl.id)).toMatchObject({
      errors: [{ url: `${site.url}docs/gone`, error: 'the server answered 404' }],
      robotsBlocked: [`${site.url}docs/private`],
    });
    const first = await ask(api, `/v2/crawl/${crawl.id}?limit=2`);
    const second = await ask(api, first.next);
    expect(first.warning).toContain('1 URL failed or may not be fetched');
    expect([[...first.data, ...second.data], second.next]).toEqual([crawl.data, undefined]);
    expect((await ask(api, `/v2/crawl/${crawl.id}?skip=2`)).data).toEqual(second.data);
    expect(await firecrawl.cancelCrawl(crawl.id)).toBe(false);

    const { job } = await readSettings(end.backend, (await findJob(end.backend, crawl.id)).id);
    expect([job.scope.trustSeeds, job.limits.cost]).toEqual([false, kind === 'aws' ? 1 : undefined]);
    await age(crawl.id, Date.parse(crawl.expiresAt) - Date.now());
    await until(async () => !(await findJob(end.backend, crawl.id)));
    await expect(firecrawl.getCrawlStatus(crawl.id)).rejects.toMatchObject({ status: 404 });
  });

  it('gives all of a batch that is larger than an answer, and starts it once for one key', async () => {
    const bulk = (size) => text('"\\ '.repeat(size / 3));
    const site = await startSite({
      '/old': redirect('/small'),
      '/same': redirect('/a'),
      '/small': links('/other'),
      '/huge': bulk(3_000_000),
      '*': bulk(1_500_000),
    });
    const urls = ['old', 'a', 'b', 'huge', 'same'].map((path) => site.url + path);
    const start = () =>
      firecrawl.startBatchScrape([...urls, 'ftp://x'], { options: { formats: ['rawHtml'] }, idempotencyKey: 'k' });
    const { id, invalidURLs } = await start();
    expect([invalidURLs, (await start()).id]).toEqual([['ftp://x'], id]);
    await until(async () => (await runOf(end.backend, id)).state === 'FINISHED');
    const { data } = await firecrawl.getBatchScrapeStatus(id);
    expect(pathsOf(data)).toEqual(['/a', '/b', '/huge', '/old']);
    const { rawHtml, warning } = data.find(({ metadata }) => metadata.url.endsWith('huge'));
    expect(rawHtml?.length ?? warning).toEqual(kind === 'aws' ? expect.stringContaining('lacks rawHtml') : 3_000_000);
    expect(site.paths()).not.toContain('/other');
    expect((await ask(api, `/v2/batch/scrape/${id}?limit=1`)).warning).toContain('Only 4 of its 5 URLs');
    expect((await firecrawl.getBatchScrapeErrors(id)).errors).toMatchObject([
      { url: `${site.url}same`, error: expect.stringContaining(`redirects to ${site.url}a`) },
    ]);
  });

  it("keeps a host's delay between scrapes and a crawl, which can be cancelled", async () => {
    const {
      sites: [site],
      seeds,
    } = await startWeb(1, 500);
    site.routes['/robots.txt'] = text('User-agent: *\nCrawl-delay: 0.2');
    const { id } = await firecrawl.startCrawl(seeds[0], { crawlEntireDomain: true });
    await until(() => site.paths().length > 1);
    const scraped = await Promise.all([400, 401].map((page) => firecrawl.scrape(site.url + page)));
    expect(scraped.map(({ metadata }) => metadata.statusCode)).toEqual([200, 200]);
    expect(await firecrawl.getActiveCrawls()).toMatchObject({ crawls: [{ id, url: seeds[0] }] });
    expect([await firecrawl.cancelCrawl(id), (await firecrawl.getCrawlStatus(id)).status]).toEqual([true, 'cancelled']);
    await until(async () => (await runOf(end.backend, id)).state === 'FINISHED');
    expect(Math.min(...site.delays())).toBeGreaterThan(190);
    const { data, completed } = await firecrawl.getCrawlStatus(id);
    expect([data.length > 1, data.length]).toEqual([true, completed]);
  });

  it('lets an assistant try an extractor, schedule it, and read what it finds', async () => {
    const site = await startSite({
      '/': `<title>Shop</title>${card(1, 20)}${card(2)}${links('/guide')}`,
      '/guide': GUIDE,
    });
    const { client, ok, refusal } = await mcpOverHttp(api);
    const changing = (await client.listTools()).tools.filter(({ annotations }) => !annotations.readOnlyHint);
    expect(changing.map(({ name }) => name)).toEqual(['crawl', 'stop']);
    expect(await ok('extract', { url: site.url, extractor: CARDS, limit: 1 })).toMatchObject({
      records: [{ id: '1', price: 20 }],
      fields: [{ records: 2, filled: { id: 2, price: 1 } }],
      nextOffset: 1,
    });
    const job = 'kettles';
    expect(
      await ok('crawl', { url: site.url, name: job, extractor: CARDS, schedule: 'hourly', wait: 50 }),
    ).toMatchObject({
      job,
      url: site.url,
      counts: { succeeded: 3, withoutPage: 1 },
      state: 'FINISHED',
      fields: [{ records: 2, filled: { price: 1 } }],
      nextRun: expect.any(String),
    });
    expect(await ok('search', { job, query: 'boil' })).toMatchObject({ hits: [{ url: `${site.url}guide` }], total: 1 });
    const start = await ok('read', { job, url: `${site.url}guide`, length: 10 });
    const rest = await ok('read', { job, url: `${site.url}guide`, offset: start.nextOffset });
    expect(start.markdown + rest.markdown).toBe((await ok('scrape', { url: `${site.url}guide` })).markdown);
    expect((await ok('jobs')).jobs).toContainEqual(expect.objectContaining({ job, url: site.url, schedule: 'hourly' }));
    for (const format of ['markdown', 'html'])
      expect(await refusal('read', { job, url: site.url, format, selector: '.absent' })).toContain('Nothing in');
    expect((await ok('scrape', { url: site.url, selector: 'b' })).markdown).toContain('$20');
    const { nextOffset } = await ok('map', { url: site.url, limit: 1 });
    const requests = site.hits.length;
    expect([(await ok('map', { url: site.url, offset: nextOffset })).urls.length, site.hits.length]).toEqual([
      2,
      requests,
    ]);
    const one = await ok('records', { job, limit: 1 });
    const other = await ask(api, `/v2/jobs/${job}/records?limit=1&cursor=${one.nextCursor}`);
    expect([one.records[0].id, other.records[0].id, other.nextCursor]).toEqual(['1', '2', undefined]);

    site.routes['/'] = card(1, 15) + card(2);
    await age(job, 3_600_000);
    await until(async () => (await runOf(end.backend, job)).run === 2);
    expect(await ok('status', { job, wait: 50 })).toMatchObject({ run: 2, state: 'FINISHED' });
    expect((await ok('changes', { job })).changes).toMatchObject([
      { change: 'changed', fields: { price: { from: 20, to: 15 } } },
    ]);
    expect(await ok('stop', { job })).not.toHaveProperty('nextRun');

    await saveJob(end.backend, parseJob({ seeds: site.url }, { name: job, folder: '.' }));
    expect(await refusal('crawl', { url: site.url, name: job })).toContain("is its owner's");
    expect(await refusal('stop', { job })).toContain("is its owner's");
    expect(await refusal('status', { job: 'nothing-like-it' })).toMatch(/`jobs` lists them\.$/);
    expect(await refusal('status', { job, run: 99 })).toMatch(/`status` gives the latest\.$/);
    expect(await refusal('read', { job, url: `${site.url}never` })).toMatch(/`pages` lists what it has\.$/);
  });

  it.runIf(kind === 'local')('serves firecrawl-mcp', async () => {
    const site = await startSite({ '/': links('/guide'), '/guide': GUIDE });
    const { ok, refusal } = await firecrawlMcp(api);
    expect(
      (await ok('firecrawl_scrape', { url: `${site.url}guide`, formats: ['markdown'], onlyMainContent: true }))
        .markdown,
    ).toContain('# Tea');
    expect((await ok('firecrawl_map', { url: site.url })).links).toHaveLength(3);
    expect(pathsOf((await ok('firecrawl_crawl', { url: site.url, limit: 2 })).data)).toEqual(['/', '/guide']);
    expect(await refusal('firecrawl_scrape', { url: site.url, formats: ['summary'] })).toContain(
      'does not offer the format "summary"',
    );
  });
});
