import { fold } from '../../search/words.ts';

/** A row matches if its words hold every term. Letters may lie within a word, but a number must begin one. */
export function termsOf(query: string): string[] {
  const terms = fold(query)
    .split(/\s+/)
    .map((word) => word.replace(/[^\p{L}\p{N}\p{M}]+/gu, ' ').trim())
    .filter(Boolean)
    .slice(0, 20)
    .map((word) => (/^\d/.test(word) ? ` ${word}` : word));
  // Words hold no marks, so a query of marks alone matches no row.
  return terms.length === 0 && query.trim() ? ['?'] : terms;
}
