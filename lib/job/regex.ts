/** Regular expressions that run in linear time. Bundled libraries' types stay here, out of the package's declarations. */
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';

const regexes = new LRUCache<string, RE2JS>({ max: 200, memoMethod: (source) => RE2JS.compile(source) });

export const compileRegex = (source: string): RE2JS => regexes.memo(source);

/** What a regular expression matches in a text: each time its first group that took part, or else the whole. */
export function* regexMatches(source: string, text: string): Generator<string, undefined> {
  const matcher = compileRegex(source).matcher(text);
  const groups = Array.from({ length: matcher.groupCount() }, (_, index) => index + 1);
  while (matcher.find()) {
    const found = groups.length > 0 ? groups.map((group) => matcher.group(group)).find(Boolean) : matcher.group();
    if (found) yield found;
  }
}
