import { expect, it } from 'vitest';
import { Document } from '../../../lib/document/document.ts';
import { readLinks } from '../../../lib/pipeline/links/index.ts';
import { headOf, linksOf, PAGE, scan } from './page.ts';

const embeds = (...names) => names.map((name) => `E /d/${name}`);

it.each([
  [
    'lazy pictures',
    '<img data-src=a.jpg DATA-LAZY-SRCSET="b.jpg 1x, ./c 2x"><video data-poster=./d>',
    'a.jpg b.jpg c d',
  ],
  ['lazy backgrounds', `<div data-bg=a.webp data-background-image="url('b')" data-large_image=x>`, 'a.webp b'],
  ['no flags, templates or widgets', '<img data-src="{{a.b}}" data-lazy=true data-id=1.5><div data-src=/api/1>', ''],
  [
    'social pictures',
    '<meta property=og:image content=a><meta name=twitter:image content=b><meta property=og:image:type content=image/png>',
    'a b',
  ],
  [
    'imports',
    `<script type=module>import "./a"; import b from "b"; export * from './c'; import('./d'); import(\`./\${e}\`); // import "./f"</script>`,
    'a c d',
  ],
  ['import maps', '<script type=importmap>{"imports":{"a":"./a.js","b/":"./b/"}}</script>', 'a.js'],
  [
    'nothing in data or a broken script',
    `<script type=text/template>import './a'</script><script>import './b'; {(</script>`,
    '',
  ],
])('finds %s', (_, html, expected) => {
  expect(linksOf(html)).toEqual(embeds(...expected.split(' ').filter(Boolean)));
  expect(linksOf(html, { embeds: false })).toEqual([]);
});

it('finds what scripts, manifests and SVG files load', () => {
  const script = `import{a}from"./a.js";const u=new URL("b.png",import.meta.url),s="./c.js"`;
  expect(linksOf(script, { type: 'text/javascript' })).toEqual(embeds('a.js', 'b.png'));
  const manifest = { type: 'application/json', url: 'https://a.example/d/manifest.json' };
  expect(linksOf('{"start_url":"/","icons":[{"src":"i.png"}]}', manifest)).toEqual(embeds('i.png'));
  expect(linksOf('<svg><image href="p.jpg"/></svg>', { type: 'image/svg+xml' })).toEqual(embeds('p.jpg'));
});

it('reads Link headers against the URL, past quoted commas', () => {
  const link = [
    '<n>; title="a, <x>; rel=next"; REL=next, <//cdn.example>; rel=preconnect',
    '<s.css>;rel="preload";as=style',
  ];
  expect(linksOf('<base href=/b/>', { headers: { link } })).toEqual(['L /d/n', 'E /d/s.css']);
});

it('reads the items, further pages and enclosures of a feed', async () => {
  const body = Buffer.from(`<feed xmlns="http://www.w3.org/2005/Atom"><link rel="next" href="2"/><link href="/home"/>
    <entry><link rel="enclosure" href="a.mp3"/><link href="one"/><media:thumbnail url="t.png"/></entry></feed>`);
  const { links } = await readLinks(new Document({ url: PAGE, head: headOf('text/xml'), body }), { embeds: true });
  expect(links.map(({ hop, url }) => hop + url.split('/').at(-1))).toEqual(['L2', 'Lone', 'Ea.mp3', 'Et.png']);
});

it.each([
  [undefined, '', 'a b c', ''],
  ['all', '', 'a c', 'b'],
  [undefined, 'nofollow', '', 'a b c'],
  ['none', 'nofollow', 'a b c', ''],
])('under scope.nofollow %s, on a page marked "%s", follows "%s" and leaves "%s"', (nofollow, mark, followed, left) => {
  const html = `<meta name=robots content="${mark}"><a href=a><a href=b rel="UGC noopener"><a href=c rel=nofollow><a href=c>`;
  const { links, unfollowed } = scan(html, { nofollow });
  const names = (urls) => urls.map((url) => url.at(-1)).join(' ');
  expect([names(links.map(({ url }) => url)), names(unfollowed)]).toEqual([followed, left]);
});
