/** Finds the elements that a page repeats, and judges how much each group looks like the list that the page is for. */
import type { CheerioAPI } from 'cheerio';
import {
  allElements,
  childrenOf,
  classesOf,
  type Element,
  isHeading,
  isLink,
  isUnshown,
  overlap,
  ownTextOf,
  parentOf,
  siblingsOf,
} from './elements.ts';
import { namesOf } from './steps.ts';

export interface Group {
  items: Element[];
  score: number;
  /** It lies in a menu, a footer or the like. */
  isAround: boolean;
}

interface Content {
  characters: number;
  /** Pieces of text. */
  texts: number;
  /** The first link's address. */
  link?: string;
  links: number;
  hasImage: boolean;
  hasHeading: boolean;
  hasPrice: boolean;
  /** The kinds of element within it. */
  shape: Set<string>;
  /** Less than 1 in a menu, a footer or the like. */
  weight: number;
}

const [LARGEST_SHAPE, MOST_KINDS, ALIKE] = [40, 30, 0.4];
const IN_A_MENU = 0.04;
const PRICE = /\p{Sc}\s?\d|\d\s?(?:\p{Sc}|kr\b|zł|Kč|USD|EUR|GBP|CHF)/u;
const AROUND_TAGS = /^(?:nav|footer|aside|dialog|\w*menu)$/;
const AROUND_ROLES = /^(?:navigation|banner|contentinfo|complementary|menu|menubar|dialog|tablist)$/;
const AROUND_NAMES =
  /(?:^|[-_])(?:(?:mega|sub)?menu|nav|navbar|navigation|footer|sidebar|breadcrumbs?|pagination|filters?|facets?|cookies?|consent|modal|drawer|dropdown)(?:$|[-_])/i;
const SECONDARY_NAMES = /related|recommend|trending|popular|carousel|slider|swiper|slick|faq|accordion|testimonial/i;

function weightOf(element: Element, share: number): number {
  const { name, attribs } = element;
  if (AROUND_TAGS.test(name) || AROUND_ROLES.test(attribs.role ?? '')) return IN_A_MENU;
  // A wrapper of the whole page may be named for what it also holds, as in `sidebar-left`.
  if (share > 0.6 || name === 'body' || name === 'main') return 1;
  if (name === 'header') return IN_A_MENU;
  const names = [...classesOf(element), attribs.id ?? '']
    .filter((word) => !/^(?:has|with|no)[-_]|[:[]/.test(word))
    .map((word) => word.replace(/([a-z])([A-Z])/g, '$1-$2'));
  if (names.some((word) => AROUND_NAMES.test(word))) return 0.15;
  return attribs['aria-hidden'] === 'true' || names.some((word) => SECONDARY_NAMES.test(word)) ? 0.5 : 1;
}

/** Of the elements that a reader can see, in the order of the page. */
function contentsOf($: CheerioAPI): Map<Element, Content> {
  const contents = new Map<Element, Content>();
  for (const element of allElements($)) {
    const parent = parentOf(element);
    if (isUnshown(element) || (parent && !contents.has(parent))) continue;
    const text = ownTextOf(element);
    const link = isLink(element) ? element.attribs.href : undefined;
    contents.set(element, {
      characters: text.length,
      texts: Number(text.length > 1),
      link,
      links: Number(link !== undefined),
      hasImage: element.name === 'img',
      hasHeading: isHeading(element),
      hasPrice: text.length < 40 && (PRICE.test(text) || /^\p{Sc}$/u.test(text)),
      shape: new Set(),
      weight: 1,
    });
  }
  let total = 1;
  for (const [element, own] of [...contents].reverse()) {
    total = Math.max(total, own.characters);
    for (const child of childrenOf(element)) {
      const inner = contents.get(child);
      if (!inner) continue;
      own.characters += inner.characters;
      own.texts += inner.texts;
      own.links += inner.links;
      own.link ??= inner.link;
      own.hasImage ||= inner.hasImage;
      own.hasHeading ||= inner.hasHeading;
      own.hasPrice ||= inner.hasPrice;
      for (const kind of [`${child.name}.${classesOf(child)[0]?.replace(/\d+/g, '') ?? ''}`, ...inner.shape])
        if (own.shape.size < LARGEST_SHAPE) own.shape.add(kind);
    }
  }
  for (const [element, own] of contents) {
    const around = contents.get(parentOf(element)!)?.weight ?? 1;
    own.weight = Math.min(element.name === 'main' ? 1 : around, weightOf(element, own.characters / total));
  }
  return contents;
}

function scoreOf(items: Content[], element: Element): number {
  const distinctLinks = new Set(items.flatMap(({ link }) => link ?? [])).size / items.length;
  const worth = ({ characters, texts, links, hasImage, hasHeading, hasPrice, weight }: Content): number =>
    weight *
    Math.sqrt(Math.min(characters, 200)) *
    (texts > 1 ? 1 : 0.4) *
    // Many links, or little else, make it a menu or a section that holds a list.
    (links > 12 ? 0.4 : 1) *
    (links > 3 && texts < links * 1.3 && !hasPrice ? 0.4 : 1) *
    (1 + 0.5 * Number(hasImage) + 0.5 * Number(hasHeading) + Number(hasPrice));
  const isProse =
    (element.name === 'p' && !element.attribs.class) || isHeading(element) || parentOf(element)?.name === 'p';
  const sum = items.reduce((all, item) => all + worth(item), 0);
  return (sum / items.length ** 0.2) * (0.35 + distinctLinks) * (isProse ? 0.4 : 1) * (items.length < 3 ? 0.4 : 1);
}

const isHeadRow = (element: Element): boolean =>
  element.name === 'tr' && childrenOf(element).every(({ name }) => name === 'th');

/** Adds the siblings that are items of another make, such as one without a picture. */
function withSiblings(members: Element[], hasContent: (element: Element) => boolean): Set<Element> {
  const [first] = members as [Element];
  const shared = classesOf(first).filter((name) => members.every((member) => classesOf(member).includes(name)));
  const [name] = namesOf(first).filter((own) => shared.includes(own));
  const belongs = (other: Element): boolean =>
    other.name === first.name &&
    hasContent(other) &&
    (name
      ? classesOf(other).includes(name)
      : first.name === 'tr'
        ? childrenOf(other).length === childrenOf(first).length
        : ['li', 'article'].includes(first.name) ||
          (shared.length > 0 && shared.every((own) => classesOf(other).includes(own))));
  const oneEach = new Map(members.map((member) => [member.parent, member]));
  return new Set([...members, ...[...oneEach.values()].flatMap(siblingsOf).filter(belongs)]);
}

/** The best first. Items are alike within, and lie in places that are alike. */
export function groupsIn($: CheerioAPI): Group[] {
  const contents = contentsOf($);
  const order = new Map([...contents.keys()].map((element, at) => [element, at]));
  const hasContent = (element: Element): boolean => (contents.get(element)?.characters ?? 0) > 0 && !isHeadRow(element);
  const [places, placeOf] = [new Map<string, number>(), new Map<Element | undefined, number>()];
  const kinds = new Map<string, Element[][]>();
  for (const [element, { shape }] of contents) {
    const place = `${placeOf.get(parentOf(element))} ${element.name}`;
    const named = `${place}.${namesOf(element)[0] ?? ''}`;
    placeOf.set(element, places.get(named) ?? places.set(named, places.size).get(named)!);
    if (!hasContent(element) || (['td', 'th'].includes(element.name) && shape.size < 3)) continue;
    const known = kinds.get(place) ?? kinds.set(place, []).get(place)!;
    const classes = new Set(classesOf(element));
    const kind = known.find(([first]) => {
      const sameClasses = overlap(classes, new Set(classesOf(first!)));
      const sameShape = overlap(shape, contents.get(first!)!.shape);
      return sameClasses > 0 ? sameShape >= ALIKE : sameShape >= 0.6 && shape.size > 1;
    });
    if (kind) kind.push(element);
    else if (known.length < MOST_KINDS) known.push([element]);
  }
  const groups = [...kinds.values()].flat().flatMap((members): Group[] => {
    // Elements that each have a parent to themselves are parts of items.
    if (new Set(members.map(({ parent }) => parent)).size === members.length) return [];
    const items = [...withSiblings(members, hasContent)].sort((a, b) => order.get(a)! - order.get(b)!);
    const own = items.map((item) => contents.get(item)!);
    return [{ items, score: scoreOf(own, items[0]!), isAround: own.every(({ weight }) => weight === IN_A_MENU) }];
  });
  return groups.sort((a, b) => b.score - a.score);
}
