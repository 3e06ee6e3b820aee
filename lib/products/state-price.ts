/** The price in the state that a page's scripts are handed, which may be code, or JSON escaped inside a string. */
import type { Outline } from './outline.ts';

const CURRENT_PRICE = /"(?:current|final|sale|selling)_?(?:price|retail)\\*":\s?\\*"?(\d{1,9}(?:\.\d{1,2})?)[\\",}]/gi;

/** Nothing says whose price it is, so it counts only if there is no other. Without a point it might be in cents. */
export function readStatePrice({ scripts }: Outline): number | undefined {
  const written = scripts.flatMap(({ code }) => Array.from(code.matchAll(CURRENT_PRICE), ([, price]) => price!));
  const [price, ...others] = new Set(written.map(Number));
  return others.length === 0 && written[0]?.includes('.') && price ? price : undefined;
}
