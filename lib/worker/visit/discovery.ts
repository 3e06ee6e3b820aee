/** Schedules what a response leads to. */
import type { Entry, Outcome } from '../../archive/outcome.ts';
import { usesBrowser } from '../../job/needs.ts';
import { withRequest } from '../../scope/url.ts';
import { actionOf } from '../../scope/actions.ts';
import { trailingRedirects } from '../../scope/hops.ts';
import { linkHops, type Refusal, rootAfterRedirect } from '../../scope/scope.ts';
import { type Admission, rootOf } from '../../frontier/admission.ts';
import { addCandidate, addNotice } from '../../run/draft.ts';
import type { Job } from '../../job/schema.ts';
import type { Committer } from '../loop/committer.ts';
import type { HostQueue } from '../../frontier/queue.ts';
import type { Seen } from '../../frontier/seen.ts';
import type { Candidate } from '../../frontier/url-state.ts';
import { withShownRows } from './repeats.ts';

export interface Scheduler {
  job: Job;
  admission: Admission;
  committer: Committer;
  seen: Seen;
  /** The queues of the turns in progress, by host. */
  queues: Map<string, HostQueue>;
}

/** A sitemap, its index, and that one's index. */
const DEEPEST_SITEMAP = /[IX]II$/;
const MOST_CHECKED_REDIRECTS = 10;
const LINKS_AT_ONCE = 2500;

export function schedule(scheduler: Scheduler, candidate: Candidate): void {
  const draft = scheduler.committer.draft();
  const queue = scheduler.queues.get(candidate.host);
  scheduler.seen.add(candidate.id);
  addCandidate(draft, candidate);
  if (!candidate.again) queue?.offer(candidate, scheduler.queues.size);
  if (queue || draft.wakes) return;
  draft.wakes = true;
  scheduler.committer.sleeper.interrupt();
}

/** A check has an id of its own, so that the URL is still fetched whole if it proves to be an embed. */
function scheduleCheck(scheduler: Scheduler, entry: Entry, id = `${entry.id}.link`): void {
  if (scheduler.seen.has(id) || (scheduler.job.scope.actions !== 'follow' && actionOf(entry.url))) return;
  schedule(scheduler, { ...entry, id, kind: 'link' });
}

function checkIfOutside(scheduler: Scheduler, entry: Entry, { kind }: Refusal): void {
  if (kind === 'outside' && scheduler.job.scope.checkLinks) scheduleCheck(scheduler, entry);
}

/** A checked link is as good as the end of its redirects, one of which may only spell it another way. */
export function followCheckedRedirect(scheduler: Scheduler, from: Outcome): void {
  const { admission } = scheduler;
  const [target, redirects] = [from.links && admission.identify(from.links[0]!), trailingRedirects(from.path)];
  if (!target || redirects >= MOST_CHECKED_REDIRECTS) return;
  const entry = admission.step(from, target, 'R');
  const refusal = admission.refusal(entry);
  if (refusal && refusal.kind !== 'outside') return;
  scheduleCheck(scheduler, entry, from.id.startsWith(target.id) ? `${target.id}.link${redirects}` : undefined);
}

export function followLinks(
  scheduler: Scheduler,
  from: Outcome,
  urls: readonly string[] | undefined,
  hop: 'L' | 'E' | 'M',
): void {
  const { admission, seen } = scheduler;
  for (const url of urls ?? []) {
    if (seen.has(url)) continue;
    const target = admission.identify(url);
    if (!target) continue;
    if (!seen.has(target.id)) {
      const entry = admission.step(from, target, hop);
      // Another page may yet lead to it by a shorter path, so a refusal is not remembered.
      const refusal = admission.refusal(entry);
      if (refusal && hop === 'L') checkIfOutside(scheduler, entry, refusal);
      if (refusal) continue;
      schedule(scheduler, hop === 'L' ? withShownRows(from, entry) : entry);
    }
    seen.add(url);
  }
}

/**
 * Schedules the pages of a long sitemap before it is settled, over several commits, since one for all of them would fill
 * a small fetcher. After a crash the sitemap is read again. Returns the last pages, which go with its outcome.
 */
export async function followAhead(scheduler: Scheduler, sitemap: Outcome, pages: string[]): Promise<string[]> {
  let from = 0;
  for (; pages.length - from > LINKS_AT_ONCE; from += LINKS_AT_ONCE) {
    followLinks(scheduler, sitemap, pages.slice(from, from + LINKS_AT_ONCE), 'M');
    await scheduler.committer.room();
  }
  return pages.slice(from);
}

/** A card's page is asked for whatever the rules say, so that a refusal too leaves the card its row. */
export function followRequests(scheduler: Scheduler, from: Outcome): void {
  const { admission, seen } = scheduler;
  for (const request of from.next ?? []) {
    const entry = admission.next(from, request);
    if (!entry || seen.has(entry.id)) continue;
    const refusal = entry.card ? undefined : admission.refusal(entry);
    if (refusal) checkIfOutside(scheduler, entry, refusal);
    else schedule(scheduler, withShownRows(from, entry));
  }
}

/** A page's parts go first. What is both linked to and embedded, such as a frame, is a page if it is in scope as one. */
export function followOutlinks(scheduler: Scheduler, page: Outcome): void {
  const { links, embeds } = page;
  const linked = embeds && new Set(links);
  followLinks(
    scheduler,
    page,
    embeds?.filter((url) => !linked!.has(url)),
    'E',
  );
  followLinks(scheduler, page, links, 'L');
  followLinks(
    scheduler,
    page,
    embeds?.filter((url) => linked!.has(url)),
    'E',
  );
}

/** A sitemap has an id of its own, so that it is read even if a page has linked to it first. */
export function followSitemaps(scheduler: Scheduler, from: Entry, urls: readonly string[], hop = 'I'): void {
  const { job, admission, seen } = scheduler;
  const { sitemaps, maxHops = Infinity } = job.scope;
  if (!sitemaps || DEEPEST_SITEMAP.test(from.path) || linkHops(from.path) >= maxHops) return;
  for (const url of urls) {
    const target = admission.identify(url);
    if (!target || seen.has(`${target.id}.map`)) continue;
    schedule(scheduler, { ...admission.step(from, target, hop), id: `${target.id}.map`, kind: 'sitemap' });
  }
}

/**
 * A redirect's target is a URL like any other, with one exception. Where a chain comes back to its first URL in
 * another spelling or with a new cookie, that URL has not really been fetched, and is queued again.
 */
export function followRedirect(scheduler: Scheduler, from: Outcome, location: string, cookieChanged: boolean): void {
  const { admission, seen, committer } = scheduler;
  const { card, list } = from;
  const plain = admission.identify(location);
  if (!plain) return;
  // A body is sent again only where the status asks for that, and only to the same host.
  const request = [307, 308].includes(from.code) && plain.host === from.host ? from.request : undefined;
  const target = withRequest(plain, request, card);
  if (from.kind === 'sitemap')
    return from.path.endsWith('RRRRR') ? undefined : followSitemaps(scheduler, from, [location], 'R');

  const chain = { first: from.chain?.first ?? from.id, cookie: cookieChanged || from.chain?.cookie === true };
  const comesBack =
    target.id === from.id ? cookieChanged || target.url !== from.url : target.id === chain.first && chain.cookie;
  if (seen.has(target.id) && !comesBack) return;
  const { root, leftSite } = rootAfterRedirect({ root: rootOf(from), path: from.path }, target);
  const entry = {
    ...admission.step(from, target, 'R'),
    root: root === from.seed ? undefined : root,
    chain,
    request,
    card,
    list,
  };
  const refusal = admission.refusal(entry);
  if (refusal && !card) return checkIfOutside(scheduler, entry, refusal);
  if (leftSite && admission.refusal({ ...entry, path: 'L' })) {
    const notice = `${from.url} redirects to another site. ${target.url} is fetched alone; make it a seed to crawl that site.`;
    addNotice(committer.draft(), notice);
  }
  // A script redirects from a page that answered 200.
  schedule(scheduler, comesBack ? { ...entry, again: usesBrowser(scheduler.job) ? 'succeeded' : 'redirected' } : entry);
}
