/** A host's own sitemaps: those that its robots.txt names, or else the one at the usual address. */
import { isEmbed, type Outcome } from '../../archive/outcome.ts';
import { rootOf } from '../../frontier/admission.ts';
import { nextPath } from '../../scope/hops.ts';
import { parseWebUrl } from '../../scope/url.ts';
import { followSitemaps, type Scheduler } from './discovery.ts';
import { schemeOf } from '../host/robots.ts';
import type { OpenHost } from '../host/host.ts';

/** The guess is ours, so `scope.exclude` holds for it, and it is made only on a host that has served a page. */
function guessSitemap(scheduler: Scheduler, { facts }: OpenHost, page: Outcome): void {
  const { admission, job } = scheduler;
  if (job.discover || !page.answer || page.answer.status >= 300) return;
  facts.isSitemapGuessed = true;
  const target = admission.identify(new URL('/sitemap.xml', page.url).href)!;
  if (!admission.refusal(admission.start(target))) followSitemaps(scheduler, page, [target.url], 'X');
}

/**
 * Schedules them once the turn has a page that is no redirect: until then the seed's scope may yet move. A host that
 * only lends an embed, or that a seed merely redirects to, is not being crawled.
 */
export function followHostSitemaps(scheduler: Scheduler, host: OpenHost, page: Outcome): void {
  if (host.isMapped || page.kind || page.disposition === 'retry' || page.answer?.location) return;
  const named = host.robots.get(schemeOf(page))?.sitemaps ?? [];
  if ((named.length === 0 && host.facts.isSitemapGuessed) || isEmbed(page)) return;
  if (scheduler.admission.refusal({ ...page, path: page.path && 'M' })) return;
  if (named.length === 0) return guessSitemap(scheduler, host, page);
  host.isMapped = true;
  const url = new URL('/robots.txt', page.url).href;
  const urls = named.flatMap((written) => parseWebUrl(written, url)?.href ?? []);
  followSitemaps(scheduler, { ...page, url, root: rootOf(page), path: nextPath(page.path, 'P') }, urls);
}
