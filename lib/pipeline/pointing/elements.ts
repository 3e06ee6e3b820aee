/** What pointing asks of a page's elements. */
import type { CheerioAPI } from 'cheerio';
import { type AnyNode, type Element, isTag } from 'domhandler';
import { collapse } from '../../document/visible-text.ts';
import { textIn } from '../extractors/selectors.ts';

export type { Element };

/** In the order of the page. An element is named to the browser by its place in this list. */
export function elementsIn({ children }: { children: AnyNode[] }, found: Element[] = []): Element[] {
  for (const child of children) {
    if (!isTag(child)) continue;
    found.push(child);
    elementsIn(child, found);
  }
  return found;
}

export const allElements = ($: CheerioAPI): Element[] => elementsIn($.root()[0]!);

export const parentOf = ({ parent }: Element): Element | undefined => (parent && isTag(parent) ? parent : undefined);

export const childrenOf = (element: Element): Element[] => element.children.filter(isTag);

export const siblingsOf = (element: Element): Element[] => element.parent?.children.filter(isTag) ?? [element];

/** From the element itself outwards, and short of `end`. */
export function lineOf(element: Element, end?: Element): Element[] {
  const line: Element[] = [];
  for (let next: Element | undefined = element; next && next !== end; next = parentOf(next)) line.push(next);
  return line;
}

export const classesOf = ({ attribs }: Element): string[] => attribs.class?.match(/\S+/g) ?? [];

export const textOf = (element: Element): string => collapse(textIn(element));

export const ownTextOf = ({ children }: Element): string =>
  collapse(children.map((child) => (child.nodeType === 3 ? child.data : ' ')).join(''));

export const isLink = ({ name, attribs: { href } }: Element): boolean =>
  name === 'a' && href !== undefined && !/^\s*(?:#(?![!/])|javascript:|mailto:|tel:|$)/i.test(href);

export const isHeading = ({ name }: Element): boolean => /^h[1-6]$/.test(name);

const NEVER_SHOWN = new Set(['head', 'script', 'style', 'template', 'noscript', 'svg', 'select', 'iframe']);

export const isUnshown = ({ name, attribs }: Element): boolean =>
  NEVER_SHOWN.has(name) ||
  // React streams a page's later parts in hidden elements, and then moves them into place.
  ('hidden' in attribs && !/^S:/.test(attribs.id ?? '')) ||
  /display\s*:\s*none/i.test(attribs.style ?? '') ||
  /(?:^|\s)(?:sr-only|visually-?hidden|screen-reader-text)(?:\s|$)/.test(attribs.class ?? '');

/** A former price, which must never stand in for the present one. */
export const isStruck = ({ name, attribs }: Element): boolean =>
  ['del', 's', 'strike'].includes(name) ||
  /line-through|strike|(?:^|[\s_-])(?:old|was|compare)(?:$|[\s_-]|price)/i.test(attribs.class ?? '');

/** The share of their members that two sets have in common. Two empty sets are alike. */
export function overlap<T>(a: Set<T>, b: Set<T>): number {
  let shared = 0;
  for (const member of a) shared += Number(b.has(member));
  return a.size + b.size === 0 ? 1 : shared / (a.size + b.size - shared);
}
