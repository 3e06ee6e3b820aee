/** One request for a URL, and what comes of it: a retry, a failure or a response to read. */
import { type Answer, carriedFrom, Code, isGuess, type Outcome } from '../../archive/outcome.ts';
import { merged } from '../../collections.ts';
import { messageOf } from '../../errors.ts';
import { type Spool, withSpool } from '../../fetch/body/spool.ts';
import type { Head } from '../../fetch/exchange.ts';
import { withoutFragment } from '../../scope/url.ts';
import { embedHops } from '../../scope/hops.ts';
import { giveUpIfOutOfPatience } from '../host/probe.ts';
import type { MemberDecision, MemberVisit } from '../login/member.ts';
import { type Reply, request } from './request.ts';
import { type VisitResult, readResponse, readTruncated, readUnchanged, readUnchangedInBrowser } from './response.ts';
import { backOff } from './retry.ts';
import { hasNewPaging, validatorsOf } from './revisit.ts';
import type { Turn } from '../host/turn-state.ts';
import { isDamage } from '../../archive/damage.ts';

/** The protocol's limit. */
const LARGEST_SITEMAP = 52_428_800;

const asForbidden = (outcome: Outcome): Outcome => ({
  ...outcome,
  blocked: undefined,
  reason: 'the account may not read it',
  notes: [...(outcome.notes ?? []), 'login'],
});

async function read(
  turn: Turn,
  outcome: Outcome,
  before: Outcome | undefined,
  reply: Reply,
): Promise<VisitResult | undefined> {
  const { exchange, classification, blame, at, ms, delayMs } = reply;
  if (blame === 'ours' || blame === 'host') {
    // It waits a little longer than its host, so that the next attempt is another URL's.
    const retryAt = at + ms + Math.ceil(1.5 * delayMs);
    return { outcome: { ...outcome, disposition: 'retry', attempt: outcome.attempt! - 1, retryAt } };
  }
  const retries = Math.min(turn.fetcher.job.politeness.retries, isGuess(outcome) ? 1 : Infinity);
  if (classification.retryable && outcome.attempt! <= retries) {
    return { outcome: { ...outcome, disposition: 'retry', retryAt: at + ms + backOff(outcome.attempt!) } };
  }
  if (exchange.kind === 'response') return readResponse(turn, outcome, before, exchange);
  if (exchange.partial) return readTruncated(turn, outcome, before, exchange.partial);
  const dropped = exchange.cause === 'screened' ? { [exchange.reason]: 1 } : undefined;
  return { outcome: { ...outcome, ...carriedFrom(before), dropped } };
}

/** Fills in the outcome. `stored` is the page that a 304 would vouch for. No answer means a later turn. */
export async function attempt(
  turn: Turn,
  outcome: Outcome,
  before: Outcome | undefined,
  stored: Answer | undefined,
  member?: MemberVisit,
): Promise<VisitResult | undefined> {
  for (let vouched = stored; ;) {
    const result = await withSpool((spool) => fetchAndRead(turn, spool, outcome, before, vouched, member));
    if (result === 'in-full') vouched = undefined;
    if (result === 'again' || result === 'in-full') continue;
    if (result === 'later') return undefined;
    if (!('denied' in result)) return result;
    // A denial is not the page, so the last good one stands.
    return {
      outcome: { ...outcome, ...carriedFrom(before), disposition: 'failed', reason: result.denied, notes: ['login'] },
    };
  }
}

async function fetchAndRead(
  turn: Turn,
  spool: Spool,
  outcome: Outcome,
  before: Outcome | undefined,
  stored: Answer | undefined,
  member: MemberVisit | undefined,
): Promise<VisitResult | Exclude<MemberDecision, 'stands'> | 'in-full'> {
  const { fetcher } = turn;
  const { kind } = outcome;
  const url = withoutFragment(outcome.url);
  const headers = validatorsOf(stored);
  const screen = (head: Head): string | undefined => fetcher.pipeline.screen(url, head);
  const wanted = kind ? { url, headers, spool, maxBytes: LARGEST_SITEMAP } : { url, headers, spool, screen };
  const isEmbed = embedHops(outcome.path) > 0;
  const reply = await request(turn, wanted, { purpose: isGuess(outcome) ? 'guess' : 'url', isEmbed });
  if (!reply) return 'later';
  giveUpIfOutOfPatience(turn, outcome, reply);
  if (fetcher.member) reply.exchange = fetcher.member.redactor.exchange(reply.exchange);

  const { exchange, classification, at, ms, cookieChanged } = reply;
  const notes = exchange.kind === 'response' && exchange.notes.length > 0 ? exchange.notes : undefined;
  Object.assign(outcome, {
    disposition: classification.disposition,
    code: classification.code,
    reason: classification.reason,
    at,
    ms,
    notes,
  });
  const judged = member && exchange.kind === 'response' && !isGuess(outcome) ? exchange : undefined;
  const asServed = judged ? await member!.judgeServed(judged) : 'stands';
  if (asServed !== 'stands') return asServed;

  const isUnchanged = headers && exchange.kind === 'response' && exchange.status === 304;
  if (isUnchanged && hasNewPaging(exchange, stored!)) return 'in-full';
  if (isUnchanged && !(await fetcher.renderer?.wantsAgain(turn, outcome, stored!)))
    return readUnchanged(fetcher, outcome, before!, exchange);
  let result: VisitResult | undefined;
  try {
    result = await (isUnchanged
      ? readUnchangedInBrowser(turn, outcome, before!, exchange)
      : read(turn, outcome, before, reply));
  } catch (error) {
    if (isUnchanged && isDamage(error)) {
      // The markup that the 304 vouches for is gone, so the next visit asks for all of it.
      (await fetcher.damagedSegments()).add(stored!.body.segment);
      return 'later';
    }
    const fault = { disposition: 'failed', code: Code.runtimeError, reason: messageOf(error) } as const;
    return { outcome: { ...outcome, ...carriedFrom(before), ...fault } };
  }
  if (!result) return 'later';
  const asShown = judged ? await member!.judgeRendered(judged, result.rendered) : 'stands';
  if (judged && member!.isForbidden(judged)) result = { ...result, outcome: asForbidden(result.outcome) };
  return asShown === 'stands'
    ? merged(result, { cookieChanged: cookieChanged || result.rendered?.cookieChanged })
    : asShown;
}
