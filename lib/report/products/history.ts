/** A job's records over all of its stored runs. */
import { type Entry, entryOf, type Outcome } from '../../archive/outcome.ts';
import { recordRows } from '../../archive/rows.ts';
import type { Backend } from '../../backends/ports.ts';
import { stateOfUrl } from '../../frontier/rekey.ts';
import type { UrlState } from '../../frontier/url-state.ts';
import { type Change, type Fields, type RecordRow, shopOf } from '../../pipeline/records.ts';
import { distinctPages, openReader, rowsOf, type RunReader } from '../../reader/run-reader.ts';
import { runsOf } from '../../reader/runs.ts';
import type { Run } from '../../run/run.ts';
import { isoTime } from '../../wording.ts';
import { historyOfAll, type HistoryRow, valuesOf } from '../inspect/history.ts';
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

/** Returns a way to read a row for each record and run in which it changed, from the oldest stored run to `last`. */
export async function changeHistory(backend: Backend, last: Run): Promise<() => AsyncGenerator<ChangeHistoryRow>> {
  const readers = await readersUpTo(backend, last);
  return async function* () {
    for (const reader of readers) yield* rowsOf(reader, (page) => rowsOfPage(page, reader));
  };
}

/** What each run made of the records that pass a test, or once did, on whichever pages they stood. Oldest first. */
async function historyOfRecords(
  backend: Backend,
  latest: Run,
  isWanted: (row: ChangeHistoryRow) => boolean,
): Promise<HistoryRow[]> {
  const earlier = (await readersUpTo(backend, latest)).slice(0, -1);
  // A field that an improved extractor adds is no change, so the latest run is read whole.
  const readers = [...earlier, { ...(await openReader(backend, latest)), isAfterGap: true }];
  const [entries, keys] = [new Map<string, Entry>(), new Set<unknown>()];
  for (const reader of readers) {
    for await (const pages of distinctPages(reader)) {
      for (const page of pages) {
        const found = rowsOfPage(page, reader).filter(isWanted);
        for (const { key } of found) keys.add(key);
        if (found.length > 0) entries.set(page.id, entryOf(page));
      }
    }
  }
  const states = await Promise.all(
    [...entries.values()].map((entry) => stateOfUrl(backend.store, latest.job, entry.url, entry)),
  );
  const distinct = new Map(states.flatMap((state) => (state ? [[state.id, state]] : [])));
  return (await historyOfAll(backend, latest.job, [...distinct.values()])).filter(({ key }) => keys.has(key));
}

/** Takes a GTIN, SKU or MPN, or the value of a record's key. */
export const productHistory = (backend: Backend, latest: Run, identifier: string): Promise<HistoryRow[]> =>
  historyOfRecords(
    backend,
    latest,
    (row) => hasIdentifier(row as Fields, identifier) || row.key.endsWith(`#${String(row.type)}:${identifier}`),
  );

/** What each run made of the records at a URL, with the past of those that came there from other pages. Oldest first. */
export async function pageHistory(
  backend: Backend,
  latest: Run,
  states: UrlState[],
  onlyKey?: string,
): Promise<HistoryRow[]> {
  const rows = (await historyOfAll(backend, latest.job, states)).filter(({ key }) => !onlyKey || key === onlyKey);
  const moved = new Set(
    rows.flatMap(({ key, url }) => (typeof key === 'string' && !key.startsWith(`${url}#`) ? key : [])),
  );
  if (moved.size === 0) return rows;
  const known = new Set(rows.map(({ run, key }) => JSON.stringify([run, key])));
  const elsewhere = await historyOfRecords(backend, latest, ({ key }) => moved.has(key));
  return [...elsewhere.filter(({ run, key }) => !known.has(JSON.stringify([run, key]))), ...rows].sort(
    (a, b) => a.run - b.run,
  );
}
