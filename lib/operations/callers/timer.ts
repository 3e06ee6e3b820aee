/**
 * A caller's job has no file and no deployment, so nothing else would fire its schedule or let it expire. On a laptop
 * the process that serves callers does so. On a stack the job has a workflow that only waits, which costs nothing meanwhile.
 */
import { TIMER_RUN } from '../../backends/layout.ts';
import { type Backend, runsInProcess } from '../../backends/ports.ts';
import { findJob, type JobEntry, listJobs } from '../../controller/jobs/jobs.ts';
import { fireSchedule } from '../../controller/lifecycle/start.ts';
import { dueAt } from '../../controller/local/schedules.ts';
import type { Service } from '../../controller/local/service.ts';
import { messageOf } from '../../errors.ts';
import { latestRun, type Run } from '../../run/run.ts';
import { findSettings } from '../../seeds/settings.ts';
import { deleteJob } from '../delete.ts';

/** Another process may have started a run of a job, and died. */
const LOOK_AGAIN_AFTER = 60_000;

/** A later timer of a job takes the place of an earlier one. */
export async function setTimer(backend: Backend, { id }: JobEntry): Promise<void> {
  if (!runsInProcess(backend)) await backend.workflow.start({ job: id, run: TIMER_RUN }, backend.clock.now());
}

/** The earliest time at which a job is deleted. One that its owner has run again stays. */
export function expiryOf({ caller, createdAt }: JobEntry, last: Run | undefined, now: number): number | undefined {
  if (caller?.keptFor === undefined || (last && last.run > 1)) return undefined;
  return (!last ? createdAt : last.state === 'FINISHED' ? last.endedAt! : now) + caller.keptFor;
}

/** Does what is due, and returns when that is next so. */
async function tend(backend: Backend, entry: JobEntry, service?: Service): Promise<number | undefined> {
  const now = backend.clock.now();
  const job = (await findSettings(backend, entry.id))?.job;
  if (!job || !entry.caller) return undefined;
  let last = await latestRun(backend, entry.id);
  const expiry = expiryOf(entry, last, now);
  if (expiry !== undefined && expiry <= now) return void (await deleteJob(backend, entry.name));
  if ((dueAt(job, entry.createdAt, last) ?? Infinity) <= now) {
    await fireSchedule(backend, entry, new Date(now).toISOString());
    last = await latestRun(backend, entry.id);
  }
  if (last && last.state !== 'FINISHED') service?.adopt(last);
  return expiry ?? dueAt(job, entry.createdAt, last);
}

/** A tick of a job's timer on a stack, in the workflow's own terms. */
export async function tickTimer(backend: Backend, id: string): Promise<{ state: string; waitMs?: number; wakeups: 0 }> {
  const name = (await findSettings(backend, id))?.job.name;
  const entry = name === undefined ? undefined : await findJob(backend, name);
  const next = entry?.id === id ? await tend(backend, entry) : undefined;
  if (next === undefined) return { state: 'FINISHED', wakeups: 0 };
  return { state: 'PAUSED', waitMs: Math.max(1000, next - backend.clock.now()), wakeups: 0 };
}

/** Returns a function that takes up callers' unfinished runs, and does what is due. */
export function callerTimers(
  backend: Backend,
  service: Service,
  onFault: (error: unknown) => void,
): () => Promise<void> {
  let dueTimes = new Map<string, number>();
  return async () => {
    const before = dueTimes;
    dueTimes = new Map();
    for (const entry of await listJobs(backend)) {
      if (!entry.caller) continue;
      const [version, now] = [`${entry.id} ${entry.caller.savedAt}`, backend.clock.now()];
      let due = before.get(version) ?? now;
      if (due <= now) {
        const next = await tend(backend, entry, service).catch(
          (error: unknown) => void onFault(`${entry.name}: ${messageOf(error)}`),
        );
        due = Math.min(next ?? Infinity, now + LOOK_AGAIN_AFTER);
      }
      dueTimes.set(version, due);
    }
  };
}
