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

export const isOfEarlierFormat = (run: { format?: number }): boolean => run.format === undefined;

/** What a partition is called in a run that was begun in format 1 or 2. */
export const formerPartition = (partition: string): string =>
  partition.replace(RENAMED_PARTITION, (_, job, run, name: string) => `${job}/${run}/${FORMER_PARTITIONS[name]}`);

/** A store that gives every item under today's names, and finds the partitions of a run that was begun in an earlier format. */
export function withStoredNames(store: Store): Store {
  /** `JOB/RUN` of the runs that were seen to have a format of their own. */
  const newerRuns = new Set<string>();
  /** Another run may take an older one's number, so an answer is shared only while it is awaited. */
  const reading = new Map<string, Promise<boolean>>();

  function loaded<Found extends Item<unknown> | undefined>(items: Found[]): Found[] {
    for (const item of items) {
      if (!item) continue;
      renamedItem(item.partition, item.value);
      if (item.partition.endsWith('/runs') && !isOfEarlierFormat(item.value as object))
        newerRuns.add(`${item.partition.slice(0, -'runs'.length)}${Number(item.sort)}`);
    }
    return items;
  }

  function isOlderRun(job: string, run: number): Promise<boolean> {
    const ofRun = `${job}/${run}`;
    const answer =
      reading.get(ofRun) ??
      store
        .get([keys.run({ job, run })])
        .then((items) => loaded(items)[0] !== undefined && !newerRuns.has(ofRun))
        .finally(() => reading.delete(ofRun));
    reading.set(ofRun, answer);
    return answer;
  }

  async function located<Located extends Pick<Key, 'partition'>>(all: readonly Located[]): Promise<readonly Located[]> {
    const unsure = (partition: string): RegExpExecArray | undefined => {
      const match = RENAMED_PARTITION.exec(partition);
      return match && !newerRuns.has(`${match[1]}/${match[2]}`) ? match : undefined;
    };
    if (!all.some(({ partition }) => unsure(partition))) return all;
    return Promise.all(
      all.map(async (key) => {
        const [, job, run] = unsure(key.partition) ?? [];
        const isOlder = job !== undefined && (await isOlderRun(job, Number(run)));
        return isOlder ? { ...key, partition: formerPartition(key.partition) } : key;
      }),
    );
  }

  return {
    get: async <T>(...[wanted, options]: Parameters<Store['get']>) =>
      loaded(await store.get<T>(await located(wanted), options)),
    query: async <T>(...[range]: Parameters<Store['query']>) =>
      loaded(await store.query<T>((await located([range]))[0]!)),
    write: async (writes) => store.write(await located(writes)),
  };
}
