import type { Cheerio, CheerioAPI } from 'cheerio';
import type { FieldRule } from '../../job/field-schema.ts';
import { elementWriter } from '../../markdown/article.ts';
import type { Element } from '../../markdown/elements.ts';
import type { Fields, Value } from '../records.ts';
import { collapse, separatesWords } from '../../document/visible-text.ts';
import { centsMark, joinCents } from './cents.ts';
import { type DateOrder, dateOrderOf, typedValues, type ValueContext } from './typed-values.ts';

type Selection = ReturnType<ReturnType<CheerioAPI['root']>['find']>;
type Node = ReturnType<Selection['contents']>[number];
export type Elements = Cheerio<Node>;

interface SelectorContext extends ValueContext {
  markdownOf: (element: Element) => string;
  /** Read so far. Matches that lie inside one another repeat their text, so this can far exceed the page. */
  characters: number;
}

const MAX_CHARACTERS = 20_000_000;
const UNSEEN = ['script', 'style', 'template', 'noscript'];
const URL_ATTRIBUTES = ['href', 'data-src', 'src', 'content'];

const holdsLink = (node: Node): boolean => 'attribs' in node && (node.name === 'a' || node.children.some(holdsLink));

function markedTextIn(node: Node): string {
  if (node.nodeType === 3) return node.data;
  if (!('children' in node)) return '';
  const parts = node.children.map((child) => {
    if (!('attribs' in child)) return markedTextIn(child);
    if (UNSEEN.includes(child.name)) return '';
    const inner = markedTextIn(child);
    const text = centsMark(child.name, child.attribs.class, inner, () => holdsLink(child)) + inner;
    return separatesWords(child.name) ? ` ${text} ` : text;
  });
  return parts.join('');
}

/** Unlike cheerio's, it keeps apart the words of adjoining blocks and an amount and its cents, and leaves scripts out. */
export const textIn = (node: Node, isPrice = false): string => joinCents(markedTextIn(node), isPrice);

/** Without the parts in which tokens live. */
function htmlIn(element: Elements): string {
  const copy = element.clone();
  copy.find('script, style, input[type=hidden]').remove();
  copy.find('[nonce]').removeAttr('nonce');
  return (copy.html() ?? '').replace(/<!--.*?-->/gs, '').trim();
}

function writtenIn(element: Elements, { attribute, as }: FieldRule, reading: SelectorContext): string {
  if (attribute) return element.attr(attribute.toLowerCase()) ?? '';
  if (as === 'html') return htmlIn(element);
  if (as === 'markdown') return reading.markdownOf(element[0] as Element);
  const implied = as === 'url' ? URL_ATTRIBUTES : as === 'date' ? ['datetime'] : [];
  const preferred = implied.map((name) => element.attr(name)).find(Boolean);
  return (
    preferred ??
    (collapse(textIn(element[0]!, as === 'price')) || element.attr('content') || element.attr('value') || '')
  );
}

function valuesOf(element: Elements, rule: FieldRule, reading: SelectorContext): Iterable<Value> {
  if (rule.fields) return [fieldsIn(element, rule.fields, reading)].filter((fields) => fields !== undefined);
  if (rule.as === 'boolean' && rule.attribute && element.attr(rule.attribute) === undefined) return [false];
  const written = writtenIn(element, rule, reading).trim();
  reading.characters += written.length;
  if (reading.characters > MAX_CHARACTERS)
    throw new Error(`the selectors match more than ${MAX_CHARACTERS} characters`);
  return typedValues(written, rule, reading);
}

function* valuesIn(scope: Elements, rule: FieldRule, reading: SelectorContext): Generator<Value, undefined> {
  const selector = rule.each ?? rule.selector;
  const matches: Elements = selector ? scope.find(selector) : scope;
  for (let index = 0; index < matches.length; index++) yield* valuesOf(matches.eq(index), rule, reading);
}

/** `undefined` if nothing was found: a boolean that is false for want of a match does not make a record. */
export function fieldsIn(
  scope: Elements,
  rules: Record<string, FieldRule>,
  reading: SelectorContext,
): Fields | undefined {
  const fields: Fields = {};
  let found = false;
  for (const [name, rule] of Object.entries(rules)) {
    const values = valuesIn(scope, rule, reading);
    const value = rule.list || rule.each ? [...values] : values.next().value;
    const isFound = Array.isArray(value) ? value.length > 0 : value !== undefined;
    if (isFound) fields[name] = value!;
    else if (rule.as === 'boolean' && !value) fields[name] = false;
    found ||= isFound;
  }
  return found ? fields : undefined;
}

export const baseOf = ($: CheerioAPI, url: string): string =>
  URL.parse($('base[href]').attr('href') ?? '', url)?.href ?? url;

export function selectorContext($: CheerioAPI, url: string): SelectorContext {
  let found: { order?: DateOrder } | undefined;
  const dateOrder = (): DateOrder | undefined =>
    (found ??= { order: dateOrderOf(textIn($.root()[0]!), $('html').attr('lang') ?? '', url) }).order;
  return { base: baseOf($, url), markdownOf: elementWriter($, url), dateOrder, characters: 0 };
}

export const selectRecords = (
  $: CheerioAPI,
  url: string,
  { each, fields }: Pick<FieldRule, 'each' | 'fields'>,
): Fields[] => [...valuesIn($.root(), { each, fields }, selectorContext($, url))] as Fields[];
