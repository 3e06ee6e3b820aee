import type { CheerioAPI } from 'cheerio';
import { assemble } from './assemble.ts';
import { gather } from './evidence.ts';
import { withSoundListPrice } from './list-price.ts';
import { isProductPage } from './page-kind.ts';
import type { Product } from './record.ts';

export type { Product } from './record.ts';

/** A record for the page's own product, or for each of its variants; none for any other page. `$` is not changed. */
export function extractProducts($: CheerioAPI, url: string | undefined): Product[] {
  const evidence = gather($, url);
  return isProductPage(evidence) ? assemble(evidence).filter(isInformative).map(withSoundListPrice) : [];
}

/** A bare name is what a review widget leaves on any page. */
function isInformative({ price, currency, sku, gtin, mpn, brand, availability }: Product): boolean {
  return (price ?? currency ?? sku ?? gtin ?? mpn ?? brand ?? availability) !== undefined;
}
