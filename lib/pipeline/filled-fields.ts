/** How often each field of the records has a value. A selector that has gone wrong shows here first. */
import type { ExtractorConfig } from '../job/record-schema.ts';
import { counted, figure, printable } from '../wording.ts';
import { givesType } from './extractors/extraction.ts';
import { columnOf, type Extracted, type Value } from './records.ts';

/** The records of one type. */
export interface FilledFields {
  type: string;
  records: number;
  /** By field, how many of them have it. A field that the job names and no record has is here with 0. */
  filled: Record<string, number>;
}

export type FieldCounts = Map<string, { records: number; filled: Map<string, number> }>;

/** A page may choose the names, and the counts are kept in the run's item. */
const [MOST_TYPES, MOST_FIELDS, LONGEST_NAME] = [10, 50, 60];

const isFilled = (value: Value): boolean => value !== null && value !== '' && !(Array.isArray(value) && !value.length);

/** The columns that a job names for its records of a type. */
export const namedFields = (extract: readonly ExtractorConfig[], type: string): string[] =>
  extract
    .filter((config) => givesType(config, type))
    .flatMap((config) => [
      ...Object.keys(('fields' in config && config.fields) || {}),
      ...Object.keys(('follow' in config && config.follow?.fields) || {}),
      ...(('key' in config && config.key) || []),
    ])
    .map(columnOf);

export function countFields(counts: FieldCounts, { type, fields }: Pick<Extracted, 'type' | 'fields'>): void {
  if (!counts.has(type) && counts.size < MOST_TYPES && type.length <= 2 * LONGEST_NAME)
    counts.set(type, { records: 0, filled: new Map() });
  const ofType = counts.get(type);
  if (!ofType) return;
  ofType.records++;
  for (const [field, value] of Object.entries(fields)) {
    const name = columnOf(field);
    const known = ofType.filled.get(name);
    // Far more are counted than are shown, so that a field which the job names is never among those left out.
    if (known !== undefined || ofType.filled.size < 20 * MOST_FIELDS)
      ofType.filled.set(name, (known ?? 0) + Number(isFilled(value)));
  }
}

export const filledFieldsOf = (counts: FieldCounts, extract: readonly ExtractorConfig[]): FilledFields[] =>
  [...counts].map(([type, { records, filled }]) => {
    const named = namedFields(extract, type);
    const found = [...filled.keys()].filter((name) => name.length <= LONGEST_NAME).slice(0, MOST_FIELDS);
    const entries = [...named, ...found].map((name) => [name, filled.get(name) ?? 0] as const);
    return { type, records, filled: Object.fromEntries(entries) };
  });

/** Such as `40 job records, with these fields filled: id 40, salary 31 (77%), company 0 (0%).` */
export const filledLines = (all: FilledFields[] = []): string[] =>
  all.map(({ type, records, filled }) => {
    const share = (count: number): string => (count < records ? ` (${Math.floor((100 * count) / records)}%)` : '');
    const fields = Object.entries(filled).map(([name, count]) => `${name} ${figure(count)}${share(count)}`);
    const line = `${counted(records, `${type} record`)}, with these fields filled: ${fields.join(', ')}.`;
    return printable(line.replace(/\s+/g, ' '));
  });
