/** How much of the controller's time the sinks get. */
import { readRun } from '../../run/run.ts';
import type { FinishTask, TickTask } from './task.ts';
import type { Delivered } from '../../delivery/delivery.ts';

/** What a sink may take while the controller has other work. */
const GRACE = 2000;
const LONGEST_REQUEST = 30_000;
const LONGEST_FINISH = 120_000;

/** A sink with a longer `timeout` gets that. */
const isOverdue = (waited: number, timeout: number): boolean => waited >= Math.max(LONGEST_REQUEST, timeout);

export const deliverMeanwhile: TickTask = async ({ backend, run, settings, mustStop }) => {
  if (settings.job.sinks.length === 0 || mustStop()) return undefined;
  const { clock } = backend;
  const { deliverRound } = await import('../../delivery/delivery.ts');
  const end = clock.now() + GRACE;
  // With no fetcher at work, only the controller can keep the crawl going.
  const isNeeded = async (): Promise<boolean> =>
    (run.state === 'RUNNING' && run.sessions.length === 0 && run.workers > 0) ||
    (await readRun(backend, run)).wakeups !== run.wakeups;
  const all = await deliverRound({
    backend,
    run,
    settings,
    backsOff: true,
    isRoutine: true,
    isOver: () => mustStop() || clock.now() >= end,
    shouldAbandon: async (waited, timeout) =>
      mustStop() || isOverdue(waited, timeout) || (waited >= GRACE && (await isNeeded())),
  });
  const wait = Math.min(...all.map(({ retryAt = Infinity }) => retryAt)) - clock.now();
  // A sink that is down must not keep a paused run ticking, and billing.
  return wait === Infinity || (wait > 0 && run.state === 'PAUSED') ? undefined : Math.max(0, wait);
};

export const deliverRemaining: FinishTask = async ({ backend, run, settings, mustStop }) => {
  if (settings.job.sinks.length === 0) return true;
  const { clock } = backend;
  const { deliverRound } = await import('../../delivery/delivery.ts');
  const end = clock.now() + LONGEST_FINISH;
  const all = await deliverRound({
    backend,
    run,
    settings,
    backsOff: false,
    isRoutine: true,
    isOver: () => mustStop() || clock.now() >= end,
    shouldAbandon: (waited, timeout) => mustStop() || isOverdue(waited, timeout),
  });
  // Another tick is worth waiting for only if some sink would use it.
  const isWilling = ({ retryAt, error, hasProgressed }: Delivered): boolean =>
    retryAt !== undefined && (error === undefined || hasProgressed);
  return !mustStop() || !all.some(isWilling);
};
