/** A CSV or TSV file as one table, whose first row is its head. */
import { parse } from 'csv-parse/sync';
import type { Document } from '../../document/document.ts';
import { formatSize } from '../../job/units.ts';
import type { PageMarkdown } from '../types.ts';

const MOST_BYTES = 10_000_000;
const SEPARATORS = ['\t', ';', ',', '|'];
const SAMPLED_ROWS = 50;
const AS_SAVED = {
  relax_column_count: true,
  relax_quotes: true,
  skip_empty_lines: true,
  record_delimiter: ['\r\n', '\n', '\r'],
};
const MARKUP = /[\\|*`[<~$]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_/gu;

/** The one that cuts the most rows into as many cells as the first has. */
function separatorOf(text: string): string {
  const fits = SEPARATORS.map((delimiter) => {
    const rows = parse(text.slice(0, 100_000), {
      ...AS_SAVED,
      delimiter,
      to: SAMPLED_ROWS,
      skip_records_with_error: true,
    });
    const even = rows.filter(({ length }) => length > 1 && length === rows[0]!.length).length;
    return even + rows.filter(({ length }) => length > 1).length / (SAMPLED_ROWS + 1);
  });
  return Math.max(...fits) > 0 ? SEPARATORS[fits.indexOf(Math.max(...fits))]! : ',';
}

const cellOf = (value: string): string =>
  value
    .trim()
    .replace(MARKUP, '\\$&')
    .replace(/\r\n?|\n/g, '<br>');
const rowOf = (cells: string[]): string => `| ${cells.join(' | ')} |`;

export function readCsv(page: Document): PageMarkdown {
  const isCut = page.size > MOST_BYTES;
  const whole = page.textUpTo(MOST_BYTES);
  // Excel names the separator on a line of its own.
  const [hint = '', named] = /^sep=(.)\r?\n/i.exec(whole) ?? [];
  const text = whole.slice(hint.length, isCut ? whole.lastIndexOf('\n') : undefined);
  const problems = isCut ? [`only its first ${formatSize(MOST_BYTES)} were read`] : [];
  const rows: string[] = [];
  let [head, width]: [string[] | undefined, number] = [undefined, 0];
  parse(text, {
    ...AS_SAVED,
    delimiter: named ?? separatorOf(text),
    skip_records_with_error: true,
    on_skip: () => void (isCut || problems.push('a quotation mark is never closed, so its last rows are missing')),
    on_record(cells: string[]) {
      width = Math.max(width, cells.length);
      if (head) rows.push(rowOf(cells.map(cellOf)));
      head ??= cells.map(cellOf);
      return undefined;
    },
  });
  const names = Array.from({ length: width }, (_, x) => head?.[x] ?? '');
  const markdown = width > 0 ? [rowOf(names), rowOf(names.map(() => '-')), ...rows].join('\n') : '';
  return { title: '', markdown, ...(problems.length > 0 && { problem: problems[0] }) };
}
