import { PRICE_NAMES } from './amounts.ts';
import { stringOf, thingsOf } from './thing.ts';
import { FREE } from './vocabulary.ts';
import { currencyCode } from './currency.ts';
import { likeness } from './likeness.ts';
import { shownListPrice } from './list-price.ts';
import { textOf } from './outline.ts';
import type { Evidence } from './evidence.ts';
import { ASSUMED_IN_STOCK, merge, shown, type Claim, type ProductFields, type Product } from './record.ts';
import { isBuyable, toGtin, toUrl } from './values.ts';
import type { Variant } from './variants.ts';
import { findFormCode, findPrintedAddressCode } from './visible-codes.ts';
import type { PriceTag } from './price-tag.ts';

/** Scores of a price tag: enough to fill a gap, and enough to overrule markup. */
const LIKELY = 2.5;
const CERTAIN = 6;

/** The record of a page with one product, from all that markup claims of it and all that the page shows. */
export function reconcile(variants: Variant[], evidence: Evidence): Product {
  const { page, head, codes, stock, scripted } = evidence;
  const claims: Claim[] = [...variants, head.openGraph];
  const stated = merge(claims);
  const tag = choosePriceTag(isFree(evidence) ? [] : evidence.tags, stated, [
    ...variants.flatMap(({ prices }) => prices),
    head.openGraph.fields.price,
  ]);
  const price = tag && !isRounded(stated.price, tag.amount) ? tag.amount : stated.price;
  const agreeing = [...variants.filter(({ prices }) => price && prices.includes(price)), head.openGraph].find(
    (claim) => claim !== head.openGraph || claim.fields.price === price,
  );
  const isOffered = price !== undefined && (tag ?? page.title) !== undefined;
  const isSkuHidden = stated.sku !== undefined && !page.text.includes(stated.sku);
  const isStockWrong = stock?.isPlain && isBuyable(stated.availability) === (stock.availability === 'OutOfStock');
  const printedSku = isSkuHidden ? (codes.sku ?? stated.sku) : (stated.sku ?? codes.sku);
  const twin = printedSku
    ? scripted.find(({ sku }) => sku === printedSku)
    : (scripted.find((variant) => variant.price === price) ?? scripted[0]);

  return merge([
    { source: agreeing?.source ?? 'page', fields: { price } },
    ...claims.map(({ source, fields: { listPrice = 0 } }) => ({
      source,
      fields: listPrice > (price ?? 0) ? { listPrice } : {},
    })),
    shown({ listPrice: shownListPrice(evidence.tags, price) }),
    shown({ sku: isSkuHidden ? codes.sku : undefined, availability: isStockWrong ? stock.availability : undefined }),
    ...variants,
    // An Open Graph title often carries the shop's name as well.
    shown({ name: nameOf(evidence), sku: stated.sources.sku ? undefined : codes.sku }),
    head.openGraph,
    { source: 'script', fields: twin ?? {} },
    ...variants.map(({ source, id }) => ({ source, fields: { sku: id } })),
    shown({
      sku:
        stated.sku ??
        codes.looseSku ??
        findFormCode(page, head.addresses) ??
        findPrintedAddressCode(page, head.addresses),
      gtin: toGtin(codes.gtin),
      mpn: codes.mpn,
      brand: codes.brand,
      currency: currencyOf(tag?.symbol, head.language),
      availability: stock?.availability,
      image: stated.image ?? findImage(evidence),
    }),
    ...(isOffered ? [ASSUMED_IN_STOCK] : []),
  ]);
}

/** A lesser heading that is neither in Open Graph's title nor much like it is a section's. */
function nameOf({ page, head }: Evidence): string | undefined {
  const [heading, stated] = [page.title && textOf(page, page.title), head.openGraph.fields.name];
  return heading && stated && page.title!.heading > 1 && !stated.includes(heading) && likeness(heading, stated) < 0.75
    ? undefined
    : heading;
}

/** Markup's zero mostly means "unknown". Where the page too says "Free", its amounts are those of extras. */
function isFree({ own, page, cards }: Evidence): boolean {
  const prices = own.things.flatMap((thing) => thingsOf(thing, 'offers')).map((offer) => stringOf(offer, ['price']));
  if (prices.length === 0 || !prices.every((price) => /^0(?:[.,]0+)?$/.test(price ?? ''))) return false;
  return page.phrases.some(
    ({ text, box }) =>
      FREE.test(text) &&
      PRICE_NAMES.test(box.names) &&
      !/shipping|delivery/.test(box.names) &&
      !page.settingOf(box).aside &&
      !cards.contain(box),
  );
}

/** The tag that shows what a buyer pays. None means that the page gives no reason to doubt the markup. */
function choosePriceTag(tags: PriceTag[], stated: ProductFields, prices: (number | undefined)[]): PriceTag | undefined {
  const comparable = tags.filter((tag) => {
    const code = currencyCode(tag.symbol);
    return !code || !stated.currency || stated.price === undefined || code === stated.currency;
  });
  const current = comparable.filter((tag) => tag.role === 'current');
  const best = current[0];
  if (!best || best.score < LIKELY) return undefined;
  if (stated.price === undefined) return best;

  const isStated = (tag: PriceTag) => prices.some((price) => isRounded(price, tag.amount));
  const confirming = current.find(isStated);
  const disowning = comparable.find((tag) => tag.role !== 'current' && isRounded(stated.price, tag.amount));
  if (disowning?.condition && !confirming) return best;
  if (disowning && disowning.score >= Math.max(best.score - 3, confirming?.score ?? 0)) return best;
  if (confirming) return confirming;
  // A separator read the wrong way, or a price stated in cents.
  const rescaled = current.find((tag) => [1000, 0.01].some((by) => isRounded((stated.price ?? 0) * by, tag.amount)));
  if (rescaled && rescaled.score >= best.score - 2 && rescaled.symbol) return rescaled;
  return best.score >= CERTAIN && best.symbol && !best.isBeforeTax ? best : undefined;
}

function isRounded(exact: number | undefined, rounded: number): boolean {
  return exact !== undefined && Math.abs(exact - rounded) < 0.0051;
}

const DOLLARS: Record<string, string> = { US: 'USD', CA: 'CAD', AU: 'AUD', NZ: 'NZD', SG: 'SGD', MX: 'MXN', TW: 'TWD' };
const CROWNS: Record<string, string> = { sv: 'SEK', da: 'DKK', nb: 'NOK', no: 'NOK', nn: 'NOK', is: 'ISK' };

/** The page's language tag settles a sign that several currencies share. */
export function currencyOf(symbol: string | undefined, tag: string): string | undefined {
  const [language = '', region = ''] = tag.toLowerCase().split(/[-_]/);
  if (symbol === '$') return DOLLARS[region.toUpperCase()];
  if (symbol?.toLowerCase() === 'kr') return Object.hasOwn(CROWNS, language) ? CROWNS[language] : undefined;
  if (symbol === '¥' || symbol === '￥') return language === 'ja' ? 'JPY' : language === 'zh' ? 'CNY' : undefined;
  return currencyCode(symbol);
}

/** The picture whose description is the product's title. */
function findImage({ page, head }: Evidence): string | undefined {
  const title = page.title && textOf(page, page.title);
  const image = title && page.boxes.find(({ tag, attributes }) => tag === 'img' && attributes.alt?.trim() === title);
  return image ? toUrl(image.attributes['data-src'] ?? image.attributes.src, head.base)?.href : undefined;
}
