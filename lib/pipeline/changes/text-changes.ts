/** Changes to the pages of a job that extracts no records. No text is read unless a body differs from the last. */
import type { Document } from '../../document/document.ts';
import { collapse, visibleText } from '../../document/visible-text.ts';
import { MAX_READ_BYTES } from '../../fetch/body/body.ts';
import { byAnnouncement, byHead, byHints, looksLikeChallenge } from '../error-pages/index.ts';
import type { ErrorPage } from '../error-pages/wording.ts';
import type { Change, PageState } from '../records.ts';
import { fingerprint } from './identity.ts';
import { steadyText } from './sameness.ts';

const CONTEXT_WORDS = 5;
const EXCERPT_CHARACTERS = 300;
const MAX_PLAIN_BYTES = 2_000_000;

interface PageText {
  text: string;
  heading?: string;
  errorPage?: ErrorPage;
}

export function readText(page: Document): PageText {
  const { type, size } = page;
  const errorPage = byHead(page);
  if (errorPage) return { text: '', errorPage };
  if (page.isHtml) {
    const seen = visibleText(page);
    const text = `${seen.title} ${seen.text} ${seen.rest ? `… and more, fingerprint ${seen.rest}` : ''}`.trim();
    if (looksLikeChallenge(page.body)) return { text, errorPage: 'blocked' };
    const announced = byAnnouncement(page, seen);
    return announced ? { text, errorPage: announced } : { text, heading: seen.heading, errorPage: byHints(page, seen) };
  }
  if (size === 0) return { text: '', errorPage: 'unavailable' };
  const isText = /^text\/|json$|xml$/.test(type) && size <= MAX_PLAIN_BYTES;
  if (isText) return { text: collapse(page.text) };
  return { text: `${size} bytes, fingerprint ${fingerprint(size > MAX_READ_BYTES ? page.content.sha1() : page.body)}` };
}

/** The passage of each text from the first difference on, with a few words around it. */
export function excerpts(from: string, to: string): { from: string; to: string } {
  let start = 0;
  while (start < from.length && from[start] === to[start]) start++;
  let tail = 0;
  while (tail < Math.min(from.length, to.length) - start && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  const excerpt = (text: string): string => {
    const end = text.length - tail;
    const lead = text
      .slice(Math.max(0, start - 100), start)
      .split(' ')
      .slice(-CONTEXT_WORDS)
      .join(' ');
    if (end - start > EXCERPT_CHARACTERS) return `${lead}${text.slice(start, start + EXCERPT_CHARACTERS)}…`;
    return (
      lead +
      text.slice(start, end) +
      text
        .slice(end, end + 100)
        .split(' ', CONTEXT_WORDS)
        .join(' ')
    );
  };
  return { from: excerpt(from), to: excerpt(to) };
}

export const signOf = (text: string): string => fingerprint(steadyText(text));

export interface TextJudgement {
  pageState: PageState | undefined;
  changes: Change[];
  errorPage?: ErrorPage;
}

export function compareText(page: Document, earlier: Document, before: PageState): TextJudgement {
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
  if (lastGood === signOf(now.text)) return { pageState, changes: [] };
  const text = was.errorPage ? { from: null, to: excerpts('', now.text).to } : excerpts(was.text, now.text);
  return { pageState, changes: [{ url, change: 'changed', fields: { text } }] };
}
