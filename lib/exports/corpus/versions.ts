/** What a job knows of a page as of some run. A run that failed to reach a page says nothing about it. */
import type { Answer, Outcome, Place } from '../../archive/outcome.ts';
import { isCutShort, type Verdict, verdictOf } from '../../archive/verdict.ts';
import type { Recall } from '../../archive/recall.ts';
import { Document } from '../../document/document.ts';
import { byHead, byHeading } from '../../pipeline/error-pages/index.ts';

export interface StoredVersion {
  answer: Answer;
  /** What the capture lacks. */
  problem?: string;
}

/** `undefined` if no stored run has either the page or word of its removal. */
export type Version = StoredVersion | 'removed' | undefined;

/** A permanent redirect counts, and so does a "not found" that format 1 knew only by the change that it made. */
function isRemoved({ url, answer, changes }: Outcome, { result, lack }: Verdict): boolean {
  if (result !== 'redirect' || !answer)
    return lack?.cause === 'broken' || Boolean(changes?.some(({ key, change }) => !key && change === 'removed'));
  const head = { status: answer.status, type: answer.type, headers: { location: [answer.location ?? ''] } };
  return byHead(new Document({ url, head, body: Buffer.alloc(0), fetchedAt: 0, run: 0 })) === 'gone';
}

/** Returns what one outcome shows, without a look at those before it. */
export function versionIn(outcome: Outcome): Version {
  const { answer, earlier, blocked, notes } = outcome;
  const verdict = verdictOf(outcome);
  if (isRemoved(outcome, verdict) || notes?.includes('delisted')) return 'removed';
  // A challenge is stored with status 200 too, but with no extraction hash.
  if (earlier?.status === 200 && earlier.extractionHash) return { answer: earlier };
  const { result, lack } = verdict;
  if (answer?.status !== 200 || blocked || result === 'failed' || notes?.includes('unavailable')) return undefined;
  return { answer, problem: lack && isCutShort(lack) ? lack.reason : undefined };
}

/** In formats 1 and 2, only the run that first met a soft 404 says that it is one. */
const repeatsNotFound = ({ answer }: Outcome): boolean =>
  Boolean(answer?.revisit) && byHeading(answer!.title ?? '') === 'gone';

/** The page as of an outcome. */
export async function versionOf(recall: Recall, outcome: Outcome): Promise<Version> {
  const own = versionIn(outcome);
  if (own && !repeatsNotFound(outcome)) return own;
  const before = await versionAt(recall, outcome.id, outcome.previous, Infinity);
  return before === 'removed' ? before : (own ?? before);
}

/** The page as of a run, from the index block of any outcome that it has had since. */
export async function versionAt(recall: Recall, id: string, block: Place | undefined, run: number): Promise<Version> {
  for (let place = block; place;) {
    const outcome = await recall(id, place);
    if (outcome && parseInt(place.segment) <= run) return versionOf(recall, outcome);
    place = outcome?.previous;
  }
  return undefined;
}
