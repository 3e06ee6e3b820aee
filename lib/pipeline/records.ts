/** Records, what is remembered of a page between runs, and changes. All of it is plain JSON. */

export type Value = string | number | boolean | null | Value[] | { [name: string]: Value };
export type Fields = Record<string, Value>;

/** A record as an extractor gives it. A field without a value is left out. */
export interface Extracted {
  type: string;
  fields: Fields;
  /** Where on the page each field came from. */
  sources?: Record<string, string>;
  /** The fields that the page itself gives as null or false, so that no new layout can have hidden them. */
  blank?: string[];
}

export interface StoredRecord extends Omit<Extracted, 'blank'> {
  /** Given when the record is first seen, and kept for as long as it lives. */
  key: string;
  url: string;
  /** The other page that its own names with `rel=canonical`. */
  canonicalUrl?: string;
  firstSeen: number;
  lastSeen: number;
  /** An earlier version of the extractor read it, from a body that could not be read again. */
  outdated?: true;
}

export const storable = ({ blank: _, ...record }: Extracted): Extracted => record;

export interface PageState {
  /** The page's current records. */
  records?: StoredRecord[];
  /** Records that were current until a filter dropped them, as last reported. */
  filtered?: StoredRecord[];
  /** A valve had a hand in the records, so the extractors' own cannot be compared with them. */
  rewritten?: true;
  /** The fingerprint of the last good visible text, while the stored body is a challenge or the like. */
  text?: string;
  /** What alerts are measured from: by record key, and then by the rules' id and the field. */
  baselines?: Record<string, Record<string, Baseline>>;
  /** By key, the watched fields of records that were removed, so that their return can be judged. */
  departed?: Record<string, Fields>;
  /** Its body has further rows, which count on an earlier page of its list. */
  hasRepeats?: true;
  /** The page's state lay in a damaged index, so what the page shows next is no news. */
  isLost?: true;
}

/** The records that filters dropped from a page, as far as it takes to see that they are copies of another page's. */
export interface DroppedRecords {
  fingerprint: string;
  canonicalUrl?: string;
}

export interface Baseline {
  /** The latest value that the field had. */
  last: Value;
  /** The highest and the lowest amount since the last alert. */
  high?: number;
  low?: number;
  currency?: string;
  /** Where the amount last stood in each of the other currencies that it has had. */
  others?: Record<string, Baseline>;
}

/** A rule of a sink's `when` that a change meets. */
export interface Alert {
  /** Such as `price falls 10%`. */
  rule: string;
  field?: string;
  /** What was compared. A fall may be measured from a value of some runs ago. */
  from?: Value;
  to?: Value;
}

/** A line of the `records` export. */
export type RecordRow = Fields & { key: string; url: string; type: string; canonicalUrl?: string };

export interface Change {
  url: string;
  /** Absent where the change is to a page and not to a record. */
  key?: string;
  change: 'added' | 'changed' | 'removed';
  fields?: Record<string, { from: Value; to: Value }>;
  /** The record as it is now, or as it last was if it is removed. */
  record?: RecordRow;
  /** The filter that drops the record from now on. */
  filtered?: string;
  /** The rules that it meets, by the id of the list that they are in. Rows have `alerts` in its place. */
  met?: Record<string, Alert[]>;
  alerts?: Alert[];
}

/** A changed record as it was. */
export const rowBefore = ({ record, fields = {} }: Change): Fields => ({
  ...record,
  ...Object.fromEntries(Object.entries(fields).map(([name, { from }]) => [name, from])),
});

const ROW_NAMES = new Map([
  ['key', 'itemKey'],
  ['url', 'itemUrl'],
  ['canonicalUrl', 'itemCanonicalUrl'],
  ['type', 'itemType'],
  ['sources', 'itemSources'],
  ['firstSeen', 'itemFirstSeen'],
  ['lastSeen', 'itemLastSeen'],
]);

/** A field's name in a row, where it must not hide one of the row's own. */
export const columnOf = (field: string): string => ROW_NAMES.get(field) ?? field;

/** The flat row of a record that has not been stored, as `gossamer extract` prints it. */
export function extractedRow(
  url: string,
  { type, fields, sources }: Extracted,
): Fields & Pick<RecordRow, 'url' | 'type'> {
  const columns = Object.fromEntries(Object.entries(fields).map(([name, value]) => [columnOf(name), value]));
  return { url, type, ...columns, ...(sources && { sources }) };
}

export const recordRow = (record: StoredRecord): RecordRow => ({
  ...extractedRow(record.url, record),
  ...(record.canonicalUrl && { canonicalUrl: record.canonicalUrl }),
  key: record.key,
  firstSeen: new Date(record.firstSeen).toISOString(),
  lastSeen: new Date(record.lastSeen).toISOString(),
});

const FIELD_NAMES = new Map([...ROW_NAMES].map(([field, column]) => [column, field]));

/** The record that a row was made of. */
export function storedRecordOf(row: RecordRow): StoredRecord {
  const { key, url, canonicalUrl, type, sources, firstSeen, lastSeen, ...columns } = row;
  return {
    key,
    url,
    ...(canonicalUrl && { canonicalUrl }),
    type,
    fields: Object.fromEntries(Object.entries(columns).map(([name, value]) => [FIELD_NAMES.get(name) ?? name, value])),
    ...(sources && { sources: sources as Record<string, string> }),
    firstSeen: Date.parse(firstSeen as string),
    lastSeen: Date.parse(lastSeen as string),
  };
}

/** The memory of a page that answered 304. */
export const unchanged = (before: PageState, at: number): PageState =>
  before.records ? { ...before, records: before.records.map((record) => ({ ...record, lastSeen: at })) } : before;

/** How people name the site of a URL. */
export const shopOf = (url: string): string => new URL(url).host.replace(/^www\./, '');
