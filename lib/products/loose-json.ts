import { decodeHTML } from 'entities';
import { jsonrepair } from 'jsonrepair';
import { parseJson } from '../document/json.ts';

/** jsonrepair backtracks and copies, so its time grows faster than its input. */
const MAX_REPAIR_CHARACTERS = 50_000;

/** Reads JSON as shop templates write it. Gives undefined for what no repair makes readable. */
export function parseLooseJson(code: string): unknown {
  return attempt(() => parseJson(code)) ?? repair(unwrap(code));
}

function repair(json: string): unknown {
  const mended = mend(json);
  return (
    attempt(() => parseJson(mended)) ??
    attempt(() => parseJson(`[${mended}]`)) ??
    (json.length > MAX_REPAIR_CHARACTERS
      ? undefined
      : (attempt(() => parseJson(jsonrepair(mended))) ?? attempt(() => parseJson(jsonrepair(json)))))
  );
}

/** Drops CDATA and comment wrappers, a closing semicolon, and HTML escaping of the whole script. */
function unwrap(code: string): string {
  const bare = code.replace(/<!\[CDATA\[|\]\]>/g, '');
  const json = /^[^"]{0,200}&(?:quot|#34);/.test(bare) ? decodeHTML(bare) : bare;
  const end = Math.max(json.lastIndexOf('}'), json.lastIndexOf(']')) + 1;
  return json.slice(json.search(/[[{]/), /["\d]/.test(json.slice(end)) ? undefined : end);
}

/** After a string's closing quote comes a colon, a bracket, the next key or value, or a comment. */
const AFTER_STRING = /\s*(?::|[}\]]|,\s*(?:["'{}[\],]|\/[/*]|\w+\s*:\s*["\d[{]|$)|"[@\w]+"\s*:|\/[/*]|$)/y;
const AFTER_VALUE = /\s*[,}\]]/y;
const AFTER_OBJECT = /\s*\{/y;
const ESCAPE = /["\\/bfnrt]|u[\da-fA-F]{4}/y;

/**
 * Mends, in one pass, the faults of pasting text into a template: raw line breaks, quotes and backslashes in a string,
 * a value left empty, and a comma too many or too few. jsonrepair refuses or misreads an inch mark before a comma.
 */
function mend(json: string): string {
  let inString = false;
  let escapedAt = -1;
  // oxlint-disable-next-line no-control-regex
  return json.replace(/["\\,:}\x00-\x1f]/g, (character, at: number) => {
    const before = (pattern: RegExp) => ((pattern.lastIndex = at + 1), pattern.test(json));
    if (at === escapedAt) return character;
    if (!inString) {
      inString = character === '"';
      if (character === ':' && before(AFTER_VALUE)) return ':null';
      if (character === '}' && before(AFTER_OBJECT)) return '},';
      return character === ',' && before(AFTER_VALUE) ? '' : character;
    }
    if (character === '\\') {
      if (!before(ESCAPE)) return json[at + 1] === "'" ? '' : '\\\\';
      escapedAt = at + 1;
    } else if (character === '"') {
      if (!before(AFTER_STRING)) return '\\"';
      inString = false;
    }
    return character < ' ' ? ' ' : character;
  });
}

function attempt(parse: () => unknown): unknown {
  try {
    return parse();
  } catch {
    return undefined;
  }
}
