/** Each product's offers across shops. */
import { recordRows } from '../../archive/rows.ts';
import type { Backend } from '../../backends/ports.ts';
import { groupBy } from '../../collections.ts';
import { type RecordRow, shopOf, type Value } from '../../pipeline/records.ts';
import { openReader, rowsOf } from '../../reader/run-reader.ts';
import { runsOf } from '../../reader/runs.ts';
import type { Run } from '../../run/run.ts';
import { gtinOf, partNumberOf } from './identifiers.ts';

export interface ShopOffer {
  url: string;
  price: number | null;
  currency: string | null;
  availability: string | null;
  /** 1 for the cheapest in its currency. Null without a price or a currency. */
  rank: number | null;
  shop: string;
  name: string | null;
  variant: string | null;
  sku: string | null;
  /** When the shop last showed it. */
  lastSeen: string;
  /** The run did not see it, so its values are an earlier run's. */
  stale?: true;
}

export interface ComparedProduct {
  gtin: string | null;
  name: string | null;
  brand: string | null;
  mpn: string | null;
  /** By currency, the commonest first, and in each the cheapest first. */
  offers: ShopOffer[];
}

export interface PriceComparison {
  /** Those that most shops have come first. */
  products: ComparedProduct[];
  /** How many records have neither a GTIN nor a brand and an MPN. */
  unidentified: number;
}

const textOf = (value: Value | undefined): string | null =>
  value === undefined || value === null ? null : String(value);
const inOrder = (a: string | null, b: string | null): number => (a ?? '').localeCompare(b ?? '', 'en');

const offerOf = (row: RecordRow): ShopOffer => ({
  url: row.url,
  price: typeof row.price === 'number' ? row.price : null,
  currency: textOf(row.currency),
  availability: textOf(row.availability),
  rank: null,
  shop: shopOf(row.url),
  name: textOf(row.name),
  variant: textOf(row.variant),
  sku: textOf(row.sku),
  lastSeen: String(row.lastSeen),
  ...(row.stale === true && { stale: true }),
});

function ranked(offers: ShopOffer[]): ShopOffer[] {
  const [priced, others] = [true, false].map((wanted) =>
    offers.filter(({ price, currency }) => (price !== null && currency !== null) === wanted),
  );
  const groups = [...groupBy(priced!, ({ currency }) => currency).values()];
  groups.sort((a, b) => b.length - a.length || inOrder(a[0]!.currency, b[0]!.currency));
  for (const group of groups) {
    group.sort((a, b) => a.price! - b.price! || inOrder(a.url, b.url));
    for (const [at, offer] of group.entries())
      offer.rank = group[at - 1]?.price === offer.price ? group[at - 1]!.rank : at + 1;
  }
  return [...groups.flat(), ...others!.sort((a, b) => inOrder(a.url, b.url))];
}

function productOf(rows: RecordRow[]): ComparedProduct {
  const first = (field: string): string | null => textOf(rows.find((row) => row[field])?.[field]);
  const gtin = rows.map(({ gtin }) => gtinOf(gtin)).find(Boolean) ?? null;
  return { gtin, name: first('name'), brand: first('brand'), mpn: first('mpn'), offers: ranked(rows.map(offerOf)) };
}

/**
 * Records with different GTINs are never joined. A part number that stands for several GTINs, or for several records of
 * one page, names a whole range, so it joins only variants that are called the same.
 */
export function compareRecords(records: RecordRow[]): PriceComparison {
  const parts = new Map<string | undefined, { gtin?: string; isRange: boolean }>();
  for (const [part, rows] of groupBy(records, partNumberOf)) {
    const gtins = [...new Set(rows.flatMap(({ gtin }) => gtinOf(gtin) ?? []))];
    parts.set(part, {
      gtin: gtins[0],
      isRange: gtins.length > 1 || new Set(rows.map(({ url }) => url)).size < rows.length,
    });
  }
  const groups = groupBy(records, (row) => {
    const [gtin, part] = [gtinOf(row.gtin), partNumberOf(row)];
    if (gtin ?? !part) return gtin;
    const known = parts.get(part)!;
    return known.isRange ? `${part} ${textOf(row.variant)?.toUpperCase() ?? row.key}` : (known.gtin ?? part);
  });
  const unidentified = groups.get(undefined)?.length ?? 0;
  groups.delete(undefined);
  const products = [...groups.values()].map((rows) => ({
    product: productOf(rows),
    shops: new Set(rows.map(({ url }) => shopOf(url))).size,
  }));
  products.sort((a, b) => b.shops - a.shops || inOrder(a.product.name, b.product.name));
  return { products: products.map(({ product }) => product), unidentified };
}

/** Takes each job's latest run. One that is unfinished lacks the pages that it has yet to reach, so the one before is read. */
export async function compareJobs(backend: Backend, latest: Run[]): Promise<PriceComparison> {
  const records = new Map<string, RecordRow>();
  for (const run of latest) {
    const finished = (await runsOf(backend, run.job)).findLast(({ state }) => state === 'FINISHED') ?? run;
    for await (const row of rowsOf(await openReader(backend, finished), recordRows)) {
      const { key, url, type, gtin, brand, mpn, name, variant, sku, price, currency, availability, lastSeen } = row;
      const isNewer = String(lastSeen) >= String(records.get(key)?.lastSeen ?? '');
      const offer = { key, url, type, gtin, brand, mpn, name, variant, sku, price, currency, availability, lastSeen };
      const stale = Date.parse(String(lastSeen)) < finished.startedAt;
      if (isNewer && (price ?? gtin ?? mpn ?? sku) !== undefined) records.set(key, { ...offer, stale } as RecordRow);
    }
  }
  return compareRecords([...records.values()].sort((a, b) => inOrder(a.key, b.key)));
}
