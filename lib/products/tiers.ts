/** Prices by quantity. */
import type { Amount } from './amounts.ts';
import type { PageLayout } from './layout.ts';
import { lineage, textOf, type OutlineNode } from './outline.ts';
import { QUANTITY, TIER } from './quantity-words.ts';

const MAX_CELLS = 12;

function childrenOf({ boxes }: PageLayout, parent: OutlineNode): OutlineNode[] {
  const children = [];
  for (let at = parent.index + 1; at <= parent.last && children.length < MAX_CELLS; at = boxes[at]!.last + 1) {
    children.push(boxes[at]!);
  }
  return children;
}

const toCount = (written: string | undefined): number | undefined =>
  written === undefined ? undefined : Number(written.replaceAll(',', ''));

const tierIn = (label: string): number | undefined => toCount(TIER.exec(label)?.slice(1).find(Boolean));

/** The quantity in the first cell of the amount's row, or at the head of its column. */
function tierInTable(page: PageLayout, cell: OutlineNode): number | undefined {
  const table = lineage(cell, 4).find(({ tag }) => tag === 'table');
  const top = table && page.boxes.slice(table.index, table.index + MAX_CELLS).find(({ tag }) => tag === 'tr');
  if (!top) return undefined;
  const [row, heads] = [childrenOf(page, cell.parent!), childrenOf(page, top)];
  const corner = heads[0] ? textOf(page, heads[0], 30) : '';
  // Under another heading, `38-40` is a size and `3+` an age.
  if (!QUANTITY.test(corner) && heads[0]?.tag === 'th' && /^\D+$/.test(corner)) return undefined;
  return [row[0], heads[row.indexOf(cell)]]
    .map((label) => (label && label !== cell ? textOf(page, label, 30) : ''))
    .map(
      (label) =>
        tierIn(label) ?? (QUANTITY.test(corner) ? toCount(/^\d[\d,]*(?![\d.]| ?[$€£])/.exec(label)?.[0]) : undefined),
    )
    .find(Boolean);
}

/** How many must be bought for the amount to hold, if the page says so. `label` is the text before it. */
export function tierOf(page: PageLayout, { box }: Amount, label: string): number | undefined {
  const cell = lineage(box, 4).find(({ tag, start, end }) => tag === 'td' && end - start < 20);
  return cell ? tierInTable(page, cell) : tierIn(label);
}
