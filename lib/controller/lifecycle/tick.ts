/** One look at a run: recover the dead, load what is new, move the state on, and call fetchers. */
import { hasWaiting } from '../../archive/outcome.ts';
import type { Backend, RunRef } from '../../backends/ports.ts';
import { Throttled } from '../../backends/retries.ts';
import { codeOf, GossamerError, messageOf } from '../../errors.ts';
import { MOST_TICKS_PUT_OFF, WAIT_BY_AGE } from '../../run/cost-model.ts';
import { inSession } from '../../run/editing.ts';
import { type DueHosts, dueHosts, wakeQueuedHosts } from '../../frontier/hosts.ts';
import { jobDuring, limitReached, ungrantedDollars, ungrantedPages } from '../../run/limits.ts';
import { freeAbandonedHosts, liveTotals, recoverSessions } from '../../run/recovery.ts';
import {
  activeTime,
  addTotals,
  findRun,
  isExclusive,
  mayFetch,
  slotsFor,
  readRun,
  type Run,
  type State,
  updateRun,
} from '../../run/run.ts';
import { isLight, sendTickets, ticketTimeout } from '../../run/tickets.ts';
import type { Job } from '../../job/schema.ts';
import { replaceMissingList } from '../../seeds/revise.ts';
import { readSettings } from '../../seeds/settings.ts';
import { sendHaltNotice } from '../tasks/notices.ts';
import type { TaskContext } from '../tasks/task.ts';
import { tickTasks } from '../tasks/tasks.ts';
import { finish } from './finish.ts';
import { callHooks } from '../tasks/hooks.ts';
import { isPrepared, prepare } from './prepare.ts';
import { transition } from './transitions.ts';

export interface TickContext {
  /** When to start nothing more. */
  deadline: number;
  signal?: AbortSignal;
  onFault?(error: unknown): void;
  /** Brings the run's active time up to date. */
  beforeTransition?(): Promise<void>;
}

export interface Tick {
  state: State;
  /** Absent if only a wake-up can bring news. */
  waitMs?: number;
  /** Each heartbeat starts that wait anew, up to this long in all. */
  longestWaitMs?: number;
  /** It has called fetchers, so hosts are due. */
  ticketed?: boolean;
  /** The run's count of wake-ups that the tick has dealt with. A higher one means that the wait is over. */
  wakeups: number;
}

/** A retryable fault gets this many ticks to pass. A pause can be undone and an abnormal end cannot, so that gets more. */
const MOST_FAULTS = { running: 5, stopping: 15 };

/** A fetcher that is full calls the next, so a wide run grows by steps, and its record is not mobbed. */
const HOSTS_A_TICK = 256;

const isHalted = (run: Run): boolean =>
  (run.faults ?? 0) >= MOST_FAULTS[run.state === 'STOPPING' ? 'stopping' : 'running'];

/** Returns `undefined` if there is nothing to load, or it cannot be done now. */
async function load(context: TaskContext): Promise<Run | undefined> {
  const { backend, run, settings, mustStop } = context;
  if (
    isPrepared(run, settings) ||
    run.state === 'STOPPING' ||
    isHalted(run) ||
    mustStop() ||
    run.sessions.some(isExclusive)
  )
    return undefined;
  if (run.loaded.revision === 0 && !run.loading) await callHooks(backend, run, settings, 'start');
  // Fetchers close their sessions meanwhile, so none works on with the job as it was.
  await inSession(backend, run, { kind: 'edit' }, async (session) =>
    prepare(backend, session, await readSettings(backend, run.job), mustStop),
  );
  return readRun(backend, run);
}

/** Looks for work only where a new fetcher could take it, or where there may be none left. */
async function findWork(backend: Backend, run: Run): Promise<DueHosts & { drained: boolean }> {
  const isQuiet = run.sessions.length === 0;
  if (run.asked !== 'run' || run.state === 'STOPPING' || (!isQuiet && slotsFor(run) === 0))
    return { due: [], isPartial: false, drained: false };
  const look = (): Promise<DueHosts> =>
    dueHosts(backend.store, run, backend.clock.now(), Math.min(slotsFor(run), HOSTS_A_TICK));
  // Where the counts show no work, the look below is enough.
  const hosts = isQuiet && !hasWaiting(run.totals.counts) ? undefined : await look();
  if (hosts && (!isQuiet || hosts.due.length > 0)) return { ...hosts, drained: false };
  // The claim of a fetcher that outlived its lease may have landed after its session was recovered.
  const held = await freeAbandonedHosts(backend, run);
  if (held === 0 && hosts?.next !== undefined) return { ...hosts, drained: false };
  // With no session open a host can only go from held to due, so it cannot slip past two looks in that order.
  const again = await look();
  return { ...again, drained: held === 0 && again.due.length === 0 && again.next === undefined };
}

async function wantsFetchers(backend: Backend, run: Run, { limits }: Job): Promise<boolean> {
  if (!mayFetch(run) || slotsFor(run) === 0 || ungrantedPages(run, limits.pages) <= 0) return false;
  if (backend.peekUsage && limits.cost !== undefined && ungrantedDollars(run, limits.cost) === 0) return false;
  return !limitReached(
    limits,
    { ...run, totals: await liveTotals(backend, run) },
    activeTime(run, backend.clock.now()),
  );
}

/** Sinks are served by ticks, so a job that has one needs them all. */
const usesHeartbeats = ({ workflow }: Backend, run: Run, job: Job): boolean =>
  workflow.heartbeat !== undefined && mayFetch(run) && job.sinks.length === 0;

/** When to look whether a fetcher has died or a ticket is lost. A session that closes wakes the controller itself. */
function timeToCheck(backend: Backend, run: Run, job: Job, ticketed: boolean): number {
  const { clock, pace } = backend;
  if (ticketed) return ticketTimeout(pace);
  if (run.sessions.length === 0) return Infinity;
  if (!mayFetch(run)) return Math.min(pace.lease / 2, pace.tick);
  const isHeard = run.sessions.length === 1 && usesHeartbeats(backend, run, job);
  return Math.min(Math.max(isHeard ? 0 : WAIT_BY_AGE * activeTime(run, clock.now()), pace.lease), pace.tick);
}

/** When a host falls due with no fetcher at work, or the time limit is reached. */
function timeToAct({ clock }: Backend, run: Run, job: Job, hosts: DueHosts): number {
  const now = clock.now();
  const age = activeTime(run, now);
  const isLive = run.state === 'RUNNING' || run.state === 'EMPTY';
  return Math.min(
    isLive && run.sessions.length === 0 && run.workers > 0 ? (hosts.next ?? Infinity) - now : Infinity,
    isLive && age < (job.limits.time ?? 0) ? job.limits.time! - age : Infinity,
  );
}

async function advance(
  backend: Backend,
  first: Run,
  context: TickContext,
): Promise<{ run: Run; wait: number; longestWait?: number; ticketed?: boolean; ownWakeups: number }> {
  const { clock } = backend;
  const settings = await readSettings(backend, first.job);
  const { job } = settings;
  const mustStop = (): boolean => clock.now() >= context.deadline || context.signal?.aborted === true;
  async function move(seen: Run, drained: boolean): Promise<Run> {
    const now = clock.now();
    await context.beforeTransition?.();
    return updateRun(backend, seen, (run) =>
      transition(run, {
        now,
        job,
        prepared: isPrepared(run, settings),
        drained: drained && run.wakeups === seen.wakeups,
      }),
    );
  }

  let run = await move(await recoverSessions(backend, first), false);
  const loaded = await load({ backend, run, settings, mustStop });
  // The session that loaded has woken the controller by closing. That is news only if some is left to load.
  const ownWakeups = Number(loaded !== undefined && isPrepared(loaded, settings));
  run = await move(loaded ?? run, false);
  const hosts = await findWork(backend, run);
  if (hosts.drained && run.retrying) {
    await wakeQueuedHosts(backend.store, run, clock.now());
    return { run: await move(run, true), wait: 0, ownWakeups };
  }
  if (hosts.drained) run = await move(run, true);
  if (run.state === 'STOPPING' && run.sessions.length === 0)
    return { run: await finish({ backend, run, settings, mustStop }), wait: 0, ownWakeups };

  const ticketed = hosts.due.length > 0 && (await wantsFetchers(backend, run, jobDuring(run, job)));
  if (ticketed) await sendTickets(backend, run, hosts.due, isLight(run, job, hosts.due));
  const check = timeToCheck(backend, run, job, ticketed);
  let act = timeToAct(backend, run, job, hosts);
  if (run.begun && run.state !== 'STOPPING' && !isHalted(run)) {
    for (const task of tickTasks) act = Math.min(act, (await task({ backend, run, settings, mustStop })) ?? Infinity);
  }
  const mayPutOff = check < act && usesHeartbeats(backend, run, job);
  const longestWait = mayPutOff ? Math.min(act, MOST_TICKS_PUT_OFF * backend.pace.tick) : undefined;
  return { run, wait: Math.min(check, act), longestWait, ticketed, ownWakeups };
}

/** A fault that does not pass pauses the run and says why. One that keeps it from stopping ends it abnormally. */
function afterFault(run: Run, error: unknown, now: number): Run | undefined {
  if (run.state === 'FINISHED') return undefined;
  const next = { ...run, faults: (run.faults ?? 0) + 1 };
  if (!isHalted(next)) return next;
  const reason = `The controller met a fault: ${messageOf(error).slice(0, 500)}`;
  if (run.state !== 'STOPPING') return { ...next, reason, asked: run.asked === 'stop' ? 'stop' : 'pause' };
  return run.sessions.length > 0
    ? next
    : { ...next, reason, state: 'FINISHED', exit: 'FINISHED_ABNORMAL', endedAt: now };
}

export async function tick(backend: Backend, ref: RunRef, context: TickContext): Promise<Tick> {
  const first = await findRun(backend, ref);
  if (!first || first.state === 'FINISHED') return { state: 'FINISHED', wakeups: first?.wakeups ?? 0 };
  const { wakeups } = first;
  try {
    const { run, wait, longestWait, ticketed, ownWakeups } = await advance(backend, first, context);
    const usage = backend.takeUsage();
    if (usage.readUnits > 0 || (run.faults && !isHalted(run))) {
      await updateRun(backend, ref, (run) => ({
        ...run,
        faults: isHalted(run) ? run.faults : undefined,
        totals: addTotals(run.totals, { usage }),
      }));
    }
    return {
      state: run.state,
      wakeups: wakeups + ownWakeups,
      waitMs: wait === Infinity ? undefined : Math.max(0, wait),
      longestWaitMs: longestWait,
      ticketed,
    };
  } catch (error) {
    if (error instanceof GossamerError && error.code === 'DISK_FULL') throw error;
    context.onFault?.(error);
    if (error instanceof Throttled) return { state: first.state, wakeups, waitMs: backend.pace.lease / 3 };
    if (codeOf(error) === 'NOT_FOUND')
      await replaceMissingList(backend, ref.job).catch((error: unknown) => context.onFault?.(error));
    const run = await updateRun(backend, ref, (run) => afterFault(run, error, backend.clock.now()));
    if (isHalted(run) && run.reason)
      await sendHaltNotice(backend, run, context.deadline).catch((error: unknown) => context.onFault?.(error));
    return {
      state: run.state,
      wakeups,
      waitMs: Math.min(1000 * 2 ** (run.faults ?? 0), isHalted(run) ? 3_600_000 : 8000),
    };
  }
}

export const wakeupsOf = async (backend: Backend, ref: RunRef): Promise<number> =>
  (await findRun(backend, ref))?.wakeups ?? -1;
