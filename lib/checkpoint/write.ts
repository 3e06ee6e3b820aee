/** A job as one stream of bytes. The run stands still only while the table is read, since stored files never change. */
import type { Commit } from '../archive/commits.ts';
import { jobPartitions, pagesOfAll, runPartitions } from '../backends/job-partitions.ts';
import { FORMATS, readFormat } from '../backends/format.ts';
import { blobNames, jobFolder, keys, partitions } from '../backends/layout.ts';
import type { Backend, Item, RunRef } from '../backends/ports.ts';
import { scan } from '../backends/table.ts';
import { collect } from '../collections.ts';
import { codeOf, GossamerError } from '../errors.ts';
import { findRun, isBeingDeleted, latestRun, type Run } from '../run/run.ts';
import type { Settings } from '../seeds/settings.ts';
import { type Frame, writeFrames } from './frames.ts';
import { whileHeld } from './hold.ts';
import { frameOf, type CheckpointPart, type CheckpointItem } from './parts.ts';
import { CUT_SHORT, damageFolder, MISSING, noteDamage, type SegmentFile } from '../archive/damage.ts';

export interface CheckpointOptions {
  /** A command asks for it, and not the controller. */
  operator?: true;
  /** The table has been read, and the run may go on. */
  onRelease?(): Promise<void>;
}

/** What the table says of the files to copy. */
interface FilesToCopy {
  files: Set<string>;
  /** The size that each of the segments' files was written with. */
  segments: Map<string, SegmentFile & { size: number }>;
  runs: Set<number>;
}

const PART_SIZE = 2 ** 20;

function* itemParts(job: string, items: Item<unknown>[]): Generator<CheckpointPart> {
  const partition = items[0]!.partition.slice(job.length + 1);
  let rows: CheckpointItem[] = [];
  let size = 0;
  for (const [index, { sort, rank, value }] of items.entries()) {
    rows.push({ sort, rank, value });
    size += JSON.stringify(value).length;
    if (size < PART_SIZE && index < items.length - 1) continue;
    yield { is: 'items', partition, rows };
    [rows, size] = [[], 0];
  }
}

const filesOfSettings = (job: string, { seeds, modules }: Settings): string[] =>
  [`seeds/${seeds.name}.jsonl`, `seeds/${seeds.name}.roots`, ...Object.values(modules)].map(
    (name) => jobFolder(job) + name,
  );

const filesOfCommit = ({ segment, warcBytes, trailer }: Commit): (SegmentFile & { size: number })[] => [
  { segment, kind: 'index', size: trailer.offset + trailer.length },
  ...(warcBytes > 0 ? [{ segment, kind: 'warc', size: warcBytes } as const] : []),
];

async function* tableParts(
  { store, clock }: Backend,
  { job, run }: RunRef,
  needs: FilesToCopy,
): AsyncGenerator<CheckpointPart> {
  const records = await collect(scan<Run>(store, { partition: partitions.runs(job) }));
  const runs = records.map(({ value }) => value.run);
  const { name } = records.at(-1)!.value;
  runs.forEach((run) => needs.runs.add(run));
  const format = (await readFormat(store)) ?? FORMATS.first;
  yield { is: 'header', header: { format, name, runs, takenAt: clock.now() } };
  yield* itemParts(job, records);

  const listings = new Set(runs.map((run) => partitions.commits({ job, run })));
  const addFiles = ({ partition, value }: Item<unknown>): void => {
    if (partition === keys.settings(job).partition)
      for (const file of filesOfSettings(job, value as Settings)) needs.files.add(file);
    for (const file of listings.has(partition) ? filesOfCommit(value as Commit) : [])
      needs.segments.set(blobNames[file.kind](job, file.segment), file);
  };
  const all = [...jobPartitions(job), ...runs.flatMap((run) => runPartitions({ job, run }))];
  for await (const items of pagesOfAll(store, all)) {
    items.forEach(addFiles);
    yield* itemParts(job, items);
  }
  // Holding a finished run does not keep the next from starting.
  if ((await latestRun({ store }, job))?.run !== run)
    throw new GossamerError('BUSY', `A new run of ${name} started while its checkpoint was taken. Take it again.`);
}

/** What deleted runs have left is there because a later run, or a sink, still needs it. */
async function* leftovers(
  { blobs }: Backend,
  { job, run: latest }: RunRef,
  { runs }: FilesToCopy,
): AsyncGenerator<string> {
  if (runs.size === latest) return;
  for (const folder of [`${jobFolder(job)}warc/`, `${jobFolder(job)}index/`]) {
    for await (const { name } of blobs.list(folder)) {
      const run = parseInt(name.slice(folder.length));
      if (run < latest && !runs.has(run)) yield name;
    }
  }
}

async function* fileParts({ blobs }: Backend, job: string, name: string): AsyncGenerator<CheckpointPart> {
  yield { is: 'file', name: name.slice(jobFolder(job).length) };
  for await (const chunk of blobs.stream(name)) {
    for (let at = 0; at < chunk.length; at += PART_SIZE)
      yield { is: 'bytes', bytes: chunk.subarray(at, at + PART_SIZE) };
  }
}

/** A damaged file is copied as it is, and a missing one as an empty one. */
async function* segmentParts(
  backend: Backend,
  job: string,
  name: string,
  file: SegmentFile & { size: number },
): AsyncGenerator<CheckpointPart> {
  let size = 0;
  try {
    for await (const part of fileParts(backend, job, name)) {
      if (part.is === 'bytes') size += part.bytes.length;
      yield part;
    }
    if (size < file.size) await noteDamage(backend.blobs, job, file, CUT_SHORT);
  } catch (error) {
    const run = codeOf(error) === 'NOT_FOUND' && (await findRun(backend, { job, run: parseInt(file.segment) }));
    if (!run || isBeingDeleted(run)) throw error;
    await noteDamage(backend.blobs, job, file, MISSING);
  }
}

async function* frames(backend: Backend, ref: RunRef, options: CheckpointOptions): AsyncGenerator<Frame> {
  const needs: FilesToCopy = { files: new Set(), segments: new Map(), runs: new Set() };
  for await (const part of whileHeld(backend, ref, options.operator, () => tableParts(backend, ref, needs)))
    yield frameOf(part);
  await options.onRelease?.();
  for (const [name, file] of needs.segments)
    for await (const part of segmentParts(backend, ref.job, name, file)) yield frameOf(part);
  for await (const name of leftovers(backend, ref, needs)) needs.files.add(name);
  for await (const { name } of backend.blobs.list(damageFolder(ref.job))) needs.files.add(name);
  for (const name of needs.files) for await (const part of fileParts(backend, ref.job, name)) yield frameOf(part);
}

/** `ref` is the job's latest run. Read the answer to its end or `return` from it: either lets the run go. */
export const writeCheckpoint = (
  backend: Backend,
  { job, run }: RunRef,
  options: CheckpointOptions = {},
): AsyncIterable<Buffer> => writeFrames(frames(backend, { job, run }, options));
