/** Every partition that belongs to a job, for what copies or removes one whole. */
import { keys, partitions } from './layout.ts';
import type { Item, RunRef, Store } from './ports.ts';
import { after, pages } from './table.ts';
import { slices } from '../collections.ts';

/** What a job keeps across its runs, but for the runs' own records. */
export const jobPartitions = (job: string): string[] => [
  keys.settings(job).partition,
  partitions.outbox(job),
  partitions.sinks(job),
  partitions.samples(job),
  ...partitions.cookies(job),
  ...partitions.urls(job),
  ...partitions.stateBatches(job),
];

/** What a run keeps, but for its open sessions. */
export const runPartitions = (ref: RunRef): string[] => [
  partitions.commits(ref),
  ...partitions.hosts(ref),
  ...partitions.chunks(ref),
];

const PARTITIONS_AT_ONCE = 16;
const FIRST_PAGE = 100;

/** All items of many partitions, in pages of one partition each. Most are small, so several are opened at once. */
export async function* pagesOfAll<T>(store: Store, all: readonly string[]): AsyncGenerator<Item<T>[]> {
  for (const some of slices(all, PARTITIONS_AT_ONCE)) {
    for (const first of await Promise.all(some.map((partition) => store.query<T>({ partition, limit: FIRST_PAGE })))) {
      const last = first.at(-1);
      if (last) yield first;
      if (first.length === FIRST_PAGE) yield* pages<T>(store, { partition: last!.partition, from: after(last!.sort) });
    }
  }
}
