import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished } from 'vitest';
import { collect } from '../../lib/collections.ts';
import { runOf } from '../../lib/controller/jobs/jobs.ts';
import { writeReports } from '../../lib/controller/tasks/reports.ts';
import { MANIFEST, reportFolder } from '../../lib/report/files/manifest.ts';
import { makeReport } from '../../lib/report/files/reports.ts';
import { startConsole } from '../../lib/console/server/server.ts';
import { readSettings } from '../../lib/seeds/settings.ts';
import { KINDS } from '../support/backends.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, redirect, startSite, text, until } from '../support/sites.ts';

const product = (name, price) =>
  `<title>${name}</title><script type="application/ld+json">${JSON.stringify({
    '@type': 'Product',
    name,
    sku: name,
    offers: { '@type': 'Offer', price, priceCurrency: 'EUR' },
  })}</script>`;

const linesOf = (output) => output.split('\n').filter(Boolean);
const columnsOf = (output) => linesOf(output).map((line) => line.split(/ +/));

describe.each(KINDS)('reports on %s', (kind) => {
  const cli = useCli(kind);
  const stored = async (name, file) => {
    const { backend } = cli.end;
    return backend.blobs.get(reportFolder(await runOf(backend, name)) + file);
  };
  const report = async (job, name) => makeReport(cli.end.backend, await runOf(cli.end.backend, job), name);

  it('logs and counts each URL once, and leaves the same in files', async () => {
    const site = await startSite({
      '/robots.txt': ({ origin }) => text(`User-agent: *\nDisallow: /private\nSitemap: ${origin}/map.xml`),
      '/map.xml': ({ origin }) => text(`<urlset><url><loc>${origin}/notes</loc></url></urlset>`, 'text/xml'),
      '/start': redirect('/', 301),
      '/': links('/flaky', '/down', '/gone', '/private', '/cheap', '/dear', '/door'),
      '/flaky': ({ nth }) => (nth === 1 ? { status: 503 } : 'fine'),
      '/down': { status: 500 },
      '/door': ({ headers }) => (headers.cookie ? 'inside' : redirect('/stamp')),
      '/stamp': redirect('/door', 302, { 'set-cookie': 'stamp=1' }),
      '/notes': text('notes'),
      '/cheap': product('Cheap', 5),
      '/dear': product('Dear', 500),
    });
    const files = scratch({
      'job.yaml': {
        seeds: [`${site.url}start`],
        politeness: { retries: 1 },
        fetch: { headers: { 'x-key': 'hunter2' } },
        extract: [{ type: 'product' }],
        filters: [{ field: 'price', max: 200 }],
        valves: ['./fussy.mjs'],
      },
      'fussy.mjs': `export default { pass(page) { if (page.url.endsWith('/notes')) throw new Error('two\\nlines'); } };`,
    });
    const { counts } = await cli.crawl('mixed', files('job.yaml'));

    const { stdout: log } = await cli.ok('log', 'mixed', 'crawl.log');
    const rows = columnsOf(log);
    const lineFor = (path) => rows.find((row) => row[3] === site.origin + path);
    expect(new Set(rows.map((row) => row.length))).toEqual(new Set([12]));
    expect(new Set(rows.map((row) => row[3])).size).toBe(rows.length);
    expect(rows).toHaveLength(counts.discovered + ['robots.txt', 'map.xml'].length);
    expect(lineFor('/flaky').join(' ')).toMatch(
      /^\S+Z 200 4 \S+ RL http\S+\/ text\/html #\w+ \d{17}\+\d+ sha1:[A-Z2-7]{32} \S+\/start 2t$/,
    );
    expect([lineFor('/private')[1], lineFor('/door')[1], lineFor('/robots.txt')[4]]).toEqual(['-9998', '200', 'P']);
    expect((await stored('mixed', 'crawl.log')).toString()).toBe(log);

    const attempts = await cli.rows('log', 'mixed', 'local-errors');
    expect(attempts.map(({ url, status }) => `${status} ${new URL(url).pathname}`).sort()).toEqual([
      '302 /door',
      '500 /down',
      '503 /flaky',
    ]);
    expect(linesOf((await stored('mixed', 'uri-errors.log')).toString())).toEqual([
      expect.stringContaining(`${site.url} "the server answered 500" ${site.url}down`),
    ]);
    expect((await stored('mixed', 'runtime-errors.log')).toString()).toMatch(
      /\/notes .*\n .*fussy.*two lines \(fussy.mjs:1\)\n$/,
    );
    expect(
      columnsOf((await stored('mixed', 'progress-statistics.log')).toString().trimEnd())
        .at(-1)
        .slice(1, 4),
    ).toEqual([counts.discovered, 0, counts.succeeded].map(String));
    expect(gunzipSync(await stored('mixed', 'frontier.recover.gz')).toString()).toContain(`Ff ${site.url}down`);
    expect((await stored('mixed', 'job.json')).toString()).toMatch(/"x-key": "\(hidden\)"/);

    const codes = await cli.rows('report', 'mixed', 'response-codes');
    expect(Object.fromEntries(codes.map(({ code, urls }) => [code, urls]))).toEqual({
      200: 6,
      301: 1,
      302: 1,
      404: 1,
      500: 1,
      '-9998': 1,
    });
    const hosts = await report('mixed', 'hosts');
    expect(hosts.values).toMatchObject([{ urls: counts.succeeded, bytes: counts.bytes, robots: 1, failed: 1 }]);
    expect(linesOf((await stored('mixed', 'hosts-report.txt')).toString())).toEqual(hosts.lines);
    expect((await report('mixed', 'seeds')).lines[1]).toBe(`301 CRAWLED ${site.url}start ${site.url}`);
    expect((await report('mixed', 'mimetype')).lines).toContain('1 5 text/plain');
    expect((await report('mixed', 'processors')).values).toMatchObject([
      { processor: expect.stringContaining('price'), dropped: 1 },
      { processor: expect.stringContaining('fussy'), errors: 1 },
    ]);
    const manifest = await cli.rows('report', 'mixed', 'manifest');
    expect(manifest.map(({ kind }) => kind).join('')).toBe('CLLLLLLRRRRRR');

    const status = await cli.status('mixed');
    const failures = { cause: 'failures', text: expect.stringMatching(/answered 500.*frontier retry/) };
    expect(status).toMatchObject({
      attended: false,
      findings: [failures],
      warnings: [expect.stringContaining('fussy.mjs failed')],
    });
    expect(status.costs.reduce((sum, { cost }) => sum + cost, 0)).toBeCloseTo(status.cost, 4);
    expect(status.costs.length > 3).toBe(kind === 'aws');
  });

  it('says why a crawl is slow, and follows it live to its end', async () => {
    const slow = await startSite({ '/': { status: 429, headers: { 'retry-after': '600' } } });
    const wall = await startSite({ '/': { status: 403 } }, '127.0.0.2');
    const crawling = cli.startCrawl('slow', slow.url, wall.url);
    await until(() => slow.paths().length > 0);
    const following = cli.start('log', 'slow', '--follow');
    const page = await startConsole(cli.end.backend, { port: 0, token: 'right' });
    onTestFinished(page.close);
    const live = async () =>
      (await fetch(`${page.url}jobs/slow`, { headers: { authorization: 'Bearer right' } })).text();
    await until(async () => /Retry-After[^]*seem to block[^]*Forbidden/.test(await live()));

    const { findings, attended } = await cli.status('slow');
    expect(attended).toBe(true);
    expect(Object.fromEntries(findings.map(({ cause, hosts }) => [cause, hosts]))).toMatchObject({
      'retry-after': [new URL(slow.url).host],
      blocked: [new URL(wall.url).host],
    });
    expect((await report('slow', 'frontier')).values).toMatchObject([
      { queues: { snoozed: 1, exhausted: 1 }, largest: [{ state: 'snoozed', urls: 1 }] },
    ]);

    await cli.ok('stop', 'slow');
    expect((await crawling).stderr).toMatch(/Warning: .* seem to block .*127\.0\.0\.2/);
    expect((await following).stdout).toBe((await stored('slow', 'crawl.log')).toString());
    expect(await live()).toContain('>Stopped<');
    const statusAs = (host) =>
      new Promise((done) =>
        get(page.url, { headers: { host, authorization: 'Bearer right' } }, (r) => done(r.resume().statusCode)),
      );
    expect([await statusAs('localhost:1'), await statusAs('localhost.example')]).toEqual([200, 403]);
  });

  it('warns of a changed layout, lists the runs, and writes the page', async () => {
    const steady = await startSite({
      '/': links('/a', '/b'),
      '/a': product('A', 10),
      '/b': links('/lost') + product('B', 2),
    });
    const redone = await startSite({ '/': product('C', 30) }, '127.0.0.2');
    const files = scratch({ 'job.yaml': { seeds: [steady.url, redone.url], extract: [{ type: 'product' }] } });
    expect((await cli.crawl('shops', files('job.yaml'))).warnings).toEqual([]);
    steady.routes['/a'] = links('/lost') + product('A', 8);
    redone.routes['/'] = '<title>C</title><div id="app">Welcome to our new look</div>';
    expect((await cli.crawl('shops', files('job.yaml'))).warnings).toEqual([
      expect.stringMatching(/vanished at once from 127\.0\.0\.2:\d+: its layout/),
    ]);

    expect(await cli.rows('runs', 'shops')).toMatchObject([{ run: 1, warnings: [] }, { run: 2 }]);
    expect((await cli.ok('jobs')).stdout).toMatch(/^shops +2 +FINISHED /m);
    await cli.ok('report', 'shops', '--html', '--out', files('new/report.html'));
    const html = readFileSync(files('new/report.html'), 'utf8');
    expect(html).toContain('From 10.00 to 8.00');
    expect(/id="broken".*?<\/section>/s.exec(html)[0].match(/href="[^"]+\/[ab]"/g)).toHaveLength(2);

    const refused = await cli.start('report', 'shops', 'hots');
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('Did you mean hosts?')]);
  });

  it('gives up on the files, with a warning, when two ticks are too short', async () => {
    const { backend } = cli.end;
    await cli.crawl('big', (await startSite({ '/': 'one page' })).url);
    const run = await runOf(backend, 'big');
    await backend.blobs.delete((await collect(backend.blobs.list(reportFolder(run)))).map(({ name }) => name));
    const settings = await readSettings(backend, run.job);
    const tick = () => writeReports({ backend, run, settings, mustStop: () => true });
    expect([await tick(), await tick(), await tick()]).toEqual([false, true, true]);
    expect((await runOf(backend, 'big')).warnings).toEqual([
      expect.stringContaining('no time to store'),
      expect.stringContaining('no time to count what the run lacks'),
    ]);
    expect((await stored('big', MANIFEST)).toString()).not.toContain('crawl.log');
  });
});
