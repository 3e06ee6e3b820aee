import { load } from 'cheerio';
import { describe, expect, it } from 'vitest';
import { extractProducts } from '../../lib/products/index.ts';
import { extract, ld, meta, offer, PAGE_URL, product, script } from './pages.ts';

const OFFERS = '"offers":{"@type":"Offer","price":"20"}';
const KETTLE = `{"@type":"Product","name":"Kettle",${OFFERS}}`;
const withMember = (member) => `{"@type":"Product","name":"Kettle",${member},${OFFERS}}`;

describe('malformed JSON-LD', () => {
  it.each([
    ['raw control characters', withMember('"description":"a\r\n\tb\u000b"')],
    ['an inch mark before a comma', withMember('"description":"A 12", steel base"')],
    ['an inch mark at the end', withMember('"description":"Base 12""')],
    ['quoted words', withMember('"description":"The "best" kettle"')],
    ['HTML with attributes', withMember('"description":"<a href="/x" class="y">more</a>"')],
    ['stray backslashes', withMember(String.raw`"description":"it\'s 1\2 C:\users"`)],
    ['an empty value', withMember('"mpn": ')],
    ['a missing comma', withMember('"a":"b"\n"c":"d"')],
    ['comments', withMember('/* the "a" */ "a":1 // one\n')],
    ['undefined', withMember('"a":undefined')],
    ['single quotes', KETTLE.replaceAll('"', "'")],
    ['bare keys', KETTLE.replace(/"(\w+)":/g, '$1:')],
    ['an HTML comment around it', `<!--${KETTLE}-->`],
    ['commented CDATA around it', `/*<![CDATA[*/${KETTLE}/*]]>*/`],
    ['a closing semicolon', `\uFEFF${KETTLE};`],
    ['a brace too many', `${KETTLE}}`],
    ['a brace too few', KETTLE.slice(0, -1)],
    ['two documents', `{"@type":"WebSite"}\n${KETTLE}`],
    ['escaping for HTML', KETTLE.replaceAll('"', '&quot;')],
  ])('is read despite %s', (_fault, code) => {
    expect(extract(script(code))).toMatchObject([{ name: 'Kettle', price: 20 }]);
  });

  it('does not hide the scripts after one that is beyond repair', () => {
    expect(extract(script('<?php }{ ::') + script('') + script(KETTLE))).toMatchObject([{ price: 20 }]);
  });
});

describe('schema.org', () => {
  const specified = (...priceSpecification) => product({ offers: { '@type': 'Offer', priceSpecification } });

  it.each([
    ['a type written as a URL', product({ '@type': 'http://schema.org/Product' })],
    ['any letter case', { '@type': 'product', Name: 'Kettle', Offers: { Price: 20 } }],
    ['prefixed names', { '@type': 'schema:Product', 'schema:offers': { 'schema:price': { '@value': '20' } } }],
    ["a page's main entity", { '@type': 'ItemPage', mainEntity: product() }],
    ['a reference', { '@graph': [product({ offers: { '@id': '#o' } }), offer(20, { '@id': '#o' })] }],
    ['one id on several things', [{ '@type': 'WebPage', '@id': 'x', name: 'Shop' }, product({ '@id': 'x' })]],
    ['an offer that holds its product', offer(20, { itemOffered: { '@type': 'Product', name: 'Kettle' } })],
    ['an aggregate', product({ offers: { '@type': 'AggregateOffer', lowPrice: 20, highPrice: 30 } })],
    [
      'the cheapest seller in stock',
      product({ offers: [offer(9, { availability: 'OutOfStock' }), offer(25), offer(20)] }),
    ],
    ['a zero beside a price', product({ offers: [offer('0.00'), offer('20,00')] })],
    ['a list price first', specified({ price: 30, priceType: 'https://schema.org/StrikethroughPrice' }, { price: 20 })],
    ['a net price first', specified({ price: 17, valueAddedTaxIncluded: false }, { price: 20 })],
    ['a unit price first', specified({ price: 4, referenceQuantity: { unitCode: 'KGM' } }, { price: 20 })],
    ['an accessory', product({ isRelatedTo: product({ name: 'Filter', offers: offer(3) }) })],
  ])('gives one record at the price paid for %s', (_kind, json) => {
    expect(extract(ld(json))).toMatchObject([{ price: 20 }]);
  });

  it('gives no price for a zero', () => {
    expect(extract(ld(product({ sku: 'K', offers: offer(0) })))[0]).not.toHaveProperty('price');
  });

  it('cleans every field', () => {
    const json = product({
      name: ' Tea &amp;amp; Coffee\n Pot ',
      sku: 123,
      gtin13: '4006381-333931',
      mpn: 'null',
      brand: { '@type': 'Brand', name: 'Acme' },
      image: [{ '@type': 'ImageObject', url: '../a.jpg' }],
      offers: offer(19.990000000000002, { priceCurrency: 'eur', availability: 'http://schema.org/preorder' }),
    });
    const { sources: _sources, ...fields } = extract(ld(json))[0];
    expect(fields).toEqual({
      type: 'product',
      name: 'Tea & Coffee Pot',
      sku: '123',
      gtin: '4006381333931',
      brand: 'Acme',
      image: 'https://shop.example/a.jpg',
      price: 19.99,
      currency: 'EUR',
      availability: 'PreOrder',
    });
  });

  it('reads RDFa', () => {
    const html = `<div vocab="https://schema.org/" typeof="Product"><b property="name">Kettle</b>
      <p property="offers" typeof="Offer"><i property="price" content="20"></i>
      <link property="availability" href="https://schema.org/OutOfStock"></p></div>`;
    expect(extract(html)).toMatchObject([{ price: 20, availability: 'OutOfStock', sources: { price: 'rdfa' } }]);
  });

  it("follows itemref, and does not take a brand's name for the product's", () => {
    const html = `<div itemscope itemtype="http://schema.org/Product" itemref="o">
      <p itemprop="brand" itemscope><b itemprop="name">Acme</b></p><b itemprop="name">Kettle</b></div>
      <p id="o" itemprop="offers" itemscope><meta itemprop="price" content="20"></p>`;
    expect(extract(html)).toMatchObject([{ name: 'Kettle', brand: 'Acme', price: 20 }]);
  });

  it("prefers Open Graph's sale price", () => {
    const tags = { 'og:title': 'Kettle', 'product:price:amount': '30', 'product:sale_price:amount': '20' };
    expect(extract(meta(tags))).toMatchObject([{ name: 'Kettle', price: 20 }]);
  });

  it('merges all sources into one record, names the source of each field, and leaves the tree as it was', () => {
    const $ = load(`${ld(product())}${meta({ 'og:image': '/k.jpg' })}
      <div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Kettle</h1><p itemprop="sku">K1</p></div>
      <p>EAN: 4006381333931</p>`);
    const before = $.html();
    expect(extractProducts($, PAGE_URL)).toMatchObject([
      { sources: { price: 'json-ld', sku: 'microdata', image: 'open-graph', gtin: 'page' } },
    ]);
    expect($.html()).toBe(before);
  });
});

describe('variants', () => {
  const sizes = [offer(20, { sku: 'S', url: '?variant=1' }), offer(25, { sku: 'L', url: '?variant=2' })];
  const skus = (records) => records.map(({ sku, price }) => `${sku} ${price}`);

  it('come from offers with their own SKUs', () => {
    expect(skus(extract(ld(product({ sku: 'S', offers: sizes }))))).toEqual(['S 20', 'L 25']);
  });

  it('start with the one that the address selects', () => {
    expect(skus(extract(ld(product({ offers: sizes })), `${PAGE_URL}?variant=2`))).toEqual(['L 25', 'S 20']);
  });

  it('start with the article itself, where the page prints a number for it', () => {
    const html = `${ld(product({ offers: sizes }))}<h1>Kettle</h1><p>Article number: K100</p>`;
    expect(skus(extract(html))).toEqual(['K100 20', 'S 20', 'L 25']);
  });

  it('are told apart by traits where they have no SKU', () => {
    const hasVariant = ['Red', 'Blue'].map((color) => ({ '@type': 'Product', color, offers: offer(20) }));
    expect(extract(ld({ '@type': 'ProductGroup', name: 'Kettle', brand: 'Acme', hasVariant }))).toMatchObject([
      { name: 'Kettle', brand: 'Acme', variant: 'Red' },
      { name: 'Kettle', brand: 'Acme', variant: 'Blue' },
    ]);
  });

  it('are told apart by name where they have nothing else', () => {
    const hasVariant = ['Kettle S', 'Kettle L'].map((name) => product({ name }));
    expect(extract(ld({ '@type': 'ProductGroup', name: 'Kettle', hasVariant }))).toMatchObject([
      { variant: 'Kettle S' },
      { variant: 'Kettle L' },
    ]);
  });

  it('may point to their group', () => {
    const members = sizes.map(({ sku, price }) => ({
      '@type': 'Product',
      sku,
      isVariantOf: { '@id': '#g' },
      offers: offer(price),
    }));
    const records = extract(ld([{ '@type': 'ProductGroup', '@id': '#g', name: 'Kettle', sku: 'G' }, ...members]));
    expect(records).toMatchObject([
      { name: 'Kettle', sku: 'S' },
      { name: 'Kettle', sku: 'L' },
    ]);
  });

  it('are not doubled by a second description', () => {
    const json = product({ offers: sizes });
    expect(skus(extract(ld(json) + ld(json) + ld({ '@type': 'Product', name: 'Kettle', sku: '991' })))).toEqual([
      'S 20',
      'L 25',
    ]);
  });
});
