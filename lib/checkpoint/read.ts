/** Reads a checkpoint as what it is: a file from elsewhere, which may name only what belongs to one job. */
import * as z from 'zod';
import { jobPartitions, runPartitions } from '../backends/job-partitions.ts';
import { LATEST_FORMAT } from '../backends/format.ts';
import { keys, partitions } from '../backends/layout.ts';
import { formerPartition } from '../backends/stored-names.ts';
import { GossamerError } from '../errors.ts';
import { name } from '../job/values.ts';
import { damaged, type Frame, readFrames, tooNew } from './frames.ts';
import { type Header, type CheckpointPart, partOf } from './parts.ts';

export interface CheckpointSource {
  /** What its user calls it. */
  label: string;
  /** It is read twice: to check it, and to restore it. */
  open(): AsyncIterable<Buffer>;
}

/** A checkpoint that has been read to its end without a fault. */
export interface Checkpoint extends CheckpointSource {
  header: Header;
}

const key = z.string().regex(/^[ -~]{1,1024}$/);
const object = z.custom<object>((value) => typeof value === 'object' && value !== null);
const headerSchema = z.object({ format: z.int(), name, runs: z.array(z.int().min(1)).min(1), takenAt: z.number() });
const partSchema = z.discriminatedUnion('is', [
  z.object({ is: z.literal('header'), header: headerSchema }),
  z.object({
    is: z.literal('items'),
    partition: z.string(),
    rows: z.array(z.object({ sort: key, rank: key.optional(), value: object })),
  }),
  z.object({
    is: z.literal('file'),
    name: z.string().regex(/^(seeds|modules|warc|index|damage)(\/[\w-][\w.-]{0,200}){1,2}$/),
  }),
  z.object({ is: z.literal('bytes'), bytes: z.custom<Buffer>(Buffer.isBuffer) }),
]);

/** A partition as a checkpoint names it, given its name under an empty id. */
const relative = (partition: string): string => partition.slice(1);

export const RUNS = relative(partitions.runs(''));
export const SETTINGS = relative(keys.settings('').partition);

const partitionsOf = ({ runs }: Header): Set<string> =>
  new Set([
    RUNS,
    ...[
      ...jobPartitions(''),
      ...runs.flatMap((run) => runPartitions({ job: '', run }).flatMap((name) => [name, formerPartition(name)])),
    ].map(relative),
  ]);

function decoded(frame: Frame, label: string): CheckpointPart {
  try {
    return partSchema.parse(partOf(frame));
  } catch {
    throw damaged(label, 'a part of it is unreadable, or is not what a checkpoint holds');
  }
}

/** The parts in order. A fault may show only at the end. */
export async function* readParts({ label, open }: CheckpointSource): AsyncGenerator<CheckpointPart> {
  let allowed: Set<string> | undefined;
  let last: CheckpointPart['is'] | undefined;
  for await (const frame of readFrames(open(), label)) {
    const part = decoded(frame, label);
    const isInFile = last === 'file' || last === 'bytes';
    if ((part.is === 'header') !== (last === undefined) || part.is === (isInFile ? 'items' : 'bytes'))
      throw damaged(label, 'its parts are out of order');
    if (part.is === 'header' && part.header.format > LATEST_FORMAT) throw tooNew(label);
    if (part.is === 'header') allowed = partitionsOf(part.header);
    if (part.is === 'items' && !allowed!.has(part.partition))
      throw damaged(label, 'it holds items of no part of a job');
    last = part.is;
    yield part;
  }
}

/** Reads the whole of a checkpoint and writes nothing. */
export async function verifyCheckpoint(source: CheckpointSource): Promise<Checkpoint> {
  let header: Header | undefined;
  let hasSettings = false;
  const runs: unknown[] = [];
  for await (const part of readParts(source)) {
    if (part.is === 'header') header = part.header;
    if (part.is !== 'items') continue;
    hasSettings ||= part.partition === SETTINGS;
    if (part.partition === RUNS) runs.push(...part.rows.map(({ sort }) => Number(sort)));
  }
  if (header && hasSettings && runs.join() === header.runs.join()) return { ...source, header };
  throw new GossamerError('BAD_FILE', `${source.label} holds no whole job. Make a new checkpoint.`);
}
