import { holds, isSubheading, lineage, remembering, textOf, type OutlineNode, type Outline } from './outline.ts';
import { likeness } from './likeness.ts';
import { BUY, NEIGHBOURS_HEADING } from './vocabulary.ts';

/** What an element has from the elements around it. */
export interface Surroundings {
  hidden: boolean;
  /** In the site's frame, or among other products. */
  aside: boolean;
  /** In a link to another page. */
  linked: boolean;
  /** In a list of choices, such as sizes. */
  choice: boolean;
}

export interface Button {
  box: OutlineNode;
  label: string;
  enabled: boolean;
}

/** Where on a page its own subject is. */
export interface PageLayout extends Outline {
  title: OutlineNode | undefined;
  /** The buy buttons that are not aside, nearest to the title first. */
  buttons: Button[];
  settingOf(box: OutlineNode): Surroundings;
}

const ASIDE_TAGS = new Set(['head', 'nav', 'footer']);
const ASIDE_NAMES =
  /\b(?:related|recommend\w*|recos?|similar|(?:up|cross) ?sells?|also|recently|viewed|suggest\w*|sponsored|carousel|slick|swiper|accessories|filters?|facets?|refinements?|bestsellers?|mini ?(?:cart|basket)|cart drawer|(?:site|page|main) (?:header|footer)|navbar|mega ?menu|breadcrumbs?|newsletter|cookies?)\b/;
const HIDDEN_CLASS = /(?:^|\s)(?:\w+-hidden|hidden|hide|d-none|ng-hide|modal)(?:\s|$)/;
const SHOWN_WHEN_WIDE = /(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|hidden)|(?:mobile|visually|xs)-hidden/;
const BUY_NAMES = /\badd ?(?:to|2) ?(?:cart|basket|bag)\b|\bbuy (?:now|button|btn)\b|\bbtn (?:buy|cart)\b/;
const BUTTON_NAMES = /\b(?:btn|button)\b/;
const CHOICE_NAMES = /\b(?:swatch\w*|sizes|size (?:select\w*|list|picker|options?)|dropdown)\b/;
const TITLE_NAMES = /\b(?:product|item|goods|prod) ?(?:name|title)\b/;
const OPEN: Surroundings = { hidden: false, aside: false, linked: false, choice: false };

/** `names` are what the page's metadata calls its subject. */
export function layOut(page: Outline, names: string[]): PageLayout {
  const title = findTitle(page, names);
  const settings = findSettings(page, title);
  const settingOf = (box: OutlineNode) => settings[box.index] ?? OPEN;
  const buttons = findButtons(page)
    .filter(({ box }) => !settingOf(box).aside && !settingOf(box).hidden)
    .sort((a, b) => distance(title, a.box) - distance(title, b.box));
  return { ...page, title, buttons, settingOf };
}

/** Characters of text between two elements. What comes before the anchor counts as further than what follows it. */
export function distance(anchor: OutlineNode | undefined, box: OutlineNode): number {
  if (!anchor) return box.start;
  return box.start >= anchor.start ? Math.max(0, box.start - anchor.end) : 3 * Math.max(0, anchor.start - box.end);
}

function findTitle(page: Outline, names: string[]): OutlineNode | undefined {
  const isTitleName = remembering((names) => TITLE_NAMES.test(names));
  const candidates = page.boxes.filter(
    (box) =>
      box.end > box.start &&
      box.end - box.start < 400 &&
      ((box.heading >= 1 && box.heading <= 3) || isTitleName(box.names)),
  );
  let best: { box: OutlineNode; score: number } | undefined;
  for (const box of candidates.slice(0, 300)) {
    const rank = box.tag === 'h1' ? 0.5 : -0.3;
    // Nothing else raises a score, and a name matches by 1 at most.
    if (1 + rank <= (best?.score ?? 0)) continue;
    const text = textOf(page, box);
    const match = Math.max(0, ...names.map((name) => likeness(name, text)));
    const around = lineage(box, 4);
    const isLogo = around.some((outer) => /\blogo\b/.test(outer.names) && outer.tag !== 'body');
    const isOffstage = around.some((outer) => isHidden(outer) || isLink(outer));
    const score = match + rank - (isLogo ? 1 : 0) - (isOffstage ? 0.3 : 0);
    if (score > (best?.score ?? 0.1)) best = { box, score };
  }
  return best?.box ?? findPlainTitle(page, names);
}

/** Pages laid out with tables have no heading, but repeat the document's title. */
function findPlainTitle(page: Outline, names: string[]): OutlineNode | undefined {
  return page.phrases
    .slice(0, 1000)
    .filter(({ text, box }) => text.length > 5 && box.end - box.start < 200 && box.tag !== 'title' && !isLink(box))
    .find(({ text }) => names.some((name) => name.includes(text.slice(0, 5)) && likeness(name, text) > 0.7))?.box;
}

function findSettings(page: Outline, title: OutlineNode | undefined): Surroundings[] {
  const settings: Surroundings[] = [];
  const isAsideName = remembering((names) => ASIDE_NAMES.test(names));
  const isChoiceName = remembering((names) => CHOICE_NAMES.test(names));
  /** A heading such as "Related products" puts the rest of its section aside. */
  let asideUntil = -1;
  for (const box of page.boxes) {
    const outer = (box.parent && settings[box.parent.index]) ?? OPEN;
    if (title ? holds(box, title) : ['', 'html', 'body', 'main'].includes(box.tag)) {
      settings.push(OPEN);
      continue;
    }
    if (isSubheading(box) && NEIGHBOURS_HEADING.test(textOf(page, box, 80))) {
      const section = lineage(box, 4).find((around) => around.end > box.end + 20);
      if (section && title && box.index > title.index)
        asideUntil = Math.max(asideUntil, sectionEnd(page, section, box, title));
    }
    const isMasthead = box.tag === 'header' && title !== undefined && box.index < title.index;
    settings.push({
      hidden: outer.hidden || isHidden(box),
      aside: outer.aside || box.index <= asideUntil || isMasthead || ASIDE_TAGS.has(box.tag) || isAsideName(box.names),
      linked: outer.linked || isLink(box),
      choice: outer.choice || box.tag === 'select' || isChoiceName(box.names),
    });
  }
  return settings;
}

/** Where the section holds the product too, only the element after the heading is about others. */
function sectionEnd(page: Outline, section: OutlineNode, heading: OutlineNode, title: OutlineNode): number {
  return holds(section, title) ? (page.boxes[heading.last + 1] ?? heading).last : section.last;
}

function isHidden({ attributes: { hidden, style, class: classes } }: OutlineNode): boolean {
  if (hidden !== undefined || (style && /display: ?none|visibility: ?hidden/i.test(style))) return true;
  if (!classes || !/hid|none|modal/.test(classes)) return false;
  return HIDDEN_CLASS.test(classes.slice(0, 400)) && !SHOWN_WHEN_WIDE.test(classes);
}

function isLink({ tag, attributes: { href } }: OutlineNode): boolean {
  return tag === 'a' && href !== undefined && !/^(?:$|#|javascript:)/.test(href);
}

/** Returns nothing for an element that is no button. */
export function buttonLabelOf(page: Outline, box: OutlineNode): string | undefined {
  const isInput = box.tag === 'input' && /^(?:submit|button|image)$/i.test(box.attributes.type ?? '');
  if (box.end - box.start > 60) return undefined;
  if (!isInput && box.tag !== 'button' && box.tag !== 'a' && !(box.names && BUTTON_NAMES.test(box.names)))
    return undefined;
  const { value, alt } = box.attributes;
  return isInput ? (value ?? alt ?? '').slice(0, 60) : textOf(page, box);
}

function findButtons(page: Outline): Button[] {
  const buttons: Button[] = [];
  for (const box of page.boxes) {
    const label = buttonLabelOf(page, box);
    if (label === undefined) continue;
    const { disabled, name = '' } = box.attributes;
    if (!BUY.test(label) && !BUY_NAMES.test(box.names) && !/^add(?:-to-cart)?$/.test(name)) continue;
    const button = { box, label, enabled: disabled === undefined && !/\bdisabled\b/.test(box.names) };
    const previous = buttons.at(-1);
    if (previous && holds(previous.box, box)) previous.enabled &&= button.enabled;
    else buttons.push(button);
  }
  return buttons;
}
