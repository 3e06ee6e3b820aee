/** The other ways in which a text's words are typed: `readRainGauge` apart, `Wi-Fi` as one, and kanji as they are read. */
import { indexable } from '../words.ts';

const LONGEST_WORD = 60;
/** A hash falls into more parts than a name or a model's number does. */
const MOST_NUMBERS = 3;

/** Where a word's case changes, or its letters meet digits. `URLs` is one word. */
const SEAM = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}(?!s(?!\p{Ll}))\p{Ll})|(?<=\p{LC})(?=\d)|(?<=\d)(?=\p{LC})/u;
const MAY_HAVE_FORMS = /[\p{LC}\d](?:[-‐‑_][\p{LC}\d]|\p{Lu})|\p{LC}\d|\d\p{LC}/u;
const COMPOUND = /[\p{LC}\d]+(?:[-‐‑_][\p{LC}\d]+){0,20}/gu;
const JOINT = /[-‐‑_]/;
/** The converter writes ruby in brackets after its characters, as plain text does. */
const READING =
  /(?<=\p{sc=Han})[(（《]([\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Bopomofo}ー・ˊˇˋ˙ ]{1,30}|(?=[a-z]{0,5}[à-ǜ])[a-zà-ǜ ]{1,20})[)）》]/gu;
const ANNOTATED = new RegExp(String.raw`(?:\p{sc=Han}{1,20}${READING.source}[\p{sc=Hiragana}]{0,10})+`, 'gu');

/** A word's parts, or the word alone. */
export function partsOf(word: string): string[] {
  const parts = word.length > LONGEST_WORD ? [word] : word.split(SEAM);
  return parts.filter((part) => /^\d/.test(part)).length > MOST_NUMBERS ? [word] : parts;
}

/** The words that are written for some parts with nothing between them. `2-3` is no 23. */
export const joinedOf = (parts: string[]): string | undefined => {
  const joined = parts.join('');
  return parts.length < 2 || joined.length > LONGEST_WORD || /^\d{1,6}$/.test(joined) ? undefined : joined;
};

function formsOfCompound(compound: string): string[] {
  const words = compound.split(JOINT);
  const parts = words.flatMap(partsOf);
  // `Wi-Fi-enabled` holds `wifi`.
  const pairs = words.length > 2 && !compound.includes('_') ? words.slice(1).map((word, at) => [words[at]!, word]) : [];
  return [
    ...(parts.length > words.length ? [parts.join(' ')] : []),
    ...[words, ...pairs].flatMap((some) => joinedOf(some) ?? []),
  ];
}

export const withoutReadings = (text: string): string =>
  /[\u3400-\u9fff]/.test(text) ? text.replace(READING, '') : text;

const readingsIn = (text: string): string[] =>
  withoutReadings(text) === text
    ? []
    : (text.match(ANNOTATED) ?? []).map((run) => run.replace(/[\p{sc=Han}(（《)）》]/gu, ''));

/** Each other form in a text once, as the index takes words. */
export function formsOf(text: string): string[] {
  const compounds = [...new Set(text.match(COMPOUND))].filter((compound) => MAY_HAVE_FORMS.test(compound));
  return [...new Set([...compounds.flatMap(formsOfCompound), ...readingsIn(text)])].map(indexable);
}

/** A text's words, and then their other forms. No query has a lone `#`, so no phrase reaches from one into the next. */
export const withForms = (text: string): string => [indexable(withoutReadings(text)), ...formsOf(text)].join(' # ');
