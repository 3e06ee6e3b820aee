/** What a segment's index says of a URL. These shapes are a stored format: see docs/formats.md. */
import type { Note } from '../notes.ts';
import type { MissingPart } from '../browser/parts/part.ts';
import type { RequestTemplate } from '../job/request.ts';
import type { Card, NextRequest, ValveError } from '../pipeline/valve-types.ts';
import type { Change, DroppedRecords, PageState } from '../pipeline/records.ts';
import type { ReaderVersions } from '../pipeline/versions.ts';
import type { Novelty } from '../scope/depth.ts';

/** Heritrix's codes for a URL that got no answer. */
export const Code = {
  noSuchHost: -1,
  cannotConnect: -2,
  connectionLost: -3,
  timedOut: -4,
  runtimeError: -5,
  unusableUrl: -7,
  outOfRetries: -8,
  robotsUnreachable: -61,
  outOfScope: -5000,
  blockedByUser: -5001,
  blockedByProcessor: -5002,
  deleted: -6000,
  forbiddenByRobots: -9998,
} as const;

/** A URL, and how the crawl came to it. */
export interface Entry {
  id: string;
  url: string;
  host: string;
  /** The hop path. */
  path: string;
  via?: string;
  /** The seed that it descends from. Absent where an operator added the first URL of the line. */
  seed?: string;
  /** What its scope is measured from, where that is not the seed. */
  root?: string;
  /**
   * Absent for a page. Other kinds are logged, and never counted. A browser asks for a `part`. A `link` lies outside
   * the scope and is asked only for its status; where it redirects, the target is its one outlink.
   */
  kind?: 'robots' | 'sitemap' | 'part' | 'link';
  /** Lower goes first. Absent means 5. */
  precedence?: number;
  /** A future URL waits for this time. */
  notBefore?: number;
  /** In a chain of redirects: the id of its first URL, and whether it has changed a cookie. */
  chain?: { first: string; cookie: boolean };
  /** Far from its seed, or under `paginate`: how the pages on the way to it have gone. */
  after?: Novelty;
  /** Present if it is more than a bare GET. */
  request?: RequestTemplate;
  /** The fields that it carries to the record of its answer. */
  card?: Card;
  /** The list that led to it by paging, by a valve or from a card. */
  list?: string;
}

/** Some bytes of a segment's WARC file or index. */
export interface Place {
  segment: string;
  offset: number;
  length: number;
}

/** A WARC response record. */
export interface Capture extends Place {
  url: string;
  at: number;
}

/** A WARC resource record: what the browser made of the page at `url`. */
export interface Resource extends Capture {
  digest: string;
}

/** A response that a browser was given. `withRequest` is the length of its record and the request record after it. */
export type StoredPart = Resource & Pick<Answer, 'status' | 'type'> & Pick<Outcome, 'post'> & { withRequest: number };

/** A page as a run has it. After a 304 this describes the stored page, not the empty reply. */
export interface Answer {
  status: number;
  type: string;
  /** The body's size with its content coding undone. */
  bytes: number;
  digest: string;
  /** The digest that an imported record stated, where that is another. Later revisit records of its tool name it. */
  statedDigest?: string;
  /** The record that holds the body, perhaps from an earlier run. */
  body: Capture;
  /** The page as the browser showed it, which is read in place of the body. */
  rendered?: Resource;
  screenshot?: Resource;
  /** The kind of page that `render: auto` takes it for. */
  kind?: string;
  /** The parts that it used, where a later run may keep the page without visiting it. */
  parts?: StoredPart[];
  /** Why the body was not stored again. */
  revisit?: 'not-modified' | 'identical' | 'not-due';
  etag?: string;
  modified?: string;
  /** A fingerprint of each header that tells of a list's other pages. */
  paging?: Record<string, string>;
  location?: string;
  title?: string;
  /** When the server last vouched for it. */
  checkedAt: number;
  /** Under adaptive revisits, how long it is trusted from then. */
  interval?: number;
  /** Names the settings under which its links and records were read. */
  extractionHash: string;
  /** The versions of our own readers that gave them. */
  versions?: ReaderVersions;
}

export type FinalDisposition = 'succeeded' | 'failed' | 'disregarded';

/** `retry` is an attempt that will be repeated. `kept` carries a page past a run that ended before reaching it. */
export type Disposition = FinalDisposition | 'retry' | 'kept';

export interface Outcome extends Entry {
  disposition: Disposition;
  /** The HTTP status as received, or a negative `Code`. */
  code: number;
  /** How many outcomes the URL had in this run before this one. */
  step: number;
  at: number;
  /** How long the request took. Absent if none was made. */
  ms?: number;
  attempt?: number;
  retryAt?: number;
  reason?: string;
  notes?: Note[];
  answer?: Answer;
  /** This fetch's own response or revisit record. Its request record follows it. */
  record?: Place;
  /**
   * The last good answer of an earlier run, where this one got none, was cut off, or got an error in place of
   * a page whose text is watched. Without an `answer`, the links and page state are that one's too.
   */
  earlier?: Answer;
  /** The index block with the URL's outcome in the run before. */
  previous?: Place;
  /** Every outlink, in scope or not. */
  links?: string[];
  embeds?: string[];
  /** What paging, a valve or a card asks for. These are not among `links`. */
  next?: NextRequest[];
  /** The parts that the page asked for in the browser and did not get. */
  missing?: MissingPart[];
  /** For what was not asked for by GET: its method, and its body as the query by which replay tools find it. */
  post?: { method: string; query: string };
  /** The size of the parts that were fetched for it. */
  partBytes?: number;
  /** Why the browser could not read it, or not to its end. */
  renderProblem?: string;
  /** Outlinks that `nofollow` kept the crawl from. They are not among `links`. */
  unfollowed?: string[];
  /** Far from its seed: what its links inherit as `after`. */
  novelty?: Novelty;
  pageState?: PageState;
  changes?: Change[];
  /** The keys of records that an improved extractor no longer gives. */
  retired?: string[];
  errors?: ValveError[];
  dropped?: Record<string, number>;
  droppedRecords?: DroppedRecords;
  blocked?: true;
  vanished?: true;
  /** The fields that its records no longer get, and whose last good values stand. */
  lostFields?: string[];
  /** It takes the place of the outcome at `place`, now that it is known which records have moved. */
  amends?: { plan: string; place: Place & { id?: string }; revision: number };
}

export interface Counts {
  discovered: number;
  /** Waiting for a date that an operator gave. */
  future: number;
  succeeded: number;
  failed: number;
  disregarded: number;
  /** Pages for which a request got its final answer: what the page limit counts. */
  pages: number;
  bytes: number;
  /** Settled URLs that an earlier run had too. */
  known: number;
  /** Of those that succeeded: embeds, pages that were as in the run before, and answers that tell of no page. */
  parts?: number;
  unchanged?: number;
  empty?: number;
}

export const noCounts = (): Counts => ({
  discovered: 0,
  future: 0,
  succeeded: 0,
  failed: 0,
  disregarded: 0,
  pages: 0,
  bytes: 0,
  known: 0,
});

export const queuedOf = (counts: Counts): number =>
  counts.discovered - counts.future - counts.succeeded - counts.failed - counts.disregarded;

/** Whether any page waits, for its turn or for a date. */
export const hasWaiting = (counts: Counts): boolean => queuedOf(counts) + counts.future > 0;

export const isFinal = (disposition: Disposition): disposition is FinalDisposition =>
  disposition !== 'retry' && disposition !== 'kept';

/** Whether a run has got neither a page nor news of one, as when its seeds fail, answer 404 or redirect to nowhere. */
export const isFruitless = ({ succeeded, parts = 0, empty = 0 }: Counts): boolean => succeeded <= parts + empty;

/** A seed, or where one redirects. */
export const isSeed = ({ path }: Pick<Entry, 'path'>): boolean => /^R*$/.test(path);

/** Something that a page embeds or that a video's manifest names, or where that redirects. */
export const isEmbed = ({ path }: Pick<Entry, 'path'>): boolean => /[EV]R*$/.test(path);

/** `/sitemap.xml` where nothing names it. That it is missing or is no sitemap is no fault. */
export const isGuess = ({ kind, path }: Pick<Entry, 'kind' | 'path'>): boolean =>
  kind === 'sitemap' && /XR*$/.test(path);

/** The page that an outcome stands for, from this run or an earlier one. */
export const pageOf = (outcome: Outcome): Answer | undefined => outcome.answer ?? outcome.earlier;

/** The record that links, records and text are read from. */
export const readableOf = (answer: Answer): Capture => answer.rendered ?? answer.body;

/** The latest answer that showed the page whole, which is the one to compare its next text with. */
export const lastWholeOf = (outcome: Outcome): Answer | undefined =>
  outcome.earlier ??
  (outcome.notes?.some((note) => note === 'truncated' || note === 'render-incomplete') ? undefined : outcome.answer);

/** Only the fields of an `Entry`, from anything that has them. */
export function entryOf(entry: Entry): Entry {
  const { id, url, host, path, via, seed, root, kind, precedence, notBefore, chain, after, request, card, list } =
    entry;
  return { id, url, host, path, via, seed, root, kind, precedence, notBefore, chain, after, request, card, list };
}

/** What a run that gets no answer for a URL takes over from the run before. */
export function carriedFrom(before: Outcome | undefined): Partial<Outcome> {
  return before
    ? { earlier: lastWholeOf(before), links: before.links, embeds: before.embeds, pageState: before.pageState }
    : {};
}
