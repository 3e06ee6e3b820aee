import { parsePrice } from './price.ts';
import { term } from './thing.ts';

const AVAILABILITIES = new Map<string, string>([
  ...'BackOrder Discontinued InStock InStoreOnly LimitedAvailability MadeToOrder OnlineOnly OutOfStock PreOrder PreSale Reserved SoldOut'
    .split(' ')
    .map((name) => [name.toLowerCase(), name] as const),
  ['available', 'InStock'],
  ['availablefororder', 'BackOrder'],
  ['onbackorder', 'BackOrder'],
  ['outstock', 'OutOfStock'],
  ['oos', 'OutOfStock'],
  ['unavailable', 'OutOfStock'],
  ['notavailable', 'OutOfStock'],
]);

export function toAvailability(written: string | undefined): string | undefined {
  return AVAILABILITIES.get(term(written ?? '').replace(/[^a-z]/g, ''));
}

export function isBuyable(availability: string | undefined): boolean {
  return !['OutOfStock', 'SoldOut', 'Discontinued'].includes(availability ?? '');
}

/** A price in markup, where a lone point is decimal. Zero is what templates write for no price. */
export function toAmount(written: string | undefined): number | undefined {
  if (written === undefined) return undefined;
  const amount = /^\d+(?:\.\d+)?$/.test(written) ? Number(written) : parsePrice(written).amount;
  // Rounding drops the noise of a shop's own binary arithmetic, such as 19.990000000000002.
  return (amount !== undefined && amount > 0 && amount < 1e15 && Number(amount.toFixed(6))) || undefined;
}

export function toGtin(written: string | undefined): string | undefined {
  const digits = written?.replace(/[\s-]/g, '') ?? '';
  return /^\d{8,14}$/.test(digits) && Number(digits) > 0 ? digits : undefined;
}

export function toUrl(written: string | undefined, base: URL | undefined): URL | undefined {
  if (!written) return undefined;
  const absolute = !base && written.startsWith('//') ? `https:${written}` : written;
  const url = URL.canParse(absolute, base?.href) ? new URL(absolute, base) : undefined;
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : undefined;
}
