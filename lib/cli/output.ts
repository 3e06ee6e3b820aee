/** Results go to stdout and messages to stderr. Crawled text passes through here, so it cannot steer a terminal. */
import { once } from 'node:events';
import { counted, figure, printable } from '../wording.ts';

export { counted, printable } from '../wording.ts';

type Style = { json?: boolean };

const CLEAR_LINE = '\r\x1b[K';

export const say = (message: string): void =>
  void process.stderr.write(`${process.stderr.isTTY ? CLEAR_LINE : ''}${printable(message)}\n`);

/** Rewrites the terminal's last line. The next message takes its place. */
export const showLive = (line: string): void =>
  void process.stderr.write(CLEAR_LINE + printable(line).slice(0, (process.stderr.columns || 80) - 1));

/** Returns a listener that now and then says how far some long work has come. */
export function showProgress(verb: string, noun: string): (done: number, total: number) => void {
  let shownAt = performance.now();
  return (done, total) => {
    if (performance.now() - shownAt < (process.stderr.isTTY ? 500 : 5000)) return;
    shownAt = performance.now();
    (process.stderr.isTTY ? showLive : say)(`${verb} ${figure(done)} of ${counted(total, noun)}.`);
  };
}

export async function write(content: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(content)) await once(process.stdout, 'drain');
}

export const printLine = (line: string): Promise<void> => write(`${printable(line)}\n`);

/** One result: its JSON under `--json`, and otherwise its text. */
export const print = (flags: Style, value: unknown, text: string): Promise<void> =>
  printLine(flags.json ? JSON.stringify(value) : text);

/** Lines up columns, with numbers to the right. */
export function table(rows: (string | number)[][]): string {
  const show = (cell: string | number): string =>
    typeof cell === 'number' ? figure(cell) : cell.replace(/[\t\n]/g, ' ');
  const widths: number[] = [];
  for (const row of rows)
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, show(cell).length)));
  const isNumeric = (column: number): boolean => typeof rows.at(-1)?.[column] === 'number';
  const padded = (cell: string | number, column: number): string =>
    show(cell)[isNumeric(column) ? 'padStart' : 'padEnd'](widths[column]!);
  return rows.map((row) => row.map(padded).join('  ').trimEnd()).join('\n');
}

/** A list of results: a line of JSON each under `--json`, and otherwise a table. */
export async function printTable<T>(
  flags: Style,
  values: T[],
  heads: string[],
  rowOf: (value: T) => (string | number)[],
): Promise<void> {
  if (flags.json) for (const value of values) await printLine(JSON.stringify(value));
  else if (values.length > 0) await printLine(table([heads, ...values.map(rowOf)]));
}
