import { exactNumber } from '../../document/json.ts';
import type { ValueRule } from '../../job/field-schema.ts';
import { regexMatches } from '../../job/regex.ts';
import { parsePrice } from '../../products/price.ts';
import type { Value } from '../records.ts';

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const ISO_DATE = /(?<!\d)(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?/;
const DAY_FIRST = /\b(\d\d?)(?:st|nd|rd|th|\.)? (?:of )?([a-z]{3})[a-z]*\.?,? (\d{4})/i;
const MONTH_FIRST = /\b([a-z]{3})[a-z]*\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})/i;
const IN_FIGURES = /\b(\d\d?)([./-])(\d\d?)\2(\d{4})/;

/** The first number in a text. Unlike in a price, a lone full stop is always the decimal point. A very long integer stays text. */
function parseNumber(text: string): number | string | undefined {
  const [, minus, digits] = /((?<!\w)[-−])?(\.?\d+(?:[.,'’]\d+|\s\d{3}(?!\d))*)/.exec(text.slice(0, 1000)) ?? [];
  if (digits === undefined) return undefined;
  const isLongInteger = /^(?:\d{16,}|\d{1,3}(?:\D\d{3}){5,})$/.test(digits);
  if (isLongInteger) return exactNumber((minus ? '-' : '') + digits.replace(/\D/g, ''));
  const amount = /^\d*\.?\d+$/.test(digits) ? Number(digits) : parsePrice(digits).amount;
  return minus && amount ? -amount : amount;
}

/** An element that is there means yes, unless it says no. */
const parseBoolean = (text: string): boolean => !/^(?:false|no|off|0)$/i.test(text);

function calendarDay(year: unknown, month: unknown, day: unknown): string | undefined {
  const date = new Date(Date.UTC(Number(year), Number(month) - 1, Number(day)));
  return date.getUTCMonth() === Number(month) - 1 ? date.toISOString().slice(0, 10) : undefined;
}

export type DateOrder = 'day-first' | 'month-first';

/** Templates say `en` or `en-US` wherever they are used, so a country's domain overrules those. */
function orderOfLocale(language: string, url: string): DateOrder | undefined {
  const country = /\.(?!io$|co$|ai$|me$|tv$|fm$|ly$|to$|cc$|gg$)([a-z]{2})$/.exec(new URL(url).hostname)?.[1];
  const locale = country && /^(?:en(?:-us)?)?$/i.test(language) ? `en-${country.replace('uk', 'gb')}` : language;
  if (!/^[a-z]{2,3}(?:-[a-z]{2})?$/i.test(locale) || /^en$/i.test(locale)) return undefined;
  const { region } = new Intl.Locale(locale).maximize();
  const [supported] = Intl.DateTimeFormat.supportedLocalesOf(locale);
  if (!supported) return undefined;
  const [first] = new Intl.DateTimeFormat(supported).formatToParts(0);
  if (first!.type === 'day') return 'day-first';
  // A region that has no English of its own would get that of the United States.
  return first!.type === 'month' && (region === 'US' || region === 'PH') ? 'month-first' : undefined;
}

/** How a page writes dates in figures: as those that can be read only one way show, or else as its locale does. */
export function dateOrderOf(text: string, language: string, url: string): DateOrder | undefined {
  const orders = new Set<DateOrder>();
  for (const [, first, separator, second, year] of text.matchAll(new RegExp(IN_FIGURES, 'g'))) {
    const [dayFirst, monthFirst] = [calendarDay(year, second, first), calendarDay(year, first, second)];
    if (separator !== '.' && !dayFirst !== !monthFirst) orders.add(dayFirst ? 'day-first' : 'month-first');
  }
  if (orders.size === 0) return orderOfLocale(language.replace('_', '-'), url);
  return orders.size === 1 ? [...orders][0] : undefined;
}

/** ISO 8601, the same in every time zone. `03/04/2026` could be either of two days, so it needs the page's order. */
function parseDate(written: string, orderOf: () => DateOrder | undefined): string | undefined {
  const text = written.slice(0, 1000);
  const monthOf = (name = ''): number => MONTHS.indexOf(name.toLowerCase()) + 1;
  let parts = ISO_DATE.exec(text);
  if (parts) {
    const day = calendarDay(parts[1], parts[2], parts[3]);
    return day && parts[4] ? (new Date(`${day}T${parts[4]}${parts[5] ?? 'Z'}`).toJSON() ?? day) : day;
  }
  if ((parts = DAY_FIRST.exec(text))) return calendarDay(parts[3], monthOf(parts[2]), parts[1]);
  if ((parts = MONTH_FIRST.exec(text))) return calendarDay(parts[3], monthOf(parts[1]), parts[2]);
  const [, first, separator, second, year] = IN_FIGURES.exec(text) ?? [];
  if (year === undefined) return undefined;
  const [dayFirst, monthFirst] = [calendarDay(year, second, first), calendarDay(year, first, second)];
  if (separator === '.' || dayFirst === monthFirst) return dayFirst;
  if (!dayFirst || !monthFirst) return dayFirst ?? monthFirst;
  const order = orderOf();
  return order && (order === 'day-first' ? dayFirst : monthFirst);
}

/** What a page contributes to the meaning of its values. */
export interface ValueContext {
  base: string;
  dateOrder: () => DateOrder | undefined;
}

function typedValue(written: string, as: ValueRule['as'], context: ValueContext): Value | undefined {
  if (as === 'boolean') return parseBoolean(written);
  if (written === '') return undefined;
  switch (as) {
    case 'number':
      return parseNumber(written);
    case 'price':
      return parsePrice(written).amount;
    case 'url':
      return URL.parse(written, context.base)?.href;
    case 'date':
      return parseDate(written, context.dateOrder);
    case 'html':
    case 'markdown':
    case 'text':
    case undefined:
      return written;
  }
}

/** The values that a text holds: one at most, or with `regex` one for each match. */
export function* typedValues(
  written: string,
  { as, regex }: ValueRule,
  context: ValueContext,
): Generator<Value, undefined> {
  for (const text of regex ? regexMatches(regex, written) : [written]) {
    const value = typedValue(text.trim(), as, context);
    if (value !== undefined) yield value;
  }
}
