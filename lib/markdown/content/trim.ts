/** Cuts what stands among a story's paragraphs and is no part of its text. */
import { siteOf } from '../../scope/url.ts';
import { collapse } from '../../document/visible-text.ts';
import { type Box, closest, cutBoxes, findBoxes, holds, isLink, linkShare, textOf } from '../boxes.ts';
import { isBlock, isHeading } from '../elements.ts';
import { isNote } from '../writing/blocks.ts';
import { isData, namesOf } from './clutter.ts';
import { isStructured } from './story.ts';

const BESIDE_THE_STORY =
  / (?:related\w*|recommend\w*|recirc\w*|promo\w*|teasers?|trending|popular|more (?:stories|on|from|links)|read (?:more|next|also)|readmore|see also|subscri\w+|sign ?up|cta|donat\w+|paywall|outbrain|taboola|byline|authors?|bio|dateline|date|timestamp|meta|metadata|published|login|tags|topics|categories|comment|\w*sidebar|rail|tools|toolbar|print|nav|navigation|menu|pagination|copyright|disclaimer|credits?|nocontent|gallery|slideshow|carousel|player|rating|likes?|follow) /;
const LONGEST_CARD = 400;
const CAPTION = / (?:\w*caption|cutline|credits?) /;

const isImage = ({ tag }: Box): boolean => tag === 'img' || tag === 'amp-img';
const isAboutStory = ({ element }: Box): boolean =>
  /^(?:author|date\w+|publisher|keywords)$/.test(element.attribs.itemprop ?? '');

/** A caption interrupts the story's text, so it becomes the text of its image. */
function moveCaptions(body: Box): Map<Box, string> {
  const captions = new Map<Box, string>();
  cutBoxes(body, (box) => {
    if (
      box.letters === 0 ||
      box.letters > 600 ||
      !(box.tag === 'figcaption' || CAPTION.test(namesOf(box))) ||
      holds(box, isImage)
    )
      return false;
    const figure = closest(box.parent, (outer) => outer === body || holds(outer, isImage))!;
    if (figure === body || figure.letters > 3 * box.letters + 300) return false;
    const image = findBoxes(figure, isImage).at(-1)!;
    captions.set(image, collapse(`${captions.get(image) ?? ''} ${textOf(box)}`));
    return true;
  });
  return captions;
}

function staysOnSite(box: Box, url: string): boolean {
  const leadsAway = ({ element }: Box): boolean => {
    const host = URL.parse(element.attribs.href!, url)?.hostname;
    return Boolean(host) && siteOf(host!) !== siteOf(new URL(url).hostname);
  };
  const links = findBoxes(box, isLink);
  return links.filter(leadsAway).length <= links.length / 2;
}

/** Links to the site's other stories, with at most a few words such as "Read more:". Links elsewhere are its sources. */
function isTeaser(box: Box, url: string): boolean {
  if (!isBlock(box.tag) || box.prose > 0 || box.letters < 20 || /^(?:li|t[dhr]|tbody|table|d[dt])$/.test(box.tag))
    return false;
  if (linkShare(box) <= 0.7 || closest(box, ({ tag }) => /^(?:blockquote|table|li)$/.test(tag))) return false;
  return staysOnSite(box, url);
}

/** Another story's linked headline with a few lines about it. */
function isCard(box: Box, url: string): boolean {
  if (box.letters > LONGEST_CARD || !/^(?:div|li|article|section)$/.test(box.tag)) return false;
  const [heading, second] = findBoxes(box, ({ tag }) => isHeading(tag));
  const link = heading && !second ? (closest(heading, isLink) ?? findBoxes(heading, isLink)[0]) : undefined;
  if (!link || link.letters < Math.max(20, heading!.letters * 0.9) || link.element.attribs.href!.includes('#'))
    return false;
  return staysOnSite(box, url);
}

/** The headings of lists that have been cut, or that a script fills. */
function cutLastHeadings(body: Box): void {
  const hasOwnText = ({ children }: Box): boolean =>
    children.some((child) => typeof child === 'string' && child.trim());
  const inHeading = (box: Box): boolean => closest(box, ({ tag }) => isHeading(tag)) !== undefined;
  const boxes = findBoxes(body, () => true);
  const last = boxes.findLastIndex((box) => isImage(box) || (hasOwnText(box) && !inHeading(box)));
  const isBare = (box: Box): boolean => isHeading(box.tag) && box.letters < 40 && !closest(box.parent, hasOwnText);
  const bare = new Set(boxes.slice(last + 1).filter(isBare));
  if (bare.size > 0) cutBoxes(body, (box) => bare.has(box));
}

/** Cuts what is no part of the story's text, and returns the captions of its images. */
export function trimStory(body: Box, title: string, url: string): Map<Box, string> {
  const captions = moveCaptions(body);
  const most = body.prose * 0.4;
  const leadsOn = (box: Box): boolean => isTeaser(box, url) || isCard(box, url);
  const teasers = findBoxes(body, leadsOn, (box) => !leadsOn(box));
  // A page that is mostly teasers is a list of stories, and they are its text.
  const isListing = teasers.reduce((sum, { letters }) => sum + letters, 0) > body.letters / 2;
  cutBoxes(body, (box) => {
    if (box.prose > most || isNote(box) || isStructured(box) || captions.has(box)) return false;
    if (isHeading(box.tag) && collapse(textOf(box)) === title) return true;
    const isInSentence = !isBlock(box.tag) && (closest(box, ({ tag }) => isBlock(tag))?.ownProse ?? 0) > box.letters;
    if (isInSentence || box.letters === 0 || isData(box)) return false;
    const isAside = /^(?:aside|header|footer|form)$/.test(box.tag) || BESIDE_THE_STORY.test(namesOf(box));
    return (isAside && !holds(box, isStructured)) || isAboutStory(box) || (leadsOn(box) && !isListing);
  });
  cutLastHeadings(body);
  return captions;
}
