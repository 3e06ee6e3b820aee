/** Makes a record's fields of an item of JSON. */
import { load } from 'cheerio/slim';
import { type Json, queryJson } from '../../document/json.ts';
import type { JsonFieldRule } from '../../job/field-schema.ts';
import { compileJsonPath } from '../../job/json-path.ts';
import { isMapping } from '../../job/problem.ts';
import { elementWriter } from '../../markdown/article.ts';
import type { Element } from '../../markdown/elements.ts';
import type { Extracted, Fields, Value } from '../records.ts';
import { typedValues, type ValueContext } from './typed-values.ts';

type Rules = Record<string, JsonFieldRule>;

/** As seconds this would be the year 5138, and as milliseconds it is 1973. */
const LEAST_MILLISECONDS = 1e11;

/** The entries of a list, whether the path names the list (`$.items`) or its entries (`$.items[*]`). */
export function entriesAt(value: Json, path: string): Json[] {
  const found = queryJson(value, path);
  return compileJsonPath(path).singularQuery() ? found.flat() : found;
}

function markdownOf(html: string, url: string): string {
  const $ = load(`<main>${html}</main>`);
  return elementWriter($, url)($('main')[0] as Element);
}

function valuesOf(value: Json, rule: JsonFieldRule, context: ValueContext): Value[] {
  const { as, regex, fields } = rule;
  if (value === null) return [];
  if (!as && !regex && !fields) return [value];
  if (Array.isArray(value) && !fields) return [value.flatMap((entry) => valuesOf(entry, rule, context))];
  if (fields) return [fieldsOf(value, fields, context)].filter((found) => Object.keys(found).length > 0);
  if (!regex) {
    if (as === 'boolean' && value === '') return [false];
    if (typeof value === 'number' && (as === 'number' || as === 'price')) return [value];
    if (typeof value === 'number' && as === 'date' && Math.abs(value) >= 1e8)
      return [new Date(value < LEAST_MILLISECONDS ? value * 1000 : value).toJSON()].filter(Boolean);
    // An object holds many numbers and dates, and the first is seldom the one that is meant.
    if (typeof value === 'object' && as !== 'text') return as === 'boolean' ? [true] : [];
  }
  const text = typeof value === 'object' ? JSON.stringify(value) : String(value);
  return [...typedValues(as === 'markdown' ? markdownOf(text, context.base) : text, rule, context)];
}

function fieldOf(item: Json, rule: JsonFieldRule, context: ValueContext): Value | undefined {
  const path = rule.each ?? rule.path ?? '$';
  if (rule.list || rule.each) {
    const values = entriesAt(item, path).flatMap((entry) => valuesOf(entry, rule, context));
    return values.length > 0 ? values : undefined;
  }
  return queryJson(item, path).flatMap((value) => valuesOf(value, rule, context))[0];
}

const fieldsOf = (item: Json, rules: Rules, context: ValueContext): Fields =>
  Object.fromEntries(
    Object.entries(rules)
      .map(([name, rule]) => [name, fieldOf(item, rule, context)])
      .filter(([, value]) => value !== undefined),
  ) as Fields;

const isBlank = (value: Json): boolean => value === null || value === '' || (Array.isArray(value) && !value.length);

/** Whether the item says that there is no value, as `{ "sale": null }` does of `$.sale.price`. */
const statesNone = (item: Json, { each, path = each ?? '$' }: JsonFieldRule): boolean =>
  pathsOnTheWay(path).some((part) => queryJson(item, part).some(isBlank));

/** `$`, `$.a` and `$.a.b`, for `$.a.b`. */
export function pathsOnTheWay(path: string): string[] {
  const segments = compileJsonPath(path).segments.map(String);
  return ['$', ...segments.map((_, at) => `$${segments.slice(0, at + 1).join('')}`)];
}

/** `undefined` if the item gives no field. Without rules, an item that is no object is the field `value`. */
export function recordOf(
  item: Json,
  rules: Rules | undefined,
  context: ValueContext,
): Omit<Extracted, 'type'> | undefined {
  const own = isMapping(item) ? item : { value: item };
  const fields = rules
    ? fieldsOf(item, rules, context)
    : Object.fromEntries(Object.entries(own).filter(([, value]) => value !== null));
  const blank = Object.keys(rules ?? own).filter((name) =>
    Object.hasOwn(fields, name) ? fields[name] === false : !rules || statesNone(item, rules[name]!),
  );
  return Object.keys(fields).length > 0 ? { fields, ...(blank.length > 0 && { blank }) } : undefined;
}
