/** The pieces of which selectors are made, the most lasting first. */
import { isTag } from 'domhandler';
import { classesOf, type Element, isHeading, lineOf, ownTextOf, siblingsOf, textOf } from './elements.ts';
import { isLooks, isStable, isState, writtenStartOf } from './names.ts';

const NAMING_ATTRIBUTES = ['itemprop', 'data-testid', 'data-test', 'data-test-id', 'data-qa', 'data-cy', 'data-hook'];
const OTHER_ATTRIBUTES = ['data-component', 'data-automation-id', 'data-field', 'data-label', 'property', 'role'];
const TELLING_WORD = /title|name|price|item|card|product|post|result|entry|listing|article|date|next/i;
const TELLING_TAG = /^(?:h[1-6]|a|img|time|article|main|address|table|tbody|tr|ul|ol|li|dl|figcaption|ins|\w+-[\w-]+)$/;
const LONGEST_LABEL = 40;

export const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;

export const tagOf = ({ name }: Element): string => name.replace(/[^\w-]/g, '\\$&');

const isStableValue = (value: string | undefined): value is string =>
  value !== undefined && value.split(/[ .:/]+/).every(isStable);

const withValues = (element: Element, names: string[]): string[] =>
  names.flatMap((name) => (isStableValue(element.attribs[name]) ? `[${name}=${quoted(element.attribs[name])}]` : []));

/** The classes that say what an element is. One with `--` is a variant of another, which fewer items have. */
export function namesOf(element: Element): string[] {
  const names = classesOf(element).filter((name) => isStable(name) && !isLooks(name) && !isState(name));
  const rank = (name: string): number => 2 * Number(name.includes('--')) + Number(!TELLING_WORD.test(name));
  return names.sort((a, b) => rank(a) - rank(b));
}

/** Steps that name an element for what it is. */
export function namedSteps(element: Element): string[] {
  const starts = classesOf(element).flatMap((name) => writtenStartOf(name) ?? []);
  const ids = Object.keys(element.attribs).filter((name) => /^data-(?:[a-z]+-)?(?:id|sku)$/.test(name));
  return [
    ...withValues(element, NAMING_ATTRIBUTES),
    ...namesOf(element)
      .slice(0, 3)
      .map((name) => `.${name}`),
    ...starts.slice(0, 2).map((start) => `[class*=${quoted(start)}]`),
    ...withValues(element, OTHER_ATTRIBUTES),
    ...ids.slice(0, 1).map((name) => `${tagOf(element)}[${name}]`),
  ];
}

export const idSteps = ({ attribs: { id } }: Element): string[] =>
  id && isStable(id) && !isState(id) ? [`#${id}`] : [];

export const tellingTag = (element: Element): string[] => (TELLING_TAG.test(element.name) ? [tagOf(element)] : []);

export const looksSteps = (element: Element): string[] =>
  classesOf(element)
    .filter((name) => isStable(name) && isLooks(name) && !isState(name))
    .slice(0, 4)
    .map((name) => `${tagOf(element)}.${name}`);

export const withTag = (element: Element, step: string): string => (/^[.[#]/.test(step) ? tagOf(element) + step : step);

/** By its place among its siblings, which a page changes most easily. */
export function placeStep(element: Element): string {
  const same = siblingsOf(element).filter(({ name }) => name === element.name);
  return same.length === 1 ? tagOf(element) : `${tagOf(element)}:nth-of-type(${same.indexOf(element) + 1})`;
}

/** The way down from an ancestor, without that. */
export const pathFrom = (ancestor: Element | undefined, element: Element, step = placeStep): string =>
  lineOf(element, ancestor).reverse().map(step).join(' > ');

export function elementBefore({ prev }: Element): Element | undefined {
  while (prev && !isTag(prev)) prev = prev.prev;
  return prev ?? undefined;
}

const isLabelText = (text: string): boolean => /^\p{L}[^\d"'\\()]*$/u.test(text) && text.length <= LONGEST_LABEL;

/** The words before a value that say what it is, as in a table of facts, and the selector that goes by them. */
export function labelOf(element: Element, headings: boolean): { text: string; selector: string } | undefined {
  for (const holder of lineOf(element).slice(0, 3)) {
    if (isHeading(holder)) return undefined;
    const before = elementBefore(holder);
    if (!before) continue;
    const text = textOf(before);
    const isFirstOfTwo = before.name === 'td' && siblingsOf(before).length === 2;
    const labels =
      ['dt', 'th', 'label'].includes(before.name) ||
      /[:：]$/.test(text) ||
      /label/i.test(before.attribs.class ?? '') ||
      (headings && (isFirstOfTwo || (isHeading(before) && before.name !== 'h1')));
    if (!labels || !isLabelText(text)) return undefined;
    const rest = holder === element ? '' : ` > ${pathFrom(holder, element)}`;
    return { text, selector: `${tagOf(before)}:contains(${quoted(text)}) + ${tagOf(holder)}${rest}` };
  }
  return undefined;
}

/** The same for a label within the element, as in `<li>Colour: red</li>`. */
export function innerLabelOf(element: Element): { text: string; selector: string } | undefined {
  const [text] = /^[^:：]+[:：](?=\s*[^\s/])/.exec(textOf(element)) ?? [];
  const isOwn = ownTextOf(element) !== '' || element.children.some(isTag);
  return text && isOwn && isLabelText(text) && text.split(' ').length <= 3
    ? { text, selector: `${tagOf(element)}:contains(${quoted(text)})` }
    : undefined;
}
