/** A list may show one page under two URLs, such as `/jobs` and `/jobs?page=1`. Its rows count under the first. */
import { listsRecords } from '../../archive/lists.ts';
import type { Entry, Outcome } from '../../archive/outcome.ts';
import { fingerprint } from '../../pipeline/changes/identity.ts';
import { removals } from '../../pipeline/changes/record-changes.ts';
import { steady } from '../../pipeline/changes/sameness.ts';
import { turnsPage } from '../../scope/lists.ts';

const signOfRows = ({ pageState }: Outcome): string =>
  fingerprint(pageState!.records!.map(({ fields }) => steady('', fields)).join());

/** An entry that `from` leads to. If it is another page of the same list, it is told what the first one held. */
export function withFirstRows(from: Outcome, entry: Entry): Entry {
  if (entry.card || from.card || !(from.after?.firstRows ?? listsRecords(from))) return entry;
  const isOfList = entry.path.endsWith('N') || turnsPage(from.url, entry.url) || turnsPage(entry.url, from.url);
  if (!isOfList) return entry;
  const firstRows = from.after?.firstRows ?? signOfRows(from);
  return { ...entry, after: { sign: '', repeats: 0, ...entry.after, firstRows } };
}

/** A page that repeats the first loses the records that it had, which may prove to have moved there. */
export function withoutRepeatedRows(outcome: Outcome, before: Outcome | undefined): Outcome {
  const firstRows = outcome.after?.firstRows;
  if (!firstRows || !listsRecords(outcome) || signOfRows(outcome) !== firstRows) return outcome;
  const changes = removals(before?.pageState);
  return { ...outcome, pageState: undefined, changes: changes.length > 0 ? changes : undefined };
}

/** Whether a page repeats another depends on that one too, so an unchanged body may have to be read again. */
export function repeatsAsBefore({ after }: Entry, before: Outcome | undefined): boolean {
  if (!before || !(after?.pages ?? after?.firstRows)) return true;
  const hasRows = before.pageState?.records?.length || before.next?.some(({ card }) => card);
  if (hasRows) return !before.next?.some((next) => next.after?.sign === after.sign);
  return after.sign === before.after?.sign && after.firstRows === before.after.firstRows;
}
