import { readStrayMicrodata } from './inline-things.ts';
import { readMagentoVariants } from './magento.ts';
import { textOf } from './outline.ts';
import { isProduct } from './own-product.ts';
import type { Evidence } from './evidence.ts';
import { currencyOf, reconcile } from './reconcile.ts';
import { readOptions } from './options.ts';
import { ASSUMED_IN_STOCK, merge, shown, type Claim, type ProductFields, type Product } from './record.ts';
import { isBuyable } from './values.ts';
import { MAX_VARIANTS, readVariants, type Variant } from './variants.ts';

/** One record for each variant that any source describes. */
export function assemble(evidence: Evidence): Product[] {
  const { page, head, own, things } = evidence;
  const claims: Variant[] = [];
  for (const thing of own.things) {
    if (claims.length < MAX_VARIANTS) claims.push(...readVariants(thing, head.base));
  }
  const { variants, general } = sortByVariant(claims.slice(0, MAX_VARIANTS));
  if (variants.length <= 1) {
    const isScoped = things.some((thing) => thing.source === 'microdata' && isProduct(thing));
    const strays = isScoped ? [] : readVariants(readStrayMicrodata(page), head.base);
    const record = withLabel(withoutVariant(reconcile([...claims, ...strays], evidence)), claims);
    const siblings = siblingsOf(record, evidence);
    return siblings.length > 0 ? [record, ...siblings] : withOptions(record, evidence);
  }

  // The visible page shows one variant at a time, so it cannot correct the others.
  const common = [...general, shown({ name: page.title && textOf(page, page.title) }), head.openGraph].map(
    ({ source, fields: { name, brand, image, currency } }) => ({ source, fields: { name, brand, image, currency } }),
  );
  const selected = variants.filter((same) => same.some((variant) => isSelected(variant, head.addresses[0])));
  const isStockUntold =
    evidence.stock?.availability !== 'OutOfStock' && !claims.some(({ fields }) => fields.availability);
  const records = [...new Set([...(selected.length === 1 ? selected : []), ...variants])].map((same) => {
    const own = merge(same);
    const twin = evidence.scripted.find(({ sku, price }) => sku === own.sku && price === own.price);
    const scripted: Claim = {
      source: 'script',
      fields: { listPrice: twin?.listPrice, availability: twin?.availability },
    };
    const record = merge([...same, ...common, scripted, ...(isStockUntold && own.price ? [ASSUMED_IN_STOCK] : [])]);
    return record.sku && [record.sku, record.name].includes(record.variant) ? withoutVariant(record) : record;
  });
  return [...describeWhole(records, evidence), ...records];
}

const lent = (field: keyof ProductFields, from: Product | undefined): Claim => ({
  source: from?.sources[field] ?? 'page',
  fields: { [field]: from?.[field] },
});

/** The variants that only the page's scripts know of. */
function siblingsOf(record: Product, { scripted, page }: Evidence): Product[] {
  const common = (['name', 'brand', 'image', 'currency'] as const).map((field) => lent(field, record));
  return (scripted.length > 1 ? scripted : readMagentoVariants(page))
    .filter(({ sku, price }) => (sku === undefined || sku !== record.sku) && price !== undefined)
    .map((fields) => merge([{ source: 'script', fields }, ...common]));
}

/** The variants that only a list of choices prices. The product's own record leads if it has a code, which they lack. */
function withOptions(record: Product, { page, cards, tags, head, stock }: Evidence): Product[] {
  const options = readOptions(page, cards, tags, record.price);
  if (options.length === 0) return [record];
  const common = (['name', 'brand', 'image', 'currency', 'availability'] as const).map((field) => lent(field, record));
  const fallback = shown({ currency: currencyOf(tags[0]?.symbol, head.language), availability: stock?.availability });
  const variants = options.map((fields) => merge([shown(fields), ...common, fallback]));
  const hasOwnCode = (record.sku ?? record.gtin) !== undefined && !options.some(({ sku }) => sku && sku === record.sku);
  return hasOwnCode ? [record, ...variants] : variants;
}

/** A page that prints an article number which no variant has sells that article, in the variants' sizes or colours. */
function describeWhole(records: Product[], { codes: { sku } }: Evidence): Product[] {
  if (!sku || records.some((record) => [record.sku, record.gtin, record.mpn].includes(sku))) return [];
  const buyable = records.filter(({ availability }) => isBuyable(availability));
  const [cheapest] = (buyable.length > 0 ? buyable : records).toSorted(
    (a, b) => (a.price ?? Number.MAX_VALUE) - (b.price ?? Number.MAX_VALUE),
  );
  const looks = (['name', 'brand', 'image'] as const).map((field) => lent(field, records[0]));
  const terms = (['price', 'listPrice', 'currency', 'availability'] as const).map((field) => lent(field, cheapest));
  return [merge([shown({ sku }), ...looks, ...terms])];
}

/** The source that lists most variants says which there are. The others add to those, or speak of them all. */
function sortByVariant(claims: Variant[]): { variants: Variant[][]; general: Variant[] } {
  const bySource = new Map<string, Map<string, Variant[]>>();
  for (const claim of claims) {
    const key = keyOf(claim);
    if (key === undefined) continue;
    const byKey = bySource.get(claim.source) ?? new Map<string, Variant[]>();
    bySource.set(claim.source, byKey.set(key, []));
  }
  const byKey = [...bySource.values()].sort((a, b) => b.size - a.size)[0] ?? new Map<string, Variant[]>();
  const general: Variant[] = [];
  for (const claim of claims) (byKey.get(keyOf(claim) ?? '') ?? general).push(claim);

  const variants = [...byKey.values()];
  const priced = variants.filter((same) => same.some(({ fields }) => fields.price ?? fields.availability));
  // A review widget adds a copy of the product with a code of its own and no offer.
  return { variants: priced.length > 0 ? priced : variants, general };
}

function keyOf({ fields }: Variant): string | undefined {
  return fields.sku ?? fields.gtin ?? fields.variant;
}

/** Only the address selects: what a page shows first can change with stock, and the order of records should not. */
function isSelected({ url, fields }: Variant, address: URL | undefined): boolean {
  if (!address) return false;
  if ([...address.searchParams.values()].some((value) => value === fields.sku)) return true;
  if (url?.pathname !== address.pathname) return false;
  return [...url.searchParams].every(([key, value]) => address.searchParams.get(key) === value);
}

function withoutVariant({ variant: _variant, sources: { variant: _source, ...sources }, ...fields }: Product): Product {
  return { ...fields, sources };
}

/** The last variant that is left keeps its name, or it could not be told from those that went. */
function withLabel(record: Product, claims: Variant[]): Product {
  const named = claims.find(({ label }) => label && label.toLowerCase() !== record.name?.toLowerCase());
  return named ? { ...record, variant: named.label, sources: { ...record.sources, variant: named.source } } : record;
}
