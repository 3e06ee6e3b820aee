import { spawn } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { text as bodyOf } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { connectOpenSearch } from '../../lib/delivery/sinks/opensearch.ts';
import { signingOf } from '../../lib/job/sink-schema.ts';
import { jsonLd } from '../pipeline/pages.ts';
import { KINDS } from '../support/backends.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, startSite, text, until } from '../support/sites.ts';

const product = (name, price) =>
  `<h1>${name}</h1>${jsonLd({ '@type': 'Product', name, sku: name, offers: { price, priceCurrency: 'EUR' } })}`;
const jobFile = (site, sink, extract) =>
  scratch({ 'job.json': { seeds: [site.url], extract, sinks: [{ type: 'opensearch', ...sink }] } })('job.json');

it("knows AWS's domains and collections by their names", () => {
  const urls = [
    'https://search-a-1.eu-west-1.es.amazonaws.com',
    'https://b.us-east-2.aoss.amazonaws.com/',
    'https://search-a-1.aos.eu-west-1.on.aws',
    'https://b.aoss.us-east-2.on.aws',
    'https://b.us-east-2.aoss-fips.amazonaws.com',
    'https://es.example',
  ];
  expect(urls.map((url) => signingOf({ url }))).toEqual([
    { region: 'eu-west-1', service: 'es' },
    { region: 'us-east-2', service: 'aoss' },
    { region: 'eu-west-1', service: 'es' },
    { region: 'us-east-2', service: 'aoss' },
    { region: 'us-east-2', service: 'aoss' },
    undefined,
  ]);
});

it('takes a 404 for done where it deletes a document, and not where it indexes one', async () => {
  const missing = { status: 404, error: { type: 'index_not_found_exception', reason: 'no such index' } };
  const cluster = await startSite({
    '/pages': '',
    '/pages/_bulk': async ({ response }) => {
      const [action] = Object.keys(JSON.parse((await bodyOf(response.req)).split('\n')[0]));
      return text(JSON.stringify({ items: [{ [action]: missing }] }), 'application/json');
    },
  });
  const sink = connectOpenSearch({ url: cluster.url, index: 'pages', timeout: 10_000 });
  onTestFinished(sink.close);
  const batch = { records: [], changes: [] };
  await sink.deliver({ ...batch, retired: ['a'] });
  await expect(sink.deliver({ ...batch, records: [{ key: 'a' }] })).rejects.toThrow('index_not_found_exception');
});

describe.each(KINDS)('a receiver of the bulk API, on %s', (kind) => {
  const cli = useCli(kind);

  it('gets signed requests, and again what it was too busy for', async () => {
    const documents = new Map();
    const cluster = await startSite({
      '/pages': '',
      '/pages/_bulk': async ({ response, nth }) => {
        const lines = (await bodyOf(response.req)).trim().split('\n').map(JSON.parse);
        const items = lines.flatMap(({ index }, at) => {
          if (!index) return [];
          if (nth === 1 && at === 0) return { index: { status: 429, error: { type: 'rejected_execution_exception' } } };
          documents.set(index._id, lines[at + 1]);
          return { index: { status: 201 } };
        });
        return text(JSON.stringify({ items }), 'application/json');
      },
    });
    const site = await startSite({
      '/': `<title>Home</title><p>Welcome.${links('/a.txt')}`,
      '/a.txt': text('Plain words.'),
    });
    await cli.crawl('busy', jobFile(site, { url: cluster.url, index: 'pages', region: 'eu-west-1' }));
    await cli.ok('deliver', 'busy');
    expect([...documents.keys()].sort()).toEqual([site.url, `${site.url}a.txt`]);
    expect(documents.get(site.url)).toMatchObject({
      type: 'page',
      title: 'Home',
      markdown: expect.stringContaining('Welcome.'),
    });
    for (const { headers } of cluster.hits)
      expect(headers.authorization).toMatch(/^AWS4-HMAC-SHA256 .*\/eu-west-1\/es\/aws4_request/);
  });
});

const { GOSSAMER_OPENSEARCH: executable } = process.env;
if (!executable) console.warn('Skipped "a real OpenSearch": ".ci/run opensearch" installs one and runs this.');

describe.skipIf(!executable)('a real OpenSearch', () => {
  const url = 'http://127.0.0.1:19200';
  const ask = async (method, path, body) =>
    (
      await fetch(url + path, {
        method,
        headers: { 'content-type': 'application/json' },
        body: body && JSON.stringify(body),
      })
    ).json();
  let folder, server;

  beforeAll(async () => {
    // The tests' own temporary folder is closed to the user that it runs as.
    folder = mkdtempSync(join(executable, '../../data-'));
    const settings = [
      `path.data=${folder}`,
      `path.logs=${folder}`,
      'http.port=19200',
      'network.host=127.0.0.1',
      'discovery.type=single-node',
      'cluster.routing.allocation.disk.threshold_enabled=false',
    ];
    // It refuses to run as root.
    const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
    chmodSync(folder, 0o777);
    const env = { ...process.env, OPENSEARCH_TMPDIR: folder, OPENSEARCH_JAVA_OPTS: '-Xms512m -Xmx512m -Xlog:disable' };
    server = spawn(
      executable,
      settings.map((setting) => `-E${setting}`),
      { ...user, env, stdio: ['ignore', 'ignore', 'inherit'] },
    );
    const isUp = () =>
      server.exitCode !== null ||
      ask('GET', '/_cluster/health').then(
        ({ status }) => status === 'green',
        () => false,
      );
    await until(isUp).catch(() => until(isUp));
    expect(server.exitCode).toBeNull();
  });
  afterAll(() => {
    server?.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true });
  });

  async function sources(index, query) {
    await ask('POST', `/${index}/_refresh`);
    return (await ask('POST', `/${index}/_search`, { query, sort: ['url'] })).hits.hits.map(({ _source }) => _source);
  }

  describe.each(KINDS)('on %s', (kind) => {
    const cli = useCli(kind);

    it("holds a job's pages, and loses those that are removed", async () => {
      const long = `/${'x'.repeat(600)}`;
      const site = await startSite({
        '/': `<p>Rivers${links('/a', long)}`,
        '/a': '<p>Otters swim.',
        [long]: '<p>Herons stand.',
      });
      const job = jobFile(site, { url, index: `pages-${kind}` });
      await cli.crawl('pages', job);
      expect(await sources(`pages-${kind}`, { match: { markdown: 'herons' } })).toMatchObject([
        { url: site.origin + long },
      ]);
      Object.assign(site.routes, { '/a': '<p>Otters dive.', [long]: { status: 410 } });
      await cli.crawl('pages', job);
      expect(await sources(`pages-${kind}`)).toMatchObject([
        { url: site.url },
        { markdown: expect.stringContaining('dive') },
      ]);
    });

    it('holds records with exact prices, and the others where its mapping refuses one', async () => {
      const site = await startSite({
        '/': links('/1', '/2', '/3'),
        '/1': product('1', 30),
        '/2': product('2', 19.9),
        '/3': product('x', 5),
      });
      await cli.crawl('shop', jobFile(site, { url, index: `shop-${kind}` }, 'product'));
      expect(await sources(`shop-${kind}`, { range: { price: { gt: 19.5, lt: 20 } } })).toMatchObject([{ sku: '2' }]);

      await ask('PUT', `/strict-${kind}`, {
        mappings: { properties: { sku: { type: 'long' }, url: { type: 'keyword' } } },
      });
      const job = jobFile(site, { url, index: `strict-${kind}` }, 'product');
      const { warnings } = await cli.crawl('strict', job);
      expect(warnings.join()).toMatch(/\/3\. OpenSearch did not take 1 of 1 documents: mapper_parsing_exception/);
      site.routes['/1'] = { status: 404 };
      await cli.crawl('strict', job);
      expect(await sources(`strict-${kind}`)).toMatchObject([{ sku: '2' }]);
    });
  });
});
