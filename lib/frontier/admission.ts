/** Whether a URL belongs in a crawl, and its place in its host's queue. */
import type { Entry, Outcome } from '../archive/outcome.ts';
import { listOf } from '../archive/lists.ts';
import type { NextRequest } from '../pipeline/valve-types.ts';
import { patternMatcher } from '../job/pattern.ts';
import type { Job } from '../job/schema.ts';
import { createScope, nextPath, type Refusal } from '../scope/scope.ts';
import { createIdentity, hostKey, type Target, withRequest } from '../scope/url.ts';
import { viewPrecedence } from '../scope/variants.ts';
import { domainMatcher } from '../seeds/domains.ts';
import type { Roots } from '../seeds/roots.ts';

export interface Admission {
  identify(url: string): Target | undefined;
  /** The entry for a URL that nothing led to. */
  start(target: Target): Entry;
  /** The entry for a URL one hop from another. */
  step(from: Entry & Pick<Outcome, 'novelty' | 'notes'>, target: Target, hop: string): Entry;
  /** The entry for what paging, a valve or a card asks for. */
  next(from: Entry, request: NextRequest): Entry | undefined;
  refusal(entry: Entry): Refusal | undefined;
}

/** A redirect is followed before anything else, as a browser would. */
const REDIRECT_PRECEDENCE = 0;

/** Under this root lies nothing. */
export const NOWHERE = 'nowhere:';

export const rootOf = (entry: Entry): string => entry.root ?? entry.seed ?? entry.url;

const targetOf = ({ id, url, host }: Entry): Target => ({ id, url, host, origin: url.slice(0, url.indexOf('/', 8)) });

const orphaned = ({ seed }: Entry): Refusal => ({
  code: -5000,
  kind: 'excluded',
  rule: `its seed ${seed} has been removed`,
});

/** What a removed seed led to stays only if it lies under another seed. */
function underSeeds(job: Job, roots: Roots, now: number): Admission['refusal'] {
  const scope = createScope(job, (key) => roots('root', key), now);
  return (entry) => {
    const { kind, seed, path, via, after } = entry;
    if (kind) return undefined;
    if (!seed || roots('seed', seed)) return scope(targetOf(entry), { root: rootOf(entry), path, via, after });
    if (job.scope.mode === 'any') return orphaned(entry);
    return (
      scope(targetOf(entry), { root: NOWHERE, path: /^R*$/.test(path) ? 'L' : path, via, after }) && orphaned(entry)
    );
  };
}

/** A discovery job's scope is its domains, wherever its seeds lie or redirect to. */
function withinDomains(job: Job, domains: string[], roots: Roots, now: number): Admission['refusal'] {
  const scope = createScope({ ...job, scope: { ...job.scope, mode: 'any' } }, () => true, now);
  const isWanted = domainMatcher(domains);
  return (entry) => {
    const { kind, seed, path, host, via, after } = entry;
    if (kind === 'robots') return undefined;
    if (kind || path.endsWith('M')) return { code: -5000, kind: 'excluded', rule: 'a discovery job reads no sitemaps' };
    if (path !== '' && !isWanted(host))
      return { code: -5000, kind: 'excluded', rule: 'it is outside discover.domains' };
    if (seed && !roots('seed', seed) && hostKey(new URL(seed)) === host && !roots('host', host)) return orphaned(entry);
    return scope(targetOf(entry), { root: rootOf(entry), path, via, after });
  };
}

export function createAdmission(job: Job, roots: Roots, now: number): Admission {
  const rules = job.precedence.map(({ match, precedence }) => ({ matches: patternMatcher(match), precedence }));
  const precedenceOf = (url: string): number | undefined => rules.find(({ matches }) => matches(url))?.precedence;
  const identify = createIdentity(job);

  const admission: Admission = {
    identify,
    start: ({ id, url, host }) => ({ id, url, host, path: '', precedence: precedenceOf(url) }),
    step: (from, { id, url, host }, hop) => ({
      id,
      url,
      host,
      path: nextPath(from.path, hop === 'E' && from.notes?.includes('stream') ? 'V' : hop),
      via: from.url,
      seed: from.seed,
      root: from.seed ? from.root : rootOf(from),
      after: from.novelty ?? (hop === 'R' ? from.after : undefined),
      precedence:
        hop === 'R' ? REDIRECT_PRECEDENCE : (precedenceOf(url) ?? (hop === 'L' ? viewPrecedence(url) : undefined)),
    }),
    next(from, { url, hop, request, card, after }) {
      const target = identify(url);
      if (!target) return undefined;
      const entry = admission.step(from, withRequest(target, request, card), hop);
      return { ...entry, request, card, after: after ?? entry.after, list: listOf(from) };
    },
    refusal: job.discover ? withinDomains(job, job.discover.domains, roots, now) : underSeeds(job, roots, now),
  };
  return admission;
}
