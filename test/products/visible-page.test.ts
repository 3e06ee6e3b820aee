import { describe, expect, it } from 'vitest';
import { BUY, cards, extract, ld, meta, offer, product } from './pages.ts';

const page = (body, button = BUY) =>
  `<header><a href="/cart">Cart €12.00</a><p>Free shipping over €50</p></header>
   <main><h1>Kettle</h1>${body}${button}<h2>You may also like</h2>${cards()}</main>`;

describe('the visible price', () => {
  it.each([
    ['a struck price', '<p class="price"><del>€29.99</del> <ins>€19.99</ins></p>'],
    ['a class for the old price', '<span class="price oldPrice">€29.99</span><span class="price">€19.99</span>'],
    ['a regular price', '<span class="regular-price">€29.99</span><span class="price">€19.99</span>'],
    ['was and now', '<p>Was €29.99 Now €19.99</p>'],
    ['a list price', '<p>UVP: <b>29,99 €</b></p><p>19,99 €</p>'],
    ['a saving', '<p class="price">You save €10.00</p><p class="price">€19.99</p>'],
    ['delivery', '<p>Delivery: €4.95</p><p>€19.99</p><p>+ €4.95 shipping</p>'],
    ['instalments', '<p>4 payments of €5.00</p><p>€2.00/month</p><p>€19.99</p>'],
    ['a unit price', '<p class="price">3,99 € / 100 g</p><p class="price">19,99 €</p>'],
    ['a net price', '<p class="price">€16.66 excl. VAT</p><p class="price">€19.99 incl. VAT</p>'],
    ['an option', '<p class="price">Lid (+€4.00)</p><p class="price">€19.99</p>'],
    ['a placeholder', '<p class="price">€0.00</p><p class="price">€19.99</p>'],
    ['a hidden price', '<p class="price" hidden>€9.00</p><p class="price">€19.99</p>'],
    ['raised cents', '<p><span>€</span>19<sup>99</sup></p>'],
    ['a sign before the cents', '<p>19<sup>€99</sup></p>'],
    ['a part for each piece', '<p><b>19</b><b>,</b><b>99</b> <b>€</b></p>'],
  ])('is found despite %s', (_kind, body) => {
    expect(extract(page(body))).toMatchObject([
      { name: 'Kettle', price: 19.99, currency: 'EUR', sources: { price: 'page' } },
    ]);
  });

  it.each([
    ['is the struck price', 30, '<del>€30.00</del> <b>€20.00</b>'],
    ['is zero', 0, '<b>€20.00</b>'],
    ['is in cents', 2000, '<b>€20.00</b>'],
    ['is stale', 18, '<b class="price">€20.00</b>'],
  ])('overrules markup that %s', (_fault, price, body) => {
    expect(extract(ld(product({ offers: offer(price) })) + page(body))).toMatchObject([
      { price: 20, sources: { price: 'page' } },
    ]);
  });

  it.each([
    ['a conversion', '<b class="price">£17.00</b>'],
    ['an extra', '<p class="price">Gift wrap €3.00</p><p>€20.00</p>'],
    ['its neighbours', ''],
  ])('does not overrule markup for %s', (_kind, body) => {
    expect(extract(ld(product()) + page(body))).toMatchObject([{ price: 20, sources: { price: 'json-ld' } }]);
  });

  it("is not a neighbour's, when the product has none", () => {
    expect(extract(`${ld(product({ sku: 'K1', offers: undefined }))}<h1>Kettle</h1>${cards()}`)[0]).not.toHaveProperty(
      'price',
    );
  });

  it("takes a shared sign's currency from the page's language, and otherwise gives none", () => {
    expect(extract(`<html lang="en-CA">${page('$20')}`)[0].currency).toBe('CAD');
    expect(extract(page('$20'))[0]).not.toHaveProperty('currency');
  });
});

describe('the visible SKU', () => {
  it.each([
    '<p>SKU: AB-123</p>',
    '<table><tr><th>Art.-Nr.</th><td>AB-123</td></tr></table>',
    '<p><b>Артикул:</b>AB-123</p>',
    '<p>商品番号：AB-123</p>',
    '<p>Réf. AB-123</p>',
    '<span class="sku">AB-123</span>',
    '<input type="hidden" name="product_id" value="AB-123">',
  ])('is read from %s', (body) => {
    expect(extract(page(`<p>€20</p>${body}`))).toMatchObject([{ sku: 'AB-123' }]);
  });

  it.each(['<p>Use code SAVE10 today</p>', '<p>SKU: N/A</p>', '<div class="related">SKU: 555</div>'])(
    'is not read from %s',
    (body) => {
      expect(extract(page(`<p>€20</p>${body}`))[0]).not.toHaveProperty('sku');
    },
  );
});

describe('the visible stock', () => {
  it.each([
    ['OutOfStock', '<p>Nicht auf Lager</p>', ''],
    ['OutOfStock', '', '<button name="add" disabled>Sold out</button>'],
    ['InStock', '<p hidden>Sold out</p>', BUY],
    ['InStock', '<select><option>L - sold out</option></select>', BUY],
    ['PreOrder', '', '<button>Pre-order</button>'],
  ])('is %s for %s%s', (availability, body, button) => {
    expect(extract(page(`<p class="price">€20</p>${body}`, button))).toMatchObject([{ availability }]);
  });

  it('overrules markup when nothing can be bought', () => {
    const markup = ld(product({ offers: offer(20, { availability: 'InStock' }) }));
    expect(extract(markup + page('<p>Out of stock</p>', ''))).toMatchObject([{ availability: 'OutOfStock' }]);
  });
});

describe("a page's own product", () => {
  const others = ['Toaster', 'Blender'].map((name) => product({ name, sku: name, offers: offer(5) }));
  const microdata = (name, price, tag = 'b') =>
    `<div itemscope itemtype="https://schema.org/Product"><${tag} itemprop="name">${name}</${tag}>
     <p itemprop="offers" itemscope><i itemprop="price">€${price}</i></p></div>`;

  it.each([
    ['the title', `${ld([...others, product()])}<h1>Kettle</h1>`],
    ['a sole price under the title', '<h1>Kettle</h1><p class="price">€20</p>'],
    ['its address', ld([...others, product({ url: '/p/kettle' })])],
    ['holding the heading', microdata('Kettle lid', 5) + microdata('Kettle', 20, 'h1')],
    ['the page, when only neighbours have markup', `${page('€20')}<div class="related">${microdata('Whisk', 5)}</div>`],
    ['the page, when an advert has markup', ld(others[0]) + page('<p class="price">€20</p>')],
  ])('is known by %s', (_sign, html) => {
    expect(extract(html)).toMatchObject([{ name: 'Kettle', price: 20 }]);
  });

  it.each([
    ['a list in JSON-LD', ld({ '@type': 'ItemList', itemListElement: others.map((item) => ({ item })) })],
    ['loose products', `${ld(others)}<h1>Kitchen</h1>`],
    ['cards in microdata', `<h1>Kettles</h1>${microdata('Red kettle', 5)}${microdata('Big blue kettle', 6)}`],
    ['a plain grid', `<h1>Kitchen</h1><p>In stock</p><p class="price-filter">€5 - €50</p>${cards()}`],
    ['a grid that Open Graph calls a product', `${meta({ 'og:type': 'product' })}<h1>Kitchen</h1>${cards('')}`],
    [
      'a category marked up as a product',
      `${ld(product({ name: 'Kitchen', offers: { lowPrice: 5 } }))}<h1>Kitchen</h1>${cards()}`,
    ],
    [
      'a category of one',
      `<h1>Kitchen</h1><div><h2><a href="/p/whisk">Whisk</a></h2><p class="price">€5</p>${BUY}</div>`,
    ],
    ['a cart', `<h1>Your cart</h1><p>Kettle</p><p>SKU: K100</p><p class="price">€20</p><button>Buy now</button>`],
    ['a review', `${ld({ '@type': 'Review', itemReviewed: product() })}<h1>Kettle</h1><p>€20</p>`],
    ['an article with an advert', `${ld([{ '@type': 'BlogPosting' }, product()])}<h1>How to make tea</h1>`],
    [
      'prose',
      '<h1>Tea costs more</h1><p>A box is now $4.20, and many are out of stock.</p><a href="/shop">Buy now</a>',
    ],
    [
      'plans',
      `<h1>Pricing</h1>${[5, 9].map((n) => `<div><h3>Plan</h3><p class="price">$${n}</p>${BUY}</div>`).join('')}`,
    ],
    ['an article about one', `${ld({ '@type': 'NewsArticle', about: product() })}<h1>Kettle review</h1>`],
    ['a category with an Open Graph price', `${meta({ 'product:price:amount': '5' })}<h1>Kitchen</h1>${cards()}`],
    ['a missing page', `<h1>Page not found</h1>${ld(others[0])}`],
  ])('is absent from %s', (_kind, html) => {
    expect(extract(html, 'https://shop.example/kitchen')).toEqual([]);
  });

  it('is absent from a home page that features one', () => {
    expect(
      extract(`${ld(product())}<h1>Welcome</h1><p class="price">€20</p>${BUY}`, 'https://shop.example/en/'),
    ).toEqual([]);
  });
});
