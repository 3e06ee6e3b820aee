/** The one way to read what a run has committed. */
import { type Commit, commitsOf, outcomeName, readOutcomes, revisionName, type Storage } from '../archive/commits.ts';
import type { Outcome } from '../archive/outcome.ts';
import { padded } from '../backends/layout.ts';
import type { Backend, RunRef } from '../backends/ports.ts';
import { collect } from '../collections.ts';
import { readRun, type Run } from '../run/run.ts';
import { copyRemover } from './copies.ts';

/** It sees the run as of one moment, so an export that reads it twice agrees with itself while the run goes on. */
export interface RunReader extends RunRef {
  storage: Storage;
  commits: Commit[];
  /** Whether an outcome counts. That is true of at most one outcome of a URL. */
  isCurrent(outcome: Outcome): boolean;
  /** Whether an amendment has taken its place, with the records that have moved. */
  isAmended(outcome: Outcome): boolean;
  /** Whether it counts as a fetch, amended or not. Logs and web archives ask this. */
  isLastFetch(outcome: Outcome): boolean;
  /** Every outcome of a commit: attempts, robots.txt, sitemaps and those that no longer count. */
  outcomesOf(commit: Commit): Promise<Outcome[]>;
  /** The same without amendments. */
  fetchesOf(commit: Commit): Promise<Outcome[]>;
  /** The current outcomes of a commit's pages, with those that were kept from the run before. */
  pagesOf(commit: Commit): Promise<Outcome[]>;
  /** The same outcomes, less the records and changes that their canonical pages have in this run. */
  withoutCopies(outcomes: Outcome[]): Promise<Outcome[]>;
  /** Takes in the commits that have been listed since, and returns them. The run must have been read after the last call. */
  catchUp(run: Pick<Run, 'sessions'>): Promise<Commit[]>;
}

/** How far two fetchers' clocks may differ. */
const SKEW = 5000;

/** A reader that knows only the given commits, until it catches up. */
export function readerOf(storage: Storage, { job, run }: RunRef, known: Commit[] = []): RunReader {
  const commits: Commit[] = [];
  const [segments, retracted] = [new Set<string>(), new Set<string>()];
  const lastOfSession = new Map<string, number>();
  let [floor, newest] = [0, 0];

  function add(commit: Commit): void {
    commits.push(commit);
    segments.add(commit.segment);
    commit.retracts?.forEach((name) => retracted.add(name));
    lastOfSession.set(commit.worker, commit.at);
    newest = Math.max(newest, commit.at);
  }

  const isAmended = (outcome: Outcome): boolean => retracted.size > 0 && retracted.has(revisionName(outcome));

  const isCurrent = (outcome: Outcome): boolean =>
    isLastFetch(outcome) && (outcome.kind !== undefined || !isAmended(outcome));

  function isLastFetch(outcome: Outcome): boolean {
    if (outcome.disposition === 'retry') return false;
    // These are not in the frontier, so a retraction with their id means the page at the same URL.
    return outcome.kind === 'robots' || outcome.kind === 'part' || !retracted.has(outcomeName(outcome));
  }

  /**
   * A commit is listed only while its session is open, and a session lists its own in order. So nothing can still appear
   * before the last commit of each open session, and only what lies after that is listed again.
   */
  async function catchUp({ sessions }: Pick<Run, 'sessions'>): Promise<Commit[]> {
    const settled = Math.min(newest, ...sessions.map(({ id }) => lastOfSession.get(id) ?? 0)) - SKEW;
    const listed = await collect(commitsOf(storage, { job, run }, padded(floor)));
    const fresh = listed.filter(({ segment }) => !segments.has(segment));
    fresh.forEach(add);
    floor = Math.max(floor, settled);
    return fresh;
  }

  known.forEach(add);
  const outcomesOf = (commit: Commit): Promise<Outcome[]> => readOutcomes(storage, job, commit);
  const fetchesOf = async (commit: Commit): Promise<Outcome[]> =>
    (await outcomesOf(commit)).filter(({ amends }) => !amends);
  const pagesOf = async (commit: Commit): Promise<Outcome[]> =>
    (await outcomesOf(commit)).filter((outcome) => !outcome.kind && isCurrent(outcome));
  const withoutCopies = copyRemover(storage, { job, run });
  return {
    storage,
    job,
    run,
    commits,
    isCurrent,
    isAmended,
    isLastFetch,
    outcomesOf,
    fetchesOf,
    pagesOf,
    withoutCopies,
    catchUp,
  };
}

/** A reader of all that a run has committed so far. */
export const openReader = async (storage: Storage, ref: RunRef): Promise<RunReader> =>
  readerOf(storage, ref, await collect(commitsOf(storage, ref)));

/** The run's pages, a commit's at a time. */
export async function* currentPages(reader: RunReader): AsyncGenerator<Outcome[]> {
  for (const commit of reader.commits) yield await reader.pagesOf(commit);
}

/** The same, with each record and change under one URL only. */
export async function* distinctPages(reader: RunReader): AsyncGenerator<Outcome[]> {
  for await (const pages of currentPages(reader)) yield await reader.withoutCopies(pages);
}

export async function* rowsOf<Row>(
  reader: RunReader,
  rows: (outcome: Outcome) => Row[] | Row | undefined,
): AsyncGenerator<Row> {
  for await (const pages of distinctPages(reader)) yield* pages.flatMap((page) => rows(page) ?? []);
}

/** Each commit of a run once, from the start, until the run has FINISHED. */
export async function* followCommits(backend: Backend, reader: RunReader): AsyncGenerator<Commit> {
  yield* reader.commits;
  for (; ; await backend.clock.sleep(backend.pace.poll)) {
    const run = await readRun(backend, reader);
    yield* await reader.catchUp(run);
    if (run.state === 'FINISHED') return;
  }
}

export const endOf = ({ at, ms = 0 }: Outcome): number => at + ms;

/** An index has its outcomes host by host. */
export const inOrderOfTime = (outcomes: Outcome[]): Outcome[] => outcomes.toSorted((a, b) => endOf(a) - endOf(b));
