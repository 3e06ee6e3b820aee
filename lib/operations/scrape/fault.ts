import { GossamerError } from '../../errors.ts';

/** `busy` is a host whose delay would outlast the time that was given. */
export type PageFaultKind = 'robots' | 'private' | 'busy' | 'timeout' | 'failed';

/** Why a single page could not be had. */
export class PageFault extends GossamerError {
  readonly kind: PageFaultKind;
  /** The end of a sentence. */
  readonly reason: string;
  /** For a host that is busy, in milliseconds. */
  readonly retryAfter: number | undefined;

  constructor(url: string, kind: PageFaultKind, reason: string, options: ErrorOptions & { retryAfter?: number } = {}) {
    super('CRAWL_FAILED', `Cannot scrape ${url}: ${reason}.`, options);
    this.kind = kind;
    this.reason = reason;
    this.retryAfter = options.retryAfter;
  }
}
