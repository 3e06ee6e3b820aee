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
/** Dashes, quotation marks and the like are no part of a word, so they leave a line to the quick way. */
const NOT_ASCII = /[^\0-\x7f\xa0\u2000-\u206f]/;

const PLAIN_LETTERS: Record<string, string> = {
  ...{ ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' },
  // Arabic's alef wasla, alef maksura and teh marbuta, and the Persian yeh and kaf, which are typed for each other.
  ...{ '\u0671': '\u0627', '\u0649': '\u064a', '\u0629': '\u0647', '\u06cc': '\u064a', '\u06a9': '\u0643' },
};
const OTHER_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');

/** Without case, accents and the wide forms of letters. */
const fold = (text: string): string =>
  text
    .normalize('NFKD')
    .toLowerCase()
    // Accents, and the vowel signs, hamza and tatweel that Hebrew and Arabic mostly leave out. In other scripts a mark is part of the letter.
    .replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]|\u0640/g, '')
    .replace(OTHER_LETTER, (letter) => PLAIN_LETTERS[letter]!)
    .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => String(digit.charCodeAt(0) % 16))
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
