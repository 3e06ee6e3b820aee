/** Why an archive may lack something, and what would mend it. */
import type { Cause } from '../../archive/verdict.ts';
import { counted } from '../../wording.ts';

interface Wording {
  /** Follows a count of URLs. */
  what: string;
  mend?: string;
  /** The job asks for it, or the closing summary says it in other words, so only `check` lists it. */
  isQuiet?: true;
}

/** The gravest first. */
export const CAUSES: Record<Cause, Wording> = {
  valve: { what: 'stored but not read, since an extractor or a valve failed', mend: 'Mend it, and crawl again.' },
  layout: {
    what: 'stored in a layout that gives less than before',
    mend: 'The last good values stand. Check the selectors.',
  },
  damaged: { what: 'lost with a damaged or missing file', mend: 'Crawl again, and they are fetched in full.' },
  login: {
    what: 'behind a login',
    mend: 'They need "login", "fetch.auth" or unexpired "fetch.cookies", of an account that may read them.',
  },
  challenge: {
    what: 'behind a bot challenge or a refusal',
    mend: 'Try a longer --delay and a --contact, or ask the site to let you in.',
  },
  nofollow: { what: 'not fetched because of nofollow', mend: 'Set "scope.nofollow: none", or add --nofollow none.' },
  'other-site': {
    what: 'on another site, to which a seed redirects, and fetched alone',
    mend: 'If the site has moved, make its new address a seed.',
  },
  'list-cut': {
    what: 'where a list broke off',
    mend: 'Its rows from there on keep their last values, and none is removed. Crawl again.',
  },
  hops: { what: 'too many links away from a seed', mend: 'Set a higher --max-hops.' },
  trap: { what: 'shaped like a crawler trap', mend: 'If one is a real page, make it or its folder a seed.' },
  unavailable: { what: 'answered with an empty page or a notice of an outage', mend: 'Crawl again later.' },
  'too-large': { what: 'too large', mend: 'Raise "fetch.maxSize".' },
  truncated: {
    what: 'stored only in part, since the answer broke off',
    mend: 'Crawl again, with a longer "fetch.timeout" if the files are large.',
  },
  'links-unread': { what: 'stored with links that were not read', mend: 'Give the pages that they lead to as seeds.' },
  'needs-browser': { what: 'empty until scripts run', mend: 'Add --render auto.', isQuiet: true },
  'text-unread': {
    what: 'stored with text that was not found',
    mend: 'Add --render auto, or name the text with "content". An article\'s "problem" says more.',
    isQuiet: true,
  },
  crashed: { what: 'not rendered, since the tab crashed', mend: 'Give the browser more memory, and crawl again.' },
  unrendered: {
    what: 'not rendered to the end',
    mend: 'Raise "render.timeout", or check "render.waitFor" and "render.steps".',
  },
  unpressed: { what: 'read without pressing "load more" or "next"', mend: 'Name the button in "render.click".' },
  live: {
    what: 'stored with only the last minutes of a live stream',
    mend: 'Crawl again once it has become a recording.',
  },
  drm: { what: 'stored with a video that is locked by DRM, and will not play' },
  action: {
    what: 'shaped like a link that acts, and skipped',
    mend: 'If one is a real page, add it to "scope.include".',
  },
  account: {
    what: "shaped like a page of the member's own account, and skipped",
    mend: 'If one belongs in the archive, add it to "scope.include".',
  },
  variant: {
    what: 'left out, since other variants of the same kind had ceased to bring anything new',
    mend: 'If they belong in the archive, add them to "scope.include".',
  },
  'too-deep': { what: 'too many embeds away from a page', mend: 'Raise "scope.maxEmbedHops".' },
  'page-limit': { what: 'past the limits of a page in the browser' },
  failed: {
    what: 'not fetched because of errors',
    mend: '"gossamer frontier retry" queues pages again, and the next run asks for their parts.',
    isQuiet: true,
  },
  robots: { what: 'forbidden by robots.txt', isQuiet: true },
  broken: { what: 'missing on the site itself', isQuiet: true },
  unfetched: {
    what: 'not fetched yet',
    mend: 'Let the run finish. If a limit or a fault has ended it, mend that and crawl again.',
    isQuiet: true,
  },
  unimported: { what: 'in none of the imported files', mend: 'Crawl the job to go on from them.', isQuiet: true },
  'embeds-off': {
    what: 'not asked for, since the job takes no images, styles or scripts',
    mend: 'Add --embeds.',
    isQuiet: true,
  },
  refused: { what: 'refused by a rule or by the server', isQuiet: true },
};

/** How many URLs an archive lacks, by cause. */
export type GapCounts = Partial<Record<Cause, number>>;

export function describeGaps(cause: Cause, count: number): string {
  const { what, mend } = CAUSES[cause];
  return `${counted(count, 'URL is', 'URLs are')} ${what}.${mend ? ` ${mend}` : ''}`;
}

export const gapLines = (gaps: GapCounts = {}): string[] =>
  (Object.keys(CAUSES) as Cause[]).flatMap((cause) =>
    gaps[cause] ? `Missing: ${describeGaps(cause, gaps[cause])}` : [],
  );
