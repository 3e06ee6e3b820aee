import { LRUCache } from 'lru-cache';
import type { Blobs } from '../backends/ports.ts';
import { codeOf } from '../errors.ts';
import { type Entry, entryOf, type Outcome, type Place } from './outcome.ts';
import { findOutcome, readIndexLines, readIndexUnlessDamaged } from './segment.ts';
import { partitions } from '../backends/layout.ts';
import type { Storage } from './commits.ts';
import { unlessDamaged } from './damage.ts';

/** An index block. With `id`, the URL had that id when the block was written: an edit of its job has changed it since. */
export type Block = Place & { id?: string; isAmendment?: true };

/** A URL's outcome in an index block, or `undefined` if there is none, its run has been deleted or it is damaged. */
export type Recall = (id: string, block: Block | undefined) => Promise<Outcome | undefined>;

/** A block that was named under an id, for use under another. */
export const blockUnder = (id: string, block: Block | undefined): Block | undefined => block && { id, ...block };

const CACHED_CHARACTERS = 24_000_000;

const WINDOW_BYTES = 256_000;
const CACHED_BYTES = 8_000_000;

/** The hosts that shared an index are mostly recrawled together, and a request costs the same whatever its size. */
function readingAhead(blobs: Blobs): Blobs {
  const windows = new LRUCache<string, Buffer, { name: string; offset: number }>({
    maxSize: CACHED_BYTES,
    sizeCalculation: (bytes) => bytes.length + 100,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) =>
      blobs.get(context.name, { offset: context.offset, length: WINDOW_BYTES }),
  });
  return {
    ...blobs,
    async get(name, range) {
      const start = (range?.offset ?? 0) % WINDOW_BYTES;
      if (!range || start + range.length > WINDOW_BYTES) return blobs.get(name, range);
      const offset = range.offset - start;
      const window = await windows.forceFetch(`${name} ${offset}`, { context: { name, offset } });
      return window.subarray(start, start + range.length);
    },
  };
}

/** A recrawl meets URLs in much the order of the crawl before, so one read of a block serves many. */
export function createRecall({ store, blobs }: Storage, job: string): Recall {
  const blocks = new LRUCache<string, string[]>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: (lines) => lines.reduce((size, line) => size + line.length, 100),
  });
  const indexes = readingAhead(blobs);
  const reading = new Map<string, Promise<string[]>>();

  /** The files of a deleted run go after its list of commits. */
  async function linesAt(block: Place): Promise<string[] | undefined> {
    try {
      return await unlessDamaged(readIndexLines(indexes, job, block));
    } catch (error) {
      if (codeOf(error) !== 'NOT_FOUND') throw error;
      const partition = partitions.commits({ job, run: parseInt(block.segment) });
      const isListed = (await store.query({ partition, limit: 1 })).length > 0;
      return isListed ? readIndexUnlessDamaged(blobs, job, block) : undefined;
    }
  }

  async function read(key: string, block: Place): Promise<string[]> {
    const lines = (await linesAt(block).finally(() => reading.delete(key))) ?? [];
    blocks.set(key, lines);
    return lines;
  }

  return async (id, block) => {
    if (!block) return undefined;
    const key = `${block.segment} ${block.offset}`;
    if (!blocks.has(key) && !reading.has(key)) reading.set(key, read(key, block));
    const outcome = findOutcome(blocks.get(key) ?? (await reading.get(key)!), block.id ?? id);
    if (!outcome || outcome.id === id) return outcome;
    return { ...outcome, id, previous: blockUnder(outcome.id, outcome.previous) };
  };
}

/** What the run before knew of a URL. Where its index has lost that, the page state says so until the page is read again. */
export async function recallBefore(recall: Recall, url: Entry & { before?: Block }): Promise<Outcome | undefined> {
  const outcome = await recall(url.id, url.before);
  if (outcome || !url.before || url.kind) return outcome;
  return { ...entryOf(url), disposition: 'kept', code: 0, step: 0, at: 0, pageState: { isLost: true } };
}
