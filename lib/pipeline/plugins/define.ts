/** What the author of a module sees. A module's default export is a valve, an extractor or a sink. */
import type { WrittenRequest } from '../../job/request.ts';
import type { Link } from '../valve-types.ts';
import type { Change, Extracted, RecordRow } from '../records.ts';

type Awaitable<T> = T | Promise<T>;
type AnyOptions = Record<string, unknown>;

export interface ModulePage {
  url: string;
  status: number;
  /** The media type in lower case, without parameters. */
  type: string;
  headers: Record<string, string[] | undefined>;
  body: Uint8Array;
  /** The body decoded, or empty if it is not text. */
  text: string;
  fetchedAt: number;
  run: number;
}

export interface RunName {
  job: string;
  run: number;
}

/** What a valve wants changed. Whatever it leaves out stays as it is. */
export interface Verdict {
  /** The reason to disregard the page. */
  drop?: string;
  /** Replaces the page's links. A string is an ordinary link, and may be relative. A request may be a POST. */
  links?: (Link | WrittenRequest | string)[];
  /** Replaces the page's records. */
  records?: Extracted[];
  /** Words for the crawl log. */
  notes?: string[];
}

export interface Valve<Options = AnyOptions> {
  start?(run: RunName, options: Options): Awaitable<void>;
  pass(page: ModulePage & { links: Link[]; records: Extracted[] }, options: Options): Awaitable<Verdict | void>;
  finish?(run: RunName, options: Options): Awaitable<void>;
}

/** A `Row` is a record's fields, and is stored as its JSON. Its `type`, if it has one, names the kind of record. */
export interface Extractor<Options = AnyOptions, Row extends object = object> {
  extract(page: ModulePage, options: Options): Awaitable<Row | readonly Row[] | null | undefined>;
}

export interface Batch extends RunName {
  /** The same each time that this batch is delivered. */
  id: string;
  records: RecordRow[];
  changes: Change[];
  /** The keys of records that an improved extractor no longer gives. They are gone, but the site has not changed. */
  retired?: string[];
  /** What a sink's `when` has asked to hear of the run itself. */
  notices?: Notice[];
}

export interface Notice {
  event: 'failed' | 'blocked' | 'layout' | 'test';
  /** The host that it is about, unless it is about the whole run. */
  host?: string;
  /** The page, if it is about only one. */
  url?: string;
  text: string;
}

export interface Sink<Options = AnyOptions> {
  /** Throw, and the batch comes again later. */
  deliver(batch: Batch, options: Options): Awaitable<void>;
}

export const defineValve = <Options = AnyOptions>(valve: Valve<Options>): Valve<Options> => valve;
export const defineExtractor = <Options = AnyOptions, Row extends object = object>(
  extractor: Extractor<Options, NoInfer<Row>>,
): Extractor<Options, Row> => extractor;
export const defineSink = <Options = AnyOptions>(sink: Sink<Options>): Sink<Options> => sink;
