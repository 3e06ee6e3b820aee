import { load } from 'cheerio/slim';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { extractProducts } from '../../lib/products/index.ts';
import { extract, ld, offer, product, script } from './pages.ts';

it('reads a product under 300,000 nested elements', () => {
  // Built by hand, since HTML parsers are themselves slow at this depth.
  const $ = load(ld(product()));
  const root = $.root()[0];
  for (let depth = 0; depth < 300_000; depth++) {
    root.children = [{ type: 'tag', name: 'div', attribs: {}, children: root.children }];
  }
  expect(extractProducts($, undefined)).toMatchObject([{ price: 20 }]);
}, 30_000);

it.each([
  ['deep JSON', script('['.repeat(100_000) + ']'.repeat(100_000))],
  ['deep broken JSON', script('{"a":'.repeat(9000))],
  ['a long run of quotes and spaces', script(`{"a":"${'" '.repeat(50_000)}${' '.repeat(100_000)}`)],
  [
    'deep data for a script',
    `<script type="application/json">${'{"sku":'.repeat(100_000)}1${'}'.repeat(100_000)}</script>`,
  ],
  ['long numbers', `<p>€${'1,'.repeat(100_000)}</p>`],
])('reads a product beside %s', (_kind, html) => {
  expect(extract(html + ld(product()))).toMatchObject([{ price: 20 }]);
});

it('reads things that refer to themselves', () => {
  const self = { '@id': '#p' };
  const json = product({
    ...self,
    brand: self,
    image: self,
    isVariantOf: self,
    offers: offer(20, { itemOffered: self, offers: self }),
  });
  expect(extract(ld(json))).toMatchObject([{ price: 20 }]);
});

it('gives at most 1,000 variants', () => {
  const hasVariant = Array.from({ length: 5000 }, (_, sku) => product({ sku }));
  expect(extract(ld({ '@type': 'ProductGroup', name: 'Kettle', hasVariant }))).toHaveLength(1000);
});

it('gives well-formed records whatever JSON stands in a property', () => {
  const value = fc.jsonValue({ maxDepth: 2 });
  const offers = fc.oneof(
    value,
    fc.record({ price: value, priceSpecification: value, availability: value, url: value }),
  );
  const json = fc.record({ '@id': value, name: value, sku: value, image: value, hasVariant: value, offers });
  const property = fc.property(json, (fields) => {
    for (const { price = 1, sources, type: _type, ...texts } of extract(ld(product(fields)))) {
      expect(price).toBeGreaterThan(0);
      for (const [field, text] of Object.entries(texts))
        expect([typeof text, field in sources]).toEqual(['string', true]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
