/** What a recrawl may assume of a page that it has stored. */
import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { type Answer, type Outcome, pageOf } from '../../archive/outcome.ts';
import type { Head } from '../../fetch/exchange.ts';
import { fingerprint } from '../../pipeline/changes/identity.ts';
import { usesBrowser } from '../../job/needs.ts';
import type { Settings } from '../../seeds/settings.ts';
import type { Job } from '../../job/schema.ts';
import { isOutdated } from '../../pipeline/versions.ts';

/** Whether a page's links and records are those of its body, so that they may stand for as long as the body does. */
export const isSound = ({ blocked, errors, notes }: Outcome): boolean =>
  !blocked && !errors && !notes?.includes('render-incomplete');

/** Names the settings that decide which links and records a page gives. */
export function extractionHashOf({ job, modules }: Pick<Settings, 'job' | 'modules'>): string {
  const settings = [
    job.extract,
    job.filters,
    job.valves,
    job.scope.embeds,
    modules,
    ...(usesBrowser(job) ? [job.render] : []),
    ...((job.scope.nofollow ?? 'page') === 'page' ? [] : [job.scope.nofollow]),
    ...(job.paginate ? [job.paginate] : []),
  ];
  return hash('sha1', JSON.stringify(settings), 'base64url').slice(0, 8);
}

/** The stored page, if its links and records would still be the same for the same body. */
export function reusablePage(
  before: Outcome | undefined,
  { job, extractionHash }: { job: Job; extractionHash: string },
): Answer | undefined {
  const page = before && pageOf(before);
  const isReadAlike = page?.extractionHash === extractionHash && !isOutdated(page.versions, job);
  return isReadAlike && page.status === 200 ? page : undefined;
}

export function validatorsOf(page: Answer | undefined): Record<string, string> | undefined {
  if (!page?.etag && !page?.modified) return undefined;
  return {
    ...(page.etag && { 'if-none-match': page.etag }),
    ...(page.modified && { 'if-modified-since': page.modified }),
  };
}

const PAGING_HEADER = /^link$|next|cursor|total|pag(?:e|ing|ination)/;
const PAGING_REL = /next|last/i;

/** An API may say where its list goes on in headers alone, while its ETag is that of the body. */
export function pagingOf({ headers }: Head): Answer['paging'] {
  const entries = Object.keys(headers).flatMap((name) => {
    if (!PAGING_HEADER.test(name)) return [];
    const value = headers[name]!.join();
    return name === 'link' && !PAGING_REL.test(value) ? [] : [[name, fingerprint(value).slice(0, 8)] as const];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Whether a 304 tells of other pages than the stored answer did. */
export const hasNewPaging = (head: Head, stored: Answer): boolean =>
  Object.entries(pagingOf(head) ?? {}).some(([name, sign]) => stored.paging?.[name] !== sign);

/** A listing's news is a new link. A page that gave no good answer is worth an early look too. */
export function hasNews(
  { code, changes, blocked, vanished, pageState, next, links = [] }: Outcome,
  before?: Outcome,
): boolean {
  if (code !== 200 || changes || blocked || vanished || pageState?.text || !isDeepStrictEqual(next, before?.next))
    return true;
  const known = new Set(before?.links);
  return links.some((link) => !known.has(link));
}

/** Halves after a change and doubles after none, within the job's bounds. */
export function nextInterval(bounds: Job['revisit'], last: Answer | undefined, changed: boolean): number | undefined {
  if (!bounds) return undefined;
  const interval = last?.interval === undefined ? bounds.min : last.interval * (changed ? 0.5 : 2);
  return Math.min(Math.max(interval, bounds.min), bounds.max);
}

/** Scheduled runs reach a page a little earlier or later each time, so nearly due is due. */
export function isDue(bounds: Job['revisit'], page: Answer, now: number): boolean {
  if (!bounds || page.interval === undefined) return true;
  return now - page.checkedAt >= 0.95 * Math.min(Math.max(page.interval, bounds.min), bounds.max);
}
