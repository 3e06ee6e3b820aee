import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { load } from 'cheerio/slim';
import { expect, vi } from 'vitest';
import { readPages, score } from '../../bench/products.ts';
import { extractProducts } from '../../lib/products/index.ts';
import { parsePrice } from '../../lib/products/price.ts';
import { itWithShared, shared } from '../support/shared.ts';
import { extract } from './pages.ts';

vi.setConfig({ testTimeout: 120_000 });

itWithShared('data/products')('holds its F1 on real pages, with and without their URLs', () => {
  const answers = readPages(shared('data/products')).map(({ labels, html }) => {
    const $ = load(html);
    return [labels.url, undefined].map((url) => ({ labels, record: extractProducts($, url)[0] }));
  });
  const guess = score(answers.map(([{ labels }]) => ({ labels, record: { availability: 'InStock' } })));
  for (const way of [0, 1]) {
    const f1 = score(answers.map((pair) => pair[way]));
    expect(f1.price).toBeGreaterThanOrEqual(0.9);
    expect(f1.sku).toBeGreaterThanOrEqual(0.95);
    expect(f1.availability).toBeGreaterThan(guess.availability);
  }
});

itWithShared('data/wcxb')('takes at most one of the real category pages for a product', () => {
  const read = (name) => gunzipSync(readFileSync(shared(`data/wcxb/${name}.gz`))).toString();
  const categories = Object.entries(JSON.parse(read('ground-truth.json'))).filter(
    ([, { type }]) => type === 'collection',
  );
  const mistaken = categories.filter(([id, { url }]) => extract(read(`${id}.html`), url).length > 0);
  expect(categories).toHaveLength(91);
  expect(mistaken.length).toBeLessThanOrEqual(1);
});

itWithShared('data/prices')('reads 98% of real price strings', () => {
  const rows = JSON.parse(readFileSync(shared('data/prices/prices.json'), 'utf8'));
  const right = rows.filter(({ text, currencyHint, decimalSeparator, amount, currency }) => {
    const price = parsePrice(text ?? '', { currencyHint: currencyHint ?? undefined, decimalSeparator });
    return (price.amount ?? null) === amount && (price.symbol ?? null) === currency;
  });
  expect(right.length / rows.length).toBeGreaterThanOrEqual(0.98);
});

for (const file of ['cases/products.mjs', 'cases/offers.mjs', 'cases/offers-2.mjs']) {
  itWithShared(file)(`reads the pages of ${file}, which other extractors are reported to misread`, async () => {
    const { cases } = await import(shared(file));
    for (const [name, { html, records }] of Object.entries(cases)) {
      const found = extract(html).map((record) => ({ price: undefined, ...record }));
      expect.soft(found, name).toMatchObject(records);
    }
  });
}
