import { expect, it } from 'vitest';
import { parsePrice } from '../../lib/products/price.ts';

it.each([
  ['1.234,50 €', { amount: 1234.5, symbol: '€', currency: 'EUR' }],
  ['1\u202f299,- Kč', { amount: 1299, symbol: 'Kč', currency: 'CZK' }],
  ["CHF 2'400.–", { amount: 2400, symbol: 'CHF', currency: 'CHF' }],
  ['₹1,23,456', { amount: 123456, symbol: '₹', currency: 'INR' }],
  ['Rs.450', { amount: 450, symbol: 'Rs' }],
  ['$12 CAD', { amount: 12, symbol: 'CAD', currency: 'CAD' }],
  ['20% off: $8', { amount: 8, symbol: '$' }],
  ['19€99', { amount: 19.99, symbol: '€', currency: 'EUR' }],
  ['١٢٫٥ ر.س', { amount: 12.5, symbol: 'ر.س', currency: 'SAR' }],
  ['KWD 12.500', { amount: 12.5, symbol: 'KWD', currency: 'KWD' }],
  ['0.125', { amount: 0.125 }],
  ['TRY ALL FORMS', {}],
])('reads %s', (text, price) => {
  expect(parsePrice(text)).toEqual(price);
});

it('follows hints', () => {
  expect(parsePrice('1.250', { decimalSeparator: '.', currencyHint: 'in £' })).toEqual({
    amount: 1.25,
    symbol: '£',
    currency: 'GBP',
  });
});

it.each([
  ['2XL – €26.00', 26],
  ['2XL – 26.00', 26],
  ['3XL: 19€99', 19.99],
  ['42 - 28,00 €', 28],
  ['38 - 59,00 €', 59],
  ['42 - 28,00', 28],
  ['9.5 - 89,00 €', 89],
  ['10 - $45', 45],
  ['Größe 38 - 59 €', 59],
  ['42 €28', 28],
  ['Size 42 € 28,00', 28],
  ['32/34 – 79,95 €', 79.95],
  ['0,75 l – 8,90 €', 8.9],
  ['1.50 m £4', 4],
  ['500ml 4.99', 4.99],
  ['128 GB: 1.099 €', 1099],
  ['iPhone 15 from $799', 799],
  ['Pack of 6 for £12', 12],
  ['2 x 4,50 €', 4.5],
  ['4.75 stars, $20', 20],
  ['4K TV $300', 300],
  ['$9.99 100 ml', 9.99],
  ['3個 1,200円', 1200],
  ['1 299 Kč', 1299],
])('passes over the size or count in %s', (text, amount) => {
  expect(parsePrice(text).amount).toBe(amount);
});

it.each([
  ['-$5.00', -5],
  ['$-5.00', -5],
  ['−5,00 €', -5],
  ['− 5,00 €', -5],
  ['–£3', -3],
  ['EUR -1.234,50', -1234.5],
  ['-5.00', -5],
  ['Discount: -$5', -5],
  ['Small (-$2.00)', -2],
  ['- $44.99', 44.99],
  ['Red-$5.00', 5],
  ['42 -28,00 €', 28],
  ['-20% $8', 8],
  ['19,- €', 19],
  ['-$0.00', 0],
])('tells a minus from a dash in %s', (text, amount) => {
  expect(parsePrice(text).amount).toBe(amount);
});

it.each([
  ['$10-$20', 10],
  ['26 - 50 €', 26],
  ['10,00 – 20,00 €', 10],
  ['From 26 to 50,00 €', 26],
  ['10 - 20', 10],
  ['19.99 + $5 shipping', 19.99],
  ['12.99 (was £15.99)', 12.99],
  ['Was $20 Now $15', 15],
  ['UVP 49,99 € 39,99 €', 39.99],
  ['Save $5, now $20', 20],
  ['$5 off: $20', 20],
  ['RRP $20 (save $5)', 20],
  ['Regular price $20, $2/kg', 20],
  ['$120k', 120_000],
  ['$80-120k', 80_000],
  ['$80k - $120k', 80_000],
  ['50k-60k €', 50_000],
  ['£1.2m', 1_200_000],
  ['1,5 Mio. €', 1_500_000],
  ['3万円', 30_000],
  ['1万2000円', 12_000],
  ['₹2.5 lakh', 250_000],
  ['£4/m', 4],
  ['€5 m²', 5],
  ['99p', 0.99],
  ['75¢', 0.75],
  ['£1.235', 1.235],
  ['€1.235', 1235],
  ['$12.990', 12_990],
])('reads the amount that is meant by %s', (text, amount) => {
  expect(parsePrice(text).amount).toBe(amount);
});
