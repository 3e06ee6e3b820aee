/** An `InStock` that is only assumed is no news, so alerts go on from the last stock that the page stated. */
import { type Baseline, type Change, type Fields, type PageState, recordRow } from '../records.ts';

export const isStockAssumed = ({ sources }: { sources?: unknown }): boolean =>
  (sources as Fields | undefined)?.availability === 'assumed';

export const withoutAssumedStock = (row: Fields): Fields =>
  isStockAssumed(row) ? { ...row, availability: null } : row;

const lastStated = (baselines: Record<string, Baseline> = {}): Baseline['last'] | undefined =>
  Object.entries(baselines).find(([key]) => key.endsWith(' availability'))?.[1].last;

/**
 * Once a page states its stock again, the change is from what it last stated. So sold out, assumed, in stock raises
 * its alert at the last step, although the field has the same value there as before.
 */
export function withStatedStock(before: PageState | undefined, after: PageState | undefined, all: Change[]): Change[] {
  const assumed = new Set(before?.records?.filter(isStockAssumed).map(({ key }) => key));
  if (assumed.size === 0) return all;
  const changes = new Map<string | Change, Change>(all.map((change) => [change.key ?? change, change]));
  for (const record of after?.records ?? []) {
    const { url, key } = record;
    const [from, to] = [lastStated(before?.baselines?.[key]), record.fields.availability];
    if (!assumed.has(key) || isStockAssumed(record) || !from || to !== 'InStock' || from === to) continue;
    const change = changes.get(key) ?? { url, key, change: 'changed', record: recordRow(record) };
    changes.set(key, { ...change, fields: { ...change.fields, availability: { from, to } } });
  }
  return [...changes.values()];
}
