/** A page's main content as Markdown. */
import type { CheerioAPI } from 'cheerio';
import { type Box, buildBoxes, findBoxes, measure } from './boxes.ts';
import { findAwaited } from './content/awaited.ts';
import { whyNoText } from './content/no-text.ts';
import { findMainContent, type MainContent } from './content/main.ts';
import { type ChildNode, type Element, indexPage, type PageIndex, parentOf } from './elements.ts';
import { readMetadata } from './metadata.ts';
import type { Conversion, MarkdownOptions, PageMarkdown, PageMarks } from './types.ts';
import { resolve } from './writing/addresses.ts';
import { anchorMarker } from './writing/anchors.ts';
import { writeBlocks } from './writing/blocks.ts';
import { findFootnotes } from './writing/footnotes.ts';
import { usesTex } from './writing/raw-tex.ts';
import { serializeAnchored } from './writing/serialize.ts';

const NOTHING = new Set<never>();
const MOST_HIDDEN_LAYERS = 3;

const elementAround = (children: ChildNode[]): Element =>
  ({ name: 'div', attribs: {}, children, parent: null }) as Element;

/** The boxes that the page's own links lead to. A footnote among them is written even if it has been cut. */
function targetsIn(page: Box, { fragments, byId }: PageIndex): Map<Element, Box> {
  const elements = new Set([...fragments].flatMap((id) => byId.get(id) ?? []));
  if (elements.size === 0) return new Map();
  return new Map(findBoxes(page, ({ element }) => elements.has(element)).map((box) => [box.element, box]));
}

const baseOf = (index: PageIndex, url: string): string => URL.parse(index.base ?? '', url)?.href ?? url;

function write(
  { content, captions }: MainContent,
  index: PageIndex,
  url: string,
  links = true,
  targets = targetsIn(content, index),
): Pick<Conversion, 'markdown' | 'anchors'> {
  const settings = { base: baseOf(index, url), links, hasTex: usesTex(content, index), captions };
  const footnotes = findFootnotes(content, targets, index.byId);
  return serializeAnchored(writeBlocks(content, footnotes, settings, anchorMarker(index.byId)));
}

const marksOf = ({ letters, linked, prose }: Box, index: PageIndex, url: string): PageMarks => ({
  canonical: resolve(index.canonical, baseOf(index, url)),
  robots: index.meta.get('robots'),
  size: { letters, linked, prose },
  hasForm: index.hasForm ?? false,
});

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

/** What a reader sees of a page once its scripts have shown it. */
export function visibleBoxes(nodes: ChildNode[], index: PageIndex, excluded: ReadonlySet<unknown> = NOTHING): Box {
  for (let shown = index, round = 0; ; round++) {
    const page = buildBoxes(elementAround(nodes), shown, excluded);
    const awaited = round < MOST_HIDDEN_LAYERS ? findAwaited(page, shown, excluded) : [];
    if (awaited.length === 0) return page;
    shown = { ...index, awaited: new Set([...shown.awaited, ...awaited]) };
  }
}

export function convertHtml($: CheerioAPI, url: string, options: MarkdownOptions = {}): Conversion {
  const nodes = $.root()[0]!.children;
  const index = indexPage(nodes);
  const excluded = new Set(options.exclude?.flatMap((selector) => $.root().find(selector).toArray()));
  const whole = (): Box => visibleBoxes(nodes, index, excluded);
  const page = whole();
  const metadata = readMetadata(index, page, url);
  const { title, author, published } = metadata;

  const named = options.content === undefined ? [] : $.root().find(options.content).toArray();
  const targets = named.length > 0 ? undefined : targetsIn(page, index);
  let main = named.length > 0 ? selected(named, index, excluded) : findMainContent(page, index, metadata, url);
  // A page of nothing but navigation, such as a table of contents, has that as its content.
  const problem = named.length === 0 ? whyNoText(main.content, index) : undefined;
  if (named.length === 0 && main.content.letters === 0) main = { content: whole(), captions: new Map() };
  const { markdown, anchors } = write(main, index, url, options.links, targets);
  return {
    title,
    markdown,
    ...(author && { author }),
    ...(published && { published }),
    ...(problem && markdown && { problem }),
    anchors,
    marks: marksOf(main.content, index, url),
  };
}

export function readArticle($: CheerioAPI, url: string, options?: MarkdownOptions): PageMarkdown {
  const { anchors: _, marks: __, ...article } = convertHtml($, url, options);
  return article;
}

/** Returns a function that writes any one element of the page, whole. */
export function elementWriter($: CheerioAPI, url: string): (element: Element) => string {
  let index: PageIndex | undefined;
  return (element) => {
    index ??= indexPage($.root()[0]!.children);
    return write(selected([element], index, NOTHING), index, url).markdown;
  };
}
