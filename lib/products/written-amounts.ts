/** The numbers in a text, each with the currency sign that belongs to it. */
import { currencyCode, findSigns, type Sign } from './currency.ts';
import { NUMBER, parseAmount, scaleAt, scaled } from './numbers.ts';

export interface WrittenAmount {
  amount: number;
  /** Its digits and separators. */
  digits: string;
  /** What a word such as `k` has multiplied them by. */
  factor: number;
  sign: Sign | undefined;
  /** Of the number and its sign together. */
  start: number;
  end: number;
}

export interface Notation {
  decimalSeparator?: string;
  /** A language tag, for amounts that can be read two ways. */
  language?: string;
}

const DECIMAL_COMMA = /^(?:de|fr|es|it|pt|nl|fi|el|sk|sl|hr|et|lv|lt)\b/i;

/** Whether the three digits after a lone separator are decimals, which they seldom are. */
function separatorOf(digits: string, sign: Sign | undefined, isSignFirst: boolean, language = ''): string | undefined {
  const currency = currencyCode(sign?.written) ?? sign?.written ?? '';
  if (/^(?:BHD|JOD|KWD|LYD|OMR|TND)$/.test(currency) && digits.includes('.')) return '.';
  if (currency === 'GBP' && isSignFirst && /^\d+\.\d{3}$/.test(digits) && !DECIMAL_COMMA.test(language)) return '.';
  // Small parts and fuel cost a few units. A last zero would not be written, and is what thousands end in.
  const separator = /^\d([.,])\d\d[1-9]$/.exec(digits)?.[1];
  if (separator === '.') return /^(?:\$|USD)$/.test(currency) && /^en[-_]/i.test(language) ? '.' : undefined;
  return currency === 'EUR' && DECIMAL_COMMA.test(language) ? separator : undefined;
}

/** Percentages are left out. `text` is normalised. */
export function readAmounts(text: string, { decimalSeparator, language }: Notation = {}): WrittenAmount[] {
  const signs = new Set(findSigns(text));
  const signAfter = (end: number) =>
    [...signs].find(({ start }) => start >= end && /^(?:[.,:]?[-–]{1,2})? ?$/.test(text.slice(end, start)));
  const amounts: WrittenAmount[] = [];
  for (const { 0: digits, index } of text.matchAll(NUMBER)) {
    const rest = text.slice(index + digits.length, index + digits.length + 12);
    if (/^ ?%/.test(rest)) continue;
    const scale = scaleAt(rest);
    const end = index + digits.length + (scale?.length ?? 0);
    const before = [...signs].findLast(
      (sign) => sign.end <= index && /^[ .:]{0,2}[-−]?$/.test(text.slice(sign.end, index)),
    );
    const after = signAfter(end);
    const sign = before ?? (after && leadsNext(text, after, digits, signAfter) ? undefined : after);
    if (sign) signs.delete(sign);
    const factor = sign && scale ? scale.factor : 1;
    const separator = decimalSeparator ?? separatorOf(digits, sign, before !== undefined, language);
    amounts.push({
      amount:
        factor === 1
          ? parseAmount(digits, separator)
          : scaled(parseAmount(digits, separator ?? pointIn(digits)), factor),
      digits,
      factor,
      sign,
      start: Math.min(index, sign?.start ?? index),
      end: sign ? Math.max(end, sign.end) : index + digits.length,
    });
  }
  return amounts;
}

/** `$1.125m` has decimals. */
const pointIn = (digits: string): string | undefined => (/^\d\.\d{3}$/.test(digits) ? '.' : undefined);

/** In `42 €28.00` the sign is the second number's. */
function leadsNext(text: string, sign: Sign, previous: string, signAfter: (end: number) => Sign | undefined): boolean {
  const [next] = /^ ?\d[\d.,]*/.exec(text.slice(sign.end, sign.end + 20)) ?? [];
  if (!next || signAfter(sign.end + next.length)) return false;
  const isNearer = !/\d/.test(text.charAt(sign.start - 1)) && !next.startsWith(' ');
  return isNearer || (/[.,]\d\d$/.test(next) && !/[.,]/.test(previous));
}
