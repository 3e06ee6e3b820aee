/**
 * Asks LiteParse where a page's tables and columns are. It finds those better than any other library that was tried,
 * but loses raised letters, dashes and the order of right-to-left words, so the text itself stays that of PDF.js.
 */
import { type AnnotationRect, initSync, type LayoutBlock, LiteParse } from '@llamaindex/liteparse-wasm';
import { startWasm } from '../../threads/wasm.ts';
import { isContentsLine, rowsOf } from './lines.ts';
import type { Piece } from './pieces.ts';

export type { LayoutBlock };

/** In units of the font's size. */
const COLUMN_GAP = 0.8;

export const lieIn =
  ({ x, y, width, height }: AnnotationRect, margin = 1) =>
  ({ middle }: Piece): boolean =>
    middle.x >= x - margin &&
    middle.x <= x + width + margin &&
    middle.y >= y - margin &&
    middle.y <= y + height + margin;

/** Only a page that has text side by side at several heights can hold a table or columns. */
export function hasTextSideBySide(pieces: Piece[]): boolean {
  const rows = rowsOf(pieces.toSorted((a, b) => b.y - a.y)).map((row) => row.sort((a, b) => a.left - b.left));
  const isParted = (row: Piece[]): boolean =>
    row.some(
      (piece, at) =>
        at > 0 && piece.left - row[at - 1]!.right > COLUMN_GAP * piece.size && row[at - 1]!.text.length + at > 2,
    ) && !isContentsLine(row.map(({ text }) => text).join(' '));
  return rows.filter(isParted).length > 1;
}

/** Returns the blocks of some pages in reading order, by the pages' numbers. */
export async function findRegions(bytes: Uint8Array, numbers: number[]): Promise<Map<number, LayoutBlock[]>> {
  if (numbers.length === 0) return new Map();
  startWasm('pdfLayout', initSync);
  const parser = new LiteParse({
    targetPages: numbers.join(),
    ocrEnabled: false,
    imageMode: 'off',
    outputFormat: 'markdown',
    extractBlocks: true,
    extractLinks: false,
    keepHeadersFooters: true,
    quiet: true,
  });
  const { pages } = await parser.parse(bytes);
  parser.free();
  return new Map(pages.map(({ pageNum, blocks = [] }) => [pageNum, blocks]));
}

/** Most PDFs draw their text in reading order. One that draws its columns row by row is put in the order of its blocks. */
export function inReadingOrder(pieces: Piece[], blocks: LayoutBlock[]): Piece[] {
  const tests = blocks.map(({ bbox }) => bbox && lieIn(bbox));
  let last = 0;
  const places = new Map(
    pieces.map((piece) => {
      const place = tests.findIndex((test) => test?.(piece));
      return [piece, (last = place < 0 ? last : place)];
    }),
  );
  const crossesColumns = (row: Piece[]): boolean => {
    const words = new Map<number, number>();
    for (const piece of row)
      words.set(places.get(piece)!, (words.get(places.get(piece)!) ?? 0) + piece.text.split(' ').length);
    return [...words].filter(([place, count]) => count > 3 && blocks[place]?.kind === 'paragraph').length > 1;
  };
  return rowsOf(pieces.filter(({ isMono }) => !isMono)).filter(crossesColumns).length > 2
    ? pieces.toSorted((a, b) => places.get(a)! - places.get(b)!)
    : pieces;
}
