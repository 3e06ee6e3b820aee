/** Joins the pieces of text that a PDF page draws into lines, in the order in which it draws them. */
import type { Piece } from './pieces.ts';
import { commonest } from './totals.ts';

export interface LinkArea {
  url: string;
  rect: number[];
}

export interface Span {
  text: string;
  url?: string;
  font?: string;
  shift?: 'sup' | 'sub';
  /** The identifier of the footnote that it marks. */
  note?: string;
  /** The width of the blank before it, if that is wider than between words. */
  gap?: number;
}

export interface Line {
  spans: Span[];
  text: string;
  left: number;
  right: number;
  /** The baseline, from the page's foot. */
  y: number;
  /** The size of most of its letters. */
  size: number;
  /** The font of most of its letters. */
  font?: string;
  /** The number of its page. */
  page?: number;
  /** The width of a letter, if all are in a fixed-width font. */
  pitch?: number;
  /** A table stands among the lines as one without text. These are its rows, their cells and the cells' lines. */
  table?: Line[][][];
}

/** These are in units of the font's size. */
const [WORD_GAP, WIDE_GAP, LINE_DRIFT, LEAST_SHIFT] = [0.15, 1.2, 0.65, 0.12];

export const SENTENCE_END = /[.:;?!。]['"’”)]?$/;
export const RIGHT_TO_LEFT = /[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/g;

/** It leads by a row of dots to a page's number. */
export const isContentsLine = (text: string): boolean =>
  /(?:[.·…] ?){4}\s*(?:\d+|[ivxlc]+)$/.test(text.trimEnd().slice(-30));

/**
 * A line of Hebrew or Arabic is read from the right, but for the numbers and Latin words in it. Each piece gets the
 * place that it would have in a line that runs from the left.
 */
function fromTheRight(pieces: Piece[]): Piece[] {
  const runs: Piece[][] = [];
  const isLatin = ({ text }: Piece): boolean => !text.match(RIGHT_TO_LEFT) && /[\p{L}\p{N}]/u.test(text);
  const sorted = pieces.toSorted((a, b) => a.left - b.left);
  for (const [at, piece] of sorted.entries()) {
    const last = runs.at(-1);
    const isBetween = !piece.text.match(RIGHT_TO_LEFT) && sorted[at + 1] && isLatin(sorted[at + 1]!);
    if (last && isLatin(last[0]!) && (isLatin(piece) || isBetween)) last.push(piece);
    else runs.push([piece]);
  }
  return runs.reverse().flatMap((run) => {
    const move = -run[0]!.left - run.at(-1)!.right;
    return run.map((piece) => ({ ...piece, left: piece.left + move, right: piece.right + move }));
  });
}

function runsFromTheRight(pieces: Piece[]): boolean {
  const text = pieces.map((piece) => piece.text).join('');
  const count = text.match(RIGHT_TO_LEFT)?.length ?? 0;
  return count > 0 && count > (text.match(/\p{L}/gu)?.length ?? 0) / 3;
}

/** A link is an area of the page. A word's place within its piece is estimated from its share of the letters. */
function spansOf({ text, left, right, y }: Piece, areas: LinkArea[]): Span[] {
  const near = areas.filter(
    ({ rect }) =>
      rect[1]! - 2 <= y && y < rect[3]! - 2 && rect[0]! < Math.max(left, right) && Math.min(left, right) < rect[2]!,
  );
  if (near.length === 0) return [{ text }];
  return [...text.matchAll(/\S+|\s+/g)].map(({ 0: word, index }) => {
    const middle = left + ((index + word.length / 2) / text.length) * (right - left);
    return { text: word, url: near.find(({ rect }) => rect[0]! <= middle && middle <= rect[2]!)?.url };
  });
}

function lineOf(drawn: Piece[], areas: LinkArea[]): Line {
  const isMirrored = runsFromTheRight(drawn);
  const pieces = isMirrored ? fromTheRight(drawn) : drawn;
  const main = pieces.reduce((longest, piece) => (piece.text.length > longest.text.length ? piece : longest));
  const largest = pieces.reduce((found, piece) => (piece.size > found.size * 1.1 ? piece : found), main);
  const isMono = pieces.every((piece) => piece.isMono);
  const pitch = isMono ? (main.right - main.left) / main.text.length || main.size : undefined;
  const spans = pieces.flatMap((piece, index): Span[] => {
    const gap = index > 0 ? piece.left - pieces[index - 1]!.right : 0;
    const rise = piece.size < largest.size * 0.9 ? (piece.y - largest.y) / largest.size : 0;
    const shift = Math.abs(rise) < LEAST_SHIFT ? undefined : rise > 0 ? 'sup' : 'sub';
    const own = spansOf(isMirrored ? { ...piece, left: -piece.left, right: -piece.right } : piece, areas).map(
      (span): Span => ({ ...span, shift, font: piece.font }),
    );
    if (gap < main.size * WORD_GAP && gap > -main.size) return own;
    const blank = ' '.repeat(pitch ? Math.min(Math.max(1, Math.round(gap / pitch)), 200) : 1);
    return [{ text: blank, ...(gap > main.size * WIDE_GAP && { gap }) }, ...own];
  });
  const text = spans.map((span) => span.text).join('');
  const font = commonest(pieces.map((piece) => [piece.font, piece.isMono ? 0 : piece.text.length]));
  return {
    spans,
    text,
    left: pieces[0]!.left,
    right: pieces.at(-1)!.right,
    y: largest.y,
    size: main.size,
    font,
    pitch,
  };
}

/** Groups the pieces that follow each other at one height. */
export function rowsOf(pieces: Piece[]): Piece[][] {
  const rows: Piece[][] = [];
  for (const piece of pieces) {
    const first = rows.at(-1)?.[0];
    if (first && Math.abs(piece.y - first.y) < LINE_DRIFT * Math.max(piece.size, first.size)) rows.at(-1)!.push(piece);
    else rows.push([piece]);
  }
  return rows;
}

export const linesOf = (pieces: Piece[], areas: LinkArea[]): Line[] => rowsOf(pieces).map((row) => lineOf(row, areas));
