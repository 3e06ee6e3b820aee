/** End tags that HTML lets a page leave out. htmlparser2 supplies one only if its element is the innermost. */

const TABLE = ['table', 'template'];
const SECTION = [...TABLE, 'thead', 'tbody', 'tfoot'];
/** A form around rows stays open, so that it keeps its fields. */
const [IN_TABLE, IN_SECTION, IN_ROW] = [TABLE, [...SECTION, 'form'], [...SECTION, 'form', 'tr']];

/** A part of a table closes all that is open inside the nearest of its possible parents. */
const PARENTS = new Map([
  ...['caption', 'colgroup', 'thead', 'tbody', 'tfoot'].map((name) => [name, IN_TABLE] as const),
  ['tr', IN_SECTION],
  ['td', IN_ROW],
  ['th', IN_ROW],
]);

/** An item closes the one before it, and these with it. */
const SIBLINGS = new Map([
  ['li', ['li']],
  ['dt', ['dt', 'dd']],
  ['dd', ['dt', 'dd']],
]);
const WITHIN_ITEM = new Set('p div address a b i u em strong span font small code label'.split(' '));

const nameOf = (node: object | undefined): string => (node as { name?: string } | undefined)?.name ?? '';

/** Returns how many of the open elements, outermost first, stay open when a tag starts. */
export function depthAtStart(name: string, open: readonly object[]): number {
  const siblings = SIBLINGS.get(name);
  if (siblings) {
    const at = open.findLastIndex((node) => !WITHIN_ITEM.has(nameOf(node)));
    return siblings.includes(nameOf(open[at])) ? at : open.length;
  }
  const parents = PARENTS.get(name);
  const depth = parents ? open.findLastIndex((node) => parents.includes(nameOf(node))) + 1 : open.length;
  return depth === open.length || open.some((node) => nameOf(node) === 'table') ? depth : open.length;
}
