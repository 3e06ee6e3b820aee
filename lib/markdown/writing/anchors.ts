/** Finds the ids by which a link leads to a heading or a term. It reads the page's own tree, since permalinks are cut. */
import type { BlockContent } from 'mdast';
import { type Element, findElement, isBlock, isElement, isHeading, type PageIndex, parentOf } from '../elements.ts';

/** Marks the first of an element's blocks with its anchor. */
export type MarkAnchor = (element: Element, blocks: BlockContent[]) => void;

const MOST_WRAPPERS = 5;
const MOST_NEIGHBOURS = 8;
const LONGEST_ID = 300;

const hasText = (node: Element['children'][number]): boolean =>
  node.nodeType === 3 ? /\S/.test(node.data) : isElement(node) && node.children.some(hasText);

function anchorOf(element: Element, byId: PageIndex['byId']): string | undefined {
  /** An id that an earlier element has too leads there. */
  const idOf = (holder: Element | undefined): string | undefined =>
    [holder?.attribs.id, holder?.attribs.name].find((id) => id && id.length <= LONGEST_ID && byId.get(id) === holder);
  const own = idOf(element) ?? idOf(findElement(element, (inner) => idOf(inner) !== undefined));
  if (own) return own;
  // Otherwise an empty element just before it has the id, or a section that it opens.
  let outer = element;
  for (let wrappers = 0; wrappers < MOST_WRAPPERS; wrappers++) {
    let [marker, count]: [string | undefined, number] = [undefined, 0];
    for (let node = outer.prev; node; node = node.prev) {
      const isSideLink = isElement(node) && node.name === 'a' && node.attribs.href !== undefined;
      if (++count > MOST_NEIGHBOURS || (hasText(node) && !isSideLink)) return marker;
      if (isElement(node) && (!isBlock(node.name) || node.children.length === 0)) marker ??= idOf(node);
    }
    const parent = parentOf(outer);
    if (!isHeading(element.name) || !parent || /^(?:body|main)$/.test(parent.name)) return marker;
    const found = (parent.name === 'section' ? idOf(parent) : undefined) ?? marker ?? idOf(parent);
    if (found) return found;
    outer = parent;
  }
  return undefined;
}

/** A heading without an anchor of its own is reached by that of the heading which it stands under. */
export function anchorMarker(byId: PageIndex['byId']): MarkAnchor {
  let path: { depth: number; anchor: string }[] = [];
  return (element, blocks) => {
    const [first] = blocks;
    if (!first) return;
    let anchor = anchorOf(element, byId);
    if (first.type === 'heading') {
      path = path.filter(({ depth }) => depth < first.depth);
      anchor ??= path.at(-1)?.anchor ?? '';
      path.push({ depth: first.depth, anchor });
    }
    if (anchor !== undefined) first.data = { anchor };
  };
}
