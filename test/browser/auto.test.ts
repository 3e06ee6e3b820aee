import { expect, it } from 'vitest';
import { renderedDocument } from '../../lib/document/rendered-document.ts';
import { Document } from '../../lib/document/document.ts';
import { isShellWithMenus } from '../../lib/document/shell.ts';
import { hasGained } from '../../lib/worker/render/auto/gain.ts';
import { noSamples, noteSample, noteSkipped, wantsBrowser } from '../../lib/worker/render/auto/samples.ts';
import { traitsOf } from '../../lib/worker/render/auto/traits.ts';

const head = { status: 200, type: 'text/html', headers: {} };
const page = (html, path = '/') =>
  new Document({ url: `https://shop.example${path}`, head, body: Buffer.from(html), fetchedAt: 0, run: 1 });

it.each([
  ['a price whose digits the page had already', '<b>2</b>', true],
  ['a word', '<p>In stock', true],
  ['a link in scope', '<a href="/more"></a>', true],
  ['a route', '<a href="#/more"></a>', true],
  ['a link out of scope', '<a href="https://social.example/share"></a>', false],
  ['a button, a table of contents and a clock', '<button>Copy</button><nav>2 Kettles</nav><p>12:30, 3 days ago', false],
])('judges whether %s is a gain', async (_, added, expected) => {
  const served = page('<h1>2 Kettles</h1>');
  const tests = { isWanted: (url) => url.includes('shop.example'), recordsOf: async () => [] };
  expect(await hasGained(served, renderedDocument(served, served.text + added), tests)).toBe(expected);
});

it.each([
  ['{"price": 19.9}', true],
  ['{"cents": 1990}', true],
  ['{"items": 0, "id": 119.9}', false],
])('judges whether fetching %s is a gain for a page whose price stays', async (data, expected) => {
  const served = page('<h1>Kettle</h1>19.90');
  const tests = { isWanted: () => true, recordsOf: async () => [{ price: '19.90' }], data: [Buffer.from(data)] };
  expect(await hasGained(served, renderedDocument(served, served.text), tests)).toBe(expected);
});

it.each([
  ['<main id=app></main><div>We use cookies to improve your visit.</div>', true],
  ['<div class="a" id="root"> </div>', true],
  [`<div id="root"></div><p>${'A whole article. '.repeat(20)}`, false],
  ['<main>Closed today</main><div id="application"></div>', false],
])('judges whether %s between menus is a shell', (markup, expected) => {
  const menu = `<nav>${'<a href="/">Kettles and toasters</a>'.repeat(30)}</nav>`;
  expect(isShellWithMenus(page(`${menu}${markup}<script src="/app.js"></script>`))).toBe(expected);
});

it('takes pages that differ only in their values for alike, and tells a placeholder', () => {
  const product = (n, more = '') =>
    page(`<script src="/app.${n}.js"></script><script>track("item ${n}", ${n})</script>${more}`, `/items/${n}`);
  expect(traitsOf(product(1))).toEqual(traitsOf(product(22)));
  expect(traitsOf(product(1, '<span id="price">Loading…</span>')).details).toHaveLength(3);
  const detailsOf = (more) => traitsOf(product(1, `<a href="/">Home</a>${more}`)).details;
  expect(detailsOf('<div class="spinner">One moment</div>')).toHaveLength(2);
  const long = `<script>if (a < b) { ${'let x; '.repeat(100)} }`;
  expect(detailsOf(`${long} fill()</script>`)).not.toEqual(detailsOf(`${long}</script>`));
  expect(traitsOf(page('<script type="application/ld+json">{}</script>'))).toBeUndefined();
});

function rendered(pages, traitsAt, gains) {
  const samples = noSamples();
  return Array.from({ length: pages }, (_, n) => n).filter((n) => {
    const isWanted = wantsBrowser(samples, traitsAt(n), 1);
    if (isWanted) noteSample(samples, traitsAt(n), gains(n), 1);
    else noteSkipped(samples, traitsAt(n).kind);
    return isWanted;
  });
}

it('samples ever more rarely, and renders all of a kind from its first gain', () => {
  const alike = () => ({ kind: 'a', details: [] });
  expect(rendered(400, alike, () => false)).toEqual([0, 1, 2, 19, 52, 117, 246, 375]);
  expect(rendered(60, alike, (n) => n > 30 && n % 2 === 0)).toEqual([0, 1, 2, 19, 52, 53, 54, 55, 56, 57, 58, 59]);
});

it('bounds its samples on a site where no two pages are alike', () => {
  expect(
    rendered(
      1000,
      (n) => ({ kind: String(n), details: [] }),
      () => false,
    ).length,
  ).toBeLessThan(75);
});
