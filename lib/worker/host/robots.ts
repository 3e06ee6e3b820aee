/** robots.txt is every URL's prerequisite, and so also the test of whether a host is alive. */
import { Code, type Entry, type FinalDisposition } from '../../archive/outcome.ts';
import { parseRobots, readRobotsAnswer, robotsRequest } from '../../fetch/robots.ts';
import type { RobotsState } from '../../frontier/hosts.ts';
import { hostKey, parseWebUrl } from '../../scope/url.ts';
import { hasServed, needsRobotsProbe } from './health.ts';
import type { OpenHost } from './host.ts';
import { type Reply, request } from './request.ts';

export type RobotsDecision = 'allowed' | 'later' | { disposition: FinalDisposition; code: number; reason: string };

type RobotsWanted = Extract<RobotsState, { is: 'wanted' }>;

const TRUSTED_FOR = 86_400_000;
export const GIVEN_UP_FOR = 600_000;

export const schemeOf = ({ url }: Entry): string => (url.startsWith('https:') ? 'https' : 'http');

function afterFailure(
  { facts, job }: OpenHost,
  state: RobotsWanted,
  { classification, blame, at, ms }: Reply,
): RobotsState {
  const failures = state.failures + Number(blame !== 'ours');
  const isWaitedFor = blame === 'ours' || (hasServed(facts) && blame !== 'out-of-patience');
  if (blame && (isWaitedFor || failures <= job.politeness.retries)) return { is: 'wanted', redirects: 0, failures };
  const isOfHost =
    !state.url && [Code.noSuchHost, Code.cannotConnect, Code.outOfScope].some((code) => code === classification.code);
  const reason = isOfHost ? classification.reason! : `robots.txt is unreachable: ${classification.reason}`;
  return {
    is: 'unreachable',
    until: at + ms + GIVEN_UP_FOR,
    code: isOfHost ? classification.code : Code.robotsUnreachable,
    reason,
  };
}

/** Makes one request towards a host's rules. Returns `undefined` if it must wait for a later turn. */
async function ask(host: OpenHost, page: Entry, state: RobotsWanted): Promise<RobotsState | undefined> {
  const url = new URL(state.url ?? '/robots.txt', page.url);
  let answer: ReturnType<typeof readRobotsAnswer> = {};
  const reply = await request(host, robotsRequest(url.href), {
    purpose: 'robots',
    elsewhere: hostKey(url) === host.name ? undefined : hostKey(url),
    crawlDelayIn(response) {
      answer = readRobotsAnswer(url.href, response, state.redirects);
      return answer.robots && (answer.robots.crawlDelay ?? 0);
    },
  });
  if (!reply) return undefined;

  const hasFailed = reply.exchange.kind === 'failure' || reply.classification.retryable;
  const failure = hasFailed ? afterFailure(host, state, reply) : undefined;
  const record = host.archive?.addRobots(page, url.href, state.redirects, reply, failure?.is !== 'wanted');
  if (failure) return failure;
  const { robots, next } = answer;
  const location = parseWebUrl(next ?? '');
  if (location) return { ...state, url: location.href, redirects: state.redirects + 1 };

  if (robots) host.robots.set(schemeOf(page), robots);
  else host.robots.delete(schemeOf(page));
  const isNeeded = robots && (!robots.empty || robots.sitemaps.length > 0);
  return {
    is: 'known',
    until: reply.at + TRUSTED_FOR,
    rules: isNeeded ? record : undefined,
    crawlDelay: robots?.crawlDelay,
  };
}

/** Whether a URL may be fetched. It fetches robots.txt first where that is not known. */
export async function checkRobots(host: OpenHost, page: Entry): Promise<RobotsDecision> {
  const { facts, clock, robots, archive } = host;
  const scheme = schemeOf(page);
  let state = facts.robots[scheme];
  const isDoubted = state?.is === 'known' && needsRobotsProbe(facts);
  if (!state || isDoubted || (state.is !== 'wanted' && state.until <= clock.now())) {
    state = { is: 'wanted', redirects: 0, failures: 0 };
  }
  while (state.is === 'wanted') {
    const next: RobotsState | undefined = await ask(host, page, state);
    if (!next) return 'later';
    facts.robots[scheme] = state = next;
  }
  if (state.is === 'unreachable') {
    const { code, reason } = state;
    return { disposition: code === Code.outOfScope ? 'disregarded' : 'failed', code, reason };
  }
  if (state.rules && !robots.has(scheme)) {
    const stored = await archive?.readRobots(state.rules);
    if (!stored) {
      facts.robots[scheme] = undefined;
      return checkRobots(host, page);
    }
    robots.set(scheme, parseRobots(stored));
  }
  return robots.get(scheme)?.allows(page.url) === false
    ? { disposition: 'disregarded', code: Code.forbiddenByRobots, reason: 'robots.txt forbids it' }
    : 'allowed';
}
