import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { KINDS } from '../support/backends.ts';
import { itWithBrowser as it, useBrowser } from '../support/browser.ts';
import { BRISK, gossamer, scratch, useCli } from '../support/cli.ts';
import { replay } from '../support/replay.ts';
import { links, startSite, text, until } from '../support/sites.ts';
import { descendants, VICTIMS } from './processes.ts';
import { app, json, script } from './rendering.ts';

const pathsOf = (rows) => rows.map(({ url }) => url.replace(/^http:\/\/[^/]+/, '')).sort();
const jobFile = (site, job) =>
  scratch({ 'job.json': { seeds: [site.url], contact: 'a@example.com', ...job } })('job.json');

/** A shop whose one shell answers 304, with its routes in the fragment and its prices behind a POST. */
async function startShop() {
  const prices = { kettle: '20.00', toaster: '35.50' };
  const shell = '<!doctype html><title>Shop</title><main></main><script src="/shop.js"></script>';
  const site = await startSite({
    '/': ({ headers }) => (headers['if-none-match'] ? { status: 304 } : { body: shell, headers: { etag: '"1"' } }),
    '/shop.js': script(`const [main, name] = [document.querySelector('main'), location.hash.slice(2)];
      if (!name) main.innerHTML = ['kettle', 'toaster'].map((name) => '<a href="#/' + name + '">' + name + '</a>').join(' ');
      else fetch('/price?' + name, { method: 'POST', body: JSON.stringify({ name }) }).then((r) => r.json())
        .then((price) => (main.innerHTML = '<h1>' + name + '</h1><p class="price">' + price + '</p>'));`),
    '*': ({ path }) => json(prices[path.split('?')[1]]),
  });
  return { site, prices };
}

const priceFields = [{ type: 'selectors', fields: { name: 'h1', price: '.price' } }];
const product = app(`fetch('/api' + location.pathname).then((reply) => reply.json()).then(
    ({ name, price }) => show('<h1>' + name + '</h1><p class="price">' + price),
    () => show('Sorry, something is amiss.'))`);

const browser = useBrowser();

describe.each(KINDS)('a crawl with a browser, %s', (kind) => {
  const { crawl, rows, ok } = useCli(kind, { pace: BRISK, context: { browser: 'true' } });
  const exported = (name, format) => rows('export', name, '--format', format);

  it('reads, archives and watches an app', async () => {
    const { site, prices } = await startShop();
    const extract = [
      { type: 'selectors', name: 'offer', key: 'name', match: '*#/*', fields: { name: 'h1', price: '.price' } },
    ];
    const file = jobFile(site, { render: 'always', extract });
    expect(await crawl('shop', file)).toMatchObject({ exit: 'FINISHED', counts: { succeeded: 3 }, warnings: [] });
    expect(pathsOf(await exported('shop', 'pages'))).toEqual(['/', '/#/kettle', '/#/toaster']);
    expect(site.paths().filter((path) => path === '/shop.js')).toHaveLength(1);
    expect((await exported('shop', 'records')).map(({ price }) => price).sort()).toEqual(['20.00', '35.50']);
    expect((await ok('get', 'shop', `${site.url}#/kettle`)).stdout).toContain('<h1>kettle</h1>');
    expect((await ok('get', 'shop', `${site.url}#/kettle`, '--original')).stdout).toContain('<main></main>');

    // The toaster's price fails once, which must not read as a change.
    prices.kettle = '18.00';
    site.routes['/price?toaster'] = ({ nth }) => (nth === 2 ? { status: 502 } : json(prices.toaster));
    await crawl('shop', file);
    expect(site.hits.filter(({ status }) => status === 304).length).toBeGreaterThanOrEqual(3);
    const changes = await exported('shop', 'changes');
    expect(changes).toMatchObject([{ change: 'changed', fields: { price: { from: '20.00', to: '18.00' } } }]);

    const index = (await ok('export', 'shop', '--format', 'cdxj')).stdout;
    expect(index).toContain(`/price?__wb_method=post&kettle&name=kettle `);
    expect(index).toContain(`urn:rendered:${site.url}#/kettle `);
  });

  it('keeps the rows behind a postback, and all of a video that its player only begins', async () => {
    const grid = (
      page,
    ) => `<h1>Register</h1><a href="/film">Film</a><div class="grid-empty-footer"><table><tr><th>Name<th>Place
      ${[0, 1, 2].map((row) => `<tr class="row"><td class="name">Entry ${3 * page + row}<td>York`).join('')}</table></div>
      <form method="post"><input type="hidden" name="__VIEWSTATE" value="${page}">${page < 2 ? '<button class="next">Next</button>' : ''}</form>`;
    const segments = ['0.ts', '1.ts', '2.ts'];
    const playlist = `#EXTM3U\n#EXT-X-TARGETDURATION:6\n${segments.map((name) => `#EXTINF:6,\n${name}\n`).join('')}#EXT-X-ENDLIST`;
    const site = await startSite({
      '/': ({ nth }) => grid(nth - 1),
      '/film': app(`show('<h1>Film</h1>'); fetch('/film.' + 'm3u8').then(() => fetch('/0.ts'))`),
      '/film.m3u8': text(playlist, 'application/vnd.apple.mpegurl'),
      ...Object.fromEntries(segments.map((name) => [`/${name}`, text(`Segment ${name}`, 'video/mp2t')])),
    });
    const extract = [{ type: 'selectors', match: '*/', each: '.row', fields: { name: '.name' } }];
    await crawl('register', jobFile(site, { render: { click: '.next' }, scope: { embeds: true }, extract }));
    const entries = Array.from({ length: 9 }, (_, n) => `Entry ${n}`);
    expect((await exported('register', 'records')).map(({ name }) => name)).toEqual(entries);
    expect((await ok('export', 'register', '--format', 'chunks')).stdout.match(/Entry \d/g)).toEqual(entries);
    const index = (await ok('export', 'register', '--format', 'cdxj')).stdout;
    for (const name of segments) expect(index).toContain(`"${site.url}${name}"`);
  });

  it('gives the fresh price though its tab or its browser is killed', async () => {
    const site = await startSite({ '/kettle': product, '/api/kettle': json({ name: 'Kettle', price: 20 }) });
    const job = jobFile(site, { seeds: [`${site.url}kettle`], render: 'always', extract: priceFields });
    await crawl('crashing', job);
    // On Lambda a tab is a whole browser.
    for (const [index, victim] of (kind === 'local' ? ['tab', 'browser'] : ['browser']).entries()) {
      let killed;
      site.routes['/api/kettle'] = () => {
        killed ??= descendants()
          .filter(VICTIMS[victim])
          .map(({ pid }) => process.kill(pid, 'SIGKILL'));
        return json({ name: 'Kettle', price: 19 - index });
      };
      const { gaps, warnings } = await crawl('crashing', job);
      expect([killed.length > 0, gaps, warnings], victim).toEqual([true, undefined, []]);
      expect(await rows('export', 'crashing', '--format', 'records')).toMatchObject([{ price: `${19 - index}` }]);
    }
  });

  it('with auto renders the pages that gain by it, and remembers which those are', async () => {
    const menu = links(...Array.from({ length: 12 }, (_, n) => `/docs/${n}`), '/list/', '/item/1', '/item/2');
    const page = (source, markup) =>
      app(`fetch('/seen' + location.pathname); ${source}`, `<nav>${menu}</nav>${markup}`);
    const site = await startSite({
      '/': menu,
      '/list/': page(`link('listed')`, '<h1>All that we sell</h1>'),
      '/item/1': page(`price.textContent = '$12.50'`, '<h1>Kettle</h1><span id="price"></span>'),
      '/item/2': page(`price.textContent = '$2.00'`, '<h1>Cup</h1><span id="price"></span>'),
      '/to/listed': 'Found',
      '*': ({ path }) =>
        path.startsWith('/docs')
          ? page(`show('<button>Copy</button>')`, `<h1>A manual</h1><p>All that there is to know.`)
          : text(''),
    });
    const samples = () => site.hits.splice(0).filter(({ path }) => path.startsWith('/seen/docs')).length;
    await crawl('mixed', site.url, '--render', 'auto');
    const pages = await exported('mixed', 'pages');
    expect(pathsOf(pages.filter(({ notes }) => notes?.includes('rendered')))).toEqual(['/item/1', '/item/2', '/list/']);
    expect(pathsOf(pages)).toContain('/to/listed');
    expect(samples()).toBe(3);
    expect(pages.filter(({ notes }) => notes?.includes('render-sample'))).toHaveLength(3);
    expect(await rows('check', 'mixed')).toEqual([]);
    await crawl('mixed', site.url, '--render', 'auto');
    expect([samples(), await exported('mixed', 'changes')]).toEqual([1, []]);
  });
});

describe('a crawl on this machine', () => {
  const { crawl, rows, ok, startCrawl, end } = useCli('local');

  test('without a browser names the flag when it meets empty shells', async () => {
    const { site } = await startShop();
    expect((await crawl('shells', site.url)).warnings).toEqual([expect.stringContaining('--render auto')]);
  });

  test('says how to get a browser where there is none', async () => {
    const { site } = await startShop();
    const { code, stderr } = await gossamer(['crawl', site.url, '--render', 'auto', ...end.flags], {
      env: { GOSSAMER_BROWSER: '/no/such' },
    });
    expect([code, site.hits]).toEqual([2, []]);
    expect(stderr).toContain('GOSSAMER_BROWSER names /no/such');
  });

  it('follows a script that sets a cookie and reloads, and visits again what auto had passed over', async () => {
    const inside = app(`if (/(10|19|20)$/.test(location)) link('late' + location.pathname.slice(3))`, '<p>Some text');
    const all = links(...Array.from({ length: 21 }, (_, n) => `/n/${n}`));
    const site = await startSite({
      '/': ({ headers }) => (headers.cookie === 'pass=1' ? all : app(`document.cookie = 'pass=1'; location.reload()`)),
      '*': ({ path }) => (path.startsWith('/n/') ? inside : 'End'),
    });
    expect((await crawl('late', site.url, '--render', 'auto')).counts).toMatchObject({ succeeded: 25, queued: 0 });
    expect(pathsOf(await rows('export', 'late', '--format', 'pages'))).toContain('/to/late10');
  });

  it('loses the product whose data is not found, and keeps the one whose data is down', async () => {
    const names = ['kettle', 'mug', 'pan'];
    const site = await startSite({ '*': product });
    for (const name of names) site.routes[`/api/${name}`] = json({ name: name.toUpperCase(), price: 20 });
    const job = jobFile(site, { seeds: names.map((name) => site.url + name), render: 'always', extract: priceFields });
    await crawl('gone', job);
    Object.assign(site.routes, { '/api/kettle': { status: 404 }, '/api/mug': { status: 403 } });
    await crawl('gone', job);
    expect(await rows('export', 'gone', '--format', 'changes')).toMatchObject([
      { url: `${site.url}kettle`, change: 'removed' },
    ]);
    const gaps = await rows('check', 'gone');
    expect(gaps.find(({ url }) => url === `${site.url}mug`).cause).toBe('unrendered');
    const pages = await rows('export', 'gone', '--format', 'pages');
    expect(pages.map(({ notes }) => notes)).toMatchObject([
      expect.arrayContaining(['soft-404']),
      expect.arrayContaining(['render-incomplete']),
      ['rendered'],
    ]);
  });

  it('names an error screen, and a list with more to load', async () => {
    const site = await startSite({
      '/': app(`link('item'); show('<button><span>Load more</span></button>')`),
      '/to/item': app(`fetch('/api').then(() => show('Something went wrong'))`),
      '/api': { status: 403 },
    });
    expect(await crawl('lacking', site.url, '--render', 'always')).toMatchObject({
      gaps: { unpressed: 1 },
      warnings: [expect.stringContaining('not rendered whole')],
    });
    expect((await rows('export', 'lacking', '--format', 'pages')).map(({ notes }) => notes)).toEqual([
      ['rendered', 'load-more'],
      ['rendered', 'render-incomplete'],
    ]);
    expect((await rows('check', 'lacking')).map(({ cause }) => cause)).toEqual(
      expect.arrayContaining(['unrendered', 'unpressed']),
    );
  });

  it('gives a WACZ that replays an app and its POSTs, also from a run that visited nothing', async () => {
    const { site } = await startShop();
    const file = jobFile(site, { render: 'always', revisit: { min: '1h', max: '1d' } });
    await crawl('kept', file);
    await crawl('kept', file);
    expect(site.paths().filter((path) => path.startsWith('/price'))).toHaveLength(2);
    const wacz = scratch()('shop.wacz');
    await ok('export', 'kept', '--format', 'wacz', '--out', wacz);
    await site.close();
    const frame = await (await replay(await browser(), wacz)).open(`${site.url}#/toaster`);
    expect(await frame.locator('.price').textContent()).toBe('35.50');
  });

  it('leaves no browser behind after kill -9', async () => {
    const site = await startSite({ '/': app(`fetch('/started').then(() => { for (;;); })`), '/started': text('') });
    const { child } = startCrawl('killed', site.url, '--render', 'always');
    await until(() => site.paths().includes('/started'));
    const running = () => processesWith(`gossamer-browser-${child.pid}-`);
    expect(running()).toBeGreaterThan(1);
    child.kill('SIGKILL');
    await until(() => running() === 0);
  });
});

function processesWith(text) {
  return execFileSync('ps', ['axww', '-o', 'args'], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(text)).length;
}
