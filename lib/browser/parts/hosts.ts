/** What each origin allows of a page's requests: its robots.txt, how many at a time, and when it wants a pause. */
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Exchange } from '../../fetch/exchange.ts';
import { retryAfter } from '../../fetch/headers.ts';
import { readRobotsAnswer, type Robots, robotsRequest } from '../../fetch/robots.ts';
import type { Send } from './cookie-store.ts';
import type { PartReply } from './part.ts';

export interface PartHost {
  /** Its rules, or why they could not be read. */
  robots?: Promise<Pick<Robots, 'allows' | 'crawlDelay'> | NonNullable<PartReply['missing']>>;
  limit: LimitFunction;
  /** It answered 429 or 503, and gets no request before this time. */
  pausedUntil: number;
}

export const ALLOW_ALL: Pick<Robots, 'allows' | 'crawlDelay'> = { allows: () => true };

const REQUESTS_AT_ONCE = 4;
const KNOWN_ORIGINS = 2000;
const SHORTEST_PAUSE = 1000;
const LONGEST_PAUSE = 3_600_000;

export function createPartHosts(): (origin: string) => PartHost {
  const hosts = new LRUCache<string, PartHost>({
    max: KNOWN_ORIGINS,
    memoMethod: () => ({ limit: pLimit(REQUESTS_AT_ONCE), pausedUntil: 0 }),
  });
  return (origin) => hosts.memo(origin);
}

export function noteOverload(host: PartHost, exchange: Exchange): void {
  if (exchange.kind !== 'response' || (exchange.status !== 429 && exchange.status !== 503)) return;
  const now = Date.now();
  host.pausedUntil = now + Math.min(retryAfter(exchange, now) ?? SHORTEST_PAUSE, LONGEST_PAUSE);
}

export async function readRobots(url: string, send: Send, redirects = 0): NonNullable<PartHost['robots']> {
  const exchange = await send(robotsRequest(url));
  if (exchange.kind === 'failure')
    return { cause: exchange.cause === 'private-address' ? 'refused' : 'failed', reason: exchange.reason };
  if (exchange.status === 429 || exchange.status >= 500)
    return { cause: 'failed', reason: `robots.txt is unreachable: the server answered ${exchange.status}` };
  const { robots = ALLOW_ALL, next } = readRobotsAnswer(url, exchange, redirects);
  return next ? readRobots(next, send, redirects + 1) : robots;
}
