/** A page's lines in reading order, with each table as one of them. */
import { type Line, linesOf, type LinkArea } from './lines.ts';
import type { Piece } from './pieces.ts';
import { plainTablesIn } from './plain-tables.ts';
import { inReadingOrder, type LayoutBlock } from './regions.ts';
import { type Cell, type FoundTable, tableOf } from './tables.ts';

export function linesOfPage(drawn: Piece[], areas: LinkArea[], blocks: LayoutBlock[] = []): Line[] {
  const found = blocks.flatMap((block) => tableOf(block, drawn) ?? []);
  const rest = drawn.filter((piece) => !found.some(({ pieces }) => pieces.has(piece)));
  const tables = new Map(
    [...found, ...plainTablesIn(rest)].flatMap((table) => [...table.pieces].map((piece) => [piece, table])),
  );
  const linesIn = (cell: Cell): Line[] =>
    typeof cell === 'string'
      ? [{ spans: [{ text: cell }], text: cell, left: 0, right: 0, y: 0, size: 1 }]
      : linesOf(cell, areas);

  const parts: Line[][] = [];
  const written = new Set<FoundTable>();
  let run: Piece[] = [];
  for (const piece of blocks.length > 0 ? inReadingOrder(drawn, blocks) : drawn) {
    const table = tables.get(piece);
    if (!table) run.push(piece);
    else if (!written.has(table)) {
      const { left, right, y, size } = piece;
      parts.push(linesOf(run, areas), [
        { spans: [], text: '', left, right, y, size, table: table.rows.map((row) => row.map(linesIn)) },
      ]);
      written.add(table);
      run = [];
    }
  }
  return [...parts, linesOf(run, areas)].flat();
}
