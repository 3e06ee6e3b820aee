/** Keeps count of what a host's variants bring, and leaves out those of a family that has ceased to bring anything. */
import { hash } from 'node:crypto';
import { Code, type Entry, type Outcome, pageOf } from '../../archive/outcome.ts';
import type { Document } from '../../document/document.ts';
import type { HostFacts } from '../../frontier/hosts.ts';
import type { Job } from '../../job/schema.ts';
import { urlMatcher } from '../../scope/scope.ts';
import { isExhausted, STALENESS, type Variant, variantOf, yieldAfter } from '../../scope/variants.ts';
import type { Reading, VisitResult } from './capture.ts';
import type { Scheduler } from './discovery.ts';
import { type Ending, withNotes } from './outcomes.ts';

/** A host's facts are written with its commits, so they must stay small. */
const MOST_FAMILIES = 300;

const LEFT_OUT: Ending = {
  disposition: 'disregarded',
  code: Code.blockedByProcessor,
  reason: 'the last URLs like it brought no new page and no new text',
  notes: ['stale-variant'],
};

const keyOf = ({ family }: Variant): string => hash('sha1', family, 'base64url').slice(0, 6);

/** What a seed, a sitemap, paging or a valve asks for is wanted for itself. */
const variantIn = ({ url, via, path, kind, list }: Entry): Variant | undefined =>
  path.endsWith('L') && !kind && !list ? variantOf(url, via) : undefined;

/** A page that an earlier run has stored is always visited again. */
export function unlessStale(
  job: Job,
  { variants }: HostFacts,
  entry: Entry,
  before: Outcome | undefined,
): Ending | undefined {
  const variant = variants && variantIn(entry);
  if (!variant || !isExhausted(variants[keyOf(variant)]) || (before && pageOf(before))) return undefined;
  return job.scope.include.some((pattern) => urlMatcher(pattern)(entry.url)) ? undefined : LEFT_OUT;
}

export async function withVariantNotes(
  scheduler: Scheduler,
  reading: Reading,
  served: Document,
  before: Outcome | undefined,
): Promise<Reading> {
  const { outcome, rendered } = reading;
  const variant = variantIn(outcome);
  if (!variant) return reading;
  const { staleNotes } = await import('./variant-news.ts');
  return {
    ...reading,
    outcome: withNotes(outcome, ...staleNotes(scheduler, variant, rendered?.document ?? served, outcome, before)),
  };
}

/** A facet that redirects or is missing says nothing of the next one. */
function stalenessOf({ kind }: Variant, { outcome: { notes = [] }, answer }: VisitResult): number | undefined {
  if (!answer || answer.status >= 500) return undefined;
  if (notes.includes('disowned')) return STALENESS.disowned;
  if (notes.includes('nothing-new')) return STALENESS[kind];
  return answer.status === 200 ? 0 : kind === 'view' ? STALENESS.view : undefined;
}

export function countVariant(facts: HostFacts, result: VisitResult): void {
  const variant = variantIn(result.outcome);
  const staleness = variant && stalenessOf(variant, result);
  if (staleness === undefined) return;
  const { [keyOf(variant!)]: own, ...others } = facts.variants ?? {};
  facts.variants = Object.fromEntries([
    ...Object.entries(others).slice(1 - MOST_FAMILIES),
    [keyOf(variant!), yieldAfter(own, staleness)],
  ]);
}
