import { expect, test } from 'vitest';
import { chunksOf } from '../../lib/exports/corpus/chunks.ts';
import { convertPage } from '../../lib/markdown/index.ts';
import { pageOf } from '../pipeline/pages.ts';
import { drawn, pdfOf } from '../support/pdf.ts';

const url = 'https://site.example/a';

async function linksOf(body, type = 'text/html', cutting = {}) {
  const { anchors, ...page } = await convertPage(pageOf(body, { url, type }));
  return chunksOf({ url, ...page }, { anchors, ...cutting }).map(({ link, text }) => [link.slice(url.length), text]);
}

test.for([
  ['<h2 id="x">Frost</h2>', '#x'],
  ['<h2><span id="Größe 1">Frost</span></h2>', '#Gr%C3%B6%C3%9Fe%201'],
  ['<h2><a name="x"></a>Frost</h2>', '#x'],
  ['<a name="x"></a> <h2>Frost</h2>', '#x'],
  ['<section id="x"><span id="index-1"></span><h2>Frost</h2></section>', '#x'],
  ['<div id="x"><div><div><h2>Frost</h2></div></div></div>', '#x'],
  ['<div id="x"><p>Other words</p><h2>Frost</h2></div>', '#top'],
  ['<h2 id="top">Frost</h2>', '#top'],
  ['<h2 id="x">Rain</h2><h2>Frost</h2>', '#top'],
  ['<h1>Frost</h1>', ''],
])('a chunk under %s links to "%s"', async ([heading, fragment]) => {
  const chunks = await linksOf(`<h1 id="top">Gauges</h1><ul><li>One<li><pre>a\nb</pre></ul>${heading}<p>Empty it.</p>`);
  expect(chunks.at(-1)).toEqual([fragment, expect.stringMatching(/Frost\n\nEmpty it\.$/)]);
});

test('a passage begins at each term that has an anchor', async () => {
  const html = '<h1 id="api">API</h1><p>All of it.</p><dl><dt id="a">a()<dd>Adds.<dt id="b">b()<dd>Bends.</dl>';
  expect(await linksOf(html)).toHaveLength(1);
  expect(await linksOf(html, undefined, { atEachAnchor: true })).toEqual([
    ['#api', '# API\n\nAll of it.'],
    ['#a', '**a()**\n\nAdds.'],
    ['#b', '**b()**\n\nBends.'],
  ]);
});

test("a PDF's chunks link to their pages, also past a footnote and in a later part", async () => {
  const note = drawn('1', 704, { x: 200, size: 6 }) + drawn('1 A note at the foot.', 60, { size: 8 });
  const words = (at) =>
    `Sheet ${'abcdefghijklmnopqrstuvwxyz'[at % 26].repeat(1 + Math.floor(at / 26))} has one whole sentence.`;
  const pages = Array.from({ length: 52 }, (_, at) => drawn(words(at), 700) + (at === 0 ? note : ''));
  const chunks = await linksOf(pdfOf(pages), 'application/pdf');
  expect(chunks[0]).toEqual(['#page=1', expect.stringContaining('[^1]: A note')]);
  expect(chunks.slice(1)).toEqual(pages.map((_, at) => [`#page=${at + 1}`, words(at)]).slice(1));
});
