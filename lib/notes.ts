/** The words that the crawl log has for what was odd about a URL. They are a stored format: see docs/formats.md. */

/** Of one HTTP exchange. */
export type ExchangeNote =
  | 'incomplete-chain'
  | 'untrusted-certificate'
  | 'no-head'
  | 'leading-junk'
  | 'bare-line-feed'
  | 'bad-header'
  | 'folded-header'
  | 'bad-length'
  | 'chunked-and-length'
  | 'not-chunked'
  | 'bad-chunk'
  | 'excess-body'
  | 'short-body'
  | `${'unknown' | 'wrong' | 'missing' | 'damaged' | 'truncated'}-coding`
  | 'truncated'
  | 'redacted';

/** Of a body whose links were not all read. */
export const LINK_NOTES = [
  'too-many-links',
  'overlong-link',
  'read-in-part',
  'paging-limit',
  'bad-feed',
  'bad-sitemap',
  'unreadable-pdf',
  'unreadable-office',
  'unreadable-text',
] as const;
export type LinkNote = (typeof LINK_NOTES)[number];

/** Of what a body turned out to be. */
export const CONTENT_NOTES = [
  'login',
  'blocked',
  'soft-404',
  'unavailable',
  'empty-shell',
  'text-unread',
  'postback',
  'nothing-new',
  'disowned',
] as const;
export type ContentNote = (typeof CONTENT_NOTES)[number];

/** Of a video's manifest, or of a page that played one. `stream` marks the manifest itself. */
export const STREAM_NOTES = ['stream', 'live-stream', 'drm', 'bad-manifest'] as const;
export type StreamNote = (typeof STREAM_NOTES)[number];

/** Of a page's time in the browser. */
export type BrowserNote =
  | 'dialog'
  | 'pop-up'
  | 'service-worker'
  | 'download'
  | 'reload-loop'
  | 'consent-hidden'
  | 'out-of-memory'
  | 'unanswered'
  | 'still-growing'
  | 'scroll-limit'
  | 'click-limit'
  | 'click-failed'
  | 'too-many-missing-parts'
  | 'load-more'
  | 'wait-timeout'
  | 'step-skipped'
  | 'step-failed'
  | `render-${'timeout' | 'crash' | 'aborted' | 'stale-tab' | 'error' | 'sample' | 'incomplete'}`
  | 'rendered';

/** A word that one of the user's valves gave. */
export type ValveNote = string & { readonly isFromValve: true };

export type Note =
  | ValveNote
  | ExchangeNote
  | LinkNote
  | ContentNote
  | StreamNote
  | BrowserNote
  | 'not-due'
  | 'imported'
  | 'lost-record'
  | 'stale-variant'
  | 'delisted'
  | 'account';

/** These describe the body, so they hold for as long as it stands. */
export const isOfBody = (note: Note): boolean =>
  ([...LINK_NOTES, ...CONTENT_NOTES, ...STREAM_NOTES] as Note[]).includes(note);
