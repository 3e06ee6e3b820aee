import { readOffers, type Offer } from './offers.ts';
import type { Claim, ProductFields } from './record.ts';
import { stringOf, thingsOf, type Thing } from './thing.ts';
import { isBuyable, toGtin, toUrl } from './values.ts';
import { TERMS_OF_SALE } from './vocabulary.ts';

/** What markup says of one thing that can be bought. */
export interface Variant extends Claim {
  /** Every price stated for it, for the visible page to choose among. */
  prices: number[];
  url: URL | undefined;
  /** The shop's `productID`, which serves where there is no SKU. */
  id: string | undefined;
  /** What it is called, if it has no code of its own and so only that would tell it from other variants. */
  label: string | undefined;
}

export const MAX_VARIANTS = 1000;
const TRAITS = ['color', 'size', 'material', 'pattern'];

/** One variant for each member of a group, or each offer with its own identity; else one for the product. */
export function readVariants(product: Thing, base: URL | undefined): Variant[] {
  const members = thingsOf(product, 'hasvariant', 'model').filter(
    (member) => member.properties.has('offers') || member.owner?.property !== 'model',
  );
  if (members.length === 0) return split(product, thingsOf(product, 'isvariantof')[0], base);
  const variants: Variant[] = [];
  for (const member of new Set(members)) {
    if (variants.length < MAX_VARIANTS) variants.push(...split(member, product, base));
  }
  return variants;
}

function split(product: Thing, group: Thing | undefined, base: URL | undefined): Variant[] {
  const own = describe(product, base);
  const { name, brand, image } = group ? describe(group, base) : own;
  const shared = { ...defined({ name, brand, image }), ...own };
  const offers = readOffers(
    group && !product.properties.has('offers') && !product.properties.has('price') ? group : product,
  );

  const byIdentity = new Map<string | undefined, Offer[]>();
  for (const offer of offers) {
    const identity = identityOf(offer.thing);
    const same = byIdentity.get(identity) ?? [];
    same.push(offer);
    byIdentity.set(identity, same);
  }
  if (byIdentity.size > 2) byIdentity.delete(undefined);
  const isSplit = byIdentity.size > 1 && !byIdentity.has(undefined);

  return (isSplit ? [...byIdentity] : [[undefined, offers] as const]).map(([identity, alike]) => {
    const ranked = rank(alike);
    const offer = ranked[0];
    const item = offer && (thingsOf(offer.thing, 'itemoffered')[0] ?? offer.thing);
    const stated = offer && item ? { ...describe(item, base), ...describe(offer.thing, base) } : {};
    const codes = defined({ sku: stated.sku, gtin: stated.gtin, mpn: stated.mpn, image: stated.image });
    const fields: ProductFields = isSplit
      ? { ...shared, sku: undefined, gtin: undefined, ...codes, variant: stated.name ?? identity }
      : { ...codes, ...shared, variant: traitsOf(product) ?? (group && own.name) };
    const isMember = group !== undefined && !fields.sku && !fields.gtin;
    const isNamed = offer !== undefined && stated.name !== undefined && !stated.sku && !stated.gtin;
    const offerName = isNamed && identityOf(offer.thing) && !TERMS_OF_SALE.test(stated.name!) ? stated.name : undefined;
    return {
      source: product.source,
      label: (isMember ? fields.variant : undefined) ?? offerName,
      fields: {
        ...fields,
        price: offer?.prices[0],
        listPrice: offer?.listPrice,
        currency: offer?.currency,
        availability: offer?.availability,
      },
      prices: ranked
        .filter((other) => other.currency === offer?.currency && isRestricted(other) === isRestricted(offer!))
        .flatMap(({ prices }) => prices),
      url: toUrl((offer && stringOf(offer.thing, ['url'])) ?? stringOf(product, ['url']), base),
      id: stringOf(product, ['productid', 'identifier'])?.replace(/^(?:sku|id|isbn|upc|mpn): ?/i, ''),
    };
  });
}

/** Offers that differ in none of these are sellers, or currencies, of one variant. */
function identityOf(offer: Thing): string | undefined {
  const item = thingsOf(offer, 'itemoffered')[0] ?? offer;
  const chosen = /[?&](?:variant|variation_id|sku)=([^&#]+)/.exec(stringOf(offer, ['url']) ?? '')?.[1];
  const name = offer.properties.has('seller') || item.properties.has('offers') ? undefined : stringOf(item, ['name']);
  return stringOf(offer, ['sku']) ?? stringOf(item, ['sku']) ?? gtinOf(item) ?? chosen ?? name;
}

/** It is for a used one, or for members only. */
function isRestricted({ thing }: Offer): boolean {
  const condition = [thing, ...thingsOf(thing, 'itemoffered')]
    .map((holder) => stringOf(holder, ['itemcondition']))
    .join();
  return /used|refurbished|damaged/i.test(condition) || thing.properties.has('validformembertier');
}

/** Priced before unpriced, new and for anyone before the others, in stock before not, and then the cheapest in the first currency. */
function rank(offers: readonly Offer[]): Offer[] {
  const currency = offers.find((offer) => offer.prices.length > 0)?.currency;
  const demerit = (offer: Offer) =>
    (offer.prices.length === 0 ? 8 : 0) +
    (offer.currency === currency ? 0 : 4) +
    (isRestricted(offer) ? 2 : 0) +
    (isBuyable(offer.availability) ? 0 : 1);
  return offers.toSorted((a, b) => demerit(a) - demerit(b) || (a.prices[0] ?? 0) - (b.prices[0] ?? 0));
}

function describe(thing: Thing, base: URL | undefined): ProductFields {
  return defined({
    name: stringOf(thing, ['name'], ['name']),
    sku: stringOf(thing, ['sku'])?.replace(/^sku(?: ?[:#] ?| )/i, ''),
    gtin: gtinOf(thing),
    mpn: stringOf(thing, ['mpn']),
    brand: stringOf(thing, ['brand', 'manufacturer'], ['name']),
    image: toUrl(stringOf(thing, ['image'], ['contenturl', 'url', '@id']), base)?.href,
  });
}

function gtinOf(thing: Thing): string | undefined {
  const properties = ['gtin', 'gtin13', 'gtin14', 'gtin12', 'gtin8', 'ean', 'isbn'];
  return properties.map((property) => toGtin(stringOf(thing, [property]))).find(Boolean);
}

function traitsOf(thing: Thing): string | undefined {
  const traits = TRAITS.map((trait) => stringOf(thing, [trait], ['name']));
  return traits.filter(Boolean).join(' / ') || undefined;
}

function defined(fields: ProductFields): ProductFields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}
