/** Writes a finished run's pages, records and changes where Athena finds them. */
import { gzipSync } from 'node:zlib';
import { distinctPages, openReader } from '../../reader/run-reader.ts';
import { partitionFolder, type Table, tableLines, TABLES } from '../../exports/tables.ts';
import { jobFolder, padded } from '../../backends/layout.ts';
import type { Blobs } from '../../backends/ports.ts';
import { collect } from '../../collections.ts';
import { GossamerError } from '../../errors.ts';
import type { Run } from '../../run/run.ts';
import type { FinishTask } from './task.ts';

/** The rows held in memory before they are written. */
const PART_BYTES = 32_000_000;

interface TableCursor {
  /** The job's id and the run's attempt. A run that has been continued or restored is written again from the start. */
  of: string;
  commits: number;
  parts: number;
}

const progressBlob = ({ job, run }: Run): string => `${jobFolder(job)}tables/${padded(run, 5)}.json`;
const folderOf = (table: Table, { name, run }: Run): string => partitionFolder(table, name, run);

async function begin(blobs: Blobs, run: Run): Promise<TableCursor> {
  const of = `${run.job} ${run.attempt}`;
  try {
    const progress = JSON.parse((await blobs.get(progressBlob(run))).toString()) as TableCursor;
    if (progress.of === of) return progress;
  } catch (error) {
    if (!(error instanceof GossamerError && error.code === 'NOT_FOUND')) throw error;
  }
  const stale = await Promise.all(TABLES.map((table) => collect(blobs.list(folderOf(table, run)))));
  await blobs.delete(stale.flat().map(({ name }) => name));
  return { of, commits: 0, parts: 0 };
}

/** A part that was written but never noted is replaced, even by nothing. */
async function putPart(blobs: Blobs, name: string, lines: Buffer[]): Promise<void> {
  const content = Buffer.concat(lines.splice(0));
  await (content.length > 0 ? blobs.put(name, [gzipSync(content, { level: 3 })]) : blobs.delete([name]));
}

export const writeTables: FinishTask = async ({ backend, run, mustStop }) => {
  if (!backend.capabilities.hasQueryTables) return true;
  const { blobs } = backend;
  const progress = await begin(blobs, run);
  const reader = await openReader(backend, run);
  const held = new Map<Table, Buffer[]>(TABLES.map((table) => [table, []]));
  let bytes = 0;
  for await (const outcomes of distinctPages({ ...reader, commits: reader.commits.slice(progress.commits) })) {
    for (const [table, lines] of held) {
      lines.push(Buffer.from(outcomes.flatMap((outcome) => tableLines(table, outcome)).join('')));
      bytes += lines.at(-1)!.length;
    }
    const isLast = ++progress.commits === reader.commits.length;
    if (!isLast && bytes < PART_BYTES && !mustStop()) continue;
    const part = `part-${padded(progress.parts++, 5)}.jsonl.gz`;
    await Promise.all([...held].map(([table, lines]) => putPart(blobs, folderOf(table, run) + part, lines)));
    await blobs.put(progressBlob(run), [Buffer.from(JSON.stringify(progress))]);
    bytes = 0;
    if (!isLast && mustStop()) return false;
  }
  return true;
};
