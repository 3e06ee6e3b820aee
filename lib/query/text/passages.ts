/** Scores a page's passages against a query. The index knows only which pages have a word, and not where. */
import { stemmer } from 'stemmer';
import { indexable } from '../words.ts';
import type { Passage } from './content.ts';
import { withForms, withoutReadings } from './forms.ts';
import type { Term } from './query.ts';

export interface WeightedTerm extends Term {
  /** Higher for a term that fewer pages have. */
  weight: number;
}

export interface ScoredPassage {
  passage: Passage;
  score: number;
}

/** BM25's two constants, and the length in words at which a passage is neither long nor short. */
const [SATURATION, LENGTH_SHARE, USUAL_LENGTH] = [0.8, 0.4, 80];
/** What a term counts in a passage's own heading, and in the title or an outer heading, beside 1 in its text. */
const [OWN_HEADING, OUTER_HEADING] = [2, 1];
/** What two words add that follow each other as in the query, as a share of their weights. */
const PAIR = 0.25;
/** Of a longer page, only so many passages are scored: those whose letters hold the most of the query. */
const MOST_PASSAGES = 20;
const OTHER_LETTER = /[^\0-\xbf\u2000-\u2bff]/;

/** Returns the index's stems, and works each out once. */
export function createStemmer(): (word: string) => string {
  const stems = new Map<string, string>();
  return (word) => {
    let stem = stems.get(word);
    if (stem === undefined) stems.set(word, (stem = /^[a-z\d]{3,64}$/.test(word) ? stemmer(word) : word));
    return stem;
  };
}

/** Returns a function that gives the places at which a term begins among some stems. */
export function finderOf(
  { words, forms, isPrefix }: Term,
  stemOf: (word: string) => string,
): (stems: string[]) => number[] {
  const phrases = [words, ...forms].map((form) => form.map(stemOf));
  return (stems) => {
    const places: number[] = [];
    for (const phrase of phrases) {
      const fits = (at: number, index: number): boolean =>
        isPrefix && index === phrase.length - 1
          ? stems[at + index]!.startsWith(phrase[index]!)
          : stems[at + index] === phrase[index];
      for (let at = 0; at + phrase.length <= stems.length; at++)
        if (fits(at, 0) && phrase.every((_, index) => fits(at, index))) places.push(at);
    }
    return places;
  };
}

/** `typed` has all of the query's terms in their order, with its function words. */
export function passageScorer(
  terms: WeightedTerm[],
  typed: Term[],
): (title: string, passages: Passage[]) => ScoredPassage {
  const stemOf = createStemmer();
  const stemsOf = (text: string): string[] => withForms(text).split(' ').map(stemOf);
  const finders = terms.map((term) => finderOf(term, stemOf));
  const weightOf = ({ words }: Term): number => terms.find((term) => term.words.join() === words.join())?.weight ?? 0;
  const pairs = typed.slice(1).flatMap((second, at) => {
    const first = typed[at]!;
    const weight = PAIR * (weightOf(first) + weightOf(second));
    const isArticle = /^(?:an?|the)$/.test(first.words[0]!) || /^(?:an?|the)$/.test(second.words[0]!);
    return weight > 0 && !isArticle
      ? { weight, find: finderOf({ ...second, words: [...first.words, ...second.words], forms: [] }, stemOf) }
      : [];
  });
  const headingStems = new Map<string, string[]>();
  const stemsOfHeading = (text: string): string[] =>
    headingStems.get(text) ?? headingStems.set(text, stemsOf(text)).get(text)!;

  function scoreOf(title: string, { headings, text }: Passage): number {
    const stems = stemsOf(text);
    const own = stemsOfHeading(headings.at(-1) ?? title);
    const outer = stemsOfHeading([title, ...headings.slice(0, -1)].join('\n'));
    const norm = 1 - LENGTH_SHARE + (LENGTH_SHARE * stems.length) / USUAL_LENGTH;
    let score = 0;
    for (const [index, find] of finders.entries()) {
      const inHeadings = find(own).length > 0 ? OWN_HEADING : find(outer).length > 0 ? OUTER_HEADING : 0;
      const count = find(stems).length / norm + inHeadings;
      score += (terms[index]!.weight * count * (SATURATION + 1)) / (count + SATURATION);
    }
    for (const { weight, find } of pairs)
      if (score > 0 && (find(own).length > 0 || find(stems).length > 0)) score += weight;
    return score;
  }

  const starts = terms.map(({ words }) =>
    (words.slice(0, -1).join('') + stemOf(words.at(-1)!)).replace(/(?<=...)[ie]$/, ''),
  );
  function guessOf({ headings, text }: Passage): number {
    const written = withoutReadings(`${headings.at(-1) ?? ''} ${text}`);
    const letters = (OTHER_LETTER.test(written) ? indexable(written) : written.toLowerCase()).replace(
      /[ .\-_‐‑/:]/g,
      '',
    );
    return terms.reduce((sum, { weight }, index) => {
      const at = letters.indexOf(starts[index]!);
      return at < 0 ? sum : sum + weight * (letters.includes(starts[index]!, at + 1) ? 1.3 : 1);
    }, 0);
  }

  const likeliest = (passages: Passage[]): Passage[] =>
    passages.length <= MOST_PASSAGES
      ? passages
      : passages
          .map((passage) => ({ passage, guess: guessOf(passage) }))
          .sort((a, b) => b.guess - a.guess)
          .slice(0, MOST_PASSAGES)
          .map(({ passage }) => passage);

  return (title, passages) => {
    let best: ScoredPassage | undefined;
    for (const passage of likeliest(passages)) {
      const score = scoreOf(title, passage);
      if (!best || score > best.score) best = { passage, score };
    }
    return best!;
  };
}
