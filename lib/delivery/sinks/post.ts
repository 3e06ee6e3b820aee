/** One HTTP POST to a sink. Errors are written here, since those of `fetch` quote the URL and headers, which may be secrets. */
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../errors.ts';
import { retryAfter } from '../../fetch/headers.ts';
import { expandSecrets } from '../../job/secrets.ts';
import { formatDuration } from '../../job/units.ts';
import { BatchRefused, SinkBusy, SinkGone } from './errors.ts';

export interface Endpoint {
  /** How an error names it, at the start of a sentence. */
  label: string;
  /** The URL and the headers' values may hold `${SECRETS}`. */
  url: string;
  headers?: Record<string, string>;
  /** Changes the URL, once its secrets are filled in. */
  target?: (url: URL) => URL;
  timeout: number;
  signal: AbortSignal;
  /** The waits before a request is tried again at once. */
  retryWaits?: number[];
}

export interface Payload {
  headers: Record<string, string>;
  body: string;
}

const RETRY_WAITS = [250, 1000];
const LONGEST_RETRY_AFTER = 86_400_000;
/** These judge the body. A 401 or a 404 would meet any other body too. */
const REFUSALS = [400, 409, 413, 422];

function requestOf(endpoint: Endpoint, payload: Payload): Request {
  const url = URL.parse(expandSecrets(endpoint.url));
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`${endpoint.label}'s url is not an http(s) URL.`);
  const headers = new Headers({ 'user-agent': 'Gossamer', ...payload.headers });
  if (url.username || url.password) {
    const login = decodeURIComponent(`${url.username}:${url.password}`);
    headers.set('authorization', `Basic ${Buffer.from(login).toString('base64')}`);
    url.username = url.password = '';
  }
  for (const [name, written] of Object.entries(endpoint.headers ?? {})) {
    const value = expandSecrets(written).trim();
    if (/[^\t -~]/.test(value)) throw new Error(`${endpoint.label}'s header ${name} must be one line of ASCII.`);
    headers.set(name, value);
  }
  return new Request(endpoint.target?.(url) ?? url, {
    method: 'POST',
    headers,
    body: payload.body,
    redirect: 'manual',
  });
}

class Retryable extends Error {}

function errorOf(label: string, { status, headers }: Response): Error {
  const message = `${label} answered ${status}`;
  if (status < 400) return new Error(`${message}, a redirect, which is not followed: give its final URL.`);
  if (status === 410) return new SinkGone(`${message}, so runs send it nothing more.`);
  if (REFUSALS.includes(status)) return new BatchRefused(`${message}.`);
  if (status < 500 && status !== 408 && status !== 429) return new Error(`${message}.`);
  const lists = Object.fromEntries([...headers].map(([name, value]) => [name, [value]]));
  const wait = Math.min(retryAfter({ status, type: '', headers: lists }, Date.now()) ?? 0, LONGEST_RETRY_AFTER);
  return wait > 0
    ? new SinkBusy(`${message}, and asked for a wait of ${formatDuration(wait)}.`, wait)
    : new Retryable(`${message}.`);
}

async function attempt({ label, timeout, signal }: Endpoint, request: Request): Promise<Error | undefined> {
  const overdue = AbortSignal.timeout(timeout);
  try {
    const response = await fetch(request, { signal: AbortSignal.any([overdue, signal]) });
    await response.body?.cancel();
    return response.ok ? undefined : errorOf(label, response);
  } catch (error) {
    // Waiting as long again would hold up the caller, who will come back anyway.
    if (overdue.aborted) return new Error(`${label} did not answer in ${formatDuration(timeout)}.`);
    return new Retryable(`${label} could not be reached (${messageOf((error as Error).cause ?? error)}).`);
  }
}

export async function post(endpoint: Endpoint, payload: Payload): Promise<void> {
  for (const wait of [...(endpoint.retryWaits ?? RETRY_WAITS), undefined]) {
    const error = await attempt(endpoint, requestOf(endpoint, payload));
    if (!error) return;
    if (!(error instanceof Retryable) || wait === undefined) throw error;
    await sleep(wait, undefined, { signal: endpoint.signal });
  }
}
