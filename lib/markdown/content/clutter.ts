/** What surrounds the content of any page: menus, banners, footers, comments and advertisements. */
import { type Box, closest, findBoxes, holds, isBox, isLink, linkShare, textOf } from '../boxes.ts';
import { classOf, isBlock, isHeading, setOf } from '../elements.ts';
import { isNote } from '../writing/blocks.ts';

const CLUTTER_ROLES = setOf('navigation banner contentinfo search menu menubar toolbar dialog alertdialog doc-toc');
/** These words name navigation where the element is mostly links. Elsewhere they may name its subject. */
const NAVIGATION =
  / (?:nav\w*|\w+nav|navigation|\w*menus?|menubar|\w*sidebar\w*|breadcrumbs?|crumbs|toc|pagination|pager|toolbar|tabs\d?|header|masthead|top ?bar|lang(?:uage)?s?|\w+lang|tags|related) /;
const NEVER_CONTENT =
  / (?:footer|\w*breadcrumbs?|cookies?|consent|gdpr|share|sharing|sharedaddy|social|newsletter|ads?|advert\w*|adsbygoogle|sponsor(?:ed)?|popup|modal|disqus|feedback|edit (?:this )?page|back to top|skip nav|titlearea|msearch|search ?box) /;
const COMMENTS = / (?:comments|comment (?:list|form|respond|section|area|thread)|commentlist) /;
const SUSPECT = new RegExp([NAVIGATION, NEVER_CONTENT, COMMENTS].map(({ source }) => source).join('|'));

export const PRICE = /\p{Sc}\s?\d|\d\s?(?:\p{Sc}|(?:EUR|USD|CHF|GBP|kr|zł)(?!\p{L}))/u;
const BESIDE_THE_STORY =
  / (?:related\w*|recommend\w*|recirc\w*|promo\w*|teasers?|trending|popular|more (?:stories|on|from|links)|read (?:more|next|also)|readmore|see also|subscri\w+|sign ?up|cta|donat\w+|paywall|outbrain|taboola|byline|authors?|bio|dateline|date|timestamp|meta|metadata|published|login|tags|topics|categories|\w*sidebar|rail|tools|print|copyright|disclaimer|nocontent|gallery|slideshow|carousel|player|rating|likes?|follow) /;
/** The end of a class that says which parts a box has or lacks, as in `table--with-footer`. */
const PART_OF_LAYOUT = /[-_](?:has|no|with|without|empty)[-_](?:footer|header|sidebar)\b/g;
const CAPTION = / (?:\w*caption|cutline|credits?) /;
const HOVER = / (?:rollover|hover ?card|popover|tooltip|flyout) /;
/** A longer row lays the page out. */
const LONGEST_DATA_ROW = 1000;

export const isMain = ({ tag, element }: Box): boolean => tag === 'main' || element.attribs.role === 'main';
export const isArticle = ({ tag, element }: Box): boolean => tag === 'article' || element.attribs.role === 'article';
export const isCode = ({ code }: Box): boolean => code !== undefined;

/** A post that a story embeds is a quotation, though its wrapper may be called `social`. */
const isQuoted = (box: Box): boolean => isCode(box) || box.tag === 'blockquote';

function firstWithText(box: Box): Box | undefined {
  const first = box.children.find((child) => (isBox(child) ? child.letters > 0 : child.trim() !== ''));
  if (first === undefined || !isBox(first)) return undefined;
  return isHeading(first.tag) || first.tag === 'dt' ? first : firstWithText(first);
}

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '');

/** A generator makes ids from headings, so `id="comments"` on a section of a manual is its subject and not its kind. */
function hasSubjectAsId(box: Box): boolean {
  if (!/^(?:div|section|aside|ul|ol|table|td|form|header|footer)$/.test(box.tag)) return true;
  const isSection = /(?:^|\s)(?:(?:ref)?sect\w*|chapter|\S+-extent|level\d)(?:\s|$)/.test(classOf(box.element));
  const isBareSection = box.tag === 'section' && !classOf(box.element);
  const heading = firstWithText(box);
  if (!heading) return false;
  const id = box.element.attribs.id!;
  const isFromHeading = lettersOf(textOf(heading)) === lettersOf(id) && !/^(?:comments|related|nav)/i.test(id);
  return isSection || isBareSection || id.length > 25 || (isFromHeading && box.prose > box.linked);
}

/** The words of an element's classes and id, in lower case, each between spaces. */
export const namesOf = (box: Box): string => (box.names ??= readNames(box));

function readNames(box: Box): string {
  const { class: classes = '', id } = box.element.attribs;
  if (id) return wordsOfNames(classes, hasSubjectAsId(box) ? undefined : id);
  if (!classes) return '';
  let names = box.namesByClass.get(classes);
  if (names === undefined) box.namesByClass.set(classes, (names = wordsOfNames(classes)));
  return names;
}

function wordsOfNames(classes: string, id?: string): string {
  // Such classes describe a post or a layout: `tag-social`, `has-sidebar`, `md:top-nav`.
  const own = classes
    .replace(/(?:^|\s)(?:(?:tag|category|has|no|with|is)[-_]\S+|\S*[:[]\S*)/g, ' ')
    .replace(PART_OF_LAYOUT, '');
  const names = id ? `${own} ${id}` : own;
  return ` ${names
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, ' ')} `;
}

function isPageTurner({ element: { attribs } }: Box): boolean {
  return /^(?:next|prev|previous|up)$/i.test(attribs.rel ?? '') || /^[npu]$/i.test(attribs.accesskey ?? '');
}

/** A line or a table of "Previous, Up, Next". */
function turnsPages(box: Box): boolean {
  if (box.letters > 400 || box.linked === 0 || !/^(?:div|p|table|ul)$/.test(box.tag)) return false;
  if (!holds(box, (inner) => isLink(inner) && isPageTurner(inner))) return false;
  const hasContent = holds(box, (inner) => isHeading(inner.tag) || isCode(inner));
  const paragraphs = findBoxes(
    box,
    (inner) => /^(?:p|li|dd)$/.test(inner.tag) && inner.letters > 0 && !holds(inner, isPageTurner),
  );
  return !hasContent && paragraphs.length === 0 && (box.prose < 150 || box.tag === 'table');
}

const inContent = (box: Box): boolean =>
  closest(box.parent, (outer) => isMain(outer) || isArticle(outer) || outer.tag === 'section') !== undefined;
const isTitle = (box: Box): boolean => isHeading(box.tag) || (classOf(box.element) === 'title' && box.linked === 0);
export const hasMainHeading = (box: Box): boolean =>
  holds(box, (inner) => inner.tag === 'h1' && inner.linked < inner.letters);

export function isClutterByTag(box: Box): boolean {
  const { tag, element } = box;
  if (tag === 'nav' || tag === 'search' || CLUTTER_ROLES.has(element.attribs.role ?? '')) return true;
  if (tag === 'footer')
    return (
      !closest(box, (outer) => outer.tag === 'blockquote' || outer.tag === 'figure') &&
      !(
        inContent(box) &&
        box.prose > box.linked &&
        !holds(box, (inner) => isPageTurner(inner)) &&
        !/©|copyright/i.test(textOf(box))
      )
    );
  if (tag === 'header') return !inContent(box) && !hasMainHeading(box);
  if (tag === 'form') return box.prose < 200 && !holds(box, isCode) && !PRICE.test(textOf(box));
  if (tag !== 'aside' && element.attribs.role !== 'complementary') return false;
  return !isNote(box) && !/footnote/.test(classOf(element)) && (!inContent(box) || linkShare(box) > 0.5);
}

/** A class on a row, a cell or a term says what its value is: `share`, `date`, `player`. */
export function isData(box: Box): boolean {
  if (/^(?:dl|dt|dd|thead|tbody|tr|th|code|pre)$/.test(box.tag)) return true;
  const row = closest(box, ({ tag }) => tag === 'tr');
  return (
    row !== undefined && row.letters < LONGEST_DATA_ROW && row.parent!.children.slice(0, 8).filter(isBox).length > 2
  );
}

/** A card of links that opens over a word. */
export const isHoverCard = (box: Box): boolean =>
  box.linked > 100 && HOVER.test(namesOf(box)) && !holds(box, (inner) => isLink(inner) && HOVER.test(namesOf(inner)));

export const isCaption = (box: Box): boolean => box.tag === 'figcaption' || CAPTION.test(namesOf(box));
export const isBesideStory = (box: Box): boolean => BESIDE_THE_STORY.test(namesOf(box));
export const isComments = (box: Box): boolean => isBlock(box.tag) && COMMENTS.test(namesOf(box));

function isClutterByName(box: Box, isThread: boolean): boolean {
  if (isHoverCard(box)) return true;
  const names = namesOf(box);
  if (!SUSPECT.test(names) || isHeading(box.tag) || isData(box)) return false;
  // Within a sentence, a class says what a word is about.
  if (!isBlock(box.tag) && (closest(box, ({ tag }) => isBlock(tag))?.ownProse ?? 0) > box.letters) return false;
  if (COMMENTS.test(names)) return isBlock(box.tag) && !isThread;
  if (NEVER_CONTENT.test(names)) return !holds(box, isQuoted) && !hasMainHeading(box);
  if (!isBlock(box.tag) || !NAVIGATION.test(names) || holds(box, isCode) || hasMainHeading(box)) return false;
  if (/ header /.test(names) && (inContent(box) || holds(box, isTitle)) && !/ (?:page|site) /.test(names)) return false;
  return linkShare(box) > (box.prose > 0 ? 0.5 : 0.3);
}

/** Returns a test for the clutter within a box. What holds the declared content, or most of the text, is never clutter. */
export function clutterIn(page: Box, isThread = false): (box: Box) => boolean {
  const prose = page.prose;
  return (box) => {
    if (!(isClutterByTag(box) || isClutterByName(box, isThread) || turnsPages(box))) return false;
    if (isMain(box) || holds(box, isMain)) return false;
    const holdsMost = box.prose > prose / 2 && box.prose > 300;
    // Comments and a footer can outweigh a short text.
    const followsText = box.tag === 'footer' || COMMENTS.test(namesOf(box)) || / footer /.test(namesOf(box));
    return !holdsMost || (followsText && !hasMainHeading(box) && prose - box.prose > 200);
  };
}
