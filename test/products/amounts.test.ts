import { describe, expect, it } from 'vitest';
import { BUY, extract, ld, offer, product } from './pages.ts';

const page = (body, lang = 'en-GB') => `<html lang="${lang}"><title>Kettle</title><main><h1>Kettle</h1>${body}</main>`;
const tag = (text) => `<p class="price">${text}</p>`;
const table = (...rows) =>
  `<table>${rows.map((cells, at) => `<tr>${cells.map((cell) => (at ? `<td>${cell}</td>` : `<th>${cell}</th>`)).join('')}</tr>`).join('')}</table>`;

it.each([
  ['en-GB', '£12.345', 12.345, 'GBP'],
  ['en-US', '$1.235', 1.235, 'USD'],
  ['de', '1,799 €', 1.799, 'EUR'],
  ['de', '1.799 €', 1799, 'EUR'],
  ['en', '€1.299', 1299, 'EUR'],
  ['es-CL', '$1.235', 1235, undefined],
  ['en-US', '$35.00 <span>AUD</span>', 35, 'AUD'],
  ['en-US', 'NZD $35.00', 35, 'NZD'],
  ['en-US', '$350 MXN', 350, 'MXN'],
  ['da', '99 kr SEK', 99, 'SEK'],
  ['en-US', '$35.00 (EUR 32.00)', 35, 'USD'],
  ['en-US', '$35.00 NEW', 35, 'USD'],
  ['en-GB', '2XL 42 £28.00', 28, 'GBP'],
])('reads the notation of %s in %s', (lang, text, price, currency) => {
  const [record] = extract(page(tag(text) + BUY, lang));
  expect([record.price, record.currency]).toEqual([price, currency]);
});

it.each([
  ['tax in brackets', tag('£10.00 (£12.00 inc. VAT)'), 12],
  ['tax before the amount', tag('500円(税込550円)'), 550],
  ['tax under a label', tag('10,00 €') + tag('inkl. MwSt.: 11,90 €'), 11.9],
  ['the net price in brackets', tag('3,300円（税抜3,000円）'), 3300],
  ['a note on tax after the former price', tag('€41.30') + tag('€49.10 VAT included') + '<p>Steel. '.repeat(30), 41.3],
  ['a price by the capsule', tag('0,35 € / Kapsel') + tag('10,50 €'), 10.5],
  ['a price by the sheet and one by the pack', tag('£0.02 per sheet') + tag('£4.00 per pack'), 4],
  ['a price by the night alone', tag('£80 per night'), 80],
  ['a price by the piece, and a fee', tag('£8.00 per piece') + '<p>Gift box for your order £20.00</p>', 8],
  [
    'quantities in rows',
    table(['Qty', 'Price'], ['50-99', tag('£1.10')], ['10-49', tag('£1.60')], ['1-9', tag('£2.00')]),
    2,
  ],
  ['bare quantities', table(['Menge', 'Preis'], ['100', tag('1,10 €')], ['25', tag('1,60 €')]), 1.6],
  ['quantities in columns', table(['Quantity', '100+', '1+'], ['Price', tag('£1.10'), tag('£2.00')]), 2],
  ['quantities in words', tag('ab 10 Stück 1,60 €') + tag('2,00 €'), 2],
  ['a bulk offer', tag('Buy 10 for £1.60 each') + tag('£2.00'), 2],
  ['sizes in rows', table(['Size', 'Price'], ['40-42', tag('£10.00')], ['36-38', tag('£12.00')]), 10],
  ['a code on the line above', '<p>SKU: K-100</p>' + tag('€15'), 15],
  ['a trade-in credit', tag('Get up to £700 trade-in credit') + tag('£999'), 999],
])('finds what one costs beside %s', (_kind, body, price) => {
  expect(extract(page(body + BUY))).toMatchObject([{ price }]);
});

it("corrects markup that states the largest order's price", () => {
  const tiers = table(['Quantity', 'Price'], ['100+', tag('€1.10')], ['1+', tag('€2.00')]);
  expect(extract(page(ld(product({ offers: offer(1.1) })) + tiers + BUY))).toMatchObject([{ price: 2 }]);
});

it('gives a free product no price, though it sells extras', () => {
  const markup = ld(product({ offers: offer(0) }));
  const extras = `<p>Soundtrack</p>${tag('€8.19')}${BUY}`;
  expect(extract(page(markup + tag('Free') + extras))[0].price).toBeUndefined();
  expect(extract(page(markup + extras))[0].price).toBe(8.19);
});

describe('a list of choices', () => {
  const select = (name, ...options) =>
    `<select name="${name}">${options.map((text) => `<option>${text}</option>`).join('')}</select>`;
  const brief = (body) =>
    extract(page(body + BUY)).map(({ sku, variant, price, availability }) => [sku ?? variant, price, availability]);

  it('gives a variant for each priced option', () => {
    expect(brief(tag('£4.00') + select('size', 'Choose', '2XL – £4.00', '42 (£7.00)', 'Tall - Sold out'))).toEqual([
      ['2XL', 4, 'InStock'],
      ['42', 7, 'InStock'],
      ['Tall', undefined, 'OutOfStock'],
    ]);
  });

  it('may be radio buttons, and all the prices that the page has', () => {
    const radios = `<label><input type=radio name=s>1 l <span class=price>£4.00</span></label>
      <input type=radio name=s id=b disabled><label for=b>2 l <span class=price>£7.00</span></label>`;
    expect(brief(radios)).toEqual([
      ['1 l', 4, 'InStock'],
      ['2 l', 7, 'OutOfStock'],
    ]);
  });

  it("follows the product's own record if that has a code", () => {
    const records = brief(`<p>SKU: K-100</p>${tag('£4.00')}${select('size', 'S - £4.00', 'L - £7.00')}`);
    expect(records.map(([name]) => name)).toEqual(['K-100', 'S', 'L']);
  });

  it.each([
    ['surcharges', select('size', 'S (+£4.00)', 'L (+£7.00)')],
    ['extras', select('extra', 'Box - £1.00', 'Card - £2.00')],
    ['quantities', select('qty', '1 - £4.00', '2 - £8.00')],
    ['terms of sale', select('how', 'One-time purchase £4.00', 'Subscribe £3.60')],
  ])('of %s gives none', (_kind, list) => {
    expect(brief(tag('£4.00') + list)).toEqual([[undefined, 4, 'InStock']]);
  });
});
