/**
 * A session is one process's work on a run. Its item is the fence: a commit is one compare-and-set of it, however many
 * hosts the commit covers, and whoever finds the session silent past its lease fences it off before taking over.
 */
import type { Commit } from '../archive/commits.ts';
import { keys } from '../backends/layout.ts';
import type { Backend, RunRef } from '../backends/ports.ts';
import { isOfEarlierFormat } from '../backends/stored-names.ts';
import { randomId, update } from '../backends/table.ts';
import type { Job } from '../job/schema.ts';
import { type Draft, newDraft, planOf } from './draft.ts';
import { rollForward, type StoredSegment } from './roll-forward.ts';
import { addTotals, noTotals, wakeController, type Run, type SessionEntry, type Totals, updateRun } from './run.ts';

export interface SessionState {
  /** Its lease. Every request that it makes is over by then. */
  until: number;
  fenced?: true;
  /** How many commits it has made, and the last if that is not yet rolled forward. */
  commits: number;
  pending?: StoredSegment;
  totals: Totals;
}

export interface WorkerSession {
  id: string;
  ref: RunRef;
  /** The run as it was when the session opened. */
  run: Run;
  /** Aborts when the lease is about to run out unrenewed, or the session has been fenced off. */
  lost: AbortSignal;
  isLive(): boolean;
  totals(): Totals;
  draft(job: Job): Draft;
  /** One at a time, in the order of their drafts. */
  commit(draft: Draft, job: Job): Promise<Commit>;
  /** Hands its totals to the run. */
  close(): Promise<void>;
  /** Gives up after a fault, once no request is in flight, so that the controller need not wait for the lease. */
  abandon(): Promise<void>;
}

export class SessionLost extends Error {
  override readonly message = 'This fetcher was silent for too long, and its work has been handed to another.';
}

/** The part of a lease that is left unused, for clocks that differ and timers that are late. */
const MARGIN = 0.1;

/** Takes a finished session off the run's list and adds its totals, in one write, so they are added once. */
export async function unlistSession(
  backend: Backend,
  ref: RunRef,
  id: string,
  totals: Totals,
  isLoss = false,
): Promise<void> {
  await wakeController(backend, ref, (run) => {
    const sessions = run.sessions.filter((session) => session.id !== id);
    if (sessions.length === run.sessions.length) return run;
    return {
      ...run,
      sessions,
      totals: addTotals(run.totals, totals),
      losses: isLoss ? (run.losses ?? 0) + 1 : undefined,
    };
  });
  await backend.store.write([{ ...keys.session(ref, id), value: undefined }]);
}

/** Returns `undefined` if the run, as it stands at the moment of listing, does not `admit` the session. */
export async function openSession(
  backend: Backend,
  { job, run: number }: RunRef,
  entry: Omit<SessionEntry, 'id'>,
  admits: (run: Run) => boolean,
): Promise<WorkerSession | undefined> {
  const { store, clock, pace } = backend;
  const ref = { job, run: number };
  const id = randomId(clock, 8);
  const key = keys.session(ref, id);
  let state: SessionState = { until: clock.now() + pace.lease, commits: 0, totals: noTotals() };
  let [tag] = await store.write([{ ...key, value: state }]);
  const isListed = (run: Run): boolean => run.sessions.some((session) => session.id === id);
  const run = await updateRun(backend, ref, (run) =>
    !isListed(run) && admits(run) ? { ...run, sessions: [...run.sessions, { ...entry, id }] } : undefined,
  );
  if (!isListed(run)) {
    await store.write([{ ...key, value: undefined }]);
    return undefined;
  }

  const lost = new AbortController();
  const over = new AbortController();
  const timeLeft = (): number => state.until - pace.lease * MARGIN - clock.now();
  const isLive = (): boolean => !lost.signal.aborted && timeLeft() > 0;
  let saving: Promise<unknown> = Promise.resolve();
  let drafts = 0;

  /** Every write renews the lease, but only one that is confirmed while the old lease still holds. */
  function save(change: (state: SessionState) => Partial<SessionState>): Promise<void> {
    const saved = saving.then(async () => {
      if (!isLive()) throw new SessionLost();
      const next = { ...state, until: clock.now() + pace.lease, ...change(state) };
      next.totals = addTotals(next.totals, { usage: backend.takeUsage() });
      [tag] = await store.write([{ ...key, value: next, expect: tag }]);
      if (tag === undefined || !isLive()) throw new SessionLost();
      state = next;
    });
    saving = saved.catch((error: unknown) => lost.abort(error));
    return saved;
  }

  async function beat(): Promise<void> {
    while (!over.signal.aborted && !lost.signal.aborted) {
      await clock.sleep(timeLeft() - pace.lease / 2, over.signal);
      if (!over.signal.aborted && timeLeft() <= pace.lease / 2) await save(() => ({})).catch(() => undefined);
    }
  }

  async function watch(): Promise<void> {
    while (!over.signal.aborted && timeLeft() > 0) await clock.sleep(timeLeft(), over.signal);
    if (!over.signal.aborted) lost.abort(new SessionLost());
  }

  void Promise.all([beat(), watch()]);
  return {
    id,
    ref,
    run,
    lost: lost.signal,
    isLive,
    totals: () => state.totals,
    draft: (job) => newDraft(ref, job, `${id}-${(drafts++).toString(36).padStart(4, '0')}`, clock.now()),
    async commit(draft, job) {
      const plan = { ...planOf(draft, job, id, clock.now()), mayJoin: !isOfEarlierFormat(run) };
      const pending = await draft.segment.put(backend.blobs, () => plan);
      await save(({ commits }) => ({ pending, commits: commits + 1 }));
      const commit = await rollForward(backend, ref, plan, pending, draft);
      await save(({ totals }) => ({ pending: undefined, totals: addTotals(totals, { counts: commit.counts }) }));
      return commit;
    },
    async close() {
      over.abort();
      await saving;
      await unlistSession(backend, ref, id, addTotals(state.totals, { usage: backend.takeUsage() }));
    },
    async abandon() {
      over.abort();
      lost.abort(new SessionLost());
      try {
        await fenceSession(backend, ref, id, Infinity);
        await wakeController(backend, ref);
      } catch {
        // The fault that ended the session is the one to report. The lease runs out by itself.
      }
    },
  };
}

/** Fences a session off if its lease ends by the given time. Returns its state, fenced or not. */
export function fenceSession(backend: Backend, ref: RunRef, id: string, by: number): Promise<SessionState | undefined> {
  return update<SessionState>(backend.store, keys.session(ref, id), (state) =>
    state && !state.fenced && state.until <= by
      ? { ...state, fenced: true, until: Math.min(state.until, backend.clock.now()) }
      : undefined,
  );
}
