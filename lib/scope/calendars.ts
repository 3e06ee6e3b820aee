/** Tells the pages of an endless calendar from archives, listings and ids that look like dates. */

/** Any date may lie this few links from a seed: it takes a chain of "next month" links to make a trap. */
const FREE_HOPS = 8;
const YEARS_AHEAD = 2;
const CALENDAR_YEARS_BACK = 5;
const OLDEST_ARCHIVE = 1800;

const CALENDAR_WORD = /[ck]alend|agenda|(?<![a-z])cal(?![a-z])/i;
const DATED_WORD = /(?<![a-z])(?:events?|schedule|bookings?|availability|day|week|month|year)(?![a-z])/i;
const ID_BEFORE = /(?<![a-z])(?:p|pages?|items?|products?|parts?|models?|sku|id|isbn|ref|no|offset)[/=_-]$/i;

const MONTH = '(?:0[1-9]|1[0-2])';
const MONTH_NAME = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*';
const END = '(?=$|[/&.;T])';
const dates = (...forms: string[]): RegExp => new RegExp(`(?<=[/=])(?:${forms.join('|')})${END}`, 'gi');

/** Each form captures its year and nothing else. */
const PLAIN_FORMS = [
  `([12]\\d{3})[/-](?:${MONTH}(?:-\\d\\d)?|W\\d\\d|${MONTH_NAME})`,
  `\\d\\d?[./-]\\d\\d?[./-]([12]\\d{3})`,
  `${MONTH_NAME}[/-]([12]\\d{3})`,
  `(?<=[?&;_](?:year|yr)=)(\\d{4})`,
  `(?<=[?&;](?:m|mo|month)=\\d\\d?&y=)(\\d{4})|(?<=[?&;]y=)(\\d{4})(?=&(?:m|mo|month)=)`,
  `(?<=[?&;_-](?:date|day|week|month|ym)=)([12]\\d{3})(?:${MONTH}(?:\\d\\d)?|-\\d\\d?(?:-\\d\\d?)?)`,
];
const PLAIN_DATES = dates(...PLAIN_FORMS);
const EVENT_FORMS = [...PLAIN_FORMS, `([12]\\d{3})[/-]\\d\\d?(?:-\\d\\d?)?`];
const EVENT_DATES = dates(...EVENT_FORMS);
const CALENDAR_DATES = dates(...EVENT_FORMS, `([12]\\d{3})(?:${MONTH}(?:\\d\\d)?)?`);
const UNIX_TIME = /[?&;](?:date|day|week|month|time)=(\d{10})(?:\d{3})?(?:&|$)/i;

function yearsIn(text: string, forms: RegExp): number[] {
  const years = [...text.matchAll(forms)]
    .filter((match) => !ID_BEFORE.test(text.slice(0, match.index)))
    .map((match) => Number(match.slice(1).join('')));
  const seconds = UNIX_TIME.exec(text)?.[1];
  return seconds ? [...years, new Date(Number(seconds) * 1000).getUTCFullYear()] : years;
}

export const namesCalendar = (address: string): boolean => CALENDAR_WORD.test(address);

export const namesDate = (address: string): boolean =>
  DATED_WORD.test(address) || yearsIn(address, PLAIN_DATES).length > 0;

/** `rest` is the part of `url` that its seed's folder does not account for. */
export function calendarTrap(url: string, rest: string, hops: number, thisYear: number): string | undefined {
  if (hops <= FREE_HOPS || !/\d{4}/.test(rest)) return undefined;
  const isCalendar = namesCalendar(url);
  const forms = isCalendar ? CALENDAR_DATES : DATED_WORD.test(url) ? EVENT_DATES : PLAIN_DATES;
  const oldest = isCalendar ? thisYear - CALENDAR_YEARS_BACK : OLDEST_ARCHIVE;
  const years = yearsIn(rest.replace(/%2F/gi, '/'), forms);
  const far = years.find((year) => year > thisYear + YEARS_AHEAD || year < oldest);
  return far === undefined ? undefined : `it names the year ${far} after ${hops} links, like an endless calendar`;
}
