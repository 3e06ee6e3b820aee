/** What a list needs of a page that could not be read. */
import { isFinal, type Outcome } from '../../archive/outcome.ts';
import { verdictOf } from '../../archive/verdict.ts';
import type { Pipeline } from '../../pipeline/index.ts';
import { hasCursor, turnsPage } from '../../scope/lists.ts';
import type { VisitResult } from './capture.ts';
import { union } from './outcomes.ts';

/** A card keeps its row, and a numbered list goes on by the links that the page last had. A cursor may have gone stale. */
export async function withListKept(
  { pipeline }: { pipeline: Pipeline },
  result: VisitResult,
  before: Outcome | undefined,
): Promise<VisitResult> {
  const { outcome: own, answer } = result;
  const { url, at, card, disposition } = own;
  if (!isFinal(disposition) || (!card && disposition !== 'failed')) return result;
  if (!card) {
    const numbered = before?.links?.filter((link) => turnsPage(url, link) && !hasCursor(link));
    return { ...result, outcome: { ...own, links: union(own.links, numbered) } };
  }

  const { result: verdict, lack } = verdictOf({ ...own, answer: answer as Outcome['answer'] });
  const hasRow = verdict === 'stored' && !own.errors && !own.notes?.includes('unavailable');
  // The page that it redirects to gets the card.
  if (hasRow || (verdict === 'redirect' && !lack)) return result;
  const { pageState, changes } = await pipeline.passCard(url, at, card, before?.pageState);
  return {
    ...result,
    outcome: { ...own, pageState, changes: changes.length > 0 ? changes : undefined, vanished: undefined },
  };
}
