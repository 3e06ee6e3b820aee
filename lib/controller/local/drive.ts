/** On a laptop one process is the workflow and the fetchers. A lock that dies with it says whether there is one. */
import { getHeapStatistics } from 'node:v8';
import type { RunRef, InProcessBackend } from '../../backends/ports.ts';
import { type ClientOptions, createClient } from '../../fetch/client.ts';
import { createSleeper } from '../../backends/sleeper.ts';
import type { FetcherContext } from '../../worker/loop/fetcher.ts';
import { recoverSessions } from '../../run/recovery.ts';
import { readRun, type Run, updateRun } from '../../run/run.ts';
import { serveTickets } from '../../worker/loop/serve.ts';
import { SessionLost } from '../../run/session.ts';
import { activeTimeAtLastCommit } from '../../report/status/run-status.ts';
import { wakeupsOf, tick } from '../lifecycle/tick.ts';
import { watchSuspension } from './suspension.ts';

export interface DriveOptions extends Pick<FetcherContext, 'onOutcome' | 'onCommit'> {
  /** Once it has aborted, a pause ends the drive. */
  signal?: AbortSignal;
  /** Lets the run reach private addresses for as long as this drive lasts, whatever its job says. */
  allowPrivate?: boolean;
}

const HOSTS_A_SESSION = 1000;

function isStrained(): boolean {
  const heap = getHeapStatistics();
  return heap.used_heap_size > 0.85 * heap.heap_size_limit;
}

/** The time for which a killed crawl lay still does not count against its time limit. */
async function takeOver(backend: InProcessBackend, ref: RunRef): Promise<void> {
  const left = await recoverSessions(backend, await readRun(backend, ref), ({ operator }) => !operator);
  if (left.activeSince === undefined) return;
  const activeMs = await activeTimeAtLastCommit(backend, left);
  await updateRun(backend, ref, (run) =>
    run.activeSince === left.activeSince ? { ...run, activeMs, activeSince: backend.clock.now() } : undefined,
  );
}

/** Drives a run until it has finished. The caller holds the job's lock, so every session but an operator's is dead. */
export async function drive(
  backend: InProcessBackend,
  ref: RunRef,
  { signal, onOutcome, onCommit, allowPrivate }: DriveOptions = {},
): Promise<Run> {
  const { clock, pace } = backend;
  const sleeper = createSleeper(clock);
  const closing = new AbortController();
  const fetchers = new Set<Promise<unknown>>();
  let fault: { error: unknown } | undefined;
  const onFault = (error: unknown): void => {
    // A session is lost when the laptop has slept, and the next one simply takes over.
    if (!(error instanceof SessionLost)) fault ??= { error };
    sleeper.interrupt();
  };
  const context = {
    onOutcome,
    onCommit,
    deadline: Infinity,
    capacity: HOSTS_A_SESSION,
    createClient: (options: ClientOptions) =>
      createClient(allowPrivate ? { ...options, allowsPrivate: () => true } : options),
    isStrained,
    onFault,
    signal: closing.signal,
  };
  const isOurs = ({ job, run }: RunRef): boolean => job === ref.job && run === ref.run;
  const stopListening = backend.listen({
    wake: (run) => isOurs(run) && sleeper.interrupt(),
    tickets(tickets) {
      const fetcher = serveTickets(backend, tickets.filter(isOurs), context).finally(() => fetchers.delete(fetcher));
      fetchers.add(fetcher);
    },
  });

  const suspension = watchSuspension(backend, ref);
  const tickContext = { deadline: Infinity, signal, beforeTransition: suspension.discount };
  try {
    await takeOver(backend, ref);
    for (;;) {
      const { state, wakeups, waitMs = Infinity } = await tick(backend, ref, tickContext);
      if (fault) throw fault.error;
      if (state === 'FINISHED' || ((state === 'PAUSED' || state === 'STOPPING') && signal?.aborted))
        return await readRun(backend, ref);
      const wasAborted = signal?.aborted;
      const until = clock.now() + waitMs;
      // Other processes' wake-ups show only in the run's record.
      do await sleeper.wait(Math.min(2 * pace.poll, until - clock.now()));
      while (
        !fault &&
        clock.now() < until &&
        signal?.aborted === wasAborted &&
        (await wakeupsOf(backend, ref)) === wakeups
      );
    }
  } finally {
    suspension.stop();
    stopListening();
    closing.abort();
    await Promise.all(fetchers);
  }
}
