/** The JSON that a shop's own scripts draw a product from. It follows no vocabulary, so it is trusted least. */
import { currencyCode } from './currency.ts';
import type { PageLayout } from './layout.ts';
import { likeness } from './likeness.ts';
import { lineage } from './outline.ts';
import type { ProductFields } from './record.ts';
import { toAmount, toAvailability, toGtin } from './values.ts';
import { MAX_VARIANTS } from './variants.ts';
import type { PriceTag } from './price-tag.ts';

type Json = Record<string, unknown>;

const MAX_CHARACTERS = 2_000_000;
const MAX_OBJECTS = 20_000;
const SAME_NAME = 0.9;
/** Those that name what a buyer pays come first. */
const PRICE_KEYS = ['display_price', 'salePrice', 'sale_price', 'finalPrice', 'currentPrice', 'price'];
const LIST_PRICE_KEYS = ['compare_at_price', 'compareAtPrice', 'display_regular_price', 'regular_price', 'listPrice'];
const STOCK_KEYS = ['available', 'availableForSale', 'is_in_stock', 'inStock', 'in_stock', 'isInStock', 'availability'];

const isObject = (value: unknown): value is Json => typeof value === 'object' && value !== null;
const firstOf = (object: Json, keys: string[]): unknown =>
  keys.map((key) => object[key]).find((value) => value != null);
const textIn = (value: unknown): string | undefined =>
  (typeof value === 'string' || typeof value === 'number' ? String(value).slice(0, 200).trim() : '') || undefined;

function parsed(code: string | undefined): unknown {
  if (!code || code.length > MAX_CHARACTERS || !code.includes('"sku"')) return undefined;
  try {
    return JSON.parse(code);
  } catch {
    return undefined;
  }
}

/** A product's variants, from a plain list or a GraphQL connection. A product without any is its own. */
function variantsOf(product: Json): Json[] {
  const held = product.variants ?? product.variations;
  const list = isObject(held) && !Array.isArray(held) ? (held.nodes ?? held.edges) : held;
  const variants = Array.isArray(list) ? list.slice(0, MAX_VARIANTS).filter(isObject) : [];
  const coded = variants.map((entry) => (isObject(entry.node) ? entry.node : entry)).filter(({ sku }) => textIn(sku));
  return coded.length > 0 ? coded : [product].filter(({ sku }) => textIn(sku));
}

/** The outermost object that is called what the page is. */
function findNamed(roots: unknown[], names: string[]): Json[] | undefined {
  const objects = roots.filter(isObject);
  for (const object of objects) {
    const name = textIn(object.title ?? object.name);
    const variants = name ? variantsOf(object) : [];
    if (name && variants.length > 0 && names.some((own) => likeness(own, name) >= SAME_NAME)) return variants;
    for (const value of Object.values(object)) if (isObject(value) && objects.length < MAX_OBJECTS) objects.push(value);
  }
  return undefined;
}

/** A list in an attribute of the buy form needs no name. */
function findInForm({ buttons: [button] }: PageLayout): Json[] | undefined {
  const form = button && lineage(button.box, 8).find(({ tag }) => tag === 'form');
  const variants = Object.values(form?.attributes ?? {})
    .map(parsed)
    .find(Array.isArray);
  return variants && variantsOf({ variants });
}

function writtenPrice(variant: Json, keys: string[]): { written?: string; currency?: string } {
  const price = firstOf(variant, keys);
  const holder = isObject(price) ? price : variant;
  return {
    written: textIn(isObject(price) ? (price.amount ?? price.value) : price),
    currency: currencyCode(textIn(holder.currencyCode ?? holder.currency)),
  };
}

/** Scripts hold prices in cents as often as not. What the page shows settles it, or else a decimal point. */
function divisorOf(written: string[], tags: PriceTag[]): number | undefined {
  const shown = new Set(tags.filter(({ role, score }) => role === 'current' && score > 0).map(({ amount }) => amount));
  if (shown.size === 0) return written.some((price) => /\.\d/.test(price)) ? 1 : undefined;
  return [1, 100].find((divisor) => written.some((price) => shown.has((toAmount(price) ?? 0) / divisor)));
}

/** Shopify has a title for it, and WooCommerce the attributes that it is chosen by. */
function labelOf({ title, attributes }: Json): string | undefined {
  const chosen = isObject(attributes) ? Object.values(attributes).flatMap((value) => textIn(value) ?? []) : [];
  return textIn(title) ?? textIn(chosen.join(' / '));
}

function availabilityOf(variant: Json): string | undefined {
  const stock = firstOf(variant, STOCK_KEYS);
  if (typeof stock === 'boolean') return stock ? 'InStock' : 'OutOfStock';
  return toAvailability(textIn(stock));
}

/** The page's own product or its variants, each with a SKU of its own. `names` are what the page is called. */
export function readScriptData(page: PageLayout, names: string[], tags: PriceTag[]): ProductFields[] {
  const scripts = page.scripts.filter(({ box }) => box.attributes.type === 'application/json');
  const variants =
    findInForm(page) ??
    findNamed(
      scripts.map(({ code }) => parsed(code)),
      names,
    ) ??
    [];
  if (new Set(variants.map(({ sku }) => textIn(sku))).size < variants.length) return [];
  const prices = variants.map((variant) => writtenPrice(variant, PRICE_KEYS));
  const divisor = divisorOf(
    prices.flatMap(({ written }) => written ?? []),
    tags,
  );
  return variants.map((variant, at) => {
    const amount = toAmount(prices[at]?.written);
    const listed = toAmount(writtenPrice(variant, LIST_PRICE_KEYS).written);
    return {
      sku: textIn(variant.sku),
      gtin: toGtin(textIn(firstOf(variant, ['gtin', 'ean', 'barcode']))),
      price: amount && divisor && amount / divisor,
      listPrice: listed && divisor && listed / divisor,
      variant: variants.length > 1 ? labelOf(variant) : undefined,
      currency: prices[at]?.currency,
      availability: availabilityOf(variant),
    };
  });
}
