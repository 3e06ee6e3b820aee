/** A part is anything that a page asks for in the browser: a script, a style sheet, JSON, a frame. */
import type { Head } from '../../fetch/exchange.ts';

export interface PartRequest {
  url: string;
  method: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body?: Buffer;
  /** What the browser wants it for, in lower case: `script`, `stylesheet`, `fetch`, `xhr`, `document`, `image`… */
  type: string;
  /** It is made on the job's own behalf, in `login` or `render.steps`, and so may change something. */
  mayAct: boolean;
  /** Its answer depends on what was asked before, so no cache may give it. */
  isFresh?: true;
  /** It goes to the page's own site. Any other gets no cookie from the jar, so that a page cannot borrow a login. */
  isFirstParty: boolean;
  signal: AbortSignal;
}

/** A response, with its content coding undone. */
export interface Served extends Pick<Head, 'status' | 'headers'> {
  body: Buffer;
  /** Other pages get the same answer, so the browser may keep it. */
  isShared?: boolean;
}

/** A part that a page asked for and did not get. This shape is stored: see docs/formats.md. */
export interface MissingPart {
  url: string;
  /** `refused` by a rule, `failed` on the network or with an error status, or cut by a `limit`. */
  cause: 'refused' | 'failed' | 'limit';
  reason: string;
  /** The error status, if that is what it got. */
  status?: number;
  /** The page's own code or data, which another attempt might get. Without it, the page may not be whole. */
  essential?: true;
  /** Data that the page's own site says it does not have. */
  isGone?: true;
}

/** A part with an error status has both: the browser gets the response, and the page lacks the part. */
export interface PartReply {
  served?: Served;
  missing?: Omit<MissingPart, 'url'>;
}

export type FetchPart = (request: PartRequest) => Promise<PartReply>;

export const isData = (type: string): boolean => type === 'fetch' || type === 'xhr';

export const refused = (reason: string): PartReply => ({ missing: { cause: 'refused', reason } });
