/** What the run before knew of a URL, less what has been lost to damage. */
import { isIntact, placesOf } from '../../archive/bodies.ts';
import type { Outcome } from '../../archive/outcome.ts';
import { recallBefore } from '../../archive/recall.ts';
import type { UrlState } from '../../frontier/url-state.ts';
import type { Findings, PageState } from '../../pipeline/index.ts';
import type { Fetcher } from '../loop/fetcher.ts';

/**
 * Without its stored page a URL is fetched and stored in full, and its records are still compared. Stored bytes are
 * read only where a file is known to be damaged. If that is the index, pruning has not seen what it points to.
 */
export async function outcomeBefore(fetcher: Fetcher, state: UrlState): Promise<Outcome | undefined> {
  const before = await recallBefore(fetcher.recall, state);
  if (!before) return undefined;
  const damaged = await fetcher.damagedSegments();
  if (damaged.size === 0) return before;
  for (const place of [before.answer, before.earlier].flatMap(placesOf)) {
    const isInDoubt = damaged.has(place.segment) || damaged.has(state.before!.segment);
    if (isInDoubt && !(await isIntact(fetcher.backend.blobs, fetcher.session.ref.job, place)))
      return { ...before, answer: undefined, earlier: undefined };
  }
  return before;
}

/** A page whose state was lost is read as a new one, but is no news. Until the site shows it, the state stays lost. */
export function afterLoss(findings: Findings, status: number, lost: PageState): Findings {
  const isKnown =
    status === 404 || status === 410 || (status < 400 && !findings.blocked && findings.errors.length === 0);
  return { ...findings, changes: [], pageState: findings.pageState ?? (isKnown ? undefined : lost) };
}
