/** What a page's records, or else its text, mean beside what the page had before. */
import type { Document } from '../../document/document.ts';
import { saysNotFound } from '../error-pages/every-page.ts';
import type { ErrorPage } from '../error-pages/wording.ts';
import type { Findings } from '../findings.ts';
import type { Extracted, Fields, PageState } from '../records.ts';
import { describeDropped } from './identity.ts';
import type { Comparison, Observation } from './record-changes.ts';
import type { TextJudgement } from './text-changes.ts';

export type Compare = (before: PageState | undefined, observation: Observation) => Comparison;

/** What the job says of records. */
export interface RecordRules {
  /** The name of the filter that drops one. */
  filterOf(url: string, fields: Fields): string | undefined;
  keyOf(type: string, url: string): string[] | undefined;
}

/** For a job without records. `errorPage` is what could be told without decoding the page. */
export async function judgeText(
  page: Document,
  before: PageState | undefined,
  title: string | undefined,
  errorPage: ErrorPage | undefined,
  earlier: (() => Promise<Document>) | undefined,
): Promise<TextJudgement> {
  const { url } = page;
  if (errorPage === 'gone') return { pageState: undefined, changes: before ? [{ url, change: 'removed' }] : [] };
  if (before && earlier) return (await import('./text-changes.ts')).compareText(page, await earlier(), before);
  if (errorPage) return { pageState: before, changes: [] };
  if (page.isHtml && (await saysNotFound(page, title))) return { pageState: before, changes: [], errorPage: 'gone' };
  if (before) return { pageState: before, changes: [], errorPage: before.text ? 'unavailable' : undefined };
  return { pageState: {}, changes: [{ url, change: 'added' }] };
}

export function judgeRecords(
  rules: RecordRules,
  compare: Compare,
  before: PageState | undefined,
  observed: Omit<Observation, 'filterOf' | 'keyOf'> & { isRewritten?: boolean },
): Partial<Findings> {
  const { url, canonicalUrl, lostFields } = observed;
  const filters = new Map(observed.records.map((record) => [record, rules.filterOf(url, record.fields)]));
  const dropped: Findings['dropped'] = {};
  for (const name of filters.values()) if (name) dropped[name] = (dropped[name] ?? 0) + 1;
  const { records, filtered, changes, vanished } = compare(before, {
    ...observed,
    filterOf: (record: Extracted) => filters.get(record),
    keyOf: (type) => rules.keyOf(type, url),
  });
  const lost = [...lostFields.values()].flat();
  const pageState: PageState = {
    records,
    ...(filtered.length > 0 && { filtered }),
    ...(observed.isRewritten && { rewritten: true }),
  };
  return {
    pageState: records.length + filtered.length > 0 ? pageState : undefined,
    changes,
    dropped,
    droppedRecords: describeDropped(
      observed.records.filter((record) => filters.get(record)),
      canonicalUrl,
    ),
    ...(vanished && { vanished }),
    ...(lost.length > 0 && { lostFields: lost }),
  };
}
