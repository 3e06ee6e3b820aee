/** Finds headings, paragraphs, list items and code among a PDF's lines. A PDF records none of them. */
import type { Heading, PhrasingContent, RootContent, Table } from 'mdast';
import { collapse } from '../../document/visible-text.ts';
import { html, lineOf, text } from '../writing/phrasing.ts';
import { takeFootnotes } from './footnotes.ts';
import { compoundsIn } from './hyphens.ts';
import { isContentsLine, type Line, type Span } from './lines.ts';

/** By how much the headings of each depth are larger than the running text. */
const HEADING_SIZES = [1.65, 1.3, 1.12];
const LONGEST_HEADING = 200;
const BULLET = /^[•◦▪●■‣\uf0b7\uf0a7]\s*/;
const ITEM_NUMBER = /^(?:\d{1,3}[.)]|\([a-z\d]{1,3}\)|[-–*])\s/;
const SENTENCE_END = /[.:;?!。]['"’”)]?$/;
const SPACELESS = /[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]/;

function commonest<T>(weighted: [T, number][]): T | undefined {
  const totals = new Map<T, number>();
  for (const [value, weight] of weighted) totals.set(value, (totals.get(value) ?? 0) + weight);
  return [...totals].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** A running head or foot stands apart at one height, and repeats on three pages but for the page's number. */
function withoutRunningLines(pages: Line[][], bodySize: number): Line[][] {
  const keysOf = (page: Line[], number: number): [Line, string][] => {
    const byHeight = page.toSorted((a, b) => b.y - a.y);
    const isApart = (line: Line): boolean =>
      page.every(({ y }) => Math.abs(y - line.y) < 1 || Math.abs(y - line.y) > 1.7 * line.size);
    const edges = new Set([...byHeight.slice(0, 2), ...byHeight.slice(-2)]);
    return [...edges]
      .filter((line) => page.length > 1 && !line.table && line.size < bodySize * HEADING_SIZES.at(-1)! && isApart(line))
      .flatMap((line) => {
        const numbers = [...line.text.matchAll(/\d+/g)].slice(-3);
        const counting = numbers.map(
          ({ 0: digits, index }) =>
            `${line.text.slice(0, index)}{${Number(digits) - number}}${line.text.slice(index + digits.length)}`,
        );
        return [line.text, ...counting].map((key): [Line, string] => [line, `${Math.round(line.y)} ${key}`]);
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

/** An entry of the contents ends with its page's number, after dots or a blank. */
const isEntry = ({ text, spans }: Line): boolean =>
  isContentsLine(text) || (spans.at(-2)?.gap !== undefined && /^(?:\d{1,4}|[ivxlc]+)$/.test(spans.at(-1)!.text));

/**
 * The large lines under a document's title that name its authors, their places and its date. They are centred as the
 * title is, or no running text follows them.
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
  return new Set(front.filter((line) => isLarge(line) && !isSection(line) && !opensText(line)));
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
  const steps = lines.slice(1).map((line, index) => Math.round((10 * (lines[index]!.y - line.y)) / line.size) / 10);
  const leading = commonest(steps.filter((step) => step > 0.8 && step < 2.5).map((step) => [step, 1])) ?? 1.2;
  const isCompound = compoundsIn(lines.map((line) => line.text));
  const depthBySize = ({ size }: Line): number => HEADING_SIZES.findIndex((least) => size >= bodySize * least) + 1;
  const credits = creditsIn(firstPage === 1 ? (bodies[0] ?? []) : [], (line) => depthBySize(line) > 0);
  const depthOf = (line: Line): number => (credits.has(line) || isEntry(line) ? 0 : depthBySize(line));

  function continues(block: Line[], line: Line): boolean {
    const last = block.at(-1)!;
    const step = (last.y - line.y) / line.size;
    if (last.table ?? line.table) return false;
    if (Math.abs(last.size - line.size) > line.size * 0.15 || depthOf(last) !== depthOf(line)) return false;
    if (block[0]!.pitch)
      return line.pitch !== undefined && step < 3 && (step < 0 || line.left > block[0]!.left - 5 * line.size);
    const hasEnded = SENTENCE_END.test(last.text);
    if (BULLET.test(line.text) || (line.pitch && hasEnded)) return false;
    // The next column or page begins.
    if (step < 0.3) return !hasEnded && !line.pitch && /^\p{Ll}/u.test(line.text);
    if (step > Math.max(leading * 1.15, depthOf(line) ? 1.5 : 0)) return false;
    const isShort = last.right < line.right - 4 * line.size;
    if (ITEM_NUMBER.test(line.text) && (hasEnded || isShort || ITEM_NUMBER.test(last.text))) return false;
    return !(hasEnded && (isShort || (block.length > 1 && line.left > last.left + line.size / 2)));
  }

  const groups: Line[][] = [];
  for (const line of lines) {
    if (groups.length > 0 && continues(groups.at(-1)!, line)) groups.at(-1)!.push(line);
    else groups.push([line]);
  }

  const blocks: RootContent[] = [];
  for (const group of groups) {
    const first = group[0]!;
    const spans = joined(group, isCompound);
    const words = collapse(spans.map((span) => span.text).join(''));
    const depth = depthOf(first) as Heading['depth'] | 0;
    const data = anchorOf(first);
    if (first.table) blocks.push({ ...tableOf(first.table, isCompound), data });
    else if (depth && words.length <= LONGEST_HEADING && /\p{L}/u.test(words)) {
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
