/** Sums of weights by value. */

export function totalsOf<T>(weighted: [T, number][]): Map<T, number> {
  const totals = new Map<T, number>();
  for (const [value, weight] of weighted) totals.set(value, (totals.get(value) ?? 0) + weight);
  return totals;
}

export const commonest = <T>(weighted: [T, number][]): T | undefined =>
  [...totalsOf(weighted)].sort((a, b) => b[1] - a[1])[0]?.[0];
