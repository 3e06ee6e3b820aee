import { csvLine } from '../csv.ts';
import { pageRow, recordRows } from '../archive/rows.ts';
import { rowsOf, type RunReader } from '../reader/run-reader.ts';

const PAGE_COLUMNS = [
  ...['url', 'status', 'type', 'bytes', 'digest', 'fetchedAt', 'via', 'hops'],
  ...['revisit', 'location', 'title', 'notes'],
];
const LAST_RECORD_COLUMNS = ['canonicalUrl', 'key', 'firstSeen', 'lastSeen', 'sources'];

async function* csvOf(columns: string[], rows: AsyncIterable<object>): AsyncGenerator<string> {
  yield csvLine(columns);
  for await (const row of rows) {
    const cells = new Map(Object.entries(row));
    yield csvLine(columns.map((column) => cells.get(column)));
  }
}

export const pagesCsv = (reader: RunReader): AsyncIterable<string> => csvOf(PAGE_COLUMNS, rowsOf(reader, pageRow));

/** Any record may bring a new field, so the run is read once for the columns and once for the rows. */
export async function* recordsCsv(reader: RunReader): AsyncGenerator<string> {
  const columns = new Set(['url', 'type']);
  for await (const row of rowsOf(reader, recordRows)) for (const column of Object.keys(row)) columns.add(column);
  const last = LAST_RECORD_COLUMNS.filter((column) => columns.delete(column));
  yield* csvOf([...columns, ...last], rowsOf(reader, recordRows));
}
