/** What a click on a page adds to the picks, and which elements the picks stand for. */
import type { CheerioAPI } from 'cheerio';
import type { FieldRule } from '../../job/field-schema.ts';
import { itemColumn, linkNear, linkSelector, pageColumn, unusedName } from './columns.ts';
import { allElements, type Element, elementsIn, isLink, lineOf, textOf } from './elements.ts';
import { listAround, withList } from './lists.ts';
import { pagingBy } from './next-link.ts';
import type { Column, ColumnKind, Picks, Tool } from './picks.ts';
import { firstIn, pageSelector, select } from './selectors.ts';
import { idSteps, namedSteps, pathFrom, withTag } from './steps.ts';

/** The new picks, or why the click picked nothing. */
export type Pointed = { picks: Picks } | { refusal: string };

const OUTSIDE = 'That lies outside the marked items. Click inside one, or choose “Another list” first.';

const NO_VALUE = 'That shows no text, picture or link. Click something else.';

const hasValue = (element: Element, { rule }: Column): boolean =>
  Boolean(textOf(element) || rule.attribute || rule.as || element.attribs.content || element.attribs.value);

const twinOf = (columns: Column[], { rule }: Column): Column | undefined =>
  columns.find(
    (other) =>
      other.rule.selector === rule.selector &&
      other.rule.attribute === rule.attribute &&
      (other.rule.as === 'url') === (rule.as === 'url'),
  );

function added(picks: Picks, key: ColumnKind, column: Column): Pointed {
  const twin = twinOf(picks[key], column);
  return twin
    ? { refusal: `You have that already, as “${twin.name}”.` }
    : { picks: { ...picks, [key]: [...picks[key], column] } };
}

/** A browser reads this one, and knows none of the extractors' own pseudo-classes. */
function buttonSelector($: CheerioAPI, button: Element): string {
  const steps = [...idSteps(button), ...namedSteps(button)].map((step) => withTag(button, step));
  const own = steps.find((step) => select($, step).length === 1) ?? pageSelector($, button);
  return own.includes(':contains(') ? pathFrom(undefined, button) : own;
}

function pointAtNext($: CheerioAPI, url: string, picks: Picks, element: Element): Pointed {
  const inner = elementsIn(element).filter(isLink);
  const link = lineOf(element).find(isLink) ?? (inner.length === 1 ? inner[0] : undefined);
  if (link) {
    if (picks.each && $(link).closest(picks.each).length > 0)
      return { refusal: 'That link belongs to an item. Click the one that leads to the list’s next page.' };
    const paging = pagingBy($, url, link, picks.each);
    return paging
      ? { picks: { ...picks, paging, more: undefined } }
      : {
          refusal:
            'That number would not lead on from later pages. Click “Next”, an arrow, or the number after the current one.',
        };
  }
  const button = lineOf(element).find(
    ({ name, attribs }) => name === 'button' || name === 'a' || attribs.role === 'button',
  );
  return button
    ? { picks: { ...picks, paging: undefined, more: buttonSelector($, button) } }
    : { refusal: 'That is neither a link nor a button.' };
}

function pointInItem($: CheerioAPI, picks: Picks, tool: 'column' | 'link', element: Element): Pointed {
  const items = select($, picks.each!);
  const item = lineOf(element).find((own) => items.includes(own));
  if (!item) return { refusal: OUTSIDE };
  if (tool === 'column') {
    // What an icon means may be said by an element around it.
    for (const own of [
      element,
      ...lineOf(element, item)
        .slice(1, 3)
        .filter((around) => textOf(around) === ''),
    ]) {
      const column = itemColumn($, items, item, own, [...picks.columns, ...picks.details]);
      if (hasValue(own, column)) return added(picks, 'columns', column);
    }
    return { refusal: NO_VALUE };
  }
  const link = linkNear(element, item);
  return link
    ? { picks: { ...picks, link: linkSelector($, items, item, link) } }
    : { refusal: 'That item has no link.' };
}

/** A region is watched as text, since a price may give way to "Sold out". An empty one gives no record, so what lies around it is taken. */
function regionOf($: CheerioAPI, element: Element, taken: Column[]): Column {
  if (element.name === 'img') return pageColumn(element, pageSelector($, element), taken);
  return {
    name: unusedName('text', taken),
    rule: { selector: pageSelector($, lineOf(element).find(textOf) ?? element) },
  };
}

export function point($: CheerioAPI, url: string, picks: Picks, tool: Tool, element: Element): Pointed {
  if (tool === 'item' || (!picks.each && (tool === 'column' || tool === 'link'))) {
    const each = listAround($, element);
    return each
      ? { picks: withList($, url, picks, each) }
      : { refusal: 'The page does not repeat that. Click one of several things that look alike.' };
  }
  switch (tool) {
    case 'column':
    case 'link':
      return pointInItem($, picks, tool, element);
    case 'next':
      return pointAtNext($, url, picks, element);
    case 'detail': {
      const column = pageColumn(element, pageSelector($, element), [...picks.columns, ...picks.details]);
      return hasValue(element, column) ? added(picks, 'details', column) : { refusal: NO_VALUE };
    }
    case 'region':
      return added(picks, 'regions', regionOf($, element, picks.regions));
    case 'ignored': {
      const watched = picks.regions.flatMap(({ rule }) => (rule.selector ? select($, rule.selector) : []));
      if (watched.some((region) => lineOf(region).includes(element)))
        return { refusal: 'That holds a part that you watch, so no change there would count.' };
      return { picks: { ...picks, ignored: [...new Set([...picks.ignored, pageSelector($, element)])] } };
    }
  }
}

/** The column's rule for the nearest element around its own that shows more. */
export function widened(
  $: CheerioAPI,
  { rule: { selector } }: Column,
  each: string | undefined,
): FieldRule | undefined {
  const items = each ? select($, each) : [];
  const item = items.find((own) => firstIn($, own, selector));
  const element = selector && (item ? firstIn($, item, selector) : select($, selector)[0]);
  const wider = element && lineOf(element, item).find((own) => own.name !== 'html' && textOf(own) !== textOf(element));
  if (!wider) return undefined;
  return item ? itemColumn($, items, item, wider, []).rule : { selector: pageSelector($, wider) };
}

export type View = 'list' | 'detail' | 'watch';

/** By what they were picked as, the places of elements among all of the page's. */
export type Marks = Partial<Record<Tool, number[]>>;

export function marksOf($: CheerioAPI, picks: Picks, view: View): Marks {
  const places = new Map(allElements($).map((element, at) => [element, at]));
  const placesOf = (elements: (Element | undefined)[]): number[] =>
    elements.flatMap((element) => places.get(element!) ?? []);
  const firsts = (selectors: (string | undefined)[]): number[] =>
    placesOf(selectors.map((selector) => (selector ? select($, selector)[0] : undefined)));
  const selectorsOf = (columns: Column[]): (string | undefined)[] => columns.map(({ rule }) => rule.selector);
  if (view === 'detail') return { detail: firsts(selectorsOf(picks.details)) };
  if (view === 'watch') {
    const ignored = picks.ignored.flatMap((selector) => (selector.startsWith('re:') ? [] : select($, selector)));
    return { region: firsts(selectorsOf(picks.regions)), ignored: placesOf(ignored) };
  }
  const items = picks.each ? select($, picks.each) : [];
  const inItems = (selectors: (string | undefined)[]): number[] =>
    placesOf(items.flatMap((item) => selectors.map((selector) => (selector ? firstIn($, item, selector) : undefined))));
  const next = picks.paging && 'next' in picks.paging ? picks.paging.next : picks.more;
  const shown = picks.columns.filter(({ name, isKey }) => name !== 'link' && !isKey);
  return {
    item: placesOf(items),
    column: inItems(selectorsOf(shown)),
    link: inItems([picks.link]),
    next: firsts([next]),
  };
}
