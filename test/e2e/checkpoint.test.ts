import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { readFormat } from '../../lib/backends/format.ts';
import { jobPartitions, pagesOfAll, runPartitions } from '../../lib/backends/job-partitions.ts';
import { blobNames, jobFolder, keys, partitions } from '../../lib/backends/layout.ts';
import { writeFrames } from '../../lib/checkpoint/frames.ts';
import { frameOf } from '../../lib/checkpoint/parts.ts';
import { readParts, verifyCheckpoint } from '../../lib/checkpoint/read.ts';
import { writeCheckpoint } from '../../lib/checkpoint/write.ts';
import { collect } from '../../lib/collections.ts';
import { timedCheckpoint, timedCheckpoints } from '../../lib/controller/tasks/checkpoints.ts';
import { deleteJob, deleteRun } from '../../lib/operations/delete.ts';
import { findJob, runOf } from '../../lib/controller/jobs/jobs.ts';
import { pruneRuns } from '../../lib/controller/jobs/prune.ts';
import { allRuns } from '../../lib/reader/runs.ts';
import { restoreCheckpoint } from '../../lib/controller/jobs/restore.ts';
import { readSettings } from '../../lib/seeds/settings.ts';
import { KINDS } from '../support/backends.ts';
import { gossamer, scratch, useCli } from '../support/cli.ts';
import { links, startSite, startWeb, until } from '../support/sites.ts';

const jobFile = (job) => scratch({ 'job.json': job })('job.json');
const sourceOf = (bytes) => ({ label: 'it', open: () => ReadableStream.from([bytes]) });
const joined = async (chunks) => Buffer.concat(await collect(chunks));

describe.each(KINDS)('checkpoints and deleting on %s', (kind) => {
  const { end, ok, rows, start, status, crawl, startCrawl } = useCli(kind);
  const goOn = async (...args) => (await rows('crawl', ...args))[0];
  const filesOf = async (job, folder = '') =>
    (await collect(end.backend.blobs.list(jobFolder(job) + folder))).map(({ name }) => name);
  const itemsOf = async (all) => (await collect(pagesOfAll(end.backend.store, all))).flat();
  const everything = (job) => [partitions.runs(job), ...jobPartitions(job), ...runPartitions({ job, run: 1 })];
  const crawled = async (name, job = {}) => {
    const site = await startSite({ '/': links('/a'), '/a': 'a' });
    await crawl(name, jobFile({ seeds: [site.url], ...job }));
    return runOf(end.backend, name);
  };

  test('a crawl that moves to a laptop and back fetches nothing twice, and keeps its cookies and pages', async () => {
    const web = await startWeb(2, 15, (body) => ({ body, headers: { 'set-cookie': 'visit=1' } }));
    const file = scratch();
    const laptop = async (...args) => expect((await gossamer([...args, '--data', file('data')])).code).toBe(0);
    await crawl('moving', ...web.seeds, '--max-pages', 10);
    await ok('checkpoint', 'moving', '--out', file('out'));
    await laptop('restore', file('out'));
    await laptop('crawl', 'moving', '--max-pages', 20);
    await laptop('checkpoint', 'moving', '--out', file('back'));

    expect((await start('restore', file('back'))).stderr).toContain('already a job named moving');
    const [restored] = await rows('restore', file('back'), '--name', 'moved');
    expect(restored).toMatchObject({ job: 'moved', state: 'PAUSED', counts: { succeeded: 20 } });
    expect(await goOn('moved', '--max-pages', 99)).toMatchObject({ run: 1, counts: { succeeded: 30 } });
    expect(web.fetched().sort()).toEqual(web.urls.sort());
    expect(web.sites[0].hits.slice(2).filter(({ headers }) => !headers.cookie)).toEqual([]);
    expect((await rows('export', 'moved', '--format', 'pages')).map(({ url }) => url).sort()).toEqual(web.urls);
    expect((await ok('get', 'moved', web.seeds[0])).stdout).toContain('<h1>0 0</h1>');
  });

  test('a running crawl is silent while its table is read, goes on afterwards, and cannot be deleted', async () => {
    const { sites, seeds, fetched } = await startWeb(1, 1000, (body) => ({ body, wait: 100 }));
    const crawling = startCrawl('held', ...seeds);
    await until(() => fetched().length > 2);
    const chunks = writeCheckpoint(end.backend, await runOf(end.backend, 'held'), { operator: true });
    const reader = chunks[Symbol.asyncIterator]();
    const begun = [(await reader.next()).value, (await reader.next()).value];
    const [hits, pages] = [sites[0].hits.length, fetched().length];
    expect((await status('held')).state).toBe('CHECKPOINTING');
    expect(sites[0].hits).toHaveLength(hits);
    const bytes = Buffer.concat([...begun, await joined(reader)]);
    await until(() => sites[0].hits.length > hits);

    const copy = await restoreCheckpoint(end.backend, await verifyCheckpoint(sourceOf(bytes)), 'copy');
    expect(copy.totals.counts.succeeded).toBe(pages);
    await expect(deleteJob(end.backend, 'held')).rejects.toMatchObject({ code: 'BUSY' });
    await ok('stop', 'held');
    await crawling;
  });

  test('the timer takes checkpoints of what has changed, and keeps the last few', async () => {
    const site = await startSite({ '*': 'page' });
    const crawling = startCrawl(
      'timed',
      jobFile({ seeds: [site.url], runWhileEmpty: true, checkpoints: { every: '1s', keep: 1 } }),
    );
    await until(() => site.paths().length > 0);
    const { job } = await runOf(end.backend, 'timed');
    const holding = (path) => async () => {
      const stored = await timedCheckpoints(end.backend.blobs, job);
      const bytes = stored.length === 1 && (await end.backend.blobs.get(stored[0].name).catch(() => undefined));
      const parts = bytes ? await collect(readParts(sourceOf(bytes))) : [];
      return parts.flatMap(({ rows = [] }) => rows).some(({ value }) => value.url === site.url + path && value.result);
    };
    await until(holding(''));
    await ok('frontier', 'add', 'timed', `${site.url}more`);
    await until(holding('more'));
    const listed = await rows('checkpoints', 'timed');
    expect(await rows('restore', listed[0].file, '--name', 'untimed')).toMatchObject([{ counts: { succeeded: 2 } }]);
    expect(await rows('checkpoints', 'timed')).toEqual(listed);
    await ok('stop', 'timed');
    await crawling;
  });

  test('a timed checkpoint that runs out of time leaves a warning and no file, and a second is the last', async () => {
    const { job } = await crawled('late');
    const stored = await readSettings(end.backend, job);
    const settings = { ...stored, job: { ...stored.job, checkpoints: { every: 1, keep: 3 } } };
    const attempt = async () => {
      let asked = 0;
      const run = { ...(await runOf(end.backend, 'late')), checkpointedAt: undefined };
      await timedCheckpoint({ backend: end.backend, run, settings, mustStop: () => ++asked > 3 });
      return asked > 0;
    };
    expect([await attempt(), await attempt(), await attempt()]).toEqual([true, true, false]);
    expect(await runOf(end.backend, 'late')).toMatchObject({
      sessions: [],
      warnings: [expect.stringContaining('abandoned'), expect.stringContaining('no more')],
    });
    expect(await filesOf(job, 'checkpoints/')).toEqual([]);
  });

  test('pruning keeps a stored page for as long as a kept run points to it', async () => {
    const site = await startSite({ '/': links('/gone'), '/gone': { status: 404 } });
    const path = jobFile({ seeds: [site.url], keepRuns: 1 });
    await crawl('pruned', path);
    const { job } = await runOf(end.backend, 'pruned');
    const firstFiles = () => filesOf(job, 'warc/00001/');
    await crawl('pruned', path);
    expect((await allRuns(end.backend, job)).map(({ run }) => run)).toEqual([2]);
    expect(await itemsOf(runPartitions({ job, run: 1 }))).toEqual([]);
    expect((await filesOf(job)).filter((name) => name.includes('/00001'))).toEqual(await firstFiles());

    const file = scratch();
    await ok('checkpoint', 'pruned', '--out', file('out'));
    await ok('restore', file('out'), '--name', 'thin');
    expect((await ok('get', 'thin', site.url)).stdout).toContain('/gone');

    site.routes['/'] = 'rewritten';
    await crawl('pruned', path);
    expect(await firstFiles()).toEqual([]);
    expect((await itemsOf(partitions.urls(job))).map(({ value }) => value.url).sort()).toEqual([
      site.url,
      `${site.url}sitemap.xml`,
    ]);
  });

  test('pruning spares the last sound run until there is another', async () => {
    const site = await startSite({ '/': 'whole' });
    const path = jobFile({ seeds: [site.url], keepRuns: 1, politeness: { retries: 0 } });
    const runsAfter = async (front) => {
      site.routes['/'] = front;
      const { warnings } = await startCrawl('spared', path).then(() => status('spared'));
      const { job } = await runOf(end.backend, 'spared');
      return [(await allRuns(end.backend, job)).map(({ run }) => run), /Run 1 is kept/.test(warnings)];
    };
    await runsAfter('whole');
    expect(await runsAfter({ status: 500 })).toEqual([[1, 2], true]);
    expect(await runsAfter('whole again')).toEqual([[3], false]);
  });

  test("a deleted run's WARC file shrinks to the pages in use, and they read, export and restore as before", async () => {
    const paths = [0, 1, 2, 3, 4, 5, 6, 7].map((n) => `/${n}`);
    const bodies = {};
    const change = (...numbers) => numbers.forEach((n) => (bodies[`/${n}`] = randomBytes(10_000).toString('hex')));
    change(...paths.keys());
    const site = await startSite({ '/': links(...paths), '*': ({ path }) => bodies[path] ?? { status: 404 } });
    const path = jobFile({ seeds: [site.url], keepRuns: 1 });
    await crawl('compacted', path);
    const { job } = await runOf(end.backend, 'compacted');
    const firstFiles = () => collect(end.backend.blobs.list(`${jobFolder(job)}warc/00001/`));
    const pagesHeld = async () => Math.floor((await firstFiles()).reduce((sum, { size }) => sum + size, 0) / 11_000);
    async function expectWhole(name) {
      const warc = gunzipSync((await ok('export', name, '--format', 'warc')).bytes).toString();
      expect(Object.values(bodies).filter((body) => !warc.includes(body))).toEqual([]);
      expect((await ok('get', name, `${site.url}7`)).stdout).toContain(bodies['/7']);
    }

    for (const [changed, most] of [
      [[0, 2, 4, 6], 5],
      [[1, 5], 2],
    ]) {
      change(...changed);
      await crawl('compacted', path);
      expect(await pagesHeld()).toBeLessThanOrEqual(most);
      if (end.folder) expect(statSync(`${end.folder}/gossamer.db-wal`).size).toBeLessThan(200_000);
      await expectWhole('compacted');
    }
    for (const { name } of await firstFiles())
      expect(gunzipSync(await end.backend.blobs.get(name)).toString()).toMatch(/^WARC\/1\.1\r\nWARC-Type: warcinfo/);
    expect(await readFormat(end.backend.store)).toBe(3);
    const file = scratch();
    await ok('checkpoint', 'compacted', '--out', file('out'));
    await ok('restore', file('out'), '--name', 'compacted-copy');
    await expectWhole('compacted-copy');
  });

  test('pruning that is always out of time still ends, and spares what a sink has yet to get', async () => {
    const { backend } = end;
    const { job } = await crawled('owing');
    await goOn('owing');
    await expect(deleteRun(backend, 'owing', 2)).rejects.toThrow('is the latest');
    const [{ value: commit }] = await itemsOf([partitions.commits({ job, run: 1 })]);
    await backend.store.write([{ partition: partitions.outbox(job), sort: '1', value: { run: 1, commit } }]);
    const run = await runOf(backend, 'owing');
    const context = { backend, run, settings: { job: { keepRuns: 1 } }, mustStop: () => true };
    await until(() => pruneRuns(context));
    expect(await allRuns(backend, job)).toHaveLength(1);
    expect(await filesOf(job, 'index/00001/')).toEqual([blobNames.index(job, commit.segment)]);
  });

  test('a run whose deletion is cut short is refused to readers, until a repeat removes it', async () => {
    const { backend } = end;
    const { job } = await crawled('halved');
    await goOn('halved');
    const blobs = { ...backend.blobs, delete: () => Promise.reject(new Error('killed')) };
    await expect(deleteRun({ ...backend, blobs }, 'halved', 1)).rejects.toThrow('killed');
    await expect(runOf(backend, 'halved', 1)).rejects.toThrow('is being deleted');
    await deleteRun(backend, 'halved', 1);
    expect(await allRuns(backend, job)).toHaveLength(1);
  });

  test('a delete that is cut short hides the job, and its repeat leaves only what sinks wrote', async () => {
    const { backend } = end;
    const { job } = await crawled('doomed');
    const spared = ['output/doomed/1.csv', 'tables/pages/job=doomed2/run=1/part'];
    for (const name of [...spared, 'tables/pages/job=doomed/run=1/part'])
      await backend.blobs.put(name, [Buffer.from('x')]);
    const list = (folder) =>
      folder === jobFolder(job) ? ReadableStream.from([Promise.reject(new Error('cut'))]) : backend.blobs.list(folder);
    await expect(deleteJob({ ...backend, blobs: { ...backend.blobs, list } }, 'doomed')).rejects.toThrow('cut');
    expect(await findJob(backend, 'doomed')).toBeUndefined();

    await ok('delete', 'doomed');
    expect([...(await itemsOf([...everything(job), 'unlisted'])), ...(await filesOf(job))]).toEqual([]);
    const left = [...(await collect(backend.blobs.list('output/'))), ...(await collect(backend.blobs.list('tables/')))];
    expect(left.map(({ name }) => name).filter((name) => name.includes('doomed'))).toEqual(spared);
    await expect(deleteJob(backend, 'doomed')).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });

  test.runIf(kind === 'local')('a bad file is refused before anything is written', async () => {
    const good = await joined(writeCheckpoint(end.backend, await crawled('good')));
    const refusal = (bytes) => expect(verifyCheckpoint(sourceOf(bytes))).rejects;
    for (let at = 0; at < good.length; at += 37) {
      await refusal(good.subarray(0, at)).toThrow(/cut short|not a checkpoint/);
      await refusal(Buffer.from(good.with(at, good[at] ^ 4))).toThrow(/damaged|not a checkpoint/);
    }
    await refusal(Buffer.concat([good, good])).toThrow('follows its end');
    await refusal(Buffer.from('GOSSAMER CHECKPOINT 0002\n')).toThrow('Upgrade');

    const [header, ...parts] = await collect(readParts(sourceOf(good)));
    const rewritten = (...all) => joined(writeFrames(ReadableStream.from(all.map(frameOf))));
    const { partition, sort } = keys.job('other');
    await refusal(await rewritten(header, { is: 'items', partition, rows: [{ sort, value: {} }] }, ...parts)).toThrow(
      'no part of a job',
    );
    await refusal(await rewritten(header, ...parts, { is: 'file', name: 'warc/../x' })).toThrow('damaged');
    await refusal(await rewritten(header)).toThrow('no whole job');

    const file = scratch({ cut: good.subarray(0, -1) });
    expect((await gossamer(['restore', file('cut'), '--data', file('data')])).code).toBe(1);
    expect(existsSync(file('data'))).toBe(false);
  });

  test.runIf(kind === 'local')('a checkpoint that fails leaves the older file, and no other', async () => {
    const { job } = await crawled('broken');
    const file = scratch();
    writeFileSync(file('out'), 'older');
    await end.backend.blobs.delete(await filesOf(job, 'seeds/'));
    expect(await start('checkpoint', 'broken', '--out', file('out'))).toMatchObject({ code: 1 });
    expect([readdirSync(file()), readFileSync(file('out'), 'utf8')]).toEqual([['out'], 'older']);
  });
});
