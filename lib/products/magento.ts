/** The variants of a Magento configurable product, which its page lists only in `jsonConfig`, for its own script. */
import type { PageLayout } from './layout.ts';
import type { ProductFields } from './record.ts';
import { toAmount } from './values.ts';
import { MAX_VARIANTS } from './variants.ts';

type Json = Record<string, unknown>;

const MAX_CHARACTERS = 2_000_000;
const MAX_OBJECTS = 2000;

/** PHP writes an empty map as a list, and a shop's plug-ins write anything. */
const objectOf = (value: unknown): Json => (typeof value === 'object' && value !== null ? (value as Json) : {});
const entriesOf = (value: unknown): Json[] => Object.values(objectOf(value)).map(objectOf);
const idsIn = (list: unknown): string[] => Object.values(objectOf(list)).map(String);
const textOf = (value: unknown): string | undefined =>
  typeof value === 'string' || typeof value === 'number' ? String(value).slice(0, 200).trim() || undefined : undefined;

/** The JSON object that begins a text. */
function leadingObject(code: string): string {
  let depth = 0;
  for (const { 0: token, index } of code.matchAll(/"(?:[^"\\]|\\.)*"|[{}]/g)) {
    if (token === '{') depth++;
    else if (token === '}' && --depth === 0) return code.slice(0, index + 1);
  }
  return '';
}

/** Luma has it in a script of JSON, and Hyvä as an argument in a script of code. */
function configIn(code: string): Json | undefined {
  if (code.length > MAX_CHARACTERS || !code.includes('"optionPrices"')) return undefined;
  const start = code.search(/^\s*\{|\{\s*"attributes"/);
  try {
    const objects = [objectOf(JSON.parse(leadingObject(code.slice(start))))];
    for (const object of objects) {
      if ('optionPrices' in object) return object;
      if (objects.length < MAX_OBJECTS) objects.push(...entriesOf(object).slice(0, MAX_OBJECTS));
    }
  } catch {
    // Code that only mentions the key holds no variants.
  }
  return undefined;
}

/** Related products on the page have configurations too. The buy form names the page's own. */
function ownConfig(page: PageLayout): Json | undefined {
  const found = page.scripts.flatMap(({ box, code }) => {
    const config = configIn(code);
    return config ? { config, box } : [];
  });
  if (found.length === 0) return undefined;
  const id = page.boxes.find((box) => box.attributes.name === 'product' && !page.settingOf(box).aside)?.attributes
    .value;
  const isOwn = ({ config, box }: (typeof found)[number]): boolean =>
    id && config.productId ? textOf(config.productId) === id : !page.settingOf(box).aside;
  return found.find(isOwn)?.config;
}

/** A shop that shows sold-out options names the others in `salable`. Any other leaves them out of its options. */
function idsInStock({ attributes, salable, canDisplayShowOutOfStockStatus }: Json): Set<string> {
  const lists = entriesOf(salable).flatMap((byOption) => Object.values(byOption));
  if (lists.length > 0 || canDisplayShowOutOfStockStatus === true) return new Set(lists.flatMap(idsIn));
  return new Set(
    entriesOf(attributes).flatMap(({ options }) => entriesOf(options).flatMap(({ products }) => idsIn(products))),
  );
}

export function readMagentoVariants(page: PageLayout): ProductFields[] {
  const config = ownConfig(page);
  if (!config) return [];
  const attributes = Object.entries(objectOf(config.attributes))
    .map(([key, value]): Json => ({ id: key, ...objectOf(value) }))
    .sort((a, b) => Number(a.position ?? 0) - Number(b.position ?? 0));
  const inStock = idsInStock(config);

  function labelOf(id: string): string {
    const chosen = objectOf(objectOf(config!.index)[id]);
    const labels = attributes.map(({ id: attribute, options }) => {
      const choice = textOf(chosen[String(attribute)]);
      return textOf(
        entriesOf(options).find((option) =>
          choice ? textOf(option.id) === choice : idsIn(option.products).includes(id),
        )?.label,
      );
    });
    return labels.filter(Boolean).join(' / ') || id;
  }

  return Object.entries(objectOf(config.optionPrices))
    .slice(0, MAX_VARIANTS)
    .map(([id, prices]) => {
      const amount = (name: string): number | undefined => toAmount(textOf(objectOf(objectOf(prices)[name]).amount));
      // Prices with tax are worked out to more places than the page shows.
      const [price, listPrice] = [amount('finalPrice'), amount('oldPrice')].map(
        (exact) => exact && Number(exact.toFixed(2)),
      );
      const sku = textOf(objectOf(config.sku ?? config.skus)[id]);
      return { sku, variant: labelOf(id), price, listPrice, availability: inStock.has(id) ? 'InStock' : 'OutOfStock' };
    });
}
