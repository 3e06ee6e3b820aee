import { describe, expect, it } from 'vitest';
import { BUY, extract, ld, offer, product } from './pages.ts';

const page = (body) => `<title>Kettle</title><main><h1>Kettle</h1>${body}</main>`;
const PRICE = '<p class="price">€20.00</p>';
const stockOf = (body) =>
  extract(page(PRICE + body)).map(({ availability, sources }) => `${availability} ${sources.availability}`);

describe('a promise that stock will return', () => {
  it.each([
    ['Back in stock in May', 'Email me'],
    ['More on the way', 'Remind me'],
    ['Ab 3. Mai wieder auf Lager', 'Benachrichtigen'],
    ['De retour en stock le 3 mai', 'Me prévenir'],
    ['Volverá a estar en stock', 'Avísame'],
    ['Di nuovo disponibile dal 3 maggio', 'Avvisami'],
    ['Em estoque a partir de 3 de maio', 'Avise-me'],
    ['Over 2 weken weer op voorraad', 'Houd mij op de hoogte'],
    ['Åter i lager 3 maj', 'Meddela mig när den finns i lager'],
    ['På lager igen om 2 uger', 'Giv mig besked'],
    ['Ventes på lager 3. mai', 'Varsle meg'],
    ['Varastossa taas 3.5.', 'Ilmoita minulle'],
    ['Ponownie w magazynie 3 maja', 'Powiadom mnie'],
    ['Skladem od 3. května', 'Hlídat'],
    ['Hamarosan újra raktáron', 'Értesítést kérek'],
    ['Revine în stoc', 'Anunță-mă'],
    ['Yakında stokta', 'Gelince haber ver'],
    ['Σύντομα ξανά διαθέσιμο', 'Ειδοποιήστε με'],
    ['Будет в наличии 3 мая', 'Уведомить'],
    ['5月に再入荷予定', '入荷お知らせを受け取る'],
    ['预计5月有货', '到货提醒'],
    ['5월 재입고 예정', '알림 신청'],
  ])('is out of stock: %s', (promise, label) => {
    expect(stockOf(`<p>${promise}</p><button>${label}</button>`)).toEqual(['OutOfStock page']);
  });

  it('is known in any language by the name of its button', () => {
    expect(stockOf('<p>Kemur aftur</p><button class="back-in-stock">Láttu mig vita</button>')).toEqual([
      'OutOfStock page',
    ]);
  });

  it('overrules markup, with that button and no other', () => {
    const markup = ld(product({ offers: offer(20, { availability: 'InStock' }) }));
    const promise = '<p>Bald wieder auf Lager</p><button>Benachrichtigen</button>';
    expect(stockOf(markup + promise)).toEqual(['OutOfStock page']);
    expect(stockOf(markup + promise + BUY)).toEqual(['InStock json-ld']);
  });

  it.each(['Notify me of price drops', 'Powiadom o obniżce ceny', 'Email me this page'])(
    'is not made by "%s"',
    (label) => {
      expect(stockOf(`<p>SKU: K-100</p><button>${label}</button>`)).toEqual(['InStock assumed']);
    },
  );
});

it('says whether stock was read or assumed', () => {
  expect(['', '<p>In stock</p>', BUY].flatMap(stockOf)).toEqual(['InStock assumed', 'InStock page', 'InStock page']);
  const hasVariant = ['S', 'L'].map((sku) => product({ sku }));
  expect(stockOf(ld({ '@type': 'ProductGroup', name: 'Kettle', hasVariant }))).toEqual([
    'InStock assumed',
    'InStock assumed',
  ]);
});

describe('a product that is offered in place of an unavailable one', () => {
  const other = `<div><a href="/p/jug">Steel Jug</a> <span class="price">€8.50</span><p>In stock</p>${BUY}</div>`;
  const brief = (body) => extract(page(body)).map(({ name, price, availability }) => [name, price, availability]);

  it.each([
    ['under any words', `<p>SKU: K-100</p><p>Currently unavailable.</p><p>Our pick for you</p>${other}`],
    [
      'under a heading, with no link',
      `<p>SKU: K-100</p><p>Ausverkauft</p><div><h2>Alternativen</h2><p>Steel Jug, 1 litre</p>${PRICE}${BUY}</div>`,
    ],
    ['on a page with no code', `<p>Agotado</p>${other}`],
    ['with markup of its own', `<p>Sold out</p>${other}${ld(product({ name: 'Steel Jug', offers: offer(8.5) }))}`],
  ])('lends it neither price nor stock %s', (_kind, body) => {
    expect(brief(body)).toEqual([['Kettle', undefined, 'OutOfStock']]);
  });

  it('leaves it its own price', () => {
    expect(brief(`${PRICE}<p>Sold out</p>${other}`)).toEqual([['Kettle', 20, 'OutOfStock']]);
  });

  it("is not seen in a template's notice above a link to the size guide", () => {
    expect(brief(`<p>Sold out</p><div><a href="/help/sizes">Guide</a>${PRICE}${BUY}</div>`)).toEqual([
      ['Kettle', 20, 'InStock'],
    ]);
  });
});
