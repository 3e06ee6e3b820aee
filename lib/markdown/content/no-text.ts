import { type Box, holds, isImage, textOf } from '../boxes.ts';
import { type PageIndex, rawText } from '../elements.ts';

/** Room for a title and "Loading". */
const FEWEST_LETTERS = 100;
/** A counter of visits is smaller than this, and a program that draws a page is not. */
const LEAST_SCRIPT = 2000;
const STATIC_GENERATOR = /doxygen|javadoc|rustdoc|docutils|sphinx|docbook|texi|makeinfo/i;
const WAITING = /\b(?:loading|please wait|javascript)\b/i;

/** Returns the reason if a page's text has most likely not been found, since all that it shows is its frame. */
export function whyNoText(content: Box, { scripts, meta }: PageIndex): string | undefined {
  const programs = scripts.filter(({ attribs }) => attribs.type !== 'application/ld+json');
  if (programs.length === 0 || content.letters >= FEWEST_LETTERS || holds(content, isImage)) return undefined;
  const isApp =
    programs.filter(({ attribs }) => attribs.src).length > 2 ||
    programs.some((script) => rawText(script).length > LEAST_SCRIPT);
  const promisesMore = (meta.get('description') ?? meta.get('og:description') ?? '').length > FEWEST_LETTERS;
  // A generator of manuals writes all of a page's text, and its scripts only search and fold.
  const mayDraw = (isApp || promisesMore) && !STATIC_GENERATOR.test(meta.get('generator') ?? '');
  const isFrame = content.letters === 0 || WAITING.test(textOf(content)) || (mayDraw && content.prose === 0);
  return isFrame ? 'it shows next to no text outside its menus, and its scripts may hold the rest' : undefined;
}
