/** Cuts text into the words that are indexed. Pages and queries go through the same steps, so they agree. */

export interface Word {
  text: string;
  /** Where it stands in the original. */
  start: number;
  end: number;
}

/** Scripts that are written without spaces, and Korean, whose words take endings. They are cut into overlapping pairs. */
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;
/** `C++` and `C#` keep their marks. */
const RUNS = new RegExp(
  String.raw`((?:(?=[${UNSPACED}])${LETTER})+)|(?:(?![${UNSPACED}])${LETTER})+(?:(?:\+\+|#)(?![\w+#]))?`,
  'gu',
);
const ASCII_WORDS = /[a-z\d]+(?:(?:\+\+|#)(?![\w+#]))?/g;
const NOT_ASCII = /[^\0-\x7f]/;

/** Without case, accents and the wide forms of letters. */
const fold = (text: string): string =>
  text
    .normalize('NFKD')
    .toLowerCase()
    // Accents, and the vowel signs that Hebrew and Arabic mostly leave out. In other scripts a mark is part of the letter.
    .replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]/g, '')
    .replace(
      /[ßæœøłđıς]/g,
      (letter) => ({ ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' })[letter]!,
    )
    .normalize('NFC');

/** A run's last character also stands alone, so that every character begins a word. */
function* pairsOf(run: string, at: number): Generator<Word> {
  const characters = [...run.matchAll(/.[\u3099\u309a\uff9e\uff9f]?/gsu)];
  for (const [index, { 0: first, index: offset }] of characters.entries()) {
    const pair = first + (characters[index + 1]?.[0] ?? '');
    yield { text: fold(pair), start: at + offset, end: at + offset + pair.length };
  }
}

export function* wordsOf(text: string): Generator<Word> {
  for (const { 0: run, 1: unspaced, index } of text.matchAll(RUNS)) {
    if (unspaced) yield* pairsOf(unspaced, index);
    else yield { text: NOT_ASCII.test(run) ? fold(run) : run.toLowerCase(), start: index, end: index + run.length };
  }
}

export const isUnspaced = (word: string): boolean => new RegExp(`^[${UNSPACED}]`, 'u').test(word);

/** The words with spaces between them, as the index takes them. */
export const indexable = (text: string): string =>
  text
    .split('\n')
    .map((line) =>
      (NOT_ASCII.test(line)
        ? Array.from(wordsOf(line), (word) => word.text)
        : (line.toLowerCase().match(ASCII_WORDS) ?? [])
      ).join(' '),
    )
    .join(' ');

/** What a row of the catalog is filtered by. */
export const rowWords = (...texts: (string | undefined)[]): string => ` ${indexable(texts.join(' '))} `;

/** A row matches if its words hold every term. Letters may lie within a word, but a number must begin one. */
export function filterTerms(query: string): string[] {
  const terms = query.split(/\s+/).map(indexable).filter(Boolean).slice(0, 20);
  // Words hold no marks, so a query of marks alone matches no row.
  return terms.length === 0 && query.trim() ? ['?'] : terms.map((term) => (/^\d/.test(term) ? ` ${term}` : term));
}
