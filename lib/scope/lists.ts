/** Which URLs are pages of one list. */

const PAGE_NUMBER = /^(?:pg|page|paged|page_?(?:num(?:ber)?|no|index)|_page|seite|pagina|_?start|offset|skip)$/i;
const CURSOR =
  /cursor|^(?:starting_)?after$|^before$|(?:page|next|continuation)_?token|^continuation$|^(?:since|max|scroll)_?id$|^marker$/i;
const PAGE_SIZE = /^(?:_?limit|_?per_?page|page_?size|first|count)$/i;
const PAGE_IN_PATH = /\/(?:page|seite|pagina)[/-]\d+(?:\.html?)?\/?$/i;

const isPageNumber = (name: string, value: string): boolean => PAGE_NUMBER.test(name) && /^\d+$/.test(value);

export const hasCursor = (url: string): boolean =>
  url.includes('?') && [...new URL(url).searchParams.keys()].some((name) => CURSOR.test(name));

function isNumbered(url: string): boolean {
  // Most URLs are spared the parsing.
  if (!/[?#]/.test(url) && !PAGE_IN_PATH.test(url)) return false;
  const { pathname, searchParams } = new URL(url);
  return PAGE_IN_PATH.test(pathname) || [...searchParams].some(([name, value]) => isPageNumber(name, value));
}

/** A URL less what says which page of its list it is. */
export function listOfUrl(url: string): string {
  const { host, pathname, searchParams } = new URL(url);
  const kept = [...searchParams].filter(
    ([name, value]) => !isPageNumber(name, value) && !CURSOR.test(name) && !PAGE_SIZE.test(name),
  );
  return `${host}${pathname.replace(PAGE_IN_PATH, '').replace(/\/(?:index\.\w+)?$/, '')}?${kept.sort().join('&')}`;
}

/** Whether a link leads from one page of a list to another, by its number or by a cursor. */
export const turnsPage = (from: string, to: string): boolean =>
  (isNumbered(to) || hasCursor(to)) && listOfUrl(from) === listOfUrl(to);
