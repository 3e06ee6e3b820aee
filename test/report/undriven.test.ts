import { expect, it, onTestFinished } from 'vitest';
import { follow } from '../../lib/operations/crawl.ts';
import { addUrls } from '../../lib/controller/edits/add.ts';
import { startRun } from '../../lib/controller/lifecycle/start.ts';
import { diagnose } from '../../lib/report/status/diagnosis.ts';
import { lockJob } from '../../lib/run/job-lock.ts';
import { updateRun } from '../../lib/run/run.ts';
import { readRunStatus } from '../../lib/report/status/run-status.ts';
import { savedReport } from '../../lib/console/report.ts';
import { savedDocument } from '../../lib/console/html/document.ts';
import { jobsPage } from '../../lib/console/views/jobs.ts';
import { queuesOf } from '../../lib/report/inspect/queues.ts';
import { makeReport } from '../../lib/report/files/reports.ts';
import { openSession } from '../../lib/run/session.ts';
import { at, storedJob } from '../seeds/stored.ts';
import { startSite } from '../support/sites.ts';

/** A run with three hosts to fetch, which no process drives. */
async function undrivenRun() {
  const { backend, entry } = await storedJob({ seeds: [at('a')], workers: 1 });
  const { run } = await startRun(backend, entry);
  await addUrls(backend, run, ['a', 'b', 'c'].map(at));
  return { backend, run };
}

it('calls the queues that have no place inactive, in the report as in the list of hosts', async () => {
  const { backend, run } = await undrivenRun();
  const listed = (await queuesOf(backend.store, run, Date.now())).map(({ state }) => state);
  expect(listed.sort()).toEqual(['inactive', 'inactive', 'ready']);
  expect((await makeReport(backend, run, 'frontier')).values).toMatchObject([{ queues: { ready: 1, inactive: 2 } }]);
});

it('shows a killed crawl as not running, with its clock stopped, until a process takes it up', async () => {
  const { backend, run: started } = await undrivenRun();
  const run = await updateRun(backend, started, (run) => ({ ...run, state: 'RUNNING' }));
  const later = { ...backend, clock: { ...backend.clock, now: () => Date.now() + 3_600_000 } };
  const pages = (backend) =>
    Promise.all([savedReport(backend, run), jobsPage(backend, { path: '/', parameters: {} }).then(savedDocument)]);
  for (const page of await pages(later)) expect(page).toContain('>Not running<');
  expect((await makeReport(later, run, 'crawl')).lines).toContain('crawl status: RUNNING (no process)');
  expect((await readRunStatus(later, run)).seconds).toBeLessThan(3600);

  const release = lockJob(backend, run.name);
  for (const page of await pages(backend)) expect(page).toContain('>Running<');
  expect((await readRunStatus(later, run)).seconds).toBeGreaterThanOrEqual(3600);
  release();
});

it('does not count the time since a crawl was killed against its time limit', async () => {
  const site = await startSite({ '/': 'one page' });
  const { backend, entry } = await storedJob({ seeds: [site.url], limits: { time: '1h' }, politeness: { delay: 0 } });
  const { run } = await startRun(backend, entry);
  const killed = await updateRun(backend, run, (run) => ({ ...run, activeSince: Date.now() - 86_400_000 }));
  expect(await follow(backend, killed)).toMatchObject({ exit: 'FINISHED', totals: { counts: { succeeded: 1 } } });
});

it('says that a process which holds the lock and does nothing seems frozen, and not that it rests', async () => {
  const { backend, run: started } = await undrivenRun();
  onTestFinished(lockJob(backend, started.name));
  const run = await updateRun(backend, started, (run) => ({ ...run, state: 'RUNNING' }));
  const causesAfter = async (ms, run) => {
    const later = { ...backend, clock: { ...backend.clock, now: () => Date.now() + ms } };
    return (await diagnose(later, run, { future: 0 })).map(({ cause }) => cause);
  };
  expect([await causesAfter(0, run), await causesAfter(20_000, run)]).toEqual([[], ['silent']]);
  const session = await openSession(backend, run, { kind: 'fetch' }, () => true);
  expect([await causesAfter(0, session.run), await causesAfter(20_000, session.run)]).toEqual([[], ['silent']]);
  await session.close();
});
