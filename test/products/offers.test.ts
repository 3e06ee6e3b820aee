import { describe, expect, it } from 'vitest';
import { BUY, extract, ld, offer, product } from './pages.ts';

const page = (body, button = BUY) => `<main><h1>Kettle</h1>${body}${button}</main>`;
const PRICE = '<p class="price">49,90 €</p>';
const markup = (more) => ld(product({ offers: offer(49.9, more) }));

describe('an amount that not everyone may pay today for a new one', () => {
  const AMOUNTS = [
    'Ratenkauf ab @',
    'ou 4 mensualités de @',
    'Raty od @',
    '@ miesięcznie',
    'Financing from @',
    'В рассрочку от @',
    'Members pay @',
    '@ for members',
    'Mitgliederpreis: @',
    'Prix adhérent @',
    'Cena z kartą @',
    'Medlemspris @',
    '@ with Clubcard',
    '<small>Member price</small><div>@</div>',
    'Used from @',
    'Gebraucht ab @',
    'Reconditionné dès @',
    'Rozbaleno @',
    'Niedrigster Preis der letzten 30 Tage: @',
    'Najniższa cena z 30 dni przed obniżką: <s>@</s>',
    '@ lowest price in the last 30 days',
    '<p>Prix le plus bas des 30 derniers jours</p><p>@</p>',
  ];

  it.each(AMOUNTS)('is neither the price nor the list price: %s', (written) => {
    const other = (amount) => `<div class="price">${written.replace('@', `<b>${amount} €</b>`)}</div>`;
    for (const body of [
      other('12,00') + PRICE,
      PRICE + other('12,00'),
      ...(/30/.test(written) ? [other('59,00') + PRICE] : []),
    ]) {
      expect(extract(page(body)).map(({ price, listPrice }) => [price, listPrice])).toEqual([[49.9, undefined]]);
    }
  });

  it.each([
    '<p class="price">Used: 49,90 €</p>',
    '<p class="price">49,90 € or pay in instalments</p>',
    '<p class="price">49,90 € – our lowest price in 30 days</p>',
    '<p class="price">Non-member price 49,90 €</p><p class="price">Member price 39,90 €</p>',
    '<p class="price">Regular price 49,90 €</p><p class="price">Club price 39,90 €</p>',
    '<p class="price">49,90 € (lowest price of 30 days: 44,00 €)</p>',
  ])('leaves the price to be found in %s', (body) => expect(extract(page(body))).toMatchObject([{ price: 49.9 }]));

  it('is no restock of a product that is sold out new', () => {
    const offers = [
      offer(30, { availability: 'InStock', itemCondition: 'UsedCondition' }),
      offer(49.9, { availability: 'OutOfStock' }),
    ];
    expect(extract(ld(product({ offers })) + page('', ''))).toMatchObject([
      { price: 49.9, availability: 'OutOfStock' },
    ]);
  });
});

describe('the list price', () => {
  const listed = (price) => ({ priceSpecification: { priceType: 'https://schema.org/StrikethroughPrice', price } });

  it.each([
    [59.9, page('<p class="price"><del>59,90 €</del> <ins>49,90 €</ins></p>')],
    [59.9, markup() + page(`<p>UVP 59,90 €</p>${PRICE}`)],
    [59.9, markup(listed(59.9)) + page(PRICE)],
    [undefined, markup(listed(49.9)) + page(PRICE)],
    [undefined, page(`<s hidden>59,90 €</s>${PRICE}<p>You save 10,00 €</p>`)],
  ])('is %s in %s', (listPrice, html) =>
    expect(extract(html).map((record) => [record.price, record.listPrice])).toEqual([[49.9, listPrice]]),
  );
});

describe('words about stock', () => {
  const availabilityOf = (html) => extract(html)[0].availability;

  it.each([
    'Back in stock on 4 May',
    'In stock from March',
    'Bald wieder auf Lager',
    'Bientôt en stock',
    'Binnenkort weer op voorraad',
    'Pas en stock',
  ])('promise no stock where markup has none: %s', (words) =>
    expect(availabilityOf(markup({ availability: 'OutOfStock' }) + page(`${PRICE}<p>${words}</p>`))).toBe('OutOfStock'),
  );

  it.each(['Demnächst verfügbar', 'Próximamente', 'Currently unavailable'])(
    'on a disabled button mean that there is none: %s',
    (words) => {
      expect(
        availabilityOf(markup({ availability: 'InStock' }) + page(PRICE, `<button disabled>${words}</button>`)),
      ).toBe('OutOfStock');
    },
  );

  it.each([
    'Delivery is not available',
    'Größe 44 ausverkauft',
    'Sold out</p><p>In stock',
    'More colours coming soon',
    'Produkt niedostępny w sklepie',
  ])('are too weak to say that there is none: %s', (words) =>
    expect(availabilityOf(markup() + page(`${PRICE}<p>${words}</p>`, ''))).toBe('InStock'),
  );

  it('do not overrule markup if they are vague', () => {
    expect(availabilityOf(markup({ availability: 'InStock' }) + page(`${PRICE}<p>No disponible</p>`, ''))).toBe(
      'InStock',
    );
  });
});

describe("Magento's configurable products", () => {
  const prices = (final, old = final) => ({ finalPrice: { amount: final }, oldPrice: { amount: old } });
  const config = (more, large = ['12']) => ({
    attributes: {
      93: { id: '93', position: '1', options: [{ id: '5', label: 'Red', products: ['11', ...large] }] },
      144: {
        id: '144',
        position: '0',
        options: [
          { id: '1', label: 'S', products: ['11'] },
          { id: '2', label: 'L', products: large },
        ],
      },
    },
    optionPrices: { 11: prices(49.900001), 12: prices(55, 60) },
    index: { 11: { 93: '5', 144: '1' }, 12: { 93: '5', 144: '2' } },
    productId: '10',
    salable: [],
    ...more,
  });
  const luma = (jsonConfig) =>
    `<script type="text/x-magento-init">${JSON.stringify({ '#swatches': { renderer: { jsonConfig } } }, null, 1)}</script>`;
  const hyva = (jsonConfig) =>
    `<script>function init() { return initConfigurableOptions('10', ${JSON.stringify(jsonConfig)}); }</script>`;
  const rowsOf = (script) =>
    extract(
      page(
        `${PRICE}<p>SKU: KT-1</p><input type=hidden name=product value=10>${luma(config({ productId: '7', optionPrices: { 8: prices(1) } }))}${script}`,
      ),
    ).map(({ sku, variant, price, listPrice, currency, availability }) =>
      [sku, variant, price, listPrice, currency, availability].filter(Boolean).join(' '),
    );

  it('give a record for each variant, after the one for the whole', () => {
    expect(rowsOf(luma(config({ sku: { 11: 'KT-S', 12: 'KT-L' } })))).toEqual([
      'KT-1 49.9 EUR InStock',
      'KT-S S / Red 49.9 EUR InStock',
      'KT-L L / Red 55 60 EUR InStock',
    ]);
  });

  it.each([luma(config({ salable: { 144: { 1: ['11'] } } })), hyva(config({}, []))])(
    'say which variant is sold out, in way %#',
    (script) => {
      expect(rowsOf(script).slice(1)).toEqual(['S / Red 49.9 EUR InStock', 'L / Red 55 60 EUR OutOfStock']);
    },
  );
});

it.each([
  ['<button>Notify me when available</button>', 'OutOfStock'],
  ['<button class=add-to-cart>Email me when back in stock</button>', 'OutOfStock'],
  ['<input type=submit value="Benachrichtigen, wenn verfügbar">', 'OutOfStock'],
  ['<button>Notify me when available</button><button>Add to cart</button>', 'InStock'],
  ['<button hidden>Notify me when available</button>', 'InStock'],
  ['<button>Notify me when the price drops</button>', 'InStock'],
])('a plain page with %s is %s', (buttons, availability) => {
  const html = `<title>Kettle</title><h1>Kettle</h1><p class=price>€20.00</p><p>SKU: KT-1</p>${buttons}`;
  expect(extract(html)).toMatchObject([{ availability }]);
});
