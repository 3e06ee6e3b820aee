/** The text of a page that is watched without extractors. Its `signOf` is stored, so neither may change. */
import type { Document } from '../../document/document.ts';
import { collapse, visibleText } from '../../document/visible-text.ts';
import { MAX_READ_BYTES } from '../../fetch/body/body.ts';
import { byAnnouncement, byHead, byHints, looksLikeChallenge } from '../error-pages/index.ts';
import type { ErrorPage } from '../error-pages/wording.ts';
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
