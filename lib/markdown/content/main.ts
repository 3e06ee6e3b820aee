/** Finds a page's main content. Rules do for manuals and plain pages, and a learned scorer for the rest. */
import { type Box, closest, cutBoxes, findBoxes, holds, isLink, linkShare, measure } from '../boxes.ts';
import { isBlock, isHeading, type PageIndex } from '../elements.ts';
import type { Metadata } from '../metadata.ts';
import { chooseLines } from './choice.ts';
import { clutterIn, isArticle, isCode, isComments, isHoverCard, isMain } from './clutter.ts';
import { cutLines } from './cutting.ts';
import type { PageLines } from './features.ts';
import { linesOf } from './lines.ts';
import model from './model.json' with { type: 'json' };
import { scorerOf } from './scorer.ts';
import { findStory } from './story.ts';

export interface MainContent {
  content: Box;
  captions: Map<Box, string>;
}

const MANUAL_GENERATOR =
  /sphinx|docutils|docusaurus|mkdocs|mdbook|vitepress|vuepress|starlight|gitbook|antora|asciidoc|docbook|doxygen|javadoc|rustdoc|texi|makeinfo|mediawiki|dokuwiki/i;
/** A page with fewer different classes has little around its text, and little for the scorer to go by. */
const FEWEST_CLASSES = 30;

/** More links than this are what the page is for. */
const LONGEST_MASTHEAD = 300;

const largest = (boxes: Box[]): Box | undefined =>
  boxes.toSorted((a, b) => b.prose - a.prose || b.letters - a.letters)[0];

/** A declaration is believed unless the text is plainly elsewhere. */
function declaredIn(page: Box): Box {
  const main = largest(findBoxes(page, isMain));
  const scope = main && main.letters > 0 && (main.prose >= page.prose / 5 || page.prose < 500) ? main : page;
  const articles = findBoxes(scope, isArticle, (box) => !isArticle(box));
  const article = largest(articles);
  if (!article || article.prose === 0) return scope;
  const isNearlyAll =
    article.letters >= scope.letters * 0.9 &&
    !holds(scope, ({ tag }) => tag === 'h1') === !holds(article, ({ tag }) => tag === 'h1');
  const standsAlone = scope === page && articles.length === 1 && article.prose >= scope.prose * 0.8;
  return (isNearlyAll && scope === page) || standsAlone ? article : scope;
}

/** Code and sections that can be linked to give a manual away. */
function looksLikeManual(scope: Box, { fragments }: PageIndex): boolean {
  if (holds(scope, isCode)) return true;
  const isLinkedTo = (box: Box | undefined): boolean => fragments.has(box?.element.attribs.id ?? '');
  const sections = findBoxes(scope, (box) => /^h[2-4]$/.test(box.tag) && (isLinkedTo(box) || holds(box, isLinkedTo)));
  return sections.length > 1 || findBoxes(scope, ({ tag }) => tag === 'code' || tag === 'kbd').length > 1;
}

/** Where a page declares nothing, the rows of links above its first heading or sentence are its site's navigation. */
function cutMasthead(page: Box): void {
  const boxes = findBoxes(page, () => true);
  const start = boxes.findIndex((box) => box.ownProse > 0 || (isHeading(box.tag) && box.letters > box.linked));
  if (start < 0 || page.ownProse > 0) return;
  const above = new Set(boxes.slice(0, start));
  for (let outer = boxes[start]!.parent; outer; outer = outer.parent) above.delete(outer);
  const linked = [...above].filter(isLink).reduce((sum, { letters }) => sum + letters, 0);
  if (linked > LONGEST_MASTHEAD) return;
  const isLinks = (box: Box): boolean => (box.letters === 0 ? isLink(box) : isBlock(box.tag) && linkShare(box) > 0.8);
  cutBoxes(page, (box) => above.has(box) && !isHeading(box.tag) && isLinks(box));
}

/** A `main` without a title may follow a section that has the title and introduces it. A site's name is in a `header`. */
function withIntroduction(main: Box, page: Box): Box {
  const isTitle = ({ tag, parent }: Box): boolean => tag === 'h1' || (tag === 'h2' && parent?.tag === 'hgroup');
  if (!isMain(main) || holds(main, isTitle)) return main;
  const boxes = findBoxes(page, (box) => box === main || isTitle(box));
  const title = boxes[boxes.indexOf(main) - 1];
  if (!title || linkShare(title) > 0.5 || closest(title, ({ tag }) => tag === 'header')) return main;
  const section = closest(title, ({ tag }) => tag === 'section');
  if (!section || closest(main, (box) => box === section)) return main;
  const both: Box = { ...page, children: [section, main] };
  measure(both);
  return both;
}

/** Comments that outweigh a text which claims to be no story are the replies to it. */
function hasReplies(page: Box, { isThread, claimsStory }: Metadata): boolean {
  if (isThread || claimsStory) return isThread;
  const comments = largest(findBoxes(page, isComments, (box) => !isComments(box)));
  return (
    comments !== undefined &&
    comments.prose > page.prose * 0.4 &&
    !holds(page, (box) => isArticle(box) && holds(box, ({ tag }) => tag === 'h1'))
  );
}

function findClutter(page: Box, metadata: Metadata): Set<Box> {
  const isClutter = clutterIn(page, hasReplies(page, metadata));
  const clutter = new Set<Box>();
  findBoxes(
    page,
    () => false,
    (box) => !(isClutter(box) && clutter.add(box)),
  );
  return clutter;
}

export function describePage(page: Box, index: PageIndex, metadata: Metadata, url: string): PageLines {
  const description = index.meta.get('description') ?? index.meta.get('og:description') ?? '';
  if (findBoxes(page, isHoverCard, ({ linked }) => linked > 0).length > 0) cutBoxes(page, isHoverCard);
  const clutter = findClutter(page, metadata);
  const scope = declaredIn(page);
  const lines = linesOf(page, { scope, story: findStory(scope, clutter), clutter });
  return { lines, metadata, description, url, looksLikeManual: looksLikeManual(scope, index) };
}

export function needsScorer(page: Box, index: PageIndex, metadata: Metadata): boolean {
  if (index.classes.size < FEWEST_CLASSES || MANUAL_GENERATOR.test(index.meta.get('generator') ?? '')) return false;
  const { claimsStory, isThread, claimsProduct, claimsList } = metadata;
  return claimsStory || isThread || claimsProduct || claimsList || !looksLikeManual(page, index);
}

function byRules(page: Box, metadata: Metadata): Box {
  const clutter = findClutter(page, metadata);
  cutBoxes(page, (box) => clutter.has(box));
  const scope = metadata.isThread ? (largest(findBoxes(page, isMain)) ?? page) : declaredIn(page);
  if (scope === page) cutMasthead(page);
  return withIntroduction(scope, page);
}

const scoreLines = scorerOf(model);

export function findMainContent(page: Box, index: PageIndex, metadata: Metadata, url: string): MainContent {
  if (needsScorer(page, index, metadata)) {
    const described = describePage(page, index, metadata, url);
    const scores = scoreLines(described);
    if (scores.some((score) => score > 0))
      return { content: page, captions: cutLines(page, described.lines, chooseLines(described, scores)) };
  }
  return { content: byRules(page, metadata), captions: new Map() };
}
