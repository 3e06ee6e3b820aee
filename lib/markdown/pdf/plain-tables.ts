/** Finds the plainest tables, which LiteParse passes over if they have few figures: a line a row, and blanks between columns. */
import { isContentsLine, rowsOf } from './lines.ts';
import type { Piece } from './pieces.ts';
import type { FoundTable } from './tables.ts';

const FEWEST = 3;
const LONGEST_CELL = 30;
/** In units of the font's size. */
const [COLUMN_GAP, ROW_STEP] = [1.5, 3];

type Row = Piece[][];

/** Groups pieces that overlap or nearly touch, from left to right. */
function columnsOf(pieces: Piece[]): Piece[][] {
  const columns: Piece[][] = [];
  let right = -Infinity;
  for (const piece of pieces.toSorted((a, b) => a.left - b.left)) {
    if (piece.left - right > COLUMN_GAP * piece.size) columns.push([]);
    columns.at(-1)!.push(piece);
    right = Math.max(right, piece.right);
  }
  return columns;
}

const textOf = (pieces: Piece[]): string => pieces.map(({ text }) => text).join(' ');
const isRow = (cells: Row): boolean =>
  cells.length > 1 &&
  cells.every((cell) => textOf(cell).length <= LONGEST_CELL && !cell[0]!.isMono) &&
  !isContentsLine(textOf(cells.flat()));

function tableOf(run: Row[]): FoundTable | [] {
  const pieces = run.flat(2);
  const columns = columnsOf(pieces).map((column) => new Set(column));
  const isHead = run[0]!.length >= columns.length - 1 && run[0]!.every((cell) => /[\p{L}\p{N}]{2}/u.test(textOf(cell)));
  if (run.length < FEWEST || columns.length < FEWEST || !isHead || run.some(({ length }) => length > columns.length))
    return [];
  const rows = run.map((cells) => columns.map((column) => cells.flat().filter((piece) => column.has(piece))));
  return { rows, pieces: new Set(pieces) };
}

export function plainTablesIn(pieces: Piece[]): FoundTable[] {
  const runs: Row[][] = [];
  let last: Piece | undefined;
  for (const row of rowsOf(pieces)) {
    const [first, cells] = [row[0]!, columnsOf(row)];
    const step = last ? (last.y - first.y) / first.size : 0;
    last = isRow(cells) ? first : undefined;
    if (last && step > 0 && step < ROW_STEP) runs.at(-1)!.push(cells);
    else if (last) runs.push([cells]);
  }
  return runs.flatMap(tableOf);
}
