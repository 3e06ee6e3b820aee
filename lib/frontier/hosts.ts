/** A host's item: who holds it, when it is due, and what its turns have learnt. */
import type { Place } from '../archive/outcome.ts';
import { keys, padded, partitions } from '../backends/layout.ts';
import type { Item, RunRef, Store } from '../backends/ports.ts';
import { type Updater, updateAll } from '../backends/table.ts';
import { allChunks } from './queue-chunks.ts';
import type { Yield } from '../scope/variants.ts';

export type DelayCause = 'delay' | 'fetch-time' | 'crawl-delay' | 'retry-after' | 'errors' | 'shared';

export type RobotsState =
  /** `rules` is the record of a file with rules for us, or sitemaps. */
  | { is: 'known'; until: number; rules?: Place; crawlDelay?: number }
  /** `url` is where its redirects have led so far. */
  | { is: 'wanted'; url?: string; redirects: number; failures: number }
  | { is: 'unreachable'; until: number; code: number; reason: string };

/** What a turn may change, and its commits save. */
export interface HostFacts {
  /** How each family of variants has done, by a hash of its name. */
  variants?: Record<string, Yield>;
  /** Its last delay: how long, why, and until when. */
  delay?: { ms: number; cause: DelayCause; until: number };
  pages: number;
  failed: number;
  /** Answers that looked like a bot challenge or a refusal. */
  blocked: number;
  /** Errors in a row, and how many of the last were network faults. */
  errors: number;
  faults: number;
  lastError?: string;
  /** Fingerprints of the first few URLs that have met an error since a page last came. */
  failing?: string[];
  /** The errors are known to be the host's, and not those of some URLs. */
  isDown?: true;
  /** How long it has been waited for since the errors began, and apart from that, while our own network was down. */
  downMs?: number;
  offlineMs?: number;
  /** The latest URL that it served. Asking for that again tells an outage from broken URLs. */
  lastGood?: string;
  /** Whether it served pages in the run before. That is looked up at its first error. */
  servedBefore?: boolean;
  /** Why the last of its failed URLs failed. */
  lastFailure?: string;
  /** Times in a row that another turn had its politeness lease. */
  waits: number;
  /** Fetchers that died holding it since it last got anywhere. */
  crashes: number;
  /** `/sitemap.xml` has been scheduled. */
  isSitemapGuessed?: true;
  /** By scheme. */
  robots: Record<string, RobotsState | undefined>;
}

export interface Host {
  host: string;
  precedence: number;
  /** The session that is taking its turn. */
  holder?: string;
  /** Absent while it is held, retired or exhausted. */
  due?: number;
  retired?: true;
  facts: HostFacts;
}

const HELD = 'h';
const RETIRED = 'r';

/** Exhausted hosts have no rank, so looking for work costs nothing for them. */
function rank({ holder, retired, due, precedence }: Host): string | undefined {
  if (holder) return HELD;
  if (retired) return RETIRED;
  return due === undefined ? undefined : `d${precedence}${padded(due)}`;
}

export const updateHosts = (
  store: Store,
  ref: RunRef,
  hosts: readonly string[],
  change: Updater<Host>,
  known?: Item<Host>[],
): Promise<(Host | undefined)[]> =>
  updateAll<Host>(
    store,
    hosts.map((host) => keys.host(ref, host)),
    change,
    { rank, known },
  );

export interface Wake {
  host: string;
  precedence: number;
  due: number;
}

/**
 * Makes hosts due, once their queue chunks are written. One that is held needs nothing: its holder looks for queue chunks again
 * after letting it go.
 */
export async function wakeHosts(store: Store, ref: RunRef, wakes: Wake[], now: number): Promise<void> {
  await updateHosts(
    store,
    ref,
    wakes.map(({ host }) => host),
    (old, index) => {
      const { host, precedence, due } = wakes[index]!;
      const facts = old?.facts ?? noFacts();
      const at = Math.max(due, facts.delay?.until ?? 0, now);
      if (old?.holder || old?.retired || (old?.due ?? Infinity) <= at) return undefined;
      return { host, precedence, due: at, facts };
    },
  );
}

export const noFacts = (): HostFacts => ({
  pages: 0,
  failed: 0,
  blocked: 0,
  errors: 0,
  faults: 0,
  waits: 0,
  crashes: 0,
  robots: {},
});

export interface DueHosts {
  /** By precedence, then longest waiting. */
  due: Item<Host>[];
  /** Whether there may be more. */
  isPartial: boolean;
  /** When the first snoozed host wakes. */
  next?: number;
}

async function dueInShard(store: Store, partition: string, now: number, limit: number): Promise<Item<Host>[]> {
  const found: Item<Host>[] = [];
  for (let from = 'd'; ;) {
    const items = await store.query<Host>({ partition, by: 'rank', from, to: 'd~', limit });
    found.push(...items);
    const last = items.at(-1)?.value;
    if (items.length < limit || last!.due! <= now) return found;
    from = `d${last!.precedence}~`;
  }
}

/** Finds about `wanted` due hosts, at a cost that does not grow with the hosts that are not. */
export async function dueHosts(store: Store, ref: RunRef, now: number, wanted: number): Promise<DueHosts> {
  const shards = partitions.hosts(ref);
  const limit = 2 + Math.ceil((2 * wanted) / shards.length);
  const byShard = await Promise.all(shards.map((partition) => dueInShard(store, partition, now, limit)));
  const found = byShard.flat();
  const isPartial = byShard.some((items) => items.length >= limit && items.at(-1)!.value.due! <= now);
  const due = found
    .filter(({ value }) => value.due! <= now)
    .sort((a, b) => (a.rank! < b.rank! ? -1 : +(a.rank! > b.rank!)));
  const next = found.reduce((first, { value }) => (value.due! > now ? Math.min(first, value.due!) : first), Infinity);
  return { due, isPartial, next: next === Infinity ? undefined : next };
}

async function ranked(store: Store, ref: RunRef, rank: string): Promise<Item<Host>[]> {
  const query = (partition: string) => store.query<Host>({ partition, by: 'rank', from: rank, to: rank, limit: 2000 });
  return (await Promise.all(partitions.hosts(ref).map(query))).flat();
}

export const heldHosts = (store: Store, ref: RunRef): Promise<Item<Host>[]> => ranked(store, ref, HELD);

/** Makes every retired host due. Its next turn retires it again unless its budget has grown. */
export async function reviveHosts(store: Store, ref: RunRef, now: number): Promise<void> {
  for (let items; (items = await ranked(store, ref, RETIRED)).length > 0;) {
    const revived: Updater<Host> = (old) => (old?.retired ? { ...old, retired: undefined, due: now } : undefined);
    await updateHosts(
      store,
      ref,
      items.map(({ sort }) => sort),
      revived,
      items,
    );
  }
}

/** Makes every host due that has a queue. Its turn finds out what is left there. */
export async function wakeQueuedHosts(store: Store, ref: RunRef, now: number): Promise<void> {
  for await (const chunks of allChunks(store, ref)) {
    await updateHosts(store, ref, [...new Set(chunks.map(({ host }) => host))], (old) =>
      old && old.due === undefined && !old.holder && !old.retired ? { ...old, due: now } : undefined,
    );
  }
}
