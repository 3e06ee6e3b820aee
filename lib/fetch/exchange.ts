/** What the engine asks of HTTP, and what it gets back. */
import type { ExchangeNote } from '../notes.ts';
import type { Body } from './body/body.ts';
import type { Spool } from './body/spool.ts';

export interface Request {
  /** Absolute, without a fragment, as a browser would send it. */
  url: string;
  /** The default is GET. Any other is sent on a new connection, and never a second time. */
  method?: string;
  /** Its `Content-Type` goes in `headers`. The client states its length. */
  body?: Buffer;
  /** Validators and cookies. The client adds the job's own headers. */
  headers?: Record<string, string>;
  /** Overrides the job's cap on the body, as sent and as decoded. */
  maxBytes?: number;
  /** A body over the cap is cut there, where it would have been refused. */
  keepStart?: boolean;
  /** Where a large body goes. It can be read until the spool is released. Without one it is held in memory. */
  spool?: Spool;
  /** Sees the head before the body is read. An answer is the reason to drop the response. */
  screen?: (head: Head) => string | undefined;
  signal?: AbortSignal;
}

export interface Head {
  status: number;
  /** Names are in lower case. Values are Latin-1, in order of arrival. */
  headers: Record<string, string[] | undefined>;
  /** The media type in lower case, without parameters; empty if none was given. */
  type: string;
}

export interface Response extends Head {
  kind: 'response';
  /** The request line and headers for the archive, without credentials, up to and including the blank line. */
  requestHead: Buffer;
  /** The body of the request, where it had one. */
  requestBody?: Buffer;
  /** The status line and headers for the archive, made to agree with `payload`, with the blank line. */
  responseHead: Buffer;
  /** The body as it came: not chunked, but still in its content coding. */
  payload: Body;
  /** The body with its content coding undone. It is `payload` itself where there was none. */
  body: Body;
  /** Why the payload is not all there, in the words of `WARC-Truncated`. */
  truncated?: 'length' | 'time' | 'disconnect' | 'unspecified';
  address?: string;
  /** Oddities that were put up with, a word each, for the crawl log. */
  notes: ExchangeNote[];
}

export type FailureCause =
  | 'no-such-host'
  | 'cannot-connect'
  | 'bad-certificate'
  | 'connection-lost'
  | 'timed-out'
  | 'bad-response'
  | 'private-address'
  | 'too-large'
  | 'no-space'
  | 'screened'
  | 'aborted';

export interface Failure {
  kind: 'failure';
  cause: FailureCause;
  /** One line for the user. It holds no credentials. */
  reason: string;
  /** Present where the fault seems to lie in this machine's own network. */
  offline?: 'certain' | 'likely';
  /** Present if the head arrived. */
  head?: Head;
  /**
   * What arrived of a body that broke off, with the note `truncated`. A server whose length is simply wrong
   * ends this way every time, and a browser shows its page, so this is worth using once the retries are spent.
   */
  partial?: Response;
}

export type Exchange = Response | Failure;

export interface Client {
  /** Sends exactly one request and follows no redirect. It never rejects. */
  fetch(request: Request): Promise<Exchange>;
  /** The address that a host name would be fetched from, or `undefined` if it has none. */
  resolve(hostname: string): Promise<string | undefined>;
  /**
   * Lets its callers go on one at a time, with a look at the sockets in between. Otherwise work on some responses would
   * count as the time that others took, and lengthen their hosts' delays.
   */
  yieldToEventLoop?(): Promise<void>;
  close(): Promise<void>;
}
