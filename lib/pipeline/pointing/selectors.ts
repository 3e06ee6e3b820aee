/** Chooses selectors. Each candidate is tried with the extractors' own engine, and the first that holds is taken. */
import type { CheerioAPI } from 'cheerio';
import {
  childrenOf,
  classesOf,
  type Element,
  elementsIn,
  isStruck,
  lineOf,
  overlap,
  parentOf,
  textOf,
} from './elements.ts';
import { isStable } from './names.ts';
import {
  elementBefore,
  idSteps,
  innerLabelOf,
  labelOf,
  looksSteps,
  namedSteps,
  pathFrom,
  placeStep,
  tagOf,
  tellingTag,
  withTag,
} from './steps.ts';

const [MOST_ANCHORS, MOST_SAMPLES] = [6, 60];
const NOT_STRUCK = ':not(del, s, strike, del *, s *, strike *)';

export const select = ($: CheerioAPI, selector: string): Element[] => $.root().find(selector).toArray();

export const firstIn = ($: CheerioAPI, item: Element, selector: string | undefined): Element | undefined =>
  selector ? $(item).find(selector)[0] : item;

/** The nearest ancestors that have a name, each with that name. */
export const anchorsOf = (element: Element, end?: Element): [Element, string][] =>
  lineOf(element, end)
    .slice(1)
    .filter(({ name }) => name !== 'body' && name !== 'html')
    .flatMap((ancestor) =>
      [...idSteps(ancestor), ...namedSteps(ancestor).slice(0, 2), ...tellingTag(ancestor)].map(
        (step): [Element, string] => [ancestor, step],
      ),
    );

/** From the nearest ancestor that a name alone finds, or else from the top. */
function placeInPage($: CheerioAPI, element: Element): string {
  const anchor = anchorsOf(element).find(([, step]) => select($, step).length === 1);
  if (anchor) return `${anchor[1]} > ${pathFrom(anchor[0], element)}`;
  return pathFrom(
    lineOf(element).find(({ name }) => name === 'html' && element.name !== 'html'),
    element,
  );
}

function* itemCandidates($: CheerioAPI, items: Element[]): Generator<string> {
  const [first] = items as [Element];
  const holds = (step: string): boolean => $(items).filter(step).length === items.length;
  const named = namedSteps(first)
    .filter(holds)
    .map((step) => withTag(first, step));
  yield* named;
  const own = [...named.slice(0, 2), tagOf(first)];
  const anchors = anchorsOf(first)
    .filter(([, step]) => holds(`${step} *`))
    .slice(0, MOST_ANCHORS);
  const ways = anchors.map(([ancestor, step]) =>
    ancestor === parentOf(first) ? `${step} > ` : `${step} > ${pathFrom(ancestor, parentOf(first)!, tagOf)} > `,
  );
  for (const step of named.slice(0, 2)) for (const [, anchor] of anchors) yield `${anchor} ${step}`;
  if (first.name === 'article') yield 'article';
  // What an item holds tells it from a heading or an advertisement beside it.
  const inner = elementsIn(first).slice(0, 40);
  const parts = [
    ...new Set([...inner.flatMap(namedSteps), ...inner.flatMap(tellingTag), ...(first.name === 'tr' ? ['td'] : [])]),
  ]
    .slice(0, 20)
    .map((step) => `:has(${step})`)
    .filter(holds)
    .slice(0, 3);
  const short = ways.filter((way) => way.split(' > ').length <= 4);
  const looks = looksSteps(first).filter(holds);
  for (const way of short) for (const step of own) yield way + step;
  for (const step of childrenOf(first).slice(0, 3).flatMap(namedSteps).slice(0, 4)) yield `${own[0]!}:has(> ${step})`;
  for (const way of short.slice(0, 3)) for (const part of parts) yield way + own[0]! + part;
  for (const way of [...short.slice(0, 3), '']) for (const step of looks) yield way + step;
  for (const step of looksSteps(parentOf(first) ?? first))
    for (const part of ['', ...parts]) yield `${step} > ${own[0]!}${part}`;
  for (const way of ways.slice(0, 3)) for (const part of ['', ...parts]) yield way + own[0]! + part;
  const holder = lineOf(first)
    .slice(1)
    .find((ancestor) => items.every((item) => lineOf(item).includes(ancestor)));
  if (!holder) return yield tagOf(first);
  const places = [...looksSteps(holder), placeInPage($, holder)].map(
    (place) => `${place} > ${pathFrom(holder, first, tagOf)}`,
  );
  const byTags = pathFrom(
    lineOf(first).find(({ name }) => name === 'html'),
    first,
    tagOf,
  );
  for (const place of [...places.slice(0, -1), byTags, places.at(-1)!])
    for (const part of ['', ...parts]) yield place + part;
}

/** A selector for all the items, and for as little else as can be. An element that says nothing makes no row, so it may match. */
export function itemSelector($: CheerioAPI, items: Element[]): string | undefined {
  const wanted = new Set(items);
  const ofTag = $.root().find(tagOf(items[0]!));
  const isOther = (element: Element): boolean => !wanted.has(element) && textOf(element) !== '';
  let best: { selector: string; others: number } | undefined;
  for (const selector of itemCandidates($, items)) {
    const found = ofTag.filter(selector).toArray();
    if (found.filter((element) => wanted.has(element)).length < items.length) continue;
    const others = found.filter(isOther).length;
    if (others === 0) return selector;
    if (others < (best?.others ?? Infinity)) best = { selector, others };
  }
  return best?.selector;
}

const labelSelectors = (element: Element, headings: boolean): string[] =>
  [labelOf(element, headings), innerLabelOf(element)].flatMap((label) => label?.selector ?? []);

function* pageCandidates(element: Element): Generator<string> {
  const named = namedSteps(element);
  const labelled = labelSelectors(element, true);
  yield* [...idSteps(element), ...named, ...named.map((step) => withTag(element, step))];
  if (['h1', 'main', 'article'].includes(element.name)) yield element.name;
  yield* labelled;
  const anchors = anchorsOf(element).slice(0, 2 * MOST_ANCHORS);
  for (const step of [...named, ...labelled, ...tellingTag(element)])
    for (const [, anchor] of anchors) yield `${anchor} ${step}`;
  for (const step of named) yield step + NOT_STRUCK;
  for (const [ancestor, anchor] of anchors.slice(0, 3)) yield `${anchor} > ${pathFrom(ancestor, element, tagOf)}`;
  yield* tellingTag(element);
  const before = elementBefore(element);
  for (const step of before ? [...idSteps(before), ...namedSteps(before), ...tellingTag(before)] : [])
    yield `${step} + ${tagOf(element)}`;
}

/** A selector for this element and no other. */
export function pageSelector($: CheerioAPI, element: Element): string {
  for (const selector of pageCandidates(element)) {
    const found = select($, selector);
    if (found.length === 1 && found[0] === element) return selector;
  }
  return placeInPage($, element);
}

interface Traits {
  classes: Set<string>;
  parentClasses: Set<string>;
  path: string;
  isStruck: boolean;
  label: string | undefined;
  hasDigits: boolean;
}

/** Generated names are of use here: within one page they show which elements are of one kind. */
function traitsOf(element: Element, item: Element): Traits {
  const line = lineOf(element, item);
  return {
    classes: new Set([...classesOf(element), ...namedSteps(element)]),
    parentClasses: new Set(line[1] ? classesOf(line[1]) : []),
    path: line.map(({ name }) => name).join(),
    isStruck: line.some(isStruck),
    label: (labelOf(element, false) ?? innerLabelOf(element))?.text,
    hasDigits: /\d/.test(textOf(element)),
  };
}

/** With 0, two elements are different things. */
function likeness(a: Traits, b: Traits): number {
  const [classes, parents] = [overlap(a.classes, b.classes), overlap(a.parentClasses, b.parentClasses)];
  const isOtherLabel = a.label !== undefined && b.label !== undefined && a.label !== b.label;
  if (a.isStruck !== b.isStruck || isOtherLabel || classes === 0) return 0;
  return (
    3 * classes +
    parents +
    Number(a.path === b.path) +
    Number(a.label === b.label) +
    0.1 * Number(a.hasDigits === b.hasDigits)
  );
}

function* fieldCandidates(element: Element, item: Element, rivals: Element[]): Generator<string> {
  const [named, tag] = [namedSteps(element), tagOf(element)];
  const own = [...named, ...named.map((step) => withTag(element, step)), ...tellingTag(element)];
  const anchors = anchorsOf(element, item)
    .filter(([, step]) => !step.startsWith('#'))
    .slice(0, MOST_ANCHORS);
  // An item's first link is often another in the next item, so a link goes by what it lies in.
  const anchored = [...own, tag].flatMap((step) => anchors.map(([, anchor]) => `${anchor} ${step}`));
  const plain = element.name === 'a' ? [...named, ...anchored, ...own] : [...own, ...anchored];
  const label = labelOf(element, false);
  if (label && named.length === 0 && /^(?:dt|th):/.test(label.selector)) yield label.selector;
  yield* plain;
  yield* labelSelectors(element, false);
  const others = [...new Set(rivals.flatMap(classesOf))].filter(
    (name) => isStable(name) && !classesOf(element).includes(name),
  );
  for (const step of plain.slice(0, 4))
    yield* [step + NOT_STRUCK, ...others.slice(0, 6).map((name) => `${step}:not(.${name})`)];
  const variants = classesOf(element)
    .filter(isStable)
    .map((name) => `${tag}.${name}`);
  const path = `:scope > ${pathFrom(item, element, tagOf)}`;
  yield* [...looksSteps(element), tag, path, ...variants];
  if (!('class' in element.attribs)) yield `${path}:not([class])`;
  const before = elementBefore(element);
  if (element.name !== 'td')
    for (const step of before ? [...namedSteps(before), ...tellingTag(before)] : []) yield `${step} + ${tag}`;
  for (const [ancestor, anchor] of anchors) yield `${anchor} > ${pathFrom(ancestor, element)}`;
  yield `:scope > ${pathFrom(item, element)}`;
  const fromEnd = (step: Element): string => {
    const same = step.parent!.children.filter((node) => 'name' in node && node.name === step.name);
    return same.length === 1 ? tagOf(step) : `${tagOf(step)}:nth-last-of-type(${same.length - same.indexOf(step)})`;
  };
  yield `:scope > ${pathFrom(item, element, fromEnd)}`;
  yield `:scope > ${pathFrom(item, element, (step) => (step === element ? fromEnd(step) : placeStep(step)))}`;
  // What is alone of its tag here may have fellows in another item.
  for (const end of [':last-of-type', ':first-of-type']) {
    yield path + end;
    yield `:scope > ${pathFrom(item, element, (step) => tagOf(step) + end)}`;
  }
}

/**
 * A selector, within an item, for the element and for its like in the other items. A wrong value is worse than none, so
 * one that finds something else in an item that lacks the field loses to one that finds nothing there.
 */
export function fieldSelector($: CheerioAPI, items: Element[], item: Element, element: Element): string {
  const traits = traitsOf(element, item);
  const every = Math.ceil(items.length / MOST_SAMPLES);
  const samples = items
    .filter((other, at) => other !== item && at % every === 0)
    .map((other) => {
      const scores = new Map(
        elementsIn(other).flatMap((inner) =>
          inner.name === element.name ? [[inner, likeness(traits, traitsOf(inner, other))] as const] : [],
        ),
      );
      return { other, scores, best: Math.max(0, ...scores.values()) };
    });
  const rivals = samples.flatMap(({ scores, best }) =>
    [...scores].flatMap(([inner, score]) => (score < best || score === 0 ? inner : [])),
  );
  const [name] = namedSteps(element);
  const most = samples.filter(({ best }) => best > 0).length;
  let chosen = { selector: `:scope > ${pathFrom(item, element)}`, score: -Infinity };
  for (const selector of new Set(fieldCandidates(element, item, name ? $(rivals).filter(name).toArray() : rivals))) {
    if (firstIn($, item, selector) !== element) continue;
    let score = 0;
    for (const { other, scores, best } of samples) {
      const found = firstIn($, other, selector);
      // An element of another tag that has the same name is the same field, as a title that is no link.
      const own = found && (scores.get(found) ?? (best === 0 ? likeness(traits, traitsOf(found, other)) : 0));
      if (own !== undefined) score += own > 0 && own >= best - 0.05 ? 1 : own > 0 && own >= best - 0.2 ? 0.5 : -3;
    }
    if (score > chosen.score) chosen = { selector, score };
    if (score >= most) break;
  }
  return chosen.selector;
}
