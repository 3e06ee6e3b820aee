/** Small made-up pages, each written the way that a common shop platform's themes write theirs. */
import { describe, expect, it } from 'vitest';
import { cards, extract, ld, meta, offer, PAGE_URL, product } from './pages.ts';

const IN = 'https://schema.org/InStock';
const OUT = 'https://schema.org/OutOfStock';
const page = (main, head = '') => `<html lang="en"><head><title>Kettle – Shop</title>${head}</head><body>
  <header><a href="/">Shop</a><a href="/cart">€0.00</a></header><main>${main}</main>
  <section><h2>Related products</h2>${cards()}</section></body></html>`;
const attribute = (json) => JSON.stringify(json).replaceAll('"', '&quot;');
const json = (value, attributes = '') =>
  `<script type="application/json" ${attributes}>${JSON.stringify(value)}</script>`;
const reads = (cases) =>
  it.each(cases)('%s', (_name, html, records, url = PAGE_URL) => {
    expect(extract(html, url).map(({ sku, price, availability }) => [sku, price, availability])).toEqual(records);
  });

describe('Shopify', () => {
  const price = (state, now, was = '') => `<div class="price price--large ${state}"><div class="price__container">
    <div class="price__regular"><span class="visually-hidden">Regular price</span>
      <span class="price-item price-item--regular">${now}</span></div>
    <div class="price__sale"><span class="visually-hidden">Regular price</span>
      <span><s class="price-item price-item--regular">${was}</s></span><span class="visually-hidden">Sale price</span>
      <span class="price-item price-item--sale price-item--last">${now}</span></div>
    <small class="unit-price caption hidden"><span class="visually-hidden">Unit price</span></small></div>
    <span class="badge price__badge-sale">Sale</span><span class="badge price__badge-sold-out">Sold out</span></div>`;
  const form = (button = '<button name="add">Add to cart</button>') =>
    `<form action="/cart/add"><input type="hidden" name="id" value="4011">${button}
     <input type="hidden" name="product-id" value="7001"></form>`;
  const variant = (id, sku, cost, availability = IN) =>
    offer(cost, { sku, availability, url: `/p/kettle?variant=${id}` });
  const sizes = [
    { id: 4011, title: 'Small', sku: 'K-S', price: 2000, compare_at_price: 3000, available: true },
    { id: 4012, title: 'Large', sku: 'K-L', price: 2500, compare_at_price: null, available: false },
  ];
  reads([
    [
      'a sale, with a sold-out badge that a style sheet hides',
      page(
        `<h1>Kettle</h1>${price('price--on-sale', '€20,00 EUR', '€30,00 EUR')}${form()}`,
        ld(product({ sku: 'K1', offers: [variant(4011, 'K1', 20)] })),
      ),
      [['K1', 20, 'InStock']],
    ],
    [
      'the price of a variant that the address selects',
      page(
        `<h1>Kettle</h1>${price('', '€25.00')}${form()}`,
        ld({
          '@type': 'ProductGroup',
          name: 'Kettle',
          productGroupID: '7001',
          hasVariant: [
            ['Small', 4011, 20],
            ['Large', 4012, 25],
          ].map(([size, id, cost]) =>
            product({ name: `Kettle - ${size}`, sku: `K-${size[0]}`, offers: variant(id, undefined, cost) }),
          ),
        }),
      ),
      [
        ['K-L', 25, 'InStock'],
        ['K-S', 20, 'InStock'],
      ],
      `${PAGE_URL}?variant=4012`,
    ],
    [
      'a sale, labelled for screen readers',
      page(
        `<h1>Kettle</h1><span class="visually-hidden">Regular price</span><span class="product__price product__price--compare">€30.00</span><span class="visually-hidden">Sale price</span><span class="product__price on-sale">€20.00</span><span class="product__price-savings">Save €10.00</span>${form()}`,
      ),
      [['7001', 20, 'InStock']],
    ],
    [
      'a sold-out button in any language',
      page(
        `<h1>Kettle</h1><div class="price price--sold-out"><span class="price-item">€20.00</span></div>${form('<button name="add" disabled>Imeisha</button>')}`,
      ),
      [['7001', 20, 'OutOfStock']],
    ],
    [
      'an offer for each variant',
      page(
        `<h1>Kettle</h1>${price('', '€20.00')}${form()}`,
        ld(product({ sku: 'K-S', offers: [variant(4011, 'K-S', 20), variant(4012, 'K-L', 25, OUT)] })),
      ),
      [
        ['K-S', 20, 'InStock'],
        ['K-L', 25, 'OutOfStock'],
      ],
    ],
    [
      'sold out, with Open Graph alone',
      page(
        `<h1>Kettle</h1>${price('price--sold-out', '€1.020,00')}<p class="product__sku"><span class="visually-hidden">SKU:</span>K1</p>${form('<button name="add" disabled>Sold out</button>')}`,
        meta({ 'og:type': 'product', 'og:price:amount': '1.020,00', 'og:price:currency': 'EUR' }),
      ),
      [['K1', 1020, 'OutOfStock']],
    ],
    [
      'a SKU that is only in a script',
      page(
        `<h1>Kettle</h1>${price('', '€20.00')}${form()}${json({ id: 7001, title: 'Kettle', variants: [sizes[0]] })}`,
      ),
      [['K-S', 20, 'InStock']],
    ],
    [
      'variants that are only in a script, in cents',
      page(`<h1>Kettle</h1>${price('', '€20.00')}${form()}${json({ id: 7001, title: 'Kettle', variants: sizes })}`),
      [
        ['K-S', 20, 'InStock'],
        ['K-L', 25, 'OutOfStock'],
      ],
    ],
    [
      'no SKU but the id in the form',
      page(
        `<h1>Kettle</h1>${price('', '€20.00')}${form()}`,
        ld(product({ sku: '', offers: [variant(4011, null, 20)] })),
      ),
      [['7001', 20, 'InStock']],
    ],
  ]);
});

describe('WooCommerce', () => {
  const money = (amount) =>
    `<span class="woocommerce-Price-amount amount"><bdi><span class="woocommerce-Price-currencySymbol">€</span>${amount}</bdi></span>`;
  const sale = `<p class="price"><del aria-hidden="true">${money('30.00')}</del> <span class="screen-reader-text">Original price was: €30.00.</span>
    <ins aria-hidden="true">${money('20.00')}</ins><span class="screen-reader-text">Current price is: €20.00.</span></p>`;
  const buy =
    '<form class="cart"><button name="add-to-cart" value="812" class="single_add_to_cart_button">Add to basket</button></form>';
  const sku = (code) =>
    `<div class="product_meta"><span class="sku_wrapper">SKU: <span class="sku">${code}</span></span> <span class="posted_in">Category: <a href="/c">Tea</a></span></div>`;
  const specified = (price, more) => ({ '@type': 'UnitPriceSpecification', price, priceCurrency: 'EUR', ...more });
  const variations = [
    {
      variation_id: 813,
      attributes: { attribute_pa_size: 'small' },
      sku: 'K-S',
      display_price: 20,
      display_regular_price: 30,
      is_in_stock: true,
    },
    {
      variation_id: 814,
      attributes: { attribute_pa_size: 'large' },
      sku: 'K-L',
      display_price: 25,
      display_regular_price: 25,
      is_in_stock: false,
    },
  ];
  const range = {
    '@type': 'AggregateOffer',
    lowPrice: '20.00',
    highPrice: '25.00',
    priceCurrency: 'EUR',
    availability: IN,
  };
  reads([
    [
      'a price with a note of its net price',
      page(
        `<h1>Kettle</h1><p class="price">${money('20.00')} <small class="woocommerce-price-suffix">inc. VAT (${money('16.67')} ex. VAT)</small></p>${buy}${sku('K1')}`,
      ),
      [['K1', 20, 'InStock']],
    ],
    [
      'the lowest price of 30 days',
      page(
        `<h1>Kettle</h1><p class="price">${money('20.00')}</p><p>Najniższa cena z 30 dni przed obniżką: ${money('18.00')}</p>${buy}${sku('K1')}`,
      ),
      [['K1', 20, 'InStock']],
    ],
    [
      "the post's id in markup, and a SKU on the page",
      page(`<h1>Kettle</h1>${sale}${buy}${sku('K1')}`, ld(product({ sku: 812 }))),
      [['K1', 20, 'InStock']],
    ],
    [
      'a sale without markup',
      page(`<h1 class="product_title">Kettle</h1>${sale}${buy}${sku('K1')}`),
      [['K1', 20, 'InStock']],
    ],
    [
      'a list price before the price',
      page(
        `<h1>Kettle</h1>${sale}${buy}${sku('K1')}`,
        ld(
          product({
            sku: 'K1',
            offers: [
              {
                '@type': 'Offer',
                availability: IN,
                priceSpecification: [
                  specified('30.00', { priceType: 'https://schema.org/ListPrice' }),
                  specified('20.00'),
                ],
              },
            ],
          }),
        ),
      ),
      [['K1', 20, 'InStock']],
    ],
    [
      'on back order',
      page(
        `<h1>Kettle</h1>${sale}<p class="stock available-on-backorder">Available on backorder</p>${buy}${sku('K1')}`,
      ),
      [['K1', 20, 'BackOrder']],
    ],
    [
      'sold out in any language',
      page(
        `<h1>Kettle</h1><p class="price">${money('20.00')}</p><p class="stock out-of-stock">Haipatikani</p>${sku('K1')}`,
      ),
      [['K1', 20, 'OutOfStock']],
    ],
    ['no SKU but the id on the button', page(`<h1>Kettle</h1>${sale}${buy}${sku('N/A')}`), [['812', 20, 'InStock']]],
    [
      "variations in the form's attribute",
      page(
        `<h1>Kettle</h1><p class="price">${money('20.00')} – ${money('25.00')}</p><form class="variations_form cart" data-product_id="812" data-product_variations="${attribute(variations)}"><button>Add to basket</button></form>${sku('K1')}`,
        ld(product({ sku: 'K1', offers: [range] })),
      ),
      [
        ['K1', 20, 'InStock'],
        ['K-S', 20, 'InStock'],
        ['K-L', 25, 'OutOfStock'],
      ],
    ],
  ]);
});

describe('Magento', () => {
  const wrapped = (
    type,
    amount,
    label,
  ) => `<span class="price-container price-final_price"><span class="price-label">${label}</span>
    <span data-price-amount="${amount}" data-price-type="${type}" class="price-wrapper"><span class="price">€${amount}.00</span></span></span>`;
  const main = (
    prices,
    stock = '<div class="stock available"><span>In stock</span></div>',
    button = '<button id="product-addtocart-button">Add to Cart</button>',
    code = '24-MB01',
  ) =>
    page(`<h1 class="page-title"><span class="base">Kettle</span></h1><div class="product-info-price"><div class="price-box price-final_price" data-product-id="14">${prices}</div>
      <div class="product-info-stock-sku">${stock}<div class="product attribute sku"><strong class="type">SKU</strong><div class="value">${code}</div></div></div></div>${button}`);
  const final = wrapped('finalPrice', 20, '');
  reads([
    [
      'the lowest of a range',
      main(
        `<p class="price-from">${wrapped('minPrice', 20, 'From')}</p><p class="price-to">${wrapped('maxPrice', 45, 'To')}</p>`,
      ),
      [['24-MB01', 20, 'InStock']],
    ],
    [
      'a special price',
      main(
        `<span class="special-price">${wrapped('finalPrice', 20, 'Special Price')}</span><span class="old-price">${wrapped('oldPrice', 30, 'Regular Price')}</span>`,
      ),
      [['24-MB01', 20, 'InStock']],
    ],
    [
      'prices by quantity',
      main(
        `${final}<ul class="prices-tier items"><li>Buy 5 for <span class="price">€18.00</span> each and <strong>save 10%</strong></li></ul>`,
      ),
      [['24-MB01', 20, 'InStock']],
    ],
    [
      'both sides of tax, labelled by a style sheet',
      main(
        '<span class="price-wrapper price-excluding-tax" data-label="Excl. Tax"><span class="price">€16.00</span></span> <span class="price-wrapper price-including-tax"><span class="price">€20.00</span></span>',
      ),
      [['24-MB01', 20, 'InStock']],
    ],
    [
      'sold out in any language',
      main(final, '<div class="stock unavailable"><span>Haipatikani</span></div>', ''),
      [['24-MB01', 20, 'OutOfStock']],
    ],
    ['a SKU of words', main(final, undefined, undefined, 'kettle-copper'), [['kettle-copper', 20, 'InStock']]],
    ['a SKU with spaces', main(final, undefined, undefined, 'KT 200 CU'), [['KT 200 CU', 20, 'InStock']]],
  ]);
});

describe('PrestaShop', () => {
  const main = (more, head) =>
    page(
      `<h1>Kettle</h1><div class="product-prices"><div class="product-discount"><span class="regular-price">30,00 €</span></div>
    <div class="product-price h5 has-discount"><div class="current-price"><span class="current-price-value" content="20">20,00 €</span><span class="discount discount-amount">- 10,00 €</span></div></div>
    <p class="product-unit-price sub">(4,00 € le litre)</p><p class="price-ecotax">Dont 0,50 € d'éco-participation</p><div class="tax-shipping-delivery-label">TTC</div></div>
    <input type="hidden" name="id_product" value="19">${more}`,
      head,
    );
  const buy = '<button class="add-to-cart"><i class="material-icons">&#xE547;</i> Ajouter au panier</button>';
  const reference = '<div class="product-reference"><label>Référence </label><span>demo_1</span></div>';
  reads([
    ['a discount, a unit price and a levy', main(buy + reference), [['demo_1', 20, 'InStock']]],
    [
      'markup without tax',
      main(buy + reference, ld(product({ sku: 'demo_1', offers: offer('16.67') }))),
      [['demo_1', 20, 'InStock']],
    ],
    [
      'a disabled button',
      main(
        `${buy.replace('class', 'disabled class')}<span id="product-availability"><i class="material-icons product-unavailable">&#xE14B;</i> Bientôt de retour</span>${reference}`,
      ),
      [['demo_1', 20, 'OutOfStock']],
    ],
  ]);
});

describe('Shopware', () => {
  const main = (prices, more = '') =>
    page(`<div itemscope itemtype="https://schema.org/Product"><h1 class="product-detail-name" itemprop="name">Kettle</h1>
    <div itemprop="offers" itemscope itemtype="https://schema.org/${more ? 'AggregateOffer' : 'Offer'}">${more}<meta itemprop="priceCurrency" content="EUR">${prices}
    <p class="product-detail-tax">Preise inkl. MwSt. zzgl. Versandkosten</p><link itemprop="availability" href="${IN}"><button class="btn btn-buy">In den Warenkorb</button></div>
    <span class="product-detail-ordernumber-label">Produktnummer:</span><meta itemprop="productID" content="c7bca22753c84d08b6178a50052b4146"><span class="product-detail-ordernumber" itemprop="sku">SW10001</span></div>`);
  const tier = (label, price) =>
    `<tr class="product-block-prices-row" itemprop="offers" itemscope itemtype="https://schema.org/Offer"><th><meta itemprop="priceCurrency" content="EUR"><meta itemprop="price" content="${price}">${label}</th><td class="product-block-prices-cell">${price},00 €*</td></tr>`;
  reads([
    [
      'a list price, and the lowest of 30 days',
      main(
        '<meta itemprop="price" content="20"><p class="product-detail-price with-list-price">20,00 €*</p><span class="list-price-price">30,00 €*</span> <span>(33.33% gespart)</span><span class="regulation-price">vorher 18,00 €*</span>',
      ),
      [['SW10001', 20, 'InStock']],
    ],
    [
      'prices by quantity',
      main(
        `<table>${tier('Bis 9', 20)}${tier('Bis 49', 18)}${tier('Ab 50', 15)}</table>`,
        '<meta itemprop="lowPrice" content="15"><meta itemprop="highPrice" content="20">',
      ),
      [['SW10001', 20, 'InStock']],
    ],
  ]);
});

describe('BigCommerce', () => {
  const section = (kind, label, value, style = '') =>
    `<div class="price-section price-section--withoutTax ${kind}" style="${style}"><span>${label}</span> ${value}</div>`;
  const main = (more) =>
    page(`<h1 class="productView-title">Kettle</h1><div class="productView-price">
    ${section('rrp-price--withoutTax', 'MSRP:', '<span class="price price--rrp">$35.00</span>')}
    ${section('non-sale-price--withoutTax', 'Was:', '<span class="price price--non-sale">$30.00</span>')}
    ${section('', 'Now:', '<span data-product-price-without-tax class="price price--withoutTax">$20.00</span>')}
    <div class="price-section price-section--saving price">(You save <span class="price price--saving">$15.00</span>)</div></div>
    <dl><dt class="productView-info-name sku-label">SKU:</dt><dd data-product-sku>KTL</dd><dt>Shipping:</dt><dd>$5.00 (Fixed Shipping Cost)</dd></dl>${more}`);
  reads([
    [
      'a price without tax that is the only one',
      main('<input type="submit" value="Add to Cart">'),
      [['KTL', 20, 'InStock']],
    ],
    [
      'a price with tax that only markup has',
      main(ld(product({ offers: offer(24, { priceCurrency: 'USD' }) }))),
      [['KTL', 24, 'InStock']],
    ],
    [
      'a stock of none',
      main('<label>Current Stock: <span data-product-stock>0</span></label>'),
      [['KTL', 20, 'OutOfStock']],
    ],
  ]);
});

describe('OpenCart', () => {
  const main = (stock, code = 'Product 15') =>
    page(`<h1>Kettle</h1><ul class="list-unstyled"><li>Brand: <a href="/b">Acme</a></li><li>Product Code: ${code}</li><li>Reward Points: 100</li><li>Availability: ${stock}</li></ul>
    <ul class="list-unstyled"><li><span style="text-decoration: line-through;">$30.00</span></li><li><h2>$20.00</h2></li><li>Ex Tax: $16.00</li><li>Price in reward points: 400</li><li>10 or more $18.00</li></ul>
    <input type="hidden" name="product_id" value="42"><button id="button-cart">Add to Cart</button>`);
  reads([
    ['a code with a space', main('In Stock'), [['Product 15', 20, 'InStock']]],
    ['a labelled notice beside a button that always shows', main('Out Of Stock', 'K1'), [['K1', 20, 'OutOfStock']]],
    ['a labelled pre-order', main('Pre-Order', 'K1'), [['K1', 20, 'PreOrder']]],
  ]);
});

describe('Salesforce Commerce', () => {
  const main = (head, button = '') =>
    page(
      `<div class="product-detail" data-pid="25502240M"><h1 class="product-name">Kettle</h1><div class="product-number">Item No. <span class="product-id">25502240M</span></div>
    <div class="prices"><div class="price"><span><del><span class="strike-through list"><span class="value" content="30.00"><span class="sr-only">Price reduced from</span> $30.00 <span class="sr-only">to</span></span></span></del>
    <span class="sales"><span class="value" content="20.00">$20.00</span></span></span></div></div>
    <div class="availability"><span>Availability:</span><ul class="availability-msg"><li>Select Styles for Availability</li></ul></div><button class="add-to-cart" ${button}>Add to Cart</button></div>`,
      head,
    );
  reads([
    [
      'an offer full of nulls',
      main(ld(product({ sku: '25502240M', offers: { url: {}, '@type': 'Offer', priceCurrency: null, price: null } }))),
      [['25502240M', 20, 'InStock']],
    ],
    ['a button that waits for a size', main('', 'disabled'), [['25502240M', 20, 'InStock']]],
    [
      'a range whose ends are objects',
      main(
        ld(
          product({
            sku: '25502240M',
            offers: {
              '@type': 'AggregateOffer',
              priceCurrency: 'USD',
              lowprice: { sales: { value: 20 } },
              availability: IN,
            },
          }),
        ),
      ),
      [['25502240M', 20, 'InStock']],
    ],
  ]);
});

describe('Next.js', () => {
  const data = (own) =>
    json(
      { props: { pageProps: { related: [{ name: 'Toaster', sku: 'T1', price: 5 }], product: own } } },
      'id="__NEXT_DATA__"',
    );
  const shell = (own) =>
    `<title>Kettle | Shop</title>${meta({ 'og:type': 'product', 'og:title': 'Kettle' })}<div id="__next"></div>${data(own)}`;
  reads([
    [
      'classes that say only how it looks',
      page(
        '<h1 class="text-5xl">Kettle</h1><div class="flex"><p class="text-gray-500 line-through">€30.00</p><p class="font-bold">€<!-- -->20.00<span class="ml-1 inline">EUR</span></p></div><button>Add To Cart</button>',
      ),
      [[undefined, 20, 'InStock']],
    ],
    [
      'classes with hashes',
      page(
        '<h1>Kettle</h1><div class="Price_root__a1B2c"><span class="Price_compareAt__x9Yz1">€30.00</span><span class="Price_value__Qw3Er">€20.00</span></div><button>Add To Cart</button>',
      ),
      [[undefined, 20, 'InStock']],
    ],
    [
      'a page that a script draws',
      shell({ name: 'Kettle', sku: 'K1', price: { amount: '20.0', currencyCode: 'EUR' }, inStock: false }),
      [['K1', 20, 'OutOfStock']],
    ],
    [
      'a bare whole number, which may be cents',
      shell({ name: 'Kettle', sku: 'K1', price: 2000, inStock: true }),
      [['K1', undefined, 'InStock']],
    ],
    [
      'a list, whose script has no product of its name',
      `<title>Kitchen | Shop</title><h1>Kitchen</h1>${cards()}${data({ name: 'Kettle', sku: 'K1', price: 20.5 })}`,
      [],
    ],
  ]);
});
