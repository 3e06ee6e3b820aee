export const plain = (word: string): string => word.toLowerCase().replace(/[^a-z\d]/g, '');

/** The candidate that is a typing error or two away, whatever its letter case, dashes and underscores. */
export function closest(word: string, candidates: readonly string[]): string | undefined {
  const typed = plain(word).slice(0, 64);
  const [best] = candidates
    .map((candidate) => ({ candidate, typos: editDistance(typed, plain(candidate)) }))
    .sort((a, b) => a.typos - b.typos);
  return best && best.typos <= (typed.length > 5 ? 2 : 1) ? best.candidate : undefined;
}

/** Counts insertions, deletions, changes and swaps of neighbours. */
function editDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const above = rows[i - 1]!;
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap =
        i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? rows[i - 2]![j - 2]! + 1 : Infinity;
      row.push(Math.min(above[j]! + 1, row[j - 1]! + 1, above[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1), swap));
    }
    rows.push(row);
  }
  return rows[a.length]![b.length]!;
}
