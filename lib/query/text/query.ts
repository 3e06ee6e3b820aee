/** Turns any text into FTS5 queries. Nothing that a user types is taken for FTS5's own syntax. */
import { isUnspaced, wordsOf } from '../words.ts';

/** Words that must follow each other: a quoted phrase, or something like `os.path`. */
export interface Term {
  words: string[];
  /** Its last word may go on. */
  isPrefix: boolean;
  isQuoted: boolean;
}

const LONGEST_QUERY = 1000;
const MOST_TERMS = 32;
const SHORTEST_PREFIX = 3;
const PIECES = /["“”„«»]([^"“”„«»]*)["“”„«»]|[^\s"“”„«»]+/g;

function termOf(written: string, isQuoted: boolean): Term {
  const found = [...wordsOf(written)];
  const last = found.at(-1);
  // In the page, a last character of unspaced text may begin a pair.
  const endsUnspaced = last !== undefined && isUnspaced(last.text);
  const isInPair = endsUnspaced && found.at(-2)?.end === last.end;
  const words = (isInPair ? found.slice(0, -1) : found).map(({ text }) => text);
  return { words, isQuoted, isPrefix: (endsUnspaced && !isInPair) || (!isQuoted && written.endsWith('*')) };
}

export function termsOf(query: string): Term[] {
  const pieces = query.slice(0, LONGEST_QUERY).matchAll(PIECES);
  return Array.from(pieces, ([whole, quoted]) => termOf(quoted ?? whole, quoted !== undefined))
    .filter(({ words }) => words.length > 0)
    .slice(0, MOST_TERMS);
}

const phraseOf = ({ words, isPrefix }: Term): string => `"${words.join(' ')}"${isPrefix ? '*' : ''}`;

/** A question in Japanese is one long term, which few pages hold as it stands. */
const looseTerms = (term: Term): Term[] =>
  !term.isQuoted && term.words.length > 3 && term.words.some(isUnspaced)
    ? term.words.map((word) => ({ ...term, words: [word], isPrefix: false }))
    : [term];

export interface Attempt {
  match: string;
  terms: Term[];
  /** Its pages lack some of the terms. */
  isPartial: boolean;
}

/** From the strictest: all the terms, then with the last as the start of a word, then any of them. */
export function* attemptsOf(query: string, isCommon: (match: string) => boolean): Generator<Attempt> {
  const terms = termsOf(query);
  const last = terms.at(-1);
  if (!last) return;
  const all = (terms: Term[]): Attempt => ({ match: terms.map(phraseOf).join(' '), terms, isPartial: false });
  const mayGoOn = !last.isQuoted && !last.isPrefix && last.words.at(-1)!.length >= SHORTEST_PREFIX;
  yield all(terms);
  if (mayGoOn) yield all(terms.with(-1, { ...last, isPrefix: true }));
  const loose = terms.flatMap(looseTerms).slice(0, MOST_TERMS);
  // A word that most pages have adds nothing to a score, and takes longest.
  const telling = loose.length > 1 ? loose.filter((term) => !isCommon(phraseOf(term))) : [];
  if (telling.length > 0) yield { match: telling.map(phraseOf).join(' OR '), terms: telling, isPartial: true };
}
