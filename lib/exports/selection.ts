/** Picks the records of one type, and some of their columns. */
import { GossamerError } from '../errors.ts';
import type { ExtractorConfig } from '../job/record-schema.ts';
import { closest } from '../job/closest.ts';
import { givesType } from '../pipeline/extractors/extraction.ts';
import { namedFields } from '../pipeline/filled-fields.ts';
import { type Fields, type RecordRow } from '../pipeline/records.ts';
import { FIELDS as PRODUCT_FIELDS } from '../products/record.ts';
import { printable } from '../wording.ts';

export interface Selection {
  /** Only the records of this type. */
  type?: string;
  /** Only these columns, in this order. */
  columns?: readonly string[];
}

const MOST_NAMED = 30;

/** The row as it is selected, or none. */
export function selected(row: RecordRow, { type, columns }: Selection): Fields[] {
  if (type !== undefined && row.type !== type) return [];
  if (!columns) return [row];
  return [Object.fromEntries(columns.filter((name) => Object.hasOwn(row, name)).map((name) => [name, row[name]!]))];
}

function unknown(what: string, name: string, known: Set<string>): GossamerError {
  const near = closest(name, [...known]);
  const advice = near ? `Did you mean "${near}"?` : `They have: ${[...known].slice(0, MOST_NAMED).join(', ')}.`;
  return new GossamerError('USAGE', printable(`The records have no ${what} "${name}". ${advice}`));
}

/** Refuses a name that is neither in the records nor in the job. It reads only as far as it must. */
export async function checkSelection(
  rows: AsyncIterable<RecordRow>,
  extract: readonly ExtractorConfig[],
  { type, columns = [] }: Selection,
): Promise<void> {
  const [types, names] = [new Set<string>(), new Set(['canonicalUrl'])];
  let hasRows = false;
  for await (const row of rows) {
    const isWanted = (type ?? row.type) === row.type;
    if (isWanted && !types.has(row.type))
      for (const name of row.type === 'product' ? PRODUCT_FIELDS : namedFields(extract, row.type)) names.add(name);
    types.add(row.type);
    if (!isWanted) continue;
    hasRows = true;
    for (const name of Object.keys(row)) names.add(name);
    if (columns.every((name) => names.has(name))) return;
  }
  if (hasRows)
    throw unknown(
      'column',
      columns.find((name) => !names.has(name))!,
      names,
    );
  if (type !== undefined && types.size > 0 && !extract.some((config) => givesType(config, type)))
    throw unknown('type', type, types);
}
