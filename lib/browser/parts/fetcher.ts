/** Fetches what pages ask for, under the job's rules. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Exchange, Head, Request } from '../../fetch/exchange.ts';
import { failure } from '../../fetch/fault.ts';
import type { Robots } from '../../fetch/robots.ts';
import type { Job } from '../../job/schema.ts';
import { createPartCache, isShareable } from './cache.ts';
import { type CookieStore, type Send, withCookies } from './cookie-store.ts';
import { createPartHosts, noteOverload, type PartHost, readRobots } from './hosts.ts';
import { type FetchPart, isData, type PartReply, type PartRequest, refused } from './part.ts';
import { createPolicy } from './policy.ts';

/** What one page's parts are fetched with. */
export interface PageNetwork {
  send: Send;
  cookies: CookieStore;
  /** The rules of an origin, if the caller has read them already. */
  robotsOf?(origin: string): Pick<Robots, 'allows' | 'crawlDelay'> | undefined;
}

export const MOST_REQUESTS = 500;
export const MOST_BYTES = 100_000_000;
/** A part is held in memory, and reaches the browser in one message. */
const LARGEST_PART = 50_000_000;
/** A page waits out a short pause of its host, and does without the part in a longer one. */
const LONGEST_WAIT = 3000;
const ROBOTS_RETRIED_AFTER = 5000;

const screen = ({ type }: Head): string | undefined =>
  type === 'text/event-stream' ? 'it is an event stream, which has no end' : undefined;
const limited = (reason: string): PartReply => ({ missing: { cause: 'limit', reason } });

export function replyOf(request: PartRequest, exchange: Exchange): PartReply {
  const isCode = request.type === 'script' || (isData(request.type) && request.isFirstParty);
  const essential = isCode ? { essential: true as const } : {};
  if (exchange.kind === 'failure') {
    const { cause, reason } = exchange;
    if (cause === 'private-address' || cause === 'screened') return refused(reason);
    return cause === 'too-large' ? limited(reason) : { missing: { cause: 'failed', reason, ...essential } };
  }
  const { status, headers, body } = exchange;
  const served = { status, headers, body: body.bytes(), isShared: isShareable(request, exchange) };
  if (status < 400) return { served };
  const mayPass = status === 429 || status >= 500;
  const isGone = (status === 404 || status === 410) && isData(request.type) && request.isFirstParty;
  return {
    served,
    missing: {
      cause: 'failed',
      reason: `the server answered ${status}`,
      status,
      ...(mayPass && essential),
      ...(isGone && { isGone }),
    },
  };
}

/** Returns a function that gives the `FetchPart` of one page. All pages share the cache and each host's limit. */
export function createPartFetcher(job: Pick<Job, 'scope' | 'fetch'>): (network: PageNetwork) => FetchPart {
  const refusalOf = createPolicy(job);
  const maxBytes = Math.min(job.fetch.maxSize, LARGEST_PART);
  const cache = createPartCache();
  const hostOf = createPartHosts();

  return ({ send, cookies, robotsOf }) => {
    const asked = new Set<string>();
    let requests = 0;
    let bytes = 0;

    async function checkRobots(request: PartRequest, origin: string, host: PartHost): Promise<PartReply | undefined> {
      const read = async (): NonNullable<PartHost['robots']> => {
        const robots = await readRobots(`${origin}/robots.txt`, send);
        if ('cause' in robots) setTimeout(() => (host.robots = undefined), ROBOTS_RETRIED_AFTER).unref();
        return robots;
      };
      const robots = robotsOf?.(origin) ?? (await (host.robots ??= read()));
      if ('cause' in robots)
        return robots.cause === 'failed'
          ? replyOf(request, failure('cannot-connect', robots.reason))
          : { missing: robots };
      if (robots.crawlDelay) host.limit.concurrency = 1;
      return robots.allows(request.url) ? undefined : refused('robots.txt forbids it');
    }

    async function sendInTurn(request: PartRequest, host: PartHost): Promise<Exchange> {
      const { url, method, headers, body, signal } = request;
      const pause = host.pausedUntil - Date.now();
      if (pause > LONGEST_WAIT) return failure('cannot-connect', 'its host has asked for a pause');
      if (pause > 0) await sleep(pause);
      if (signal.aborted) return failure('aborted', 'the page was done before it was asked for');
      if (bytes >= MOST_BYTES) return failure('too-large', "the page's parts are larger than 100 MB in all");
      const wanted: Request = { url, method, headers, body, signal, screen, maxBytes };
      const exchange = await (request.isFirstParty ? withCookies(send, cookies) : send)(wanted);
      if (exchange.kind === 'response') bytes += exchange.body.size;
      noteOverload(host, exchange);
      return exchange;
    }

    async function fetchAllowed(request: PartRequest, host: PartHost): Promise<PartReply> {
      const fetch = (): Promise<Exchange> => {
        if (++requests > MOST_REQUESTS)
          return Promise.resolve(failure('too-large', `the page made more than ${MOST_REQUESTS} requests`));
        return host.limit(sendInTurn, request, host);
      };
      // A page that asks for the same data twice expects news.
      const expectsNews = request.isFresh ?? (isData(request.type) && asked.has(request.url));
      asked.add(request.url);
      if (request.method !== 'GET' || expectsNews || request.mayAct) return replyOf(request, await fetch());
      const cookie = request.isFirstParty ? await cookies.header(request.url) : request.headers.cookie;
      const { exchange, isCached } = await cache.get(
        { ...request, headers: { ...request.headers, cookie: cookie ?? '' } },
        fetch,
      );
      const head =
        exchange.kind === 'response' && isCached ? { headers: { ...exchange.headers, 'set-cookie': undefined } } : {};
      return replyOf(request, { ...exchange, ...head });
    }

    return async (request) => {
      const refusal = refusalOf(request);
      if (refusal) return refused(refusal);
      const { origin } = new URL(request.url);
      const host = hostOf(origin);
      return (await checkRobots(request, origin, host)) ?? fetchAllowed(request, host);
    };
  };
}
