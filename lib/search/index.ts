/** Full-text search over a run's pages and records. The index lies on the user's machine, whatever the back end. */
import { join } from 'node:path';
import { jobCache } from '../backends/layout.ts';
import type { Backend } from '../backends/ports.ts';
import { findRun, isBeingDeleted, latestRun, type Run } from '../run/run.ts';
import { readSettings } from '../seeds/settings.ts';
import { type IndexDatabase, openIndexDatabase } from './database.ts';
import { attemptsOf } from './query.ts';
import { snippetOf } from './snippet.ts';
import { type IndexProgress, type IndexState, type RunToIndex, updateIndex } from './update.ts';
import { isCorruption, removeSqlite } from '../backends/local/sqlite.ts';

export interface SearchHit {
  url: string;
  title: string;
  snippet: string;
  /** Higher is better. Scores compare only within one search. */
  score: number;
  /** No page has all of the query's words, so this one has only some of them. */
  isPartial?: true;
}

export interface SearchResults {
  hits: SearchHit[];
  /** How many pages match in all. */
  total: number;
  /** No page has all of the query's words, so these have some of them. */
  isPartial: boolean;
}

export interface SearchOptions {
  limit?: number;
  offset?: number;
  /** Hears how many of the changed pages have been indexed. */
  onProgress?: IndexProgress;
}

const FEW_PAGES = 20;

const toIndex = ({ job, run, state, endedAt }: Run): RunToIndex => ({
  job,
  run,
  ending: state === 'FINISHED' ? String(endedAt) : undefined,
});

export function searchIn(
  index: IndexDatabase,
  query: string,
  { limit = 10, offset = 0 }: SearchOptions = {},
): SearchResults {
  const isCommon = (match: string): boolean => index.count(match) > Math.max(FEW_PAGES, index.size() / 2);
  for (const { match, terms, isPartial } of attemptsOf(query, isCommon)) {
    const total = index.count(match);
    if (total === 0) continue;
    const hits = index.best(match, limit, offset).map(({ url, title, text, score }) => ({
      url,
      title,
      snippet: snippetOf(text, terms),
      score: Number(score.toPrecision(5)),
      ...(isPartial && { isPartial }),
    }));
    return { hits, total, isPartial };
  }
  return { hits: [], total: 0, isPartial: false };
}

async function search(
  backend: Backend,
  run: Run,
  path: string,
  query: string,
  options: SearchOptions,
): Promise<SearchResults> {
  const { job } = await readSettings(backend, run.job);
  const index = openIndexDatabase(path);
  try {
    // An unfinished run is whole only together with the one before it.
    const isNew = run.state !== 'FINISHED' && index.state<IndexState>()?.run !== run.run;
    const before = isNew ? await findRun(backend, { job: run.job, run: run.run - 1 }) : undefined;
    if (before && !isBeingDeleted(before)) await updateIndex(index, backend, job, toIndex(before), options.onProgress);
    await updateIndex(index, backend, job, toIndex(run), options.onProgress);
    return searchIn(index, query, options);
  } finally {
    index.close();
  }
}

/** The latest search of each index, for the next to wait for. */
const searching = new Map<string, Promise<unknown>>();

/** Updates the index first. Earlier runs share a second one, so that a look at them leaves the latest as it is. */
export async function searchRun(
  backend: Backend,
  run: Run,
  query: string,
  options: SearchOptions = {},
): Promise<SearchResults> {
  const isLatest = (await latestRun(backend, run.job))?.run === run.run;
  const path = join(jobCache(backend, run.job), isLatest ? 'search.db' : 'search-earlier.db');
  const attempt = (): Promise<SearchResults> => search(backend, run, path, query, options);
  const results = Promise.resolve(searching.get(path))
    .then(attempt)
    .catch((error: unknown) => {
      if (!isCorruption(error)) throw error;
      removeSqlite(path);
      return attempt();
    });
  searching.set(
    path,
    results.catch(() => undefined),
  );
  return results;
}
