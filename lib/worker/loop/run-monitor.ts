/** What a fetcher keeps an eye on: the run's record, the job's limits, and its own time and memory. */
import { keys } from '../../backends/layout.ts';
import type { Backend, Item } from '../../backends/ports.ts';
import type { Fetcher } from './fetcher.ts';
import type { Host } from '../../frontier/hosts.ts';
import { limitReached } from '../../run/limits.ts';
import { liveTotals } from '../../run/recovery.ts';
import { activeTime, addTotals, mayFetch, slotsFor, readRun, type Run } from '../../run/run.ts';
import { ticketTimeout } from '../../run/tickets.ts';

export interface RunMonitor {
  /** Reads the run if it is time to. Returns whether there may be new hosts to claim. */
  poll(): Promise<boolean>;
  nextPoll(): number;
  run(): Run;
  /** The run has no other session. */
  isAlone(): boolean;
  slots(): number;
  isStrained(): boolean;
  isOverLimit(): boolean;
  /** Once true, it stays so. */
  isEnding(): boolean;
  end(): void;
  inOrderOfClaiming(due: Item<Host>[]): Item<Host>[];
}

/** The time that a last commit may need. */
const LAST_COMMIT = 45_000;

/** A stale read is half the price, and nothing but promptness depends on this one: PAUSED waits for every session. */
async function readLater({ store }: Backend, last: Run, session: string): Promise<Run> {
  const run = (await store.get<Run>([keys.run(last)], { stale: true }))[0]?.value;
  const isLater = run && run.wakeups >= last.wakeups && run.sessions.some(({ id }) => id === session);
  return isLater ? run : readRun({ store }, last);
}

export function createRunMonitor(fetcher: Fetcher, grace: number): RunMonitor {
  const { backend, session, context, committer } = fetcher;
  const { clock, pace } = backend;
  // The page limit and the cost limit have budgets of their own.
  const { bytes, time } = fetcher.job.limits;
  const endAt = context.deadline - Math.min(grace + LAST_COMMIT, (context.deadline - clock.now()) / 2);
  let run = session.run;
  let others = run.totals;
  let polledAt = -Infinity;
  let heartbeatAt = -Infinity;
  let mostSlots = Infinity;
  let ending = false;

  function isOverLimit(): boolean {
    const totals = bytes === undefined ? others : addTotals(others, { counts: committer.counts() });
    return limitReached({ bytes, time }, { totals }, activeTime(run, clock.now())) !== undefined;
  }

  const isAlone = (): boolean => run.sessions.every(({ id }) => id === session.id);

  /** It spares the controller its checks. Beside other sessions, a heartbeat would hide the death of one. */
  function sendHeartbeat(): void {
    if (!isAlone() || !mayFetch(run) || clock.now() < heartbeatAt + ticketTimeout(pace) / 4) return;
    heartbeatAt = clock.now();
    backend.workflow.heartbeat?.(session.ref);
  }

  return {
    async poll() {
      if (clock.now() < polledAt + pace.poll) return false;
      const last = run;
      run = await readLater(backend, last, session.id);
      if (bytes !== undefined) others = await liveTotals(backend, run, session.id);
      polledAt = clock.now();
      sendHeartbeat();
      const wasStrained = mostSlots < Infinity;
      mostSlots = context.isStrained?.() ? Math.ceil(Math.min(fetcher.queues.size, mostSlots) / 2) || 1 : Infinity;
      return run.wakeups !== last.wakeups || wasStrained;
    },
    nextPoll: () => polledAt + pace.poll,
    run: () => run,
    isAlone,
    slots: () => Math.min(slotsFor(run, session.id), mostSlots),
    isStrained: () => mostSlots < Infinity && mostSlots > 1,
    isOverLimit,
    isEnding: () =>
      (ending ||= !mayFetch(run) || clock.now() >= endAt || context.signal?.aborted === true || isOverLimit()),
    end: () => void (ending = true),
    /** Fetchers that all reached for the same hosts would mostly fail, so they shuffle those of equal precedence. */
    inOrderOfClaiming(due) {
      if (isAlone()) return due;
      const lots = new Map(due.map((item) => [item, item.value.precedence + clock.random()]));
      return due.toSorted((a, b) => lots.get(a)! - lots.get(b)!);
    },
  };
}
