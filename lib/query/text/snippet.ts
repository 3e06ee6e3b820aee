/** The passage of a page that shows most of a query. */
import type { Term } from './query.ts';
import { type Word, wordsOf } from '../words.ts';

const LENGTH = 200;
const LEAD = 50;
/** A longer text is searched only around the first place where a term's first word stands. */
const SEARCHED = 30_000;

/** The index compares English words by their stems. This comes near enough to find the passage. */
const stemOf = (word: string): string =>
  word.length > 4 ? word.replace(/(?:ing|ed|ies|es|e|s|y)$/, '').replace(/(.)\1$/, '$1') : word.replace(/s$/, '');

function hitsIn(words: Word[], terms: Term[]): { term: number; start: number }[] {
  const stems = words.map(({ text }) => stemOf(text));
  const wanted = terms.map((term) => term.words.map(stemOf));
  const fits = (term: number, at: number): boolean =>
    wanted[term]!.every((stem, index, all) =>
      terms[term]!.isPrefix && index === all.length - 1
        ? words[at + index]?.text.startsWith(stem)
        : stems[at + index] === stem,
    );
  return words.flatMap(({ start }, at) => terms.flatMap((_, term) => (fits(term, at) ? { term, start } : [])));
}

function bestStart(text: string, terms: Term[]): number | undefined {
  const hits = hitsIn([...wordsOf(text)], terms);
  let best = { start: undefined as number | undefined, terms: 0 };
  for (const [index, { start }] of hits.entries()) {
    const near = hits.slice(index, index + 50).filter((hit) => hit.start < start + LENGTH - LEAD);
    const count = new Set(near.map(({ term }) => term)).size;
    if (count > best.terms) best = { start, terms: count };
    if (count === terms.length) break;
  }
  return best.start;
}

function startOf(text: string, terms: Term[]): number {
  const lower = text.length > SEARCHED ? text.toLowerCase() : '';
  const rarest = Math.max(0, ...terms.map(({ words }) => lower.indexOf(words.join(' '))));
  const from = Math.max(0, rarest - SEARCHED / 2);
  const found = bestStart(text.slice(from, from + SEARCHED), terms);
  return found === undefined ? 0 : from + found;
}

export function snippetOf(text: string, terms: Term[]): string {
  const at = startOf(text, terms);
  const from = Math.max(0, at - LEAD);
  const lead = from > 0 ? `…${text.slice(from, at).replace(/^\S*\s/, '')}` : text.slice(0, at);
  const end = from + LENGTH;
  const tail = end < text.length ? `${text.slice(at, end).replace(/\s\S{0,20}$/, '')}…` : text.slice(at);
  return (lead + tail)
    .replace(/\s+/g, ' ')
    .replace(/\p{Cs}/gu, '')
    .trim();
}
