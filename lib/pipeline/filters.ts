/** Each filter returns its name where it drops something. */
import type { Head } from '../fetch/exchange.ts';
import { regexMatcher } from '../job/pattern.ts';
import type { FilterConfig } from '../job/record-schema.ts';
import { formatSize } from '../job/units.ts';
import { anyOf } from './matching.ts';
import { parsePrice } from '../products/price.ts';
import type { Fields, Value } from './records.ts';

export interface Filters {
  url(url: string): string | undefined;
  /** `size` is that of the decoded body. Without it, only what the head makes certain is judged. */
  page(url: string, head: Head, size?: number): string | undefined;
  record(url: string, fields: Fields): string | undefined;
}

interface Test<Subject> {
  name: string;
  keeps(subject: Subject): boolean;
}

/** A body is at least `least` and at most `most` bytes long. */
interface Shape {
  type: string;
  least: number;
  most: number;
}

function* urlTests({ urls, excludeUrls }: FilterConfig): Iterable<Test<string>> {
  if (urls) yield { name: `url is ${urls.join(' or ')}`, keeps: anyOf(urls) };
  if (excludeUrls) {
    const excluded = anyOf(excludeUrls);
    yield { name: `url is not ${excludeUrls.join(' or ')}`, keeps: (url) => !excluded(url) };
  }
}

function* pageTests({ types, minSize, maxSize }: FilterConfig): Iterable<Test<Shape>> {
  if (types) {
    const wanted = anyOf(types.map((type) => (type.includes('/') ? type : `*${type}*`).toLowerCase()));
    yield { name: `type is ${types.join(' or ')}`, keeps: ({ type }) => type === '' || wanted(type) };
  }
  if (minSize !== undefined) yield { name: `size >= ${formatSize(minSize)}`, keeps: ({ most }) => most >= minSize };
  if (maxSize !== undefined) yield { name: `size <= ${formatSize(maxSize)}`, keeps: ({ least }) => least <= maxSize };
}

/** The values at a path such as `offers.price`, with lists flattened. */
function valuesAt(value: Value | undefined, path: string): Value[] {
  if (value === undefined || value === null || value === '') return [];
  if (Array.isArray(value)) return value.flatMap((entry) => valuesAt(entry, path));
  if (path === '') return [value];
  if (typeof value !== 'object') return [];
  const [first = '', ...rest] = Object.hasOwn(value, path) ? [path] : path.split('.');
  return Object.hasOwn(value, first) ? valuesAt(value[first], rest.join('.')) : [];
}

const amountOf = (value: Value): number =>
  typeof value === 'number' ? value : (parsePrice(String(value)).amount ?? NaN);

function* recordTests({ field = '', required, min, max, pattern, oneOf }: FilterConfig): Iterable<Test<Fields>> {
  const some = (name: string, holds: (value: Value) => boolean, path = field): Test<Fields> => ({
    name: `${path} ${name}`,
    keeps: (fields) => valuesAt(fields, path).some(holds),
  });
  for (const path of required === true ? [field] : required || []) yield some('is required', () => true, path);
  if (min !== undefined) yield some(`>= ${min}`, (value) => amountOf(value) >= min);
  if (max !== undefined) yield some(`<= ${max}`, (value) => amountOf(value) <= max);
  if (pattern !== undefined) {
    const matches = regexMatcher(pattern);
    yield some(`matches ${pattern}`, (value) => matches(String(value)));
  }
  if (oneOf) {
    const wanted = new Set(oneOf.map((value) => String(value).toLowerCase()));
    yield some(`is ${oneOf.join(' or ')}`, (value) => wanted.has(String(value).toLowerCase()));
  }
}

function firstFailed<Subject>(
  configs: readonly FilterConfig[],
  testsOf: (config: FilterConfig) => Iterable<Test<Subject>>,
): (url: string, subject: Subject) => string | undefined {
  const tests = configs.flatMap((config) =>
    [...testsOf(config)].map((test) => ({ ...test, name: config.name ?? test.name, applies: anyOf(config.match) })),
  );
  return (url, subject) => tests.find(({ applies, keeps }) => applies(url) && !keeps(subject))?.name;
}

function shapeOf({ type, headers }: Head, size: number | undefined): Shape {
  if (size !== undefined) return { type, least: size, most: size };
  const declared = Number(headers['content-length']?.[0] ?? NaN);
  if (Number.isNaN(declared)) return { type, least: 0, most: Infinity };
  return { type, least: declared, most: headers['content-encoding'] ? Infinity : declared };
}

export function compileFilters(configs: readonly FilterConfig[]): Filters {
  const url = firstFailed(configs, urlTests);
  const page = firstFailed(configs, pageTests);
  return {
    url: (address) => url(address, address),
    page: (address, head, size) => (head.status < 300 ? page(address, shapeOf(head, size)) : undefined),
    record: firstFailed(configs, recordTests),
  };
}
