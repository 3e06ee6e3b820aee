import type { PageLayout } from './layout.ts';
import { holds, isSubheading, lineage, type OutlineNode } from './outline.ts';

/** The tiles in which a page shows other products. */
export interface Cards {
  count: number;
  contain(box: OutlineNode): boolean;
}

const DEPTH = 8;

/**
 * A card holds a price but not the page's title. It is one of several like elements that each have a heading, link or
 * picture, or else it is small and its heading links to another page.
 */
export function findCards(page: PageLayout, prices: OutlineNode[]): Cards {
  const hasSubject = counter(page, (box) => isSubheading(box) || box.tag === 'img' || page.settingOf(box).linked);
  const hasLinkedHeading = counter(
    page,
    (box) =>
      box.tag === 'a' &&
      page.settingOf(box).linked &&
      (isHeading(box.parent) || isHeading(page.boxes[box.index + 1], box)),
  );
  const cards = new Set<OutlineNode>();
  const kinds = new Map<string, Set<OutlineNode>>();
  for (const price of prices) {
    for (const box of lineage(price, DEPTH)) {
      if (page.title && holds(box, page.title)) break;
      if (!hasSubject(box)) continue;
      if (box.end - box.start < 300 && hasLinkedHeading(box)) cards.add(box);
      const kind = [box.parent?.index, shapeOf(box), shapeOf(price)].join(' ');
      kinds.set(kind, (kinds.get(kind) ?? new Set<OutlineNode>()).add(box));
    }
  }
  for (const alike of kinds.values()) if (alike.size > 1) alike.forEach((box) => cards.add(box));
  const cardOf = (box: OutlineNode) => lineage(box, DEPTH).find((outer) => cards.has(outer));
  return { count: new Set(prices.map(cardOf).filter(Boolean)).size, contain: (box) => cardOf(box) !== undefined };
}

function isHeading(box: OutlineNode | undefined, parent = box?.parent): boolean {
  return box !== undefined && box.parent === parent && isSubheading(box);
}

function shapeOf({ tag, attributes }: OutlineNode): string {
  return `${tag}.${attributes.class?.slice(0, 40).trim().split(' ', 1)[0]}`;
}

/** Answers "does this element hold one that passes the test?" in constant time. */
function counter(page: PageLayout, test: (box: OutlineNode) => boolean): (box: OutlineNode) => boolean {
  const before = new Int32Array(page.boxes.length + 1);
  for (const box of page.boxes) before[box.index + 1] = before[box.index]! + (test(box) ? 1 : 0);
  return (box) => before[box.last + 1] !== before[box.index];
}
