/** An error as an HTTP answer. None is a 502, which the Firecrawl SDK would send again. */
import { codeOf, GossamerError, messageOf } from '../errors.ts';
import { PageFault, type PageFaultKind } from '../operations/scrape/fault.ts';

type Refusal = [status: number, code: string];

const BY_CODE: Record<string, Refusal> = {
  USAGE: [400, 'BAD_REQUEST'],
  BAD_JOB: [400, 'BAD_REQUEST'],
  BAD_FILE: [400, 'BAD_REQUEST'],
  NOT_FOUND: [404, 'NOT_FOUND'],
  WRONG_STATE: [409, 'WRONG_STATE'],
  BUSY: [429, 'BUSY'],
};

const BY_KIND: Record<PageFaultKind, Refusal> = {
  robots: [403, 'ROBOTS_DISALLOWED'],
  private: [403, 'PRIVATE_ADDRESS'],
  timeout: [408, 'SCRAPE_TIMEOUT'],
  failed: [424, 'SCRAPE_FAILED'],
  busy: [429, 'HOST_BUSY'],
};

export const refusal = (status: number, code: string, error: string, headers?: Record<string, string>): Response =>
  Response.json({ success: false, code, error }, { status, headers });

export function refusalOf(error: unknown): Response {
  const fault = error instanceof PageFault ? error : undefined;
  const known = fault ? BY_KIND[fault.kind] : error instanceof GossamerError ? BY_CODE[codeOf(error)] : undefined;
  const [status, code] = known ?? [500, 'INTERNAL_ERROR'];
  const seconds = Math.max(1, Math.ceil((fault?.retryAfter ?? 0) / 1000));
  return refusal(status, code, messageOf(error), status === 429 ? { 'retry-after': String(seconds) } : undefined);
}
