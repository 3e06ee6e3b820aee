/** Puts a visit's result into the next commit. */
import { isGuess, isSeed, type Outcome } from '../../archive/outcome.ts';
import type { HostFacts } from '../../frontier/hosts.ts';
import type { UrlItem } from '../../frontier/url-items.ts';
import { addNotice, addOutcome } from '../../run/draft.ts';
import { hasCursor, turnsPage } from '../../scope/lists.ts';
import type { OpenHost } from '../host/host.ts';
import type { Fetcher } from '../loop/fetcher.ts';
import { withRenderingRecords } from '../render/records.ts';
import { type VisitResult, withCapture } from './capture.ts';
import {
  followCheckedRedirect,
  followLinks,
  followOutlinks,
  followRedirect,
  followRequests,
  followSitemaps,
} from './discovery.ts';
import { followHostSitemaps } from './host-sitemaps.ts';
import { countVariant } from './variants.ts';

export function draftOutcome({ committer, seen, context }: Fetcher, outcome: Outcome, item?: UrlItem): Outcome {
  addOutcome(committer.draft(), outcome, item);
  seen.add(outcome.id);
  context.onOutcome?.(outcome);
  return outcome;
}

function countForHost(facts: HostFacts, outcome: Outcome): void {
  const { kind, answer, disposition, reason, blocked } = outcome;
  facts.crashes = 0;
  if (isGuess(outcome) || kind === 'link') return;
  facts.pages += Number(answer !== undefined && !kind);
  facts.failed += Number(disposition === 'failed');
  if (disposition === 'failed') facts.lastFailure = reason?.slice(0, 200);
  facts.blocked += Number(blocked === true);
}

/** Drafts a URL's WARC records, outcome and finds with no `await` between, so that one commit has all of them or none. */
export function settle(fetcher: Fetcher, host: OpenHost, item: UrlItem | undefined, result: VisitResult): void {
  const { sitemap, rendered, cookieChanged = rendered?.cookieChanged === true } = result;
  const draft = fetcher.committer.draft();
  const stored = withCapture(draft.segment, result);
  const outcome = draftOutcome(
    fetcher,
    rendered ? withRenderingRecords(draft.segment, stored, rendered) : stored,
    item,
  );

  if (outcome.answer) {
    if (outcome.answer.location) followRedirect(fetcher, outcome, outcome.answer.location, cookieChanged);
    followLinks(fetcher, outcome, sitemap?.pages, 'M');
    followRequests(fetcher, outcome);
    followOutlinks(fetcher, outcome);
    if (sitemap) followSitemaps(fetcher, outcome, sitemap.sitemaps);
  } else if (outcome.disposition === 'failed' && outcome.pageState?.records) {
    followLinks(
      fetcher,
      outcome,
      outcome.links?.filter((link) => turnsPage(outcome.url, link) && !hasCursor(link)),
      'L',
    );
  }
  if (outcome.kind === 'link') followCheckedRedirect(fetcher, outcome);
  followHostSitemaps(fetcher, host, outcome);
  if (outcome.reason && outcome.disposition !== 'retry' && isSeed(outcome)) {
    const subject = outcome.path ? `${outcome.url}, to which a seed redirects,` : `The seed ${outcome.url}`;
    addNotice(draft, `${subject} could not be fetched: ${outcome.reason}.`);
  }
  countForHost(host.facts, outcome);
  countVariant(host.facts, result);
}
