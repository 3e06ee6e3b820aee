import { unescape } from 'node:querystring';
import { isSignedIn } from '../job/needs.ts';
import { patternMatcher, type Matcher } from '../job/pattern.ts';
import type { Job } from '../job/schema.ts';
import { calendarTrap } from './calendars.ts';
import { depthRule, type Novelty } from './depth.ts';
import { embedHops, linkHops, streamHops, trailingRedirects } from './hops.ts';
import { createRootTest, scopeRootOf, type Root } from './roots.ts';
import { MAX_URL_LENGTH, pathTrap, queryTrap } from './traps.ts';
import { hostKey, parseWebUrl, siteOf, type Target } from './url.ts';
import { actionOf, needsAccount } from './actions.ts';

export { linkHops, nextPath } from './hops.ts';
export { rootKey } from './roots.ts';

/** How the crawl came to a URL. */
export interface Lineage {
  /** The URL that scope is measured from: the seed, or where it redirected within its site. */
  root: string;
  /** The hop path, the step to this URL included. A seed's is empty. */
  path: string;
  via?: string;
  after?: Novelty;
}

export interface Refusal {
  code: -7 | -4001 | -4002 | -5000 | -5001;
  /** Why, in plain words. */
  rule: string;
  /** An `outside` URL only lies under no seed, and an `excluded` one is not wanted. The rest may be real pages. */
  kind: 'outside' | 'excluded' | 'action' | 'hops' | 'trap' | 'too-deep';
}

export type Scope = (target: Target, lineage: Lineage) => Refusal | undefined;

type ScopedJob = Pick<Job, 'scope'> & Partial<Pick<Job, 'login' | 'fetch'>>;

export const MAX_REDIRECTS = 20;

/** A list of renditions, and a rendition's list of segments. */
const MOST_MANIFESTS = 2;
const UNIT = { prefix: 'folder', host: 'host', domain: 'domain', any: 'reach' };

/** People copy patterns from an address bar, which shows `%C3%A9` as `é`, so either spelling matches. */
export function urlMatcher(pattern: string): Matcher {
  const matches = patternMatcher(pattern);
  return (url) => matches(url) || (url.includes('%') && matches(unescape(url)));
}

/** `isRoot` knows the `rootKey` of every seed. `now`, in milliseconds, says which dates are far away. */
export function createScope(job: ScopedJob, isRoot: (key: string) => boolean, now: number): Scope {
  const { mode, maxHops, embeds, maxEmbedHops } = job.scope;
  const excludes = job.scope.exclude.map((pattern) => ({ pattern, matches: urlMatcher(pattern) }));
  const includes = job.scope.include.map(urlMatcher);
  const only = job.scope.only?.map(urlMatcher);
  const liesUnderRoot = createRootTest(mode, isRoot);
  const thisYear = new Date(now).getUTCFullYear();
  // A page's links come together and share their root.
  let latest: { url: string; root: Root } | undefined;
  const outside: Refusal = {
    code: -5000,
    rule: `it is outside the ${UNIT[mode]} of every seed (scope.mode: ${mode})`,
    kind: 'outside',
  };
  const isAnonymous = !isSignedIn(job);

  /** A stranger changes nothing by a link that needs an account, nor by one that the site lists as a page. */
  function skippedAction(url: string, { path }: Lineage): string | undefined {
    const does = job.scope.actions === 'follow' ? undefined : actionOf(url);
    if (!does || includes.some((matches) => matches(url))) return undefined;
    return isAnonymous && (path.endsWith('M') || needsAccount(url)) ? undefined : does;
  }

  function tooFar(url: string, hops: number, { path, via, after }: Lineage): string | undefined {
    if (maxHops === undefined) return path.endsWith('L') ? depthRule(url, hops, via, after) : undefined;
    return hops > maxHops ? `it is more than ${maxHops} links from a seed (scope.maxHops)` : undefined;
  }

  return (target, lineage) => {
    const { url } = target;
    const excluded = excludes.find(({ matches }) => matches(url));
    if (excluded) return { code: -5001, kind: 'excluded', rule: `it matches "${excluded.pattern}" in scope.exclude` };
    if (lineage.path === '') return undefined;
    if (url.length > MAX_URL_LENGTH)
      return { code: -7, kind: 'trap', rule: `it is longer than ${MAX_URL_LENGTH} characters` };

    const redirects = trailingRedirects(lineage.path);
    if (redirects > MAX_REDIRECTS)
      return { code: -4001, kind: 'trap', rule: `it lies past ${MAX_REDIRECTS} redirects in a row` };
    // The job itself asks for a list's next page and for a card's.
    if (redirects === lineage.path.length || 'NF'.includes(lineage.path.at(-1 - redirects)!)) return undefined;

    if (latest?.url !== lineage.root) latest = { url: lineage.root, root: scopeRootOf(lineage.root, mode) };
    const { root } = latest;
    const mark = url.indexOf('?');
    const path = url.slice(target.origin.length, mark < 0 ? undefined : mark);
    const manifests = streamHops(lineage.path);
    if (manifests > MOST_MANIFESTS)
      return { code: -4002, kind: 'trap', rule: 'its manifests lead from one to the next' };
    const embedded = embedHops(lineage.path) || Math.sign(manifests);
    if (embedded > 0) {
      if (!embeds) return { code: -5000, kind: 'excluded', rule: 'it is an embed, and scope.embeds is off' };
      if (embedded > maxEmbedHops && manifests === 0) {
        return {
          code: -4002,
          kind: 'too-deep',
          rule: `it is more than ${maxEmbedHops} embeds from a page (scope.maxEmbedHops)`,
        };
      }
    } else if (!liesUnderRoot(target, path, root, lineage.path) && !includes.some((matches) => matches(url))) {
      return outside;
    } else if (only && !only.some((matches) => matches(url))) {
      return { code: -5001, kind: 'excluded', rule: 'it matches nothing in scope.only' };
    }

    const does = skippedAction(url, lineage);
    if (does) return { code: -5000, kind: 'action', rule: `it looks like a link that ${does} (scope.actions: skip)` };

    const hops = linkHops(lineage.path);
    const far = tooFar(url, hops, lineage);
    if (far) return { code: -4001, kind: 'hops', rule: far };

    // What the site lists in a sitemap, and what the user wrote in the seed, is real however odd it looks.
    if (lineage.path.endsWith('M') || manifests > 0) return undefined;
    const ownPath = path.startsWith(root.folder) ? path.slice(root.folder.length - 1) : path;
    const search = mark < 0 ? '' : url.slice(mark);
    const trap =
      pathTrap(ownPath) ??
      (search ? queryTrap(search.slice(1)) : undefined) ??
      (embedded > 0 ? undefined : calendarTrap(url, ownPath + search, hops, thisYear));
    return trap === undefined ? undefined : { code: -5000, kind: 'trap', rule: `it looks like a trap: ${trap}` };
  };
}

/**
 * The root for the target of a redirect. Only a seed's own chain of redirects moves it, and only within the seed's
 * site; `leftSite` says that such a chain has gone elsewhere.
 */
export function rootAfterRedirect({ root, path }: Lineage, target: Target): { root: string; leftSite: boolean } {
  if (trailingRedirects(path) < path.length) return { root, leftSite: false };
  const from = parseWebUrl(root);
  const leftSite = !from || siteOf(hostKey(from)) !== siteOf(target.host);
  return { root: leftSite ? root : target.url, leftSite };
}
