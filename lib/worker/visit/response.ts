/** A final response: through the valves, into the archive, and on to its links. */
import { readBody } from '../../archive/bodies.ts';
import { type Answer, isGuess, lastWholeOf, type Outcome, pageOf } from '../../archive/outcome.ts';
import { captureRecords, type CaptureRecords, type Revisit, spoolRecords } from '../../archive/warc.ts';
import { merged } from '../../collections.ts';
import { MAX_READ_BYTES } from '../../fetch/body/body.ts';
import { withMemory } from '../../fetch/body/budget.ts';
import type { Response } from '../../fetch/exchange.ts';
import { redirectTarget } from '../../fetch/headers.ts';
import { isSignedIn } from '../../job/needs.ts';
import { actionOf } from '../../scope/actions.ts';
import { Document, unchanged } from '../../pipeline/index.ts';
import type { Sitemap } from '../../pipeline/links/sitemap.ts';
import { isOfBody, type Note } from '../../notes.ts';
import type { Turn } from '../host/turn-state.ts';
import type { Fetcher } from '../loop/fetcher.ts';
import type { RenderedPage } from '../render/render.ts';
import { answerOf, captureOf, type UnplacedAnswer } from './capture.ts';
import { type PageReading, readPage } from './page.ts';
import { hasNews, isSound, nextInterval, pagingOf } from './revisit.ts';

/** An outcome, and what must be drafted with it. */
export interface VisitResult {
  outcome: Outcome;
  records?: CaptureRecords;
  answer?: UnplacedAnswer;
  sitemap?: Sitemap;
  cookieChanged?: boolean;
  rendered?: RenderedPage;
}

const LONGEST_HEADER = 1000;

const header = (response: Response, name: string): string | undefined =>
  response.headers[name]?.find((value) => value.length <= LONGEST_HEADER);
const revisitOf = ({ body, digest }: Answer, profile: Revisit['profile']): Revisit => ({
  of: { url: body.url, date: body.at, digest },
  profile,
});

/** A seed that is itself a sitemap or a feed is read as one. */
async function sitemapIn({ kind, path, url }: Outcome, response: Response): Promise<Sitemap | undefined> {
  const isXmlSeed =
    /^R*$/.test(path) && (/^(text|application)\/((rss|atom)\+)?xml$/.test(response.type) || url.endsWith('.xml.gz'));
  if (response.status !== 200 || (kind !== 'sitemap' && !isXmlSeed)) return undefined;
  const { readSitemap } = await import('../../pipeline/links/sitemap.ts');
  return withMemory([response.body.size], () => readSitemap(response.body.bytes(0, MAX_READ_BYTES), url));
}

/** The stored page stands, with its links and records. There is no `response` if the server was not asked. */
export function readUnchanged(fetcher: Fetcher, base: Outcome, before: Outcome, response?: Response): VisitResult {
  const page = pageOf(before)!;
  const { links, embeds, unfollowed, pageState, vanished, lostFields, novelty } = before;
  const notes = [...(base.notes ?? []), ...((before.answer && before.notes?.filter(isOfBody)) ?? [])];
  const outcome: Outcome = {
    ...base,
    links,
    embeds,
    unfollowed,
    vanished,
    lostFields,
    novelty,
    notes: notes.length > 0 ? notes : undefined,
    earlier: before.answer && before.earlier,
    pageState: response && pageState ? unchanged(pageState, base.at) : pageState,
  };
  if (!response) return { outcome, answer: { ...page, revisit: 'not-due' } };
  const revisit = revisitOf(page, 'not-modified');
  return {
    outcome,
    records: captureRecords({ url: base.url, date: base.at, response, digest: page.digest, revisit }),
    answer: {
      ...page,
      revisit: 'not-modified',
      etag: header(response, 'etag') ?? page.etag,
      checkedAt: base.at,
      interval: nextInterval(fetcher.job.revisit, page, false),
    },
  };
}

/** What a page's reading changes in its answer. */
function withReading(result: VisitResult, { outcome, title, rendered, kind }: PageReading): VisitResult {
  const answer = merged(result.answer!, {
    title,
    kind,
    extractionHash: isSound(outcome) ? result.answer!.extractionHash : '',
  });
  if (rendered?.location) answer.location = rendered.location;
  return merged(result, { outcome, answer, rendered });
}

/** A 304 vouches for a page's markup, and not for what its scripts fetch. So the stored markup is rendered again. */
export async function readUnchangedInBrowser(
  turn: Turn,
  base: Outcome,
  before: Outcome,
  response: Response,
): Promise<VisitResult | undefined> {
  const { backend, job, session } = turn.fetcher;
  const stored = pageOf(before)!;
  const { head, body } = await readBody(backend.blobs, session.ref.job, stored.body);
  const served = new Document({ url: base.url, head, body, fetchedAt: base.at, run: session.ref.run });
  const reading = await readPage(turn, base, before, served, true);
  if (!reading || reading.isDropped) return reading;
  const result = readUnchanged(turn.fetcher, base, before, response);
  const interval = nextInterval(job.revisit, stored, hasNews({ ...reading.outcome, code: 200 }, before));
  Object.assign(result.answer!, {
    interval,
    location: undefined,
    rendered: undefined,
    screenshot: undefined,
    parts: undefined,
  });
  return withReading(result, reading);
}

/** Returns `undefined` if the page must wait for a later turn. */
export async function readResponse(
  turn: Turn,
  base: Outcome,
  before: Outcome | undefined,
  response: Response,
): Promise<VisitResult | undefined> {
  const { job, session, extractionHash, member } = turn.fetcher;
  const { url, at } = base;
  const { status, body } = response;
  const served = captureOf(base, response);
  const stored = before && pageOf(before);
  const isStored = (digest: string): boolean => stored?.digest === digest && stored.status === status && status === 200;

  const page = new Document({ url, head: response, body, fetchedAt: at, run: session.ref.run });
  const reading: PageReading | undefined = base.kind
    ? { outcome: base }
    : await readPage(turn, base, before, page, isStored(served.digest));
  if (!reading || reading.isDropped) return reading;
  // Its scripts may have shown that something in it is a token.
  const redacted = reading.rendered && member?.redactor.exchange(response);
  const capture = redacted ? captureOf(base, redacted) : served;
  const same = isStored(capture.digest) ? stored : undefined;
  const lacksTokens = redacted?.notes.includes('redacted');
  if (lacksTokens) reading.outcome.notes = [...new Set<Note>([...(reading.outcome.notes ?? []), 'redacted'])];
  const sitemap = await sitemapIn(base, response);
  if (sitemap?.problem && base.kind && !(isGuess(base) && sitemap.pages.length === 0))
    reading.outcome = { ...base, reason: sitemap.problem, notes: [...(base.notes ?? []), 'bad-sitemap'] };
  // A sitemap's URLs are not kept, but for those that `check` may have to name.
  if (sitemap && base.kind && isSignedIn(job)) reading.outcome.links = sitemap.pages.filter((page) => actionOf(page));
  const { outcome } = reading;
  const result: VisitResult = {
    outcome,
    sitemap,
    records: await spoolRecords(same ? { ...capture, revisit: revisitOf(same, 'identical') } : capture),
    answer: merged(answerOf(capture), {
      body: same?.body,
      revisit: same && 'identical',
      // What is stored has neither a sitemap's URLs nor the tokens that scripts need, so these are read whole each time.
      etag: sitemap || lacksTokens ? undefined : header(response, 'etag'),
      modified: sitemap || lacksTokens ? undefined : header(response, 'last-modified'),
      paging: pagingOf(response),
      location: redirectTarget(response, url),
      interval: sitemap ? undefined : nextInterval(job.revisit, stored, hasNews(outcome, before)),
      extractionHash,
    }),
  };
  return withReading(result, reading);
}

/** A body that broke off in every attempt is stored and followed, as a browser shows it, but proves no change. */
export async function readTruncated(
  turn: Turn,
  base: Outcome,
  before: Outcome | undefined,
  partial: Response,
): Promise<VisitResult | undefined> {
  const notes = [...new Set<Note>([...partial.notes, 'truncated'])];
  const succeeded: Outcome = { ...base, disposition: 'succeeded', code: partial.status, reason: undefined, notes };
  const reading = await readResponse(turn, succeeded, before, partial);
  if (!reading) return undefined;
  reading.outcome.earlier = before && lastWholeOf(before);
  if (before?.pageState)
    Object.assign(reading.outcome, {
      pageState: before.pageState,
      changes: undefined,
      vanished: undefined,
      lostFields: undefined,
    });
  return {
    ...reading,
    answer: reading.answer && { ...reading.answer, etag: undefined, modified: undefined, interval: undefined },
  };
}
