/**
 * What each step of the engine uses on AWS. The cost limit and `estimate` both count from here, in billed units, and
 * only `costOf` turns those into dollars.
 */
import { queuedOf } from '../archive/outcome.ts';
import type { Usage } from '../backends/ports.ts';
import { costOf } from '../backends/prices.ts';
import { noUsage } from '../backends/usage.ts';
import { sum } from '../collections.ts';
import type { Run } from './run.ts';

/** Ticks cost money, so the wait for the next is this many times the run's age. */
export const WAIT_BY_AGE = 4;
/** Heartbeats stand in for so many ticks in a row, which outlasts a fetcher's session. */
export const MOST_TICKS_PUT_OFF = 3;
/** Commits cost money too, and the wait for the next is this many times the session's age. */
export const COMMIT_BY_AGE = 2;

export const USAGE_OF = {
  /** A URL's item is written once in its job's life. It shares a queue chunk and a state batch with others. */
  newUrl: { writeUnits: 1 },
  carriedUrl: { writeUnits: 1 / 10 },
  /** Two fetchers find it at once, and one's writes fail. */
  contestedUrl: { writeUnits: 1.5, readUnits: 7 },
  lookForHosts: { readUnits: 16 },
  page: { writeUnits: 1 / 8, readUnits: 1.4 },
  /** A new URL is read and written, and read again when the run ends. */
  find: { writeUnits: 1, readUnits: 2.2 },
  /** Half a second of the fetcher that has a browser. */
  rendering: { gbSeconds: 1.25 },
  host: { writeUnits: 4, readUnits: 2 },
  /** Claiming a host and its lease, and letting go of both. */
  turn: { writeUnits: 7, readUnits: 8 },
  hostInCommit: { writeUnits: 1.1, readUnits: 1.5 },
  commit: { writeUnits: 3, readUnits: 4, blobPuts: 2, blobGets: 3, logBytes: 600 },
  session: { writeUnits: 8, readUnits: 40, queueRequests: 5, invocations: 1, blobGets: 1, logBytes: 350 },
  /** A last segment, and the tick that a closing session sets off. */
  closing: { blobPuts: 2, transitions: 3 },
  tick: { transitions: 3, invocations: 2, writeUnits: 6, readUnits: 30, logBytes: 1000 },
  /** Loading the seeds and storing the reports. */
  run: { transitions: 2, writeUnits: 20, blobPuts: 20 },
  /** The last ticks and the reports. */
  finishing: { transitions: 3, blobPuts: 20 },
  /** An item is read before it is written, a new URL's at half the price. */
  write: { writeUnits: 1, readUnits: 0.75, gbSeconds: 1 / 1000 },
  waitingUrlRead: { readUnits: 1, gbSeconds: 1 / 5000 },
  keptPage: { writeUnits: 1 / 6, blobGets: 1 / 50, gbSeconds: 1 / 1000 },
} satisfies Record<string, Partial<Usage>>;

/** The most writes that a commit makes, besides one for each URL. */
export const MOST_WRITES = {
  /** The session's item twice, and the listing. */
  commit: 4,
  /** A queue chunk, and the host's item with its old and new index entries. */
  host: 4,
  /** The host's lease, and its last queue chunk. */
  turnEnd: 2,
};

export const times = (count: number, each: Partial<Usage>): Partial<Usage> =>
  Object.fromEntries(Object.entries(each).map(([unit, amount]) => [unit, amount * count]));

export const totalUsage = (...parts: Partial<Usage>[]): Usage => parts.reduce<Usage>(sum, noUsage());

/** What a run has cost, with what finishing it now would add. */
export function finalCost({ totals: { counts, usage }, carried = 0 }: Pick<Run, 'totals' | 'carried'>): number {
  // The journal reads every waiting URL, and a recrawl reads them once more to find those that it must keep.
  const reads = times(queuedOf(counts) * (carried > 0 ? 2 : 1), USAGE_OF.waitingUrlRead);
  const kept = times(Math.max(0, carried - counts.known), USAGE_OF.keptPage);
  return costOf(totalUsage(usage, USAGE_OF.finishing, reads, kept));
}
