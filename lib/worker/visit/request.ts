/** One polite request in a turn, and what it teaches about the host. */
import { merged } from '../../collections.ts';
import type { Request, Response } from '../../fetch/exchange.ts';
import { retryAfter } from '../../fetch/headers.ts';
import { longestBackOff, noteAnswer, noteError, type Purpose } from '../host/health.ts';
import { type Blame, blameError } from '../host/outage.ts';
import { createThrottle, type HostThrottle, type Delay, type Sent } from '../host/throttle.ts';
import type { HostFacts } from '../../frontier/hosts.ts';
import { delayAfter, rulesFor } from '../../run/politeness.ts';
import { classify, type Classification } from './retry.ts';
import type { Turn } from '../host/turn-state.ts';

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
  /** The host that it goes to, if that is not the turn's: robots.txt may redirect anywhere. */
  host?: string;
  /** Reads the `Crawl-delay` out of this very response. */
  crawlDelayIn?(response: Response): number | undefined;
}

const LONGEST_WAIT_FOR_LEASE = 15_000;
/** Larger bodies are read at once, so that they do not pile up. */
const LARGEST_TO_WAIT = 256 * 1024;

export const crawlDelayOf = ({ robots }: HostFacts): number =>
  Math.max(0, ...Object.values(robots).map((state) => (state?.is === 'known' && state.crawlDelay) || 0));

/** The turn that is next in line comes back soon. The others come back ever later, and not all at once. */
export function waitForLease({ fetcher, facts }: Turn, nextInLine: boolean): void {
  const { clock, pace } = fetcher.backend;
  const soon = Math.max(250, pace.poll);
  const later = Math.min(soon * 2 ** facts.waits++, LONGEST_WAIT_FOR_LEASE) * (0.5 + clock.random() / 2);
  const ms = Math.ceil(nextInLine ? soon : later);
  facts.delay = { ms, cause: 'shared', until: clock.now() + ms };
}

async function sendThrough(
  turn: Turn,
  throttle: HostThrottle,
  request: Request,
  options: RequestTerms,
): Promise<Sent | undefined> {
  const { fetcher, facts } = turn;
  const { purpose = 'url' } = options;
  const opening = await throttle.open();
  if (opening !== 'open') return void waitForLease(turn, opening === 'next-in-line');
  facts.waits = 0;
  let delay: Delay | undefined;
  const sent = await throttle.send(request, ({ exchange, at, ms }) => {
    const { retryable, reason } = classify(exchange);
    if (!turn.signals.cut.aborted) {
      if (retryable) noteError(facts, purpose, request.url, exchange.kind === 'failure');
      else noteAnswer(facts, purpose, request.url);
      if (retryable) facts.lastError = reason;
    }
    const response = exchange.kind === 'response' ? exchange : undefined;
    delay = delayAfter({
      delay: options.host ? rulesFor(fetcher.job, options.host).delay : turn.rules.delay,
      fetchMs: ms,
      isEmbed: options.isEmbed,
      errors: facts.errors,
      longestBackOff: longestBackOff(fetcher.job.politeness, facts),
      crawlDelay: (response && options.crawlDelayIn?.(response)) ?? crawlDelayOf(facts),
      retryAfter: response && retryable ? retryAfter(response, at + ms) : undefined,
    });
    return delay;
  });
  delay ??= facts.delay ?? { ms: throttle.nextAt - fetcher.backend.clock.now(), cause: 'shared' };
  facts.delay = merged(delay, { until: throttle.nextAt });
  return sent;
}

/** Returns `undefined` if the request must wait for a later turn. */
export async function request(turn: Turn, wanted: Request, options: RequestTerms = {}): Promise<Reply | undefined> {
  const { fetcher, jar } = turn;
  const { clock } = fetcher.backend;
  const cookie = options.host ? undefined : jar.header(wanted.url, clock.now());
  let sent: Sent | undefined;
  if (options.host) {
    const usualDelay = delayAfter({ delay: rulesFor(fetcher.job, options.host).delay, fetchMs: 0, errors: 0 }).ms;
    const throttle = createThrottle(fetcher, options.host, turn.claimant, usualDelay, turn.signals);
    // Both hosts' leases may include the same group.
    await turn.throttle.close();
    sent = await sendThrough(turn, throttle, wanted, options);
    await throttle.close();
  } else {
    sent = await sendThrough(
      turn,
      turn.throttle,
      cookie ? { ...wanted, headers: { ...wanted.headers, cookie } } : wanted,
      options,
    );
  }
  if (!sent) return undefined;
  const { exchange } = sent;
  fetcher.member?.redactor.addExchange(wanted, exchange);
  const isSmall = exchange.kind === 'response' && exchange.body.size <= LARGEST_TO_WAIT;
  // Yielding costs CPU, and a fixed delay does not depend on the fetch time.
  if (isSmall && turn.rules.delay === undefined) await fetcher.client.yieldToEventLoop?.();
  const setCookie = exchange.kind === 'response' && !options.host ? exchange.headers['set-cookie'] : undefined;
  // An answer to the session before must not undo a login that came meanwhile.
  const isCurrent = !fetcher.job.login || cookie === jar.header(wanted.url, clock.now());
  const cookieChanged = setCookie !== undefined && isCurrent && (await jar.accept(wanted.url, setCookie, clock.now()));
  const classification = classify(exchange);
  const blame = classification.retryable ? await blameError(turn, sent) : undefined;
  return merged(sent, { classification, cookieChanged, blame });
}
