/** Questions about the page's own tree, which is shared and never changed. */
import type { CheerioAPI } from 'cheerio';

export type Element = ReturnType<ReturnType<CheerioAPI['root']>['children']>[number];
export type ChildNode = Element['children'][number];

export const setOf = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

const BLOCKS = setOf(`address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li listing main menu nav ol p pre section
  summary table tbody td tfoot th thead tr ul xmp`);

export const isBlock = (tag: string): boolean => BLOCKS.has(tag);
export const isHeading = (tag: string): boolean => tag.length === 2 && tag >= 'h1' && tag <= 'h6';
export const isElement = (node: ChildNode): node is Element => 'attribs' in node;
export const classOf = (element: Element): string => element.attribs.class ?? '';

/** Returns a test for elements that have a class which the pattern matches whole. */
export function withClass(pattern: RegExp): (element: Element) => boolean {
  const whole = new RegExp(`(?:^|\\s)(?:${pattern.source})(?:\\s|$)`, 'i');
  return ({ attribs }) => attribs.class !== undefined && whole.test(attribs.class);
}

const ROLE_TAGS = new Map(
  Object.entries({
    table: 'table',
    row: 'tr',
    cell: 'td',
    columnheader: 'th',
    rowheader: 'th',
    list: 'ul',
    listitem: 'li',
  }),
);
const isStyledAsBlock = withClass(/(?:d-)?block|\S*section-header|mlabels/);

/** The tag that says what an element is, where its own does not. */
export function tagOf(element: Element): string {
  const { name, attribs } = element;
  if (name !== 'div' && name !== 'span') return name;
  if (attribs.class === 'title' && parentOf(element)?.attribs.class === 'headertitle') return 'h1';
  return ROLE_TAGS.get(attribs.role ?? '') ?? (isStyledAsBlock(element) ? 'div' : name);
}

const hasLineKeepingClass = withClass(/whitespace-(?:pre(?:-wrap|-line)?|break-spaces)/);

/** Returns `undefined` where the element leaves it to its parent. */
export function keepsLineBreaks(element: Element): boolean | undefined {
  const value = /white-space(?:-collapse)?\s*:\s*(\w+)/i.exec(element.attribs.style ?? '')?.[1];
  return value ? /^(?:pre|break)/i.test(value) : hasLineKeepingClass(element) || undefined;
}

export function neighbourOf(element: Element, side: 'prev' | 'next'): Element | undefined {
  let node = element[side];
  while (node && !isElement(node)) node = node[side];
  return node ?? undefined;
}

export function parentOf({ parent }: Element): Element | undefined {
  return parent && 'attribs' in parent ? parent : undefined;
}

/** All the text below a node, as it is written. */
export function rawText(node: ChildNode): string {
  if (node.nodeType === 3) return node.data;
  return 'children' in node ? node.children.map(rawText).join('') : '';
}

export function findElement(within: Element, test: (element: Element) => boolean): Element | undefined {
  for (const child of within.children) {
    const found = isElement(child) && (test(child) ? child : findElement(child, test));
    if (found) return found;
  }
  return undefined;
}

/** What one walk over the page finds, so that no rule has to search it again. */
export interface PageIndex {
  byId: Map<string, Element>;
  /** The `content` of each `meta`, by its name, property or itemprop in lower case. */
  meta: Map<string, string>;
  /** The ids that a tab or a button shows and hides. */
  controlled: Set<string>;
  /** The hidden elements that hold the page's content, until a script shows them. */
  awaited: Set<Element>;
  /** Its different `class` attributes. */
  classes: Set<string>;
  /** The schema.org types of its microdata. */
  itemTypes: Set<string>;
  /** The ids that the page's own links lead to. */
  fragments: Set<string>;
  scripts: Element[];
  title?: Element;
  base?: string;
  canonical?: string;
  hasForm?: boolean;
}

export function indexPage(nodes: ChildNode[]): PageIndex {
  const index: PageIndex = {
    byId: new Map(),
    meta: new Map(),
    controlled: new Set(),
    awaited: new Set(),
    classes: new Set(),
    itemTypes: new Set(),
    fragments: new Set(),
    scripts: [],
  };
  const visit = (node: ChildNode): void => {
    if (!isElement(node) || node.name === 'svg') return;
    const { name, attribs } = node;
    const id = attribs.id ?? (name === 'a' ? attribs.name : undefined);
    if (id && !index.byId.has(id)) index.byId.set(id, node);
    if (attribs['aria-controls'] && !attribs['aria-haspopup']) index.controlled.add(attribs['aria-controls']);
    if (attribs.class) index.classes.add(attribs.class);
    if (attribs.itemtype) index.itemTypes.add(attribs.itemtype);
    if (name === 'script') index.scripts.push(node);
    else if (name === 'a' && attribs.href?.startsWith('#') && attribs.href !== '#')
      index.fragments.add(attribs.href.slice(1));
    else if (name === 'title') index.title ??= node;
    else if (name === 'base') index.base ??= attribs.href;
    else if (name === 'form' || name === 'input') index.hasForm = true;
    else if (name === 'link' && attribs.rel?.toLowerCase() === 'canonical') index.canonical ??= attribs.href;
    else if (name === 'meta' && attribs.content) {
      const key = (attribs.property ?? attribs.name ?? attribs.itemprop ?? '').toLowerCase();
      if (!index.meta.has(key)) index.meta.set(key, attribs.content);
    }
    for (const child of node.children) visit(child);
  };
  nodes.forEach(visit);
  return index;
}
