import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { startShop } from '../../../example/shop.ts';
import { recordRow } from '../../../lib/pipeline/index.ts';
import { jsonLd, pageOf, pipelineOf, product, URL_OF_PAGE, visits } from '../pages.ts';

const products = { extract: 'product' };
const selectors = { extract: { type: 'selectors', fields: { name: 'h1', price: '.price', stock: '.stock' } } };
const plain = (price, more = '') => `<h1>Kettle</h1><p class="price">${price}</p>${more}`;
const inTheme = (main) =>
  `<title>Team</title><header><h1><a href="/">Team</a></h1>${'<p>Menu entry'.repeat(100)}</header><main>${main}</main>`;
const kinds = (findings) => findings.changes.map(({ change }) => change);
const redirect = (status, location) => pageOf('', { status, headers: { location: [location] } });

test('two days of the example shop differ by two prices, one arrival and one departure', async () => {
  const shop = await startShop();
  const pipeline = await pipelineOf(products);
  const known = new Map([[shop.url, {}]]);
  async function crawl() {
    const changes = [];
    for (const [url, { etag, pageState }] of known) {
      const response = await fetch(url, { headers: etag ? { 'if-none-match': etag } : {} });
      const findings = await pipeline.pass(pageOf(await response.text(), { url, status: response.status }), pageState);
      known.set(url, { etag: response.headers.get('etag'), pageState: findings.pageState });
      for (const link of findings.links) if (!known.has(link.url)) known.set(link.url, {});
      changes.push(...findings.changes);
    }
    return changes;
  }
  expect(await crawl()).toHaveLength(30);
  shop.nextDay();
  const changes = await crawl();
  await shop.close();
  expect(changes.map(({ change, fields }) => [change, fields])).toEqual([
    ['changed', { price: { from: 49.5, to: 39.6 } }],
    ['changed', { price: { from: 34.5, to: 37.5 } }],
    ['removed', undefined],
    ['added', undefined],
  ]);
  expect([...known.values()].flatMap(({ pageState }) => pageState?.records ?? [])).toHaveLength(30);
  expect(shop.requests.filter(({ path, status }) => path.startsWith('/products') && status === 304)).toHaveLength(27);
});

describe.each([
  ['product', products, product()],
  ['selectors', selectors, plain('€20')],
  ['no extractor', {}, plain('€20')],
])('with %s', (_name, job, good) => {
  test.each([
    ['a 500', pageOf('<h1>Oh</h1>', { status: 500 }), undefined],
    ['a 403', pageOf('<h1>No</h1>', { status: 403 }), true],
    ['a 429', pageOf('', { status: 429 }), true],
    ['a temporary redirect', redirect(302, '/'), undefined],
    ['a permanent redirect to a login', redirect(301, '/account/login'), undefined],
    ['a challenge by its title', '<title>Just a moment...</title><h1>shop.example</h1>', true],
    ['a challenge by its words', '<h1>Hello</h1><p>Please verify you are a human to go on.</p>', true],
    ['a challenge in Russian', '<title>Вы не робот?</title><h1>shop.example</h1>', true],
    ['a captcha in any language', '<h1>Subiri kidogo</h1><form><div class="h-captcha"></div></form>', true],
    ["a guard's own markup", '<h1>Subiri</h1><iframe src="/_Incapsula_Resource?CWUDNSAI=9"></iframe>', true],
    ["a want of rights, below the site's name", inTheme('<h1>Permission Denied</h1><p>Ask an admin.'), true],
    [
      'a denial with a login form',
      inTheme(`<h1>Zugang verweigert</h1>${'<p>Bitte anmelden.'.repeat(30)}<input type=password>`),
      true,
    ],
    ['maintenance in Italian', '<h1>Sito in manutenzione</h1>', undefined],
    ['an error number in any language', '<h1>Hitilafu 503</h1>', undefined],
    ['a maintenance page', '<h1>We’ll be back soon!</h1>', undefined],
    ['an empty shell', '<div id="app"></div><script>start()</script>', undefined],
    ['an empty body', '', undefined],
  ])('%s is no change, and neither is the return from it', async (_what, errorPage, blocked) => {
    const [, during, after] = await visits(job, [good, errorPage, good]);
    expect([during.changes, during.blocked, during.errors, after.changes]).toEqual([[], blocked, [], []]);
    expect(during.pageState).toBeDefined();
  });

  test.each([
    ['a 404', pageOf('', { status: 404 })],
    ['a 410', pageOf('', { status: 410 })],
    ['a permanent redirect', redirect(301, '/kettles')],
    ['a soft 404', '<title>Page not found | Shop</title><h1>Oops</h1>'],
    ['a soft 404 in Japanese', `<h1>お探しのページは見つかりませんでした</h1>${'<p>お茶の店'.repeat(200)}`],
    ["a soft 404 below the site's name", inTheme('<h1>Page not found</h1>')],
    ['a page that a wiki lacks', inTheme('<h1>This topic doesn&#039;t exist yet</h1><p>Create it.')],
    ['a soft 404 by its number', '<h1>Hitilafu 404</h1>'],
    ['a soft 404 by its template', `<body class="shop error404"><h1>Samahani</h1>${'<p>Chai'.repeat(200)}`],
    ['a notice', '<h1>Sorry</h1><p>This product is no longer available.</p>'],
  ])('%s removes once, and the return adds', async (_what, gone) => {
    expect((await visits(job, [good, gone, gone, good])).map(kinds)).toEqual([['added'], ['removed'], [], ['added']]);
  });
});

test.each([{}, { extract: 'article' }])('a denial in the first run is no page, and wants a login (%#)', async (job) => {
  const [denied, granted] = await visits(
    job,
    ['<h1>權限拒絕</h1><p>抱歉', '<h1>Tea</h1><p>Warm the pot.'].map(inTheme),
  );
  expect([kinds(denied), kinds(granted)]).toEqual([[], ['added']]);
  expect(denied.notes).toContain('login');
});

test('a page that a wiki lacks from the start is not added until it is written', async () => {
  const pages = ['<h1>Diese Seite existiert noch nicht</h1>', '<h1>Tee</h1>'].map(inTheme);
  expect((await visits({}, pages)).map(kinds)).toEqual([[], ['added']]);
});

test.each([
  ['a long page about a denial', (text) => inTheme(`<h1>Permission denied</h1>${`<p>${text} the owner.`.repeat(30)}`)],
  ['a section of a page with a heading of its own', (text) => `<h1>Errors</h1><main><h1>Not found</h1>${text}</main>`],
  ['a later heading in main', (text) => `<main><h1><a href="/e">Errors</a></h1><h1>Not found</h1>${text}</main>`],
  ['a dialog after main', (text) => `${inTheme(text)}<h1>Something went wrong</h1>`],
])('%s is a page like any other', async (_what, page) => {
  expect((await visits({}, ['Check', 'Change'].map(page))).map(kinds)).toEqual([['added'], ['changed']]);
});

test.each([selectors, {}])('"temporarily unavailable" under the usual heading is news (%#)', async (job) => {
  const [yes, no] = ['In stock', 'Temporarily unavailable'].map((stock) => plain('€20', `<p class=stock>${stock}`));
  expect((await visits(job, [no, yes, no])).map(kinds)).toEqual([['added'], ['changed'], ['changed']]);
});

test.each([
  ['a form with a captcha', '<h1>Write to us</h1><textarea></textarea><div class="g-recaptcha"></div>'],
  ['a long page about a number', `<h1>Peugeot 404</h1>${'<p>A fine car.'.repeat(99)}`],
  ['a heading that goes on in another script', '<h1>Captcha и её история</h1>'],
])('%s is a page like any other', async (_what, page) => {
  expect((await visits({}, [`${page}<p>One`, `${page}<p>Two`])).map(kinds)).toEqual([['added'], ['changed']]);
});

describe('records', () => {
  test('are not removed by a canonical URL that the page has always had', async () => {
    const wrong = '<link rel=canonical href="/kitchen">';
    const [, next] = await visits(products, [wrong + product(), `${wrong}<p>Inapakia…`]);
    expect(next).toMatchObject({ changes: [], vanished: true });
  });

  test('keep their key and first sighting through a change and a 304', async () => {
    const [first, , last] = await visits(products, [
      product(),
      product({ price: 18, sku: 'K2' }),
      pageOf('', { status: 304 }),
    ]);
    expect(recordRow(last.pageState.records[0])).toMatchObject({
      key: first.changes[0].key,
      url: URL_OF_PAGE,
      type: 'product',
      price: 18,
      firstSeen: '1970-01-01T00:00:01.000Z',
      lastSeen: '1970-01-01T00:00:03.000Z',
    });
  });

  test('are replaced when another product takes the page', async () => {
    const [, next] = await visits(products, [product(), product({ name: 'Toaster', sku: 'T9' })]);
    expect(kinds(next)).toEqual(['added', 'removed']);
  });

  const oil = (...sizes) =>
    '<title>Oil</title><h1>Oil</h1>' +
    jsonLd({
      '@type': 'Product',
      name: 'Oil',
      offers: sizes.map(([name, price]) => ({ '@type': 'Offer', name, price, availability: 'InStock' })),
    });
  const litre = ['1 l', 25];
  const small = ['250 ml', 8];

  test.each([
    [[litre, small], [small], ['removed 1 l']],
    [[litre, small], [['250 ml', 7]], ['changed 250 ml', 'removed 1 l']],
    [[litre, small], [[undefined, 8]], ['changed 250 ml', 'removed 1 l']],
    [[litre, small], [[undefined, 7]], ['added Oil', 'removed 1 l', 'removed 250 ml']],
    [[small], [litre, small], ['added 1 l']],
    [[litre], [small], ['added 250 ml', 'removed 1 l']],
    [[['Regular price', 25]], [['Summer sale', 20]], ['changed Oil']],
  ])('of variants without codes are not mistaken for each other: %j to %j', async (from, to, expected) => {
    const [, { changes }] = await visits(products, [oil(...from), oil(...to)]);
    expect(changes.map(({ change, key }) => `${change} ${key.split(':').at(-1)}`)).toEqual(expected);
  });

  test('keep the key that they had before a lone variant was named', async () => {
    const [{ pageState }] = await visits(products, [oil([undefined, 8])]);
    const pipeline = await pipelineOf(products);
    const reread = await pipeline.reread(pageOf(oil(small)), pageState);
    const next = await pipeline.pass(pageOf(oil(litre, small)), reread.pageState);
    expect(kinds(next)).toEqual(['added']);
    expect(next.pageState.records[1].key).toBe(pageState.records[0].key);
  });

  test('are removed when the page has become another page', async () => {
    const [, next] = await visits(products, [product(), '<link rel=canonical href="/"><h1>Welcome to the shop</h1>']);
    expect(kinds(next)).toEqual(['removed']);
  });

  test.each([
    [products, product(), '<h1>Kettle</h1><p>A new look.</p>'],
    [selectors, plain('€20'), '<h1>Kettle</h1><p class="cost">€20</p>'],
    [selectors, plain('€20'), '<h1>Hang on a tick</h1>'],
  ])('outlast a change of layout, with a warning (%#)', async (job, good, odd) => {
    const [first, next] = await visits(job, [good, odd]);
    expect(next).toMatchObject({ changes: [], vanished: true, pageState: first.pageState });
  });

  test('lose their price when they sell out', async () => {
    const [, next] = await visits(selectors, [plain('€20'), '<h1>Kettle</h1><p class="stock">Sold out</p>']);
    expect(next.changes[0].fields).toEqual({ price: { from: '€20', to: null }, stock: { from: null, to: 'Sold out' } });
  });

  test('may be called like an error page', async () => {
    const [first] = await visits(products, [product({ name: 'Access Denied' })]);
    expect([kinds(first), first.blocked]).toEqual([['added'], undefined]);
  });

  test.each([
    ['€1,299.00', '€ 1299', []],
    ['1.299,50 €', '1299.5€', []],
    ['https://cdn.example/k.jpg?v=1', 'https://cdn.example/k.jpg?v=2', []],
    ['https://a.example/buy?id=1&amp;token=a', 'https://a.example/buy?id=1&amp;token=b', []],
    ['https://a.example/buy?id=1', 'https://a.example/buy?id=2', ['changed']],
    ['https://youtube.example/watch?v=1', 'https://youtube.example/watch?v=2', ['changed']],
    ['12.50', '1250', ['changed']],
    ['1.250 €', '1250 €', []],
    ['0.125', '125', ['changed']],
    ['€10', '$10', ['changed']],
  ])('from %s to %s gives %j', async (from, to, expected) => {
    expect(kinds((await visits(selectors, [plain(from), plain(to)]))[1])).toEqual(expected);
  });

  test('of a list are matched in any order', async () => {
    const pipeline = await pipelineOf({
      extract: { type: 'selectors', each: 'li', fields: { name: 'b', sku: 'i', price: 'u' } },
    });
    const list = (items) =>
      pageOf(items.map(([sku, price]) => `<li><b>Coat</b><i>S${sku}</i><u>${price}</u>`).join(''));
    const stock = fc.uniqueArray(fc.tuple(fc.nat(8), fc.nat(2)), { selector: ([sku]) => sku, minLength: 2 });
    await fc.assert(
      fc.asyncProperty(stock, stock, async (before, after) => {
        const [was, now] = [new Map(before), new Map(after)];
        const expected = [
          ...after
            .filter(([sku, price]) => was.get(sku) !== price)
            .map(([sku]) => `${was.has(sku) ? 'changed' : 'added'} S${sku}`),
          ...before.filter(([sku]) => !now.has(sku)).map(([sku]) => `removed S${sku}`),
        ];
        const { changes } = await pipeline.pass(list(after), (await pipeline.pass(list(before), undefined)).pageState);
        expect(changes.map(({ change, key }) => `${change} ${key.split(':').at(-1)}`).sort()).toEqual(expected.sort());
      }),
      { seed: 5, numRuns: 60 },
    );
  });

  test("are not matched by the key of another site's extractor", async () => {
    const books = { type: 'selectors', match: 'https://books.example/*', key: 'isbn', fields: { isbn: 'i' } };
    const all = await visits({ extract: [selectors.extract, books] }, [plain('€20'), plain('€18')]);
    expect(kinds(all[1])).toEqual(['changed']);
  });

  test('that look alike have keys that differ', async () => {
    const list = '<li>Mug<li>Mug<li>Mug';
    const [first, next] = await visits({ extract: { type: 'selectors', each: 'li', fields: { name: {} } } }, [
      list,
      `${list} `,
    ]);
    expect(new Set(first.changes.map(({ key }) => key)).size).toBe(3);
    expect(next.changes).toEqual([]);
  });

  test('that cross a filter change, and are never said to be removed', async () => {
    const job = { ...products, filters: { field: 'price', max: 200 } };
    const all = await visits(
      job,
      [300, 190, 210, 220, 180].map((price) => product({ price })),
    );
    expect(all.map(kinds)).toEqual([[], ['added'], ['changed'], [], ['changed']]);
    expect(all.map(({ pageState }) => pageState?.records.length ?? 0)).toEqual([0, 1, 0, 0, 1]);
    expect(all[2]).toMatchObject({ dropped: { 'price <= 200': 1 }, changes: [{ filtered: 'price <= 200' }] });
    expect(all[4].changes[0].fields).toEqual({ price: { from: 210, to: 180 } });
  });
});

describe('visible text', () => {
  test('leaves out tokens, scripts, comments, hidden parts and white space', async () => {
    const version = (n) => `<p>Open${' '.repeat(n)}daily</p><input type=hidden value=${n}><script>t=${n}</script>
      <!-- ${n} --><div hidden><div></div>${n}</div><span style="display: none">${n}</span><img src="a.png?${n}">`;
    expect((await visits({}, [version(1), version(2)]))[1].changes).toEqual([]);
  });

  test('shows the passage that changed', async () => {
    const hours = (hour) => `<p>${'Tea is good. '.repeat(50)}We close at ${hour} today.</p>`;
    const [, next] = await visits({}, [hours('five'), hours('six')]);
    expect(next.changes[0].fields.text).toEqual({
      from: 'good. We close at five today.',
      to: 'good. We close at six today.',
    });
  });

  test('is compared across a challenge', async () => {
    const all = await visits({}, [
      '<p>One',
      '<title>Just a moment...</title>1',
      '<title>Just a moment...</title>2',
      '<p>Two',
    ]);
    expect(all.map(kinds)).toEqual([['added'], [], [], ['changed']]);
  });

  test('of a file is its bytes', async () => {
    const all = await visits(
      {},
      ['a', 'a', 'b'].map((body) => pageOf(body, { type: 'application/pdf' })),
    );
    expect(all.map(kinds)).toEqual([['added'], [], ['changed']]);
  });
});

test.each([2_100_000, 10_100_000])('a change is noticed after %i characters of text', async (length) => {
  const long = (end) => `<p>${'a long page. '.repeat(length / 13)}</p><p>${end}</p>`;
  expect((await visits({}, [long('open'), long('shut')])).map(kinds)).toEqual([['added'], ['changed']]);
});
