/** Finds headings, paragraphs, list items and code among a PDF's lines. A PDF records none of them. */
import type { Heading, PhrasingContent, RootContent, Table } from 'mdast';
import { collapse } from '../../document/visible-text.ts';
import { html, lineOf, text } from '../writing/phrasing.ts';
import { styleOf, textFonts } from './fonts.ts';
import { takeFootnotes } from './footnotes.ts';
import { chartLabelsIn, depthBySizeOf, findHeadings, HEADING_SIZES, splitHeading } from './headings.ts';
import { compoundsIn } from './hyphens.ts';
import { withParagraphsWhole } from './interruptions.ts';
import { type Line, SENTENCE_END, type Span } from './lines.ts';
import { commonest } from './totals.ts';

const BULLET = /^[•◦▪●■‣\uf0b7\uf0a7]\s*/;
const ITEM_NUMBER = /^(?:\d{1,3}[.)]|\([a-z\d]{1,3}\)|[-–*])\s/;
/** A line of its own above a chapter's name. */
const CHAPTER = /^(?:chapter|appendix|part|kapitel|anhang|chapitre|annexe|cap[ií]t[ou]lo) (?:\d+|[IVX]+|[A-Z])$/i;
const SPACELESS = /[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]/;

/** A running head or foot stands apart at one height, and repeats on three pages but for the page's number. */
function withoutRunningLines(pages: Line[][], bodySize: number): Line[][] {
  const keysOf = (page: Line[], number: number): [Line, string][] => {
    const byHeight = page.toSorted((a, b) => b.y - a.y);
    const isApart = (line: Line): boolean =>
      page.every(({ y }) => Math.abs(y - line.y) < 1 || Math.abs(y - line.y) > 1.7 * line.size);
    const edges = new Set([...byHeight.slice(0, 2), ...byHeight.slice(-2)]);
    return [...edges]
      .filter((line) => page.length > 1 && !line.table && isApart(line))
      .flatMap((line) => {
        // Large type that repeats is a slide's title, unless it begins with the page's number.
        const isLarge = line.size >= bodySize * HEADING_SIZES.at(-1)!;
        const numbers = [...line.text.matchAll(isLarge ? /^\d+(?= \p{L})/gu : /\d+/g)].slice(-3);
        const counting = numbers.map(
          ({ 0: digits, index }) =>
            `${line.text.slice(0, index)}{${Number(digits) - number}}${line.text.slice(index + digits.length)}`,
        );
        return [...(isLarge ? [] : [line.text]), ...counting].map((key): [Line, string] => [
          line,
          `${Math.round(line.y)} ${key}`,
        ]);
      });
  };
  const keyed = pages.flatMap(keysOf);
  const counts = new Map<string, number>();
  for (const [, key] of keyed) counts.set(key, (counts.get(key) ?? 0) + 1);
  const running = new Set(keyed.filter(([, key]) => counts.get(key)! >= 3).map(([line]) => line));
  return pages.map((page) => page.filter((line) => !running.has(line)));
}

/** A row of a table, or of a table of contents, stays on a line of its own. */
const isTabular = ({ spans, text }: Line): boolean =>
  spans.some(({ gap }, index) => gap !== undefined && index > 1) || /(?:\. ?){5}/.test(text);

/** Returns the spans of some lines as one text. A word that a hyphen split is joined, unless the hyphen is its own. */
function joined(lines: Line[], isCompound: ReturnType<typeof compoundsIn>): Span[] {
  const spans: Span[] = [];
  for (const [index, line] of lines.entries()) {
    const previous = lines[index - 1];
    const half = previous && /(\p{L}{1,40})[-‐\u00ad]$/u.exec(previous.text)?.[1];
    const rest = /^\p{Ll}+/u.exec(line.text)?.[0];
    if (previous && (isTabular(previous) || isTabular(line))) spans.push({ text: '\n' });
    else if (half && rest && (previous.text.endsWith('\u00ad') || !isCompound(half, rest))) {
      spans.push({ ...spans.at(-1), text: spans.pop()!.text.slice(0, -1) });
    } else if (previous && !half && !(SPACELESS.test(previous.text.at(-1)!) && SPACELESS.test(line.text[0]!))) {
      spans.push({ text: ' ' });
    }
    for (const span of line.spans) spans.push(span);
  }
  return spans;
}

function phrasingOf(spans: Span[]): PhrasingContent[] {
  const nodes: PhrasingContent[] = [];
  for (const [index, { text: value, url, shift, note }] of spans.entries()) {
    const words = text(value.replace(/[\s\p{Cc}]+/gu, ' '));
    const tag = (name: string, neighbour?: Span) => (shift && neighbour?.shift !== shift ? [html(`<${name}>`)] : []);
    const own = [...tag(`${shift}`, spans[index - 1]), words, ...tag(`/${shift}`, spans[index + 1])];
    const last = nodes.at(-1);
    if (note) nodes.push({ type: 'footnoteReference', identifier: note });
    else if (value === '\n') nodes.push({ type: 'break' });
    else if (!url) nodes.push(...own);
    else if (last?.type === 'link' && last.url === url) last.children.push(...own);
    else nodes.push({ type: 'link', url, children: own });
  }
  return lineOf(nodes);
}

function codeOf(lines: Line[]): string {
  const margin = lines.reduce((least, { left }) => Math.min(least, left), Infinity);
  const written = lines.map(({ left, pitch, text, y, size }, index) => {
    const isAfterBlank = index > 0 && lines[index - 1]!.y - y > 1.8 * size;
    return (isAfterBlank ? '\n' : '') + ' '.repeat(Math.min(Math.round((left - margin) / pitch!), 200)) + text;
  });
  return written.join('\n');
}

function tableOf(rows: Line[][][], isCompound: ReturnType<typeof compoundsIn>): Table {
  const cellOf = (lines: Line[]): PhrasingContent[] =>
    phrasingOf(joined(lines, isCompound).map((span) => (span.text === '\n' ? { text: ' ' } : span)));
  return {
    type: 'table',
    children: rows.map((row) => ({
      type: 'tableRow',
      children: row.map((lines) => ({ type: 'tableCell', children: cellOf(lines) })),
    })),
  };
}

/** Returns a function that gives the step between a paragraph's lines, in units of their size. An abstract may have a wider one. */
function leadingsIn(lines: Line[]): (line: Line) => number {
  const steps = lines.slice(1).flatMap((line, index) => {
    const last = lines[index]!;
    const step = Math.round((10 * (last.y - line.y)) / line.size) / 10;
    const runsOn = last.text.length > 50 && !line.pitch && !SENTENCE_END.test(last.text) && /^\p{Ll}/u.test(line.text);
    return step > 0.8 && step < 2.5 && /\p{L}/u.test(line.text)
      ? { step, style: runsOn && styleOf(last) === styleOf(line) && styleOf(line) }
      : [];
  });
  const usual = commonest(steps.map(({ step }) => [step, 1])) ?? 1.2;
  const byStyle = new Map<string, [number, number][]>();
  for (const { step, style } of steps)
    if (style) (byStyle.get(style) ?? byStyle.set(style, []).get(style)!).push([step, 1]);
  const own = new Map([...byStyle].map(([style, found]) => [style, found.length > 2 ? commonest(found)! : 0]));
  return (line) => Math.max(usual, own.get(styleOf(line)) ?? 0);
}

const anchorOf = ({ page }: Line): Heading['data'] => ({ anchor: `page=${page}` });

/** `firstPage` is the number of the first of the pages. */
export function layOut(pages: Line[][], firstPage: number): RootContent[] {
  const inCells = pages.flat().flatMap(({ table = [] }) => table.flat(2).filter(({ size }) => size > 1));
  const running = pages.flat().filter(({ table }) => !table);
  const bodySize =
    commonest(
      (running.length > pages.length * 5 ? running : [...running, ...inCells]).map(({ size, text }) => [
        Math.round(size * 2) / 2,
        text.length,
      ]),
    ) ?? 1;
  const { pages: bodies, notes } = takeFootnotes(withoutRunningLines(pages, bodySize), bodySize, firstPage);
  const lines = bodies.flat();
  const body = { size: bodySize, fonts: textFonts(lines) };
  const leadingOf = leadingsIn(lines);
  const isCompound = compoundsIn(lines.map((line) => line.text));
  const depthOf = depthBySizeOf(bodySize, (firstPage === 1 && bodies.find(({ length }) => length > 0)) || []);

  function continues(block: Line[], line: Line): boolean {
    const last = block.at(-1)!;
    const step = (last.y - line.y) / line.size;
    if (last.table ?? line.table) return false;
    if (block.length === 1 && CHAPTER.test(last.text) && depthOf(last) && depthOf(line)) return last.page === line.page;
    if (Math.abs(last.size - line.size) > line.size * 0.15 || depthOf(last) !== depthOf(line)) return false;
    if (block[0]!.pitch)
      return line.pitch !== undefined && step < 3 && (step < 0 || line.left > block[0]!.left - 5 * line.size);
    // The numbers in a margin or on an axis make one paragraph.
    if (step > 0 && step < 3 && /^\d+$/.test(last.text) && /^\d+$/.test(line.text)) return true;
    const hasEnded = SENTENCE_END.test(last.text);
    if (BULLET.test(line.text) || (line.pitch && hasEnded)) return false;
    // The next column or page begins.
    if (step < 0.3) return !hasEnded && !line.pitch && /^\p{Ll}/u.test(line.text);
    if (step > Math.max(leadingOf(line) * 1.15, depthOf(line) ? 1.5 : 0)) return false;
    const isShort = last.right < line.right - 4 * line.size;
    if (ITEM_NUMBER.test(line.text) && (hasEnded || isShort || ITEM_NUMBER.test(last.text))) return false;
    return !(hasEnded && (isShort || (block.length > 1 && line.left > last.left + line.size / 2)));
  }

  const runs: Line[][] = [];
  for (const line of lines) {
    if (runs.length > 0 && continues(runs.at(-1)!, line)) runs.at(-1)!.push(line);
    else runs.push([line]);
  }
  const groups = runs.flatMap((run) => splitHeading(run, body));
  const labels = chartLabelsIn(groups, body);
  const headings = findHeadings(groups, body, depthOf, labels);

  const blocks: RootContent[] = [];
  for (const group of withParagraphsWhole(groups, body, headings, labels)) {
    const first = group[0]!;
    const spans = joined(group, isCompound);
    const words = collapse(spans.map((span) => span.text).join(''));
    const depth = headings.get(group) as Heading['depth'] | undefined;
    const data = anchorOf(first);
    if (first.table) blocks.push({ ...tableOf(first.table, isCompound), data });
    else if (depth) {
      blocks.push({
        type: 'heading',
        depth,
        data,
        children: [text(words), ...phrasingOf(spans.filter(({ note }) => note))],
      });
    } else if (first.pitch && group.every(({ pitch }) => pitch) && !spans.some(({ note }) => note))
      blocks.push({ type: 'code', data, value: codeOf(group) });
    else if (BULLET.test(first.text)) {
      const children = phrasingOf(spans.with(0, { ...spans[0], text: spans[0]!.text.replace(BULLET, '') }));
      const item = { type: 'listItem' as const, children: [{ type: 'paragraph' as const, data, children }] };
      const last = blocks.at(-1);
      if (last?.type === 'list') last.children.push(item);
      else blocks.push({ type: 'list', spread: false, children: [item] });
    } else blocks.push({ type: 'paragraph', data, children: phrasingOf(spans) });
  }
  for (const [identifier, note] of notes) {
    const children = phrasingOf(joined(note, isCompound));
    blocks.push({
      type: 'footnoteDefinition',
      identifier,
      children: [{ type: 'paragraph', data: anchorOf(note[0]!), children }],
    });
  }
  return blocks;
}
