/** Which of a page's records is which of those that it had before. */
import { createHash } from 'node:crypto';
import type { DroppedRecords, Extracted, StoredRecord } from '../records.ts';
import type { Job } from '../../job/schema.ts';
import { givesType } from '../extractors/extraction.ts';
import { anyOf } from '../matching.ts';
import { steady } from './sameness.ts';

/** Records that differ in one of these are different things, unless a better sign says otherwise. */
const IDENTIFIERS = ['sku', 'gtin', 'mpn', 'id'];
const LABELS = ['url', 'link', 'variant', 'name', 'title'];
/** DynamoDB takes a key of 2,048 bytes. */
const MAX_KEY_BYTES = 1024;

export const fingerprint = (content: string | Buffer): string =>
  createHash('sha256').update(content).digest('base64url').slice(0, 22);

export const shortHash = (text: string, length = 10): string => fingerprint(text).slice(0, length);

const valueOf = (record: Extracted, field: string): string => steady(field, record.fields[field]);
const differIn = (a: Extracted, b: Extracted, field: string): boolean =>
  field in a.fields && field in b.fields && valueOf(a, field) !== valueOf(b, field);
const agreeIn = (a: Extracted, b: Extracted, field: string): boolean =>
  field in a.fields && valueOf(a, field) === valueOf(b, field);

export const isIdentified = (record: Extracted): boolean => IDENTIFIERS.some((field) => field in record.fields);

/** The field that best tells a record from others, if it has one. */
export const identityOf = (record: Extracted): string[] =>
  [...IDENTIFIERS, ...LABELS].filter((field) => field in record.fields).slice(0, 1);

/** Returns a function that gives the fields which the job names as the `key` of a type of record on a page. */
export function keysOf({ extract }: Pick<Job, 'extract'>): (type: string, url?: string) => string[] | undefined {
  const keys = extract.flatMap((config) =>
    'key' in config && config.key ? { config, applies: anyOf(config.match), fields: config.key } : [],
  );
  return (type, url) => keys.find((key) => givesType(key.config, type) && (!url || key.applies(url)))?.fields;
}

/** What a record is known by within its site, on whichever page it stands. One with no telling field is known by them all. */
export function signOf(record: Extracted, key: string[] | undefined): string {
  const fields = (key ?? identityOf(record)).filter((field) => field in record.fields);
  const values =
    fields.length > 0 ? [...fields, 'variant'].map((field) => valueOf(record, field)) : steady('', record.fields);
  return JSON.stringify([record.type, fields, values]);
}

/** A page's only record is replaced, and not changed, when no number stays and it is another variant or product. */
function isReplaced(old: Extracted, record: Extracted): boolean {
  const agree = (fields: string[]): boolean => fields.some((field) => agreeIn(old, record, field));
  if (agree(IDENTIFIERS)) return false;
  if (differIn(old, record, 'variant')) return true;
  return IDENTIFIERS.some((field) => differIn(old, record, field)) && !agree(['name', 'title']);
}

/** Pairs records of one type, by the surest sign first. `key` is the user's own choice of fields. */
export function pairUp(before: StoredRecord[], now: Extracted[], key?: string[]): Map<Extracted, StoredRecord> {
  const pairs = new Map<Extracted, StoredRecord>();
  const unpaired = new Set(before);

  /** Records that differ in one of `distinct` are not paired. */
  function pairBy(fields: string[] | undefined, distinct: string[] = []): void {
    const signOf = (record: Extracted): string =>
      fields ? fields.map((field) => valueOf(record, field)).join('\0') : steady('', record.fields);
    const waiting = new Map<string, StoredRecord[]>();
    for (const old of [...unpaired].reverse()) {
      const sign = signOf(old);
      if (/[^\0]/.test(sign))
        waiting
          .set(sign, waiting.get(sign) ?? [])
          .get(sign)!
          .push(old);
    }
    for (const record of waiting.size > 0 ? now.filter((record) => !pairs.has(record)) : []) {
      const alike = waiting.get(signOf(record));
      const old = alike?.at(-1);
      if (!old || distinct.some((field) => differIn(old, record, field))) continue;
      pairs.set(record, alike!.pop()!);
      unpaired.delete(old);
    }
  }

  if (!key && before.length === 1 && now.length === 1) {
    return isReplaced(before[0]!, now[0]!) ? pairs : pairs.set(now[0]!, before[0]!);
  }
  pairBy(undefined);
  if (key) {
    pairBy(key);
    return pairs;
  }
  pairBy([...IDENTIFIERS, ...LABELS]);
  for (const field of IDENTIFIERS) pairBy([field]);
  const haveVariants = (records: Extracted[]): boolean => records.some(({ fields }) => 'variant' in fields);
  const isVaried = haveVariants(now) || (before.length > 1 && haveVariants(before));
  const labels = LABELS.filter((field) => (field === 'variant' ? isVaried : now.some(({ fields }) => field in fields)));
  // Variants share a name, so where a page has a better label the name says nothing.
  if (labels.length > 0) pairBy(labels.slice(0, 1), IDENTIFIERS);
  else pairBy(Object.keys(now[0]?.fields ?? {}).slice(0, 1), IDENTIFIERS);
  // A page may not say which variant its only one is. Then the price is all that there is to go by.
  if (isVaried && Math.min(before.length, now.length) === 1) pairBy(['name', 'price'], [...IDENTIFIERS, 'variant']);
  return pairs;
}

/** Makes a key that is not yet in `taken`, and adds it there. */
export function newKey(url: string, record: Extracted, taken: Map<string, number>, key?: string[]): string {
  const fields = key ?? identityOf(record);
  const identity = fields.map((field) => valueOf(record, field)).join(',');
  const whole = `${url}#${record.type}${identity && `:${identity}`}`;
  const stem = Buffer.byteLength(whole) > MAX_KEY_BYTES ? `${url.slice(0, 200)}#${fingerprint(whole)}` : whole;
  let fresh = stem;
  while (taken.has(fresh)) fresh = `${stem}~${taken.set(stem, taken.get(stem)! + 1).get(stem)}`;
  taken.set(fresh, 1);
  return fresh;
}

/** The type and the identity that a key was made of, if its record had one. */
export const identityInKey = (key: string): string | undefined => /#([^#:]+:.+)/s.exec(key)?.[1];

/** A picture may differ between two URLs of one product. */
export const describeDropped = (records: Extracted[], canonicalUrl: string | undefined): DroppedRecords | undefined =>
  records.length > 0
    ? {
        fingerprint: fingerprint(
          steady(
            '',
            records.map(({ fields }) => ({ ...fields, image: null })),
          ),
        ),
        canonicalUrl,
      }
    : undefined;
