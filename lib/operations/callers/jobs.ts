/** Starting and stopping the jobs that callers make. The owner's jobs they can only read. */
import { hash } from 'node:crypto';
import { keys } from '../../backends/layout.ts';
import { type Backend, runsInProcess } from '../../backends/ports.ts';
import { randomId, read, update } from '../../backends/table.ts';
import { type CallerMark, findJob, type JobEntry, jobNamed, listJobs, runOf } from '../../controller/jobs/jobs.ts';
import { reviseJob, saveJob } from '../../controller/jobs/save.ts';
import { checkBrowser } from '../../controller/lifecycle/browser.ts';
import { startRun } from '../../controller/lifecycle/start.ts';
import { GossamerError } from '../../errors.ts';
import { renderSchema } from '../../job/render.ts';
import type { Job } from '../../job/schema.ts';
import { latestRun, type Run } from '../../run/run.ts';
import { readSettings } from '../../seeds/settings.ts';
import { stopRun } from '../control.ts';
import { CALLER_LIMITS, type Callers } from './callers.ts';
import { callerJob, type CallerSettings } from './definition.ts';
import { setTimer } from './timer.ts';

/** The jobs whose runs callers have started, and which may not have ended. */
interface OpenRuns {
  version: 1;
  jobs: { name: string; at: number }[];
}

/** Long enough for a job to be stored and started. */
const HELD_FOR = 60_000;
/** How long after its end a job that expires is deleted. */
export const KEPT_FOR = 86_400_000;

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Unless the caller says otherwise, pages that need a browser get one if there is one. */
function withBrowserIfAny(backend: Backend, job: Job): Job {
  const rendering = { ...job, render: job.render ?? renderSchema.parse('auto') };
  try {
    checkBrowser(backend, rendering);
    return rendering;
  } catch (error) {
    if (job.render) throw error;
    return job;
  }
}

/** A laptop's permission for private addresses ends with its process. A stack's fetchers can only read it in the job. */
function jobToStore({ backend, policy }: Callers, settings: CallerSettings): Job {
  const job = withBrowserIfAny(backend, callerJob(settings, policy));
  if (runsInProcess(backend)) return job;
  const cost = Math.min(policy.maxCost ?? CALLER_LIMITS.defaultCost, backend.maxCost ?? Infinity);
  return {
    ...job,
    scope: { ...job.scope, allowPrivate: policy.allowPrivate === true },
    limits: { ...job.limits, cost },
  };
}

async function reserveRun(backend: Backend, name: string): Promise<void> {
  const { store, clock } = backend;
  const hasEnded = async ({ name, at }: OpenRuns['jobs'][number]): Promise<boolean> => {
    const entry = await findJob(backend, name);
    const run = entry && (await latestRun(backend, entry.id));
    return (!run || run.state === 'FINISHED') && ((run?.endedAt ?? 0) >= at || at + HELD_FOR < clock.now());
  };
  const listed = (await read<OpenRuns>(store, keys.callerRuns))?.jobs ?? [];
  const endings = listed.length < CALLER_LIMITS.openRuns ? [] : await Promise.all(listed.map(hasEnded));
  const ended = listed.filter((_, index) => endings[index]);
  const stored = await update<OpenRuns>(store, keys.callerRuns, (now) => {
    const others = (now?.jobs ?? []).filter((open) => open.name !== name && !ended.some((one) => same(one, open)));
    return others.length < CALLER_LIMITS.openRuns
      ? { version: 1, jobs: [...others, { name, at: clock.now() }] }
      : undefined;
  });
  if (stored!.jobs.some((open) => open.name === name)) return;
  throw new GossamerError(
    'BUSY',
    `${CALLER_LIMITS.openRuns} crawls are unfinished, which is the limit. Let one end, or stop it.`,
  );
}

async function start(callers: Callers, job: Job, mark: Pick<CallerMark, 'keptFor' | 'reading'>): Promise<Run> {
  const { backend, service } = callers;
  await reserveRun(backend, job.name);
  const caller: CallerMark = {
    version: 1,
    savedAt: backend.clock.now(),
    isScheduled: job.schedule !== undefined,
    ...mark,
  };
  const entry = await saveJob(backend, { job, folder: '.' }, { caller });
  const { run } = await startRun(backend, entry);
  service?.adopt(run);
  if (caller.keptFor ?? caller.isScheduled) await setTimer(backend, entry);
  return run;
}

/** Starts a job that runs once, and is deleted a day after its end. The same `key` and URLs start nothing again. */
export async function startExpiringJob(
  callers: Callers,
  settings: CallerSettings,
  reading: unknown,
  key?: string,
): Promise<Run> {
  const { backend } = callers;
  const job = jobToStore(callers, settings);
  const ending = key ? hash('sha256', JSON.stringify([key, job.seeds])).slice(0, 12) : randomId(backend.clock, 12);
  const name = `${job.name}-${ending}`;
  const entry = await findJob(backend, name);
  if (entry) refuseOwners(entry);
  const earlier = entry && (await latestRun(backend, entry.id));
  return earlier ?? start(callers, { ...job, name }, { keptFor: KEPT_FOR, reading });
}

function refuseOwners({ name, caller }: Pick<JobEntry, 'name' | 'caller'>): void {
  if (!caller)
    throw new GossamerError(
      'WRONG_STATE',
      `The job ${name} is its owner's, so it can only be read here. Use a job of another name.`,
    );
}

const storedJob = async (backend: Backend, { id }: JobEntry): Promise<Job> => (await readSettings(backend, id)).job;

/** The host's name, or that with a number: whichever is free, or is a caller's job that differs only in its limits. */
async function nameFor({ backend, service }: Callers, job: Job): Promise<string> {
  const essence = (of: Job): unknown => ({ ...of, name: undefined, limits: undefined });
  for (let number = 1; ; number++) {
    const name = number === 1 ? job.name : `${job.name}-${number}`;
    if (service?.definitionOf(name)) continue;
    const entry = await findJob(backend, name);
    if (!entry || (entry.caller && same(essence(await storedJob(backend, entry)), essence(job)))) return name;
  }
}

/** Stores a job that stays, in place of a caller's job of that name, and starts its next run. */
export async function startKeptJob(callers: Callers, settings: CallerSettings): Promise<Run> {
  const { backend, service } = callers;
  const unnamed = jobToStore(callers, settings);
  const name = settings.name ?? (await nameFor(callers, unnamed));
  const job = { ...unnamed, name };
  const entry = await findJob(backend, name);
  if (entry ?? service?.definitionOf(name)) refuseOwners(entry ?? { name });
  const last = entry && (await latestRun(backend, entry.id));
  if (last && last.state !== 'FINISHED') {
    if (same(await storedJob(backend, entry), job)) return last;
    throw new GossamerError('WRONG_STATE', `Run ${last.run} of ${name} has not finished. Wait for it, or stop it.`);
  }
  const scheduled = job.schedule
    ? (await listJobs(backend)).filter((other) => other.caller?.isScheduled && other.name !== name)
    : [];
  if (scheduled.length >= CALLER_LIMITS.schedules)
    throw new GossamerError(
      'WRONG_STATE',
      `${scheduled.length} jobs have a schedule, which is the limit. Stop one first.`,
    );
  return start(callers, job, {});
}

/** Ends the job's run, which keeps what it has, and takes its schedule away. */
export async function stopCallerJob({ backend, service }: Callers, name: string): Promise<Run> {
  const entry = await jobNamed(backend, name);
  refuseOwners(entry);
  if (entry.caller!.isScheduled) {
    await reviseJob(backend, entry.id, { job: { ...(await storedJob(backend, entry)), schedule: undefined } });
    await update<JobEntry>(backend.store, keys.job(name), (now) =>
      now?.caller ? { ...now, caller: { ...now.caller, isScheduled: false } } : undefined,
    );
  }
  const run = await runOf(backend, name);
  return run.state === 'FINISHED' ? run : stopRun(backend, run, { service });
}
