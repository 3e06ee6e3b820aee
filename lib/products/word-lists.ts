/** Makes a pattern of lists of phrases, which commas divide and which may hold regular expressions. */

const SPACED = '[a-zà-ɏа-яіїєα-ω]';
const alternatives = (lists: string[]) => lists.join(', ').split(/,\s+/).join('|');
/** `\b` knows only ASCII, and Chinese, Japanese and Thai put no space between words. */
const EDGE = `(?:(?<!${SPACED})|(?!${SPACED}))`;
export const anywhere = (...lists: string[]): RegExp => new RegExp(`${EDGE}(?:${alternatives(lists)})${EDGE}`, 'i');
export const atStart = (...lists: string[]): RegExp =>
  new RegExp(`^[\\s(*+:–-]*(?:${alternatives(lists)})${EDGE}`, 'i');
export const atEnd = (...lists: string[]): RegExp =>
  new RegExp(`${EDGE}(?:${alternatives(lists)})[\\s.:：*(–-]*$`, 'i');
export const label = (...lists: string[]): RegExp =>
  new RegExp(`(?:^|[(|/〈【[•·] ?|[,.;-] )(?:${alternatives(lists)})(?:${EDGE}|(?=\\d))`, 'i');
