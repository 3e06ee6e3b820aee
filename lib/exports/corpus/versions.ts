/** What a job knows of a page as of some run. A run that failed to reach a page says nothing about it. */
import type { Answer, Outcome, Place } from '../../archive/outcome.ts';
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

const PROBLEMS = new Map([
  ['truncated', 'its download broke off'],
  ['render-incomplete', 'the browser did not get all of it'],
]);

function isRemoved({ url, answer, blocked, notes, changes }: Outcome): boolean {
  if (!answer || blocked) return false;
  const { status, type, location } = answer;
  if (status === 200)
    return Boolean(notes?.includes('soft-404') || changes?.some(({ key, change }) => !key && change === 'removed'));
  const head = { status, type, headers: location ? { location: [location] } : {} };
  return byHead(new Document({ url, head, body: Buffer.alloc(0), fetchedAt: 0, run: 0 })) === 'gone';
}

/** Returns what one outcome shows, without a look at those before it. */
export function versionIn(outcome: Outcome): Version {
  const { answer, earlier, blocked, notes = [] } = outcome;
  if (isRemoved(outcome)) return 'removed';
  // A challenge is stored with status 200 too, but with no extraction hash.
  if (earlier?.status === 200 && earlier.extractionHash) return { answer: earlier };
  if (answer?.status !== 200 || blocked || notes.includes('unavailable')) return undefined;
  return { answer, problem: notes.map((note) => PROBLEMS.get(note)).find(Boolean) };
}

/** Only the run that first met a soft 404 says that it is one. */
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
