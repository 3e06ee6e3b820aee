/** Finds a page's main content. What the page declares comes first, and in doubt, text is kept. */
import { type Box, closest, cutBoxes, findBoxes, holds, isLink, linkShare, measure } from '../boxes.ts';
import { isBlock, isHeading, type PageIndex } from '../elements.ts';
import type { Metadata } from '../metadata.ts';
import { clutterIn, isArticle, isCode, isMain, namesOf } from './clutter.ts';
import { findStory, isDeclaredBody } from './story.ts';
import { trimStory } from './trim.ts';

export interface MainContent {
  content: Box;
  captions: Map<Box, string>;
}

const MANUAL_GENERATOR =
  /sphinx|docutils|docusaurus|mkdocs|mdbook|vitepress|vuepress|starlight|gitbook|antora|asciidoc|docbook|doxygen|javadoc|rustdoc|texi|makeinfo|mediawiki|dokuwiki|discourse/i;
const STORY_SIGNS =
  / (?:byline|hentry|entry content|post (?:content|body|date|meta)|article (?:body|content|text|date)|story|news|share|comments) /;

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

/** Many generators of manuals call every page an article. Code and sections that can be linked to give them away. */
function isManual(scope: Box, { meta, fragments }: PageIndex): boolean {
  if (MANUAL_GENERATOR.test(meta.get('generator') ?? '') || holds(scope, isCode)) return true;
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

export function findMainContent(
  page: Box,
  index: PageIndex,
  { claimsStory, title }: Metadata,
  url: string,
): MainContent {
  const looksLikeStory = claimsStory || holds(page, (box) => isDeclaredBody(box) || STORY_SIGNS.test(namesOf(box)));
  cutBoxes(page, clutterIn(page));
  const scope = declaredIn(page);
  if (looksLikeStory && !isManual(scope, index)) {
    const { body, share } = findStory(scope);
    if (body.prose > 200 && share > (claimsStory ? 0.25 : 0.5))
      return { content: body, captions: trimStory(body, title, url) };
  }
  if (scope === page) cutMasthead(page);
  return { content: withIntroduction(scope, page), captions: new Map() };
}
