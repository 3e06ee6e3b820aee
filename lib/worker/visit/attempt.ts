/** One attempt at a URL: the request, then the browser, the valves and the archive. */
import { readBody } from '../../archive/bodies.ts';
import { isDamage } from '../../archive/damage.ts';
import { type Answer, Code, isEmbed, isGuess, type Outcome } from '../../archive/outcome.ts';
import { Document } from '../../document/document.ts';
import { messageOf } from '../../errors.ts';
import { type Spool, withSpool } from '../../fetch/body/spool.ts';
import type { Head, Request, Response } from '../../fetch/exchange.ts';
import { filledIn } from '../../job/request.ts';
import { withoutFragment } from '../../scope/url.ts';
import type { OpenHost } from '../host/host.ts';
import { giveUpIfOutOfPatience } from '../host/probe.ts';
import { request } from '../host/request.ts';
import type { MemberDecision, MemberVisit } from '../login/member-visit.ts';
import type { Fetcher } from '../loop/fetcher.ts';
import { captured, captureOf, isStoredAs, notModified, type VisitResult } from './capture.ts';
import { answered, asForbidden, asTruncated, retried, retryOf, withoutPage } from './outcomes.ts';
import { hasNewPaging, validatorsOf } from './revisit.ts';
import { readSitemapIn } from './sitemap.ts';
import { readPage } from './valves.ts';
import { withVariantNotes } from './variants.ts';

/** A URL that is about to be asked for. */
export interface Wanted {
  base: Outcome;
  /** Its outcome in the run before, and the page of that which a 304 would vouch for. */
  before: Outcome | undefined;
  stored: Answer | undefined;
  asMember: MemberVisit | undefined;
  /** It has been asked for in this attempt already. */
  isFollowUp?: boolean;
}

/** `again` asks once more as a member, and `in-full` without validators. */
type Attempted = VisitResult | 'later' | 'again' | 'in-full';

/** The protocol's limit. */
const LARGEST_SITEMAP = 52_428_800;

export async function attempt(fetcher: Fetcher, host: OpenHost, wanted: Wanted): Promise<VisitResult | 'later'> {
  const result = await withSpool((spool) => fetchAndRead(fetcher, host, wanted, spool));
  if (result === 'again') return attempt(fetcher, host, { ...wanted, isFollowUp: true });
  if (result === 'in-full') return attempt(fetcher, host, { ...wanted, stored: undefined, isFollowUp: true });
  return result;
}

function requestFor({ pipeline }: Fetcher, { base, stored }: Wanted, spool: Spool): Request {
  const { url, body } = base.request
    ? filledIn(withoutFragment(base.url), base.request)
    : { url: withoutFragment(base.url) };
  const screen = (head: Head): string | undefined => pipeline.screen(withoutFragment(base.url), head);
  if (body) return { url, method: 'POST', body, headers: { 'content-type': base.request!.type! }, spool, screen };
  const headers = validatorsOf(stored);
  return base.kind ? { url, headers, spool, maxBytes: LARGEST_SITEMAP } : { url, headers, spool, screen };
}

/** A denial is not the page, so the last good one stands. */
const unlessDenied = (decision: Exclude<MemberDecision, 'accepted'>, outcome: Outcome, before?: Outcome): Attempted =>
  typeof decision === 'string'
    ? decision
    : { outcome: withoutPage(outcome, before, { disposition: 'failed', reason: decision.denied, notes: ['login'] }) };

async function fetchAndRead(fetcher: Fetcher, host: OpenHost, wanted: Wanted, spool: Spool): Promise<Attempted> {
  const { base, before, stored, isFollowUp } = wanted;
  const asked = requestFor(fetcher, wanted, spool);
  const reply = await request(host, asked, {
    purpose: isGuess(base) ? 'guess' : 'url',
    isEmbed: isEmbed(base),
    isFollowUp,
  });
  if (!reply) return 'later';
  giveUpIfOutOfPatience(host, base, reply);
  const exchange = host.redactor?.exchange(reply.exchange) ?? reply.exchange;
  const outcome = answered(base, reply, exchange);

  const asMember = isGuess(base) || exchange.kind !== 'response' ? undefined : wanted.asMember;
  const decision = (await asMember?.judgeServed(exchange as Response)) ?? 'accepted';
  if (decision !== 'accepted') return unlessDenied(decision, outcome, before);

  const retry = retryOf(outcome, reply, host.job.politeness.retries);
  if (retry) return { outcome: retry };
  const response = exchange.kind === 'response' ? exchange : exchange.partial;
  if (!response) {
    const dropped = exchange.kind === 'failure' && exchange.cause === 'screened' ? { [exchange.reason]: 1 } : undefined;
    return { outcome: withoutPage(outcome, before, { dropped }) };
  }

  const vouchedFor = asked.headers && !asked.body && response.status === 304 ? stored : undefined;
  if (vouchedFor && hasNewPaging(response, vouchedFor)) return 'in-full';
  if (vouchedFor && !(await fetcher.renderer?.wantsAgain(host, outcome, vouchedFor)))
    return notModified(host.job, outcome, before!, response);

  const whole = exchange.kind === 'response' ? outcome : asTruncated(outcome, response);
  try {
    const result = await readResponse(fetcher, host, { base: whole, before, stored: vouchedFor, asMember }, response);
    return typeof result !== 'string' && reply.cookieChanged ? { ...result, cookieChanged: true } : result;
  } catch (error) {
    if (vouchedFor && isDamage(error)) {
      // The markup that the 304 vouches for is gone, so the next visit asks for all of it.
      (await fetcher.damagedSegments()).add(vouchedFor.body.segment);
      return 'later';
    }
    const fault = { disposition: 'failed', code: Code.runtimeError, reason: messageOf(error) } as const;
    return { outcome: withoutPage(outcome, before, fault) };
  }
}

/** A 304 vouches for a page's markup, and not for what its scripts fetch. So the `stored` markup is rendered again. */
async function readResponse(fetcher: Fetcher, host: OpenHost, wanted: Wanted, response: Response): Promise<Attempted> {
  const { backend, session, renderer, job } = fetcher;
  const { base, before, stored, asMember } = wanted;
  const capture = stored ? undefined : captureOf(base, response);
  if (base.kind) return captured(fetcher, await readSitemapIn(job, { outcome: base }, response), before, capture!);

  const { head, body } = stored
    ? await readBody(backend.blobs, session.ref.job, stored.body)
    : { head: response, body: response.body };
  const served = new Document({ url: base.url, head, body, fetchedAt: base.at, run: session.ref.run });
  const rendering = renderer ? await renderer.render(host, base, served, before) : {};
  if (rendering === 'later') return rendering;
  const { rendered } = rendering;
  if (rendered?.retryReason) return { outcome: retried(base, host.clock.now(), rendered.retryReason) };
  const decision = (await asMember?.judgeRendered(response, rendered)) ?? 'accepted';
  if (decision !== 'accepted') return unlessDenied(decision, base, before);

  const isSame = !capture || isStoredAs(capture, before);
  const read = await withVariantNotes(
    fetcher,
    await readPage(fetcher, base, before, served, rendering, isSame),
    served,
    before,
  );
  if (read.outcome.disposition === 'disregarded') return { outcome: read.outcome };
  if (!capture) return notModified(job, base, before!, response, read);
  const reading = asMember?.isForbidden(response) ? { ...read, outcome: asForbidden(read.outcome) } : read;
  // Its scripts may have shown that something in it is a token.
  const redacted = rendered && host.redactor?.exchange(response);
  return captured(
    fetcher,
    await readSitemapIn(job, reading, response),
    before,
    redacted ? captureOf(base, redacted) : capture,
  );
}
