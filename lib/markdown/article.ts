/** A page's main content as Markdown. */
import type { CheerioAPI } from 'cheerio';
import { type Box, buildBoxes, findBoxes, measure } from './boxes.ts';
import { findMainContent, type MainContent } from './content/main.ts';
import { type ChildNode, type Element, indexPage, type PageIndex, parentOf } from './elements.ts';
import { readMetadata } from './metadata.ts';
import type { Article, MarkdownOptions } from './types.ts';
import { writeBlocks } from './writing/blocks.ts';
import { findFootnotes } from './writing/footnotes.ts';
import { usesTex } from './writing/raw-tex.ts';
import { serialize } from './writing/serialize.ts';

const NOTHING = new Set<never>();

const elementAround = (children: ChildNode[]): Element =>
  ({ name: 'div', attribs: {}, children, parent: null }) as Element;

function write({ content, captions }: MainContent, page: Box, index: PageIndex, url: string, links = true): string {
  let boxes: Map<Element, Box> | undefined;
  const allBoxes = (): Map<Element, Box> =>
    (boxes ??= new Map(findBoxes(page, () => true).map((box) => [box.element, box])));
  const base = URL.parse(index.base ?? '', url)?.href ?? url;
  const hasTex = usesTex(content, index);
  return serialize(
    writeBlocks(content, findFootnotes(content, allBoxes, index.byId), { base, links, hasTex, captions }),
  );
}

/** What a selector names is wanted even if the page hides it. */
function selected(elements: Element[], index: PageIndex, excluded: ReadonlySet<unknown>): MainContent {
  const all = new Set(elements);
  const isNested = (element: Element | undefined): boolean =>
    element !== undefined && (all.has(element) || isNested(parentOf(element)));
  const content = buildBoxes(elementAround([]), index, excluded);
  content.children = elements
    .filter((element) => !isNested(parentOf(element)))
    .flatMap((element) => [Object.assign(buildBoxes(element, index, excluded), { parent: content }), ' ']);
  measure(content);
  return { content, captions: new Map() };
}

export function readArticle($: CheerioAPI, url: string, options: MarkdownOptions = {}): Article {
  const nodes = $.root()[0]!.children;
  const index = indexPage(nodes);
  const excluded = new Set(options.exclude?.flatMap((selector) => $.root().find(selector).toArray()));
  const whole = (): Box => buildBoxes(elementAround(nodes), index, excluded);
  const page = whole();
  const metadata = readMetadata(index, page);
  const { title, author, published } = metadata;

  const named = options.content === undefined ? [] : $.root().find(options.content).toArray();
  let main = named.length > 0 ? selected(named, index, excluded) : findMainContent(page, index, metadata, url);
  // A page of nothing but navigation, such as a table of contents, has that as its content.
  if (named.length === 0 && main.content.letters === 0) main = { content: whole(), captions: new Map() };
  const markdown = write(main, named.length > 0 ? main.content : page, index, url, options.links);
  return { title, markdown, ...(author && { author }), ...(published && { published }) };
}

/** Returns a function that writes any one element of the page, whole. */
export function elementWriter($: CheerioAPI, url: string): (element: Element) => string {
  let index: PageIndex | undefined;
  return (element) => {
    index ??= indexPage($.root()[0]!.children);
    const main = selected([element], index, NOTHING);
    return write(main, main.content, index, url);
  };
}
