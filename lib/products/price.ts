import { currencyCode, findSigns } from './currency.ts';

export interface Price {
  amount?: number;
  /** The currency as written. */
  symbol?: string;
  /** The ISO 4217 code, unless several currencies share the symbol. */
  currency?: string;
}

export interface PriceHints {
  /** Nearby text, searched for a currency when the price names none. */
  currencyHint?: string;
  decimalSeparator?: string;
}

/** No price is longer, and the limit bounds the work on hostile text. */
const MAX_CHARACTERS = 1000;
/** A space joins digits only as a thousands separator, or between the decimal separator and the cents. */
export const NUMBER = /(?:(?<![\p{L}\d])\.(?=\d))?\d+(?:[.,'’]\d+|[.,] \d{2,3}(?!\d)| ?[.,]\d+| \d{3}(?!\d))*/gu;
const EURO_AS_SEPARATOR = /^[^\d€]*(\d[\d., ]*)€(?:(\d+)| (\d\d))(?![\d.,]*[\d€%])[^€]*$/;

/** Reads the first price in a text, in any common notation. */
export function parsePrice(text: string, hints: PriceHints = {}): Price {
  const plain = normalise(text);
  const symbol = symbolIn(plain) ?? symbolIn(normalise(hints.currencyHint ?? ''));
  const currency = currencyCode(symbol);
  const amount = firstAmount(plain, hints.decimalSeparator ?? separatorFor(currency, plain));
  return { ...(amount !== undefined && { amount }), ...(symbol && { symbol }), ...(currency && { currency }) };
}

/** Reads digits and separators. With no hint, a lone separator before three digits marks thousands. */
export function parseAmount(written: string, decimalSeparator = guessSeparator(written)): number {
  const point = decimalSeparator ? written.lastIndexOf(decimalSeparator) : -1;
  const digits = (part: string) => part.replace(/\D/g, '');
  return Number(point < 0 ? digits(written) : `${digits(written.slice(0, point))}.${digits(written.slice(point))}`);
}

/** Dinars and the Omani rial have three decimals, so `12.500` of them is twelve and a half. */
export function separatorFor(currency: string | undefined, text: string): string | undefined {
  return /^(?:BHD|JOD|KWD|LYD|OMR|TND)$/.test(currency ?? '') && text.includes('.') ? '.' : undefined;
}

function guessSeparator(written: string): string | undefined {
  const [, whole = '', separator = '', fraction = ''] = /^(.*)([.,]) ?(\d+)$/.exec(written) ?? [];
  const marksThousands = fraction.length === 3 && !/^0?$/.test(whole) && !whole.includes(separator === '.' ? ',' : '.');
  return marksThousands ? undefined : separator;
}

function firstAmount(text: string, decimalSeparator: string | undefined): number | undefined {
  const [, euros, cents, spacedCents] = EURO_AS_SEPARATOR.exec(text) ?? [];
  if (euros) return parseAmount(`${euros}€${cents ?? spacedCents}`, '€');
  for (const { 0: written, index } of text.matchAll(NUMBER)) {
    if (/^ ?%/.test(text.slice(index + written.length))) continue;
    const amount = parseAmount(written, decimalSeparator);
    return Number.isFinite(amount) ? amount : undefined;
  }
  return /\bfree\b/i.test(text) ? 0 : undefined;
}

/** The first sign, except that a dollar's code says more than `$`. */
function symbolIn(text: string): string | undefined {
  const signs = [...findSigns(text)].map((sign) => sign.written);
  return (signs[0] === '$' && signs.find((sign) => /^[A-Z]{2}D$/.test(sign))) || signs[0];
}

/** One kind of space, digit and separator. */
export function normalise(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .slice(0, MAX_CHARACTERS)
    .replace(/[٠-٩۰-۹０-９]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .replace(/[٬，]/g, ',')
    .replace(/[٫．]/g, '.');
}
