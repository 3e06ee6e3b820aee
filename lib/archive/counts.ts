import { type Counts, isEmbed, isFinal, type Outcome } from './outcome.ts';
import { verdictOf } from './verdict.ts';

/** A page's removal is news of it, and so is a refusal while its last good version stands. */
function tellsOfNoPage(outcome: Outcome): boolean {
  const { result } = verdictOf(outcome);
  return result !== 'stored' && !(result === 'broken' ? outcome.changes : outcome.pageState);
}

/** What an outcome adds to its run's counts. */
export function countsOf(outcome: Outcome): Partial<Counts> {
  const { kind, disposition, answer, ms, previous, partBytes = 0 } = outcome;
  if (kind || !isFinal(disposition)) return {};
  const counts: Partial<Counts> = previous ? { [disposition]: 1, known: 1 } : { [disposition]: 1 };
  if (!answer) return counts;
  if (disposition === 'succeeded') {
    if (isEmbed(outcome)) counts.parts = 1;
    else if (tellsOfNoPage(outcome)) counts.empty = 1;
    else if (answer.revisit && !outcome.changes) counts.unchanged = 1;
  }
  if (ms === undefined) return counts;
  counts.pages = 1;
  counts.bytes = partBytes + (answer.revisit === 'not-modified' ? 0 : answer.bytes);
  return counts;
}
