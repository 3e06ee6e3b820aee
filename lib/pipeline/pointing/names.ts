/** Tells the class names and ids that a person wrote from those that a build made, which change with the next one. */

const GENERATED_START = /^(?:css|sc|jsx|jss|svelte|astro|emotion|styled|framer|ng|tw|chakra-ui|yui|ember|radix)[-_]/i;
const SHORT_WORDS = new Set(
  'btn img txt bg src thmb pg lnk hdr ftr ctn cnt msg qty tbl ttl dsc lst std ctrl html pdp plp sku cms wp js'.split(
    ' ',
  ),
);
const JOINING_WORDS = /^(?:id|of|to|in|on|by|up|is|no|my|ui)$/;
const ONSET =
  /^(?:[^aeiouy]?|[bcfgps]l|[bcdfgptw]r|[cpstw]h|s[ckmnpqtw]|s[cpt]r|s?chr?|sch[lmnw]|[st]hr|spl|[dtz]w|kn|k[lr]|pf)[aeiouy]/;
const UNSPEAKABLE = /[^aeiouy]{6}|q(?!u)|[jvwx][jkqxz]|[bcdfghkmp][jqxz]|[aeiou]{4}/;

const isWord = (word: string): boolean =>
  SHORT_WORDS.has(word) || /[^a-z]/.test(word) || (ONSET.test(word) && !UNSPEAKABLE.test(word));

/** A hash has digits, capitals in odd places, or letters that nobody could say. */
function isWritten(part: string): boolean {
  if (!/^\p{L}+$/u.test(part)) return false;
  if (part === part.toLowerCase()) return part.length <= 3 || isWord(part);
  if (part === part.toUpperCase()) return part.length > 3 && isWord(part.toLowerCase());
  const words = part.split(/(?=\p{Lu})/u).map((word) => word.toLowerCase());
  // Two short syllables are too often chance.
  const isShort = words.length > 1 && words.every((word) => word.length <= 3);
  return !isShort && words.every((word) => JOINING_WORDS.test(word) || (word.length > 2 && isWord(word)));
}

/** CSS Modules write `File_name__hash`, and five letters may be a word by chance. */
const MODULE_CLASS = /^(\p{L}[\p{L}-]*_\p{L}[\p{L}_-]*?__)[\w-]{5}$/u;
const isModuleClass = (name: string): boolean => MODULE_CLASS.test(name) && !/^[a-z_-]+$/.test(name);

/** A name with a digit may also be written, as `col-4` or `post-817`, but then says nothing that lasts. */
export const isStable = (name: string): boolean =>
  /^\p{L}[\p{L}_-]+$/u.test(name) &&
  // A minifier counts through the shortest names.
  !/^(?:[a-z]{2}|undefined|null|false|true)$/i.test(name) &&
  (name.length > 3 || isWord(name.toLowerCase())) &&
  !GENERATED_START.test(name) &&
  !isModuleClass(name) &&
  name.split(/[-_]+/).every((part) => part === '' || isWritten(part));

/** What a person wrote of a name that ends in a hash, such as `Card_title__` of `Card_title__x7Gq2`. */
export function writtenStartOf(name: string): string | undefined {
  if (isStable(name) || GENERATED_START.test(name)) return undefined;
  const start =
    MODULE_CLASS.exec(name)?.[1] ??
    /^(_[a-z]+_)[a-z\d]{5}_\d+$/i.exec(name)?.[1] ??
    /^([a-z][a-z_-]+?(?:__|--|-sc-))(?=[^_-]*[\dA-Z])[a-zA-Z\d]{5,8}(?:-\d+)?$/i.exec(name)?.[1];
  const parts = start?.split(/[-_]+/).filter(Boolean) ?? [];
  return parts.length > 0 && parts.every(isWritten) ? start : undefined;
}

/** It says how an element is just now, or what sets it apart from its fellows. */
const STATE =
  /^(?:is|has|no|not|with|js|status|category|tag|format|author|product_cat|product_tag)[-_].|(?:^|[-_])(?:active|current|selected|open|closed|first|last|odd|even|new|featured|sticky|hover|focus|visible|hidden|disabled|enabled|loaded|loading|lazy\w*|animated?|in-?stock|out-?of-?stock|sold-?out|(?:un)?available|on-?sale|success|danger|warning|error)$/i;

/** It says how an element looks, as the classes of Bootstrap and Tailwind do. */
const LOOKS =
  /^(?:(?:[mp][trblxyse]?|[whdz]|u|g|min|max|bg|text|font|fw|fs|border|rounded|shadow|flex|items|justify|align|self|gap|space|overflow|object|leading|tracking|whitespace|cursor|transition|duration|ease|opacity|col|float|position|inline|line|break|aspect|size|color|pull|order|top|left|right|bottom|inset|list-none|grid-cols)(?:-.*)?(?<!^text)|relative|absolute|block|grid|group|row|container|clearfix|clear|cf|truncate|uppercase|capitalize|underline|bold|italic|small|large|center|wrapper|inner)$/;

export const isState = (name: string): boolean => STATE.test(name);
export const isLooks = (name: string): boolean => LOOKS.test(name);
