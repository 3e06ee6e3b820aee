import { rmSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { deleteJob } from '../../lib/operations/delete.ts';
import { findJob, runOf } from '../../lib/controller/jobs/jobs.ts';
import { reviseJob } from '../../lib/controller/jobs/save.ts';
import { ask } from '../../lib/controller/lifecycle/requests.ts';
import { dueAt } from '../../lib/controller/local/schedules.ts';
import { createService } from '../../lib/controller/local/service.ts';
import { reopenRun } from '../../lib/controller/lifecycle/start.ts';
import { tick } from '../../lib/controller/lifecycle/tick.ts';
import { triggerJob } from '../../lib/controller/lifecycle/trigger.ts';
import { isJobLocked } from '../../lib/run/job-lock.ts';
import { parseJob } from '../../lib/job/file.ts';
import { readSettings } from '../../lib/seeds/settings.ts';
import { openLocalBackend } from '../support/backends.ts';
import { scratch } from '../support/cli.ts';
import { startSite, until } from '../support/sites.ts';

const HOUR = 3_600_000;

/** A service on a clock that the test can put forward. */
async function serving(files) {
  const opened = await openLocalBackend();
  let ahead = 0;
  const clock = { ...opened.backend.clock, now: () => Date.now() + ahead };
  // A machine that stalls for a whole lease rightly fetches a page again, and these tests count fetches.
  const backend = { ...opened.backend, clock, pace: { ...opened.backend.pace, lease: HOUR } };
  const path = scratch(files);
  const news = [];
  const start = () => createService(backend, path(), { onNews: (item) => news.push(item) });
  let service = start();
  onTestFinished(() => service.close().then(opened.close));
  return {
    backend,
    path,
    news,
    async look(hoursLater = 0) {
      ahead += hoursLater * HOUR;
      await service.look();
    },
    restart: () => service.close().then(() => (service = start())),
    reaches: (name, state) => until(async () => (await runOf(backend, name)).state === state),
    finished: (name) =>
      until(async () => (await runOf(backend, name)).state === 'FINISHED' && !isJobLocked(backend, name)),
    runs: async (name) => (await runOf(backend, name)).run,
  };
}

const jobFor = (site, rest) => ({ seeds: [site.url], schedule: 'every 6 hours', politeness: { delay: 0 }, ...rest });

test('cron counts from when the job was stored or last fired, in its time zone', () => {
  const job = { schedule: '30 4 * * *', timezone: 'Europe/Berlin', enabled: true };
  const stored = Date.parse('2026-03-28T12:00Z');
  expect(dueAt(job, stored)).toBe(Date.parse('2026-03-29T02:30Z'));
  expect(dueAt(job, stored, { startedAt: stored, firing: '2026-04-02T09:00:00Z' })).toBe(
    Date.parse('2026-04-03T02:30Z'),
  );
  expect(dueAt({ ...job, enabled: false }, stored)).toBeUndefined();
});

test('a job runs when it is due, once for all the firings that were missed, and is not locked in between', async () => {
  const site = await startSite({ '/': 'home' });
  const { look, finished, runs, restart } = await serving({ 'shop.json': jobFor(site) });
  for (const [hoursLater, wanted] of [
    [0, 1],
    [5, 1],
    [1, 2],
    [100, 3],
    [1, 3],
  ]) {
    await look(hoursLater);
    await finished('shop');
    expect(await runs('shop')).toBe(wanted);
    await restart();
  }
  expect(site.paths()).toHaveLength(3);
});

test.each(['every 6 hours', '0 0 * * *'])('a deleted job is made anew when "%s" next fires', async (schedule) => {
  const site = await startSite({ '/': 'home' });
  const { backend, look, finished, runs } = await serving({ 'shop.json': jobFor(site, { schedule }) });
  if (schedule.endsWith('*')) await look();
  await look(24);
  await finished('shop');
  await deleteJob(backend, 'shop');
  await look();
  expect(await findJob(backend, 'shop')).toBeUndefined();
  await look(24);
  await finished('shop');
  expect([await runs('shop'), site.paths()]).toEqual([1, ['/', '/']]);
});

test('a paused run stays paused and holds back the next, and is driven once it is resumed or reopened', async () => {
  const site = await startSite({ '/': 'home' });
  const it = await serving({ 'shop.json': jobFor(site, { pauseAtStart: true }) });
  await it.look();
  await it.reaches('shop', 'PAUSED');
  await it.restart();
  await it.look(7);
  await until(() => it.news.filter(({ kind }) => kind === 'taken').length === 2);
  expect(await runOf(it.backend, 'shop')).toMatchObject({ run: 1, state: 'PAUSED' });
  await ask(it.backend, await runOf(it.backend, 'shop'), 'run');
  await it.finished('shop');
  await it.look();
  await ask(it.backend, await reopenRun(it.backend, await runOf(it.backend, 'shop')), 'run');
  await it.look();
  await it.finished('shop');
  expect([await it.runs('shop'), site.paths()]).toEqual([1, ['/']]);
});

test('job files that are added, spoilt, changed and removed are noticed', async () => {
  const site = await startSite({ '*': 'page' });
  const it = await serving({ 'bad.yaml': 'seedz: []' });
  const write = (job) => writeFileSync(it.path('shop.json'), JSON.stringify(job));
  const twice = () => it.look().then(() => it.look());
  const run = () => it.look(7).then(() => it.finished('shop'));
  await it.look();
  write(jobFor(site));
  await run();
  write({ seeds: 'not a url' });
  await twice();
  await run();
  write(jobFor(site, { seeds: [`${site.url}new/`] }));
  await twice();
  await run();
  rmSync(it.path('shop.json'));
  await run();
  expect(site.paths()).toEqual(['/', '/', '/new/']);
  expect(await findJob(it.backend, 'bad')).toBeUndefined();
  expect(it.news.filter(({ kind }) => kind === 'fault').map(({ message }) => message)).toEqual([
    expect.stringContaining('bad.yaml'),
    expect.stringContaining('goes on as it was'),
  ]);
});

test("a stack's schedule runs the job as deployed, but leaves an unfinished run its flags", async () => {
  const { backend } = await serving({});
  const deployed = parseJob({ seeds: ['https://a.example/'], pauseAtStart: true }, { name: 'shop', folder: '.' });
  const fire = (day) => triggerJob(backend, deployed, { firing: `2026-01-0${day}T00:00:00Z`, deadline: Infinity });
  const { run } = await fire(1);
  const pageLimit = async () => (await readSettings(backend, run.job)).job.limits.pages;
  await reviseJob(backend, run.job, { job: { ...deployed.job, limits: { pages: 5 } } });
  expect([await fire(2), await pageLimit()]).toMatchObject([{ isMissed: true }, 5]);
  await ask(backend, run, 'stop');
  await tick(backend, run, { deadline: Infinity });
  expect([await fire(3), await pageLimit()]).toMatchObject([{ run: { run: 2 }, isMissed: false }, undefined]);
});
