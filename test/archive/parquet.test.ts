import { expect, test } from 'vitest';
import { collect } from '../../lib/collections.ts';
import { parquetTable } from '../../lib/exports/parquet.ts';
import { scratch } from '../support/cli.ts';
import { readParquet } from './duckdb.ts';

async function fileOf(rows, first = []) {
  const chunks = await collect(
    parquetTable(
      async function* () {
        yield* rows;
      },
      { first },
    ),
  );
  return scratch({ 'rows.parquet': Buffer.concat(chunks) })('rows.parquet');
}

test.each([
  ['BIGINT', [1, 9007199254740991], ['1', '9007199254740991']],
  ['DOUBLE', [1, 19.9], [1, 19.9]],
  ['BOOLEAN', [true, false], [true, false]],
  ['VARCHAR', [7, '12345678901234567891'], ['7', '12345678901234567891']],
  ['VARCHAR', ['007', 'a\0b\ud800😀'], ['007', 'a\0b�😀']],
  ['VARCHAR', ['2026-03-04', '2026-02-31'], ['2026-03-04', '2026-02-31']],
  ['DATE', ['2026-03-04', '1969-07-20'], ['2026-03-04', '1969-07-20']],
  ['VARCHAR[]', [[], ['a', 1]], [[], ['a', '1']]],
  ['DOUBLE[]', [[1], [2.5]], [[1], [2.5]]],
  ['JSON', ['a', ['b'], { c: [null] }], ['"a"', '["b"]', '{"c":[null]}']],
  ['JSON', [[1], 2, [null]], ['[1]', '2', '[null]']],
])('DuckDB reads a %s of %j', async (type, values, expected) => {
  const { types, rows } = await readParquet(await fileOf([{}, ...values.map((value) => ({ value }))]));
  expect([types.value, rows.map(({ value }) => value)]).toEqual([type, [null, ...expected]]);
});

test('times are instants, and whole prices are no integers', async () => {
  const file = await fileOf([{ at: '2026-03-04T11:00:00+01:00', price: 20 }]);
  expect(await readParquet(file, 'SELECT epoch_ms("at") AS ms FROM file')).toEqual({
    types: { at: 'TIMESTAMP WITH TIME ZONE', price: 'DOUBLE' },
    rows: [{ ms: '1772618400000' }],
  });
});

test('any name makes a column, and no rows still make a file', async () => {
  const row = { 'a.b': 'p', 'Unit "price"': 'q', constructor: 'r', name: 's', Name: 't', '': 'u' };
  const { rows } = await readParquet(await fileOf([row, {}]));
  expect(rows.map(Object.values)).toEqual([Object.values(row), Object.values(row).map(() => null)]);
  expect(await readParquet(await fileOf([], ['url']))).toEqual({ types: { url: 'VARCHAR' }, rows: [] });
});

test('a long export has several row groups, and a column that only its last row fills', async () => {
  const rows = Array.from({ length: 400 }, (_, id) => ({ id, text: `${id} `.padEnd(50_000, 'x') }));
  const file = await fileOf([...rows, { id: 400, late: true }]);
  const query = `SELECT sum(id)::INT AS ids, count(DISTINCT text)::INT AS texts, count(late)::INT AS late,
    (SELECT num_row_groups::INT FROM parquet_file_metadata('${file}')) AS groups FROM file`;
  expect((await readParquet(file, query)).rows).toEqual([{ ids: 80_200, texts: 400, late: 1, groups: 2 }]);
});
