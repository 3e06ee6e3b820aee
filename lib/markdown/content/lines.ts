/** A page as the scorer sees it: lines of text, each in a block that knows what stands around it. */
import { type Box, isBox, isImage, isLink, lettersIn } from '../boxes.ts';
import { classOf, isBlock, setOf } from '../elements.ts';
import { isBesideStory, isCaption, isClutterByTag, isComments } from './clutter.ts';

/** What a block can be within. Each is a bit of `Block.within`. */
export const SURROUNDINGS = [
  ...'main article section nav header footer aside form figure blockquote table li dl details a'.split(' '),
  ...'clutter clutterTag comments declaredBody scope story caption beside'.split(' '),
];
const BITS = new Map(SURROUNDINGS.map((name, at) => [name, 1 << at]));

const bitIf = (name: string, isSo: boolean): number => (isSo ? BITS.get(name)! : 0);
const STYLES = setOf('b strong i em small');

const LONGEST_CAPTION = 600;

export interface Block {
  box: Box;
  parent?: Block;
  within: number;
  depth: number;
  /** The same for blocks that have the same tags and classes above them. */
  path: number;
  /** Its lines are those from `start` up to `end`. */
  start: number;
  end: number;
  images: number;
}

/** The text between the edges of two blocks. */
export interface Line {
  block: Block;
  text: string;
  /** Where its text lies: a box, and the places among that box's children. */
  pieces: [Box, number][];
  letters: number;
  linked: number;
  /** Its letters that are bold, in italics, and in what the rules take for clutter. */
  bold: number;
  italic: number;
  clutter: number;
  links: Box[];
}

export const isWithin = ({ block }: Line, name: string): boolean => (block.within & BITS.get(name)!) !== 0;

function hashOf(text: string, seed: number): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 32) break;
    if (code > 57) hash = (Math.imul(hash, 31) + code) | 0;
  }
  return hash;
}

/** What the rules have found: the content that the page declares, its longest run of paragraphs, and its clutter. */
export interface Findings {
  scope: Box;
  story: Box;
  clutter: ReadonlySet<Box>;
}

export function linesOf(page: Box, { scope, story, clutter }: Findings): Line[] {
  const lines: Line[] = [];
  let open: Line | undefined;

  function bitsOf(box: Box): number {
    const { role, itemprop } = box.element.attribs;
    return (
      (BITS.get(box.tag) ?? BITS.get(role ?? '') ?? 0) |
      bitIf('clutter', clutter.has(box)) |
      bitIf('clutterTag', isClutterByTag(box)) |
      bitIf('comments', isComments(box)) |
      bitIf('declaredBody', itemprop?.includes('articleBody') ?? false) |
      bitIf('scope', box === scope) |
      bitIf('story', box === story) |
      bitIf('caption', box.letters < LONGEST_CAPTION && isCaption(box)) |
      bitIf('beside', box.prose <= story.prose * 0.4 && isBesideStory(box))
    );
  }

  function add(text: string, block: Block, within: number, style: string): Line | undefined {
    const letters = lettersIn(text);
    if (!open && letters === 0) return undefined;
    if (!open)
      lines.push(
        (open = { block, text: '', pieces: [], letters: 0, linked: 0, bold: 0, italic: 0, clutter: 0, links: [] }),
      );
    open.text += open.text ? ` ${text}` : text;
    open.letters += letters;
    if (within & BITS.get('a')!) open.linked += letters;
    if (within & BITS.get('clutter')!) open.clutter += letters;
    if (style === 'b' || style === 'strong') open.bold += letters;
    else if (style) open.italic += letters;
    return open;
  }

  function visit(box: Box, parent: Block | undefined, outer: number, style: string, link?: Box): void {
    if (box.letters === 0 && !isImage(box) && box.children.length === 0) return;
    const within = (outer | bitsOf(box)) & ~(box.tag === 'a' && !isLink(box) ? BITS.get('a')! : 0);
    let block = parent!;
    if (!parent || isBlock(box.tag)) {
      const path = hashOf(classOf(box.element), hashOf(box.tag, parent?.path ?? 0));
      block = { box, parent, within, depth: (parent?.depth ?? 0) + 1, path, start: lines.length, end: 0, images: 0 };
      open = undefined;
    }
    if (isImage(box)) block.images++;
    if (isLink(box)) link = box;
    if (STYLES.has(box.tag)) style = box.tag;
    const whole = box.code ?? box.formula?.tex;
    if (whole) add(whole, block, within, style)?.pieces.push([box.parent!, box.parent!.children.indexOf(box)]);
    for (let at = 0; at < box.children.length; at++) {
      const child = box.children[at]!;
      if (isBox(child)) visit(child, block, within, style, link);
      else if (add(child, block, within, style)) {
        open!.pieces.push([box, at]);
        if (link && open!.links.at(-1) !== link) open!.links.push(link);
      }
    }
    if (block === parent) return;
    block.end = lines.length;
    if (parent) parent.images += block.images;
    open = undefined;
  }

  visit(page, undefined, 0, '');
  return lines;
}
