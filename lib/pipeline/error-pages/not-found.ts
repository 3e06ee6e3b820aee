/** Recognises "not found" with status 200, cheaply enough for every page of a plain crawl. */
import type { Document } from '../../document/document.ts';
import { byAnnouncement, byHeading, byHints } from './index.ts';

const TINY_BODY = 2048;
const SEARCHED_BYTES = 200_000;
const HINT = /404|not.?found|no-?route|no longer|exist|be found/i;

/** The markup from a start tag on. */
function markupAt(body: Buffer, tag: string, length: number): string {
  const at = body.subarray(0, SEARCHED_BYTES).indexOf(tag);
  return at < 0 ? '' : body.toString('utf8', at, at + length);
}

export async function saysNotFound(page: Document, title = ''): Promise<boolean> {
  const { body } = page;
  const heading = markupAt(body, '<h1', 400)
    .split('</h1')[0]!
    .replace(/<[^>]*>/g, ' ');
  const start = body.length <= TINY_BODY ? body.toString('latin1') : markupAt(body, '<body', 400).split('>')[0]!;
  if (byHeading(title) !== 'gone' && byHeading(heading.trim()) !== 'gone' && !HINT.test(start)) return false;
  const seen = (await import('../../document/visible-text.ts')).visibleText(page);
  // An index that lists a page called "Not found" is no such page.
  const isBare = !seen.heading && !/<a\s/i.test(start.replace(/<a\s/i, ''));
  return (byAnnouncement(page, seen) ?? (isBare ? byHints(page, seen) : undefined)) === 'gone';
}
