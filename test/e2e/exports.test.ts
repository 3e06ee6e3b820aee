import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';
import { CDXIndexer, WARCParser } from 'warcio';
import { pywbKey } from '../../lib/archive/index-keys.ts';
import { digestOf } from '../../lib/archive/warc.ts';
import { collect } from '../../lib/collections.ts';
import { unzip } from '../archive/unzip.ts';
import { jsonLd } from '../pipeline/pages.ts';
import { KINDS } from '../support/backends.ts';
import { gossamer, scratch, useCli } from '../support/cli.ts';
import { links, redirect, startSite } from '../support/sites.ts';
import { bodyFrom } from '../../lib/fetch/body/body.ts';

const BINARY = Buffer.from(Array.from({ length: 3000 }, (_, index) => (index * 7) % 256));
const ARTICLE = '<title>Tea</title><h1>Tea</h1><p>Warm the pot, and <b>wait</b> four minutes.</p>';
const KETTLE = `<h1>=Kettle</h1>${jsonLd({ '@type': 'Product', name: '=Kettle', sku: 'K1', offers: { price: 9 } })}`;
const linesOf = (text) => `${text}`.split('\n').filter(Boolean);

async function recordsIn(warc) {
  const records = [];
  for await (const record of new WARCParser(Readable.from(warc))) {
    const { warcType: type, warcTargetURI: url, warcDate: date, warcPayloadDigest: digest } = record;
    const refersTo = `${record.warcRefersToTargetURI} ${record.warcRefersToDate}`;
    records.push({ type, url, date, digest, refersTo, payload: Buffer.from(await record.readFully()) });
  }
  return records;
}

async function expectIndexed(cdxj, warc, filename, omitted) {
  const entries = await collect(new CDXIndexer().iterIndex([{ filename, reader: Readable.from(warc) }]));
  const theirs = entries
    .filter(({ status }) => status !== omitted)
    .flatMap(({ urlkey, timestamp, url, status, digest, offset, length }) =>
      [...new Set([urlkey, pywbKey(url)])].map((key) =>
        [key, timestamp, url, status, digest, offset, length, filename].join(' '),
      ),
    );
  const ours = linesOf(cdxj).map((line) => {
    const { url, status, digest, offset, length, filename } = JSON.parse(line.slice(line.indexOf('{')));
    return [...line.split(' ', 2), url, status, digest, offset, length, filename].join(' ');
  });
  expect(ours.toSorted()).toEqual(theirs.sort());
  expect(linesOf(cdxj)).toEqual(linesOf(cdxj).sort());
}

describe.each(KINDS)('exports on %s', (kind) => {
  const cli = useCli(kind);

  it('gives a whole recrawl in every format', async () => {
    const odd = '/..%2F..%2Fescape?x=1';
    const site = await startSite({
      '/': links('tagged', 'zipped', 'chunked', 'binary', 'moved', 'dead', odd, 'http://other.example/'),
      '/tagged': ({ headers }) =>
        headers['if-none-match'] ? { status: 304 } : { body: KETTLE, headers: { etag: '"1"' } },
      '/zipped': { body: gzipSync(ARTICLE), headers: { 'content-encoding': 'gzip' } },
      '/chunked': ({ response, nth }) => {
        response.writeHead(200, { 'content-type': 'text/html' }).write('<p>Visit ');
        response.end(`number ${nth}`);
      },
      '/binary': { body: BINARY, headers: { 'content-type': 'image/png' } },
      '/moved': redirect('/zipped', 301),
      '/dead': ({ response }) => void response.destroy(),
      [odd]: '<p>Odd one out',
    });
    const plain = { seeds: site.url, politeness: { retries: 0 } };
    const path = scratch({ 'site.json': plain, 'later.json': { ...plain, name: 'site', extract: 'product' } });
    await cli.crawl('site', path('site.json'));
    await cli.crawl('site', path('site.json'));
    const out = async (file) => {
      await cli.ok('export', 'site', '--out', path(file));
      return readFileSync(path(file));
    };

    const [warc, cdxj, wacz] = await Promise.all(['a.warc.gz', 'a.cdxj', 'a.wacz'].map(out));
    const records = await recordsIn(warc);
    const ofType = (wanted) => records.filter(({ type }) => type === wanted);
    const responses = new Map(ofType('response').map((record) => [`${record.url} ${record.date}`, record]));
    for (const { payload, digest } of responses.values()) expect(digestOf(bodyFrom(payload))).toBe(digest);
    expect(ofType('revisit')).toHaveLength(5);
    for (const { refersTo, digest } of ofType('revisit')) expect(responses.get(refersTo).digest).toBe(digest);
    expect(ofType('request')).toHaveLength(9);
    expect(ofType('response').map(({ payload }) => `${payload}`)).toEqual(
      expect.arrayContaining([KETTLE, '<p>Visit number 2']),
    );
    await expectIndexed(cdxj, warc, 'a.warc.gz');

    const files = unzip(wacz);
    await expectIndexed(files['indexes/index.cdx'], files['archive/data.warc.gz'], 'data.warc.gz', 304);
    for (const resource of JSON.parse(files['datapackage.json']).resources) {
      expect(resource.hash).toBe(`sha256:${hash('sha256', files[resource.path])}`);
    }
    expect(linesOf(files['pages/pages.jsonl'])).toHaveLength(1 + 5);

    const [csv, edges, extracted] = await Promise.all([
      out('a.csv'),
      cli.rows('export', 'site', '--format', 'links'),
      cli.rows('extract', '--job', path('later.json'), '--run', 2),
      cli.ok('export', 'site', '--format', 'markdown', '--out', path('text')),
    ]);
    const pages = parse(csv, { columns: true });
    expect(pages).toHaveLength(7);
    expect(pages).toContainEqual(expect.objectContaining({ url: `${site.url}tagged`, status: '200', hops: '1' }));
    expect(edges).toContainEqual({ from: site.url, to: 'http://other.example/', kind: 'link' });
    expect(edges).toContainEqual({ from: `${site.url}moved`, to: `${site.url}zipped`, kind: 'redirect' });
    expect(extracted.flatMap(({ records }) => records)).toMatchObject([{ url: `${site.url}tagged`, price: 9 }]);
    const folder = `text/${new URL(site.url).host.replace(':', '_')}`;
    expect(readdirSync(path(folder))).toHaveLength(5);
    expect(readFileSync(path(`${folder}/zipped.md`), 'utf8')).toMatch(/^---\nurl: .*title: "Tea".*\*\*wait\*\*/s);

    const get = (page, ...more) => cli.start('get', 'site', site.url + page, ...more);
    const bodies = await Promise.all([get('binary'), get('zipped'), get('chunked', '--run', 1)]);
    expect(bodies.map(({ bytes }) => bytes)).toEqual([BINARY, ARTICLE, '<p>Visit number 1'].map((b) => Buffer.from(b)));
    expect(await Promise.all([get('moved'), get('dead'), get('unknown')])).toMatchObject(
      [/redirects with 301 to .*zipped/, /failed in run 2/, /has not fetched/].map((message) => ({
        code: 1,
        stdout: '',
        stderr: expect.stringMatching(message),
      })),
    );

    const { blobs } = cli.end.backend;
    const stored = await collect(blobs.list('jobs/'));
    await blobs.delete(stored.map(({ name }) => name).filter((name) => name.endsWith('.warc.gz')));
    const before = readdirSync(path());
    expect((await cli.start('export', 'site', '--out', path('a.warc.gz'))).code).toBe(1);
    expect(readdirSync(path())).toEqual([...before, 'incomplete-a.warc.gz'].sort());
    expect(readFileSync(path('a.warc.gz'))).toEqual(warc);
  });

  it('writes records as CSV with every column that any has, and no formula', async () => {
    const site = await startSite({ '/': `<p>Hello</p>${links('kettle')}`, '/kettle': KETTLE });
    const extract = ['product', { type: 'selectors', match: site.url, fields: { greeting: 'p' } }];
    await cli.crawl('mixed', scratch({ 'job.json': { seeds: site.url, extract } })('job.json'));
    expect(parse((await cli.ok('export', 'mixed', '--format', 'csv')).stdout, { columns: true })).toMatchObject([
      { greeting: 'Hello', name: '', price: '' },
      { greeting: '', name: "'=Kettle", price: '9' },
    ]);
  });
});

it('extracts from saved pages however they were saved, and goes on past one that is missing', async () => {
  const path = scratch({ 'a.html': KETTLE, 'b.html': gzipSync(KETTLE), 'c.html': ARTICLE });
  writeFileSync(path('d.html'), `\ufeff${KETTLE}`, 'utf16le');
  const files = ['a.html', 'missing.html', 'b.html', 'c.html', 'd.html'];
  const { code, stdout, stderr } = await gossamer(['extract', ...files], { cwd: path() });
  const records = [{ type: 'product', sku: 'K1', price: 9 }];
  expect(linesOf(stdout).map(JSON.parse)).toMatchObject(
    [records, [], records, [], records].map((records, index) => ({ file: files[index], records })),
  );
  expect([code, stderr]).toEqual([1, expect.stringContaining('Cannot read missing.html')]);
});

it('judges URLs by a saved robots.txt', async () => {
  const file = scratch({ 'robots.txt': 'User-agent: *\nDisallow: /a\n\nUser-agent: other\nDisallow: /b' })(
    'robots.txt',
  );
  const urls = ['https://shop.example/a', 'https://shop.example/a/../b'];
  const judged = async (...more) =>
    linesOf((await gossamer(['robots', file, ...urls, ...more])).stdout).map(JSON.parse);
  expect(await judged()).toEqual(urls.map((url, index) => ({ url, allowed: index === 1 })));
  expect(await judged('--agent', 'Other')).toMatchObject([{ allowed: true }, { allowed: false }]);
  expect((await gossamer(['robots', file, 'shop.example'])).code).toBe(2);
});

it('shows the products, the four changes and the 304s in the example', async () => {
  const env = { ...process.env, TMPDIR: scratch()() };
  const { stdout } = await promisify(execFile)(process.execPath, ['--import', 'tsx', 'example/start.ts'], { env });
  expect(stdout).toContain('30 products');
  expect(stdout.match(/^ +(added|changed|removed) /gm)).toHaveLength(4);
  expect(Number(/(\d+) of \d+ requests with 304/.exec(stdout)[1])).toBeGreaterThanOrEqual(27);
});
