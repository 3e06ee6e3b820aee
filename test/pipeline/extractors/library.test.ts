import { expect, test } from 'vitest';
import { defineExtractor, extract } from '../../../lib/index.ts';
import { scratch } from '../../support/cli.ts';
import { product } from '../pages.ts';

const LINKS = { type: 'selectors', name: 'link', match: '*/list', fields: { to: { selector: 'a', as: 'url' } } };

test('runs built-in extractors on HTML and on JSON', async () => {
  expect(await extract(product({ name: 'Café' }), 'product')).toMatchObject([{ name: 'Café', price: 20 }]);
  expect(await extract('[{"id": 1}]', ['table', 'json'])).toEqual([
    { url: 'https://example.com/', type: 'json', id: 1 },
  ]);
});

test('tests `match` only against a URL that is given', async () => {
  const html = '<a href=next>Next</a>';
  expect(await extract(html, LINKS)).toMatchObject([{ type: 'link', to: 'https://example.com/next' }]);
  expect(await extract(html, LINKS, { url: 'https://a.example/list' })).toMatchObject([
    { to: 'https://a.example/next' },
  ]);
  expect(await extract(html, LINKS, { url: 'https://a.example/other' })).toEqual([]);
});

test("gives the same for a module's file and for its default export", async () => {
  const read = ({ text }, { unit }) => ({ size: `${text.length} ${unit}`, at: new Date(0), none: null });
  const module = scratch({ 'size.js': `export default { extract: ${read} }` })('size.js');
  const options = { unit: 'letters' };
  const rows = [{ url: 'https://example.com/', type: 'module', size: '8 letters', at: '1970-01-01T00:00:00.000Z' }];
  expect(await extract('<p>Words', { type: 'module', module, options })).toEqual(rows);
  expect(await extract('<p>Words', defineExtractor({ extract: read }), { options })).toEqual(rows);
});

test('throws at a bad extractor and at bad JSON', async () => {
  await expect(extract('', { ...LINKS, fields: { a: { as: 'money' } } })).rejects.toThrow(/fields\.a\.as: Expected/);
  await expect(extract('{\noops', 'json')).rejects.toThrow('bad JSON at line 2');
});
