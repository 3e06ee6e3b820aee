/** One polite request, and what it teaches about the host. */
import { merged } from '../../collections.ts';
import type { Request, Response } from '../../fetch/exchange.ts';
import { retryAfter } from '../../fetch/headers.ts';
import type { HostFacts } from '../../frontier/hosts.ts';
import { delayAfter, LONGEST_DELAY, rulesFor } from '../../run/politeness.ts';
import { type Classification, classify } from './classify.ts';
import { longestBackOff, noteAnswer, noteError, type Purpose } from './health.ts';
import type { Blame, OpenHost } from './host.ts';
import type { Delay, HostThrottle, Sent } from './throttle.ts';

export interface Reply extends Sent {
  classification: Classification;
  cookieChanged: boolean;
  /** Present after an error that another attempt might not meet. */
  blame: Blame | undefined;
}

interface RequestTerms {
  /** The default is `url`. */
  purpose?: Purpose;
  isEmbed?: boolean;
  /** The answer before it is of no use without it, so another turn would have to begin with that one again. */
  isFollowUp?: boolean;
  /** The host that it goes to, if that is another: robots.txt may redirect anywhere. */
  elsewhere?: string;
  /** Reads the `Crawl-delay` out of this very response. */
  crawlDelayIn?(response: Response): number | undefined;
}

/** Larger bodies are read at once, so that they do not pile up. */
const LARGEST_TO_WAIT = 256 * 1024;

export const crawlDelayOf = ({ robots }: HostFacts): number =>
  Math.max(0, ...Object.values(robots).map((state) => (state?.is === 'known' && state.crawlDelay) || 0));

/** A host that is in trouble, or has asked for a pause, gets all of it. */
export const mayFollowUp = ({ delay }: HostFacts, now: number): boolean =>
  (delay?.cause !== 'errors' && delay?.cause !== 'retry-after') || delay.until - now <= LONGEST_DELAY;

async function sendThrough(
  { job, clock, rules, facts, signals }: OpenHost,
  throttle: HostThrottle,
  request: Request,
  { purpose = 'url', isEmbed, isFollowUp, elsewhere, crawlDelayIn }: RequestTerms,
): Promise<Sent | undefined> {
  if (!(await throttle.open())) return undefined;
  facts.waits = 0;
  let delay: Delay | undefined;
  function noteSent({ exchange, at, ms }: Sent): Delay {
    const { retryable, reason } = classify(exchange);
    if (!signals.cut.aborted) {
      if (retryable) noteError(facts, purpose, request.url, exchange.kind === 'failure');
      else noteAnswer(facts, purpose, request.url);
      if (retryable) facts.lastError = reason;
    }
    const response = exchange.kind === 'response' ? exchange : undefined;
    delay = delayAfter({
      delay: (elsewhere ? rulesFor(job, elsewhere) : rules).delay,
      fetchMs: ms,
      isEmbed,
      errors: facts.errors,
      longestBackOff: longestBackOff(job.politeness, facts),
      crawlDelay: (response && crawlDelayIn?.(response)) ?? crawlDelayOf(facts),
      retryAfter: response && retryable ? retryAfter(response, at + ms) : undefined,
    });
    return delay;
  }
  const within = isFollowUp && mayFollowUp(facts, clock.now()) ? LONGEST_DELAY : undefined;
  const sent = await throttle.send(request, noteSent, within);
  delay ??= facts.delay ?? { ms: throttle.nextAt - clock.now(), cause: 'shared' };
  facts.delay = merged(delay, { until: throttle.nextAt });
  return sent;
}

async function sendElsewhere(host: OpenHost, wanted: Request, terms: RequestTerms): Promise<Sent | undefined> {
  const throttle = host.throttleOf(terms.elsewhere!);
  // Both hosts' leases may include the same group.
  await host.throttle.close();
  const sent = await sendThrough(host, throttle, wanted, terms);
  await throttle.close();
  return sent;
}

/** Returns `undefined` if the request must wait for a later turn. */
export async function request(host: OpenHost, wanted: Request, terms: RequestTerms = {}): Promise<Reply | undefined> {
  const { job, client, clock, jar, throttle } = host;
  const cookie = terms.elsewhere ? undefined : jar.header(wanted.url, clock.now());
  const asked = cookie ? { ...wanted, headers: { ...wanted.headers, cookie } } : wanted;
  const sent = await (terms.elsewhere ? sendElsewhere(host, asked, terms) : sendThrough(host, throttle, asked, terms));
  if (!sent) return undefined;
  const { exchange } = sent;
  const isSmall = exchange.kind === 'response' && exchange.body.size <= LARGEST_TO_WAIT;
  // Yielding costs CPU, and a fixed delay does not depend on the fetch time.
  if (isSmall && host.rules.delay === undefined) await client.yieldToEventLoop?.();
  host.redactor?.addExchange(wanted, exchange);
  const setCookie = exchange.kind === 'response' && !terms.elsewhere ? exchange.headers['set-cookie'] : undefined;
  // An answer to the session before must not undo a login that came meanwhile.
  const isCurrent = !job.login || cookie === jar.header(wanted.url, clock.now());
  const cookieChanged = setCookie !== undefined && isCurrent && (await jar.accept(wanted.url, setCookie, clock.now()));
  const classification = classify(exchange);
  const blame = classification.retryable ? await host.blame(sent) : undefined;
  return merged(sent, { classification, cookieChanged, blame });
}
