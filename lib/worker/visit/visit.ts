/** The life of a URL, from the head of its queue to its outcome. */
import { isDeepStrictEqual } from 'node:util';
import { entryOf, type Outcome } from '../../archive/outcome.ts';
import { merged } from '../../collections.ts';
import type { UrlState } from '../../frontier/url-state.ts';
import type { OpenHost } from '../host/host.ts';
import { checkHost } from '../host/probe.ts';
import type { Fetcher } from '../loop/fetcher.ts';
import { attempt } from './attempt.ts';
import { outcomeBefore } from './before.ts';
import { notDue, type VisitResult } from './capture.ts';
import { checkLink } from './check-link.ts';
import { followAhead } from './discovery.ts';
import { withListKept } from './lists.ts';
import { withoutPage } from './outcomes.ts';
import { refusalOf } from './refusal.ts';
import { repeatsAsBefore, withoutRepeatedRows } from './repeats.ts';
import { reread, withNewCardFields } from './reread.ts';
import { isDue, reusablePage } from './revisit.ts';
import { unlessStale } from './variants.ts';

/** Returns what is to be committed for the URL, or `later` if it must wait for another turn. */
export async function visit(fetcher: Fetcher, host: OpenHost, url: UrlState): Promise<VisitResult | 'later'> {
  const stored = url.kind === 'link' ? undefined : await outcomeBefore(fetcher, url);
  const recalled = withNewCardFields(fetcher, stored, url.card);
  const result = await fetchUrl(fetcher, host, url, recalled);
  if (result === 'later') return result;
  const outcome = withoutRepeatedRows(result.outcome, recalled);
  return withListKept(fetcher, outcome === result.outcome ? result : { ...result, outcome }, recalled);
}

async function fetchUrl(
  fetcher: Fetcher,
  host: OpenHost,
  url: UrlState,
  recalled: Outcome | undefined,
): Promise<VisitResult | 'later'> {
  const { job, pageBudget, member } = fetcher;
  const refusal = refusalOf(fetcher, url, host.facts.crashes) ?? unlessStale(job, host.facts, url, recalled);
  const decision = refusal ?? (await checkHost(host, url));
  if (decision === 'later') return decision;
  const at = host.clock.now();
  const base: Outcome = merged(entryOf(url), {
    disposition: 'succeeded',
    code: 304,
    step: url.step,
    at,
    previous: url.before,
  });
  if (decision !== 'allowed') return { outcome: withoutPage(base, recalled, decision) };

  const attempts = (url.attempts ?? 0) + 1;
  if (url.kind === 'link') return checkLink(host, { ...base, attempt: attempts });

  const { before, retired } = await reread(fetcher, recalled);
  const isAskedAlike = isDeepStrictEqual(url.card, before?.card) && repeatsAsBefore(url, before);
  const stored = isAskedAlike ? reusablePage(before, fetcher) : undefined;
  if (stored && !isDue(job.revisit, stored, at)) return notDue({ ...base, retired }, before!);

  const asMember = await member?.begin(host, url);
  if (asMember === 'later' || (!url.kind && !(await pageBudget.take()))) return 'later';
  const result = await attempt(fetcher, host, {
    base: merged(base, { attempt: attempts, retired }),
    before,
    stored,
    asMember,
  });
  if (!url.kind && (result === 'later' || !result.answer)) pageBudget.giveBack();

  if (result === 'later' || !result.sitemap) return result;
  const pages = await followAhead(fetcher, result.outcome, result.sitemap.pages);
  return { ...result, sitemap: { ...result.sitemap, pages } };
}
