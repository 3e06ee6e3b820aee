/** A light view of the elements that a reader can see. Clutter is cut from this, since the page's tree is shared. */
import { parseHtml } from '../document/tree.ts';
import {
  type ChildNode,
  type Element,
  isBlock,
  isElement,
  keepsLineBreaks,
  type PageIndex,
  tagOf,
} from './elements.ts';
import { iconName, iconSign, isBlank } from './content/icons.ts';
import { isUndisplayed, isUnseen, streamedInto } from './content/unseen.ts';
import { codeIn } from './writing/code.ts';
import { type Formula, formulaIn } from './writing/formulas.ts';

export interface Box {
  element: Element;
  tag: string;
  parent?: Box;
  children: (Box | string)[];
  /** A code block or a formula has no children, so no rule can cut into it. */
  code?: string;
  formula?: Formula;
  /** A style shows the line breaks of its text. */
  keepsLines: boolean;
  /** What `namesOf` has worked out. */
  names?: string;
  /** The same for each `class` attribute. All the boxes of a page share it. */
  namesByClass: Map<string, string>;
  /** Its size in letters: all of them, those in links, and those in running text or code. */
  letters: number;
  linked: number;
  prose: number;
  /** The running text that is not in a block of its own below this one. */
  ownProse: number;
}

type Test = (box: Box) => boolean;

/** Shorter runs of text are as likely to be labels, dates or menus. */
const SHORTEST_PROSE = 45;

export const isBox = (child: Box | string): child is Box => typeof child !== 'string';
export const linkShare = ({ letters, linked }: Box): number => (letters > 0 ? linked / letters : 0);
export const isLink = ({ tag, element }: Box): boolean => tag === 'a' && element.attribs.href !== undefined;

/** A Chinese, Japanese or Korean sign says about as much as three letters. */
export function lettersIn(text: string): number {
  let letters = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code > 0x3000) letters += code >= 0x3040 && code <= 0xd7af ? 3 : 1;
    else if (code > 0x20 && code !== 0xa0 && (code < 0x2000 || code > 0x200b)) letters++;
  }
  return letters;
}

export const isImage = ({ tag }: Box): boolean => tag === 'img' || tag === 'amp-img';
export const isCell = ({ tag }: Box): boolean => tag === 'td' || tag === 'th';

/** A raised mark only remarks on a value. */
function showsValue(child: Box | string): boolean {
  if (!isBox(child)) return !isBlank(child);
  if (child.formula || /^(?:img|amp-img|pre|table)$/.test(child.tag) || isCell(child)) return true;
  return child.tag !== 'sup' && child.children.some(showsValue);
}

type ReadIcon = (element: Element, index: PageIndex) => string | undefined;

export function buildBoxes(root: Element, index: PageIndex, excluded: ReadonlySet<unknown>): Box {
  const placed = new Set<Element>();
  const namesByClass = new Map<string, string>();
  let isInFrame = false;

  /** A frame's own frames are left out, so that no text is parsed again and again. */
  function fillFromFrame(box: Box, html: string): void {
    isInFrame = true;
    box.children.push(boxOf({ ...parseHtml(html)('body')[0]!, name: 'div' } as Element, box));
    isInFrame = false;
  }

  function fill(box: Box, nodes: ChildNode[], readIcon?: ReadIcon): void {
    let isFallback = false;
    for (const node of nodes) {
      if (node.nodeType === 8 && node.data === '/$') isFallback = false;
      if (isFallback) continue;
      if (node.nodeType === 3) box.children.push(node.data);
      if (!isElement(node) || excluded.has(node)) continue;
      const streamed = streamedInto(node, index);
      if (streamed && !placed.has(streamed)) {
        placed.add(streamed);
        fill(box, streamed.children);
        isFallback = node.attribs.id!.includes('B:');
        continue;
      }
      const framed = node.name === 'iframe' && !isInFrame && !isUndisplayed(node) && node.attribs.srcdoc;
      if (framed) fillFromFrame(box, framed);
      const icon = readIcon?.(node, index);
      const formula = formulaIn(node);
      if (icon) box.children.push(` ${icon} `);
      else if (formula || !isUnseen(node, index)) box.children.push(boxOf(node, box, formula, readIcon));
    }
  }

  /** A cell that shows no text is read again, for the names of its icons or else for their signs. */
  function fillWithIcons(cell: Box): void {
    for (const readIcon of [iconName, iconSign]) {
      if (cell.children.some(showsValue)) return;
      cell.children = [];
      fill(cell, cell.element.children, readIcon);
    }
    const own = cell.children.some(showsValue) ? undefined : iconName(cell.element, index);
    if (own) cell.children.unshift(own);
  }

  function boxOf(element: Element, parent?: Box, formula?: Formula, readIcon?: ReadIcon): Box {
    const code = formula ? undefined : codeIn(element, excluded);
    const tag = code === undefined ? tagOf(element) : 'pre';
    const box: Box = {
      element,
      tag,
      parent,
      children: [],
      code,
      formula,
      keepsLines: keepsLineBreaks(element) ?? parent?.keepsLines ?? false,
      names: undefined,
      namesByClass,
      letters: 0,
      linked: 0,
      prose: 0,
      ownProse: 0,
    };
    if (code === undefined && !formula) fill(box, element.children, readIcon);
    if (isCell(box)) fillWithIcons(box);
    return box;
  }

  const box = boxOf(root);
  measure(box);
  return box;
}

/** Works out the sizes of a box and of all below it. Returns the text that it adds to its parent's line. */
export function measure(box: Box): { letters: number; linked: number } {
  const line = { letters: lettersIn(box.code ?? box.formula?.tex ?? ''), linked: 0 };
  box.letters = line.letters;
  box.linked = box.prose = box.ownProse = 0;
  for (const child of box.children) {
    if (isBox(child)) {
      const added = measure(child);
      line.letters += added.letters;
      line.linked += added.linked;
      box.letters += child.letters;
      box.linked += child.linked;
      box.prose += child.prose;
    } else {
      const letters = lettersIn(child);
      line.letters += letters;
      box.letters += letters;
    }
  }
  if (isLink(box)) {
    box.linked = box.letters;
    box.prose = 0;
    line.linked = line.letters;
  }
  if (!isBlock(box.tag) && box.parent) return line;
  const unlinked = line.letters - line.linked;
  if (box.code !== undefined || (unlinked >= SHORTEST_PROSE && unlinked >= line.linked / 2)) box.ownProse = unlinked;
  box.prose += box.ownProse;
  return { letters: 0, linked: 0 };
}

/** The boxes below one that pass a test, in the page's order. `enters` says which are looked into. */
export function findBoxes(within: Box, test: Test, enters?: Test): Box[] {
  const found: Box[] = [];
  collect(within, test, enters, found);
  return found;
}

function collect(within: Box, test: Test, enters: Test | undefined, found: Box[]): void {
  for (const box of within.children) {
    if (typeof box === 'string') continue;
    if (test(box)) found.push(box);
    if (!enters || enters(box)) collect(box, test, enters, found);
  }
}

export function holds(within: Box, test: Test): boolean {
  for (const box of within.children) if (typeof box !== 'string' && (test(box) || holds(box, test))) return true;
  return false;
}

export function closest(box: Box | undefined, test: (box: Box) => boolean): Box | undefined {
  while (box && !test(box)) box = box.parent;
  return box;
}

/** Removes the outermost boxes that pass a test. The test sees the sizes as they were before. */
export function cutBoxes(within: Box, test: (box: Box) => boolean): void {
  const visit = (box: Box): void => {
    // A block that is cut still parts the words on its two sides.
    box.children = box.children.map((child) => (isBox(child) && test(child) ? (isBlock(child.tag) ? ' ' : '') : child));
    for (const child of box.children) if (isBox(child)) visit(child);
  };
  visit(within);
  measure(within);
}

export function textOf(box: Box | string): string {
  if (!isBox(box)) return box;
  const text = box.code ?? box.formula?.tex ?? box.children.map(textOf).join('');
  return isBlock(box.tag) || box.tag === 'br' ? ` ${text} ` : text;
}
