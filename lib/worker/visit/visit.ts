/** The life of a URL, from the head of its queue to its outcome. */
import { carriedFrom, Code, entryOf, type Outcome } from '../../archive/outcome.ts';
import { merged } from '../../collections.ts';
import { VERSIONS } from '../../pipeline/versions.ts';
import { attempt } from './attempt.ts';
import { checkLink } from './check-link.ts';
import { followAhead } from './discovery.ts';
import type { QueuedUrl } from '../../frontier/queue.ts';
import { needsRereading, reread } from './reread.ts';
import { readUnchanged } from './response.ts';
import { isDue, reusablePage } from './revisit.ts';
import { checkHost } from '../host/probe.ts';
import { settle } from './settle.ts';
import type { Turn } from '../host/turn-state.ts';
import { outcomeBefore } from './before.ts';

type Rejection = Pick<Outcome, 'disposition' | 'code' | 'reason'> & Partial<Outcome>;

/** What an earlier run stored of it is not carried along. */
const OWN_ACCOUNT: Rejection = {
  disposition: 'disregarded',
  code: Code.blockedByUser,
  reason: "it looks like a page of the member's own account",
  notes: ['account'],
  earlier: undefined,
  links: undefined,
  embeds: undefined,
  pageState: undefined,
};

/** A URL that this many fetchers in a row died on is taken to be the cause. */
const MOST_CRASHES = 12;

/** Returns false if the URL must wait for a later turn. */
export async function visit(turn: Turn, url: QueuedUrl): Promise<boolean> {
  const { fetcher } = turn;
  const { job, pageBudget, backend, member } = fetcher;
  const { state } = url;
  const recalled = state.kind === 'link' ? undefined : await outcomeBefore(fetcher, state);

  const decision = checkScope(turn, url) ?? (await checkHost(turn, state));
  if (decision === 'later') return false;
  const at = backend.clock.now();
  const base: Outcome = merged(entryOf(state), { disposition: 'succeeded', code: 304, step: state.step, at });
  if (decision !== 'allowed') return settle(turn, url, { outcome: { ...base, ...carriedFrom(recalled), ...decision } });

  if (state.kind === 'link') {
    const outcome = await checkLink(turn, { ...base, attempt: (state.attempts ?? 0) + 1 });
    return outcome !== undefined && settle(turn, url, { outcome });
  }

  const { before, retired } = needsRereading(fetcher, recalled)
    ? await reread(fetcher, recalled)
    : { before: recalled };
  if (retired) base.retired = retired;
  const stored = reusablePage(before, fetcher);
  if (stored && !isDue(job.revisit, stored, at)) {
    return settle(turn, url, readUnchanged(fetcher, { ...base, notes: ['not-due'] }, before!));
  }

  const asMember = member && (await member.begin(turn, state));
  if (member && !asMember) return false;
  const isPage = !state.kind;
  if (isPage && !(await pageBudget.take())) return false;
  const reading = await attempt(turn, merged(base, { attempt: (state.attempts ?? 0) + 1 }), before, stored, asMember);
  if (reading?.answer) reading.answer.versions = VERSIONS;
  else if (isPage) pageBudget.giveBack();
  if (reading?.sitemap) reading.sitemap.pages = await followAhead(fetcher, reading.outcome, reading.sitemap.pages);
  return reading !== undefined && settle(turn, url, reading);
}

/** The job may have changed since the URL was queued. */
function checkScope({ fetcher, facts }: Turn, { state }: QueuedUrl): Rejection | undefined {
  const refusal = fetcher.admission.refusal(state);
  if (refusal) {
    const { code, rule } = refusal;
    return { disposition: code === Code.unusableUrl ? 'failed' : 'disregarded', code, reason: rule };
  }
  if (fetcher.member?.isLoginPage(state.url))
    return { disposition: 'disregarded', code: Code.blockedByUser, reason: 'it is the form of login.url' };
  if (!state.kind && fetcher.member?.isAccountPage(state)) return OWN_ACCOUNT;
  const filter = state.kind ? undefined : fetcher.pipeline.refuses(state.url);
  if (filter)
    return { disposition: 'disregarded', code: Code.blockedByProcessor, reason: filter, dropped: { [filter]: 1 } };
  if (facts.crashes < MOST_CRASHES) return undefined;
  return { disposition: 'failed', code: Code.outOfRetries, reason: `${facts.crashes} fetchers in a row died on it` };
}
