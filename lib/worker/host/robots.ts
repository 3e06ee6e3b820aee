/** robots.txt is every URL's prerequisite, and so also the test of whether a host is alive. */
import { Code, type FinalDisposition, type Entry } from '../../archive/outcome.ts';
import { readBody } from '../../archive/bodies.ts';
import type { Response } from '../../fetch/exchange.ts';
import { redirectTarget } from '../../fetch/headers.ts';
import { MAX_ROBOTS_BYTES, parseRobots, type Robots } from '../../fetch/robots.ts';
import { nextPath } from '../../scope/scope.ts';
import type { RobotsState } from '../../frontier/hosts.ts';
import { type Reply, request } from '../visit/request.ts';
import { hasServed, needsRobotsProbe } from './health.ts';
import { draftFetch } from './side-fetch.ts';
import type { Turn } from './turn-state.ts';
import { unlessDamaged } from '../../archive/damage.ts';

export type RobotsDecision = 'allowed' | 'later' | { disposition: FinalDisposition; code: number; reason: string };

type RobotsWanted = Extract<RobotsState, { is: 'wanted' }>;

const TRUSTED_FOR = 86_400_000;
export const GIVEN_UP_FOR = 600_000;
const MOST_REDIRECTS = 5;
/** The job's own limit is for pages. One byte more than is parsed shows that the last line was cut. */
const READ_BYTES = MAX_ROBOTS_BYTES + 1;

export const schemeOf = ({ url }: Entry): string => (url.startsWith('https:') ? 'https' : 'http');
const isFile = (response: Response): boolean => response.status >= 200 && response.status < 300;

function afterFailure(turn: Turn, state: RobotsWanted, { classification, blame, at, ms }: Reply): RobotsState {
  const { facts, fetcher } = turn;
  const failures = state.failures + Number(blame !== 'ours');
  const isWaitedFor = blame === 'ours' || (hasServed(facts) && blame !== 'out-of-patience');
  if (blame && (isWaitedFor || failures <= fetcher.job.politeness.retries))
    return { is: 'wanted', redirects: 0, failures };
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
async function ask(turn: Turn, page: Entry, scheme: string, state: RobotsWanted): Promise<RobotsState | undefined> {
  const { admission } = turn.fetcher;
  const target = admission.identify(state.url ?? new URL('/robots.txt', page.url).href)!;
  let robots: Robots | undefined;
  const reply = await request(
    turn,
    { url: target.url, maxBytes: READ_BYTES, keepStart: true },
    {
      purpose: 'robots',
      host: target.host === turn.host ? undefined : target.host,
      crawlDelayIn: (response) =>
        isFile(response) ? ((robots = parseRobots(response.body.bytes())).crawlDelay ?? 0) : undefined,
    },
  );
  if (!reply) return undefined;

  const { exchange, classification, at } = reply;
  const path = nextPath(page.path, 'P');
  const entry: Entry = {
    ...admission.step(page, target, 'P'),
    path: path + 'R'.repeat(state.redirects),
    kind: 'robots',
  };
  if (exchange.kind === 'failure' || classification.retryable) {
    const next = afterFailure(turn, state, reply);
    draftFetch(turn, entry, reply, next.is !== 'wanted');
    return next;
  }
  const { record } = draftFetch(turn, entry, reply, true);
  const location = admission.identify(redirectTarget(exchange, target.url) ?? '');
  if (location && state.redirects < MOST_REDIRECTS)
    return { ...state, url: location.url, redirects: state.redirects + 1 };
  if (!robots) return { is: 'known', until: at + TRUSTED_FOR };

  turn.robots.set(scheme, robots);
  const isNeeded = !robots.empty || robots.sitemaps.length > 0;
  return {
    is: 'known',
    until: at + TRUSTED_FOR,
    rules: isNeeded ? record : undefined,
    crawlDelay: robots.crawlDelay,
  };
}

/** Whether a URL may be fetched. It fetches robots.txt first where that is not known. */
export async function checkRobots(turn: Turn, page: Entry): Promise<RobotsDecision> {
  const { facts, fetcher } = turn;
  const { clock, blobs } = fetcher.backend;
  const scheme = schemeOf(page);
  let state = facts.robots[scheme];
  const isDoubted = state?.is === 'known' && needsRobotsProbe(facts);
  if (!state || isDoubted || (state.is !== 'wanted' && state.until <= clock.now())) {
    state = { is: 'wanted', redirects: 0, failures: 0 };
  }
  while (state.is === 'wanted') {
    const next: RobotsState | undefined = await ask(turn, page, scheme, state);
    if (!next) return 'later';
    facts.robots[scheme] = state = next;
  }
  if (state.is === 'unreachable') {
    return {
      disposition: state.code === Code.outOfScope ? 'disregarded' : 'failed',
      code: state.code,
      reason: state.reason,
    };
  }
  if (!state.rules) return 'allowed';
  if (!turn.robots.has(scheme)) {
    const stored = await unlessDamaged(readBody(blobs, fetcher.session.ref.job, state.rules, { maxBytes: READ_BYTES }));
    if (!stored) {
      facts.robots[scheme] = undefined;
      return checkRobots(turn, page);
    }
    turn.robots.set(scheme, parseRobots(stored.body.bytes()));
  }
  const allowed = turn.robots.get(scheme)!.allows(page.url);
  return allowed
    ? 'allowed'
    : { disposition: 'disregarded', code: Code.forbiddenByRobots, reason: 'robots.txt forbids it' };
}
