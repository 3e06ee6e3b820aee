/** Turns any text into FTS5 queries. Nothing that a user types is taken for FTS5's own syntax. */
import { indexable, isUnspaced, wordsOf } from '../words.ts';
import { joinedOf, partsOf, withoutReadings } from './forms.ts';
import { functionWordsFor } from './function-words.ts';

/** Words that must follow each other: a quoted phrase, or something like `os.path`. */
export interface Term {
  words: string[];
  /** The same words cut in other ways, any of which will do. */
  forms: string[][];
  /** Its last word may go on. */
  isPrefix: boolean;
  isQuoted: boolean;
  /** It is written as no function word is: in quotes, in capitals, or as in `a.out`. */
  isLiteral: boolean;
}

const LONGEST_QUERY = 1000;
const MOST_TERMS = 32;
const SHORTEST_PREFIX = 3;
/** Fewer terms, as in `for loop` or `is not`, are words to look for, whatever they are. */
const SHORTEST_SENTENCE = 4;
const PIECES = /["“”„«»]([^"“”„«»]*)["“”„«»]|[^\s"“”„«»]+/g;

function formsOf(written: string, words: string[]): string[][] {
  if (words.some(isUnspaced)) return [];
  const apart = indexable(written.replace(/[\p{LC}\d]+/gu, (word) => partsOf(word).join(' '))).split(' ');
  const joined = /[\s.,:/'’]./.test(written) ? undefined : joinedOf(words);
  return [...(apart.length > words.length ? [apart] : []), ...(joined ? [[joined]] : [])];
}

function termOf(written: string, isQuoted: boolean): Term {
  const found = [...wordsOf(written)];
  const last = found.at(-1);
  // In the page, a last character of unspaced text may begin a pair.
  const endsUnspaced = last !== undefined && isUnspaced(last.text);
  const isInPair = endsUnspaced && found.at(-2)?.end === last.end;
  const words = (isInPair ? found.slice(0, -1) : found).map(({ text }) => text).filter(Boolean);
  const isPrefix = (endsUnspaced && !isInPair) || (!isQuoted && written.endsWith('*'));
  const isLiteral = isQuoted || isPrefix || /^\p{Lu}{2,}\P{L}*$|\p{L}[._/]\p{L}/u.test(written);
  return { words, forms: formsOf(written, words), isQuoted, isPrefix, isLiteral };
}

export function termsOf(query: string): Term[] {
  const pieces = withoutReadings(query.slice(0, LONGEST_QUERY)).matchAll(PIECES);
  return Array.from(pieces, ([whole, quoted]) => termOf(quoted ?? whole, quoted !== undefined))
    .filter(({ words }) => words.length > 0)
    .slice(0, MOST_TERMS);
}

export const phrasesOf = ({ words, forms, isPrefix }: Term): string[] =>
  [words, ...forms].map((form) => `"${form.join(' ')}"${isPrefix ? '*' : ''}`);

export const matchOf = (term: Term): string => `(${phrasesOf(term).join(' OR ')})`;

const allOf = (terms: Term[]): string => terms.map(matchOf).join(' AND ');
const anyOf = (terms: Term[]): string => terms.map(matchOf).join(' OR ');

/** A question in Japanese is one long term, which few pages hold as it stands. */
const looseTerms = (term: Term): Term[] =>
  !term.isQuoted && term.words.length > 3 && term.words.some(isUnspaced)
    ? term.words.map((word) => ({ ...term, words: [word], isPrefix: false }))
    : [term];

export interface Attempt {
  match: string;
  /** What a passage is scored by. */
  terms: Term[];
  /** No page has all of the terms. */
  isPartial: boolean;
  /** Some of a sentence's words are only its way of asking. */
  isSentence?: boolean;
}

/** What the index can say of a match. */
export interface Frequencies {
  count(match: string): number;
  size(): number;
}

const FEW_PAGES = 20;

/**
 * From the strictest: all the terms, then with the last as the start of a word, then without function words, then any
 * of them. A question needs only what it quotes, since the page that answers it seldom has all of its words.
 */
export function* attemptsOf(query: string, index: Frequencies): Generator<Attempt> {
  const terms = termsOf(query);
  const last = terms.at(-1);
  if (!last) return;
  const { openers, all } = functionWordsFor(terms.flatMap(({ words }) => words));
  const content = terms.filter(({ words, isLiteral }) => isLiteral || !words.every((word) => all.has(word)));
  const hasFunctionWords = content.length > 0 && content.length < terms.length;
  const isQuestion = /[?？]\s*$/.test(query) || (openers.has(terms[0]!.words[0]!) && terms.length > 2);
  // A word that most pages have adds nothing to a score, and takes longest.
  const isTelling = (term: Term): boolean => index.count(matchOf(term)) <= Math.max(FEW_PAGES, index.size() / 2);
  const whole = (some: Term[]): Attempt => ({ match: allOf(some), terms: some, isPartial: false });

  if (hasFunctionWords && (isQuestion || terms.length >= SHORTEST_SENTENCE)) {
    const wanted = content.flatMap(looseTerms).slice(0, MOST_TERMS);
    const telling = wanted.filter((term) => term.isQuoted || isTelling(term));
    const any = telling.length > 0 ? `${anyOf(telling)} OR (${allOf(wanted)})` : allOf(wanted);
    const quoted = wanted.filter(({ isQuoted }) => isQuoted);
    const match = quoted.length > 0 ? `${allOf(quoted)} AND (${any})` : any;
    if (!isQuestion) yield { ...whole(content), isSentence: true };
    yield { match, terms: wanted, isPartial: index.count(allOf(wanted)) === 0, isSentence: true };
  } else {
    yield whole(terms);
    if (!last.isQuoted && !last.isPrefix && last.words.at(-1)!.length >= SHORTEST_PREFIX)
      yield whole(terms.with(-1, { ...last, isPrefix: true }));
    if (hasFunctionWords) yield whole(content);
  }
  const loose = (hasFunctionWords ? content : terms).flatMap(looseTerms).slice(0, MOST_TERMS);
  const telling = loose.length > 1 ? loose.filter(isTelling) : [];
  if (telling.length > 0) yield { match: anyOf(telling), terms: loose, isPartial: true };
}
