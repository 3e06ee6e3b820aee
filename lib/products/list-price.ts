/** The price that a product is said to be reduced from. */
import type { Product } from './record.ts';
import type { PriceTag } from './price-tag.ts';

/** Characters of text. A former price further from the price than this is some other product's. */
const REACH = 120;

/** The former price that the page shows nearest to `price`. */
export function shownListPrice(tags: PriceTag[], price: number | undefined): number | undefined {
  const own = tags.find(({ role, amount }) => role === 'current' && amount === price);
  if (!own) return undefined;
  const gap = ({ start }: PriceTag): number => Math.abs(start - own.start);
  const isOwn = (tag: PriceTag): boolean =>
    tag.role === 'former' && tag.amount > own.amount && tag.score > own.score - 4 && gap(tag) < REACH && !tag.isHidden;
  return tags.filter(isOwn).sort((a, b) => gap(a) - gap(b))[0]?.amount;
}

/** Shops fill in a list price whether or not the product is reduced. */
export function withSoundListPrice(record: Product): Product {
  const {
    listPrice,
    sources: { listPrice: _, ...sources },
    ...fields
  } = record;
  return listPrice === undefined || listPrice > (record.price ?? Infinity) ? record : { ...fields, sources };
}
