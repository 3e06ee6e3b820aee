import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { expect, onTestFinished } from 'vitest';
import { startShop } from '../../example/shop.ts';
import { keys } from '../../lib/backends/layout.ts';
import { runOf } from '../../lib/controller/jobs/jobs.ts';
import { itWithBrowser as it } from '../support/browser.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, redirect, startSite } from '../support/sites.ts';
import { expectAccessible, expectTexts, jobFile, lookAt, PATIENCE, product, useConsole } from './console.ts';

const cli = useCli('local');
const { saved, served } = useConsole(cli);
const extract = [{ type: 'product' }];
const tab = (page, name) => page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name }).click();

it("shows the shop's second run, served and as one file", async () => {
  const shop = await startShop();
  onTestFinished(shop.close);
  const job = jobFile({ seeds: [shop.url], extract });
  await cli.crawl('kettle-and-cup', job);
  shop.nextDay();
  await cli.crawl('kettle-and-cup', job);
  const [file, live] = [await saved('kettle-and-cup'), await served('jobs/kettle-and-cup')];
  for (const [name, { page }] of Object.entries({ saved: file, overview: live })) {
    await expect.poll(() => page.locator('#prices svg').count(), { timeout: PATIENCE }).toBe(2);
    expect((await page.locator('#changes .badge').allTextContents()).sort().join()).toBe(
      'added,changed,changed,removed',
    );
    const setting = name === 'saved' ? 'scope.checkLinks' : '“Check links to other hosts” in Settings';
    expect(await page.locator('#coverage').textContent()).toMatch(
      new RegExp(`other hosts.* are not checked.*${setting}.*Images, styles and scripts were not checked`),
    );
    await lookAt(page, name);
  }
  if (process.env.SCREENSHOTS) {
    const { y, height } = await live.page.locator('#prices').boundingBox();
    const clip = { x: 0, y: 0, width: 1160, height: y + height + 14 };
    await live.page.screenshot({ path: join(process.env.SCREENSHOTS, 'report.png'), fullPage: true, clip });
  }
  await expectAccessible(live.page);
  await expectAccessible(live.page, 'dark');

  expect(await file.page.locator('#records tbody tr:visible').count()).toBe(30);
  await file.page.getByRole('searchbox').fill('MÜG copper');
  await file.page.keyboard.press('Enter');
  expect(await file.page.locator('#records tbody tr:visible a').allTextContents()).toEqual(['Copper Mug']);
  await file.page.getByRole('searchbox').fill(await file.page.locator('#prices a').first().textContent());
  expect(await file.page.locator('#prices svg:visible, #changes tbody tr:visible').count()).toBe(2);
  expect([...file.troubles, ...live.troubles]).toEqual([]);
});

it('pages a long list, and finds one product with its history and its change', async () => {
  const names = ['Crème brûlée dish', ...Array.from({ length: 59 }, (_, n) => `Jug ${n + 100}`)];
  let rise = 0;
  const site = await startSite({
    '/': `<title>Shelf</title><p>Everything here is dishwasher safe.</p>${links(...names.map((_, n) => `/p${n}`))}`,
    '*': ({ path }) => product(names[path.slice(2)], path === '/p0' ? 19.9 + rise : 500 + rise),
  });
  const job = jobFile({ seeds: [site.url], extract });
  await cli.crawl('shelf', job);
  const { page, troubles } = await served('jobs/shelf/records');
  const [box, found] = [page.getByRole('searchbox'), page.locator('#records tbody a')];
  await page.getByRole('link', { name: 'Next' }).click();
  await expect.poll(() => found.count(), { timeout: PATIENCE }).toBe(10);
  await lookAt(page, 'records');
  for (const query of ['19.90', 'creme']) {
    await box.fill(query);
    await expectTexts(page.locator('#records header p'), [`1 record for “${query}”`]);
    await box.press('Enter');
    await expectTexts(found, [names[0]]);
  }

  // The text stays in the box while the next run ends.
  rise = 1;
  await cli.crawl('shelf', job);
  await expectTexts(page.locator('#records [data-label=Price]'), ['20.90']);
  expect([await box.inputValue(), await page.locator('#top').textContent()]).toEqual([
    'creme',
    expect.stringContaining('Run 2'),
  ]);
  await box.fill('');
  await expect.poll(() => found.count(), { timeout: PATIENCE }).toBe(50);

  await tab(page, 'Overview');
  await box.fill('jug 158');
  for (const id of ['records', 'prices', 'changes']) await expectTexts(page.locator(`#${id} a`), ['Jug 158']);
  await lookAt(page, 'search');
  await box.fill('dishwashers');
  await expectTexts(page.locator('#text li > a'), ['Shelf']);
  await expectTexts(page.locator('#text mark'), ['dishwasher']);
  await page.goto(page.url().replace(/\?.*/, '/pages?result=stored&pages-page=9'));
  expect(await page.locator('#pages tbody tr').count()).toBe(11);
  await lookAt(page, 'pages');
  expect(troubles).toEqual([]);
});

it('tells the truth of prices that lapse, return, change currency or are removed', async () => {
  const gtin13 = '4006381333931';
  const shirts = (...prices) =>
    product('Shirt', undefined, {
      '@type': 'ProductGroup',
      offers: undefined,
      hasVariant: ['S', 'M'].map((size, at) => ({
        '@type': 'Product',
        name: 'Shirt',
        sku: `shirt-${size}`,
        size,
        offers: { '@type': 'Offer', price: prices[at], priceCurrency: 'EUR' },
      })),
    });
  const fee = (amount) => `<h1>Delivery</h1><p>It costs ${amount} EUR in town.</p>`;
  const days = {
    '/lapse': [10, 12, undefined, 20].map((price) => product('Lapse', price, { gtin13 })),
    '/return': [product('Return', 10), product('Return', 12), undefined, product('Return', 20)],
    '/gone': [product('Gone', 10), product('Gone', 12), product('Gone', 12), undefined],
    '/early': [product('Early', 7)],
    '/renamed': ['Teapot', 'Brewer', 'Brewer', 'Brewer'].map((name) => product(name, 9, { sku: 'P1' })),
    '/%D1%86%D0%B5%D0%BD%D0%B0': [fee('7.50'), fee('6.00'), { status: 500, body: '<h1>Oops</h1>' }, fee('4.00')],
    '/krona': [100, 100, 100]
      .map((price) => product('Krona', price))
      .concat(product('Krona', 1150, { currency: 'SEK' })),
    '/shirt': [shirts(5, 6), shirts(5, 6), shirts(5, 6), shirts(7, 8)],
  };
  const site = await startSite({ '/': links(...Object.keys(days)) });
  for (const day of [0, 1, 2, 3]) {
    for (const path in days) site.routes[path] = days[path][day];
    await cli.crawl('prices', jobFile({ seeds: [site.url], extract, politeness: { retries: 0 } }));
  }
  const rival = await startSite({ '/': product('Same thing', 18, { gtin13 }) }, '127.0.0.2');
  await cli.crawl('rival', jobFile({ seeds: [rival.url], extract }));

  const { page, troubles, url } = await served('jobs/prices/prices');
  const card = (name) => page.locator('.cards > div', { has: page.getByRole('link', { name }) });
  const latest = (name) => card(name).locator('figcaption > :last-child');
  await expectTexts(latest('Lapse'), ['20.00 EUR ↑ 66.7% at the last change']);
  await expectTexts(latest('Return'), ['20.00 EUR ↑ 66.7% at the last change']);
  await expectTexts(latest('Gone'), ['Removed ']);
  await expectTexts(latest('Krona'), ['1,150.00 SEK was 100.00 EUR']);
  const shop = new URL(site.url).host;
  expect((await card('Shirt').locator('a + .subline').allTextContents()).sort()).toEqual([
    `M · shirt-M · ${shop}`,
    `S · shirt-S · ${shop}`,
  ]);
  await card('Lapse').getByText('Values').press('Enter');
  expect((await card('Lapse').locator('li:visible').allTextContents()).map((line) => line.split('UTC ')[1])).toEqual([
    '10.00 EUR',
    '12.00 EUR',
    'No price, OutOfStock',
    '20.00 EUR',
  ]);
  await lookAt(page, 'prices');
  await tab(page, 'Changes');
  await page.getByText('100.00 EUR → 1,150.00 SEK').waitFor();
  await lookAt(page, 'changes');

  await page.getByRole('link', { name: 'Lapse' }).click();
  await expectTexts(page.locator('#history [data-label=Price]'), ['20.00 EUR', '–', '12.00 EUR', '10.00 EUR']);
  await expectTexts(page.locator('#offers [data-label=Price]'), ['18.00 EUR', '20.00 EUR']);
  await lookAt(page, 'record');
  await expectAccessible(page);

  await page.goto(page.url().replace('/record', '/2/record'));
  await expectTexts(page.locator('#offers [data-label=Price]'), ['12.00 EUR', '18.00 EUR']);

  await page.goto(`${url}jobs/prices/pages?q=цена`);
  await page
    .locator('#pages')
    .getByRole('link', { name: `${shop}/цена` })
    .click();
  const [compared, difference] = [page.locator('#difference header p'), page.locator('#difference pre')];
  await expectTexts(compared, ['From run 2 to run 4']);
  await expectTexts(difference, [expect.stringContaining('It costs 6.00 → 4.00 EUR')]);
  await lookAt(page, 'compare');
  await page.getByRole('combobox', { name: 'From' }).press('End');
  await page.getByRole('button', { name: 'Compare' }).press('Enter');
  await expectTexts(compared, ['From run 1 to run 4']);
  await expectTexts(difference.locator('del, ins'), ['7.50', '4.00']);

  await page.goto(`${url}jobs/prices?q=teapot`);
  await expectTexts(page.locator('#records td:first-child'), [expect.stringMatching(/^Brewer.*Formerly Teapot$/)]);
  await page.getByRole('searchbox').fill('gone');
  await expectTexts(page.locator('#removed [data-label="Last price"]'), ['12.00 EUR']);
  await page.getByRole('searchbox').fill('+++');
  await page.getByText('Nothing in this run matches').waitFor();
  await page.getByRole('searchbox').fill('early');
  await expectTexts(page.locator('#removed [data-label="Last price"]'), ['7.00 EUR']);
  await lookAt(page, 'removed');
  await page.locator('#removed a').click();
  await page.getByText('Removed in run 2').waitFor();
  expect(troubles).toEqual([]);
});

it('dates prices from the runs that are kept, and offers downloads that say what they hold', async () => {
  const site = await startSite({});
  const [job, starts] = [jobFile({ seeds: [site.url], extract, keepRuns: 2 }), []];
  for (const price of [100, 80, 60, 60, 50]) {
    site.routes['/'] = `${product('Lamp', price)}<p>A lamp for the desk.</p>`;
    starts.push(Date.now());
    await cli.crawl('kept', job);
  }
  const { page, url } = await served('jobs/kept/prices');
  await page.getByText('Run 3 has been deleted, so these charts begin with run 4.').waitFor();
  await expectTexts(page.locator('.cards li'), [
    expect.stringMatching(/UTC 60.00 EUR/),
    expect.stringMatching(/50.00/),
  ]);
  expect(Date.parse(await page.locator('.cards time').first().getAttribute('datetime'))).toBeGreaterThan(starts[3]);
  await lookAt(page, 'kept');

  await tab(page, 'Downloads');
  const button = page.getByRole('button', { name: 'Download Markdown' });
  const [zip] = await Promise.all([page.waitForEvent('download'), button.press('Enter')]);
  const files = Object.entries(unzipSync(readFileSync(await zip.path())));
  expect([zip.suggestedFilename(), files.map(([name, bytes]) => [name, Buffer.from(bytes).toString()])]).toEqual([
    'kept-run-5-markdown.zip',
    [[expect.stringMatching(/\.md$/), expect.stringContaining('A lamp for the desk.')]],
  ]);
  const out = scratch()('kept.zip');
  await cli.ok('export', 'kept', '--format', 'markdown', '--out', out);
  expect(readFileSync(out)).toEqual(readFileSync(await zip.path()));
  await page.getByRole('button', { name: 'Download Links' }).click();
  await page.locator('#download-links').getByText('No page of run 5 has given anything for this file.').waitFor();
  await page.goto(`${url}jobs/kept/4/downloads`);
  await expectTexts(page.locator('.downloads li:not(:has(button)) p:last-child'), ['Run 4 has found no changes.']);
  await lookAt(page, 'downloads');
  await expectAccessible(page);
});

it('names every page that leads to a broken link, and checks other hosts without crawling them', async () => {
  const other = await startSite({ '/fine': links('/deeper'), '/moved': redirect('/dead') }, '127.0.0.2');
  const linking = {
    a: '/lost',
    b: '/lost?utm_source=b',
    c: '/lost?utm_source=c',
    d: '/old',
    e: '/older',
    f: '/old',
    g: '/lost#top',
  };
  const site = await startSite({
    '/': `<p>First words.</p>${links(...Object.keys(linking), '/members', `${other.url}fine`, `${other.url}moved`)}`,
    ...Object.fromEntries(Object.entries(linking).map(([name, target]) => [`/${name}`, links(target)])),
    '/e': `<title>Signpost</title>${links(linking.e)}`,
    '/older': redirect('/old'),
    '/old': redirect('/lost', 301),
    '/members': { status: 401 },
  });
  const { counts } = await cli.crawl('links', site.url, '--check-links');
  expect([counts.succeeded, other.paths().sort()]).toEqual([12, ['/dead', '/fine', '/moved']]);
  site.routes['/'] = site.routes['/'].replace('First', 'Second');
  await cli.crawl('links', site.url, '--check-links');

  const short = (origin, ...paths) => paths.map((path) => `${origin.slice(7)}/${path}`);
  const sorted = async (locator) => (await locator.allTextContents()).sort();
  const lost = (page) => page.locator('#broken tr', { hasText: '/lost' });
  const file = await saved('links');
  await lost(file.page).getByText('and 2 more').click();
  expect(await sorted(lost(file.page).locator('li a:visible'))).toEqual(short(site.origin, ...Object.keys(linking)));

  const { page, troubles } = await served('jobs/links/failures');
  await expectTexts(page.locator('#coverage'), [
    expect.stringMatching(/^3 URLs outside the crawl were checked\. Images/),
  ]);
  await expectTexts(page.locator('#refused [data-label=URL]'), short(site.origin, 'members'));
  await expectTexts(page.locator('#broken header p'), ['2 URLs']);
  await expectTexts(page.locator('#broken tr', { hasText: '/dead' }).locator('li'), [
    `${short(site.origin, '')}through the redirect ${short(other.origin, 'moved')}`,
  ]);
  await lookAt(page, 'failures');
  await page.getByRole('searchbox').fill('signpost');
  await expectTexts(page.locator('#broken [data-label=URL]'), short(site.origin, 'lost'));
  await page.getByRole('link', { name: 'and 2 more' }).click();
  await page.locator('#url').getByText('404 Not Found').waitFor();
  expect(await sorted(page.locator('#referrers a'))).toEqual(short(site.origin, ...Object.keys(linking)));

  await page.getByRole('searchbox').fill(site.url);
  await page.getByRole('link', { name: 'What became of it' }).click();
  await expectTexts(page.locator('#difference pre :is(del, ins)'), ['First', 'Second']);
  await lookAt(page, 'url');
  await expectAccessible(page, 'dark');
  expect(troubles).toEqual([]);
});

it('does not call a run finished well when its site was down or blocked it, and marks the old prices', async () => {
  const paths = ['/a', '/b', '/c'];
  const site = await startSite({ '/': links(...paths), '*': ({ path }) => product(path, 10) });
  const job = jobFile({ seeds: [site.url], extract, politeness: { retries: 0, patience: '1s' } });
  await cli.crawl('outage', job);
  const { page, url } = await served('jobs/outage');
  await expectTexts(page.locator('#top .badge.good'), ['Finished']);

  site.routes['*'] = { status: 403 };
  await cli.crawl('outage', job);
  await expectTexts(page.locator('#top .badge.warn'), ['Finished with warnings']);
  await expect.poll(() => page.locator('#records .badge').count(), { timeout: PATIENCE }).toBe(3);

  site.routes['/'] = site.routes['/robots.txt'] = { status: 503 };
  await cli.startCrawl('outage', job);
  await expectTexts(page.locator('#top .badge.bad'), ['Failed']);
  await expectTexts(page.locator('#failures header p'), ['4 URLs']);
  await expectTexts(
    page.locator('#records .badge'),
    paths.map(() => expect.stringContaining('Last seen')),
  );
  expect(await page.locator('main').textContent()).not.toContain('no page links');
  await lookAt(page, 'outage');
  await page.locator('#records tbody a').first().click();
  await page.getByText('As of run 1').waitFor();
  await lookAt(page, 'unseen');
  await page.goto(url);
  await expectTexts(page.locator('tr', { hasText: 'outage' }).locator('.badge.bad'), ['Failed']);
});

it('reaches every run of a job that has many', async () => {
  const site = await startSite({ '/': 'one page' });
  await cli.crawl('many', site.url);
  const first = await runOf(cli.end.backend, 'many');
  const later = Array.from({ length: 59 }, (_, at) => ({ ...first, run: at + 2 }));
  await cli.end.backend.store.write(later.map((value) => ({ ...keys.run(value), value })));
  const { page } = await served('jobs/many/runs');
  await page.getByRole('link', { name: 'Last' }).click();
  await page.getByText('Page 2 of 2').waitFor();
  await lookAt(page, 'runs');
  await page.getByRole('link', { name: 'Run 1', exact: true }).click();
  await page.getByRole('link', { name: 'the latest is run 60' }).waitFor();
});

it('keeps hostile titles, fields and URLs as text, saved and served', async () => {
  const attack = `"'></a></td></script></style><img src=x onerror=alert(1)><script>alert(2)</script>`;
  const escaped = attack.replaceAll('<', '&lt;');
  const site = await startSite({
    '/': `<title>${escaped}</title><h1>${escaped}</h1><b>javascript:alert(3)</b>${links("/'onfocus='alert(4)", `/${'long'.repeat(200)}`, '/odd')}`,
    '/odd': { status: 500, headers: { 'content-type': attack } },
  });
  const fields = { name: 'h1', url: 'b', image: 'b', [attack]: 'b' };
  await cli.crawl(
    'hostile',
    jobFile({ seeds: [site.url], politeness: { retries: 0 }, extract: [{ type: 'selectors', fields }] }),
  );

  async function expectInert({ page, troubles }, name) {
    expect(await page.locator('img, main script, [onfocus], a:not([href^=http], [href^="/"])').count()).toBe(0);
    await lookAt(page, `hostile-${name}`);
    expect(troubles).toEqual([]);
  }
  const [file, live] = [await saved('hostile'), await served('jobs/hostile')];
  for (const [name, opened] of Object.entries({ file, live })) {
    await expectTexts(opened.page.locator('#records tbody a'), [attack]);
    expect(await opened.page.locator('#broken tbody tr').count()).toBe(2);
    await expectInert(opened, name);
  }
  await live.page.getByRole('searchbox').fill(attack);
  await expectTexts(live.page.locator('#records header p'), [`1 record for “${attack}”`]);
  await expectInert(live, 'search');
  await live.page.locator('#records tbody a').click();
  await live.page.locator('#history').waitFor();
  await expectInert(live, 'record');
  for (const { page } of [file, live]) {
    await page.evaluate('document.body.append(Object.assign(document.createElement("script"), { text: "ran = 1" }))');
    expect(await page.evaluate('typeof ran')).toBe('undefined');
  }
});
