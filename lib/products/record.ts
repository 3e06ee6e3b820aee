/** `assumed` is the `InStock` of a page that has a price, and neither a word on stock nor a working buy button. */
export type FieldSource = 'json-ld' | 'microdata' | 'rdfa' | 'open-graph' | 'page' | 'script' | 'assumed';

export interface ProductFields {
  name?: string;
  sku?: string;
  gtin?: string;
  mpn?: string;
  brand?: string;
  price?: number;
  /** The higher price that it is reduced from. */
  listPrice?: number;
  /** An ISO 4217 code. */
  currency?: string;
  /** A schema.org name: InStock, OutOfStock, PreOrder… */
  availability?: string;
  /** An absolute URL. */
  image?: string;
  /** What tells a variant from the others. */
  variant?: string;
}

export interface Product extends ProductFields {
  type: 'product';
  sources: Partial<Record<keyof ProductFields, FieldSource>>;
}

/** What one source says of one product. */
export interface Claim {
  source: FieldSource;
  fields: ProductFields;
}

export const FIELDS = [
  'name',
  'sku',
  'gtin',
  'mpn',
  'brand',
  'price',
  'currency',
  'availability',
  'image',
  'variant',
  'listPrice',
] as const satisfies (keyof ProductFields)[];

export const shown = (fields: ProductFields): Claim => ({ source: 'page', fields });

export const ASSUMED_IN_STOCK: Claim = { source: 'assumed', fields: { availability: 'InStock' } };

/** Takes each field from the first claim that has it. */
export function merge(claims: Claim[]): Product {
  const fields: ProductFields = {};
  const sources: Product['sources'] = {};
  for (const field of FIELDS) {
    const claim = claims.find(({ fields }) => fields[field] !== undefined);
    if (!claim) continue;
    Object.assign(fields, { [field]: claim.fields[field] });
    sources[field] = claim.source;
  }
  return { type: 'product', ...fields, sources };
}
