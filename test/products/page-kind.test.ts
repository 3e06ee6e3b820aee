import { expect, it } from 'vitest';
import { BUY, cards, extract, ld, offer, product } from './pages.ts';

const PRICE = '<p class="price">€20.00</p>';
const page = (body, title = 'Jazz Night') => `<title>${title}</title><h1>${title}</h1>${body}`;
const nested = (html, depth) => '<div>'.repeat(depth) + html + '</div>'.repeat(depth);
const event = (more) => ld({ '@type': 'MusicEvent', name: 'Jazz Night', offers: offer(20), ...more });

it.each([
  ['an event', page(event() + PRICE + '<button>Buy now</button>')],
  [
    'an event in microdata',
    `<div itemscope itemtype="https://schema.org/Event"><h1 itemprop="name">Jazz Night</h1><p itemprop="offers" itemscope itemtype="https://schema.org/Offer"><b itemprop="price">€20</b></p>${BUY}</div>`,
  ],
  ['a free application', page(ld({ '@type': 'SoftwareApplication', name: 'Jazz Night', offers: offer(0) }))],
  [
    'a service marked up for its stars',
    page(ld({ '@type': 'Product', name: 'Jazz Night', sku: '323', aggregateRating: { ratingValue: 5 } })),
  ],
  [
    'deeply nested tiles',
    page(
      [5, 6]
        .map(
          (price) => `<div class="tile"><img src="a.jpg">${nested(`<p class="price">€${price}.00</p>${BUY}`, 9)}</div>`,
        )
        .join(''),
    ),
  ],
  ['a sorted list that features one product', page(`<label>Sort by</label>${PRICE}${BUY}${cards()}`)],
])('gives no record for %s', (_kind, html) => {
  expect(extract(html)).toEqual([]);
});

it.each([
  ["a product beside the shop's event", page(event({ name: 'Summer sale' }) + PRICE + BUY, 'Kettle')],
  ['a ticket that is marked up as a product too', page(event({ '@type': ['Product', 'Event'] }))],
  ['an application with a price', page(ld({ '@type': 'SoftwareApplication', name: 'Jazz Night', offers: offer(20) }))],
  ['a product whose reviews are sorted', page(`${PRICE}${BUY}<label>Sort by</label>${cards()}`)],
  [
    'a buy box far above the title',
    `<title>Kettle</title><div>${PRICE}${BUY}</div><p>${'Free returns. '.repeat(120)}</p><h1>Kettle</h1><p>EAN: 4006381333931</p>`,
  ],
])('gives a record for %s', (_kind, html) => {
  expect(extract(html)).toMatchObject([{ price: 20 }]);
});

it("does not take a marketplace's new and used offers for other products", () => {
  const row = (label, price) =>
    `<div class="row"><b>${label}</b><p class="price">${price}</p><a href="/help">Delivery</a>${BUY}</div>`;
  expect(extract(page(`<div>${row('New', '€20.00')}${row('Used', '€12.00')}</div>`))).toMatchObject([{ price: 20 }]);
});

it('keeps an ended listing that stands among other offers', () => {
  const ended = product({ offers: { '@type': 'Offer', availability: 'OutOfStock' } });
  expect(extract(page(ld(ended) + cards(''), 'Kettle'))).toMatchObject([{ availability: 'OutOfStock' }]);
});

it("reads Shopify's variants where the page leaves all prices to scripts", () => {
  const variants = [
    { sku: 'K-S', price: 2000, public_title: 'Small' },
    { sku: 'K-L', price: 2500, public_title: 'Large' },
  ];
  const code = `window.ShopifyAnalytics.meta.currency = 'USD';\nvar meta = ${JSON.stringify({ product: { variants } })};\n`;
  expect(extract(page(`<script>${code}</script>`, 'Kettle'))).toMatchObject([
    { sku: 'K-S', price: 20, currency: 'USD' },
    { sku: 'K-L', price: 25, variant: 'Large' },
  ]);
});

it("takes the price in a script's state only if it is the only one", () => {
  const priced = (...prices) => {
    const state = JSON.stringify(JSON.stringify(prices.map((price) => ({ currentPrice: price }))));
    return extract(page(`<meta property="og:type" content="product">${BUY}<script>load(${state})</script>`));
  };
  expect(priced(29.99, 29.99)).toMatchObject([{ price: 29.99, sources: { price: 'script' } }]);
  expect([priced(29.99, 8.5), priced(2999)]).toEqual([[], []]);
});
