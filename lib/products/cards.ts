import type { PageLayout } from './layout.ts';
import { holds, isSubheading, lineage, type OutlineNode } from './outline.ts';
import { findSubstitutes } from './substitutes.ts';

/** The tiles in which a page shows other products. */
export interface Cards {
  count: number;
  /** One of them is offered in place of the page's own product. */
  hasSubstitute: boolean;
  contain(box: OutlineNode): boolean;
}

/** Levels above a price. Past the first, a list of the product's own formats looks the same, but has no pictures. */
const [PLAIN_DEPTH, DEPTH] = [8, 12];

/**
 * A card holds a price but not the page's title. It is one of several like elements that each have a heading, link or
 * picture before the price, or it is small and its heading links to another page, or it is a substitute.
 */
export function findCards(page: PageLayout, prices: OutlineNode[], address: URL | undefined): Cards {
  const substitutes = findSubstitutes(page, prices, address);
  const hasSubject = counter(page, (box) => isSubheading(box) || box.tag === 'img' || page.settingOf(box).linked);
  const hasLinkedHeading = counter(
    page,
    (box) =>
      box.tag === 'a' &&
      page.settingOf(box).linked &&
      (isHeading(box.parent) || isHeading(page.boxes[box.index + 1], box)),
  );
  const hasPicture = counter(page, ({ tag }) => tag === 'img');
  const cards = new Set(substitutes);
  const kinds = new Map<string, Set<OutlineNode>>();
  for (const price of prices) {
    for (const [depth, box] of lineage(price, DEPTH).entries()) {
      if (page.title && holds(box, page.title)) break;
      if (!(depth < PLAIN_DEPTH ? hasSubject : hasPicture)(box, price)) continue;
      if (box.end - box.start < 300 && hasLinkedHeading(box)) cards.add(box);
      const kind = [box.parent?.index, shapeOf(box), shapeOf(price)].join(' ');
      kinds.set(kind, (kinds.get(kind) ?? new Set<OutlineNode>()).add(box));
    }
  }
  for (const alike of kinds.values()) if (alike.size > 1) alike.forEach((box) => cards.add(box));
  const cardOf = (box: OutlineNode) => lineage(box, DEPTH).find((outer) => cards.has(outer));
  return {
    count: new Set(prices.map(cardOf).filter(Boolean)).size,
    hasSubstitute: substitutes.length > 0,
    contain: (box) => cardOf(box) !== undefined,
  };
}

function isHeading(box: OutlineNode | undefined, parent = box?.parent): boolean {
  return box !== undefined && box.parent === parent && isSubheading(box);
}

function shapeOf({ tag, attributes }: OutlineNode): string {
  return `${tag}.${attributes.class?.slice(0, 40).trim().split(' ', 1)[0]}`;
}

/** Answers "does this element hold one that passes the test, up to the end of that other?" in constant time. */
function counter(page: PageLayout, test: (box: OutlineNode) => boolean) {
  let counts: Int32Array | undefined;
  function count(): Int32Array {
    const before = new Int32Array(page.boxes.length + 1);
    for (const box of page.boxes) before[box.index + 1] = before[box.index]! + (test(box) ? 1 : 0);
    return before;
  }
  return (box: OutlineNode, until = box): boolean => (counts ??= count())[until.last + 1] !== counts[box.index];
}
