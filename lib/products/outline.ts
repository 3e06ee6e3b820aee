import type { CheerioAPI } from 'cheerio';

/** An element, with its place among the others and in the page's text. */
export interface OutlineNode {
  tag: string;
  attributes: Record<string, string | undefined>;
  /** The words of its id, classes and test hooks, in lower case with a space between: `oldPrice` is `old price`. */
  names: string;
  /** 1 to 6 for a heading, and else 0. */
  heading: number;
  parent: OutlineNode | undefined;
  /** Its descendants are the boxes after `index`, up to and including `last`. */
  index: number;
  last: number;
  start: number;
  end: number;
}

/** A text node that is not blank. */
export interface Phrase {
  text: string;
  box: OutlineNode;
  start: number;
}

/** A page flattened in one walk, so that an element's text, or whether it holds another, costs no further walk. */
export interface Outline {
  boxes: OutlineNode[];
  phrases: Phrase[];
  /** All the phrases, with a line break between blocks. */
  text: string;
  scripts: { box: OutlineNode; code: string }[];
  /** Those that any element has, so that a reader can pass over a page that lacks its own. */
  attributeNames: ReadonlyMap<string, unknown>;
}

interface DomNode {
  type: string;
  name?: string;
  data?: string;
  attribs?: Record<string, string>;
  children?: DomNode[];
}

const INLINE = new Set('a abbr b bdi big data em font i ins label mark small span strong sub sup u'.split(' '));
const OPAQUE = new Set('script style svg template noscript textarea iframe'.split(' '));

const NAMING = /^(?:id$|class$|itemprop$|data-(?:test|qa|cy|auto))/;

const traitsOf = (tag: string) => ({
  isBlock: !INLINE.has(tag),
  isOpaque: OPAQUE.has(tag),
  heading: /^h[1-6]$/.test(tag) ? Number(tag[1]) : 0,
});

const wordsOf = (written: string): string =>
  ` ${written.slice(0, 300)}`.replace(/(?<=[a-z])(?=[A-Z])|[\s_-]+/g, ' ').toLowerCase();

/** A page repeats a few hundred tags, attributes and class lists over thousands of elements. */
export function remembering<T>(work: (text: string) => T, known = new Map<string, T>()): (text: string) => T {
  return (text) => {
    let result = known.get(text);
    if (result === undefined) known.set(text, (result = work(text)));
    return result;
  };
}

export function outline($: CheerioAPI): Outline {
  const attributeNames = new Map<string, boolean>();
  const page: Outline = { boxes: [], phrases: [], text: '', scripts: [], attributeNames };
  const [traits, words] = [remembering(traitsOf), remembering(wordsOf)];
  const isNaming = remembering((name) => NAMING.test(name), attributeNames);
  let whole = '';
  let gap = '';

  function namesOf(attributes: OutlineNode['attributes']): string {
    let names = '';
    for (const key in attributes) {
      const written = isNaming(key) && attributes[key];
      if (written) names += words(written);
    }
    return names && names.trimEnd();
  }

  function open({ name: tag = '', attribs: attributes = {}, children = [] }: DomNode, parent?: OutlineNode) {
    const { isBlock, isOpaque, heading } = traits(tag);
    const index = page.boxes.length;
    const start = whole.length;
    const box = { tag, attributes, names: namesOf(attributes), heading, parent, index, last: index, start, end: start };
    page.boxes.push(box);
    if (isBlock) gap = '\n';
    if (tag === 'script') page.scripts.push({ box, code: children[0]?.data ?? '' });
    return { box, isBlock, children, next: isOpaque ? children.length : 0 };
  }

  function write(data: string, box: OutlineNode): void {
    const text = data.trim();
    if (!gap && data[0] !== text[0]) gap = ' ';
    if (!text) return;
    const phrase = { text: text.replace(/\s{2,}|[^\S ]/g, ' '), box, start: whole.length + gap.length };
    page.phrases.push(phrase);
    whole += gap + phrase.text;
    gap = data[data.length - 1] === text[text.length - 1] ? '' : ' ';
  }

  const stack = [open($.root()[0] as DomNode)];
  while (stack.length > 0) {
    const top = stack[stack.length - 1]!;
    if (top.next < top.children.length) {
      const node = top.children[top.next++]!;
      if (node.type === 'text') write(node.data!, top.box);
      else if (node.attribs) stack.push(open(node, top.box));
    } else {
      top.box.last = page.boxes.length - 1;
      top.box.end = whole.length;
      if (top.isBlock) gap = '\n';
      stack.pop();
    }
  }
  page.text = whole;
  return page;
}

/** The start of an element's text, on one line. */
export function textOf(page: Outline, box: OutlineNode, limit = 500): string {
  return page.text
    .slice(box.start, Math.min(box.end, box.start + limit))
    .replaceAll('\n', ' ')
    .trim();
}

export function holds(outer: OutlineNode, inner: OutlineNode): boolean {
  return outer.index <= inner.index && inner.index <= outer.last;
}

/** The headings that name a section or a tile, and not the page. */
export const isSubheading = ({ heading }: OutlineNode): boolean => heading >= 2 && heading <= 5;

/** An element and its nearest ancestors, innermost first. */
export function lineage(box: OutlineNode, count: number): OutlineNode[] {
  const line: OutlineNode[] = [];
  for (let at: OutlineNode | undefined = box; at && line.length < count; at = at.parent) line.push(at);
  return line;
}
