/** Changes to the pages of a job that extracts no records. No text is read unless a body differs from the last. */
import type { Document } from '../../document/document.ts';
import type { ErrorPage } from '../error-pages/wording.ts';
import type { Change, PageState } from '../records.ts';
import { differenceOf } from './difference.ts';
import { excerpts, readText, signOf } from './page-text.ts';

export interface TextJudgement {
  pageState: PageState | undefined;
  changes: Change[];
  errorPage?: ErrorPage;
}

export async function compareText(page: Document, earlier: Document, before: PageState): Promise<TextJudgement> {
  const [was, now] = [readText(earlier), readText(page)];
  const { url } = page;
  // Under its own heading, "temporarily unavailable" is the page's news and no notice of an outage.
  const isSamePage = now.heading && now.heading === was.heading && !before.text;
  if (isSamePage && now.errorPage !== 'blocked' && now.errorPage !== was.errorPage)
    now.errorPage = was.errorPage = undefined;
  const lastGood = before.text ?? (was.errorPage ? undefined : signOf(was.text));
  const pageState = now.errorPage && lastGood ? { text: lastGood } : {};
  // A soft 404 keeps an empty memory, or the next run would take it for a new page.
  if (now.errorPage === 'gone')
    return { pageState: {}, changes: lastGood ? [{ url, change: 'removed' }] : [], errorPage: 'gone' };
  if (now.errorPage) return { pageState, changes: [], errorPage: now.errorPage };
  if (lastGood === undefined) return { pageState, changes: was.errorPage === 'gone' ? [{ url, change: 'added' }] : [] };
  // Data of earlier releases may have only the sign of the last good text, and an error in place of its body.
  const isAsSigned = before.text === signOf(now.text);
  if (isAsSigned && (was.errorPage || before.text !== signOf(was.text))) return { pageState, changes: [] };
  const text = was.errorPage
    ? { from: null, to: excerpts('', now.text).to }
    : (await differenceOf({ from: earlier, to: page }, { from: was.text, to: now.text }))?.shown;
  return { pageState, changes: text ? [{ url, change: 'changed', fields: { text: { ...text } } }] : [] };
}
