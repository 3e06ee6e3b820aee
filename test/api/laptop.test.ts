/** What only a process that stays can do: sockets, standard input, restarts, and a limit on requests in flight. */
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { findJob, runOf } from '../../lib/controller/jobs/jobs.ts';
import { drive } from '../../lib/controller/local/drive.ts';
import { openCallers } from '../../lib/operations/callers/callers.ts';
import { startExpiringJob, stopCallerJob } from '../../lib/operations/callers/jobs.ts';
import { loadForCaller } from '../../lib/operations/callers/pages.ts';
import { useBackend } from '../support/backends.ts';
import { itWithBrowser } from '../support/browser.ts';
import { gossamer, scratch } from '../support/cli.ts';
import { startSite, startWeb, until } from '../support/sites.ts';
import { ask, firecrawlOf, mcpOverHttp, mcpOverStdio, serve } from './clients.ts';

const APP = '<main></main><script>document.querySelector("main").innerHTML = "<h1>Drawn</h1>"</script>';
/** The others need the tools of the suite's own example, or capabilities that this server does not declare. */
const SCENARIOS = [
  'server-initialize',
  'ping',
  'tools-list',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
];

describe('serve', () => {
  const end = useBackend('local');
  let api;
  beforeAll(async () => void (api = await serve(end.folder, '--allow-private', '--delay', '20')));
  afterAll(async () => expect(await api.end()).toEqual({ code: 0, stderr: expect.not.stringContaining('failed:') }));

  it("gives the SDK's watcher each document once, and only for the token", async () => {
    if (!globalThis.WebSocket) vi.stubGlobal('WebSocket', WebSocket);
    onTestFinished(vi.unstubAllGlobals);
    const { seeds, urls } = await startWeb(1, 5);
    const { id } = await firecrawlOf(api).startCrawl(seeds[0], { crawlEntireDomain: true });
    async function watch(token) {
      const [watcher, heard] = [firecrawlOf({ ...api, token }).watcher(id), { document: [], done: [], error: [] }];
      for (const [event, list] of Object.entries(heard)) watcher.on(event, (value) => list.push(value));
      return watcher.start().then(() => heard);
    }
    const { document, ...ending } = await watch(api.token);
    expect(document.map(({ metadata }) => metadata.url).sort()).toEqual(urls);
    expect(ending).toMatchObject({ done: [{ status: 'completed', data: { length: 5 } }], error: [] });
    expect(await watch('wrong')).toMatchObject({ document: [], error: [{ error: 'WebSocket error' }] });
    expect(await (await fetch(api.url, { headers: { authorization: `Bearer ${api.token}` } })).text()).toContain(id);
  });

  it('answers a client that offers HTTP/2, with an OpenAPI file', async () => {
    const headers = { authorization: `Bearer ${api.token}`, connection: 'Upgrade', upgrade: 'h2c' };
    const [response] = await once(request(`${api.url}v2/openapi.json`, { headers }).end(), 'response');
    const { paths } = JSON.parse(Buffer.concat(await response.toArray()));
    expect(paths['/v2/crawl'].post.requestBody.content['application/json'].schema).toMatchObject({ required: ['url'] });
    const fieldsOf = (path) => paths[path].post.requestBody.content['application/json'].schema.properties;
    expect(fieldsOf('/v2/scrape').formats.items.type).toEqual(['object', 'string']);
    expect(fieldsOf('/v2/jobs')).toMatchObject({ limit: { default: 500 }, wait: { default: 20 } });
    expect(paths['/v2/jobs/{job}/search'].get.parameters.filter(({ required }) => required)).toMatchObject([
      { name: 'job', in: 'path' },
      { name: 'query', in: 'query' },
    ]);
  });

  it('refuses at once past the requests in flight and a long delay, and frees what a caller abandons', async () => {
    const site = await startSite({
      '/slow': () => new Promise(() => {}),
      '/busy': { status: 429, headers: { 'retry-after': 600 } },
    });
    const leaving = new AbortController();
    const scrape = (path, more, init) => ask(api, '/v2/scrape', { url: site.url + path, ...more }, init);
    const answers = Array.from({ length: 101 }, () =>
      scrape('slow', {}, { signal: leaving.signal }).catch(() => 'left'),
    );
    expect(await Promise.race(answers)).toMatchObject({
      http: 429,
      error: expect.stringContaining('100 requests are in flight'),
    });
    leaving.abort();
    await until(async () => (await ask(api, '/v2/jobs')).success);
    expect(await until(async () => (await scrape('slow', { timeout: 300 })).http === 408)).toBe(true);
    expect(await scrape('busy')).toMatchObject({ data: { metadata: { statusCode: 429 } } });
    const refused = await scrape('other');
    expect([refused.code, Number(refused.headers.get('retry-after')) > 500]).toEqual(['HOST_BUSY', true]);
  });

  it.for([undefined, { versionNegotiation: { mode: 'auto' } }])(
    'reports progress, and stops a cancelled crawl (%j)',
    async (options) => {
      const [{ seeds }, { call }, cancel] = [
        await startWeb(1, 5000),
        await mcpOverHttp(api, options),
        new AbortController(),
      ];
      const name = options ? 'modern' : 'legacy';
      const calling = call(
        'crawl',
        { url: seeds[0], name, limit: 5000, wait: 50 },
        { signal: cancel.signal, onprogress: () => cancel.abort() },
      );
      await expect(calling).rejects.toThrow(/abort/i);
      expect(await until(async () => (await runOf(end.backend, name)).exit)).toBe('FINISHED_ABORTED');
    },
  );

  it("passes the scenarios of MCP's conformance suite that any server can", async ({ skip }) => {
    skip(parseInt(process.versions.node) < 22, 'the suite needs Node 22 or later');
    // The suite cannot send a token.
    const proxy = createServer((incoming, outgoing) => {
      const headers = { ...incoming.headers, authorization: `Bearer ${api.token}` };
      const relay = (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
      incoming.pipe(
        request(`${api.url}mcp`, { method: incoming.method, headers }, relay).on('error', () => outgoing.destroy()),
      );
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => proxy.close().closeAllConnections());
    const suite = `${process.cwd()}/node_modules/@modelcontextprotocol/conformance/dist/index.js`;
    const args = [suite, 'server', '--url', `http://127.0.0.1:${proxy.address().port}/mcp`];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: scratch()() }).catch(
      (failed) => failed,
    );
    for (const scenario of SCENARIOS) expect(stdout).toMatch(new RegExp(`${scenario}: [1-9]\\d* passed, 0 failed`));
  });

  itWithBrowser('renders a page that is empty without its scripts, and takes screenshots', async () => {
    const [site, firecrawl] = [await startSite({ '/': APP }), firecrawlOf(api)];
    expect(await firecrawl.scrape(site.url)).toMatchObject({ markdown: '# Drawn' });
    const { data } = await firecrawl.batchScrape([site.url], {
      options: { formats: ['markdown', 'screenshot'] },
      pollInterval: 1,
    });
    expect(data).toMatchObject([
      { markdown: '# Drawn', screenshot: expect.stringMatching(/^data:image\/png;base64,iVBOR/) },
    ]);
  });
});

describe('a crawl', () => {
  const end = useBackend('local');

  it('gives way to single pages between its commits, and still goes on', async () => {
    const { seeds, fetched } = await startWeb(1, 500);
    const callers = openCallers(end.backend, { allowPrivate: true, delay: 150 });
    onTestFinished(callers.close);
    const run = await startExpiringJob(callers, { urls: seeds, render: 'never' }, {});
    const disk = { stall: undefined, isStalled: false, resume() {} };
    const { blobs } = end.backend;
    async function put(...args) {
      disk.isStalled = Boolean(disk.stall);
      await disk.stall;
      return blobs.put(...args);
    }
    const driving = drive({ ...end.backend, blobs: { ...blobs, put } }, run, { allowPrivate: true });
    const scrape = (page) => {
      const request = { url: new URL(page, seeds[0]).href, timeout: 20_000, signal: new AbortController().signal };
      return loadForCaller(callers, request, async ({ page }) => page.head.status);
    };
    await until(() => fetched().length > 0);
    disk.stall = new Promise((resolve) => (disk.resume = resolve));
    await until(() => disk.isStalled);
    expect(await scrape('/499').finally(disk.resume)).toBe(200);

    const crawled = () => fetched().filter((url) => !url.endsWith('/499')).length;
    for (const before = crawled(); crawled() < before + 2;) await scrape('/499');
    await stopCallerJob(callers, run.name);
    await driving;
  });
});

describe('callers', () => {
  const end = useBackend('local');

  it('start no crawl past the limit of unfinished ones, until one has ended', async () => {
    const [site, callers] = [await startSite({}), openCallers(end.backend, { allowPrivate: true })];
    onTestFinished(callers.close);
    const start = () => startExpiringJob(callers, { urls: [site.url], render: 'never' }, {});
    const results = await Promise.allSettled(Array.from({ length: 52 }, start));
    expect(results.flatMap(({ reason }) => reason?.code ?? [])).toEqual(['BUSY', 'BUSY']);
    await stopCallerJob(callers, results.find(({ value }) => value).value.name);
    expect(await start()).toMatchObject({ run: 1 });
  });
});

describe('mcp on standard input', () => {
  const end = useBackend('local');

  it('leaves its crawl to the next process, which can be killed too, and its permission to none', async () => {
    const {
      sites: [site],
      seeds,
      urls,
      fetched,
    } = await startWeb(1, 30);
    const terms = ['--allow-private', '--delay', '30'];
    const { client, call } = await mcpOverStdio('--data', end.folder, ...terms);
    call('crawl', { url: seeds[0], name: 'left' }).catch(() => {});
    await until(() => fetched().length > 2);
    await client.close();
    expect(await runOf(end.backend, 'left')).toMatchObject({ state: 'PAUSED' });

    const [before, killed] = [fetched().length, await serve(end.folder, ...terms)];
    await until(() => fetched().length > before);
    await killed.end('SIGKILL');
    const next = await mcpOverStdio('--data', end.folder, ...terms);
    expect(await next.ok('status', { job: 'left', wait: 50 })).toMatchObject({
      run: 1,
      counts: { succeeded: urls.length },
    });
    await next.client.close();

    site.hits.length = 0;
    expect((await gossamer(['crawl', 'left', '--data', end.folder])).stderr).toContain('Run 2');
    expect(site.hits).toEqual([]);
  });

  it('reaches no private address, and takes no module, without the owner', async () => {
    const site = await startSite({ '*': 'private' });
    const { refusal } = await mcpOverStdio('--data', end.folder);
    for (const tool of ['scrape', 'map', 'crawl'])
      expect(await refusal(tool, { url: site.url })).toContain('--allow-private');
    expect(await refusal('crawl', { url: site.url, allowPrivate: true })).toContain('allowPrivate');
    expect(await refusal('extract', { url: site.url, extractor: { type: 'module', module: 'x.ts' } })).toContain(
      'Only a job file',
    );
    // A name may lead there too, which only the connection's guard can tell.
    const callers = openCallers(end.backend, {});
    expect(await callers.hosts.client.fetch({ url: site.url }).finally(callers.close)).toMatchObject({
      cause: 'private-address',
    });
    expect([site.hits, await findJob(end.backend, '127.0.0.1')]).toEqual([[], undefined]);
  });
});
