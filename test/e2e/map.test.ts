import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { map } from '../../lib/index.ts';
import { gossamer } from '../support/cli.ts';
import { links, redirect, startSite, text } from '../support/sites.ts';

const listing = (root, entry, urls) =>
  `<${root}>${urls.map((url) => `<${entry}><loc>${url}</loc></${entry}>`).join('')}</${root}>`;
const urlset = (...urls) => listing('urlset', 'url', urls);

async function mapped(url, options) {
  let problem;
  const urls = await map(url, { delay: 0, ...options, onProblem: (given) => (problem = given) });
  return { paths: urls.map((entry) => new URL(entry.url).pathname), problem };
}

it('lists what the sitemaps and the first page name, and opens no other page', async () => {
  const site = await startSite({
    '/robots.txt': text('User-agent: *\nDisallow: /docs/secret\nSitemap: /index.xml'),
    '/index.xml': ({ origin }) => text(listing('sitemapindex', 'sitemap', [`${origin}/a.gz`, `${origin}/lost.xml`])),
    '/a.gz': ({ origin }) =>
      text(gzipSync(urlset(...['docs/tea', 'docs/price-list', 'docs/secret', 'shop'].map((to) => `${origin}/${to}`)))),
    '/docs': redirect('/docs/'),
    '/docs/': '<title>Docs</title><a href="tea#top">Tea <b>prices</b></a><a href="tea?utm_source=a">Again</a>',
  });
  const { code, stdout, stderr } = await gossamer(['map', `${site.url}docs`, '--json', '--delay', 0]);
  expect(code).toBe(0);
  expect(stdout.trim().split('\n').map(JSON.parse)).toEqual([
    { url: `${site.url}docs/`, title: 'Docs' },
    { url: `${site.url}docs/tea`, title: 'Tea prices' },
    { url: `${site.url}docs/price-list`, title: '' },
  ]);
  expect(stderr).toMatch(/lost.xml \(the server answered 404\).* robots.txt forbids 1 more URL/);
  expect(site.paths()).toEqual(['/docs', '/docs/', '/index.xml', '/a.gz', '/lost.xml']);

  expect((await mapped(`${site.url}docs/`, { search: 'List price' })).paths).toEqual(['/docs/price-list', '/docs/tea']);
  expect((await mapped(`${site.url}docs/`, { scope: 'host' })).paths).toContain('/shop');
  expect(await mapped(`${site.url}docs/`, { limit: 2 })).toMatchObject({
    paths: ['/docs/', '/docs/tea'],
    problem: expect.stringContaining('more URLs than the limit of 2'),
  });
});

it('follows links for a while where there is no sitemap, and says what it has left', async () => {
  const site = await startSite({ '*': ({ path }) => links(`/${Number(path.slice(1)) + 1}`, '/manual.pdf') });
  expect(await mapped(`${site.url}0`)).toMatchObject({
    paths: { length: 13 },
    problem: expect.stringContaining('1 page was not opened'),
  });
  expect(site.paths()).not.toContain('/manual.pdf');
  expect(await mapped(`${site.url}0`, { delay: 60_000 })).toMatchObject({
    paths: ['/0', '/1', '/manual.pdf'],
    problem: expect.stringContaining('The time of 30s ran out. 1 sitemap was not read.'),
  });
});

it('reads the sitemap of a site whose first page is missing, and fails if there is neither', async () => {
  const site = await startSite({ '/sitemap.xml': ({ origin }) => text(urlset(`${origin}/a`)) });
  expect(await mapped(site.url)).toMatchObject({ paths: ['/a'], problem: expect.stringContaining('answered 404') });
  delete site.routes['/sitemap.xml'];
  await expect(mapped(site.url)).rejects.toMatchObject({
    code: 'CRAWL_FAILED',
    message: expect.stringContaining('404'),
  });
  await expect(mapped(site.url, { limit: 0 })).rejects.toMatchObject({ code: 'USAGE' });
});
