/** Recognises "not found" and "permission denied" with status 200, cheaply enough for every page of a plain crawl. */
import type { Document } from '../../document/document.ts';
import type { VisibleText } from '../../document/visible-text.ts';
import { byAnnouncement, byHeading, byHints, isChallenge, isDenial, isDenialHeading } from './index.ts';

const TINY_BODY = 2048;
const SEARCHED_BYTES = 200_000;
const HINT = /404|not.?found|no-?route|no longer|exist|be found/i;
const APOSTROPHE = /&(?:#0?39|#x27|#8217|apos|rsquo);/g;

/** The markup from a start tag on. */
function markupAt(body: Buffer, tag: string, length: number): string {
  const at = body.subarray(0, SEARCHED_BYTES).indexOf(tag);
  return at < 0 ? '' : body.toString('utf8', at, at + length);
}

/** The first `h1`, and the first in `main` if that one may be the site's name. */
function headingsIn(body: Buffer): string[] {
  const headingIn = (part: Buffer): string => markupAt(part, '<h1', 400).split('</h1')[0]!;
  const first = headingIn(body);
  const main = first.includes('<a ') ? body.subarray(0, SEARCHED_BYTES).indexOf('<main') : -1;
  const all = main < 0 ? [first] : [first, headingIn(body.subarray(main))];
  return all.map((markup) =>
    markup
      .replace(/<[^>]*>/g, ' ')
      .replace(APOSTROPHE, "'")
      .trim(),
  );
}

const visibleTextOf = async (page: Document): Promise<VisibleText> =>
  (await import('../../document/visible-text.ts')).visibleText(page);

export const mayBeDenial = (page: Document): boolean => page.isHtml && headingsIn(page.body).some(isDenialHeading);

export const saysDenied = async (page: Document): Promise<boolean> =>
  page.head.status === 200 && mayBeDenial(page) && isDenial(page, await visibleTextOf(page)) && !isChallenge(page);

export async function saysNotFound(page: Document, title = ''): Promise<boolean> {
  const { body } = page;
  const start = body.length <= TINY_BODY ? body.toString('latin1') : markupAt(body, '<body', 400).split('>')[0]!;
  if (![title, ...headingsIn(body)].some((text) => byHeading(text) === 'gone') && !HINT.test(start)) return false;
  const seen = await visibleTextOf(page);
  // An index that lists a page called "Not found" is no such page.
  const isBare = !seen.heading && !/<a\s/i.test(start.replace(/<a\s/i, ''));
  return (byAnnouncement(page, seen) ?? (isBare ? byHints(page, seen) : undefined)) === 'gone';
}
