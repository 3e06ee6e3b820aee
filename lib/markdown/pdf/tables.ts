/** Fills the tables that LiteParse has found with the page's own pieces of text. */
import type { LayoutCell } from '@llamaindex/liteparse-wasm';
import { isContentsLine, RIGHT_TO_LEFT, rowsOf } from './lines.ts';
import type { Piece } from './pieces.ts';
import { type LayoutBlock, lieIn } from './regions.ts';

/** A cell is LiteParse's text where the pieces in its place do not spell the same. */
export type Cell = Piece[] | string;

export interface FoundTable {
  rows: Cell[][];
  pieces: Set<Piece>;
}

const LONGEST_LONE_CELL = 150;
const [SHORTEST_COLUMN_LINE, FEWEST_COLUMN_LINES] = [35, 4];

const bare = (text: string): string => text.normalize('NFKC').replace(/[^\p{L}\p{N}]/gu, '');
const lettersOf = (text: string): string => bare(text).split('').sort().join('');
const textOf = (pieces: Piece[]): string => pieces.map(({ text }) => text).join(' ');
const unescaped = (text: string): string => text.replace(/\\(?=[\\*_`|])/g, '');

/** Justified text has wide spaces too, but no blank strip that runs down through nearly all its lines. */
function hasGutter(pieces: Piece[]): boolean {
  const rows = rowsOf(pieces.toSorted((a, b) => b.y - a.y)).slice(0, 100);
  return rows
    .flatMap((row) => row.slice(0, 4))
    .some(({ left, size }) => {
      const [from, to] = [left - size * 0.6, left - size * 0.1];
      const crossing = rows.filter((row) => row.some((piece) => piece.left < to && piece.right > from));
      const clear = rows.filter((row) => !crossing.includes(row));
      const sides = [
        clear.filter((row) => row.some(({ right }) => right <= from)),
        clear.filter((row) => row.some((piece) => piece.left >= to)),
      ];
      const fewer = Math.min(...sides.map(({ length }) => length));
      return fewer > 1 && crossing.length <= Math.min(rows.length / 3, fewer / 2);
    });
}

/**
 * The two columns of a page look like a table where listings break up their text. But the page draws all of one before
 * the other, and has long lines on both sides.
 */
function arePageColumns(pieces: Piece[], page: Piece[]): boolean {
  const turn = pieces.findIndex(
    ({ left, y, size }, at) => at > 0 && y > pieces[at - 1]!.y + size && left > pieces[at - 1]!.right,
  );
  if (turn < 0) return false;
  const end = pieces.slice(0, turn).reduce((most, { right }) => Math.max(most, right), -Infinity);
  const start = pieces.slice(turn).reduce((least, { left }) => Math.min(least, left), Infinity);
  const long = rowsOf(page).filter((row) => textOf(row).length > SHORTEST_COLUMN_LINE);
  const sides = [long.filter((row) => row.at(-1)!.right <= start), long.filter((row) => row[0]!.left >= end)];
  return end < start && sides.every(({ length }) => length >= FEWEST_COLUMN_LINES);
}

/** A listing, a list with hanging bullets or a table of contents also stands in columns. */
function isTable(rows: LayoutCell[][], pieces: Piece[]): boolean {
  const lines = rows.map((row) => row.map(({ text }) => text).filter(Boolean));
  const shareOf = <T>(items: T[], test: (item: T) => boolean): number => items.filter(test).length / items.length;
  const isFigures = shareOf(lines.flat(), (text) => /^[^\p{L}]*\d[^\p{L}]*$/u.test(text)) > 0.8;
  const largest = pieces.reduce((most, { size }) => Math.max(most, size), 0);
  const starts = rowsOf(pieces).map(([first]) => first!);
  const hasLineNumbers = shareOf(starts, ({ text, size }) => /^\d+$/.test(text) && size < largest * 0.85) > 0.8;
  const isListing = (hasLineNumbers || shareOf(pieces, ({ isMono }) => isMono) > 0.9) && !isFigures;
  const isContents = shareOf(lines, (cells) => isContentsLine(cells.join(' '))) > 0.5;
  const isList = lines.every((cells) => cells.length < 2 || (cells.length === 2 && !/[\p{L}\p{N}]/u.test(cells[0]!)));
  return !isListing && !isContents && !isList && (isFigures || hasGutter(pieces));
}

/** Returns a function that gives a piece's column, by where the cells of each column lie. */
function columnFinder(rows: LayoutCell[][]): (piece: Piece) => number {
  const middleOf = (figures: number[]): number => figures.sort((a, b) => a - b)[figures.length >> 1] ?? Infinity;
  const columns = rows[0]!.map((_, x) => {
    const boxes = rows.flatMap((row) => (row[x]?.text ? (row[x].bbox ?? []) : []));
    return [middleOf(boxes.map((box) => box.x)), middleOf(boxes.map((box) => box.x + box.width))] as const;
  });
  return ({ middle }) => {
    const distances = columns.map(([left, right]) => Math.max(0, left - middle.x, middle.x - right));
    return distances.indexOf(Math.min(...distances));
  };
}

const isFigure = (cell: Piece[]): boolean => /^[^\p{L}(]*\d[^\p{L}]*$/u.test(textOf(cell));
const isYear = (cell: Piece[]): boolean => /^(?:19|20)\d\d\b/.test(textOf(cell));
const isShortValue = (cell: Piece[]): boolean => /^(?:[^\p{Ll}(].{0,19})?$/u.test(textOf(cell));
const fontsOf = (line: Piece[][]): string[] => line.flat().map(({ font }) => font);

/**
 * LiteParse takes a row that has an empty cell for the second line of the row above. A line is a row of its own if it
 * has a name and a value. In the head, which has several lines more often, its type must differ or all be figures.
 */
function splitRow(lines: Piece[][][], isHead: boolean): Piece[][][] {
  const rows = lines.slice(0, 1);
  for (const line of lines.slice(1)) {
    const above = rows.at(-1)!;
    const [name = [], ...rest] = line;
    const values = rest.filter(({ length }) => length > 0);
    const isApart =
      isHead && rows.length === 1
        ? !fontsOf(line).some((font) => fontsOf(above).includes(font))
          ? line.every(isShortValue) || values.some(isFigure)
          : values.every((cell) => isFigure(cell) && !isYear(cell))
        : (values.some(isFigure) && above.slice(1).some(isFigure)) ||
          ([...above, ...line].every(isShortValue) && values.length < rest.length);
    if (name.length > 0 && values.length > 0 && isApart) rows.push(line);
    else rows[rows.length - 1] = above.map((cell, x) => [...cell, ...line[x]!]);
  }
  return rows;
}

/** Leaves out the running text above and below a table, which may have been taken for its first and last rows. */
function withoutProse(rows: LayoutCell[][], pieces: Piece[]): LayoutCell[][] {
  const sentences = new Set(pieces.filter(({ text }) => text.length > 30).map(({ text }) => bare(text)));
  function isRow(row: LayoutCell[]): boolean {
    const texts = row.map(({ text }) => text).filter(Boolean);
    return texts.length > 1 ? !sentences.has(bare(texts.join(''))) : texts.join('').length < LONGEST_LONE_CELL;
  }
  return rows.slice(Math.max(0, rows.findIndex(isRow)), rows.findLastIndex(isRow) + 1);
}

export function tableOf({ kind, header, rows = [], bbox }: LayoutBlock, page: Piece[]): FoundTable | undefined {
  if (kind !== 'table' || !bbox) return undefined;
  const inArea = page.filter(lieIn(bbox));
  if (arePageColumns(inArea, page)) return undefined;
  const all = withoutProse(header ? [header, ...rows] : rows, inArea);
  const afterProse =
    all.slice(0, 3).findLastIndex((row) => row.some(({ text }) => text.length > LONGEST_LONE_CELL)) + 1;
  return (
    fill(all, all[0] === header, inArea) ?? (afterProse > 0 ? fill(all.slice(afterProse), false, inArea) : undefined)
  );
}

function fill(all: LayoutCell[][], hasHead: boolean, inArea: Piece[]): FoundTable | undefined {
  const words = bare(
    all
      .flat()
      .map(({ text }) => text)
      .join(''),
  );
  const top = Math.min(...(all[0]?.flatMap(({ bbox }) => bbox?.y ?? []) ?? []));
  const isInCells = ({ text }: Piece): boolean => text.split(' ').every((word) => words.includes(bare(word)));
  const within = inArea.filter(
    (piece) =>
      (hasHead || piece.middle.y >= top || top === Infinity) && (isInCells(piece) || piece.text.match(RIGHT_TO_LEFT)),
  );
  if (!isTable(all, within)) return undefined;

  function cellOf({ text, bbox: place }: LayoutCell): Cell {
    const own = place ? within.filter(lieIn(place)) : [];
    return own.length > 0 && text !== '' && lettersOf(textOf(own)) === lettersOf(text) ? own : unescaped(text);
  }
  const columnOf = columnFinder(all);
  const tops = all.map((row) => Math.min(...row.flatMap(({ bbox }) => bbox?.y ?? [])));
  const rows = all.flatMap((row, y): Cell[][] => {
    const own = within.filter(({ middle }) => middle.y >= tops[y]! && middle.y < (tops[y + 1] ?? Infinity));
    const lines = rowsOf(own.sort((a, b) => b.y - a.y)).map((line) =>
      row.map((_, x) => line.filter((piece) => columnOf(piece) === x).sort((a, b) => a.left - b.left)),
    );
    const spellsRow = row.every(
      ({ text }, x) => lettersOf(text) === lettersOf(textOf(lines.flatMap((line) => line[x]!))),
    );
    return spellsRow && own.length > 0 ? splitRow(lines, hasHead && y === 0) : [row.map(cellOf)];
  });
  // Text that the table's area holds and its cells lack stays on the page.
  const placed = new Set(rows.flat(2));
  const spelled = bare(
    rows
      .flat()
      .filter((cell) => typeof cell === 'string')
      .join(''),
  );
  const isSpelled = ({ text }: Piece): boolean => text.split(' ').every((word) => spelled.includes(bare(word)));
  return { rows, pieces: new Set(within.filter((piece) => placed.has(piece) || isSpelled(piece))) };
}
