/** Exports, reports and sinks read only the segments that are listed here, so an orphan shows nowhere. */
import { partitions } from '../backends/layout.ts';
import type { Backend, RunRef } from '../backends/ports.ts';
import { scan } from '../backends/table.ts';
import type { Counts, Outcome, Place } from './outcome.ts';
import { parseOutcome, readIndexUnlessDamaged } from './segment.ts';
import { noteDamage } from './damage.ts';

export type Storage = Pick<Backend, 'store' | 'blobs'>;

/** What a commit's outcomes come to, for those who need not read them. */
export interface Tally {
  /** Outcomes by code, attempts included. */
  codes: Record<string, number>;
  requests: number;
  requestMs: number;
  records: number;
  changes: number;
  /** A few things that whoever watches the crawl should hear of at once. */
  notices: string[];
  /** Its plan was damaged when it was recovered, so it is not known which of its outcomes count. */
  isPartial?: true;
}

export interface Commit extends Tally {
  segment: string;
  at: number;
  /** The session that made it. */
  worker: string;
  /** Where the index's outcomes end and its trailer lies. */
  trailer: Place;
  warcBytes: number;
  counts: Counts;
  /** Outcomes that no longer count: their URLs were queued again, fetched after being kept, or amended. */
  retracts?: string[];
}

/** In order of time. While a run goes on, one may yet appear before the last. */
export async function* commitsOf(storage: Storage, ref: RunRef, from?: string): AsyncGenerator<Commit> {
  for await (const { value } of scan<Commit>(storage.store, { partition: partitions.commits(ref), from })) yield value;
}

/** Every outcome of a commit: attempts, robots.txt and sitemaps too. A damaged index is noted, and gives none. */
export async function readOutcomes({ blobs }: Storage, job: string, commit: Commit): Promise<Outcome[]> {
  const { segment, offset: length } = commit.trailer;
  const lines = await readIndexUnlessDamaged(blobs, job, { segment, offset: 0, length });
  if (!commit.isPartial) return (lines ?? []).map(parseOutcome);
  await noteDamage(blobs, job, { segment, kind: 'index' }, 'its plan was lost before its commit was complete');
  return [];
}

/** How a commit names an outcome that it retracts. */
export const retraction = (id: string, step: number | 'kept'): string => `${id} ${step}`;

/** How an amendment names the outcome whose place it takes. A retraction of the plain name takes its amendments too. */
export const revisionName = (outcome: Outcome, revision = outcome.amends?.revision ?? 0): string =>
  `${outcomeName(outcome)}#${revision}`;

export const outcomeName = ({ id, disposition, step }: Outcome): string =>
  retraction(id, disposition === 'kept' ? disposition : step);
