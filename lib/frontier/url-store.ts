/** The only code that reads and writes the URLs' items, which are the dedupe. */
import { pagesOfAll } from '../backends/job-partitions.ts';
import { keys, partitions } from '../backends/layout.ts';
import type { Item, Key, Store } from '../backends/ports.ts';
import { pages, updateAll, type Updater } from '../backends/table.ts';
import { slices } from '../collections.ts';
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

export interface UrlStore {
  /** Returns the items in the order of the ids. */
  read(ids: readonly string[]): Promise<(Item<UrlState> | undefined)[]>;
  /** Every URL that the job knows, some at a time. */
  scan(): AsyncIterable<UrlState[]>;
  /** The items that pass a test, out of the job's first `MOST_QUERIED`. See `isQueryCheaper`. */
  query(test?: (state: UrlState) => boolean): Promise<Item<UrlState>[]>;
  /**
   * Claims URLs for a run. Returns their states, whose `foundBy` says which commit's claim held. `onPut` hears of the
   * items that this call wrote.
   */
  claim(
    run: number,
    commit: string,
    candidates: Candidate[],
    options?: { known?: Map<string, Item<UrlState>>; onPut?(item: Item<UrlState>): void },
  ): Promise<UrlState[]>;
  /** Applies outcomes, each at most once. `known` holds the items as their turns read them, to save a read. */
  settle(
    run: number,
    commit: string,
    settlements: Settlement[],
    known?: Map<string, Item<UrlState>>,
  ): Promise<UrlState[]>;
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

/** A query is billed by the 4 KB and a get by the item, so reading all of a job's URLs can cost less than reading some. */
export const isQueryCheaper = (urlsOfJob: number, readUnitsOfGets: number): boolean =>
  urlsOfJob <= MOST_QUERIED && URL_SHARDS + urlsOfJob / ITEMS_A_READ_UNIT < readUnitsOfGets;

/** If none of so many URLs has an item, too few of the others have one for reading them to pay. */
const SAMPLE_SIZE = 16;

/** A failed write costs ten times what a stale read does. Returns no item for a key that it has not read. */
async function readBeforeClaiming(store: Store, urlKeys: Key[]): Promise<(Item<UrlState> | undefined)[]> {
  const readStale = (some: Key[]) => store.get<UrlState>(some, { stale: true });
  const stride = Math.floor(urlKeys.length / SAMPLE_SIZE);
  if (stride < 2) return readStale(urlKeys);
  const isSampled = (_: Key, index: number): boolean => index % stride === 0 && index < stride * SAMPLE_SIZE;
  const sample = await readStale(urlKeys.filter(isSampled));
  if (!sample.some(Boolean)) return [];
  const rest = await readStale(urlKeys.filter((key, index) => !isSampled(key, index)));
  return urlKeys.map((key, index) => (isSampled(key, index) ? sample : rest).shift());
}

/** Returns an item for each name, in order, and reads only those that are not known. */
export async function unlessKnown<Name>(
  names: readonly Name[],
  knownItem: (name: Name) => Item<UrlState> | undefined,
  read: (unknown: Name[]) => Promise<(Item<UrlState> | undefined)[]>,
): Promise<(Item<UrlState> | undefined)[]> {
  const known = names.map(knownItem);
  const unknown = names.filter((_, index) => !known[index]);
  const items = unknown.length > 0 ? await read(unknown) : [];
  return known.map((item) => item ?? items.shift());
}

export function urlStore(store: Store, job: string): UrlStore {
  const read: UrlStore['read'] = (ids) => store.get(ids.map((id) => keys.url(job, id)));

  return {
    read,
    async *scan() {
      for await (const items of pagesOfAll<UrlState>(store, partitions.urls(job)))
        yield items.map(({ value }) => value);
    },
    async query(test = () => true) {
      const found: Item<UrlState>[] = [];
      let count = 0;
      for await (const items of pagesOfAll<UrlState>(store, partitions.urls(job))) {
        found.push(...items.filter(({ value }) => test(value)));
        if ((count += items.length) >= MOST_QUERIED) break;
      }
      return found;
    },
    // One conditional write claims a URL. What is read first only saves writes that would fail.
    async claim(run, commit, candidates, { known, onPut } = {}) {
      const states: (UrlState | undefined)[] = [];
      for (const some of slices(candidates, CLAIMS_AT_ONCE)) {
        const urlKeys = some.map(({ id }) => keys.url(job, id));
        // Once a run has claimed a URL it stays claimed, so a stale read misleads only those who want it again.
        const items = await (some.some(({ again }) => again)
          ? store.get<UrlState>(urlKeys)
          : unlessKnown(
              urlKeys,
              ({ sort }) => known?.get(sort),
              (unknown) => readBeforeClaiming(store, unknown),
            ));
        const claim: Updater<UrlState> = (old, index) => scheduled(old, run, commit, some[index]!);
        states.push(...(await updateAll(store, urlKeys, claim, { known: items, onPut })));
      }
      return states as UrlState[];
    },
    async settle(run, commit, settlements, known) {
      const ids = settlements.map(({ entry }) => entry.id);
      const states = await updateAll<UrlState>(
        store,
        ids.map((id) => keys.url(job, id)),
        (old, index) => settled(old, run, commit, settlements[index]!),
        { known: await unlessKnown(ids, (id) => known?.get(id), read) },
      );
      return states as UrlState[];
    },
    async amend(amendments) {
      const urlKeys = amendments.map(({ id }) => keys.url(job, id));
      await updateAll<UrlState>(store, urlKeys, (old, index) => amended(old, amendments[index]!));
    },
    async forget(shard, isGone) {
      for await (const items of pages<UrlState>(store, { partition: partitions.urls(job)[shard]! })) {
        const stale = items.filter(({ value }) => isGone(lastRunOf(value)));
        await store.write(
          stale.map(({ partition, sort, tag }) => ({ partition, sort, value: undefined, expect: tag })),
        );
      }
    },
  };
}
