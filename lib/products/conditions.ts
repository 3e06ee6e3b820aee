/** Amounts that look like the price but are not what anyone may pay today for a new one. */
import type { Amount } from './amounts.ts';
import type { PageLayout } from './layout.ts';
import { holds, lineage } from './outline.ts';
import { FOR_MEMBERS, INSTALMENT, LOWEST_PRICE, NOT_FOR_MEMBERS, USED } from './condition-words.ts';
import { PER_USE } from './quantity-words.ts';

export type Condition = 'instalment' | 'members' | 'used' | 'lowest' | 'per-use' | 'bulk';

const LONGEST_LABEL = 110;
const NAMES: [Condition, RegExp][] = [
  ['lowest', /\b(?:omnibus|lowest|30 ?days?)\b/],
  ['instalment', /\b(?:instal+ments?|monthly|financ\w+|credit|splatky|raty|cuotas|klarna|afterpay)\b/],
  ['members', /(?<!non )\b(?:club|clubcard|members?|loyalty|vip)\b/],
  ['used', /\b(?:used|open box|refurb\w*|pre owned)\b/],
];

/** The words that belong to an amount: those since the amount before, and those after it if it is its line's last. */
export function wordsAround(
  page: PageLayout,
  { box, start, end }: Amount,
  previous?: Amount,
  next?: Amount,
): { before: string; after: string } {
  const from = Math.max(previous && previous.end <= start ? previous.end : 0, start - LONGEST_LABEL);
  const lines = page.text.slice(from, start).split('\n');
  const [after = ''] = page.text.slice(end, end + LONGEST_LABEL).split('\n');
  const isLast = !next || next.start > end + after.length;
  const own = lines.at(-1)!;
  // A label may stand on the line above, within the same small element.
  const above = own.trim() === '' && lines.length > (from === previous?.end ? 2 : 1) ? lines.at(-2)! : '';
  const isAboveOwn = lineage(box, 4).some(
    (outer) =>
      outer.start <= start - above.length &&
      outer.end - outer.start < LONGEST_LABEL &&
      !(page.title && holds(outer, page.title)) &&
      !(next && holds(outer, next.box)),
  );
  return { before: above && isAboveOwn ? above : own, after: isLast ? after : '' };
}

function byWords(before: string, after: string): Condition | undefined {
  const both = `${before} ${after}`;
  if (LOWEST_PRICE.test(both) && /(?<!\d)30(?!\d)/.test(both)) return 'lowest';
  // "€499 or pay in instalments" names the whole price.
  if (INSTALMENT.test(before)) return 'instalment';
  const near = `${before.slice(-40)} ${after.slice(0, 25)}`;
  if (FOR_MEMBERS.test(near) && !NOT_FOR_MEMBERS.test(near)) return 'members';
  return USED.test(near) ? 'used' : undefined;
}

/** `amounts` are in the page's order. */
export function conditionOf(page: PageLayout, amounts: Amount[], at: number): Condition | undefined {
  const [previous, amount, next] = [amounts[at - 1], amounts[at]!, amounts[at + 1]];
  const { before, after } = wordsAround(page, amount, previous, next);
  const own = lineage(amount.box, 3).filter(
    (outer) =>
      outer.end - outer.start < LONGEST_LABEL && ![previous, next].some((other) => other && holds(outer, other.box)),
  );
  const isPerUse = PER_USE.test(page.text.slice(amount.end, amount.end + 25));
  return (
    byWords(before, after) ??
    (isPerUse ? 'per-use' : undefined) ??
    NAMES.find(([, names]) => own.some((outer) => names.test(outer.names)))?.[0]
  );
}
