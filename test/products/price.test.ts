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
