/** A run's rows a page at a time, for callers that keep nothing between requests but a cursor. */
import type { Commit } from '../archive/commits.ts';
import { GossamerError } from '../errors.ts';
import type { RunReader } from '../reader/run-reader.ts';

/** The next row. A commit never changes, so the place holds while the run goes on. */
export interface Cursor {
  run: number;
  segment: string;
  index: number;
}

export interface PageTerms {
  cursor?: string;
  /** Rows to pass over, after the cursor. */
  skip?: number;
  limit: number;
  /** Of JSON. A page has at least one row, however long. */
  bytes: number;
}

export interface RowPage<Row> {
  rows: Row[];
  /** Absent once there is no further row. */
  next?: string;
}

/** Past this a page ends early, so that no client gives up on it. */
const LONGEST_PAGE = 15_000;

const badCursor = (): GossamerError =>
  new GossamerError('USAGE', 'The cursor is not one that this job gave. Leave it out to start again.');

const written = ({ segment, index }: Omit<Cursor, 'run'>): string =>
  Buffer.from(`${segment} ${index}`).toString('base64url');

export function readCursor(text: string): Cursor {
  const [, segment, index] = /^(\d+\/\S+) (\d{1,9})$/.exec(Buffer.from(text, 'base64url').toString()) ?? [];
  if (!segment) throw badCursor();
  return { run: parseInt(segment), segment, index: Number(index) };
}

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** `rowsIn` gives a way to get each of a commit's rows, so that those of other pages cost nothing. */
export async function pageOfRows<Row>(
  { commits }: RunReader,
  { cursor, skip = 0, limit, bytes }: PageTerms,
  rowsIn: (commit: Commit) => Promise<(() => Row | Promise<Row>)[]>,
): Promise<RowPage<Row>> {
  const from = cursor === undefined ? undefined : readCursor(cursor);
  const first = from ? commits.findIndex(({ segment }) => segment === from.segment) : 0;
  if (first < 0) throw badCursor();
  const until = performance.now() + LONGEST_PAGE;
  const rows: Row[] = [];
  let [size, skipped] = [0, 0];
  for (const commit of commits.slice(first)) {
    const { segment } = commit;
    for (const [index, get] of (await rowsIn(commit)).entries()) {
      if (segment === from?.segment && index < from.index) continue;
      if (skipped++ < skip) continue;
      const isFull = rows.length >= limit || (rows.length > 0 && performance.now() > until);
      const row = isFull ? undefined : await get();
      if (row !== undefined) size += jsonBytes(row) + 1;
      if (row === undefined || (size > bytes && rows.length > 0)) return { rows, next: written({ segment, index }) };
      rows.push(row);
    }
  }
  return { rows };
}
