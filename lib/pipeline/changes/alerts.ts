/**
 * Judges changes by the sinks' rules as the page is read. Verdicts and baselines are then committed with the page, so
 * an alert is raised once, however often and however late it is delivered.
 */
import type { Rule } from '../../job/alert-schema.ts';
import { parsePrice } from '../../products/price.ts';
import { anyOf } from '../matching.ts';
import {
  type Baseline,
  type Change,
  columnOf,
  type Fields,
  type PageState,
  rowBefore,
  type Value,
} from '../records.ts';
import { isStockAssumed, withoutAssumedStock, withStatedStock } from './assumed-stock.ts';
import { alertOf, amountOf, isNumeric, rulesId } from './rules.ts';
import { steady } from './sameness.ts';

type Baselines = Record<string, Baseline>;

/** Of one page. Those that went last are kept. */
const MOST_DEPARTED = 200;

export interface AlertJudge {
  /** Adds the rules that each change meets, and the baselines for the next run. */
  records(
    before: PageState | undefined,
    after: PageState | undefined,
    changes: Change[],
  ): { pageState: PageState | undefined; changes: Change[] };
  /** A change holds only excerpts of a page's text, so the whole texts are given. */
  text(change: Change, from: string, to: string): Change;
}

function valueAt(row: Fields, field: string): Value {
  const path = Object.hasOwn(row, columnOf(field)) ? [columnOf(field)] : field.split('.');
  return path.reduce<Value>((value, step) => (value as Fields | null)?.[step] ?? null, row);
}

function currencyOf(row: Fields, value: Value): string | undefined {
  const written = typeof value === 'string' ? parsePrice(value) : {};
  return written.currency ?? written.symbol ?? (typeof row.currency === 'string' ? row.currency : undefined);
}

/** A page that shows no amount or no stock for a while has not changed them, so their last values are kept. */
const isRemembered = (rule: Rule): boolean => isNumeric(rule) || rule.field === 'availability';

const isSame = (a: Value, b: Value): boolean => steady('', a) === steady('', b);

/** A stored baseline is dropped if the value has since moved without a change, as when an extractor was improved. */
function baselineOf(stored: Baseline | undefined, row: Fields, field: string): Baseline {
  const last = valueAt(row, field);
  const isUnstated = last === null || (field === 'availability' && isStockAssumed(row));
  return stored && (isUnstated || isSame(stored.last, last)) ? stored : { last, currency: currencyOf(row, last) };
}

const isOtherCurrency = ({ currency }: Baseline, now: string | undefined): boolean =>
  currency !== undefined && now !== undefined && currency !== now;

/** An amount that comes in another currency is measured from the last one in that currency, if there was one. */
function switchedTo(currency: string | undefined, { others, ...own }: Baseline): Baseline | undefined {
  if (!isOtherCurrency(own, currency)) return undefined;
  const known = new Map(Object.entries({ ...others, [own.currency!]: own }));
  const earlier = known.get(currency!) ?? { last: null, currency };
  known.delete(currency!);
  return { ...earlier, others: Object.fromEntries(known) };
}

function advanced(stored: Baseline, row: Fields, field: string, isTold: boolean): Baseline {
  const last = valueAt(row, field);
  if (last === null) return stored;
  const currency = currencyOf(row, last);
  const before = (amountOf(last) === undefined ? undefined : switchedTo(currency, stored)) ?? stored;
  const { others } = before;
  const [was, now] = [before.last, last].map(amountOf);
  if (isTold || was === undefined || now === undefined) return { last, currency, others };
  const [high, low] = [Math.max(before.high ?? was, now), Math.min(before.low ?? was, now)];
  return { last, high, low, currency: currency ?? before.currency, others };
}

export function createAlertJudge(ruleLists: Rule[][]): AlertJudge {
  const compiled = (rules: Rule[]) =>
    rules.flatMap((rule) => (rule.field ? { ...rule, field: rule.field, applies: anyOf(rule.match) } : []));
  const lists = new Map(ruleLists.map((rules) => [rulesId(rules), compiled(rules)]));

  /** Rules that have been edited measure on from where the former ones did. */
  const inherited = (stored: Baselines, field: string): Baseline | undefined =>
    Object.entries(stored).find(([key]) => key.endsWith(` ${field}`) && !lists.has(key.split(' ')[0]!))?.[1];

  function judge(change: Change, was: Fields, now: Fields, stored: Baselines = {}): [Change, Baselines] {
    const met: NonNullable<Change['met']> = {};
    const baselines: Baselines = {};
    for (const [id, all] of lists) {
      const rules = all.filter(({ applies }) => applies(change.url));
      const before = (field: string): Baseline =>
        baselineOf(stored[`${id} ${field}`] ?? inherited(stored, field), was, field);
      const alerts = rules.flatMap((rule) => {
        if (rule.field === 'availability' && isStockAssumed(now)) return [];
        const [baseline, to] = [before(rule.field), valueAt(now, rule.field)];
        const switched = isNumeric(rule) && switchedTo(currencyOf(now, to), baseline);
        if (switched) return alertOf(rule, switched, to) ?? [];
        if (isSame(baseline.last, to) || isSame(valueAt(was, rule.field), to)) return [];
        if (rule.field === 'price' && isOtherCurrency(baseline, currencyOf(now, to))) return [];
        return alertOf(rule, baseline, to) ?? [];
      });
      if (alerts.length > 0) met[id] = alerts;
      for (const { field } of rules.filter(isRemembered))
        baselines[`${id} ${field}`] = advanced(before(field), withoutAssumedStock(now), field, alerts.length > 0);
    }
    return [Object.keys(met).length > 0 ? { ...change, met } : change, baselines];
  }

  /** As much of a removed record as the rules look at, or nothing if none applies to it. */
  function remainsOf({ url, record }: Change): Fields | undefined {
    const fields = [...lists.values()].flat().flatMap(({ field, applies }) => (applies(url) ? field : []));
    const columns = [...fields.flatMap((field) => [columnOf(field), field.split('.')[0]!]), 'currency', 'variant'];
    return fields.length > 0
      ? Object.fromEntries(Object.entries(withoutAssumedStock(record!)).filter(([name]) => columns.includes(name)))
      : undefined;
  }

  return {
    text: (change, from, to) => judge(change, { text: from }, { text: to })[0],
    records(before, after, changes) {
      const all = new Map(Object.entries(before?.baselines ?? {}));
      const departed = new Map(Object.entries(before?.departed ?? {}));
      const sources = new Map(before?.records?.map(({ key, sources }) => [key, sources]));
      const judged = withStatedStock(before, after, changes).map((change) => {
        const { key, record } = change;
        if (!key || !record) return change;
        if (change.change === 'removed') {
          const remains = remainsOf(change);
          if (remains) departed.set(key, remains);
          return change;
        }
        const was =
          change.change === 'changed' ? { ...rowBefore(change), sources: sources.get(key) ?? null } : departed.get(key);
        departed.delete(key);
        if (!was || (change.change === 'added' && !isSame(was.variant ?? null, record.variant ?? null))) {
          all.delete(key);
          return change;
        }
        const [result, baselines] = judge(change, was, record, all.get(key));
        all.set(key, baselines);
        return result;
      });
      const gone = [...departed].slice(-MOST_DEPARTED);
      if (!after && gone.length === 0) return { changes: judged, pageState: undefined };
      const living = [...(after?.records ?? []), ...(after?.filtered ?? [])].map(({ key }) => key);
      const known = new Set([...living, ...gone.map(([key]) => key)]);
      const kept = [...all].filter(([key, baselines]) => known.has(key) && Object.keys(baselines).length > 0);
      return {
        changes: judged,
        pageState: {
          ...after,
          baselines: kept.length > 0 ? Object.fromEntries(kept) : undefined,
          departed: gone.length > 0 ? Object.fromEntries(gone) : undefined,
        },
      };
    },
  };
}
