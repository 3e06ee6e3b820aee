/** A page's foot, a note without a mark, a table or a figure may stand where a paragraph runs on to the next column or page. */
import { type Body, CAPTION } from './headings.ts';
import type { Line } from './lines.ts';

/** Joins the halves of each such paragraph, so that what stood between them follows it. */
export function withParagraphsWhole(
  blocks: Line[][],
  body: Body,
  headings: Map<Line[], number>,
  labels: Set<Line[]>,
): Line[][] {
  const isBodyText = ({ size, pitch, table }: Line): boolean =>
    !pitch && !table && Math.abs(size - body.size) < body.size * 0.05;
  const isAside = (block: Line[]): boolean => {
    const { table, text, size, pitch } = block[0]!;
    return table !== undefined || labels.has(block) || CAPTION.test(text) || (size < body.size * 0.95 && !pitch);
  };
  function breaksOff(block: Line[]): boolean {
    const [last, before] = [block.at(-1)!, block.at(-2)];
    const isFull = last.text.length > 25 && (!before || last.right - last.left > (before.right - before.left) * 0.85);
    return isBodyText(last) && isFull && /[\p{L},\u00ad-]$/u.test(last.text);
  }
  const goesOn = (last: Line, next: Line): boolean =>
    isBodyText(next) &&
    /^\p{Ll}/u.test(next.text) &&
    (next.page !== last.page || (next.y > last.y && next.left > last.right));

  const whole: Line[][] = [];
  let open: Line[] | undefined;
  for (const block of blocks) {
    if (headings.has(block)) open = undefined;
    else if (!isAside(block)) {
      const isRest = open !== undefined && goesOn(open.at(-1)!, block[0]!);
      const paragraph = isRest ? open! : [];
      for (const line of block) paragraph.push(line);
      if (!isRest) whole.push(paragraph);
      open = breaksOff(paragraph) ? paragraph : undefined;
      continue;
    }
    whole.push(block);
  }
  return whole;
}
