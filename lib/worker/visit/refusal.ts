/** Why the job does not want a URL that is in its queue. The job may have changed since it was queued. */
import { Code, type Entry } from '../../archive/outcome.ts';
import type { Fetcher } from '../loop/fetcher.ts';
import type { Ending } from './outcomes.ts';

/** What an earlier run stored of it is not carried along. */
const OWN_ACCOUNT: Ending = {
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

export function refusalOf(
  { admission, member, pipeline }: Pick<Fetcher, 'admission' | 'member' | 'pipeline'>,
  entry: Entry,
  crashes: number,
): Ending | undefined {
  const refusal = admission.refusal(entry);
  if (refusal) {
    const { code, rule } = refusal;
    return { disposition: code === Code.unusableUrl ? 'failed' : 'disregarded', code, reason: rule };
  }
  if (member?.isLoginPage(entry.url))
    return { disposition: 'disregarded', code: Code.blockedByUser, reason: 'it is the form of login.url' };
  if (!entry.kind && member?.isAccountPage(entry)) return OWN_ACCOUNT;
  const filter = entry.kind ? undefined : pipeline.refuses(entry.url);
  if (filter)
    return { disposition: 'disregarded', code: Code.blockedByProcessor, reason: filter, dropped: { [filter]: 1 } };
  if (crashes < MOST_CRASHES) return undefined;
  return { disposition: 'failed', code: Code.outOfRetries, reason: `${crashes} fetchers in a row died on it` };
}
