import { LRUCache } from 'lru-cache';
import { hash } from 'node:crypto';
import { getDomain } from 'tldts';
import { usesBrowser } from '../job/needs.ts';
import type { Job } from '../job/schema.ts';
import { createCanonicalForm, withoutRootDot } from './canonical.ts';

export interface Target {
  /** What is sent: absolute, with no user name or password. Its fragment is a route, where a browser is used, and is not sent. */
  url: string;
  /** What is deduped on: 22 base64url characters of the canonical form's SHA-256. */
  id: string;
  /** The queue key. */
  host: string;
  origin: string;
}

const CACHED_BYTES = 6_000_000;
const TARGET_BYTES = 250;

const MAX_HOST_LENGTH = 255;
const WRITTEN_HOST = /^[\0- ]*(?:[a-z][a-z\d+.-]*:|[/\\]{2})[/\\]*(?:[^/\\?#]*@)?([^/\\?#]*)/i;

/** DNS has no such name, and the parser would take quadratic time to spell it in Punycode. */
const hasOverlongHost = (text: string): boolean =>
  text.length > MAX_HOST_LENGTH &&
  (WRITTEN_HOST.exec(text.replace(/[\t\n\r]/g, ''))?.[1]?.length ?? 0) > MAX_HOST_LENGTH;

/** Parses an HTTP or HTTPS URL, and drops the parts that are never sent in a request line. */
export function parseWebUrl(text: string, base?: string): URL | undefined {
  if (hasOverlongHost(text)) return undefined;
  let url: URL;
  try {
    url = new URL(text, base);
  } catch {
    return undefined;
  }
  if (url.protocol !== 'https:' && url.protocol !== 'http:') return undefined;
  if (url.href.includes('#')) url.hash = '';
  if (url.username || url.password) url.username = url.password = '';
  return url;
}

export const withoutFragment = (url: string): string => url.split('#', 1)[0]!;

/** The fragment of a reference, if it names a page of an app as `#/about` and `#!about` do. `#/` is the app's own URL. */
export const routeOf = (reference: string): string =>
  /^[^#]*(#(?:!\/?|\/)[^/#][^#]*)/.exec(reference)?.[1]?.trim() ?? '';

/** The host name, with `#port` where the port is not the scheme's own. */
export const hostKey = ({ hostname, port }: URL): string => withoutRootDot(hostname) + (port && `#${port}`);

/** The registrable domain of a queue key, or its bare host name where it has none. */
export function siteOf(host: string): string {
  const hostname = host.split('#', 1)[0] ?? host;
  if (hostname.startsWith('[')) return hostname;
  return getDomain(hostname, { allowPrivateDomains: true, extractHostname: false }) ?? hostname;
}

export const siteOfUrl = (url: string): string => siteOf(hostKey(new URL(url)));

/** What of a job decides which URLs are one page. */
export type IdentitySettings = Pick<Job, 'render'> & { scope: Pick<Job['scope'], 'ignoreParameters'> };

export const identifiesAlike = (a: IdentitySettings, b: IdentitySettings): boolean =>
  usesBrowser(a) === usesBrowser(b) && a.scope.ignoreParameters.join('&') === b.scope.ignoreParameters.join('&');

/** Requests to one URL differ by their bodies, and by the card that each is made for. */
export function withRequest(target: Target, request?: { body?: string }, card?: { id: string }): Target {
  if (request?.body === undefined && !card) return target;
  return {
    ...target,
    id: hash('sha256', JSON.stringify([target.id, request?.body, card?.id]), 'base64url').slice(0, 22),
  };
}

/** Targets are shared between callers, who must not change them. */
export function createIdentity(job: IdentitySettings): (url: string) => Target | undefined {
  const canonicalForm = createCanonicalForm(job.scope.ignoreParameters);
  const keepsRoutes = usesBrowser(job);
  const targets = new LRUCache<string, Target>({
    maxSize: CACHED_BYTES,
    sizeCalculation: (_, url) => TARGET_BYTES + url.length,
  });
  return (text) => {
    const known = targets.get(text);
    if (known) return known;
    const url = parseWebUrl(text);
    if (!url) return undefined;
    if (keepsRoutes) url.hash = routeOf(text);
    const id = hash('sha256', canonicalForm(url) + url.hash, 'base64url').slice(0, 22);
    const target = { url: url.href, id, host: hostKey(url), origin: url.origin };
    // The caller's string may be a slice that keeps a whole file alive, so the parser's own is the key.
    targets.set(target.url, target);
    return target;
  };
}
