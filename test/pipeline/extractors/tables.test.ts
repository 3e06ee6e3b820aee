import { expect, test } from 'vitest';
import { extracted, fieldsFrom } from './rows.ts';

test.each([
  ['plain heads', '<tr><th>A<th> B<br>b <tr><td>1<td>2<tr><td>3<td>', [{ A: '1', 'B b': '2' }, { A: '3' }]],
  ['a head of td', '<thead><tr><td>A<td>B<tbody><tr><td>1<td>2<tfoot><tr><td>Sum<td>2', [{ A: '1', B: '2' }]],
  ['bold heads', '<tr><td><b>A</b><td><b>B</b><tr><td>1<td>2', [{ A: '1', B: '2' }]],
  ['no heads', '<tr><td>1<td>2', [{ column1: '1', column2: '2' }]],
  [
    'heads at the side',
    '<tr><th>Colour<td><tr><th>Size<td>2',
    [{ column1: 'Colour' }, { column1: 'Size', column2: '2' }],
  ],
  [
    'missing and repeated heads',
    '<tr><td><th>A<th>A<tr><th>x<td>1<td>2<td>3',
    [{ column1: 'x', A: '1', 'A 2': '2', column4: '3' }],
  ],
  [
    'two rows of heads',
    '<tr><th rowspan=2>A<th colspan=2>Price<tr><th>Net<th>Gross<tr><td>x<td>1<td>2',
    [{ A: 'x', 'Price Net': '1', 'Price Gross': '2' }],
  ],
  [
    'cells that span',
    '<tr><th>A<th>B<th>C<tr><td>1<td rowspan=9>2<td>3<tr><td>4<td>5<tbody><tr><td colspan=2>6<td>7',
    [
      { A: '1', B: '2', C: '3' },
      { A: '4', B: '2', C: '5' },
      { A: '6', B: '6', C: '7' },
    ],
  ],
  [
    'a title, a section and the heads again',
    '<tr><th colspan=2>Title<tr><th>A<th>B<tr><td colspan=2>Part 1<tr><td>1<td>1<tr><th>A<th>B',
    [{ A: '1', B: '1' }],
  ],
  ['a layout around it', '<tr><td>Menu<td><table><tr><th>A<tr><td>1</table>', [{ A: '1' }]],
  ['a hostile head', '<tr><th>__proto__<th>url<tr><td>1<td>2', [JSON.parse('{"__proto__": "1", "itemUrl": "2"}')]],
])('reads a table with %s', async (_, rows, expected) => {
  expect(await fieldsFrom('table', `<table>${rows}</table>`)).toEqual(expected);
});

test.each(['#rates', '.box'])('takes the table at %s, with typed fields', async (selector) => {
  const html = `<table><tr><th>Name<th>Other<tr><td>No<td>No</table>
    <div class=box><table id=rates><tr><th>Name<th>Unit price<tr><td><a href=/k>Kettle K-7</a><td>1.299,50 €</table></div>`;
  const fields = {
    name: 'name',
    link: { column: 'Name', as: 'url' },
    model: { column: 'Name', regex: 'K-(\\d+)' },
    price: { column: 'Unit price', as: 'price' },
  };
  expect(await fieldsFrom({ type: 'table', selector, fields, key: 'model' }, html)).toEqual([
    { name: 'Kettle K-7', link: 'https://shop.example/k', model: '7', price: 1299.5 },
  ]);
});

test('refuses spans that would fill the memory', async () => {
  const html = `<table><tr>${'<th colspan=1000 rowspan=0>A'.repeat(50)}${'<tr><td>1'.repeat(1000)}</table>`;
  expect((await extracted('table', html)).errors[0].message).toContain('more than 1000000 cells');
});
