/**
 * A run's item. Every change to the frontier is made in a session that is listed here, so one
 * compare-and-set can say that nothing is in flight, or that nothing is left.
 */
import { type Counts, noCounts } from '../archive/outcome.ts';
import { keys, partitions } from '../backends/layout.ts';
import type { Backend, RunRef, Usage } from '../backends/ports.ts';
import { read, update } from '../backends/table.ts';
import { noUsage } from '../backends/usage.ts';
import { sum } from '../collections.ts';
import { GossamerError } from '../errors.ts';
import type { FilledFields } from '../pipeline/filled-fields.ts';

export type State =
  | 'NASCENT'
  | 'PREPARING'
  | 'RUNNING'
  | 'EMPTY'
  | 'PAUSING'
  | 'PAUSED'
  | 'CHECKPOINTING'
  | 'STOPPING'
  | 'FINISHED';

export type LimitExit =
  | 'FINISHED_DOCUMENT_LIMIT'
  | 'FINISHED_DATA_LIMIT'
  | 'FINISHED_TIME_LIMIT'
  | 'FINISHED_COST_LIMIT';
export type Exit = 'FINISHED' | 'FINISHED_ABORTED' | 'FINISHED_ABNORMAL' | LimitExit;

export interface Totals {
  counts: Counts;
  usage: Usage;
}

/** An `edit` or a `checkpoint` has the run to itself: fetchers close their sessions when they see one. */
export type SessionKind = 'fetch' | 'add' | 'edit' | 'checkpoint';

export interface SessionEntry {
  id: string;
  kind: SessionKind;
  /** Opened by a command, and not by the controller or a fetcher. */
  operator?: true;
  /** The most hosts that it could fetch at once. */
  capacity?: number;
  /** The parts of the page limit and the cost limit that it has been granted. */
  pages?: number;
  dollars?: number;
}

export interface Run extends RunRef {
  name: string;
  state: State;
  /** Set from STOPPING on. */
  exit?: Exit;
  /** The value of the limit that ended it, if one did. */
  limit?: number;
  /** What the operator last asked for. The state follows. */
  asked: 'run' | 'pause' | 'stop';
  /** Why it paused or ended, if nobody asked. */
  reason?: string;
  /** It was asked to stop because it cannot do its job, as with a wrong password. */
  hasFailed?: true;
  startedAt: number;
  endedAt?: number;
  /** The time spent outside pauses up to `activeSince`, which is absent during one. */
  activeMs: number;
  activeSince?: number;
  /** The end of the latest span that was taken out of `activeMs`, because the machine was asleep or offline. */
  idleUntil?: number;
  /** The latest firing of the job's schedule that has been dealt with. */
  firing?: string;
  /** Raised when the run is continued after it has finished. */
  attempt: number;
  /** Raised whenever there is news for the controller. */
  wakeups: number;
  /** A single page is waiting for one of its hosts. Until this time its fetchers look for wanted leases at each poll. */
  wantedUntil?: number;
  workers: number;
  /** The revision of the job whose seeds are all loaded, and the number of workers that it named. */
  loaded: { revision: number; workers: number };
  /** That revision renders pages, so its fetchers need a browser. */
  browser?: true;
  /** How many lines of a newer revision's seed list have been loaded. */
  loading?: { revision: number; lines: number };
  /** While pages of the run before remain to be queued: the time of the last of its commits that was read. */
  carrying?: number;
  /** How many URLs it began with, if it follows another run. */
  carried?: number;
  /** The run before had later pages of lists, which were not queued. */
  hasLaterPages?: true;
  /** The latest search for records that have moved: how many of its edits are made, and when the last was. */
  moves?: { plan: string; edits: number; doneAt?: number };
  /** `pauseAtFinish` has paused it, when it had discovered this many URLs. */
  pausedAtFinish?: number;
  /**
   * Present while it fetches only the failures that were queued again after it had ended, which was at `since`.
   * With `isStopped` an operator had ended it, so it ends again afterwards.
   */
  retrying?: { since: number; isStopped?: boolean };
  /** How far the URLs' items are under the ids that a revision gave them. After `isMidRun` the next run looks again. */
  rekeyed?: { revision: number; shards: number; isMidRun?: true };
  /** Its pages come from WARC files, and not from a crawl. */
  isImported?: true;
  /** Absent if it was begun in format 1 or 2. It is then kept as it was, since an earlier release may still be fetching it. */
  format?: number;
  /** Its pages take more CPU than the light fetcher has. */
  needsFullFetcher?: true;
  /** It has left PREPARING. */
  begun?: true;
  /** Ticks in a row that ended in a fault, and sessions in a row that died before their first commit. */
  faults?: number;
  losses?: number;
  /** How many URLs its archive lacks, by cause. They are counted as it ends. */
  gaps?: Record<string, number>;
  /** How often each field of its records is filled. This too is counted as it ends. */
  fields?: FilledFields[];
  /** What went wrong without stopping the run. */
  warnings?: string[];
  /** What its pages together show as it ends. If it goes on, that may no longer hold. */
  endWarnings?: string[];
  /** Why each sink that is behind is so, by the sink's id. */
  sinkWarnings?: Record<string, string>;
  /** Set once the run's deletion has begun: how many partitions of URLs are rid of it. */
  swept?: number;
  checkpointedAt?: number;
  /** In order of opening. */
  sessions: SessionEntry[];
  /** Of closed sessions. Open ones keep their own. */
  totals: Totals;
}

export const noTotals = (): Totals => ({ counts: noCounts(), usage: noUsage() });

export const addTotals = (first: Totals, second: Partial<Totals>): Totals => ({
  counts: sum(first.counts, second.counts ?? {}),
  usage: sum(first.usage, second.usage ?? {}),
});

const gone = (ref: RunRef): GossamerError =>
  new GossamerError('NOT_FOUND', `Run ${ref.run} of this job does not exist.`);

export const findRun = (backend: Pick<Backend, 'store'>, ref: RunRef): Promise<Run | undefined> =>
  read<Run>(backend.store, keys.run(ref));

export async function readRun(backend: Pick<Backend, 'store'>, ref: RunRef): Promise<Run> {
  const run = await findRun(backend, ref);
  if (!run) throw gone(ref);
  return run;
}

export async function latestRun(backend: Pick<Backend, 'store'>, job: string): Promise<Run | undefined> {
  const [item] = await backend.store.query<Run>({ partition: partitions.runs(job), descending: true, limit: 1 });
  return item?.value;
}

/** Changes the record, and announces a change of state. */
export async function updateRun(backend: Backend, ref: RunRef, change: (run: Run) => Run | undefined): Promise<Run> {
  let moved = false;
  let [conflicts, sessions] = [0, 0];
  const apply = (current: Run | undefined): Run | undefined => {
    const next = current && change(current);
    moved = next !== undefined && next.state !== current?.state;
    sessions = current?.sessions.length ?? 0;
    return next;
  };
  // Hundreds of fetchers open and close together, and a failed write uses up the partition's quota like any other.
  const afterConflict = (): Promise<void> =>
    backend.clock.sleep(backend.clock.random() * Math.min(20 * (sessions + 2) * ++conflicts, backend.pace.lease / 8));
  const run = await update<Run>(backend.store, keys.run(ref), apply, { afterConflict });
  if (!run) throw gone(ref);
  if (moved)
    await backend.announce({ job: run.name, run: run.run, state: run.state, exit: run.exit, reason: run.reason });
  return run;
}

/** Changes the record, and has the controller look at it now. */
export async function wakeController(
  backend: Backend,
  ref: RunRef,
  change: (run: Run) => Run = (run) => run,
): Promise<Run> {
  const run = await updateRun(backend, ref, (current) => ({ ...change(current), wakeups: current.wakeups + 1 }));
  if (run.state !== 'FINISHED') await backend.workflow.wake({ job: ref.job, run: ref.run });
  return run;
}

/** Any part of such a run may be gone. */
export const isBeingDeleted = ({ swept }: Run): boolean => swept !== undefined;

export const failRun = (backend: Backend, ref: RunRef, reason: string): Promise<Run> =>
  wakeController(backend, ref, (run) =>
    run.asked === 'stop' ? run : { ...run, asked: 'stop', hasFailed: true, reason },
  );

export const isExclusive = ({ kind }: SessionEntry): boolean => kind === 'edit' || kind === 'checkpoint';

export const mayFetch = (run: Run): boolean =>
  run.state === 'RUNNING' && run.asked === 'run' && !run.sessions.some(isExclusive);

/** The run's `workers` slots go to its sessions in order of opening. Returns those left for one, or for a new one. */
export function slotsFor(run: Run, session?: string): number {
  let left = run.workers;
  for (const { id, capacity = 0 } of run.sessions) {
    if (id === session) return Math.max(0, Math.min(left, capacity));
    left -= capacity;
  }
  return session === undefined ? Math.max(0, left) : 0;
}

export const activeTime = (run: Run, now: number): number => run.activeMs + now - (run.activeSince ?? now);
