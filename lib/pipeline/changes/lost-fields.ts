/** Tells a field that a new layout hides from the extractor from one that the site has taken off the page. */
import { groupBy } from '../../collections.ts';
import type { Document } from '../../document/document.ts';
import type { Extracted, Value } from '../records.ts';
import { steady } from './sameness.ts';

/** The markup and the visible text of a page, now and as it was last stored. */
type PageVersions = Record<'now' | 'then', { markup: string; text: string }>;

/** So many records seldom lose the same field on the same day. */
const SEVERAL = 3;
const MOST_SAMPLES = 20;

const has = (record: Extracted, name: string): boolean => (record.fields[name] ?? false) !== false;

/** Numbers lose their separators, so that an amount is found in any notation. */
const searchable = (text: string): string => text.replace(/(?<=\d)[.,'\s](?=\d)/g, '').toLowerCase();

/** The start of a value, or of a list's first entry. A URL may have been written relative to the page. */
function sampleOf(value: Value | undefined): string {
  if (typeof value === 'object') return value ? sampleOf(Object.values(value)[0]) : '';
  return searchable(String(value).replace(/^https?:\/\/.*\/(?=.)/, '')).slice(0, 40);
}

/** Whether the page shows one of the values as often as it did. */
function showsStill(values: Value[], { now, then }: PageVersions): boolean {
  const samples = values.slice(0, MOST_SAMPLES).map(sampleOf).filter(Boolean);
  return (['text', 'markup'] as const).some((form) => {
    const [is, was] = [searchable(now[form]), searchable(then[form])];
    return samples.some((sample) => was.includes(sample) && is.split(sample).length >= was.split(sample).length);
  });
}

/** As the struck price becomes the price when a sale ends. */
function hasMoved(name: string, olds: Extracted[], news: Extracted[]): boolean {
  const values = new Set(olds.filter((old) => has(old, name)).map(({ fields }) => steady('', fields[name])));
  const entriesOf = (records: Extracted[]): string[] =>
    records.flatMap(({ fields }) =>
      Object.entries(fields).flatMap(([other, value]) =>
        values.has(steady('', value)) ? `${other} ${steady('', value)}` : [],
      ),
    );
  const known = new Set(entriesOf(olds));
  return entriesOf(news).some((entry) => !known.has(entry));
}

/** The fields that some of the old records have and none of the new. It is cheap, and nearly always empty. */
const missingFields = (olds: Extracted[], news: Extracted[]): string[] =>
  news.length === 0
    ? []
    : [...new Set(olds.flatMap(({ fields }) => Object.keys(fields)))].filter(
        (name) =>
          olds.some((old) => has(old, name)) &&
          !news.some((record) => has(record, name) || record.blank?.includes(name)),
      );

/** Those of the missing fields that the layout has lost. There are no `versions` if the body is the same as before. */
function lostFields(olds: Extracted[], news: Extracted[], versions: PageVersions | undefined): string[] {
  const missing = missingFields(olds, news);
  if (!versions) return missing;
  const valuesOf = (name: string): Value[] => olds.flatMap((old) => (has(old, name) ? [old.fields[name]!] : []));
  const [flags, others] = [true, false].map((isFlag) =>
    missing.filter((name) => (valuesOf(name)[0] === true) === isFlag),
  );
  const lost = others!.filter((name) => {
    const values = valuesOf(name);
    const isEverywhere = values.length >= SEVERAL && values.length === olds.length;
    return !hasMoved(name, olds, news) && (isEverywhere || showsStill(values, versions));
  });
  // A flag has no text to look for, and one that drops is mostly the very news that is watched for.
  const isSameText = versions.now.text === versions.then.text;
  return [...lost, ...flags!.filter((name) => lost.length > 0 || (isSameText && valuesOf(name).length >= SEVERAL))];
}

/** By the type of record. Products and articles have rules of their own for what a page may leave out. */
export async function lostFieldsOf(
  page: Document,
  olds: Extracted[],
  news: Extracted[],
  earlier: (() => Promise<Document>) | undefined,
): Promise<Map<string, string[]>> {
  const [oldsByType, newsByType] = [groupBy(olds, ({ type }) => type), groupBy(news, ({ type }) => type)];
  const suspects = [...newsByType].filter(
    ([type, records]) =>
      type !== 'product' && type !== 'article' && missingFields(oldsByType.get(type) ?? [], records).length > 0,
  );
  if (suspects.length === 0) return new Map();
  const { visibleText } = await import('../../document/visible-text.ts');
  const formsOf = (version: Document) => ({ markup: version.text, text: visibleText(version).text });
  const versions = earlier && { now: formsOf(page), then: formsOf(await earlier()) };
  return new Map(suspects.map(([type, records]) => [type, lostFields(oldsByType.get(type)!, records, versions)]));
}
