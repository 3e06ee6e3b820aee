import { currencyCode, findSigns } from './currency.ts';
import { normalise, parseAmount, scaleAt, scaled } from './numbers.ts';
import { COUNT_LABEL, RANGE_WORD, UNIT } from './quantity-words.ts';
import { FORMER_PRICE_LABEL, OTHER_AMOUNT_LABEL, OTHER_AMOUNT_SUFFIX, SAVING_LABEL } from './vocabulary.ts';
import { readAmounts, type WrittenAmount } from './written-amounts.ts';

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

/** A number with the text between it and its neighbours. */
interface Candidate extends WrittenAmount {
  before: string;
  after: string;
}

const EURO_AS_SEPARATOR = /(?<![\d.,])(\d+(?:[., ]\d{3})*)( ?)€(?:(\d+)| (\d\d))(?![\d.,]*[\d€%])(?=[^€]*$)/;
const DASH = /^ ?[-–—~〜] ?$/;
/** A hyphen after a word or a number, or with a space after it, only divides. */
const MINUS = /(?:(?<![\p{L}\d.,-])(?<!\d )-|[−－] ?|(?:^ ?|[(:] ?)–)$/u;

/** Reads the price in a text, in any common notation. Sizes, counts and a former price are passed over. */
export function parsePrice(text: string, hints: PriceHints = {}): Price {
  const decimalSeparator = hints.decimalSeparator?.replace('€', '.');
  const plain = withEuroCents(normalise(text), decimalSeparator);
  const candidates = readAmounts(plain, { decimalSeparator }).map((found, at, all) => ({
    ...found,
    before: plain.slice(all[at - 1]?.end ?? 0, found.start),
    after: plain.slice(found.end, all[at + 1]?.start),
  }));
  const chosen = choose(candidates);
  const amount = chosen ? valueOf(chosen, candidates, plain) : /\bfree\b/i.test(plain) ? 0 : NaN;
  const symbol = symbolIn(plain) ?? symbolIn(normalise(hints.currencyHint ?? ''));
  const currency = currencyCode(symbol);
  return { ...(Number.isFinite(amount) && { amount }), ...(symbol && { symbol }), ...(currency && { currency }) };
}

/** `19€99` is `19.99€`, but `Size 42 €28` is not. */
function withEuroCents(text: string, separator = '.'): string {
  return text.replace(EURO_AS_SEPARATOR, (all, euros: string, gap: string, cents, spacedCents, at: number) => {
    const before = text.slice(0, at);
    if (before.includes('€') || (gap && (cents || COUNT_LABEL.test(before)))) return all;
    const fraction: string = cents ?? spacedCents;
    // A fourth decimal keeps three from being read as thousands.
    return `${parseAmount(euros)}${separator}${fraction.length === 3 ? `${fraction}0` : fraction}€`;
  });
}

const hasCents = ({ digits }: Candidate): boolean => /[.,] ?\d\d$/.test(digits);

/** A size, a weight, a count or a part of a name, such as `2XL`. */
const isMeasure = ({ sign, before, after }: Candidate): boolean =>
  !sign && (UNIT.test(after) || COUNT_LABEL.test(before) || /^[A-Za-z]/.test(after) || /[A-Za-z]$/.test(before));

/** `26 - 50 €` is a range, and `42 - 28,00 €` and `38 - 59,00 €` are a size with its price. */
function opensRange(low: Candidate, high: Candidate | undefined): boolean {
  if (!high || (!low.sign && high.sign && high.sign.start === high.start)) return false;
  const between = low.after.slice(scaleAt(low.after)?.length ?? 0);
  if (RANGE_WORD.test(between)) return low.amount < high.amount;
  return DASH.test(between) && low.amount < high.amount && (hasCents(low) || !hasCents(high));
}

function choose(all: Candidate[]): Candidate | undefined {
  const hasSign = all.some(({ sign }) => sign);
  const prices = all.filter((candidate, at) => {
    const next = all[at + 1];
    if (candidate.sign) return true;
    if (opensRange(candidate, next))
      return !COUNT_LABEL.test(candidate.before) && !isMeasure(next!) && (!hasSign || Boolean(next!.sign));
    if (isMeasure(candidate)) return false;
    return hasCents(candidate) || !(hasSign || (next && DASH.test(candidate.after) && hasCents(next)));
  });
  const [first = all[0], ...others] = prices;
  if (!first) return undefined;
  const isSaving = ({ before, after }: Candidate) => SAVING_LABEL.test(before) || /^ off\b/i.test(after);
  const isPaid = (other: Candidate) =>
    other.amount > 0 &&
    Boolean(other.sign) === Boolean(first.sign) &&
    !DASH.test(other.before) &&
    ![FORMER_PRICE_LABEL, OTHER_AMOUNT_LABEL].some((label) => label.test(other.before)) &&
    !OTHER_AMOUNT_SUFFIX.test(other.after);
  if (isSaving(first)) return others.find(isPaid) ?? first;
  if (!FORMER_PRICE_LABEL.test(first.before)) return first;
  return others.find((other) => other.amount < first.amount && isPaid(other)) ?? first;
}

function valueOf(chosen: Candidate, all: Candidate[], text: string): number {
  const { amount, digits, factor, sign, start, end, after } = chosen;
  const next = all[all.indexOf(chosen) + 1];
  const isNegative = MINUS.test(text.slice(0, start)) || /[-−]$/.test(text.slice(start, text.indexOf(digits, start)));
  // Of `$80-120k` and `80k-120k €`, one end has the word that multiplies both.
  const isRange = factor === 1 && next !== undefined && opensRange(chosen, next);
  const shared = isRange
    ? (scaleAt(after)?.factor ?? (amount < parseAmount(next.digits) ? (scaleAt(next.after)?.factor ?? next.factor) : 1))
    : 1;
  const isCents = !sign && /^\d\d?(?:\.\d)?$/.test(digits) && /^(?: ?¢|p\b)/.test(text.slice(end));
  const value = isCents ? scaled(amount, 0.01) : shared === 1 ? amount : scaled(amount, shared);
  return isNegative && value ? -value : value;
}

/** The first sign, except that a dollar's code says more than `$`. */
function symbolIn(text: string): string | undefined {
  const signs = [...findSigns(text)].map((sign) => sign.written);
  return (signs[0] === '$' && signs.find((sign) => /^[A-Z]{2}D$/.test(sign))) || signs[0];
}
