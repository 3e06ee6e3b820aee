/** A session that holds every host of a small run gets its URLs' items from one query, and not one by one. */
import { costOf } from '../../backends/prices.ts';
import { queuedOf } from '../../archive/outcome.ts';
import type { Host } from '../../frontier/hosts.ts';
import { MOST_REMEMBERED } from '../../frontier/queue.ts';
import type { UrlItem } from '../../frontier/url-items.ts';
import { isQueryCheaper, urlStore } from '../../frontier/url-store.ts';
import { totalUsage, USAGE_OF } from '../../run/cost-model.ts';
import { ungrantedDollars, ungrantedPages } from '../../run/limits.ts';
import { delayAfter, LONGEST_SLEEP, rulesFor } from '../../run/politeness.ts';
import type { Fetcher } from './fetcher.ts';

const DOLLARS_A_PAGE = costOf(totalUsage(USAGE_OF.page));

/** The most pages that the session can fetch from a host in one turn. */
function pagesWithinReach({ backend, context, job }: Fetcher, { host, facts }: Host): number {
  const { delay, pagesPerHost = Infinity } = rulesFor(job, host);
  const { ms } = facts.delay ?? delayAfter({ delay, fetchMs: 0, errors: 0 });
  return ms > LONGEST_SLEEP ? 1 : Math.min((context.deadline - backend.clock.now()) / ms, pagesPerHost - facts.pages);
}

/** Call it once the hosts are claimed, when nothing else can change the items. Returns none where it would not pay. */
export async function preloadItems(fetcher: Fetcher, hosts: Host[]): Promise<UrlItem[]> {
  const { run } = fetcher.session;
  const { counts } = run.totals;
  const { limits } = fetcher.job;
  const pages = Math.min(
    queuedOf(counts),
    hosts.reduce((sum, host) => sum + pagesWithinReach(fetcher, host), 0),
    ungrantedPages(run, limits.pages),
    limits.cost === undefined ? Infinity : ungrantedDollars(run, limits.cost) / DOLLARS_A_PAGE,
  );
  // That is the most that it will fetch, so the query must pay at half of it.
  if (queuedOf(counts) > MOST_REMEMBERED || !isQueryCheaper(counts.discovered, pages / 2)) return [];
  return urlStore(fetcher.backend.store, run.job).query((state) => state.run === run.run && state.slot !== undefined);
}
