import { parsePrice } from '../../products/price.ts';

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const ISO_DATE = /(?<!\d)(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?/;
const DAY_FIRST = /\b(\d\d?)(?:st|nd|rd|th|\.)? (?:of )?([a-z]{3})[a-z]*\.?,? (\d{4})/i;
const MONTH_FIRST = /\b([a-z]{3})[a-z]*\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})/i;
const IN_FIGURES = /\b(\d\d?)([./-])(\d\d?)\2(\d{4})/;

/** The first number in a text. Unlike in a price, a lone full stop is always the decimal point. */
export function parseNumber(text: string): number | undefined {
  const [, minus, digits] = /((?<!\w)[-−])?(\.?\d+(?:[.,'’]\d+|\s\d{3}(?!\d))*)/.exec(text.slice(0, 1000)) ?? [];
  if (digits === undefined) return undefined;
  const amount = /^\d*\.?\d+$/.test(digits) ? Number(digits) : parsePrice(digits).amount;
  return minus && amount ? -amount : amount;
}

/** An element that is there means yes, unless it says no. */
export const parseBoolean = (text: string): boolean => !/^(?:false|no|off|0)$/i.test(text);

function calendarDay(year: unknown, month: unknown, day: unknown): string | undefined {
  const date = new Date(Date.UTC(Number(year), Number(month) - 1, Number(day)));
  return date.getUTCMonth() === Number(month) - 1 ? date.toISOString().slice(0, 10) : undefined;
}

/** ISO 8601, the same in every time zone. `03/04/2026` could be either of two days, and gives none. */
export function parseDate(written: string): string | undefined {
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
  return dayFirst && monthFirst ? undefined : (dayFirst ?? monthFirst);
}
