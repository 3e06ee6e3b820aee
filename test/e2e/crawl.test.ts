import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { KINDS } from '../support/backends.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, redirect, startSite, startWeb, text } from '../support/sites.ts';

describe.each(KINDS)('a crawl on %s', (kind) => {
  const cli = useCli(kind);
  const pages = (name) => cli.rows('export', name, '--format', 'pages');
  const jobFile = (job) => scratch({ 'job.json': job })('job.json');

  it('fetches every page of 20 cross-linked hosts once, politely, from one seed', async () => {
    const web = await startWeb(20, 25, (body) => body + links('/secret/a'));
    for (const site of web.sites) site.routes['/robots.txt'] = text('User-agent: *\nDisallow: /secret/');
    const summary = await cli.crawl(
      'web',
      web.seeds[0],
      '--scope',
      'any',
      '--delay',
      200,
      '--contact',
      'crawl@example.com',
    );

    expect(web.fetched().sort()).toEqual(web.urls.sort());
    expect(Math.min(...web.sites.flatMap((site) => site.delays()))).toBeGreaterThanOrEqual(200);
    expect(web.sites[7].hits[0]).toMatchObject({
      path: '/robots.txt',
      headers: { from: 'crawl@example.com', 'user-agent': expect.stringContaining('crawl@example.com') },
    });
    const counts = { discovered: 520, queued: 0, succeeded: 500, failed: 0, disregarded: 20 };
    expect(summary).toMatchObject({ state: 'FINISHED', exit: 'FINISHED', counts });
    expect((await pages('web')).map(({ url }) => url).sort()).toEqual(web.urls);
  });

  it('gives a page back byte for byte, and follows redirects, cookies and sitemaps', async () => {
    const bytes = randomBytes(70_000);
    const site = await startSite({
      '/robots.txt': ({ origin }) => text(`Sitemap: ${origin}/map.xml\nUser-agent: *\nDisallow: /no`),
      '/map.xml': ({ origin }) => text(`<urlset><url><loc>${origin}/new/listed</loc></url></urlset>`, 'text/xml'),
      '/old/': redirect('/new/', 301),
      '/new/': links('blob', 'to-forbidden', 'to-outside', 'guarded', 'same?utm_source=x'),
      '/new/blob': {
        body: gzipSync(bytes),
        headers: { 'content-type': 'application/x-thing', 'content-encoding': 'gzip' },
      },
      '/new/to-forbidden': redirect('/no'),
      '/new/to-outside': redirect('/elsewhere'),
      '/new/guarded': ({ headers }) => (headers.cookie ? 'let in' : redirect('/new/door')),
      '/new/door': redirect('/new/guarded', 302, { 'set-cookie': 'ok=1; Path=/' }),
      '/new/same?utm_source=x': redirect('/new/same'),
      '*': 'a page',
    });
    const { counts } = await cli.crawl('turns', `${site.url}old/`);

    expect((await cli.ok('get', 'turns', `${site.url}new/blob`)).bytes.equals(bytes)).toBe(true);
    expect(site.paths()).not.toContain('/no');
    expect(site.paths()).not.toContain('/elsewhere');
    const rows = await pages('turns');
    expect(Object.fromEntries(rows.map(({ url, status }) => [url.slice(site.origin.length), status]))).toEqual({
      '/old/': 301,
      '/new/': 200,
      '/new/blob': 200,
      '/new/to-forbidden': 302,
      '/new/to-outside': 302,
      '/new/guarded': 200,
      '/new/door': 302,
      '/new/same': 200,
      '/new/listed': 200,
    });
    expect([rows.length, counts.succeeded, counts.discovered]).toEqual([9, 9, 9]);
  });

  it('tries faults again, waits for a host that asks, and spends few attempts on a dead one', async () => {
    const site = await startSite({
      '/': links('/busy', '/flaky', '/broken', '/reset', '/missing', '/short'),
      '/busy': ({ nth }) => (nth === 1 ? { status: 429, headers: { 'retry-after': '2' } } : 'at last'),
      '/flaky': ({ nth }) => (nth === 1 ? { status: 503 } : 'at last'),
      '/broken': { status: 500 },
      '/reset': ({ response }) => void response.socket.resetAndDestroy(),
      '/short': ({ response }) =>
        void response.socket.end(`HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n${links('/beyond')}`),
      '/beyond': 'found',
    });
    const mute = await startSite({ '/robots.txt': { status: 503 } });
    const seeds = [site.url, ...Array.from({ length: 30 }, (_, number) => mute.url + number)];
    const { counts } = await cli.crawl('faults', jobFile({ seeds, politeness: { retries: 1 } }));

    expect(counts).toMatchObject({ discovered: 38, succeeded: 6, failed: 32 });
    expect(site.paths().filter((path) => path === '/broken')).toHaveLength(2);
    expect(site.delays()[site.hits.findIndex(({ path }) => path === '/busy')]).toBeGreaterThanOrEqual(2000);
    expect(mute.hits.map(({ path }) => path)).toEqual(['/robots.txt', '/robots.txt']);
    const codes = (await cli.ok('log', 'faults')).stdout.split('\n').map((line) => line.split(/ +/).slice(1, 4));
    expect(codes.filter(([code, , url]) => code === '-61' && !url.endsWith('robots.txt'))).toHaveLength(30);
    expect(codes).toContainEqual(['-3', '-', `${site.url}reset`]);
  });

  it('fetches exactly as many pages as the limit, and goes on under a higher one', async () => {
    const web = await startWeb(20, 12);
    expect(await cli.crawl('limit', ...web.seeds, '--max-pages', 137)).toMatchObject({
      exit: 'FINISHED_DOCUMENT_LIMIT',
    });
    expect(web.fetched()).toHaveLength(137);
    expect(await cli.crawl('limit', ...web.seeds, '--max-pages', 1000)).toMatchObject({ run: 1, exit: 'FINISHED' });
    expect(web.fetched().sort()).toEqual(web.urls.sort());
  });

  it('ends at a limit on bytes or time', async () => {
    const web = await startWeb(1, 10_000, (body) => body.padEnd(10_000));
    const bySize = await cli.crawl('size', web.seeds[0], '--max-bytes', '95KB');
    expect(bySize).toMatchObject({ exit: 'FINISHED_DATA_LIMIT', counts: { succeeded: 10, bytes: 100_000 } });
    const { code, stderr } = await cli.startCrawl('size', web.seeds[0], '--max-bytes', '97KB');
    expect([code, stderr]).toEqual([1, expect.stringContaining('Raise --max-bytes above 100')]);
    expect(await cli.crawl('time', web.seeds[0], '--delay', 100, '--max-time', '2s')).toMatchObject({
      exit: 'FINISHED_TIME_LIMIT',
    });
  });

  it('shares one place fairly, retires a host at its budget, and takes URLs by precedence', async () => {
    const order = [];
    const noting = (body, hit) => (order.push(hit.origin), body);
    const [big, small] = [await startWeb(1, 200, noting), await startWeb(1, 3, noting)];
    const job = {
      seeds: [...big.seeds, ...small.seeds],
      workers: 1,
      politeness: { pagesPerTurn: 5, pagesPerHost: 20 },
      precedence: [{ match: '*/2', precedence: 1 }],
    };
    const { exit, counts } = await cli.crawl('fair', jobFile(job));

    expect([exit, counts.succeeded]).toEqual(['FINISHED', 23]);
    expect(order.indexOf(small.sites[0].origin)).toBeLessThanOrEqual(5);
    expect(small.sites[0].paths()).toEqual(['/0', '/2', '/1']);
  });

  it('gives a host one request at a time across two jobs', async () => {
    const web = await startWeb(1, 15, (body) => ({ body, wait: 20 }));
    await Promise.all(['one', 'other'].map((name) => cli.crawl(name, web.seeds[0], '--delay', 100)));
    expect(web.fetched()).toHaveLength(30);
    expect(Math.min(...web.sites[0].delays())).toBeGreaterThanOrEqual(100);
  });

  it('reaches a private address only as a seed on a laptop, and fails if no seed can be fetched', async () => {
    const inner = await startSite({ '*': 'private' }, '127.0.0.2');
    const site = await startSite({ '/': links(inner.url, '/hop'), '/hop': redirect(`${inner.url}x`) });
    const { code, stderr } = await cli.start('crawl', site.url, '--name', 'guard', '--scope', 'any', '--delay', 0);
    expect(inner.hits).toEqual([]);
    expect([code, site.paths()]).toEqual(kind === 'local' ? [0, ['/', '/hop']] : [1, []]);
    if (kind === 'aws') expect(stderr).toMatch(/could not be fetched: .*private/);
  });

  it.runIf(kind === 'local')('exempts no seed that a stranger chose, in any run', async () => {
    const site = await startSite({ '*': 'private' });
    const file = scratch({ 'stranger.yaml': { seeds: site.url, scope: { trustSeeds: false } } })('stranger.yaml');
    for (const source of [file, 'stranger'])
      expect(await cli.start('crawl', source)).toMatchObject({ code: 1, stderr: expect.stringContaining('private') });
    expect(site.hits).toEqual([]);
  });
});
