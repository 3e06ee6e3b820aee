/**
 * Reads and changes URLs' states, wherever each one lies. A URL's state is guarded by one tag at a time: that of its state batch
 * while it is in one, and otherwise that of its own item. It leaves its batch before its item is changed or deleted.
 */
import { keys } from '../backends/layout.ts';
import type { Item, Store, Write } from '../backends/ports.ts';
import { REMOVE, type Updater } from '../backends/table.ts';
import { groupBy } from '../collections.ts';
import {
  batchOf,
  inBatches,
  lineOf,
  linesOf,
  LONGEST_LINE,
  type StateBatch,
  stateOf,
  type StoredUrl,
} from './state-batches.ts';
import type { UrlState } from './url-state.ts';

/** A URL's state, with its item as that was read or written. */
export interface UrlItem {
  value: UrlState;
  stored: Item<StoredUrl>;
}

export type StoredItem = Item<StoredUrl> | undefined;

/** State batches by name. One that has never been written is `false`. */
export interface BatchCache {
  get(name: string): Item<StateBatch> | false | undefined;
  set(name: string, batch: Item<StateBatch> | false): unknown;
}

interface Members {
  /** Absent for the URLs that have no line. */
  name?: string;
  batch?: Item<StateBatch>;
  /** Their places among the items. */
  positions: number[];
}

async function readBatches(
  store: Store,
  job: string,
  items: StoredItem[],
  { stale, cache }: { stale?: boolean; cache?: BatchCache },
): Promise<Members[]> {
  const byName = groupBy(items.keys(), (position) => items[position]?.value.batch?.[0]);
  const batches = new Map([...byName.keys()].map((name) => [name, name !== undefined && cache?.get(name)]));
  const unread = [...batches].flatMap(([name, batch]) => (batch === undefined ? name! : []));
  const batchKeys = unread.map((name) => keys.stateBatch(job, name));
  for (const [index, batch] of (unread.length > 0 ? await store.get<StateBatch>(batchKeys, { stale }) : []).entries()) {
    batches.set(unread[index], batch);
    cache?.set(unread[index]!, batch ?? false);
  }
  return [...byName].map(([name, positions]) => ({ name, positions, batch: batches.get(name) || undefined }));
}

/** The states of items that have just been read, in their order. */
export async function withStates(
  store: Store,
  job: string,
  items: StoredItem[],
  cache?: BatchCache,
): Promise<(UrlItem | undefined)[]> {
  const urls = new Array<UrlItem | undefined>(items.length);
  for (const { batch, positions } of await readBatches(store, job, items, { cache })) {
    const lines = linesOf(batch?.value);
    for (const position of positions) {
      const stored = items[position];
      urls[position] = stored && { value: stateOf(stored.value, lines).state, stored };
    }
  }
  return urls;
}

interface UrlWrite {
  write: Write;
  /** The places of the URLs that it changes. */
  positions: number[];
}

interface Round {
  states: (UrlState | undefined)[];
  writes: UrlWrite[];
  /** URLs that leave their batches in this round, and are changed in the next. */
  leaving: number[];
}

function planRound(
  job: string,
  ids: string[],
  items: StoredItem[],
  batches: Members[],
  change: Updater<UrlState>,
  mayJoin = false,
): Round {
  const round: Round = { states: [], writes: [], leaving: [] };
  const alone: number[] = [];
  for (const { name, batch, positions } of batches) {
    const lines = linesOf(batch?.value);
    const changed = positions.filter((position) => {
      const stored = items[position]?.value;
      const { state, isInBatch = false } = stored ? stateOf(stored, lines) : {};
      const next = change(state, position);
      round.states[position] = next === REMOVE ? undefined : (next ?? state);
      if (next !== undefined && !isInBatch) alone.push(position);
      if (next === undefined || !isInBatch) return false;
      const line = next === REMOVE ? undefined : lineOf(stored!, next);
      const stays = line !== undefined && line.length <= LONGEST_LINE;
      lines[stored!.batch![1]] = stays ? line : lineOf(stored!, state!, true);
      if (!stays) round.leaving.push(position);
      return true;
    });
    if (changed.length === 0) continue;
    const write = { ...keys.stateBatch(job, name!), value: batchOf(lines), expect: batch?.tag ?? null };
    round.writes.push({ write, positions: changed });
  }
  const written = alone.sort((a, b) => a - b).flatMap((position) => round.states[position] ?? []);
  const values = (mayJoin ? inBatches(written) : written).reverse();
  for (const position of alone) {
    const { partition, sort } = keys.url(job, ids[position]!);
    const value = round.states[position] && values.pop();
    round.writes.push({
      write: { partition, sort, value, expect: items[position]?.tag ?? null },
      positions: [position],
    });
  }
  return round;
}

export interface UpdateOptions {
  /** The items as last read. One that is out of date costs a failed write. */
  known?: StoredItem[];
  /** A batch that is out of date would only cost a failed write, too. */
  stale?: boolean;
  /** URLs whose items are written may join new batches. */
  mayJoin?: boolean;
  /** Hears of each URL whose state was written. */
  onPut?(item: UrlItem): void;
}

/** `updateAll` for URLs: a change may run again, and must recognise its own work. Returns the states as they then stand. */
export async function updateUrls(
  store: Store,
  job: string,
  ids: readonly string[],
  change: Updater<UrlState>,
  { known, stale, mayJoin, onPut }: UpdateOptions = {},
): Promise<(UrlState | undefined)[]> {
  const states = new Array<UrlState | undefined>(ids.length);
  for (let open = [...ids.keys()]; open.length > 0; [known, stale] = [undefined, false]) {
    const indexes = open;
    const openIds = indexes.map((index) => ids[index]!);
    const items = known
      ? indexes.map((index) => known![index])
      : await store.get<StoredUrl>(openIds.map((id) => keys.url(job, id)));
    const batches = await readBatches(store, job, items, { stale });
    const round = planRound(job, openIds, items, batches, (old, at) => change(old, indexes[at]!), mayJoin);
    const tags = round.writes.length > 0 ? await store.write(round.writes.map(({ write }) => write)) : [];
    const unfinished = new Set(round.leaving);
    for (const [at, { write, positions }] of round.writes.entries()) {
      const { partition, sort } = write;
      for (const position of positions) {
        const [tag, value] = [tags[at], round.states[position]];
        if (tag === undefined) unfinished.add(position);
        if (!onPut || !value || unfinished.has(position)) continue;
        const isOwn = sort === value.id;
        onPut({
          value,
          stored: isOwn ? { partition, sort, tag: tag!, value: write.value as StoredUrl } : items[position]!,
        });
      }
    }
    for (const [position, index] of indexes.entries()) states[index] = round.states[position];
    open = indexes.filter((_, position) => unfinished.has(position));
  }
  return states;
}
