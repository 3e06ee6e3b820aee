/** Makes a named, typed column of an element, and proposes a list's first columns. */
import type { CheerioAPI } from 'cheerio';
import type { FieldRule } from '../../job/field-schema.ts';
import { parsePrice } from '../../products/price.ts';
import {
  childrenOf,
  classesOf,
  type Element,
  elementsIn,
  isHeading,
  isLink,
  isStruck,
  isUnshown,
  lineOf,
  ownTextOf,
  siblingsOf,
  textOf,
} from './elements.ts';
import { writtenStartOf } from './names.ts';
import type { Column } from './picks.ts';
import { fieldSelector, firstIn } from './selectors.ts';
import { innerLabelOf, labelOf, namesOf } from './steps.ts';

const [MOST_TITLES_TRIED, MOST_ITEMS_TRIED] = [8, 24];
const LAZY_SOURCES = ['data-lazy-src', 'data-original'];
/** A row has these already, or they would be taken for what tells one row from another. */
const RESERVED = /^(?:url|type|key|sources|id|sku|gtin|mpn|variant|link|name|title)$/;
const EMPTY_WORDS =
  /^(?:text|value|item|inner|wrapper|container|content|label|link|span|card|product|info|module|styles?)$/;

/** One amount with its currency, and at most a word beside it. */
function isPrice(text: string): boolean {
  const { amount, symbol } = text.length <= 30 ? parsePrice(text) : {};
  const numbers = text.match(/\d+(?:[.,'’\s]\d+)*/g) ?? [];
  return amount !== undefined && symbol !== undefined && numbers.length === 1 && text.split(' ').length <= 4;
}

/** A type is chosen only if it loses none of the values. `found` has the element of each item that has one. */
function readingOf(element: Element, found: Element[]): FieldRule {
  const { name, attribs } = element;
  if (name === 'img') {
    const lazy = LAZY_SOURCES.find((source) => attribs[source]);
    if (lazy || attribs['data-src'] || /^(?!data:)./.test(attribs.src ?? '')) return { attribute: lazy, as: 'url' };
    return { attribute: attribs['data-srcset'] ? 'data-srcset' : 'srcset', regex: '^\\S*[^\\s,]', as: 'url' };
  }
  const texts = found.map(textOf).filter(Boolean);
  if (texts.length === 0) {
    const attribute = ['aria-label', 'title', 'data-rating', 'data-value'].find((own) => attribs[own]);
    if (attribute) return { attribute };
    if (isLink(element)) return { as: 'url' };
    // Stars are often drawn by a class, as in `rating three`.
    const kinds = new Set(found.map((own) => classesOf(own).join()));
    return kinds.size > 1 && !attribs.content && !attribs.value ? { attribute: 'class' } : {};
  }
  const isCut = (own: Element): boolean => /(?:…|\.\.\.)$/.test(textOf(own));
  const hasWhole = (own: Element): boolean =>
    own.attribs.title?.startsWith(textOf(own).replace(/\s*(?:…|\.\.\.)$/, '')) ?? false;
  if (found.some(isCut) && found.every(hasWhole)) return { attribute: 'title' };
  if (found.every((own) => /^\d{4}-\d\d-\d\d/.test(own.attribs.datetime ?? ''))) return { as: 'date' };
  return texts.every(isPrice) ? { as: 'price' } : {};
}

const asName = (words: string): string =>
  (
    words
      .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  )
    .slice(0, 4)
    .join('_');

function headOf(element: Element): string | undefined {
  const cell = lineOf(element).find(({ name }) => name === 'td');
  const table = cell && lineOf(cell).find(({ name }) => name === 'table');
  const heads = table && elementsIn(table).find(({ name }) => name === 'tr');
  const head = heads && childrenOf(heads)[siblingsOf(cell).indexOf(cell)];
  return head?.name === 'th' ? textOf(head) : undefined;
}

function nameOf(element: Element, item: Element | undefined, { as }: FieldRule): string {
  const line = lineOf(element, item).slice(0, 3);
  const label = headOf(element) ?? (labelOf(element, !item) ?? innerLabelOf(element))?.text;
  if (element.name === 'img') return 'image';
  if (label && asName(label)) return asName(label);
  if (as) return as === 'url' ? 'address' : as;
  if (line.some(isHeading)) return 'heading';
  const written = line.flatMap((own) =>
    [
      own.attribs.itemprop ?? [],
      namesOf(own),
      classesOf(own).flatMap((name) => writtenStartOf(name) ?? []),
      own.attribs['data-testid'] ?? [],
    ].flat(),
  );
  const words = written.map((name) =>
    asName(name.replace(/--.+/, ''))
      .split('_')
      .findLast((word) => /^\D{3,}$/.test(word) && !EMPTY_WORDS.test(word)),
  );
  return words.find(Boolean) ?? 'text';
}

export function unusedName(name: string, taken: Column[]): string {
  for (let number = 1; ; number++) {
    const own = number > 1 ? `${name}_${number}` : name;
    if (!taken.some((column) => column.name === own)) return own;
  }
}

function columnOf(
  element: Element,
  item: Element | undefined,
  selector: string | undefined,
  found: Element[],
  taken: Column[],
): Column {
  const rule = JSON.parse(JSON.stringify({ selector, ...readingOf(element, found) })) as FieldRule;
  const name = nameOf(element, item, rule);
  return { name: unusedName(RESERVED.test(name) ? `item_${name}` : name, taken), rule };
}

export const pageColumn = (element: Element, selector: string, taken: Column[]): Column =>
  columnOf(element, undefined, selector, [element], taken);

export function itemColumn($: CheerioAPI, items: Element[], item: Element, element: Element, taken: Column[]): Column {
  const selector = element === item ? undefined : fieldSelector($, items, item, element);
  const found = items.flatMap((other) => firstIn($, other, selector) ?? []);
  return columnOf(element, item, selector, found, taken);
}

export const linkSelector = ($: CheerioAPI, items: Element[], item: Element, link: Element): string =>
  link === item ? ':scope' : fieldSelector($, items, item, link);

const shownIn = (item: Element): Element[] =>
  [item, ...elementsIn(item)].filter((element) => !lineOf(element, item).some(isUnshown));

/** The likeliest first. */
function titlesIn(item: Element): Element[] {
  const texts = shownIn(item).filter((element) => /\p{L}/u.test(textOf(element)) && !isPrice(textOf(element)));
  const isNamed = ({ attribs }: Element): boolean =>
    /(?<!sub-?)title|name|heading|headline/i.test(`${attribs.class} ${attribs.itemprop} ${attribs['data-testid']}`);
  const leaves = texts.filter((element) => ownTextOf(element).length > 1);
  const byLength = leaves.toSorted((a, b) => ownTextOf(b).length - ownTextOf(a).length);
  return [
    ...new Set([
      ...texts.filter(isHeading),
      ...byLength.filter((element) => lineOf(element, item).slice(0, 2).some(isNamed)),
      ...byLength.filter((element) => lineOf(element, item).some(isLink)),
      ...leaves.filter((element) => ownTextOf(element).length > 3),
      ...leaves,
    ]),
  ];
}

/** A title tells the items apart, as "Sold out" and "Add to cart" do not. */
function titleOf($: CheerioAPI, items: Element[], item: Element): Element {
  const candidates = titlesIn(item).slice(0, MOST_TITLES_TRIED);
  const some = [...new Set([item, ...items.slice(0, MOST_ITEMS_TRIED)])];
  let best = { title: item, distinct: 0 };
  for (const title of candidates) {
    const selector = title === item ? undefined : fieldSelector($, some, item, title);
    const distinct = new Set(some.flatMap((other) => firstIn($, other, selector) ?? []).map(textOf)).size;
    if (distinct > some.length / 2) return title;
    if (distinct > best.distinct) best = { title, distinct };
  }
  return best.title;
}

/** The link that an element of an item lies in or holds, or else the item's first. */
export const linkNear = (element: Element, item: Element): Element | undefined =>
  [...lineOf(element, item), item, ...elementsIn(element), ...elementsIn(item)].find(isLink);

/** Its title, its price and its link, as far as the items have them. They are read off an item of the commonest make. */
export function firstColumns($: CheerioAPI, items: Element[]): Column[] {
  const bySize = items
    .filter(textOf)
    .slice(0, 15)
    .sort((a, b) => elementsIn(a).length - elementsIn(b).length);
  const item = bySize[bySize.length >> 1];
  if (!item) return [];
  const title = titleOf($, items, item);
  const columns = [{ ...itemColumn($, items, item, title, []), name: 'title' }];
  const prices = shownIn(item).filter((own) => isPrice(textOf(own)) && !lineOf(own, item).some(isStruck));
  // The innermost element that has all of the amount, since cents may lie beside the rest.
  const amountOf = (own: Element): number | undefined => parsePrice(textOf(own)).amount;
  const price = prices.findLast((own) => lineOf(own).includes(prices[0]!) && amountOf(own) === amountOf(prices[0]!));
  if (price && price !== item) columns.push({ ...itemColumn($, items, item, price, []), name: 'price' });
  const link = linkNear(title, item);
  if (!link) return columns;
  const selector = link === item ? undefined : fieldSelector($, items, item, link);
  // A link that several items share, such as to their author, would make them one row.
  const addresses = items.flatMap((other) => firstIn($, other, selector)?.attribs.href ?? []);
  const distinct = new Set(addresses).size;
  const rule: FieldRule = { ...(selector && { selector }), as: 'url' };
  return distinct > addresses.length * 0.7
    ? [...columns, { name: 'link', rule, isKey: distinct === addresses.length }]
    : columns;
}
