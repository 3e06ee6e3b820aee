import { describe, expect, it } from 'vitest';
import { parseJson, queryJson } from '../../lib/document/json.ts';
import { jsonPath } from '../../lib/job/record-schema.ts';

describe('parseJson', () => {
  it('keeps every digit of an integer that a double would round, and no other number becomes text', () => {
    expect(
      parseJson('[9007199254740991, 9007199254740993, -12345678901234567890.0, 1234567890123456.5, 1e21]'),
    ).toEqual([9007199254740991, '9007199254740993', '-12345678901234567890', 1234567890123456.5, 1e21]);
  });

  it('reads a repeated key and __proto__ alike, with and without a long integer', () => {
    for (const id of ['1', '12345678901234567890']) {
      const value = parseJson(`{"a": 1, "a": 2, "__proto__": {"b": 1}, "id": ${id}}`);
      expect(Object.entries(value).slice(0, 2)).toEqual([
        ['a', 2],
        ['__proto__', { b: 1 }],
      ]);
    }
  });

  it.each(['\uFEFF', ")]}',\n", 'for (;;);'])('passes over the preamble %j', (preamble) => {
    expect(parseJson(`${preamble}{"a": 1}`)).toEqual({ a: 1 });
  });

  it.each([
    ['{\r\n"a": 1,\r\n"b": oops}', 'line 3, column 6'],
    ['{"items": [1,\n2', 'line 2, column 2'],
    ['', 'line 1, column 1'],
    ['['.repeat(100_000), 'nested too deeply'],
  ])('says where the fault is (%#)', (text, place) => {
    expect(() => parseJson(text)).toThrow(place);
  });
});

describe('JSONPath', () => {
  const shop = { items: [{ sku: 'A-1', cost: 5 }, { sku: 'B-2', cost: 50 }, { sku: `${'a'.repeat(100)}!` }] };

  it('selects by name, filter and pattern', () => {
    expect(queryJson(shop, '$..cost')).toEqual([5, 50]);
    expect(queryJson(shop, '$.items[?@.cost > 10].sku')).toEqual(['B-2']);
    expect(queryJson(shop, '$.items[?match(@.sku, "A-[0-9]")].cost')).toEqual([5]);
    expect(queryJson(shop, '$.items[?search(@.sku, "-2")].cost')).toEqual([50]);
    expect(queryJson(shop, '$.constructor')).toEqual([]);
  });

  it('is not hung by a pattern that would backtrack', () => {
    expect(queryJson(shop, '$.items[?match(@.sku, "(a+)+")]')).toEqual([]);
  });

  it('names the fault of a bad path', () => {
    expect(jsonPath.safeParse('$.items[').error.issues[0].message).toMatch(/"\$.items\[" is none: unclosed/);
    expect(jsonPath.safeParse('items').error.issues[0].message).toMatch(/begins with \$/);
  });
});
