/** How much each term of a query counts. */
import { LIGHT_VERBS } from './function-words.ts';
import { createStemmer, type WeightedTerm } from './passages.ts';
import { type Attempt, matchOf, phrasesOf, type Term } from './query.ts';
import type { TextIndex, WeightedMatch } from './tables.ts';

/** The share of its weight that a word keeps if no page repeats it, and what it gains by the logarithm of its repeats. */
const [LEAST_SHARE, SHARE_OF_REPEATS] = [0.1, 0.35];
/** In a large index, a term that most pages have takes long to score and tells little. */
const MANY_PAGES = 10_000;

/**
 * "Pick" and "whole" are as rare in a manual as its subjects are. But a page repeats its subject, so a word of a
 * sentence counts by how often the pages that have it use it. One that next to no page has is likely to be a name.
 */
function subjectShare(index: TextIndex, { words, forms, isQuoted, isPrefix }: Term): number {
  if (words.length > 1 || forms.length > 0 || isQuoted || isPrefix) return 1;
  if (LIGHT_VERBS.has(words[0]!)) return LEAST_SHARE;
  const { pages, times } = index.frequencyOf(createStemmer()(words[0]!));
  return pages === 0 ? 1 : Math.min(1, LEAST_SHARE + SHARE_OF_REPEATS * Math.log(times / pages) + 0.5 / pages);
}

export function weighed(index: TextIndex, { terms, isSentence }: Attempt): WeightedTerm[] {
  return terms.map((term) => {
    const count = index.count(matchOf(term));
    const rarity = 1 + Math.log(1 + (index.size() - count + 0.5) / (count + 0.5));
    return { ...term, weight: rarity * (isSentence ? subjectShare(index, term) : 1) };
  });
}

/** The phrases that pages are scored by, or `undefined` if all are too common to be worth it. */
export function weightedMatches(index: TextIndex, terms: WeightedTerm[]): WeightedMatch[] | undefined {
  const most = Math.max(MANY_PAGES, index.size() / 2);
  const matches = terms
    .flatMap((term) => phrasesOf(term).map((match) => ({ match, weight: term.weight, count: index.count(match) })))
    .filter(({ count }) => count > 0 && count <= most);
  return matches.length > 0 ? matches : undefined;
}
