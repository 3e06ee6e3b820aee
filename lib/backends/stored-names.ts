/** Formats 1 and 2 had other names for some keys and partitions. They are translated here, so no other module knows them. */
import { keys } from './layout.ts';
import type { Item, Key, Store } from './ports.ts';

interface Names {
  /** Today's key, by the former one. */
  keys?: Record<string, string>;
  /** The names inside a key's object, or inside each object of its list. */
  inside?: Record<string, Names>;
}

/** It changes the value, which has just been parsed. */
function renamed<T>(value: T, names: Names): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((entry: unknown) => renamed(entry, names)) as T;
  const fields = value as Record<string, unknown>;
  for (const former in names.keys) {
    if (!(former in fields)) continue;
    fields[names.keys[former]!] = fields[former];
    delete fields[former];
  }
  for (const key in names.inside) renamed(fields[key], names.inside[key]!);
  return value;
}

const URL_STATE: Names = { inside: { result: { keys: { fate: 'disposition' } } } };
const HOST: Names = { inside: { facts: { keys: { rest: 'delay' } } } };
const ANSWER: Names = { keys: { recipe: 'extractionHash' } };
const OUTCOME: Names = {
  keys: { fate: 'disposition', memory: 'pageState' },
  inside: { answer: ANSWER, earlier: ANSWER },
};
const PLAN: Names = { keys: { shift: 'session', slips: 'chunks' }, inside: { settlements: URL_STATE, hosts: HOST } };

const ITEMS: [partition: RegExp, Names][] = [
  [/\/urls\/.$/, URL_STATE],
  [/^leases\//, { keys: { rest: 'delay' }, inside: { holder: { keys: { shift: 'session' } } } }],
  [/\/hosts\/\d+$/, HOST],
  [/\/runs$/, { keys: { shifts: 'sessions', nudges: 'wakeups' } }],
];

export const renamedOutcome = <T>(value: T): T => renamed(value, OUTCOME);

export const renamedPlan = <T>(value: T): T => renamed(value, PLAN);

export const renamedItem = <T>(partition: string, value: T): T =>
  renamed(value, ITEMS.find(([pattern]) => pattern.test(partition))?.[1] ?? {});

const FORMER_PARTITIONS: Record<string, string> = { sessions: 'shifts', chunks: 'slips' };
const RENAMED_PARTITION = /^([^/]*)\/(\d+)\/(sessions|chunks)\b/;

/** What a partition is called in a run that was begun in format 1 or 2. */
export const formerPartition = (partition: string): string =>
  partition.replace(RENAMED_PARTITION, (_, job, run, name: string) => `${job}/${run}/${FORMER_PARTITIONS[name]}`);

/** A store that gives every item under today's names, and finds the partitions of a run that was begun in an earlier format. */
export function withStoredNames(store: Store): Store {
  /** `JOB/RUN` of the runs that were seen to have a format of their own. */
  const newerRuns = new Set<string>();

  function loaded<Found extends Item<unknown> | undefined>(items: Found[]): Found[] {
    for (const item of items) {
      if (!item) continue;
      renamedItem(item.partition, item.value);
      if (item.partition.endsWith('/runs') && (item.value as { format?: number }).format)
        newerRuns.add(`${item.partition.slice(0, -'runs'.length)}${Number(item.sort)}`);
    }
    return items;
  }

  async function located<Located extends Pick<Key, 'partition'>>(all: readonly Located[]): Promise<readonly Located[]> {
    const olderRuns = new Map<string, boolean>();
    let stored: Located[] | undefined;
    for (const [index, { partition }] of all.entries()) {
      const [, job, run] = RENAMED_PARTITION.exec(partition) ?? [];
      const ofRun = `${job}/${run}`;
      if (!job || newerRuns.has(ofRun)) continue;
      if (!olderRuns.has(ofRun)) {
        const [item] = loaded(await store.get([keys.run({ job, run: Number(run) })]));
        olderRuns.set(ofRun, item !== undefined && !newerRuns.has(ofRun));
      }
      if (olderRuns.get(ofRun))
        (stored ??= [...all])[index] = { ...all[index]!, partition: formerPartition(partition) };
    }
    return stored ?? all;
  }

  return {
    get: async <T>(...[wanted, options]: Parameters<Store['get']>) =>
      loaded(await store.get<T>(await located(wanted), options)),
    query: async <T>(...[range]: Parameters<Store['query']>) =>
      loaded(await store.query<T>((await located([range]))[0]!)),
    write: async (writes) => store.write(await located(writes)),
  };
}
