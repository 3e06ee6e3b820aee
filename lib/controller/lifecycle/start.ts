/** Starting a job's next run, or taking up its last. */
import { FORMATS, raiseFormat } from '../../backends/format.ts';
import { keys } from '../../backends/layout.ts';
import type { Backend } from '../../backends/ports.ts';
import { update } from '../../backends/table.ts';
import { GossamerError } from '../../errors.ts';
import { isLimit, leastCap, LIMIT_KEYS, limitReached } from '../../run/limits.ts';
import { latestRun, type LimitExit, noTotals, wakeController, type Run, updateRun } from '../../run/run.ts';
import { formatDuration, formatSize } from '../../job/units.ts';
import { dollars } from '../../wording.ts';
import { readSettings } from '../../seeds/settings.ts';
import type { JobEntry } from '../jobs/jobs.ts';
import { ask, isEnding } from './requests.ts';
import { reopened } from './transitions.ts';

export interface Started {
  run: Run;
  how: 'new' | 'continued';
}

/** It is not stored yet, but the table is stamped with the format that it needs. */
export async function nextRunOf(
  backend: Backend,
  entry: JobEntry,
  last: Run | undefined,
  firing = last?.firing,
): Promise<Run> {
  const { workers } = (await readSettings(backend, entry.id)).job;
  await raiseFormat(backend.store, FORMATS.stateBatches);
  const now = backend.clock.now();
  return {
    job: entry.id,
    run: (last?.run ?? 0) + 1,
    name: entry.name,
    state: 'NASCENT',
    asked: 'run',
    startedAt: now,
    activeMs: 0,
    activeSince: now,
    firing,
    attempt: 1,
    wakeups: 0,
    workers,
    loaded: { revision: 0, workers },
    carrying: last && 0,
    rekeyed: last?.rekeyed?.isMidRun ? undefined : last?.rekeyed,
    format: FORMATS.stateBatches,
    sessions: [],
    totals: noTotals(),
  };
}

async function newRun(backend: Backend, entry: JobEntry, last: Run | undefined, firing?: string): Promise<Run> {
  const nascent = await nextRunOf(backend, entry, last, firing);
  const ref = { job: nascent.job, run: nascent.run };
  const run = (await update<Run>(backend.store, keys.run(ref), (old) => (old ? undefined : nascent)))!;
  await backend.workflow.start(ref, run.attempt);
  return run;
}

/** Makes a finished run a paused one, with a workflow of its own again. */
export async function reopenRun(backend: Backend, finished: Run, retrying?: Run['retrying']): Promise<Run> {
  const run = await updateRun(backend, finished, (run) =>
    run.state === 'FINISHED' ? { ...reopened(run), retrying, attempt: run.attempt + 1 } : undefined,
  );
  await backend.workflow.start({ job: run.job, run: run.run }, run.attempt);
  return run;
}

/** Whoever raises a limit means to go on, and would not thank us for a new run that spends it all again. */
function raisedTooLittle(run: Run, exit: LimitExit): GossamerError {
  const { pages, bytes } = run.totals.counts;
  const used = { pages, bytes: formatSize(bytes), time: formatDuration(run.activeMs), cost: dollars(leastCap(run)) };
  const key = LIMIT_KEYS[exit];
  return new GossamerError(
    'WRONG_STATE',
    `Run ${run.run} of ${run.name} cannot go on under these limits. Raise --max-${key} above ${used[key]}, or add --new-run to start again.`,
  );
}

/** Continues the unfinished run, or one whose limit has since been raised. Otherwise it starts a new one. */
export async function startRun(backend: Backend, entry: JobEntry, options: { fresh?: boolean } = {}): Promise<Started> {
  let last = await latestRun(backend, entry.id);
  if (last?.state === 'FINISHED' && isLimit(last.exit) && !options.fresh) {
    const { limits } = (await readSettings(backend, entry.id)).job;
    const reached = limitReached(limits, last, last.activeMs);
    if (!reached) last = await reopenRun(backend, last);
    else if ((limits[LIMIT_KEYS[last.exit]] ?? Infinity) > last.limit!) throw raisedTooLittle(last, reached);
  }
  if (!last || last.state === 'FINISHED') return { run: await newRun(backend, entry, last), how: 'new' };
  await backend.workflow.start({ job: last.job, run: last.run }, last.attempt);
  return { run: await (isEnding(last) ? wakeController(backend, last) : ask(backend, last, 'run')), how: 'continued' };
}

/**
 * Starts a run for one firing of a job's schedule. A firing that is delivered again starts nothing, and nor does one
 * that comes while the run before is unfinished. `firing` is an ISO time.
 */
export async function fireSchedule(backend: Backend, entry: JobEntry, firing: string): Promise<Run | undefined> {
  const last = await latestRun(backend, entry.id);
  const isNew = (run: Run): boolean => run.firing === undefined || run.firing < firing;
  if (!last || (last.state === 'FINISHED' && isNew(last))) return newRun(backend, entry, last, firing);
  if (last.state === 'FINISHED') return undefined;
  await updateRun(backend, last, (run) => (isNew(run) ? { ...run, firing } : undefined));
  // Whoever made the run may have died before starting its workflow, or the workflow may have crashed since.
  await backend.workflow.start({ job: last.job, run: last.run }, last.attempt);
  await backend.workflow.wake({ job: last.job, run: last.run });
  return undefined;
}
