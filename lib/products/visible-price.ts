/** Weighs a page's amounts against each other. */
import type { Amount } from './amounts.ts';
import type { Cards } from './cards.ts';
import { conditionOf, wordsAround } from './conditions.ts';
import type { PageLayout } from './layout.ts';
import { holds, lineage } from './outline.ts';
import { CURRENT_NAMES, isMarkedFormer, isStruck, judge, type PriceTag, restOfLine, textBefore } from './price-tag.ts';
import { tierOf } from './tiers.ts';
import { WITH_TAX } from './vocabulary.ts';

/** These name the only price of a product that is not on sale, and the former price of one that is. */
const USUAL_NAMES = /\b(?:regular|original|normal|standard|base)\b/;
/** No country's tax adds more. */
const MOST_TAX = 1.3;
/** An amount with less is among other products, and could never be taken for the price. */
const LEAST_SCORE = -1;

/** Every amount on the page, the likeliest price first. */
export function judgeAmounts(amounts: Amount[], page: PageLayout, cards: Cards): PriceTag[] {
  const judged = amounts.map((amount) => judge(amount, page, cards));
  const tags = withoutBulkPrices(judged, page).map((tag, at) =>
    [at - 1, at + 1].some((other) => isNetOf(page, tag, judged[other])) ? { ...tag, isBeforeTax: true } : tag,
  );
  setAsideConditional(tags, page);
  // A price before tax is the price, where the page shows none with tax.
  const grosses = tags.filter((tag) => tag.role !== 'other' && !tag.isBeforeTax);
  for (const tag of tags.filter(({ role, isBeforeTax }) => role === 'current' && isBeforeTax)) {
    if (grosses.some((gross) => addsTaxTo(gross, tag) && !isMarkedFormer(page, gross.box, gross.start)))
      tag.role = 'other';
  }
  tags.forEach((tag, at) => {
    // Some themes name the place for a former price so, and put the only price there.
    const isAlone = !tags.slice(Math.max(0, at - 3), at + 4).some((next) => couldReplace(next, tag));
    if (tag.role === 'former' && isAlone && !isMarkedFormer(page, tag.box, tag.start)) tag.role = 'current';
    const isUndercut = [tags[at - 1], tags[at + 1]].some((next) => next && undercuts(next, tag));
    if (isUndercut && tag.role === 'current') tag.role = 'former';
  });
  return tags.sort((a, b) => b.score - a.score);
}

/** Of prices by quantity, the one for the smallest order counts. A higher price beside them with no quantity is for one. */
function withoutBulkPrices(tags: PriceTag[], page: PageLayout): PriceTag[] {
  const isWeighed = ({ score, role }: PriceTag): boolean => score > LEAST_SCORE && role === 'current';
  const tiers = tags.map((tag, at) =>
    isWeighed(tag) ? tierOf(page, tag, wordsAround(page, tag, tags[at - 1], tags[at + 1]).before) : undefined,
  );
  return tags.map((tag, at) => {
    const tier = tiers[at] ?? 1;
    const isForFewer = (other: PriceTag, index: number): boolean =>
      isWeighed(other) && (tiers[index] ?? 1) < tier && other.amount > tag.amount && other.score > tag.score - 3;
    return tier > 1 && tags.some(isForFewer) ? { ...tag, role: 'other', condition: 'bulk' } : tag;
  });
}

/** In `£10 (£12 inc. VAT)` and `3,000円（税込3,300円）`, only the higher amount says what it is. */
function isNetOf(page: PageLayout, net: PriceTag, gross: PriceTag | undefined): boolean {
  if (gross?.role !== 'current' || gross.amount <= net.amount || !addsTaxTo(gross, net)) return false;
  if (Math.abs(gross.start - net.start) > 50) return false;
  const [first, second] = gross.start < net.start ? [gross, net] : [net, gross];
  const between = page.text.slice(first.end, second.start);
  // With no bracket, slash or label to set the second apart, the two are a reduced price and the former one.
  const split = between.search(/[(（[/|][^)）\]]*$|\S+(?: \S+){0,2} ?[:：]\s?$|(?:税込み?|含[稅税])$/);
  if (split < 0) return false;
  const [ofFirst, ofSecond] = [between.slice(0, split), between.slice(split)];
  const labels = [textBefore(page, first.start).slice(-15) + ofFirst, ofSecond + restOfLine(page, second.end)];
  const [isFirstGross, isSecondGross] = labels.map((label) => WITH_TAX.test(label));
  return isFirstGross !== isSecondGross && isFirstGross === (first === gross);
}

/** A page may sell only to members, or only a used one, so such a price is set aside only for a higher one beside it. */
function setAsideConditional(tags: PriceTag[], page: PageLayout): void {
  const conditions = tags.map((tag, at) =>
    tag.score > LEAST_SCORE && !tag.condition ? conditionOf(page, tags, at) : undefined,
  );
  for (const [at, tag] of tags.entries()) {
    const condition = conditions[at];
    if (!condition) continue;
    const isRival = (other: PriceTag, index: number): boolean =>
      !conditions[index] &&
      (condition !== 'per-use' || isPackOf(other, tag)) &&
      other.score > Math.max(tag.score - 3, 0) &&
      (condition === 'lowest' ? other.role === 'current' : other.role !== 'other' && other.amount > tag.amount) &&
      !lineage(other.box, 5).some(isStruck);
    const rivals = tags.filter(isRival);
    if (rivals.length === 0 && condition !== 'instalment') continue;
    Object.assign(tag, { role: 'other', condition });
    // Beside a members' price, the "regular price" is what others pay.
    if (condition === 'members' && rivals.every(({ role }) => role === 'former')) rivals[0]!.role = 'current';
  }
}

function isPackOf(pack: PriceTag, use: PriceTag): boolean {
  const isBeside = Math.abs(pack.start - use.start) < 100 && pack.score > use.score - 1.5;
  return pack.role === 'current' && pack.amount >= 2 * use.amount && isBeside;
}

function addsTaxTo(gross: PriceTag, net: PriceTag): boolean {
  const ratio = gross.amount / net.amount;
  return ratio >= 1 && ratio <= MOST_TAX && gross.score > net.score - 3;
}

function couldReplace(lower: PriceTag, higher: PriceTag): boolean {
  return lower.role === 'current' && lower.amount < higher.amount && lower.score > higher.score - 3;
}

/** Of two prices side by side, the higher is the former one if the markup sets either apart. */
function undercuts(lower: PriceTag, higher: PriceTag): boolean {
  if (lower.role !== 'current' || lower.amount >= higher.amount || lower.symbol !== higher.symbol) return false;
  if (Math.abs(lower.start - higher.start) > 40 || lower.score < higher.score - 3) return false;
  const apart = (tag: PriceTag, other: PriceTag) => lineage(tag.box, 3).filter((box) => !holds(box, other.box));
  return (
    apart(higher, lower).some((box) => USUAL_NAMES.test(box.names)) ||
    apart(lower, higher).some((box) => box.tag === 'ins' || CURRENT_NAMES.test(box.names))
  );
}
