/** Finds a secret however URLs, HTML, JSON or a script escape it, also one inside another, and in Base64. */
import { unescape } from 'node:querystring';

export interface SecretPattern {
  /** One of these stands in every spelling, so most pages need only be searched for them. */
  anchors: string[];
  /** For text with a character for each byte. */
  pattern(): RegExp;
}

const PLAIN = /[a-z\d]+/gi;

const hex = (code: number, width: number): string => code.toString(16).padStart(width, '0');
const anyCase = (digits: string): string => digits.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

function spellingsOf(character: string): string {
  if (character.match(PLAIN)) return character;
  const code = character.codePointAt(0)!;
  const bytes = [...Buffer.from(character)];
  const units = character.split('').map((unit) => unit.charCodeAt(0));
  const spellings = [
    bytes.map((byte) => `%(?:25)?${anyCase(hex(byte, 2))}`).join(''),
    units.map((unit) => `\\\\{1,2}u${anyCase(hex(unit, 4))}`).join(''),
    `&(?:amp;)?(?:#0*${code}|#[xX]0*${anyCase(hex(code, 1))}|[a-zA-Z]{2,8});`,
    `\\\\{0,3}${bytes.map((byte) => `\\x${hex(byte, 2)}`).join('')}`,
    ...(code < 256 ? [`\\\\x${anyCase(hex(code, 2))}`] : []),
    ...(code >= 128 && code < 256 ? [`\\x${hex(code, 2)}`] : []),
    ...(character === ' ' ? ['\\+'] : []),
  ];
  return `(?:${spellings.join('|')})`;
}

const anchorOf = (text: string): string =>
  (text.match(PLAIN) ?? []).reduce((longest, run) => (run.length > longest.length ? run : longest), '');

/** A pattern is compiled only once one of its anchors has been seen, which for most never happens. */
function lazily(source: () => string): () => RegExp {
  let pattern: RegExp | undefined;
  return () => (pattern ??= new RegExp(source(), 'g'));
}

const asText = (secret: string): SecretPattern => ({
  anchors: [anchorOf(secret)],
  pattern: lazily(() => Array.from(secret, spellingsOf).join('')),
});

const URL_SAFE: Record<string, string> = { '+': '-', '/': '_' };
const LINE_BREAK = String.raw`(?:\r?\n|(?:\\r)?\\n)?`;
/** No more than one line ends within so many characters. */
const SHORTEST_LINE = 60;

/** The characters that depend on the secret alone, where `offset` bytes of a group of three come before it. */
function asBase64(secret: string, offset: number): SecretPattern {
  const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(secret)]);
  const text = bytes.toString('base64').slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
  const start = text.slice(0, SHORTEST_LINE);
  const spelt = (digit: string): string => (digit in URL_SAFE ? `(?:${spellingsOf(digit)}|${URL_SAFE[digit]})` : digit);
  return {
    anchors: [start.slice(0, start.length / 2), start.slice(start.length / 2)].map(anchorOf),
    pattern: lazily(() => Array.from(text, spelt).join(LINE_BREAK)),
  };
}

/** A cookie's value is often percent-encoded itself, and then stands decoded in pages. */
export const patternsOf = (secret: string): SecretPattern[] =>
  [...new Set([secret, unescape(secret)])].flatMap((form) => [
    asText(form),
    ...[0, 1, 2].map((offset) => asBase64(form, offset)),
  ]);
