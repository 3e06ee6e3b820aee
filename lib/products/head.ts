import { currencyCode } from './currency.ts';
import { textOf, type Outline } from './outline.ts';
import { parsePrice } from './price.ts';
import type { Claim } from './record.ts';
import { toAmount, toAvailability, toGtin, toUrl } from './values.ts';

/** What a page says of itself as a whole. */
export interface HeadMetadata {
  /** Where it was fetched from, if known, and then where it says that it lives. */
  addresses: URL[];
  /** What relative links are relative to. */
  base: URL | undefined;
  title: string | undefined;
  language: string;
  /** The Open Graph type, in lower case. */
  kind: string;
  openGraph: Claim;
}

const HEAD_TAGS = new Set(['meta', 'link', 'base', 'html', 'title']);

export function readHead(page: Outline, url: string | undefined): HeadMetadata {
  const tags = new Map<string, string>();
  const note = (key: string | undefined, value: string | undefined) => {
    if (key && value?.trim() && !tags.has(key)) tags.set(key, value.slice(0, 2000).replace(/\s+/g, ' ').trim());
  };
  for (const box of page.boxes) {
    if (!HEAD_TAGS.has(box.tag)) continue;
    const { property, name, content, rel, href, lang } = box.attributes;
    if (box.tag === 'meta') note((property ?? name)?.toLowerCase(), content);
    else if (box.tag === 'link' && rel === 'canonical') note('<canonical>', href);
    else if (box.tag === 'base') note('<base>', href);
    else if (box.tag === 'html') note('<lang>', lang);
    else if (box.tag === 'title') note('<title>', textOf(page, box));
  }

  const fetched = toUrl(url, undefined);
  const stated = toUrl(tags.get('<canonical>') ?? tags.get('og:url'), fetched);
  const base = toUrl(tags.get('<base>'), fetched ?? stated) ?? fetched ?? stated;
  const product = (key: string) => tags.get(`product:${key}`) ?? tags.get(`og:${key}`) ?? tags.get(`og:product:${key}`);
  const price = product('price:amount') ?? product('price');
  return {
    addresses: [fetched, stated].filter((address) => address !== undefined),
    base,
    title: tags.get('<title>'),
    language: tags.get('<lang>') ?? tags.get('og:locale') ?? '',
    kind: tags.get('og:type')?.toLowerCase() ?? '',
    openGraph: {
      source: 'open-graph',
      fields: {
        name: tags.get('og:title'),
        sku: product('retailer_item_id') ?? product('sku') ?? product('retailer_part_no'),
        gtin: toGtin(product('gtin') ?? product('ean') ?? product('upc') ?? product('isbn')),
        mpn: product('mfr_part_no'),
        brand: product('brand'),
        price: toAmount(product('sale_price:amount')) ?? toAmount(price),
        listPrice: toAmount(product('original_price:amount') ?? product('price:standard_amount') ?? price),
        currency:
          currencyCode(product('price:currency') ?? product('sale_price:currency')) ?? parsePrice(price ?? '').currency,
        availability: toAvailability(product('availability')),
        image: toUrl(tags.get('og:image') ?? tags.get('og:image:secure_url'), base)?.href,
      },
    },
  };
}
