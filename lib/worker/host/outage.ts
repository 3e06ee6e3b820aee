/** Waiting for a host that is down, or for our own network. */
import { keys } from '../../backends/layout.ts';
import { read } from '../../backends/table.ts';
import type { Exchange } from '../../fetch/exchange.ts';
import type { Host, HostFacts } from '../../frontier/hosts.ts';
import { discountIdleTime } from '../../run/idle-time.ts';
import { hasServed, isOutOfPatience } from './health.ts';
import type { Sent } from './throttle.ts';
import type { Blame } from './host.ts';
import type { Fetcher } from '../loop/fetcher.ts';

type Crawl = Pick<Fetcher, 'backend' | 'session' | 'committer' | 'job'>;

/** A name server that keeps failing looks the same as no network, so even this wait has an end. */
const LONGEST_OFFLINE = 12 * 3_600_000;

async function servedInRunBefore({ backend, session }: Crawl, host: string): Promise<boolean> {
  const { job, run } = session.ref;
  const before = run > 1 ? await read<Host>(backend.store, keys.host({ job, run: run - 1 }, host)) : undefined;
  return before !== undefined && hasServed({ ...before.facts, servedBefore: false });
}

/** A crawl that has never had a network fails at once, which tells its user more than waiting would. */
function isOffline({ session, committer }: Crawl, facts: HostFacts, exchange: Exchange): boolean {
  if (exchange.kind !== 'failure' || !exchange.offline || (facts.offlineMs ?? 0) >= LONGEST_OFFLINE) return false;
  const hasCrawled = session.run.totals.counts.succeeded + committer.counts().succeeded > 0;
  return hasServed(facts) || (exchange.offline === 'certain' && hasCrawled);
}

/** Patience is spent by the requests and the delays after them, never by the clock, so a pause or a sleep takes none. */
export async function blameError(crawl: Crawl, { host, facts }: Host, sent: Sent): Promise<Blame> {
  const { exchange, at, ms, delayMs } = sent;
  const until = at + ms + delayMs;
  if (!hasServed(facts)) facts.servedBefore ??= await servedInRunBefore(crawl, host);
  if (isOffline(crawl, facts, exchange)) {
    facts.offlineMs = (facts.offlineMs ?? 0) + until - at;
    facts.lastError = `this machine's network is down: ${facts.lastError}`;
    await discountIdleTime(crawl.backend, crawl.session.ref, at, until);
    return 'ours';
  }
  if (isOutOfPatience(crawl.job.politeness, facts)) return 'out-of-patience';
  facts.downMs = (facts.downMs ?? 0) + until - at;
  return facts.isDown && hasServed(facts) ? 'host' : 'url';
}
