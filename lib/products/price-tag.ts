/** What one amount's place, label and element say of it. */
import { PRICE_NAMES, type Amount } from './amounts.ts';
import type { Cards } from './cards.ts';
import type { Condition } from './conditions.ts';
import { distance, type PageLayout } from './layout.ts';
import { lineage, type OutlineNode } from './outline.ts';
import { BEFORE_TAX, FORMER_PRICE_LABEL, OTHER_AMOUNT_LABEL, OTHER_AMOUNT_SUFFIX, PRICE_LABEL } from './vocabulary.ts';

export interface PriceTag extends Amount {
  isInProse: boolean;
  isBeforeTax: boolean;
  isHidden: boolean;
  /** Why it is not the price, where the page says so outright. */
  condition?: Condition;
  /** `former` is a struck-through or list price; `other` is shipping, a saving, an instalment, a unit or net price. */
  role: 'current' | 'former' | 'other';
  /** The evidence that it is what a buyer pays for the page's own product. */
  score: number;
}

const FORMER_NAMES =
  /\b(?:old|was|strike\w*|crossed|through|rrp|msrp|uvp|before|previous|former|compare|barre|(?:list|old|was|retail|market) ?price|price(?:old|was))\b/;
export const CURRENT_NAMES =
  /\b(?:price)?(?:sales?|special|final|current|now|new|our|offer|actual|deal|discounted|main)(?:price)?\b/;
const OTHER_NAMES = /\b(?:shipping|delivery|sav(?:e|ings?)|instal+ments?|monthly|financ\w+|per unit|unit price|ppu)\b/;
const NET_NAMES = /\b(?:excl?(?:uding)? (?:tax|vat)|without tax)\b/;
/** What an option adds to the price or takes from it. */
const SIGNED = /(?:^|[ (])(?:\+ ?|[−-])$/;

export function judge(found: Amount, page: PageLayout, cards: Cards): PriceTag {
  const { symbol, box, start, end } = found;
  // An element that holds two amounts says nothing of which is which.
  const own = lineage(box, 5).filter(
    (outer) =>
      outer.end - outer.start <= end - start + 30 && !/\d[.,]?\d(?!\d* ?%)/.test(textAround(page, outer, start, end)),
  );
  const isNamedPrice = isNamed(PRICE_NAMES, lineage(box, 3));
  const inLine = start - lineStart(page, start) + restOfLine(page, end).length;
  const isLong = Math.min(inLine, box.end - box.start - (end - start)) > 25;
  const { aside, hidden, linked, choice } = page.settingOf(box);
  const evidence: [boolean, number][] = [
    [isNamedPrice, 2],
    [isNamed(CURRENT_NAMES, own) || PRICE_LABEL.test(textBefore(page, start)), 1],
    [symbol !== undefined, 1.5],
    [isLong, -2],
    [aside || cards.contain(box), -7],
    [linked, -3],
    [hidden, -2.5],
    [choice, -3],
  ];
  const button = page.buttons[0]?.box;
  const score =
    evidence.reduce((sum, [applies, weight]) => sum + (applies ? weight : 0), 0) +
    (page.title ? 4 * nearness(distance(page.title, box)) : 0) +
    (button ? 1.5 * nearness(distance(box, button)) : 0);
  return {
    ...found,
    ...meaningOf(found, own, page),
    score,
    isHidden: hidden,
    isInProse: inLine > (isNamedPrice ? 45 : 25),
  };
}

/** `own` are the elements that hold this amount and no other. */
function meaningOf(
  { box, start, end }: Amount,
  own: OutlineNode[],
  page: PageLayout,
): Pick<PriceTag, 'role' | 'isBeforeTax'> {
  const isFormer = isMarkedFormer(page, box, start) || isNamed(FORMER_NAMES, own);
  // A label with a colon may stand in a cell of its own.
  const cell = /[:：]\n$/.test(page.text.slice(Math.max(0, start - 2), start)) ? lineStart(page, start - 1) : start;
  const labels = [lineStart(page, start), own.at(-1)?.start ?? start, cell].map((from) =>
    page.text.slice(from, start).replaceAll('\n', ' '),
  );
  const after = restOfLine(page, end);
  const isOther =
    isNamed(OTHER_NAMES, own) ||
    labels.some((label) => OTHER_AMOUNT_LABEL.test(label) || SIGNED.test(label)) ||
    OTHER_AMOUNT_SUFFIX.test(after);
  const isBeforeTax =
    isNamed(NET_NAMES, own) || [...labels, after].some((text) => BEFORE_TAX.test(text) && !/\d[.,]\d/.test(text));
  return { role: isFormer ? 'former' : isOther ? 'other' : 'current', isBeforeTax };
}

export function isMarkedFormer(page: PageLayout, box: OutlineNode, start: number): boolean {
  return lineage(box, 5).some(isStruck) || FORMER_PRICE_LABEL.test(textBefore(page, start));
}

function isNamed(pattern: RegExp, boxes: OutlineNode[]): boolean {
  return boxes.some((box) => pattern.test(box.names));
}

function nearness(characters: number): number {
  return 1 / (1 + characters / 400);
}

export function textBefore(page: PageLayout, start: number): string {
  return page.text.slice(Math.max(0, start - 40), start).replaceAll('\n', ' ');
}

function lineStart(page: PageLayout, at: number): number {
  const from = Math.max(0, at - 40);
  return from + page.text.slice(from, at).lastIndexOf('\n') + 1;
}

export function restOfLine(page: PageLayout, from: number): string {
  return page.text.slice(from, from + 30).split('\n')[0] ?? '';
}

function textAround(page: PageLayout, box: OutlineNode, start: number, end: number): string {
  return `${page.text.slice(box.start, start)} ${page.text.slice(end, Math.max(end, box.end))}`;
}

export function isStruck({ tag, attributes }: OutlineNode): boolean {
  return (
    ['del', 's', 'strike'].includes(tag) ||
    /line-through/.test(attributes.style?.slice(0, 400) ?? '') ||
    attributes['data-price-type'] === 'oldPrice' ||
    attributes['data-a-strike'] === 'true'
  );
}
