/** How alike two names are, from 0 to 1. Pairs of letters are compared, since not every script has spaces. */
export function likeness(a: string, b: string): number {
  const [first, second] = [known(a), known(b)];
  if (first.size === 0 || second.size === 0) return 0;
  let shared = 0;
  for (const pair of first) if (second.has(pair)) shared++;
  // A title often adds the brand or the shop to a name, so being contained counts for as much as being equal.
  return (shared / Math.min(first.size, second.size) + shared / Math.max(first.size, second.size)) / 2;
}

const MOST_KNOWN = 16;
const latest = new Map<string, Set<number>>();

/** A page's few names are compared with each of its headings. */
function known(name: string): Set<number> {
  if (latest.size > MOST_KNOWN) latest.clear();
  return latest.get(name) ?? latest.set(name, pairsOf(name)).get(name)!;
}

function pairsOf(name: string): Set<number> {
  const letters = name
    .slice(0, 200)
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, '');
  const pairs = new Set<number>();
  for (let at = letters.length === 1 ? 0 : 1; at < letters.length; at++) {
    pairs.add((letters.charCodeAt(at - 1) << 14) ^ letters.charCodeAt(at));
  }
  return pairs;
}
