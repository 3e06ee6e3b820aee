/** Ranks pages by their whole text, and the first of them again by their best passages. */
import { collapse } from '../../document/visible-text.ts';
import { withoutReadings } from './forms.ts';
import { passageScorer } from './passages.ts';
import { type Attempt, termsOf } from './query.ts';
import { excerptOf } from './snippet.ts';
import type { TextIndex } from './tables.ts';
import { weighed, weightedMatches } from './weights.ts';

export interface RankedPage {
  url: string;
  title: string;
  /** A line of the passage. */
  snippet: string;
  /** The page's best passage, as plain text. */
  passage: string;
  /** The headings that the passage stands under, outermost first. */
  headings: string[];
  /** The URL, with the passage's anchor or its page in a PDF. */
  link: string;
  /** Higher is better. Scores compare only within one search. */
  score: number;
}

/** The same pages are ranked again whatever part of the list is asked for, so that its parts fit together. */
const RANKED_AGAIN = 30;
const [SNIPPET_LENGTH, LONGEST_PASSAGE] = [200, 2000];
/** Such a page mentions everything and answers little, so its passage counts less for a sentence. */
const RELEASE_NOTES = /change-?\s?log|what['’]?s.?new|release.?notes/i;
const RELEASE_NOTES_SHARE = 0.6;

export function rankedPages(
  index: TextIndex,
  query: string,
  attempt: Attempt,
  limit: number,
  offset: number,
): RankedPage[] {
  const { match, isSentence } = attempt;
  const terms = weighed(index, attempt);
  const weighted = isSentence ? weightedMatches(index, terms) : undefined;
  const bestPassage = passageScorer(terms, termsOf(query));
  const first = offset < RANKED_AGAIN ? 0 : offset;
  const matches = index.best(match, Math.max(RANKED_AGAIN, offset + limit) - first, first, weighted);
  const scored = matches.map(({ url, title, records, passages, score }, at) => {
    const { passage, score: added } = bestPassage(title, [...passages, { headings: [], link: url, text: records }]);
    const isAside = isSentence && RELEASE_NOTES.test(title) && !RELEASE_NOTES.test(query);
    const share = first + at >= RANKED_AGAIN ? 0 : isAside ? RELEASE_NOTES_SHARE : 1;
    return { url, title, passage, score: score + share * added };
  });
  return scored
    .sort((a, b) => b.score - a.score)
    .slice(offset - first, offset - first + limit)
    .map(({ url, title, passage: { headings, link, text }, score }) => ({
      url,
      title,
      snippet: excerptOf(collapse(withoutReadings(text)), terms, SNIPPET_LENGTH),
      passage: excerptOf(text, terms, LONGEST_PASSAGE),
      headings,
      link,
      score: Number(score.toPrecision(5)),
    }));
}
