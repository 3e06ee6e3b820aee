export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export const slices = <T>(items: readonly T[], size: number): T[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) => items.slice(index * size, (index + 1) * size));

export async function* batches<T>(items: AsyncIterable<T> | Iterable<T>, size: number): AsyncGenerator<T[]> {
  let batch: T[] = [];
  for await (const item of items) {
    if (batch.push(item) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/**
 * For what runs for every page. On Node 20 a spread that meets few shapes gives each object that gains a field a shape of its
 * own, which slows all the code that it then passes through. This one meets many. `Object.assign` would make hash tables of them.
 */
export const merged = <First extends object, const Second extends object>(
  first: First,
  second: Second,
): Omit<First, keyof Second> & Second => ({ ...first, ...second });

/** Adds two sets of figures, name by name. */
export function sum<T extends { [K in keyof T]: number }>(first: T, second: Partial<T>): T {
  const total: Record<string, number> = { ...first };
  for (const name in second) total[name] = (total[name] ?? 0) + (second[name] ?? 0);
  return total as T;
}
