/** Full-text search over a run's pages and records. The index lies on the user's machine, whatever the back end. */
import { join } from 'node:path';
import { jobCache } from '../backends/layout.ts';
import type { Backend } from '../backends/ports.ts';
import type { LeftOutCounts } from '../exports/corpus/left-out.ts';
import { repairing } from '../query/database.ts';
import { attemptsOf } from '../query/text/query.ts';
import { type RankedPage, rankedPages } from '../query/text/ranking.ts';
import { openTextIndex, type TextIndex } from '../query/text/tables.ts';
import { type IndexProgress, updateText } from '../query/text/update.ts';
import { latestRun, type Run } from '../run/run.ts';
import { readSettings } from '../seeds/settings.ts';

export interface SearchHit extends RankedPage {
  /** No page has all of the query's words, so this one has only some of them. */
  isPartial?: true;
}

export interface SearchResults {
  hits: SearchHit[];
  /** How many pages match in all. */
  total: number;
  /** No page has all of the query's words, so these have some of them. */
  isPartial: boolean;
  /** How many of the run's pages are not searched. */
  leftOut: LeftOutCounts;
}

export interface SearchOptions {
  limit?: number;
  offset?: number;
  /** Hears how many of the changed pages have been indexed. */
  onProgress?: IndexProgress;
}

export function searchIn(
  index: TextIndex,
  query: string,
  { limit = 10, offset = 0 }: SearchOptions = {},
): SearchResults {
  const leftOut = index.leftOut();
  for (const attempt of attemptsOf(query, index)) {
    const { match, isPartial } = attempt;
    const total = index.count(match);
    if (total === 0) continue;
    const hits = rankedPages(index, query, attempt, limit, offset).map((hit) => ({
      ...hit,
      ...(isPartial && { isPartial }),
    }));
    return { hits, total, isPartial, leftOut };
  }
  return { hits: [], total: 0, isPartial: false, leftOut };
}

/** A hit's title, and the headings that lead to its passage. */
export const placeOf = ({ title, headings }: SearchHit): string =>
  [...new Set([title, ...headings])].filter(Boolean).join(' › ');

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
  const { job } = await readSettings(backend, run.job);
  async function search(): Promise<SearchResults> {
    const index = openTextIndex(path);
    try {
      await updateText(index, backend, job, run, options.onProgress);
      return searchIn(index, query, options);
    } finally {
      index.close();
    }
  }
  const results = Promise.allSettled([searching.get(path)]).then(() => repairing(path, search));
  searching.set(path, results);
  return results;
}
