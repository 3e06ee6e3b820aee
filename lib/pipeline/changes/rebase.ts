/** Replaces a page's records with what today's extractors make of the same body. Nothing here is a change. */
import { type PageState, storable, type StoredRecord } from '../records.ts';
import { newKey, pairUp } from './identity.ts';
import type { Comparison, Observation } from './record-changes.ts';

const asOutdated = (record: StoredRecord): StoredRecord => ({ ...record, outdated: true });

/** For records whose body cannot be read again. */
export const allOutdated = (state: PageState): PageState => ({
  ...state,
  ...(state.records && { records: state.records.map(asOutdated) }),
  ...(state.filtered && { filtered: state.filtered.map(asOutdated) }),
});

/** A record that is read again keeps its key and its dates. One that came from a still older body is only marked. */
export function rebaseRecords(before: PageState | undefined, observation: Observation): Comparison {
  const { url, canonicalUrl, at } = observation;
  const place = { url, ...(canonicalUrl && { canonicalUrl }) };
  const current = before?.records ?? [];
  const lastSeen = current.length > 0 ? Math.max(...current.map((record) => record.lastSeen)) : at;
  const older = current.filter((record) => record.lastSeen < lastSeen);
  const filtered = new Set(before?.filtered);
  const known = [...current, ...filtered];
  const taken = new Map(known.map(({ key }) => [key, 1]));
  const records = older.map(asOutdated);

  for (const type of new Set(observation.records.map((record) => record.type))) {
    const olds = known.filter((record) => record.type === type);
    const news = observation.records.filter((record) => record.type === type);
    const key = observation.keyOf(type);
    // The body is the same, so its only record is the same thing, however differently it is read.
    const pairs = olds.length === 1 && news.length === 1 ? new Map([[news[0]!, olds[0]!]]) : pairUp(olds, news, key);
    for (const record of news) {
      const old = pairs.get(record);
      if (observation.filterOf(record) || (old && older.includes(old))) continue;
      if (old) filtered.delete(old);
      const ownKey = old?.key ?? newKey(url, record, taken, key);
      records.push({ key: ownKey, ...place, ...storable(record), firstSeen: old?.firstSeen ?? lastSeen, lastSeen });
    }
  }
  return { records, filtered: [...filtered].map(asOutdated), changes: [], vanished: false };
}
