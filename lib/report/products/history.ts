/** A job's records over all of its stored runs. */
import { outcomesOfUrl } from '../../reader/url-history.ts';
import type { Outcome } from '../../archive/outcome.ts';
import { recordRows } from '../../archive/rows.ts';
import type { Backend } from '../../backends/ports.ts';
import { csvLine } from '../../csv.ts';
import { distinctPages, type RunReader, openReader } from '../../reader/run-reader.ts';
import { latestOutcomeOf } from '../../frontier/url-state.ts';
import { stateOfUrl } from '../../frontier/rekey.ts';
import { type Change, type Fields, type RecordRow, shopOf } from '../../pipeline/records.ts';
import type { Run } from '../../run/run.ts';
import { isoTime } from '../../wording.ts';
import { historyOf, type HistoryRow, valuesOf } from '../inspect/history.ts';
import { runsOf } from '../status/listings.ts';
import { hasIdentifier } from './identifiers.ts';

/** A line of the `history` export: a record as a run found it changed. The record's own fields stand beside these. */
export interface ChangeHistoryRow {
  date: string;
  run: number;
  shop: string;
  /** `unchanged` gives the values that a record had in the first run after those that were deleted. */
  change: Change['change'] | 'unchanged';
  url: string;
  key: string;
  [field: string]: unknown;
}

interface HistoryReader extends RunReader {
  /** The changes of the run before are gone, so all records count. */
  isAfterGap: boolean;
}

const FIRST_COLUMNS = [
  'date',
  'run',
  'shop',
  'name',
  'variant',
  'sku',
  'gtin',
  'price',
  'currency',
  'availability',
  'change',
];
const OWN_NAMES = ['date', 'run', 'shop', 'change'];

async function readersUpTo(backend: Backend, last: Run): Promise<HistoryReader[]> {
  const readers: HistoryReader[] = [];
  for (const run of (await runsOf(backend, last.job)).filter(({ run }) => run <= last.run)) {
    const reader = await openReader(backend, run);
    const isAfterGap = run.run !== (readers.at(-1)?.run ?? 0) + 1;
    readers.push({
      ...reader,
      isAfterGap,
      commits: reader.commits.filter(({ changes }) => isAfterGap || changes > 0),
    });
  }
  return readers;
}

function rowsOfPage(page: Outcome, { run, isAfterGap }: HistoryReader): ChangeHistoryRow[] {
  const rowOf = (change: ChangeHistoryRow['change'], record: RecordRow): ChangeHistoryRow => {
    const { url, key, sources: _sources, firstSeen: _first, lastSeen, ...fields } = record;
    const date = change === 'unchanged' ? String(lastSeen) : isoTime(page.at);
    return { date, run, shop: shopOf(url), change, ...valuesOf(fields, OWN_NAMES), url, key };
  };
  const changed = (page.changes ?? []).flatMap(({ change, record }) => (record ? rowOf(change, record) : []));
  const changedKeys = new Set(changed.map(({ key }) => key));
  const others = isAfterGap ? recordRows(page).filter(({ key }) => !changedKeys.has(key)) : [];
  return [...changed, ...others.map((record) => rowOf('unchanged', record))];
}

async function* rowsIn(readers: HistoryReader[]): AsyncGenerator<ChangeHistoryRow> {
  for (const reader of readers)
    for await (const pages of distinctPages(reader)) yield* pages.flatMap((page) => rowsOfPage(page, reader));
}

/** A row for each record and run in which it changed, from the oldest stored run to `last`. */
export async function* changeHistory(backend: Backend, last: Run): AsyncGenerator<ChangeHistoryRow, void, undefined> {
  yield* rowsIn(await readersUpTo(backend, last));
}

/** Any record may bring a new field, so the runs are read once for the columns and once for the rows. */
export async function* changeHistoryCsv(backend: Backend, last: Run): AsyncGenerator<string> {
  const readers = await readersUpTo(backend, last);
  const found = new Set(FIRST_COLUMNS);
  for await (const row of rowsIn(readers)) for (const column of Object.keys(row)) found.add(column);
  const columns = [...found];
  yield csvLine(columns);
  for await (const row of rowsIn(readers)) {
    const cells = new Map(Object.entries(row));
    yield csvLine(columns.map((column) => cells.get(column)));
  }
}

/** What each run made of the records that have, or once had, a GTIN, SKU or MPN. Page by page, oldest first. */
export async function productHistory(backend: Backend, latest: Run, identifier: string): Promise<HistoryRow[]> {
  const earlier = (await readersUpTo(backend, latest)).slice(0, -1);
  // A field that an improved extractor adds is no change, so the latest run is read whole.
  const readers = [...earlier, { ...(await openReader(backend, latest)), isAfterGap: true }];
  const [urls, keys] = [new Set<string>(), new Set<unknown>()];
  for (const reader of readers) {
    for await (const pages of distinctPages(reader)) {
      for (const page of pages) {
        const found = rowsOfPage(page, reader).filter((row) => hasIdentifier(row as Fields, identifier));
        for (const { key } of found) keys.add(key);
        if (found.length > 0) urls.add(page.url);
      }
    }
  }
  const states = await Promise.all([...urls].map((url) => stateOfUrl(backend.store, latest.job, url)));
  const rows: HistoryRow[] = [];
  for (const state of new Map(states.flatMap((state) => (state ? [[state.id, state]] : []))).values()) {
    const history = outcomesOfUrl(backend, latest.job, state.id, latestOutcomeOf(state));
    rows.push(...(await historyOf(backend, latest.job, history)).filter(({ key }) => keys.has(key)));
  }
  return rows;
}

/** The same for a URL, with all of its records. It is empty if no stored run has met the URL. */
export async function pageHistory(backend: Backend, { job }: Run, url: string): Promise<HistoryRow[]> {
  const state = await stateOfUrl(backend.store, job, url);
  return state ? historyOf(backend, job, outcomesOfUrl(backend, job, state.id, latestOutcomeOf(state))) : [];
}
