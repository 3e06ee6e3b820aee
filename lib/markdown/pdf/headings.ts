/** Tells which of a PDF's blocks of lines are headings, and how deep. */
import { styleOf } from './fonts.ts';
import { isContentsLine, type Line, SENTENCE_END, type Span } from './lines.ts';
import { totalsOf } from './totals.ts';

/** The type of the running text. */
export interface Body {
  size: number;
  fonts: Set<string | undefined>;
}

/** By how much the headings of each depth are larger than the running text. */
export const HEADING_SIZES = [1.65, 1.3, 1.12];
export const CAPTION =
  /^(?:fig(?:ure|ura)?|tab(?:le|leau|elle|la)?|abb(?:ildung)?|listing|chart|exhibit)\.? ?[A-Z]?[\d.-]*\d/i;
const [LONGEST_HEADING, LONGEST_UNNUMBERED] = [200, 70];
const SECTION_NUMBER = /^((?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*)\.?\s+(?=\S*\p{L})/u;
const SUBSECTION = /^\d{1,2}(?:\.\d{1,2})+\.?\s/;
const FIGURES_ONLY = /^[-−–\d.,%e+\s]+$/;
const DEEPEST = 6;

const wordsOf = (block: Line[]): string => block.map(({ text }) => text).join(' ');

/** Headings of one kind have one depth. */
function kindOf(block: Line[]): string {
  const parts = SECTION_NUMBER.exec(block[0]!.text)?.[1]!.split('.').length ?? 1;
  return parts > 1 ? `${parts} numbers` : styleOf(block[0]!);
}

/** An entry of the contents ends with its page's number, after dots or a blank. */
const isEntry = ({ text, spans }: Line): boolean =>
  isContentsLine(text) || (spans.at(-2)?.gap !== undefined && /^(?:\d{1,4}|[ivxlc]+)$/.test(spans.at(-1)!.text));

/**
 * The large lines under a document's title that name its authors, their places and its date. They are centred as the
 * title is, have a mark or an email address, or no running text follows them.
 */
function creditsIn(page: Line[], isLarge: (line: Line) => boolean): Set<Line> {
  const largest = page.reduce((most, { size }) => Math.max(most, size), 0);
  const start = page.findLastIndex(({ size }) => size > largest * 0.97);
  const title = page[start];
  if (!title || !isLarge(title)) return new Set();
  const rest = page.slice(start + 1);
  const text = rest.findIndex(
    (line) => line.table ?? (!isLarge(line) && (line.text.length > 60 || SENTENCE_END.test(line.text))),
  );
  const isCentred = ({ left, right }: Line): boolean =>
    Math.abs(left + right - title.left - title.right) < 2 * largest &&
    Math.abs(left - title.left) > 1 &&
    left > rest[text]!.left + largest;
  const isSection = (line: Line): boolean =>
    /^(?:\d[\d.]*\s|[IVX]+\.\s|abstract|summary|contents|introduction)/i.test(line.text) && !/\b\d{4}$/.test(line.text);
  const front = text < 0 ? rest : rest.slice(0, text);
  const opensText = (line: Line): boolean =>
    text >= 0 &&
    !isCentred(line) &&
    !front
      .slice(front.indexOf(line) + 1)
      .some((later) => isLarge(later) && later.size >= line.size * 0.97 && line.y - later.y > 1.5 * line.size);
  const isAffiliated = (line: Line): boolean =>
    line.spans.some(({ shift, note }) => shift === 'sup' || note) ||
    front.slice(front.indexOf(line) + 1).some(({ text }) => /\w@\w/.test(text));
  return new Set(front.filter((line) => isLarge(line) && !isSection(line) && (!opensText(line) || isAffiliated(line))));
}

/** Returns a function that gives the depth which a line's size speaks for, or 0. `front` is the page with the title. */
export function depthBySizeOf(bodySize: number, front: Line[]): (line: Line) => number {
  const depthOf = ({ size }: Line): number => HEADING_SIZES.findIndex((least) => size >= bodySize * least) + 1;
  const credits = creditsIn(front, (line) => depthOf(line) > 0);
  return (line) => (credits.has(line) || isEntry(line) ? 0 : depthOf(line));
}

/**
 * A heading may stand right above its text, and a numbered one may share its line. Returns the two apart, or else the
 * block.
 */
export function splitHeading(block: Line[], body: Body): Line[][] {
  const first = block[0]!;
  const { font } = first.spans[0] ?? {};
  if (body.fonts.has(font) || first.pitch) return [block];
  const isText = (span: Span): boolean => span.font !== undefined && body.fonts.has(span.font);
  const at = block.slice(0, 3).findIndex(({ spans }) => spans.some(isText));
  const line = block[at];
  if (!line) return [block];
  const start = line.spans.findIndex(isText);
  const partOf = (spans: Span[]): Line => ({
    ...line,
    spans,
    text: spans.map(({ text }) => text).join(''),
    font: spans[0]!.font,
  });
  const above = block.slice(0, at);
  const head = start > 0 ? [...above, partOf(line.spans.slice(0, start))] : above;
  if (SUBSECTION.test(first.text) && /\p{L}{3}.{0,200}[.?:]\s*$/u.test(wordsOf(head)))
    return [head, [partOf(line.spans.slice(start)), ...block.slice(at + 1)]];
  const isAbove =
    at > 0 &&
    /^\p{Lu}/u.test(line.text) &&
    /^[\p{Lu}\d].*\p{L}{3}/u.test(first.text) &&
    (SECTION_NUMBER.test(first.text) || above.at(-1)!.right < line.right - 6 * line.size);
  return isAbove ? [above, block.slice(at)] : [block];
}

/** The text of charts: blocks that follow each other in fonts of their own, with the figures of an axis among them. */
export function chartLabelsIn(blocks: Line[][], body: Body): Set<Line[]> {
  const runs: Line[][][] = [[]];
  for (const block of blocks) {
    const { font, page, pitch, text } = block[0]!;
    const isText = pitch ?? (body.fonts.has(font) || CAPTION.test(text) || /^\d+\.\S*\s+\p{L}/u.test(text));
    if (isText || page !== runs.at(-1)![0]?.[0]!.page) runs.push([]);
    if (!isText) runs.at(-1)!.push(block);
  }
  const hasAxis = (run: Line[][]): boolean =>
    run.flat().flatMap(({ text }) => (FIGURES_ONLY.test(text) ? (text.match(/[\d.]+/g) ?? []) : [])).length >= 5;
  const inCharts = new Set(runs.filter(hasAxis).flat());
  // A section may begin with a chart, and then its heading is in the style of the others.
  const elsewhere = new Set(blocks.filter((block) => !inCharts.has(block)).map(([first]) => styleOf(first!)));
  return new Set([...inCharts].filter(([first]) => first!.size < body.size || !elsewhere.has(styleOf(first!))));
}

/**
 * The headings that only their font sets apart. Each is a short block above running text or another such heading. Unless
 * its number has several parts, most blocks in its style must be of that kind, and three if it has no number.
 */
function setApartIn(blocks: Line[][], body: Body, isHeading: (block: Line[]) => boolean): Set<Line[]> {
  const isOwnType = (line: Line): boolean =>
    !body.fonts.has(line.font) && !line.pitch && !line.table && line.size > body.size * 0.87;
  const isTableHead = (at: number): boolean =>
    CAPTION.test(blocks[at - 1]?.[0]!.text ?? '') &&
    (wordsOf(blocks[at + 1]!.slice(0, 2)).match(/\d/g)?.length ?? 0) > 5;
  const found = new Set<Line[]>();
  for (let at = blocks.length - 2; at >= 0; at--) {
    const [block, next] = [blocks[at]!, blocks[at + 1]!];
    if (block.length > 3 || isHeading(block) || !block.every(isOwnType) || block.some(isEntry)) continue;
    const words = wordsOf(block);
    const isNumbered = SECTION_NUMBER.test(words);
    const isTitle = isNumbered
      ? words.length <= LONGEST_HEADING && !/[,;:]$|(?:\. ?){4}/.test(words)
      : words.length <= LONGEST_UNNUMBERED &&
        /^[\p{Lu}\p{Lo}][^=@]*[^.,;:]$/u.test(words) &&
        !CAPTION.test(words) &&
        !isTableHead(at);
    const isWorded =
      (words.match(/\p{L}{3,}/gu)?.join('').length ?? 0) > words.length * (SUBSECTION.test(words) ? 0.15 : 0.5);
    const isProse = wordsOf(next).length > 40 && !/^\p{Ll}+ /u.test(isNumbered ? '' : next[0]!.text);
    const opensText =
      (found.has(next) && kindOf(next) !== kindOf(block)) ||
      (isProse && next.some(({ font }) => body.fonts.has(font))) ||
      (isNumbered && styleOf(next[0]!) !== styleOf(block[0]!));
    const isBelow = next[0]!.page === block[0]!.page && next[0]!.y <= block[0]!.y;
    if (isTitle && isWorded && opensText && isBelow && block[0]!.spans.slice(3).every(({ gap }) => !gap))
      found.add(block);
  }
  const countsOf = (some: Line[][]): Map<string, number> => totalsOf(some.map(([first]) => [styleOf(first!), 1]));
  const [alike, all] = [countsOf([...found]), countsOf(blocks.filter((block) => block.every(isOwnType)))];
  return new Set(
    [...found].filter((block) => {
      const style = styleOf(block[0]!);
      const fewest = Math.max(SECTION_NUMBER.test(wordsOf(block)) ? 1 : 3, all.get(style)! / 2);
      return SUBSECTION.test(wordsOf(block)) || alike.get(style)! >= fewest;
    }),
  );
}

/** Returns the depth of each block that is a heading. */
export function findHeadings(
  blocks: Line[][],
  body: Body,
  depthBySize: (line: Line) => number,
  labels: Set<Line[]>,
): Map<Line[], number> {
  const isLarge = (block: Line[]): boolean =>
    depthBySize(block[0]!) > 0 && wordsOf(block).length <= LONGEST_HEADING && /\p{L}/u.test(wordsOf(block));
  const candidates = blocks.filter((block) => !labels.has(block));
  const setApart = setApartIn(candidates, body, isLarge);
  const depths = new Map<Line[], number>();
  /** The headings that the text stands under, outermost first. */
  const open: { depth: number; kind: string }[] = [];
  for (const block of candidates.filter((block) => isLarge(block) || setApart.has(block))) {
    const kind = kindOf(block);
    const depth = setApart.has(block)
      ? (open.find((heading) => heading.kind === kind)?.depth ?? Math.min((open.at(-1)?.depth ?? 1) + 1, DEEPEST))
      : depthBySize(block[0]!);
    while (open.length > 0 && open.at(-1)!.depth >= depth) open.pop();
    open.push({ depth, kind });
    depths.set(block, depth);
  }
  return depths;
}
