/**
 * A host's queue is a series of queue chunks, each naming URLs that one commit queued. Packed so, the queue costs a
 * sixteenth of a write a URL, where an index on the URLs' items would cost two. A queue chunk may name a URL that no longer
 * waits on it; the URL's item decides.
 */
import { padded, partitions } from '../backends/layout.ts';
import type { Item, RunRef, Store, Write } from '../backends/ports.ts';
import { after, pages, scan } from '../backends/table.ts';
import { collect, slices, groupBy } from '../collections.ts';
import type { UrlItem } from './url-items.ts';
import { urlStore } from './url-store.ts';

export const DEFAULT_PRECEDENCE = 5;

/** As many ids as fit in one billed kilobyte. */
const URLS_A_CHUNK = 32;

export interface QueueChunk {
  host: string;
  /** `HOST rPRECEDENCE TIME COMMIT N` for URLs that are ready, `HOST fDUE TIME COMMIT N` for those that are not. */
  name: string;
  ids: string[];
}

interface ChunkValue {
  commit: string;
  ids: string[];
}

export interface OpenChunk extends QueueChunk {
  commit: string;
  due: number;
  waiting: UrlItem[];
}

const dueOf = (name: string): number =>
  name.split(' ')[1]!.startsWith('f') ? parseInt(name.split(' ')[1]!.slice(1)) : 0;
const commitOf = (name: string): string => name.split(' ')[3]!;

export interface Queued {
  id: string;
  host: string;
  precedence?: number;
  due?: number;
}

/** The same URLs in the same order always give the same queue chunks, so a replay overwrites and never adds. */
export function packChunks(commit: string, at: number, urls: Queued[]): QueueChunk[] {
  const queueOf = ({ host, due, precedence = DEFAULT_PRECEDENCE }: Queued): string =>
    due ? `${host} f${padded(Math.ceil(due / 100) * 100)}` : `${host} r${precedence}`;
  return [...groupBy(urls, queueOf)].flatMap(([queue, members]) =>
    slices(members, URLS_A_CHUNK).map((chunk, n) => ({
      host: chunk[0]!.host,
      name: `${queue} ${padded(at)} ${commit} ${padded(n, 5)}`,
      ids: chunk.map(({ id }) => id),
    })),
  );
}

/** When a queue chunk's URLs may be fetched: 0 for at once. */
export const chunkDue = (chunk: QueueChunk): number => dueOf(chunk.name);

/** Writing a queue chunk with no ids deletes it. */
export const chunkWrite = (ref: RunRef, { host, name, ids }: QueueChunk): Write => ({
  partition: partitions.chunksOf(ref, host),
  sort: name,
  value: ids.length > 0 ? ({ commit: commitOf(name), ids } satisfies ChunkValue) : undefined,
});

const chunkOf = ({ sort, value }: Item<ChunkValue>): QueueChunk => ({
  host: sort.split(' ')[0]!,
  name: sort,
  ids: value.ids,
});

/** Finds which of the queue chunks' URLs still wait on them. */
export async function openChunks(
  store: Store,
  ref: RunRef,
  chunks: QueueChunk[],
  read = urlStore(store, ref.job).read,
): Promise<OpenChunk[]> {
  const items = await read(chunks.flatMap(({ ids }) => ids));
  return chunks.map((chunk) => {
    const commit = commitOf(chunk.name);
    const waits = (item?: UrlItem): item is UrlItem => item?.value.run === ref.run && item.value.slot === commit;
    return { ...chunk, commit, due: chunkDue(chunk), waiting: items.splice(0, chunk.ids.length).filter(waits) };
  });
}

/** A host's first queue chunks that are due: those whose date has come, then the ready ones by precedence and age. */
export async function dueChunks(
  store: Store,
  ref: RunRef,
  host: string,
  now: number,
  limit: number,
): Promise<QueueChunk[]> {
  const partition = partitions.chunksOf(ref, host);
  const first = await store.query<ChunkValue>({ partition, from: `${host} `, to: `${host} ~`, limit });
  const due = first.map(chunkOf).filter((chunk) => chunkDue(chunk) <= now);
  if (due.length === first.length || first.length < limit) return due;
  const ready = await store.query<ChunkValue>({ partition, from: `${host} r`, to: `${host} ~`, limit });
  return [...due.filter((chunk) => chunkDue(chunk) > 0), ...ready.map(chunkOf)];
}

/** The dated queue chunks that a host has got since a time, by date. A URL that is tried again waits on such a one. */
export async function retryChunks(store: Store, ref: RunRef, host: string, since: number): Promise<QueueChunk[]> {
  const range = { partition: partitions.chunksOf(ref, host), from: `${host} f`, to: `${host} f~` };
  const chunks = (await collect(scan<ChunkValue>(store, range))).map(chunkOf);
  return chunks.filter(({ name }) => parseInt(name.split(' ')[2]!) >= since);
}

/** When a host next has a URL to fetch: 0 for at once, `undefined` for never. */
export async function nextDue(store: Store, ref: RunRef, host: string): Promise<number | undefined> {
  const range = { partition: partitions.chunksOf(ref, host), from: `${host} `, to: `${host} ~`, limit: 1 };
  const [last] = await store.query<ChunkValue>({ ...range, descending: true });
  if (!last || dueOf(last.sort) === 0) return last && 0;
  const [first = last] = await store.query<ChunkValue>(range);
  return dueOf(first.sort);
}

/** Every queue chunk of a run, host by host, a few at a time. `marker` is the name of the last one already seen. */
export async function* allChunks(store: Store, ref: RunRef, marker?: string): AsyncGenerator<QueueChunk[]> {
  const all = partitions.chunks(ref);
  const start = marker === undefined ? 0 : all.indexOf(partitions.chunksOf(ref, marker.split(' ')[0]!));
  for (const [index, partition] of all.slice(start).entries()) {
    const from = index === 0 && marker !== undefined ? after(marker) : undefined;
    for await (const items of pages<ChunkValue>(store, { partition, from }, 100)) yield items.map(chunkOf);
  }
}
