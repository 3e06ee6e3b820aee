/** The tables of ICDAR 2013's competition, scored by the pairs of neighbouring cells. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { load } from 'cheerio/slim';
import { rendered } from './scoring.ts';

type Grid = string[][];

export interface LabelledPdf {
  id: string;
  bytes: Buffer;
  tables: Grid[];
  /** Every third file, in the order of the ids. */
  isHeldBack: boolean;
}

function labelledTables(xml: string): Grid[] {
  const $ = load(xml, { xml: true });
  return [...$('region')].map((region) => {
    const grid: Grid = [];
    for (const cell of $(region).find('cell')) {
      const span = (axis: string): number[] =>
        ['start', 'end'].map((end) => Number(cell.attribs[`${end}-${axis}`] ?? cell.attribs[`start-${axis}`]));
      const [[top, bottom], [left, right]] = [span('row'), span('col')];
      for (let y = top!; y <= bottom!; y++)
        for (let x = left!; x <= right!; x++) (grid[y] ??= [])[x] = $(cell).find('content').text();
    }
    return grid;
  });
}

export const readPdfs = (folder: string): LabelledPdf[] =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.pdf'))
    .sort()
    .map((name, index) => ({
      id: name,
      bytes: readFileSync(join(folder, name)),
      tables: labelledTables(gunzipSync(readFileSync(join(folder, name.replace('.pdf', '-str.xml.gz')))).toString()),
      isHeldBack: index % 3 === 2,
    }));

function pairsIn(grid: Grid): string[] {
  const rows = Array.from(grid, (row = []) =>
    Array.from(row, (cell = '') => cell.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')),
  );
  const width = Math.max(...rows.map((row) => row.length));
  const columns = Array.from({ length: width }, (_, x) => rows.map((row) => row[x] ?? ''));
  const along = (lines: Grid, direction: string): string[] =>
    lines.flatMap((line) =>
      line.filter(Boolean).flatMap((cell, at, cells) => {
        const next = cells[at + 1];
        return next && next !== cell ? `${cell} ${direction} ${next}` : [];
      }),
    );
  return [...along(rows, 'beside'), ...along(columns, 'above')];
}

/** Returns the F1 of the pairs in the Markdown's tables. */
export function scoreTables({ tables }: LabelledPdf, markdown: string): number {
  const $ = rendered(markdown);
  const written = [...$('table')].map((table) =>
    [...$(table).find('tr')].map((row) => [...$(row).children()].map((cell) => $(cell).text())),
  );
  const [wanted, found] = [new Set(tables.flatMap(pairsIn)), new Set(written.flatMap(pairsIn))];
  return (2 * [...found].filter((pair) => wanted.has(pair)).length) / (wanted.size + found.size);
}
