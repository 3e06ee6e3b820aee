/** What the engine asks of the URLs that a job knows. Their items are the dedupe. */
import { LRUCache } from 'lru-cache';
import { pagesOfAll } from '../backends/job-partitions.ts';
import { keys, partitions } from '../backends/layout.ts';
import type { Item, Key, Store } from '../backends/ports.ts';
import { pages, REMOVE, type Updater } from '../backends/table.ts';
import { slices } from '../collections.ts';
import type { StateBatch, StoredUrl } from './state-batches.ts';
import { type StoredItem, updateUrls, type UrlItem, withStates } from './url-items.ts';
import {
  amended,
  type Amendment,
  type Candidate,
  lastRunOf,
  scheduled,
  settled,
  type Settlement,
  type UrlState,
} from './url-state.ts';

interface CommitOptions {
  /** Items as they were read earlier, to save a read. */
  known?: Map<string, UrlItem>;
  /** URLs may join state batches. */
  mayJoin?: boolean;
}

export interface UrlStore {
  /** Returns the items in the order of the ids. */
  read(ids: readonly string[]): Promise<(UrlItem | undefined)[]>;
  /**
   * Every URL that the job knows, some at a time, or those whose own items pass a test. A state is one that its URL has had
   * since this store's first scan began.
   */
  scan(test?: (stored: StoredUrl) => boolean): AsyncIterable<UrlState[]>;
  /** The same for one of the `URL_SHARDS`. */
  scanShard(shard: number): AsyncIterable<UrlItem[]>;
  /** The items that pass a test, out of the job's first `MOST_QUERIED`. See `isQueryCheaper`. */
  query(test?: (state: UrlState) => boolean): Promise<UrlItem[]>;
  /**
   * Claims URLs for a run. Returns their states, whose `foundBy` says which commit's claim held. `onPut` hears of the
   * URLs that this call claimed.
   */
  claim(
    run: number,
    commit: string,
    candidates: Candidate[],
    options?: CommitOptions & { onPut?(item: UrlItem): void },
  ): Promise<UrlState[]>;
  /** Applies outcomes, each at most once. */
  settle(run: number, commit: string, settlements: Settlement[], options?: CommitOptions): Promise<UrlState[]>;
  amend(amendments: Amendment[]): Promise<void>;
  /** Deletes the URLs of one of the `URL_SHARDS` whose latest run is gone. A run may keep a page that it never queued. */
  forget(shard: number, isGone: (run: number) => boolean): Promise<void>;
}

export const URL_SHARDS = partitions.urls('').length;

/** A page's links can number 50,000, whose keys, items and writes together would fill a small fetcher. */
const CLAIMS_AT_ONCE = 2500;

/** Reading more would hold up a start, and keeping them would fill a small function. */
const MOST_QUERIED = 40_000;
const ITEMS_A_READ_UNIT = 8;

/** A scan meets a batch's URLs at random. This holds the batches of some two million. */
const CACHED_BYTES = 48_000_000;

/** A query is billed by the 4 KB and a get by the item, so reading all of a job's URLs can cost less than reading some. */
export const isQueryCheaper = (urlsOfJob: number, readUnitsOfGets: number): boolean =>
  urlsOfJob <= MOST_QUERIED && URL_SHARDS + urlsOfJob / ITEMS_A_READ_UNIT < readUnitsOfGets;

/** If none of so many URLs has an item, too few of the others have one for reading them to pay. */
const SAMPLE_SIZE = 16;

/** A failed write costs ten times what a stale read does. Returns no item for a key that it has not read. */
async function readBeforeClaiming(store: Store, urlKeys: Key[]): Promise<StoredItem[]> {
  const readStale = (some: Key[]) => store.get<StoredUrl>(some, { stale: true });
  const stride = Math.floor(urlKeys.length / SAMPLE_SIZE);
  if (stride < 2) return readStale(urlKeys);
  const isSampled = (_: Key, index: number): boolean => index % stride === 0 && index < stride * SAMPLE_SIZE;
  const sample = await readStale(urlKeys.filter(isSampled));
  if (!sample.some(Boolean)) return [];
  const rest = await readStale(urlKeys.filter((key, index) => !isSampled(key, index)));
  return urlKeys.map((key, index) => (isSampled(key, index) ? sample : rest).shift());
}

/** Returns an item for each name, in order, and reads only those that are not known. */
export async function unlessKnown<Name, Found>(
  names: readonly Name[],
  knownItem: (name: Name) => Found | undefined,
  read: (unknown: Name[]) => Promise<(Found | undefined)[]>,
): Promise<(Found | undefined)[]> {
  const known = names.map(knownItem);
  const unknown = names.filter((_, index) => !known[index]);
  const items = unknown.length > 0 ? await read(unknown) : [];
  return known.map((item) => item ?? items.shift());
}

export function urlStore(store: Store, job: string): UrlStore {
  const keysOf = (ids: readonly string[]): Key[] => ids.map((id) => keys.url(job, id));
  const readStored = (ids: readonly string[]): Promise<StoredItem[]> => store.get(keysOf(ids));
  let cache: LRUCache<string, Item<StateBatch> | false> | undefined;

  async function* scanned(
    source: AsyncIterable<Item<StoredUrl>[]>,
    test: (stored: StoredUrl) => boolean = () => true,
  ): AsyncGenerator<UrlItem[]> {
    cache ??= new LRUCache({
      maxSize: CACHED_BYTES,
      sizeCalculation: (batch) => 300 + (batch ? batch.value.lines.length : 0),
    });
    for await (const items of source) {
      const wanted = items.filter(({ value }) => test(value));
      yield (await withStates(store, job, wanted, cache)) as UrlItem[];
    }
  }

  const scanShard: UrlStore['scanShard'] = (shard) =>
    scanned(pages(store, { partition: partitions.urls(job)[shard]! }));

  /** One conditional write claims a URL. What is read first only saves writes that would fail. */
  async function claimSome(
    ...[run, commit, candidates, options = {}]: Parameters<UrlStore['claim']>
  ): Promise<UrlState[]> {
    const ids = candidates.map(({ id }) => id);
    // Once a run has claimed a URL it stays claimed, so a stale read misleads only those who want it again.
    const stale = !candidates.some(({ again }) => again);
    const items = await (stale
      ? unlessKnown(
          ids,
          (id) => options.known?.get(id)?.stored,
          (unknown) => readBeforeClaiming(store, keysOf(unknown)),
        )
      : readStored(ids));
    // For the same reason, an item that shows a claim saves reading its batch.
    const isClaimed = (index: number): boolean => stale && items[index]?.value.run === run;
    const open = [...ids.keys()].filter((index) => !isClaimed(index));
    const claim: Updater<UrlState> = (old, at) => scheduled(old, run, commit, candidates[open[at]!]!);
    const states = await updateUrls(
      store,
      job,
      open.map((index) => ids[index]!),
      claim,
      { ...options, known: open.map((index) => items[index]), stale },
    );
    return ids.map((_, index) => (isClaimed(index) ? items[index]!.value : states.shift()!));
  }

  return {
    read: async (ids) => withStates(store, job, await readStored(ids)),
    scanShard,
    async *scan(test) {
      for await (const items of scanned(pagesOfAll(store, partitions.urls(job)), test))
        yield items.map(({ value }) => value);
    },
    async query(test = () => true) {
      const found: UrlItem[] = [];
      let count = 0;
      for await (const items of scanned(pagesOfAll(store, partitions.urls(job)))) {
        found.push(...items.filter(({ value }) => test(value)));
        if ((count += items.length) >= MOST_QUERIED) break;
      }
      return found;
    },
    async claim(run, commit, candidates, options) {
      const states: UrlState[] = [];
      for (const some of slices(candidates, CLAIMS_AT_ONCE))
        states.push(...(await claimSome(run, commit, some, options)));
      return states;
    },
    async settle(run, commit, settlements, { known, mayJoin } = {}) {
      const ids = settlements.map(({ entry }) => entry.id);
      const items = await unlessKnown(ids, (id) => known?.get(id)?.stored, readStored);
      const settle: Updater<UrlState> = (old, index) => settled(old, run, commit, settlements[index]!);
      return (await updateUrls(store, job, ids, settle, { known: items, mayJoin })) as UrlState[];
    },
    async amend(amendments) {
      const ids = amendments.map(({ id }) => id);
      await updateUrls(store, job, ids, (old, index) => amended(old, amendments[index]!));
    },
    async forget(shard, isGone) {
      const isForgotten = (state?: UrlState): boolean => state !== undefined && isGone(lastRunOf(state));
      for await (const items of scanShard(shard)) {
        const gone = items.filter(({ value }) => isForgotten(value));
        const [ids, known] = [gone.map(({ value }) => value.id), gone.map(({ stored }) => stored)];
        await updateUrls(store, job, ids, (state) => (isForgotten(state) ? REMOVE : undefined), { known });
      }
    },
  };
}
