/** Whether the hyphen at the end of a line belongs to its word. A PDF does not record that. */
import { setOf } from '../elements.ts';

/** English words that mostly take a hyphen at the start of a compound, and at its end. */
const FIRST_PARTS = setOf('well ill self half cross non quasi third high low long short full open');
const LAST_PARTS = setOf(`based known specific related oriented driven defined dependent friendly free only aware
  readable owned party purpose scale level term`);
/** What makes one word of a first part: "wellness", "highlight", "nonsense". */
const ENDINGS =
  /^(?:e[dr]s?|est|ish\w*|ings?|ness\w*|less\w*|ly|i[ct]\w+|e[gn]\w+|us\w+|ens?|ways?|light\w*|lands?|cuts?|hand|ages?|comings?|roads?|words?|sens\w+|etheless)$/;

/** Returns a test for the two halves of a word. The document's own spelling elsewhere comes first. */
export function compoundsIn(lines: string[]): (half: string, rest: string) => boolean {
  const words = new Set<string>();
  for (const line of lines) {
    for (const word of line.toLowerCase().match(/\p{L}+(?:[-‐]\p{L}+)*/gu) ?? []) {
      const parts = word.split(/[-‐]/);
      for (const [index, part] of parts.entries()) words.add(part).add(`${parts[index - 1] ?? ''}-${part}`);
    }
  }
  return (half, rest) => {
    const [first, last] = [half.toLowerCase(), rest.toLowerCase()];
    if (words.has(`${first}-${last}`)) return true;
    if (words.has(first + last)) return false;
    if (FIRST_PARTS.has(first)) return !ENDINGS.test(last);
    return LAST_PARTS.has(last) && first.length > 2 && !/^(?:pre|under|inter|care|comm|mid|down)$/.test(first);
  };
}
