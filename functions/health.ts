/** What the dashboard and the alarms are told of a run after each tick. */
import type { Commit } from '../lib/archive/commits.ts';
import type { Invocation } from '../lib/backends/aws/lambda.ts';
import { partitions } from '../lib/backends/layout.ts';
import type { Backend, RunRef } from '../lib/backends/ports.ts';
import { dueHosts } from '../lib/frontier/hosts.ts';
import { findRun, type Run } from '../lib/run/run.ts';
import { summaryOf } from '../lib/report/status/summary.ts';

/** Half an hour at the default pace. */
const TICKS_TO_STALL = 6;
const PAUSED_AS_THE_JOB_ASKS = /pauseAt(Start|Finish)/;

/** A run that is paused, empty, without workers or waiting for a date need make no progress. */
async function owesProgress(backend: Backend, run: Run): Promise<boolean> {
  if (run.state === 'PREPARING' || run.state === 'PAUSING') return true;
  if (run.sessions.some(({ kind }) => kind === 'fetch')) return true;
  if (run.state !== 'RUNNING' || run.workers === 0) return false;
  return (await dueHosts(backend.store, run, backend.clock.now(), 0)).due.length > 0;
}

async function isStalled({ store, clock, pace }: Backend, run: Run, busySince: number): Promise<boolean> {
  const longAgo = clock.now() - TICKS_TO_STALL * pace.tick;
  if (busySince > longAgo) return false;
  const [last] = await store.query<Commit>({ partition: partitions.commits(run), descending: true, limit: 1 });
  return (last?.value.at ?? 0) <= longAgo;
}

/** It ended abnormally or with no page, or a fault paused it. */
function hasFailed({ state, exit, reason, totals }: Run): boolean {
  if (state === 'PAUSED') return reason !== undefined && !PAUSED_AS_THE_JOB_ASKS.test(reason);
  return state === 'FINISHED' && (exit === 'FINISHED_ABNORMAL' || (exit === 'FINISHED' && !totals.counts.succeeded));
}

/** Returns the `busySince` for the next tick. */
export async function reportHealth(
  backend: Backend,
  ref: RunRef,
  { busySince: busyBefore, ticketed }: { busySince?: number; ticketed?: boolean },
  metrics: Invocation['metrics'],
): Promise<number | undefined> {
  const run = await findRun(backend, ref);
  if (!run) return undefined;
  const isBusy = ticketed === true || (await owesProgress(backend, run));
  const busySince = isBusy ? (busyBefore ?? backend.clock.now()) : undefined;
  const stalled = busySince !== undefined && (await isStalled(backend, run, busySince));
  const { job, state, exit, reason, counts, cost } = await summaryOf(backend, run);
  metrics(
    {
      Queued: state === 'FINISHED' ? 0 : counts.queued,
      ...(stalled && { StalledRuns: 1 }),
      ...(hasFailed(run) && { FailedRuns: 1 }),
    },
    {
      job,
      run: run.run,
      state: state === 'FINISHED' ? exit : state,
      reason,
      succeeded: counts.succeeded,
      cost: Number(cost.toFixed(6)),
    },
  );
  return busySince;
}
