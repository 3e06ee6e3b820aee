/** The last look at a page's changes: those that the job ignores go, and the rest are judged by the sinks' rules. */
import type { Job } from '../../job/schema.ts';
import type { Document } from '../../document/document.ts';
import { type Change, type PageState, storedRecordOf } from '../records.ts';
import { createAlertJudge } from './alerts.ts';
import { differenceOf } from './difference.ts';
import { compileIgnored } from './ignored.ts';
import { readText } from './page-text.ts';

interface PageChanges {
  pageState?: PageState;
  changes: Change[];
}

export type Review = (
  page: Document,
  before: PageState | undefined,
  found: PageChanges,
  earlier?: () => Promise<Document>,
) => Promise<PageChanges>;

export function createReview({ changes, sinks = [] }: Partial<Pick<Job, 'changes' | 'sinks'>>): Review {
  const ignored = compileIgnored(changes?.ignore ?? []);
  const judge = createAlertJudge(sinks.flatMap(({ when }) => (when ? [when] : [])));

  return async (page, before, { pageState, changes: found }, earlier) => {
    const [first] = found;
    if (first && !first.key && typeof first.fields?.text?.from === 'string' && earlier) {
      const [to, from] = [await ignored.page(page), await ignored.page(await earlier())];
      const left = await differenceOf({ from, to }, { from: readText(from).text, to: readText(to).text }, ignored.text);
      if (!left) return { changes: [] };
      return {
        changes: [judge.text({ ...first, fields: { text: { ...left.shown } } }, left.whole.from, left.whole.to)],
      };
    }
    const hasRecords = pageState?.records ?? before?.records ?? before?.departed;
    if (!hasRecords || (first && !first.key)) return { changes: found };
    const left = changes && found.some(({ fields }) => fields) ? await ignored.records(found, page, earlier) : found;
    return judge.records(before, pageState, left);
  };
}

/** The same for the change of a record that has moved. `origin` is the state of the page that it left. */
export function createMoveReview({ changes, sinks }: Pick<Job, 'changes' | 'sinks'>) {
  const ignored = changes && compileIgnored(changes.ignore);
  const judge = createAlertJudge(sinks.flatMap(({ when }) => (when ? [when] : [])));
  return async (
    change: Change,
    origin: PageState | undefined,
    pages: Record<'now' | 'earlier', () => Promise<Document>>,
  ): Promise<{ change?: Change; state?: PageState }> => {
    const left = ignored ? await ignored.records([change], await pages.now(), pages.earlier) : [change];
    const judged = judge.records(origin, { records: [storedRecordOf(change.record!)] }, left);
    return { change: judged.changes[0], state: judged.pageState };
  };
}
