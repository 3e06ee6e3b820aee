/** Schedules what a response leads to. */
import type { Entry, Outcome } from '../../archive/outcome.ts';
import { actionOf } from '../../scope/actions.ts';
import { trailingRedirects } from '../../scope/hops.ts';
import { linkHops, type Refusal, rootAfterRedirect } from '../../scope/scope.ts';
import { rootOf } from '../../frontier/admission.ts';
import { addCandidate, addNotice } from '../../run/draft.ts';
import type { Fetcher } from '../loop/fetcher.ts';
import type { Candidate } from '../../frontier/url-state.ts';

/** A sitemap, its index, and that one's index. */
const DEEPEST_SITEMAP = /[IX]II$/;
const MOST_CHECKED_REDIRECTS = 10;
const LINKS_AT_ONCE = 2500;

export function schedule(fetcher: Fetcher, candidate: Candidate): void {
  const draft = fetcher.committer.draft();
  const queue = fetcher.queues.get(candidate.host);
  fetcher.seen.add(candidate.id);
  addCandidate(draft, candidate);
  if (!candidate.again) queue?.offer(candidate, fetcher.queues.size);
  if (queue || draft.wakes) return;
  draft.wakes = true;
  fetcher.committer.sleeper.interrupt();
}

/** A check has an id of its own, so that the URL is still fetched whole if it proves to be an embed. */
function scheduleCheck(fetcher: Fetcher, entry: Entry, id = `${entry.id}.link`): void {
  if (fetcher.seen.has(id) || (fetcher.job.scope.actions !== 'follow' && actionOf(entry.url))) return;
  schedule(fetcher, { ...entry, id, kind: 'link' });
}

function checkIfOutside(fetcher: Fetcher, entry: Entry, { kind }: Refusal): void {
  if (kind === 'outside' && fetcher.job.scope.checkLinks) scheduleCheck(fetcher, entry);
}

/** A checked link is as good as the end of its redirects, one of which may only spell it another way. */
export function followCheckedRedirect(fetcher: Fetcher, from: Outcome): void {
  const { admission } = fetcher;
  const [target, redirects] = [from.links && admission.identify(from.links[0]!), trailingRedirects(from.path)];
  if (!target || redirects >= MOST_CHECKED_REDIRECTS) return;
  const entry = admission.step(from, target, 'R');
  const refusal = admission.refusal(entry);
  if (refusal && refusal.kind !== 'outside') return;
  scheduleCheck(fetcher, entry, from.id.startsWith(target.id) ? `${target.id}.link${redirects}` : undefined);
}

export function followLinks(
  fetcher: Fetcher,
  from: Entry,
  urls: readonly string[] | undefined,
  hop: 'L' | 'E' | 'M',
): void {
  const { admission, seen } = fetcher;
  for (const url of urls ?? []) {
    if (seen.has(url)) continue;
    const target = admission.identify(url);
    if (!target) continue;
    if (!seen.has(target.id)) {
      const entry = admission.step(from, target, hop);
      // Another page may yet lead to it by a shorter path, so a refusal is not remembered.
      const refusal = admission.refusal(entry);
      if (refusal && hop === 'L') checkIfOutside(fetcher, entry, refusal);
      if (refusal) continue;
      schedule(fetcher, entry);
    }
    seen.add(url);
  }
}

/**
 * Schedules the pages of a long sitemap before it is settled, over several commits, since one for all of them would fill
 * a small fetcher. After a crash the sitemap is read again. Returns the last pages, which go with its outcome.
 */
export async function followAhead(fetcher: Fetcher, sitemap: Entry, pages: string[]): Promise<string[]> {
  let from = 0;
  for (; pages.length - from > LINKS_AT_ONCE; from += LINKS_AT_ONCE) {
    followLinks(fetcher, sitemap, pages.slice(from, from + LINKS_AT_ONCE), 'M');
    await fetcher.committer.room();
  }
  return pages.slice(from);
}

/** A page's parts go first. What is both linked to and embedded, such as a frame, is a page if it is in scope as one. */
export function followOutlinks(fetcher: Fetcher, page: Outcome): void {
  const { links, embeds } = page;
  const linked = embeds && new Set(links);
  followLinks(
    fetcher,
    page,
    embeds?.filter((url) => !linked!.has(url)),
    'E',
  );
  followLinks(fetcher, page, links, 'L');
  followLinks(
    fetcher,
    page,
    embeds?.filter((url) => linked!.has(url)),
    'E',
  );
}

/** A sitemap has an id of its own, so that it is read even if a page has linked to it first. */
export function followSitemaps(fetcher: Fetcher, from: Entry, urls: readonly string[], hop = 'I'): void {
  const { job, admission, seen } = fetcher;
  const { sitemaps, maxHops = Infinity } = job.scope;
  if (!sitemaps || DEEPEST_SITEMAP.test(from.path) || linkHops(from.path) >= maxHops) return;
  for (const url of urls) {
    const target = admission.identify(url);
    if (!target || seen.has(`${target.id}.map`)) continue;
    schedule(fetcher, { ...admission.step(from, target, hop), id: `${target.id}.map`, kind: 'sitemap' });
  }
}

/**
 * A redirect's target is a URL like any other, with one exception. Where a chain comes back to its first URL in
 * another spelling or with a new cookie, that URL has not really been fetched, and is queued again.
 */
export function followRedirect(fetcher: Fetcher, from: Outcome, location: string, cookieChanged: boolean): void {
  const { admission, seen, committer } = fetcher;
  const target = admission.identify(location);
  if (!target) return;
  if (from.kind === 'sitemap')
    return from.path.endsWith('RRRRR') ? undefined : followSitemaps(fetcher, from, [location], 'R');

  const chain = { first: from.chain?.first ?? from.id, cookie: cookieChanged || from.chain?.cookie === true };
  const comesBack =
    target.id === from.id ? cookieChanged || target.url !== from.url : target.id === chain.first && chain.cookie;
  if (seen.has(target.id) && !comesBack) return;
  const { root, leftSite } = rootAfterRedirect({ root: rootOf(from), path: from.path }, target);
  const entry = { ...admission.step(from, target, 'R'), root: root === from.seed ? undefined : root, chain };
  const refusal = admission.refusal(entry);
  if (refusal) return checkIfOutside(fetcher, entry, refusal);
  if (leftSite && admission.refusal({ ...entry, path: 'L' })) {
    const notice = `${from.url} redirects to another site. ${target.url} is fetched alone; make it a seed to crawl that site.`;
    addNotice(committer.draft(), notice);
  }
  // A script redirects from a page that answered 200.
  schedule(fetcher, comesBack ? { ...entry, again: fetcher.renderer ? 'succeeded' : 'redirected' } : entry);
}
