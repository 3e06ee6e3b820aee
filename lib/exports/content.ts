/** What an export of a run holds, in each of the formats that need nothing but the run. */
import { changeRows, linkRows, pageRow, recordRows } from '../archive/rows.ts';
import type { Job } from '../job/schema.ts';
import { printable } from '../wording.ts';
import type { Format } from './formats.ts';
import type { Output } from './output.ts';
import { rowsOf, type RunReader } from '../reader/run-reader.ts';
import { pagesCsv, recordsCsv } from './spreadsheet.ts';
import { type About, cdxjOf, waczOf, warcOf } from './web-archive.ts';

async function* each<T>(items: AsyncIterable<T>, textOf: (item: T) => string): AsyncGenerator<string> {
  for await (const item of items) yield textOf(item);
}

export const jsonLines = (rows: AsyncIterable<unknown>): Output =>
  each(rows, (row) => `${printable(JSON.stringify(row))}\n`);

/** A valve can make records too, and an older run may have had extractors that the job no longer has. */
export const hasRecords = ({ commits }: RunReader, job: Job): boolean =>
  job.extract.length > 0 || commits.some(({ records }) => records > 0);

export function contentOf(
  format: Exclude<Format, 'history' | 'markdown' | 'chunks'>,
  reader: RunReader,
  about: About,
  job: Job,
): Output {
  switch (format) {
    case 'pages':
      return jsonLines(rowsOf(reader, pageRow));
    case 'records':
      return jsonLines(rowsOf(reader, recordRows));
    case 'changes':
      return jsonLines(rowsOf(reader, changeRows));
    case 'links':
      return jsonLines(rowsOf(reader, linkRows));
    case 'csv':
      return hasRecords(reader, job) ? recordsCsv(reader) : pagesCsv(reader);
    case 'warc':
      return warcOf(reader, about);
    case 'cdxj':
      return each(cdxjOf(reader, about), (line) => `${line}\n`);
    case 'wacz':
      return waczOf(reader, about);
  }
}
