/** One turn's view of its host's queue: the stored queue chunks, and the URLs found since that no queue chunk names yet. */
import type { Entry } from '../archive/outcome.ts';
import type { Backend, RunRef } from '../backends/ports.ts';
import { chunkDue, DEFAULT_PRECEDENCE, dueChunks, openChunks, type QueueChunk, retryChunks } from './queue-chunks.ts';
import type { Seen } from './seen.ts';
import type { UrlItem } from './url-items.ts';
import { firstState, type UrlState } from './url-state.ts';
import { unlessKnown, type UrlStore, urlStore } from './url-store.ts';

export interface QueuedUrl {
  state: UrlState;
  /** Absent for a URL that is not in the store yet. */
  item?: UrlItem;
}

export interface HostQueue {
  /** The URL to fetch next. It stays the next until `pop`. */
  peek(): Promise<QueuedUrl | undefined>;
  /** Call it as the URL's outcome is drafted, so that no commit drops a URL from its queue chunk without its outcome. */
  pop(url: QueuedUrl): void;
  /** Keeps its share of the finds, given the session's number of turns. Others reach it by way of their queue chunks. */
  offer(entry: Entry, turns: number): void;
  /** Keeps up to `most` items that the session has written or read since it claimed the host, to save reading them. */
  remember(item: UrlItem, most: number): void;
  /** There may be new queue chunks. */
  refresh(): void;
  /** Drafts the shortening of queue chunks that are partly spent. */
  close(): void;
}

/** The most URLs' items that a session's turns keep between claiming and fetching them. */
export const MOST_REMEMBERED = 10_000;

const URLS_A_READ = 64;
const CHUNKS_A_QUERY = 16;

/** A session's turns share 8,000 finds, and each keeps from 32 to 500. */
const mostFound = (turns: number): number => Math.min(500, Math.max(32, 8000 / turns));

const precedenceOf = (entry: Entry): number => entry.precedence ?? DEFAULT_PRECEDENCE;

export function openQueue(
  backend: Backend,
  ref: RunRef,
  host: string,
  rewrite: (chunk: QueueChunk) => void,
  seen: Seen,
  /** Given, the queue has only the URLs that are to be tried again since then. */
  retriedSince?: number,
): HostQueue {
  const { store, clock } = backend;
  /** The step at which each URL was popped. Its item says so only after the next commit. */
  const popped = new Map<string, number>();
  const stored: (QueuedUrl & { chunk: QueueChunk })[] = [];
  const found: { entry: Entry; waiting?: QueuedUrl }[] = [];
  /** While a turn holds its host, nothing else changes the item of a URL that waits there. */
  const remembered = new Map<string, UrlItem>();
  let findsARead = 1;
  let opened = new Set<string>();
  let mayHaveChunks = true;

  const isPopped = ({ id, step }: UrlState): boolean => (popped.get(id) ?? -1) >= step;

  const read: UrlStore['read'] = (ids) => unlessKnown(ids, (id) => remembered.get(id), urlStore(store, ref.job).read);

  function dropStored(): void {
    const { chunk } = stored.shift()!;
    if (stored[0]?.chunk !== chunk) rewrite({ ...chunk, ids: [] });
  }

  async function readChunks(): Promise<void> {
    mayHaveChunks = false;
    const chunks =
      retriedSince === undefined
        ? await dueChunks(store, ref, host, clock.now(), opened.size + CHUNKS_A_QUERY)
        : (await retryChunks(store, ref, host, retriedSince)).filter((chunk) => chunkDue(chunk) <= clock.now());
    opened = new Set(chunks.map(({ name }) => name).filter((name) => opened.has(name)));
    // These are claimed already, so a link to one need not be looked up.
    for (const chunk of chunks) if (!opened.has(chunk.name)) for (const id of chunk.ids) seen.add(id);
    let ids = 0;
    const fresh = chunks.filter(
      (chunk) => !opened.has(chunk.name) && (ids += chunk.ids.length) - chunk.ids.length < URLS_A_READ,
    );
    for (const { waiting, ...chunk } of await openChunks(store, ref, fresh, read)) {
      mayHaveChunks = true;
      opened.add(chunk.name);
      if (waiting.length === 0) rewrite({ ...chunk, ids: [] });
      stored.push(...waiting.map((item) => ({ state: item.value, item, chunk })));
    }
  }

  /** A find may have been fetched already, by an earlier turn. Few are read at first, since a commit may come sooner. */
  async function checkFinds(): Promise<void> {
    const unchecked = found.filter(({ entry, waiting }) => !waiting && !popped.has(entry.id)).slice(0, findsARead);
    findsARead = Math.min(2 * findsARead, URLS_A_READ);
    const items = await read(unchecked.map(({ entry }) => entry.id));
    for (const [index, find] of unchecked.entries()) {
      const item = items[index];
      if (item?.value.run !== ref.run) find.waiting = { state: firstState(find.entry, ref.run, '', item?.value) };
      else if (item.value.step === 0 && !item.value.notBefore) find.waiting = { state: item.value, item };
      else if (found.includes(find)) found.splice(found.indexOf(find), 1);
    }
  }

  return {
    async peek() {
      for (;;) {
        const [first] = stored;
        const [find] = found;
        if (first && isPopped(first.state)) dropStored();
        else if (find && popped.has(find.entry.id)) found.shift();
        else if (!first && mayHaveChunks) await readChunks();
        else if (!find || (first && precedenceOf(first.state) <= precedenceOf(find.entry))) return first;
        else if (find.waiting) return find.waiting;
        else await checkFinds();
      }
    },
    pop({ state }) {
      popped.set(state.id, state.step);
      remembered.delete(state.id);
    },
    remember(item, most) {
      if (remembered.size < most && !popped.has(item.value.id)) remembered.set(item.value.id, item);
    },
    offer(entry, turns) {
      if (retriedSince !== undefined) return;
      found.splice(found.findLastIndex((find) => precedenceOf(find.entry) <= precedenceOf(entry)) + 1, 0, { entry });
      if (found.length > mostFound(turns)) found.pop();
    },
    refresh: () => void (mayHaveChunks = true),
    close() {
      for (const chunk of new Set(stored.map(({ chunk }) => chunk))) {
        const ids = stored.filter((url) => url.chunk === chunk && !isPopped(url.state)).map(({ state }) => state.id);
        if (ids.length < chunk.ids.length) rewrite({ ...chunk, ids });
      }
    },
  };
}
