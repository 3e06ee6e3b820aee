/** Whether a page far down a chain of links shows anything that the one before it did not. */
import type { Document } from '../../document/document.ts';
import { visibleText } from '../../document/visible-text.ts';
import type { Novelty } from '../../scope/depth.ts';
import { fingerprint } from '../changes/identity.ts';
import { findLinks } from './index.ts';

const LANGUAGES = 'en de fr es it pt nl pl ru sv da tr ja'.split(' ');
const WORD = /\p{L}+|\d+/gu;
const MOST_BYTES = 2_000_000;
/** Days, hours, minutes and seconds lie below this. */
const LEAST_TELLING_NUMBER = 60;

const wordsIn = (text: string): string[] => text.toLowerCase().match(WORD) ?? [];

/** The first of each month of 2024 falls on every day of the week. */
function namesOfMonthsAndDays(language: string): string[] {
  return (['long', 'short'] as const).flatMap((length) => {
    const formats = [{ month: length }, { month: length, day: 'numeric', weekday: length }] as const;
    return formats.flatMap((parts) => {
      const format = new Intl.DateTimeFormat(language, parts);
      return Array.from({ length: 12 }, (_, month) => wordsIn(format.format(new Date(2024, month)))).flat();
    });
  });
}

const DATE_WORDS = new Set(LANGUAGES.flatMap(namesOfMonthsAndDays));

/** What a page's neighbours in its chain have in common with it: its path, or its folder if it has no query. */
const stemOf = (url: string, hasQuery: boolean): string => url.replace(hasQuery ? /\?.*/ : /[^/]*\/?$/, '');

function shownBy(page: Document): string {
  if (!page.isHtml) return page.textUpTo(MOST_BYTES);
  const hasQuery = page.url.includes('?');
  const own = stemOf(page.url, hasQuery);
  const { links } = findLinks(page, { embeds: true, nofollow: 'none' });
  const others = links.filter(({ url, hop }) => hop === 'E' || stemOf(url, hasQuery) !== own);
  return [visibleText(page).text, ...others.map(({ url }) => url)].join(' ');
}

/** Dates, and numbers that only count the pages, are nothing new. */
export function noveltyOf(page: Document, after: Novelty | undefined): Novelty {
  const counters = page.url.match(/\d+/g)?.map(Number) ?? [];
  const isTelling = (word: string): boolean =>
    /^\d/.test(word)
      ? Number(word) >= LEAST_TELLING_NUMBER && !counters.some((counter) => Math.abs(counter - Number(word)) <= 1)
      : !DATE_WORDS.has(word);
  const sign = fingerprint([...new Set(wordsIn(shownBy(page)))].filter(isTelling).sort().join(' '));
  return { sign, repeats: (after?.repeats ?? 0) + Number(sign === after?.sign) };
}
