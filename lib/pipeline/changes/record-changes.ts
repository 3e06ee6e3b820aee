/** What a page's records mean beside those that it had before. */
import { identityOf, isIdentified, newKey, pairUp } from './identity.ts';
import {
  type Change,
  columnOf,
  type Extracted,
  type Fields,
  type PageState,
  recordRow,
  storable,
  type StoredRecord,
} from '../records.ts';
import { steady } from './sameness.ts';

export interface Observation {
  url: string;
  canonicalUrl: string | undefined;
  at: number;
  records: Extracted[];
  /** False if an extractor failed, so that a missing record proves nothing. */
  complete: boolean;
  /** The types of record whose list is on the page, and empty. */
  emptyLists?: string[];
  /** The name of the filter that drops a record. */
  filterOf(record: Extracted): string | undefined;
  /** The fields that the user chose to tell records of a type apart. */
  keyOf(type: string): string[] | undefined;
  /** By the type of record, the fields that a new layout hides. Their last good values stand. */
  lostFields: Map<string, string[]>;
}

export interface Comparison {
  records: StoredRecord[];
  filtered: StoredRecord[];
  changes: Change[];
  /** Some records are the last good ones, since the page seems to have changed its layout. */
  vanished: boolean;
}

function differences(from: Fields, to: Fields): NonNullable<Change['fields']> {
  const names = [...new Set([...Object.keys(from), ...Object.keys(to)])];
  return Object.fromEntries(
    names
      .filter((name) => from[name] !== to[name] && steady(name, from[name]) !== steady(name, to[name]))
      .map((name) => [columnOf(name), { from: from[name] ?? null, to: to[name] ?? null }]),
  );
}

/** An outdated record may differ in anything through our own doing, so only what a price watch depends on is compared. */
function offerDifferences(from: Fields, to: Fields): NonNullable<Change['fields']> {
  const shared = ['price', 'availability'].filter((name) => name in from && name in to);
  const offerIn = (fields: Fields): Fields => Object.fromEntries(shared.map((name) => [name, fields[name]!]));
  return differences(offerIn(from), offerIn(to));
}

/** A record that has lost much and gained no news was most likely misread. One that sold out has news. */
function isHollow(old: Fields, { fields: now, blank }: Extracted): boolean {
  const lost = Object.keys(old).filter((name) => !(name in now) && !blank?.includes(name));
  if (lost.length === 0) return false;
  const survivors = Object.keys(old).filter(
    (name) => name in now && steady(name, old[name]) === steady(name, now[name]),
  );
  if (survivors.length === 0) return true;
  const hasNews = Object.keys(now).length > survivors.length;
  return !hasNews && (lost.includes('price') || lost.length > survivors.length);
}

export const changeOf = (change: Change['change'], record: StoredRecord): Change => ({
  url: record.url,
  key: record.key,
  change,
  record: recordRow(record),
});

/** Whether what is left of the records no longer says which is which. */
function haveLostIdentity(olds: StoredRecord[], news: Extracted[], lost: string[], key: string[] | undefined): boolean {
  const isBare = ({ fields }: Extracted): boolean => Object.values(fields).every((value) => typeof value === 'boolean');
  const identity = key ?? (olds.length > 1 ? identityOf(olds[0]!) : []);
  return lost.length > 0 && (news.every(isBare) || identity.some((name) => lost.includes(name)));
}

/** A record that has come from another page keeps its key and its past. */
export function movedRecord(old: StoredRecord, arrival: StoredRecord): { record: StoredRecord; change?: Change } {
  const record = { ...arrival, key: old.key, firstSeen: old.firstSeen };
  const fields = (old.outdated ? offerDifferences : differences)(old.fields, record.fields);
  return { record, change: Object.keys(fields).length > 0 ? { ...changeOf('changed', record), fields } : undefined };
}

export const removals = (before: PageState | undefined): Change[] =>
  (before?.records ?? []).map((record) => changeOf('removed', record));

export function compareRecords(before: PageState | undefined, observation: Observation): Comparison {
  const { url, canonicalUrl, at, complete } = observation;
  const place = { url, ...(canonicalUrl && { canonicalUrl }) };
  const result: Comparison = { records: [], filtered: [], changes: [], vanished: false };
  const wasFiltered = new Set(before?.filtered);
  const known = [...(before?.records ?? []), ...wasFiltered];
  const taken = new Map(known.map(({ key }) => [key, 1]));
  const keep = (old: StoredRecord): number => (wasFiltered.has(old) ? result.filtered : result.records).push(old);

  function add(record: Extracted, key: string[] | undefined): void {
    if (observation.filterOf(record)) return;
    const stored = { key: newKey(url, record, taken, key), ...place, ...storable(record), firstSeen: at, lastSeen: at };
    result.records.push(stored);
    result.changes.push(changeOf('added', stored));
  }

  function update(old: StoredRecord, read: Extracted, lost: string[]): void {
    const kept = Object.entries(old.fields).filter(([name]) => lost.includes(name));
    const record = kept.length > 0 ? { ...read, fields: { ...read.fields, ...Object.fromEntries(kept) } } : read;
    const filtered = observation.filterOf(record);
    const hollow = lost.includes('price') || (!old.outdated && isHollow(old.fields, read));
    result.vanished ||= hollow;
    if (hollow || (filtered && wasFiltered.has(old))) return void keep(old);
    const stored = { key: old.key, ...place, ...storable(record), firstSeen: old.firstSeen, lastSeen: at };
    const fields = (old.outdated ? offerDifferences : differences)(old.fields, record.fields);
    (filtered ? result.filtered : result.records).push(stored);
    if (Object.keys(fields).length > 0) {
      result.changes.push({ ...changeOf('changed', stored), fields, ...(filtered && { filtered }) });
    }
  }

  for (const type of new Set([...observation.records, ...known].map((record) => record.type))) {
    const olds = known.filter((record) => record.type === type);
    const news = observation.records.filter((record) => record.type === type);
    const key = observation.keyOf(type);
    const lost = observation.lostFields.get(type) ?? [];
    const pairs = pairUp(olds, news, key);
    const lostVariants = olds.length > 1 && news.length === 1 && olds.every(isIdentified) && !isIdentified(news[0]!);
    const isUnread = news.length === 0 && !observation.emptyLists?.includes(type);
    if (isUnread || lostVariants || haveLostIdentity(olds, news, lost, key)) {
      olds.forEach(keep);
      result.vanished ||= complete && olds.some((old) => !wasFiltered.has(old));
      continue;
    }
    for (const record of news) {
      const old = pairs.get(record);
      if (old) update(old, record, lost);
      else add(record, key);
    }
    const paired = new Set(pairs.values());
    for (const old of olds.filter((old) => !paired.has(old))) {
      if (!complete) keep(old);
      else if (!wasFiltered.has(old)) result.changes.push(changeOf('removed', old));
    }
  }
  return result;
}
