/** The part of a text that shows most of a query. */
import { wordsOf } from '../words.ts';
import { createStemmer, finderOf } from './passages.ts';
import type { Term } from './query.ts';

const LEAD_SHARE = 0.25;
/** A longer text is searched only around the first place where a term's first word stands. */
const SEARCHED = 30_000;

function hitsIn(text: string, terms: Term[]): { term: number; start: number; end: number }[] {
  const stemOf = createStemmer();
  const words = [...wordsOf(text)];
  const stems = words.map((word) => stemOf(word.text));
  const lower = text.toLowerCase();
  const hits = terms.flatMap((term, index) => {
    const places = [term.words, ...term.forms].flatMap((form) =>
      finderOf(
        { ...term, words: form, forms: [] },
        stemOf,
      )(stems).map((at) => ({
        term: index,
        start: words[at]!.start,
        end: words[at + form.length - 1]!.end,
      })),
    );
    if (places.length > 0) return places;
    // It may be a part of a word, or be written with hyphens.
    const within = new RegExp([...term.words.join('').replace(/[^\p{L}\p{N}]/gu, '')].join('[-_‐‑]?'), 'u').exec(lower);
    return within ? { term: index, start: within.index, end: within.index + within[0].length } : [];
  });
  return hits.sort((a, b) => a.start - b.start);
}

/** A text cut at the edges of its matches, so that every second piece is one. */
export function piecesOf(text: string, terms: Term[]): string[] {
  const edges = [0];
  for (const { start, end } of hitsIn(text, terms)) {
    if (edges.length > 1 && start <= edges.at(-1)!) edges.push(Math.max(edges.pop()!, end));
    else edges.push(start, end);
  }
  return edges.map((edge, at) => text.slice(edge, edges[at + 1]));
}

function bestStart(text: string, terms: Term[], reach: number): number | undefined {
  const hits = hitsIn(text, terms);
  let best = { start: undefined as number | undefined, terms: 0 };
  for (const [index, { start }] of hits.entries()) {
    const near = hits.slice(index, index + 50).filter((hit) => hit.start < start + reach);
    const count = new Set(near.map(({ term }) => term)).size;
    if (count > best.terms) best = { start, terms: count };
    if (count === terms.length) break;
  }
  return best.start;
}

function startOf(text: string, terms: Term[], reach: number): number {
  const lower = text.length > SEARCHED ? text.toLowerCase() : '';
  const rarest = Math.max(0, ...terms.map(({ words }) => lower.indexOf(words.join(' '))));
  const from = Math.max(0, rarest - SEARCHED / 2);
  const found = bestStart(text.slice(from, from + SEARCHED), terms, reach);
  return found === undefined ? 0 : from + found;
}

/** About `length` characters of a text, with `…` where it is cut. */
export function excerptOf(text: string, terms: Term[], length: number): string {
  if (text.length <= length) return text;
  const at = startOf(text, terms, length * (1 - LEAD_SHARE));
  const from = Math.max(0, at - length * LEAD_SHARE);
  const lead = from > 0 ? `…${text.slice(from, at).replace(/^\S*\s/, '')}` : text.slice(0, at);
  const end = from + length;
  const tail = end < text.length ? `${text.slice(at, end).replace(/\s\S{0,20}$/, '')}…` : text.slice(at);
  return (lead + tail).replace(/\p{Cs}/gu, '').trim();
}
