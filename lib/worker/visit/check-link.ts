/** Asks a URL outside the crawl for its status. Many servers answer HEAD wrongly, so it is a GET whose body is not read. */
import type { Outcome } from '../../archive/outcome.ts';
import type { Head } from '../../fetch/exchange.ts';
import { redirectTarget } from '../../fetch/headers.ts';
import { withoutFragment } from '../../scope/url.ts';
import { backOff, isRetryableStatus } from '../host/classify.ts';
import type { OpenHost } from '../host/host.ts';
import { request } from '../host/request.ts';

/** Another site's outage must not hold the run up, so a check is tried again once at most. */
const MOST_RETRIES = 1;

export async function checkLink(host: OpenHost, base: Outcome): Promise<{ outcome: Outcome } | 'later'> {
  const url = withoutFragment(base.url);
  let head: Head | undefined;
  function screen(received: Head): string | undefined {
    head = received;
    // An error is read, so that its Retry-After is heeded.
    return isRetryableStatus(received.status) ? undefined : 'a check reads no body';
  }
  const reply = await request(host, { url, screen }, { purpose: 'guess' });
  if (!reply) return 'later';
  const { at, ms, blame, classification } = reply;
  if (head && !isRetryableStatus(head.status)) {
    const location = redirectTarget(head, url);
    const links = location ? [location] : undefined;
    return { outcome: { ...base, at, ms, disposition: 'succeeded', code: head.status, links } };
  }
  const { retryable, ...ending } = classification;
  const outcome = { ...base, at, ms, ...ending };
  const attempt = base.attempt! - Number(blame === 'ours');
  const isRetried = retryable && (blame === 'ours' || attempt <= Math.min(MOST_RETRIES, host.job.politeness.retries));
  return {
    outcome: isRetried ? { ...outcome, disposition: 'retry', attempt, retryAt: at + ms + backOff(1) } : outcome,
  };
}
