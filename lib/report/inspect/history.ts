/** A page's records over the runs. */
import { latestOutcomeOf, type UrlState } from '../../frontier/url-state.ts';
import { outcomesOfUrl, type RunOutcome } from '../../reader/url-history.ts';
import type { Backend } from '../../backends/ports.ts';
import { type Change, type Fields, recordRow, shopOf } from '../../pipeline/records.ts';
import { findRun } from '../../run/run.ts';
import { isoTime } from '../../wording.ts';

/** What one run knew of one record, or of the page if it had none. The record's own fields stand beside these. */
export interface HistoryRow {
  run: number;
  /** When the run dealt with the page, or when it began if it never reached the page. */
  at: string;
  url: string;
  /** The URL's host, unless the record has a field of this name. */
  shop: unknown;
  /** The HTTP status as received, or one of the crawl log's negative codes. Null if the run did not ask. */
  code: number | null;
  /** `kept` means that the run saw nothing to go by, so the values are the last good ones. */
  change: Change['change'] | 'unchanged' | 'kept';
  fields?: Change['fields'];
  filtered?: string;
  [field: string]: unknown;
}

const OWN_NAMES = ['run', 'at', 'code', 'change', 'fields', 'filtered'];

/** A record's field must not hide one of the row's own. */
export const valuesOf = (record: Fields = {}, ownNames = OWN_NAMES): Fields =>
  Object.fromEntries(
    Object.entries(record).map(([name, value]) => [
      ownNames.includes(name) ? `item${name[0]!.toUpperCase()}${name.slice(1)}` : name,
      value,
    ]),
  );

function rowsOf({ run, outcome }: RunOutcome): HistoryRow[] {
  const { url, at, disposition, code, answer, pageState, changes = [] } = outcome;
  const wasAsked = disposition !== 'kept' && answer?.revisit !== 'not-due';
  const base = { run, at: isoTime(at), url, shop: shopOf(url), code: wasAsked ? code : null };
  const changed = changes.map(({ change, fields, filtered, record }) => ({
    ...base,
    change,
    ...valuesOf(record),
    fields,
    filtered,
  }));
  const changedKeys = new Set(changes.map(({ key }) => key));
  const others = (pageState?.records ?? [])
    .filter(({ key }) => !changedKeys.has(key))
    .map((record): HistoryRow => {
      const change = wasAsked && record.lastSeen === at ? 'unchanged' : 'kept';
      return { ...base, change, ...valuesOf(recordRow(record)) };
    });
  if (changed.length + others.length > 0) return [...changed, ...others];
  const isSeen = wasAsked && disposition === 'succeeded' && !outcome.blocked && !pageState?.text;
  return [{ ...base, change: !isSeen ? 'kept' : run === 1 ? 'added' : 'unchanged' }];
}

/** The same for several pages, run by run. */
export async function historyOfAll(backend: Backend, job: string, states: UrlState[]): Promise<HistoryRow[]> {
  const pages: HistoryRow[][] = [];
  for (const state of states)
    pages.push(await historyOf(backend, job, outcomesOfUrl(backend, job, state.id, latestOutcomeOf(state))));
  return pages.flat().sort((a, b) => a.run - b.run);
}

/** Oldest first. */
async function historyOf(backend: Backend, job: string, history: AsyncIterable<RunOutcome>): Promise<HistoryRow[]> {
  const runs: HistoryRow[][] = [];
  for await (const { run, outcome } of history) {
    // A page that was only carried along has the time of an earlier run's visit.
    const carrier = outcome.disposition === 'kept' ? await findRun(backend, { job, run }) : undefined;
    runs.push(rowsOf({ run, outcome: carrier ? { ...outcome, at: carrier.startedAt } : outcome }));
  }
  return runs.reverse().flat();
}
