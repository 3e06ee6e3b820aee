/**
 * Reads a segment's WARC file by its original offsets. Once its run is deleted, the file may be replaced by a compacted
 * one that holds only the records still in use, and whose `warcinfo` record says where in the original they lay.
 */
import { LRUCache } from 'lru-cache';
import { blobNames } from '../backends/layout.ts';
import type { BlobInfo, Blobs } from '../backends/ports.ts';
import { codeOf, GossamerError } from '../errors.ts';
import type { Place } from './outcome.ts';
import type { ByteSpan } from './spans.ts';
import { CUT_SHORT, MISSING, noteDamage } from './damage.ts';
import { gunzipWhole } from './gzip-member.ts';
import { Unreadable } from './warc-reader.ts';

interface Compacted {
  name: string;
  /** The length of the `warcinfo` record, which the kept bytes follow. */
  start: number;
  spans?: ByteSpan[];
}

const COMPACTED_NAME = /\.kept-(\d+)\.warc\.gz$/;
const RANGES_VERSION = 'v1';
const CACHED_FOLDERS = 200;

/** The name holds the number of bytes kept, so a name never comes to mean other content. */
export const compactedName = (original: string, bytes: number): string =>
  original.replace(/\.warc\.gz$/, `.kept-${bytes}.warc.gz`);

export const originalName = (name: string): string => name.replace(COMPACTED_NAME, '.warc.gz');

/** How many bytes of the original a file holds. */
export const keptBytes = ({ name, size }: BlobInfo): number => Number(COMPACTED_NAME.exec(name)?.[1] ?? size);

export const formatSpans = (spans: readonly ByteSpan[]): string =>
  [RANGES_VERSION, ...spans.map((span) => span.join('-'))].join(' ');

async function readWhole(blobs: Blobs, name: string, offset: number, length: number): Promise<Buffer> {
  const bytes = await blobs.get(name, { offset, length });
  if (bytes.length < length) throw new Unreadable(CUT_SHORT);
  return bytes;
}

async function readSpans(blobs: Blobs, { name, start }: Compacted): Promise<ByteSpan[]> {
  const info = start > 0 && gunzipWhole(await readWhole(blobs, name, 0, start))?.toString();
  if (!info) throw new Unreadable('it is cut short, or its first record has changed');
  const [version, ...spans] = /^gossamer-kept-ranges: (.*)$/m.exec(info)?.[1]!.split(' ') ?? [];
  if (version !== RANGES_VERSION)
    throw new GossamerError('NEWER_FORMAT', `${blobs.locate(name)} is in a later format. Upgrade Gossamer.`);
  return spans.map((span) => span.split('-').map(Number) as ByteSpan);
}

/** A place may cover several records, and the dropped ones between them read as zeros. */
async function readCompacted(blobs: Blobs, file: Compacted, { offset, length }: Place): Promise<Buffer> {
  const end = offset + length;
  const pieces: { from: number; to: number; at: number }[] = [];
  let at = file.start;
  for (const [first, last] of (file.spans ??= await readSpans(blobs, file))) {
    const [from, to] = [Math.max(first, offset), Math.min(last, end)];
    if (from < to) pieces.push({ from, to, at: at + from - first });
    at += last - first;
  }
  const [head, tail] = [pieces[0], pieces.at(-1)];
  if (head?.from !== offset || tail?.to !== end)
    throw new GossamerError('NOT_FOUND', `${blobs.locate(file.name)} no longer holds a page of a deleted run.`);
  const kept = await readWhole(blobs, file.name, head.at, tail.at + tail.to - tail.from - head.at);
  if (head === tail) return kept;
  const bytes = Buffer.alloc(length);
  for (const { from, to, at } of pieces) kept.copy(bytes, from - offset, at - head.at, at - head.at + to - from);
  return bytes;
}

/** A folder's compacted files, by the names of their originals. Of two for one original, either has all that is in use. */
async function listCompacted(blobs: Blobs, folder: string): Promise<Map<string, Compacted>> {
  const files = new Map<string, Compacted>();
  for await (const info of blobs.list(folder)) {
    const { name, size } = info;
    if (COMPACTED_NAME.test(name)) files.set(originalName(name), { name, start: size - keptBytes(info) });
  }
  return files;
}

const listings = new WeakMap<Blobs, LRUCache<string, Map<string, Compacted>>>();

const folderOf = (name: string): string => name.slice(0, name.lastIndexOf('/') + 1);

async function readBytes(blobs: Blobs, job: string, place: Place): Promise<Buffer> {
  const original = blobNames.warc(job, place.segment);
  const folder = folderOf(original);
  const cache = listings.get(blobs) ?? listings.set(blobs, new LRUCache({ max: CACHED_FOLDERS })).get(blobs)!;
  for (let file = cache.get(folder)?.get(original); ;) {
    try {
      return await (file ? readCompacted(blobs, file, place) : readWhole(blobs, original, place.offset, place.length));
    } catch (error) {
      if (!(error instanceof GossamerError && error.code === 'NOT_FOUND')) throw error;
      const files = await listCompacted(blobs, folder);
      cache.set(folder, files);
      if (!files.has(original) || files.get(original)!.name === file?.name) throw error;
      file = files.get(original);
    }
  }
}

/** Runs what reads a segment's WARC file, and notes the damage if the file is at fault. */
export async function readingWarc<T>(blobs: Blobs, job: string, segment: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof Unreadable) && codeOf(error) !== 'NOT_FOUND') throw error;
    const original = blobNames.warc(job, segment);
    const name = listings.get(blobs)?.get(folderOf(original))?.get(original)?.name;
    const fault = error instanceof Unreadable ? error.fault : name ? 'it lacks a record that is still in use' : MISSING;
    throw await noteDamage(blobs, job, { segment, kind: 'warc' }, fault, name);
  }
}

export const readWarcBytes = (blobs: Blobs, job: string, place: Place): Promise<Buffer> =>
  readingWarc(blobs, job, place.segment, () => readBytes(blobs, job, place));
