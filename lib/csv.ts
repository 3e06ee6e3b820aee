const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;
/** Spreadsheets skip leading white space, and some take the full-width signs for the plain ones. */
const FORMULA_START = /^[\t\r\n]|^\s*[=+\-@＝＋－＠]/;
/** Where the list separator is a semicolon, a spreadsheet starts a cell after one, whatever our quotes say. */
const FORMULA_AFTER_BREAK = /([;\t\r\n])(?=[ "]{0,64}[=+\-@＝＋－＠][^;\r\n]{0,256}[(|!])/g;

/** One row of RFC 4180, with its line end. Text that a spreadsheet would run gets an apostrophe before it. */
export const csvLine = (cells: unknown[]): string =>
  `${cells.map((cell) => quoted(inert(textOf(cell)))).join(',')}\r\n`;

function textOf(cell: unknown): string {
  if (cell === undefined || cell === null) return '';
  if (cell instanceof Date) return cell.toISOString();
  return typeof cell === 'object' ? JSON.stringify(cell) : String(cell);
}

function inert(text: string): string {
  if (NUMBER.test(text)) return text;
  return (FORMULA_START.test(text) ? "'" : '') + text.replace(FORMULA_AFTER_BREAK, "$1'");
}

const quoted = (text: string): string => (/[",;\t\r\n]|^ | $/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

/** Any row may bring a new column, so they are read once for the columns and once more for the lines. */
export async function* csvTable(
  rows: () => AsyncIterable<object>,
  { first, last = [], isFixed = false }: { first: string[]; last?: string[]; isFixed?: boolean },
): AsyncGenerator<string> {
  const found = new Set(first);
  for await (const row of isFixed ? [] : rows()) for (const column of Object.keys(row)) found.add(column);
  const closing = last.filter((column) => found.delete(column));
  const columns = [...found, ...closing];
  yield csvLine(columns);
  for await (const row of rows()) {
    const cells = new Map(Object.entries(row));
    yield csvLine(columns.map((column) => cells.get(column)));
  }
}
