/** How a response enters the archive: in full, or as a revisit of the stored page. */
import { type Answer, type Outcome, pageOf } from '../../archive/outcome.ts';
import type { SegmentWriter } from '../../archive/segment.ts';
import {
  type CapturedResponse,
  captureRecords,
  type CaptureRecords,
  digestOf,
  type Revisit,
  spoolRecords,
} from '../../archive/warc.ts';
import { merged } from '../../collections.ts';
import type { Response } from '../../fetch/exchange.ts';
import { redirectTarget } from '../../fetch/headers.ts';
import type { Job } from '../../job/schema.ts';
import type { Sitemap } from '../../pipeline/links/sitemap.ts';
import { unchanged } from '../../pipeline/records.ts';
import { VERSIONS } from '../../pipeline/versions.ts';
import type { RenderResult } from '../render/types.ts';
import { withNotes, withStoredFindings } from './outcomes.ts';
import { hasNews, isSound, nextInterval, pagingOf } from './revisit.ts';

/** An answer, but for the place of a body that is being stored now. */
type UnplacedAnswer = Omit<Answer, 'body'> & Partial<Pick<Answer, 'body'>>;

/** What was made of a response. */
export interface Reading extends RenderResult {
  outcome: Outcome;
  title?: string;
  sitemap?: Sitemap;
}

/** An outcome, and what must be committed with it. */
export interface VisitResult extends Reading {
  records?: CaptureRecords;
  answer?: UnplacedAnswer;
  cookieChanged?: boolean;
}

const LONGEST_HEADER = 1000;

const header = (response: Response, name: string): string | undefined =>
  response.headers[name]?.find((value) => value.length <= LONGEST_HEADER);

const revisitOf = ({ body, digest }: Answer, profile: Revisit['profile']): Revisit => ({
  of: { url: body.url, date: body.at, digest },
  profile,
});

export const captureOf = ({ url, at }: Outcome, response: Response): CapturedResponse => ({
  url,
  date: at,
  response,
  digest: digestOf(response.payload),
});

export const answerOf = ({ response: { status, type, body }, digest, date }: CapturedResponse): UnplacedAnswer => ({
  status,
  type,
  bytes: body.size,
  digest,
  checkedAt: date,
  extractionHash: '',
});

const postOf = async (url: string, type = '', body: Buffer): Promise<Outcome['post']> =>
  (await import('../../archive/post.ts')).postOf({ url, method: 'POST', headers: { 'content-type': type }, body });

export function isStoredAs({ digest, response }: CapturedResponse, before: Outcome | undefined): boolean {
  const stored = before && pageOf(before);
  return stored?.digest === digest && stored.status === 200 && response.status === 200;
}

export async function captured(
  { job, extractionHash }: { job: Job; extractionHash: string },
  reading: Reading,
  before: Outcome | undefined,
  capture: CapturedResponse,
): Promise<VisitResult> {
  const { title, kind, rendered, sitemap } = reading;
  const { response, url } = capture;
  const stored = before && pageOf(before);
  const same = isStoredAs(capture, before) ? stored : undefined;
  const lacksTokens = rendered && response.notes.includes('redacted');
  const noted = lacksTokens ? withNotes(reading.outcome, 'redacted') : reading.outcome;
  const outcome = response.requestBody
    ? { ...noted, post: await postOf(url, noted.request?.type, response.requestBody) }
    : noted;
  // The archive has neither a sitemap's URLs nor the rest of a cut body, so these are asked for in full each time.
  const isWhole = !sitemap && !outcome.notes?.includes('truncated');
  return merged(reading, {
    outcome,
    records: await spoolRecords(same ? { ...capture, revisit: revisitOf(same, 'identical') } : capture),
    answer: merged(answerOf(capture), {
      body: same?.body,
      revisit: same && 'identical',
      etag: isWhole && !lacksTokens ? header(response, 'etag') : undefined,
      modified: isWhole && !lacksTokens ? header(response, 'last-modified') : undefined,
      paging: pagingOf(response),
      location: rendered?.location ?? redirectTarget(response, url),
      interval: isWhole ? nextInterval(job.revisit, stored, hasNews(outcome, before)) : undefined,
      extractionHash: isSound(outcome) ? extractionHash : '',
      title,
      kind,
      versions: VERSIONS,
    }),
  });
}

/** The server was not asked. */
export const notDue = (base: Outcome, before: Outcome): VisitResult => ({
  outcome: withStoredFindings(withNotes(base, 'not-due'), before),
  answer: { ...pageOf(before)!, revisit: 'not-due' },
});

/** The server answered 304. There is a `reading` if the stored markup was rendered again. */
export function notModified(
  job: Job,
  base: Outcome,
  before: Outcome,
  response: Response,
  reading?: Reading,
): VisitResult {
  const page = pageOf(before)!;
  const revisit = revisitOf(page, 'not-modified');
  const records = captureRecords({ url: base.url, date: base.at, response, digest: page.digest, revisit });
  const isNews = reading !== undefined && hasNews({ ...reading.outcome, code: 200 }, before);
  const answer = merged(page, {
    revisit: 'not-modified',
    etag: header(response, 'etag') ?? page.etag,
    checkedAt: base.at,
    interval: nextInterval(job.revisit, page, isNews),
    versions: VERSIONS,
  });
  if (!reading) {
    const pageState = before.pageState && unchanged(before.pageState, base.at);
    return { outcome: merged(withStoredFindings(base, before), { pageState }), records, answer };
  }
  const { outcome, title, kind, rendered } = reading;
  const extractionHash = isSound(outcome) ? page.extractionHash : '';
  const unrendered = { rendered: undefined, screenshot: undefined, parts: undefined };
  return {
    ...reading,
    records,
    answer: { ...answer, ...unrendered, title, kind, location: rendered?.location, extractionHash },
  };
}

/** Adds the records to the segment. Returns the outcome with their place and its answer. */
export function withCapture(segment: SegmentWriter, { outcome, records, answer }: VisitResult): Outcome {
  const record = records && segment.addRecords(records);
  if (!answer) return outcome;
  const body = answer.body ?? merged(record!, { url: outcome.url, at: outcome.at });
  return merged(outcome, { record, answer: merged(answer, { body }) });
}
