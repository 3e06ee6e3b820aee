import { expect, it, onTestFinished } from 'vitest';
import { noCounts } from '../../lib/archive/outcome.ts';
import { segmentWriter } from '../../lib/archive/segment.ts';
import { padded, partitions } from '../../lib/backends/layout.ts';
import { collect } from '../../lib/collections.ts';
import { openCatalog } from '../../lib/query/catalog/catalog.ts';
import { codesIn, countPages, recordsIn } from '../../lib/query/catalog/queries.ts';
import { jobSchema } from '../../lib/job/schema.ts';
import { urlLines } from '../../lib/report/files/logs.ts';
import { readerOf } from '../../lib/reader/run-reader.ts';
import { openLocalBackend } from '../support/backends.ts';

const run = { job: 'job', run: 1, state: 'RUNNING', sessions: [] };
const outcome = (id, more) => ({
  id,
  url: `http://a/${id}`,
  host: 'a',
  path: 'L',
  step: 0,
  at: 1,
  disposition: 'succeeded',
  code: 200,
  ...more,
});

async function openRun() {
  const { backend, close } = await openLocalBackend();
  onTestFinished(close);
  async function list(worker, at, outcomes = [], retracts = undefined) {
    const writer = segmentWriter(run.job, `00001/${worker}-${at}`, () => Buffer.alloc(0));
    outcomes.forEach(writer.addOutcome);
    const stored = await writer.put(backend.blobs, () => ({}));
    const value = { ...stored, segment: writer.name, worker, at, retracts, counts: noCounts() };
    await backend.store.write([{ partition: partitions.commits(run), sort: `${padded(at)} ${worker}`, value }]);
  }
  return { backend, list };
}

it('gives a commit that is listed long after later ones, and none twice', async () => {
  const { backend, list } = await openRun();
  const reader = readerOf(backend, run);
  const fresh = async (...open) => (await reader.catchUp({ sessions: open.map((id) => ({ id })) })).map(({ at }) => at);
  await list('slow', 100_000);
  await list('quick', 900_000);
  expect(await fresh('slow', 'quick')).toEqual([100_000, 900_000]);
  expect([await fresh('slow', 'quick'), await fresh('slow', 'quick')]).toEqual([[], []]);
  await list('slow', 200_000);
  expect([await fresh('quick'), await fresh(), await fresh()]).toEqual([[200_000], [], []]);
});

it('drops a failure from the console as soon as it has been retried', async () => {
  const { backend, list } = await openRun();
  const catalog = openCatalog(backend, jobSchema.parse({}));
  await list('w', 1, [outcome('x', { disposition: 'failed', code: 500 })]);
  await catalog.update(run);
  expect(countPages(catalog, { result: 'failed' })).toBe(1);
  await list('w', 2, [outcome('x', { step: 1 })], ['x 0']);
  await catalog.update(run);
  expect([countPages(catalog, { result: 'failed' }), codesIn(catalog)]).toEqual([
    0,
    [{ code: 200, count: 1, retries: 0 }],
  ]);
});

it('pages and filters records of any text, and reads no commit again after a restart', async () => {
  const { backend, list } = await openRun();
  const record = (n) => ({
    key: `k${n}`,
    url: 'http://a/',
    firstSeen: 1,
    lastSeen: 1,
    fields: { name: `Jug "${n}" \0\ud800` },
  });
  const page = (n) => outcome(`p${n}`, { pageState: { records: [record(n)] } });
  for (const part of [0, 1])
    await list(
      'w',
      part,
      Array.from({ length: 600 }, (_, n) => page(part * 600 + n)),
    );
  const path = `${backend.cacheFolder}/catalog.db`;
  const first = openCatalog(backend, jobSchema.parse({}), path);
  await first.update(run);
  first.close();
  await backend.blobs.delete((await collect(backend.blobs.list('jobs/'))).map(({ name }) => name));

  const catalog = openCatalog(backend, jobSchema.parse({}), path);
  await catalog.update(run);
  const names = (query, offset) => recordsIn(catalog, query, { limit: 2, offset }).rows.map(({ row }) => row.name);
  expect(names('', 1199)).toEqual([record(1199).fields.name]);
  expect(names('"1177" JUG', 0)).toEqual([record(1177).fields.name]);
  expect(names('jug 11', 0)).toEqual([record(11).fields.name, record(110).fields.name]);
});

it('keeps twelve columns and one line whatever a server or a valve says', () => {
  const forged = 'a b\r\n2026-01-01T00:00:00.000Z 200 \x1b[2J"';
  const hostile = outcome('x', {
    disposition: 'failed',
    reason: forged,
    notes: [forged],
    answer: { type: forged, bytes: 1, digest: 'sha1:A' },
  });
  const textIn = (log) => urlLines(log, [hostile], 'w', () => true)[0].text;
  expect(textIn('crawl').split(/\s+/)).toHaveLength(12);
  expect(textIn('uri-errors')).toMatch(/^\S+ - "[ !#-~]+" http:\/\/a\/x$/);
});
