import { describe, expect, test } from 'vitest';
import { Document } from '../../../lib/document/document.ts';
import { loadJobFile } from '../../../lib/job/file.ts';
import { scratch } from '../../support/cli.ts';
import { pageOf, visits } from '../pages.ts';
import { extracted, fieldsFrom, jsonPage } from './rows.ts';

const ITEMS = { type: 'json', each: '$.items[*]', key: 'id' };
const LONG = '12345678901234567891';

describe('json', () => {
  test.each([
    [undefined, [{ a: 1 }, { a: 2 }], [{ a: 1 }, { a: 2 }]],
    [undefined, { a: { b: [1] }, none: null, url: '/x' }, [{ a: { b: [1] }, itemUrl: '/x' }]],
    ['$.items', { items: [{ a: 1 }, null, { a: 2 }] }, [{ a: 1 }, { a: 2 }]],
    ['$.byId.*', { byId: { x: { a: 1 }, y: { a: 2 } } }, [{ a: 1 }, { a: 2 }]],
    ['$.rows[*]', { rows: [[1, 2]] }, [{ value: [1, 2] }]],
    ['$[?@.a > 1]', [{ a: 1 }, { a: 2 }], [{ a: 2 }]],
    ['$.errors[*]', { errors: [{ message: 'Logged' }] }, [{ message: 'Logged' }]],
  ])('each: %s makes records of %j', async (each, value, expected) => {
    expect(await fieldsFrom({ type: 'json', each }, jsonPage(value))).toEqual(expected);
  });

  test.each([
    ['$.a', '0', 0],
    ['$.a', 'null', undefined],
    ['$.a', LONG, LONG],
    ['$.a[*]', '[null, 2, 3]', 2],
    [{ path: '$.a', as: 'number' }, LONG, LONG],
    [{ path: '$.a', as: 'number' }, `"No. ${LONG}"`, LONG],
    [{ path: '$.a', as: 'number' }, '1e-7', 1e-7],
    [{ path: '$.a', as: 'price' }, '1.299', 1.299],
    [{ path: '$.a', as: 'price' }, '"1.299,50 €"', 1299.5],
    [{ path: '$.a', as: 'price' }, '{"tax": 3, "amount": 20}', undefined],
    [{ path: '$.a', as: 'text' }, '7', '7'],
    [{ path: '$.a', as: 'url' }, '"../b"', 'https://shop.example/b'],
    [{ path: '$.a', as: 'boolean' }, '0', false],
    [{ path: '$.a', as: 'boolean' }, '""', false],
    [{ path: '$.a', as: 'date' }, '1772618400', '2026-03-04T10:00:00.000Z'],
    [{ path: '$.a', as: 'date' }, '1772618400000', '2026-03-04T10:00:00.000Z'],
    [{ path: '$.a', as: 'markdown' }, '"<p>A <b>bold</b> word</p>"', 'A **bold** word'],
    [{ path: '$.a', regex: 'Ref (\\d+)', as: 'number' }, '"2 of Ref 17"', 17],
    [{ path: '$.a', regex: '#\\w+', list: true }, '"#a and #b"', ['#a', '#b']],
    [{ path: '$.a', list: true, as: 'number' }, '["1", "x", 3]', [1, 3]],
    [{ path: '$.a[*].b', list: true }, '[{"b": 1}]', [1]],
    [{ each: '$.a', fields: { c: '$.b' } }, '[{"b": 1}, {}]', [{ c: 1 }]],
  ])('%j reads %s', async (value, written, expected) => {
    const [row] = await fieldsFrom({ type: 'json', fields: { value } }, jsonPage(`{"a": ${written}}`));
    expect(row?.value).toEqual(expected);
  });

  test.each(['text/html', 'text/plain', 'application/octet-stream', 'application/vnd.api+json', ''])(
    'reads UTF-8 that is sent as "%s", whatever HTML it holds',
    async (type) => {
      const item = { name: 'Café', html: '<meta charset=iso-8859-2><title>Page not found</title>' };
      const body = Buffer.from(`\uFEFF${JSON.stringify([item])}`.slice(type ? 1 : 0));
      const page = new Document({ ...pageOf('').source, head: { status: 200, type, headers: {} }, body });
      expect(await fieldsFrom('json', page)).toEqual([item]);
    },
  );

  test('reads JSON Lines, and names a bad one', async () => {
    const lines = (text) => jsonPage(text, { type: 'application/x-ndjson' });
    expect(await fieldsFrom('json', lines('{"a":1}\r\n\r\n{"a":2}\r\n'))).toEqual([{ a: 1 }, { a: 2 }]);
    expect((await extracted('json', lines('{"a":1}\n{"a":'))).errors[0].message).toContain('line 2,');
  });

  test.each([
    ['text/html', '<h1>Home</h1>'],
    ['image/png', '\x89PNG\0\0'],
    ['text/plain', '[1] A footnote'],
    ['text/css', '[hidden] { display: none }'],
  ])('passes over %s', async (type, body) => {
    expect(await fieldsFrom(ITEMS, pageOf(body, { type }))).toEqual([]);
  });

  test.each([
    [jsonPage('{"items": [\n{"id": 1},\n{"id"'), 'bad JSON at line 3'],
    [jsonPage('{"items": [', { type: 'text/html' }), 'bad JSON at line 1'],
    [pageOf('<h1>Oops</h1>'), 'the answer is HTML'],
    [jsonPage({ errors: [{ message: 'Rate limit' }] }), 'Rate limit'],
    [jsonPage({ data: null, errors: [{ message: 'Rate limit' }] }), 'Rate limit'],
    [jsonPage({ data: { items: [] }, errors: [{ message: 'Timed out' }] }), 'Timed out'],
  ])('keeps the last good records after a bad answer (%#)', async (page, message) => {
    const good = jsonPage({ data: { items: [{ id: 1 }] } });
    const [, after] = await visits({ extract: { ...ITEMS, each: '$.data.items[*]', match: '*' } }, [good, page]);
    expect(after).toMatchObject({
      changes: [],
      errors: [{ valve: 'json', message: expect.stringContaining(message) }],
    });
    expect(after.pageState.records).toHaveLength(1);
  });

  test('takes a null, a false and an empty list for news, and a list that has moved for a new layout', async () => {
    const answer = (more) => jsonPage({ items: [1, 2, 3].map((id) => ({ id, ...more })) });
    const [, blanked, moved, emptied] = await visits({ extract: ITEMS }, [
      answer({ price: 5, open: true }),
      answer({ price: null, open: false }),
      jsonPage({ results: [] }),
      jsonPage({ items: [] }),
    ]);
    const fields = { price: { from: 5, to: null }, open: { from: true, to: false } };
    expect(blanked.changes.map((change) => change.fields)).toEqual([fields, fields, fields]);
    expect(blanked.pageState.records[0]).not.toHaveProperty('blank');
    expect(moved).toMatchObject({ changes: [], vanished: true });
    expect(emptied.changes.map(({ change }) => change)).toEqual(['removed', 'removed', 'removed']);
  });

  test('tells long ids apart that differ only in their last digit', async () => {
    const answer = (...prices) => jsonPage(`{"items": [${prices.map((p, at) => `{"id": ${LONG}${at}, "p": ${p}}`)}]}`);
    const [, second] = await visits({ extract: ITEMS }, [answer(1, 1), answer(1, 2)]);
    expect(second.changes).toMatchObject([{ change: 'changed', record: { id: `${LONG}1` } }]);
  });

  test('a bad path or regex is refused with its line', () => {
    const job = 'seeds: https://a.example/\nextract:\n  type: json\n  each: $.a[\n  fields:\n    b: { regex: "(" }';
    expect(() => loadJobFile(scratch({ 'job.yaml': job })('job.yaml'))).toThrow(/line 4: .*JSONPath.*\n.*line 6: /);
  });
});

describe('JSON inside a page', () => {
  const state = `{"items": [{"id": ${LONG}, "name": "a </b> };"}]}`;
  const other = 'window.config = {"items": [{"id": "a much longer list than the one that is wanted, by some way"}]};';

  test.each([
    [{ script: '#__NEXT_DATA__' }, `<script id=__NEXT_DATA__ type=application/json>${state}</script>`],
    [{ script: '#data' }, `<script id=data>window.ads = [1]; window.state = ${state}; start();</script>`],
    [{ script: 'window.state' }, `<script>${other}</script><script>${other} window["state"] = ${state}</script>`],
    [{ script: 'state' }, `<script>var state = JSON.parse(${JSON.stringify(state)});</script>`],
    [
      { script: 'state' },
      `<script>const state = { items: [{ id: ${LONG}, 'name': \`a </b> };\`, x: undefined, }] }</script>`,
    ],
    [{ script: 'script:contains("window.state")' }, `<script>${other} window.state = ${state};</script>`],
    [{ script: 'script' }, `<script type=text/template><li>{{a}}</script><script>boot(${state})</script>`],
    [{ script: '#app', attribute: 'data-page' }, `<div id=app data-page='${state}'></div>`],
  ])('%j finds it (%#)', async (where, html) => {
    expect(await fieldsFrom({ ...ITEMS, ...where }, html)).toEqual([{ id: LONG, name: 'a </b> };' }]);
  });

  test('a page without the element has no records, and broken JSON in it is an error', async () => {
    const extractor = { ...ITEMS, script: '#data' };
    expect(await fieldsFrom(extractor, '<h1>About us</h1>')).toEqual([]);
    for (const code of ['{"items": [', 'window.state = {"items": ['])
      expect((await extracted(extractor, `<script id=data>${code}</script>`)).errors[0].message).toContain('in #data');
  });
});

test.each([
  [{ selector: 'p', regex: 'Ref: (\\d+)' }, '<p>No number<p>Ref: 0042, of 7', '0042'],
  [{ selector: 'p', regex: '(\\d+) kg|(\\d+) lb', as: 'number' }, '<p>2 bags, 11 lb', 11],
  [{ selector: 'p', regex: '\\d+', list: true, as: 'number' }, '<p>1 by 2<p>3', [1, 2, 3]],
  [{ selector: 'a', attribute: 'href', regex: 'id=(\\d+)', as: 'number' }, `<a href="?id=${LONG}">Go</a>`, LONG],
  [{ selector: 'p', as: 'number' }, '<p>-12,345,678,901,234,567,891', `-${LONG}`],
  [{ selector: 'p', regex: '(a+)+$' }, `<p>${'a'.repeat(200)}!`, undefined],
])('the selector field %j reads its text (%#)', async (value, html, expected) => {
  const [row] = await fieldsFrom({ type: 'selectors', fields: { value } }, html);
  expect(row?.value).toEqual(expected);
});
