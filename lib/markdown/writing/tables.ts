/** Tables of data become pipe tables, with a spanning cell's value under every column and in every row it covers. */
import type { BlockContent, PhrasingContent, TableRow } from 'mdast';
import { type Box, findBoxes, holds, isBox, isCell } from '../boxes.ts';
import { isHeading, withClass } from '../elements.ts';
import { asBlocks, asLine, type MarkdownNode, html, label, text } from './phrasing.ts';

type Grid = (Box | undefined)[][];
type WriteBox = (box: Box) => MarkdownNode[];

/** Spans multiply a table's size. Past this, its cells are written once each, in order. */
const MOST_PLACES = 200_000;
/** A longer text is a remark on the row rather than a value for each column. */
const LONGEST_REPEATED = 200;

const BLOCK_TAG = /^(?:p|div|pre|table|[uod]l|h[1-6]|blockquote|br)$/;

const cellsOf = (row: Box): Box[] => findBoxes(row, isCell, (box) => !isCell(box));
const spanOf = (written = ''): number => Math.max(1, parseInt(written) || 1);

function gridOf(rows: Box[]): Grid | undefined {
  const grid: Grid = rows.map(() => []);
  let places = 0;
  for (const [top, row] of rows.entries()) {
    let left = 0;
    for (const cell of cellsOf(row)) {
      while (grid[top]![left]) left++;
      const { colspan, rowspan } = cell.element.attribs;
      const right = left + Math.min(spanOf(colspan), 1000);
      const bottom = rowspan === '0' ? rows.length : top + spanOf(rowspan);
      for (let y = top; y < bottom && rows[y]?.parent === row.parent; y++) {
        if ((places += right - left) > MOST_PLACES) return undefined;
        for (let x = left; x < right; x++) grid[y]![x] ??= cell;
      }
      left = right;
    }
  }
  const width = grid.reduce((widest, row) => Math.max(widest, row.length), 0);
  if (width * grid.length > MOST_PLACES) return undefined;
  // A column in which no cell begins, as after `colspan="100"`, shows nothing of its own.
  const columns = [...Array(width).keys()].filter((x) => grid.some((row) => row[x] && row[x] !== row[x - 1]));
  return grid.map((row) => columns.map((x) => row[x]));
}

function headRowsOf(rows: Box[], grid: Grid): number {
  const [, ...besideCorner] = grid[0]!;
  const namesColumns = besideCorner.length > 1 && besideCorner.every((cell) => cell?.tag === 'th');
  const isHead = (row: Box, y: number): boolean =>
    row.parent?.tag === 'thead' ||
    (y === 0 && namesColumns) ||
    (grid[y]!.some((cell) => cell?.tag === 'th') && grid[y]!.every((cell) => cell?.tag !== 'td' || cell.letters === 0));
  const count = rows.findIndex((row, y) => !isHead(row, y));
  return count < 0 ? 1 : count;
}

const holdsBlocks = (table: Box): boolean =>
  holds(table, ({ tag }) => tag === 'pre' || tag === 'table' || isHeading(tag));

/** A browser shows the head first and the foot last, wherever they are written. */
const placeOf = ({ parent }: Box): number => (parent?.tag === 'thead' ? -1 : parent?.tag === 'tfoot' ? 1 : 0);

const hasIconClass = withClass(/icon/);

/** AsciiDoc and DocBook lay a note out as a table, with its icon or title beside its text. */
export function writeNoteTable(table: Box, write: WriteBox): BlockContent[] | undefined {
  const [icon, ...cells] = cellsOf(table);
  const titles = cells.filter(({ tag }) => tag === 'th');
  if (!icon || cells.length - titles.length !== 1 || titles.length > 1) return undefined;
  const [image] = icon.letters === 0 ? findBoxes(icon, ({ tag }) => tag === 'img') : [];
  if (!image && !hasIconClass(icon.element)) return undefined;
  const name = image ? [text(titles.length > 0 ? '' : (image.element.attribs.alt ?? ''))] : write(icon);
  return [...label(name), ...cells.flatMap((cell) => (cell.tag === 'th' ? label : asBlocks)(write(cell)))];
}

/** A row of a table that only lays the page out is one line if its cells are short, as a member's type and name are. */
export function writeLayoutRow(row: Box, write: WriteBox): BlockContent[] | undefined {
  const cells = cellsOf(row);
  const isShort =
    row.letters <= LONGEST_REPEATED && cells.reduce((sum, { letters }) => sum + letters, 0) === row.letters;
  if (cells.length < 2 || !isShort || holds(row, ({ tag }) => BLOCK_TAG.test(tag))) return undefined;
  return asBlocks(cells.flatMap((cell) => [...write(cell), text(' ')]));
}

/** Returns `undefined` for a table that only lays the page out. */
export function writeTable(table: Box, write: WriteBox): BlockContent[] | undefined {
  const rows = findBoxes(
    table,
    ({ tag }) => tag === 'tr',
    ({ tag }) => tag !== 'tr',
  )
    .filter((row) => row.letters > 0 || holds(row, ({ tag }) => tag === 'img') || cellsOf(row).length > 0)
    .sort((a, b) => placeOf(a) - placeOf(b));
  const grid = /^(?:presentation|none)$/.test(table.element.attribs.role ?? '') ? undefined : gridOf(rows);
  if (!grid?.[0] || grid[0].length < 2) return undefined;
  const cells = new Set(grid.flat());
  const captions = table.children.filter(isBox).filter(({ tag }) => tag === 'caption');
  const placed = [...cells, ...captions].reduce((sum, box) => sum + (box?.letters ?? 0), 0);
  const headRows = headRowsOf(rows, grid);
  const isLayout = headRows === 0 && (holdsBlocks(table) || [...cells].some((cell) => cell && cell.prose > 1000));
  if (isLayout || placed < table.letters) return undefined;

  const contents = new Map([...cells].map((cell) => [cell, cell ? write(cell) : []]));
  /** A table within a cell is written once, since each repeat would multiply those of the tables around it. */
  function contentOf(cell: Box | undefined): MarkdownNode[] {
    const content = contents.get(cell)!;
    if (cell && holds(cell, ({ tag }) => tag === 'table')) contents.set(cell, []);
    return content;
  }
  const lineIn = (cell: Box | undefined): PhrasingContent[] => asLine(contentOf(cell), html('<br>'));
  const heads = grid[0].map((_, x) => {
    const above = [...new Set(grid.slice(0, headRows).map((row) => row[x]))]
      .map(lineIn)
      .filter((line) => line.length > 0);
    return above.flatMap((line) => [text(' / '), ...line]).slice(1);
  });
  const body = grid.slice(headRows);
  const caption = label(captions.flatMap(write));

  // A pipe table cannot hold code or another table, so each value is written below the name of its column.
  if (body.some((row) => row.some((cell) => cell && holdsBlocks(cell)))) {
    const blocksIn = (row: Grid[number]): BlockContent[] =>
      row.flatMap((cell, x) =>
        cell?.letters && cell !== row[x - 1] ? [...label(heads[x]!), ...asBlocks(contentOf(cell))] : [],
      );
    return [...caption, ...body.flatMap(blocksIn)];
  }
  const linesIn = (row: Grid[number]): PhrasingContent[][] =>
    row.map((cell, x) => {
      const isRemark = cell && (cell.letters > LONGEST_REPEATED || row[0] === row.at(-1));
      return isRemark && cell === row[x - 1] ? [] : lineIn(cell);
    });
  const rowOf = (lines: PhrasingContent[][]): TableRow => ({
    type: 'tableRow',
    children: lines.map((children) => ({ type: 'tableCell', children })),
  });
  const filled = body.map(linesIn).filter((lines) => lines.some((line) => line.length > 0));
  if (filled.length === 0 && headRows === 0) return caption;
  return [...caption, { type: 'table', children: [heads, ...filled].map(rowOf) }];
}
