import { GossamerError, messageOf } from '../errors.ts';
import { compileRegex } from './regex.ts';

export type Matcher = (text: string) => boolean;

/** Looks for a user's regular expression anywhere in a text, in linear time, so that no pattern can hang us. */
export function regexMatcher(source: string): Matcher {
  try {
    const regex = compileRegex(source);
    return (text) => regex.matcher(text).find();
  } catch (error) {
    throw new GossamerError(
      'USAGE',
      `"${source}" is not a usable pattern (${messageOf(error)}). It is a regular expression, so any text is .* and not *. Look-around and back-references are not supported.`,
    );
  }
}

/** The earliest place for each part leaves most room for the rest, so nothing is ever tried twice. */
export function globMatcher(glob: string): Matcher {
  const [first = '', ...middle] = glob.split('*');
  const last = middle.pop();
  if (last === undefined) return (text) => text === first;
  return (text) => {
    if (!text.startsWith(first)) return false;
    let at = first.length;
    for (const part of middle) {
      const found = text.indexOf(part, at);
      if (found < 0) return false;
      at = found + part.length;
    }
    return text.length - last.length >= at && text.endsWith(last);
  };
}

function pathMatcher(source: string): Matcher {
  const matches = regexMatcher(source);
  return (url) => matches(/^[^/]*\/\/[^/]*([^?#]*)/.exec(url)?.[1] ?? '');
}

/** A job file's pattern: a glob over the whole URL, or a regular expression for it after `re:`, or for its path after `path:`. */
export function patternMatcher(pattern: string): Matcher {
  if (pattern.startsWith('path:')) return pathMatcher(pattern.slice(5));
  return pattern.startsWith('re:') ? regexMatcher(pattern.slice(3)) : globMatcher(pattern);
}
