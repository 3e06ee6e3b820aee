/**
 * A list may show a row twice: its first page has two URLs, a featured row heads every page, or the rows slide on while
 * it is read. The row counts on the page that came first.
 */
import { listsRecords } from '../../archive/lists.ts';
import type { Entry, Outcome } from '../../archive/outcome.ts';
import { identityInKey, shortHash } from '../../pipeline/changes/identity.ts';
import { changeOf } from '../../pipeline/changes/record-changes.ts';
import { steady } from '../../pipeline/changes/sameness.ts';
import type { StoredRecord } from '../../pipeline/records.ts';
import type { ShownRows } from '../../scope/depth.ts';
import { turnsPage } from '../../scope/lists.ts';

/** Each page's item holds twice as many fingerprints. */
const MOST_ROWS = 20;

const signOfRow = ({ type, fields }: StoredRecord): string => shortHash(`${type} ${steady('', fields)}`);
const signOfPage = (records: StoredRecord[]): string => shortHash(records.map(signOfRow).join(), 22);

function shownBy({ after, pageState }: Outcome): ShownRows {
  const records = pageState?.records ?? [];
  const signs = (some: StoredRecord[]): string[] => some.filter(({ key }) => identityInKey(key)).map(signOfRow);
  const first = after?.shown ?? { first: signOfPage(records), top: signs(records.slice(0, MOST_ROWS)) };
  return { ...first, last: signs(records.slice(-MOST_ROWS)) };
}

/** An entry that `from` leads to. If it is another page of the same list, it is told which rows have been shown. */
export function withShownRows(from: Outcome, entry: Entry): Entry {
  if (entry.card || from.card || !(from.after?.shown ?? listsRecords(from))) return entry;
  const isOfList = entry.path.endsWith('N') || turnsPage(from.url, entry.url) || turnsPage(entry.url, from.url);
  return isOfList ? { ...entry, after: { sign: '', repeats: 0, ...entry.after, shown: shownBy(from) } } : entry;
}

/** A repeated record that the page had before has left it, and so proves to have moved. */
export function withoutRepeatedRows(outcome: Outcome, before: Outcome | undefined): Outcome {
  const shown = outcome.after?.shown;
  if (!shown || !listsRecords(outcome)) return outcome;
  const [all, signs] = [outcome.pageState!.records!, new Set([...shown.top, ...shown.last])];
  const repeated = signOfPage(all) === shown.first ? all : all.filter((record) => signs.has(signOfRow(record)));
  if (repeated.length === 0) return outcome;
  const keys = new Set<string | undefined>(repeated.map(({ key }) => key));
  const changes = [
    ...(outcome.changes ?? []).filter(({ key }) => !keys.has(key)),
    ...(before?.pageState?.records ?? []).filter(({ key }) => keys.has(key)).map((old) => changeOf('removed', old)),
  ];
  const records = all.filter(({ key }) => !keys.has(key));
  return {
    ...outcome,
    pageState: { ...outcome.pageState, records, hasRepeats: true },
    changes: changes.length > 0 ? changes : undefined,
  };
}

/** What a page repeats depends on other pages too, so an unchanged body may have to be read again. */
export function repeatsAsBefore({ after }: Entry, before: Outcome | undefined): boolean {
  if (before?.pageState?.hasRepeats) return false;
  if (!before || !(after?.pages ?? after?.shown)) return true;
  const hasRows = before.pageState?.records?.length || before.next?.some(({ card }) => card);
  if (hasRows) return !before.next?.some((next) => next.after?.sign === after.sign);
  return after.sign === before.after?.sign && after.shown?.first === before.after.shown?.first;
}
