/**
 * A segment's file may be cut, overwritten or missing. Whoever reads one notes that beside the job's files, so that
 * reports name it and the next run does not lean on it. Readers of many pages then go on without the file's own.
 */
import { blobNames, jobFolder } from '../backends/layout.ts';
import type { Blobs } from '../backends/ports.ts';
import { collect } from '../collections.ts';
import { codeOf, GossamerError } from '../errors.ts';

export interface SegmentFile {
  segment: string;
  kind: 'index' | 'warc';
}

/** This shape is a stored format: see docs/formats.md. */
export interface Damage extends SegmentFile {
  version: 1;
  /** Within the job's folder. */
  file: string;
  fault: string;
  seenAt: number;
}

type WatchedBlobs = Blobs & { onDamage?(damage: Damage, text: string): void; found?: ReadonlyMap<string, Damage> };

export const CUT_SHORT = 'it is cut short';
export const MISSING = 'it is missing';
export const OVERWRITTEN = 'some of its bytes have changed';

const MOST_NAMED = 5;
/** A reader may lack the right or the room to write a note, and must still read the rest. A passing fault must not lose one. */
const CANNOT_WRITE = ['CREDENTIALS', 'DISK_FULL', 'STORAGE'];

export const damageFolder = (job: string): string => `${jobFolder(job)}damage/`;
const noteName = (job: string, { segment, kind }: SegmentFile): string => `${damageFolder(job)}${segment}.${kind}`;

/** The file that a note is about, by the note's name. */
export function fileOfNote(job: string, name: string): SegmentFile {
  const [segment, kind] = name.slice(damageFolder(job).length).split(/\.(?=\w+$)/);
  return { segment, kind } as SegmentFile;
}

const describe = (blobs: Blobs, job: string, { file, fault }: Damage): string =>
  `${blobs.locate(jobFolder(job) + file)} is damaged: ${fault}.`;

async function readNote(blobs: Blobs, name: string): Promise<Damage | undefined> {
  try {
    return JSON.parse((await blobs.get(name)).toString()) as Damage;
  } catch {
    return undefined;
  }
}

/** Notes the damage, and returns the error for a reader that cannot do without the file. */
export async function noteDamage(
  blobs: WatchedBlobs,
  job: string,
  { segment, kind }: SegmentFile,
  fault: string,
  name = blobNames[kind](job, segment),
): Promise<GossamerError> {
  const damage: Damage = {
    version: 1,
    segment,
    kind,
    file: name.slice(jobFolder(job).length),
    fault,
    seenAt: Date.now(),
  };
  const [note, text] = [noteName(job, damage), describe(blobs, job, damage)];
  blobs.onDamage?.(damage, text);
  if (!(await readNote(blobs, note))) {
    await blobs.put(note, [Buffer.from(JSON.stringify(damage))]).catch((error: unknown) => {
      if (!CANNOT_WRITE.includes(codeOf(error))) throw error;
    });
  }
  return new GossamerError('DAMAGED', `${text} The next run fetches its pages in full.`);
}

export const isDamage = (error: unknown): boolean => codeOf(error) === 'DAMAGED';

export const unlessDamaged = <T>(reading: Promise<T>): Promise<T | undefined> =>
  reading.catch((error: unknown) => (isDamage(error) ? undefined : Promise.reject(error)));

/** The job's files that have been found damaged. */
export const damagedFiles = async (blobs: Blobs, job: string): Promise<SegmentFile[]> =>
  (await collect(blobs.list(damageFolder(job)))).map(({ name }) => fileOfNote(job, name));

export const forgetDamage = (blobs: Blobs, job: string, files: SegmentFile[]): Promise<void> =>
  blobs.delete(files.map((file) => noteName(job, file)));

/** A sentence for each of a few files, and one for the rest. */
export const namingFew = (texts: string[], count = texts.length): string[] => [
  ...texts.slice(0, MOST_NAMED),
  ...(count > MOST_NAMED ? [`${count - MOST_NAMED} more files are damaged.`] : []),
];

/** Names the damaged files that a run may lean on: its own, and earlier ones that were sound when it started. */
export async function damageWarnings(
  blobs: Blobs,
  run: { job: string; run: number; startedAt: number },
): Promise<string[]> {
  const files = (await damagedFiles(blobs, run.job)).filter(({ segment }) => parseInt(segment) <= run.run).reverse();
  const notes = await Promise.all(
    files.slice(0, 10 * MOST_NAMED).map((file) => readNote(blobs, noteName(run.job, file))),
  );
  const texts = notes.flatMap((damage) =>
    damage && (parseInt(damage.segment) === run.run || damage.seenAt >= run.startedAt)
      ? `${describe(blobs, run.job, damage)} A run that starts afterwards fetches its pages in full.`
      : [],
  );
  return namingFew(texts, texts.length && texts.length + files.length - notes.length);
}

export interface DamageWatch<S> {
  /** Reads as the given storage does. */
  storage: S;
  /** What has been met in reading through it, by file. */
  found: Map<string, Damage & { text: string }>;
  /** Throws if anything has. */
  assertWhole(subject: string): void;
}

export function watchDamage<S extends { blobs: WatchedBlobs }>(watched: S): DamageWatch<S> {
  const found: DamageWatch<S>['found'] = new Map();
  const onDamage: WatchedBlobs['onDamage'] = (damage, text) => {
    if (!found.has(damage.file)) found.set(damage.file, { ...damage, text });
    watched.blobs.onDamage?.(damage, text);
  };
  return {
    storage: { ...watched, blobs: { ...watched.blobs, onDamage, found } },
    found,
    assertWhole(subject) {
      if (found.size === 0) return;
      const names = namingFew([...found.values()].map(({ text }) => text));
      const advice = 'The next run fetches those pages in full.';
      const lack = `${subject} is incomplete: it has everything but what lay in damaged files. ${advice}`;
      throw new GossamerError('DAMAGED', [lack, ...names].join('\n'));
    },
  };
}

/** For the `blobs` of a watch. */
export const hasMetDamage = ({ found }: WatchedBlobs): boolean => Boolean(found?.size);

/** Gives all that can be read, and then fails if that was not all. */
export async function* failingOnDamage<S extends { blobs: Blobs }, T>(
  watched: S,
  source: (storage: S) => AsyncIterable<T> | Iterable<T> | Promise<AsyncIterable<T> | Iterable<T>>,
): AsyncGenerator<T, void, undefined> {
  const { storage, assertWhole } = watchDamage(watched);
  yield* await source(storage);
  assertWhole('The export');
}
