/** Formats 1 and 2 stored some keys under other names. They are renamed as they are read, so no other module knows them. */
import type { Item, Store } from './ports.ts';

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

/** A store that gives every item under today's names. */
export function withStoredNames(store: Store): Store {
  function loaded<Found extends Item<unknown> | undefined>(items: Found[]): Found[] {
    for (const item of items) if (item) renamedItem(item.partition, item.value);
    return items;
  }
  return {
    get: async <T>(...request: Parameters<Store['get']>) => loaded(await store.get<T>(...request)),
    query: async <T>(...request: Parameters<Store['query']>) => loaded(await store.query<T>(...request)),
    write: (writes) => store.write(writes),
  };
}
