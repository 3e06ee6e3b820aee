import { LRUCache } from 'lru-cache';
import type { Blobs } from '../backends/ports.ts';
import { GossamerError } from '../errors.ts';
import type { Outcome, Place } from './outcome.ts';
import { findOutcome, readIndexLines } from './segment.ts';

/** An index block. With `id`, the URL had that id when the block was written: an edit of its job has changed it since. */
export type Block = Place & { id?: string };

/** A URL's outcome in an index block, or `undefined` if there is none or its run has been deleted. */
export type Recall = (id: string, block: Block | undefined) => Promise<Outcome | undefined>;

/** A block that was named under an id, for use under another. */
export const blockUnder = (id: string, block: Block | undefined): Block | undefined => block && { id, ...block };

const CACHED_CHARACTERS = 24_000_000;

const WINDOW_BYTES = 256_000;
const CACHED_BYTES = 8_000_000;

/** The hosts that shared an index are mostly recrawled together, and a request costs the same whatever its size. */
function readingAhead(blobs: Blobs): Pick<Blobs, 'get'> {
  const windows = new LRUCache<string, Buffer, { name: string; offset: number }>({
    maxSize: CACHED_BYTES,
    sizeCalculation: (bytes) => bytes.length + 100,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) =>
      blobs.get(context.name, { offset: context.offset, length: WINDOW_BYTES }),
  });
  return {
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
export function createRecall(blobs: Blobs, job: string): Recall {
  const blocks = new LRUCache<string, string[]>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: (lines) => lines.reduce((size, line) => size + line.length, 100),
  });
  const indexes = readingAhead(blobs);
  const reading = new Map<string, Promise<string[]>>();

  async function read(key: string, block: Place): Promise<string[]> {
    try {
      const lines = await readIndexLines(indexes, job, block);
      blocks.set(key, lines);
      return lines;
    } catch (error) {
      if (!(error instanceof GossamerError && error.code === 'NOT_FOUND')) throw error;
      blocks.set(key, []);
      return [];
    } finally {
      reading.delete(key);
    }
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
