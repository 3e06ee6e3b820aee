import { postToGetUrl } from 'warcio/utils';
import type { Request } from '../fetch/exchange.ts';
import type { Outcome } from './outcome.ts';

/** Replay tools cut a query there too. */
const LONGEST_QUERY = 4096;

/** How replay tools find a request that is no GET. */
export function postOf({ url, method = 'GET', headers, body }: Request): Outcome['post'] {
  const request: Parameters<typeof postToGetUrl>[0] = {
    url,
    method,
    headers: new Map(Object.entries(headers ?? {})),
    postData: body,
  };
  return postToGetUrl(request, LONGEST_QUERY) ? { method, query: String(request.requestBody) } : undefined;
}
