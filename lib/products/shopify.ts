/** Every Shopify theme hands its analytics the product's variants, priced in hundredths. */
import type { Outline } from './outline.ts';
import type { ProductFields } from './record.ts';
import { MAX_VARIANTS } from './variants.ts';

const META = /^var meta = (\{"product":.*\});\s*(?:\n|for\b|$)/;

export function readShopifyVariants({ scripts }: Outline): ProductFields[] {
  const code = scripts.find(({ code }) => code.includes('ShopifyAnalytics.meta.currency'))?.code ?? '';
  const currency = /meta\.currency = '([A-Z]{3})'/.exec(code)?.[1];
  const text = (value: unknown) => (typeof value === 'string' && value.slice(0, 200)) || undefined;
  try {
    const variants: Record<string, unknown>[] = JSON.parse(
      META.exec(code.slice(code.indexOf('var meta = ')))?.[1] ?? '',
    ).product.variants;
    return variants.slice(0, MAX_VARIANTS).map(({ sku, price, public_title: title }) => ({
      sku: text(sku),
      price: typeof price === 'number' && price > 0 ? price / 100 : undefined,
      currency,
      variant: variants.length > 1 ? text(title) : undefined,
    }));
  } catch {
    return [];
  }
}
