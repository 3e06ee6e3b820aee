/** Splits rows of CSV. Unlike a strict parser, it confines the harm of a stray quote to the line that has it. */
import { type Options, parse } from 'csv-parse/sync';

export interface CellRow {
  cells: string[];
  /** How many lines the row takes: a quoted cell may hold line ends. */
  lines: number;
}

export const MOST_LINES_IN_A_ROW = 100;

function firstRow(lines: string[], options: Options): CellRow | undefined {
  try {
    const [cells] = parse(lines.join('\n'), { ...options, record_delimiter: '\n', trim: true, to: 1 });
    return cells && { cells, lines: cells.join('').split('\n').length };
  } catch {
    return undefined;
  }
}

/** The row that begins at `lines[start]`. Only one that is quoted without a fault may run on to further lines. */
export function rowAt(lines: string[], start: number, delimiter: string): CellRow {
  const line = lines[start]!;
  const quoted =
    line.includes('"') &&
    (firstRow([line], { delimiter, relax_quotes: true }) ??
      firstRow(lines.slice(start, start + MOST_LINES_IN_A_ROW), { delimiter }));
  return quoted || { cells: line.split(delimiter), lines: 1 };
}
