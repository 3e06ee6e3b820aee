/** All that the engine knows of the world. A back end stores and retrieves, and holds no crawl policy. */

export interface Key {
  partition: string;
  /** Printable ASCII, ordered by byte. */
  sort: string;
}

export interface Item<T> extends Key {
  /** Plain JSON, under 350 KB. */
  value: T;
  /** An item with a rank is also in its partition's sparse index, ordered by rank. Printable ASCII. */
  rank?: string;
  /** Different after every write, and never used twice. */
  tag: string;
}

export interface Write extends Key {
  /** `undefined` deletes the item. */
  value: unknown;
  rank?: string;
  /** The tag that the item must have, or `null` if it must be absent. Left out, the write is unconditional. */
  expect?: string | null;
}

export interface Range {
  partition: string;
  /** The default is `sort`. Items of equal rank come in no particular order. */
  by?: 'sort' | 'rank';
  /** Both bounds are inclusive. */
  from?: string;
  to?: string;
  descending?: boolean;
  /** Fewer items come back only if there are no more. */
  limit: number;
}

/** A table without transactions. Reads see every write that has returned, unless they ask for `stale`. */
export interface Store {
  /** Takes any number of keys, repeats included, and answers in their order. A stale read is half the price. */
  get<T>(keys: readonly Key[], options?: { stale?: boolean }): Promise<(Item<T> | undefined)[]>;
  /**
   * Applies each write by itself, in any order, to keys that differ. Returns the new tag, or with `undefined`
   * where `expect` did not hold. After a rejection, any of the writes may have been applied.
   */
  write(writes: readonly Write[]): Promise<(string | undefined)[]>;
  query<T>(range: Range): Promise<Item<T>[]>;
}

export interface BlobInfo {
  name: string;
  size: number;
  modified: number;
  /** Tells it from what has replaced it, even within the same second. */
  version: string;
}

export interface ByteRange {
  offset: number;
  length: number;
}

/** Files with `/` in their names. One appears whole and durable, or not at all. A missing one is `NOT_FOUND`. */
export interface Blobs {
  put(name: string, content: readonly Uint8Array[] | AsyncIterable<Uint8Array>): Promise<void>;
  get(name: string, range?: ByteRange): Promise<Buffer>;
  stream(name: string): AsyncIterable<Buffer>;
  /** Everything below a folder (a prefix that ends in `/`), in order of name. */
  list(folder: string): AsyncIterable<BlobInfo>;
  /** Missing names are passed over. */
  delete(names: readonly string[]): Promise<void>;
  /** Deletes a blob as it was listed. Returns false if it is gone, or has changed and so stays. */
  deleteVersion(info: BlobInfo): Promise<boolean>;
  /** Makes a folder for users to put files in, where folders have to be made. */
  makeFolder?(folder: string): void;
  /** Where a user finds it: a path, or an `s3://` address. */
  locate(name: string): string;
}

export interface RunRef {
  /** The job's random id, not its name. */
  job: string;
  run: number;
}

/** Says that a host is due. It is only a hint: the store is the record of work. */
export interface Ticket extends RunRef {
  host: string;
  /** The work is mostly waiting, so a small fetcher will do. */
  light?: true;
  /** The fetcher must have a browser. */
  browser?: true;
  /** An earlier ticket for the host seems to have gone astray, and this one must not wait behind it. */
  isReplacement?: true;
}

export interface Tickets {
  /** Every ticket is delivered, even one that equals a ticket sent a moment ago. */
  send(tickets: readonly Ticket[]): Promise<void>;
}

/** Whatever calls the controller's tick for a run, again and again. */
export interface Workflow {
  /** Starts it. A second call with the same `attempt` starts nothing. */
  start(run: RunRef, attempt: number): Promise<void>;
  /** Brings the next tick forward to now. */
  wake(run: RunRef): Promise<void>;
  /** Starts the wait for the next tick anew. Present where ticks cost money. It is only a hint, and never fails. */
  heartbeat?(run: RunRef): void;
}

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Never returns early, unless the signal aborts; it does not reject then. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
  /** At least 0 and under 1. */
  random(): number;
}

export interface StateChange {
  job: string;
  run: number;
  state: string;
  exit?: string;
  reason?: string;
}

/** Billable use of AWS, by the unit that is billed. */
export interface Usage {
  writeUnits: number;
  readUnits: number;
  queueRequests: number;
  blobPuts: number;
  blobGets: number;
  transitions: number;
  invocations: number;
  gbSeconds: number;
  logBytes: number;
}

/** How often the engine does what costs money on one back end and nothing on another. In milliseconds. */
export interface Pace {
  /** How long a fetcher may stay silent before its hosts are taken from it. */
  lease: number;
  /** How often a fetcher looks for a pause. */
  poll: number;
  /** The longest that fetched pages wait for their commit. */
  commit: number;
  /** The longest time between the controller's ticks while fetchers work, unless heartbeats put them off. */
  tick: number;
}

/** Says which process runs a job. A back end with a workflow of its own always does, and refuses nobody. */
export interface JobLocks {
  /** Returns the way to release the lock, or `undefined` if another holds it. */
  lock(name: string): (() => void) | undefined;
  isLocked(name: string): boolean;
}

export interface WorkListener {
  tickets(tickets: readonly Ticket[]): void;
  /** A run's workflow was started or woken. */
  wake(run: RunRef): void;
}

/** What differs between back ends, by what the engine needs to know. */
export interface Capabilities {
  /** The crawl runs on its user's own machine, so a seed may name a private address. */
  trustsSeeds: boolean;
  /** It hears of each complete file that reaches the inbox, so nobody need look for one. */
  watchesInbox: boolean;
  /** A query service reads its blobs, so each finished run is also written as tables. */
  hasQueryTables: boolean;
  /** What renders its pages: this machine's `own` browser, or one that was `deployed` with the fetchers. */
  browser: 'own' | 'deployed' | 'none';
}

export interface Backend {
  capabilities: Capabilities;
  jobLocks: JobLocks;
  /**
   * Present where the back end runs nothing by itself. Its tickets and wake-ups then reach only this process's
   * listeners, which must tick and fetch. Returns the way to stop listening.
   */
  listen?(listener: WorkListener): () => void;
  /** A folder on this machine, for what is derived from the archive and can be made again. */
  cacheFolder: string;
  store: Store;
  blobs: Blobs;
  tickets: Tickets;
  workflow: Workflow;
  clock: Clock;
  pace: Pace;
  /** Tells the world outside that a run changed its state. */
  announce(change: StateChange): Promise<void>;
  /** What this back end has used since the last call. */
  takeUsage(): Usage;
  /** What `takeUsage` would give now. */
  peekUsage?(): Usage;
  /** Dollars a run, for jobs that set no limit of their own. */
  maxCost?: number;
  /** Upserts or deletes (`row` undefined) rows of a user's own DynamoDB table, whose partition key is `key`. */
  writeUserTable(table: string, rows: readonly { key: string; row?: Record<string, unknown> }[]): Promise<void>;
  /** Gives back the space of what was deleted, where that does not happen by itself. */
  compact?(): Promise<void>;
  close(): Promise<void>;
}

export type InProcessBackend = Backend & Required<Pick<Backend, 'listen'>>;

export const runsInProcess = (backend: Backend): backend is InProcessBackend => backend.listen !== undefined;
