/** Rows as a Parquet file, written a row group at a time. */
import { ByteWriter, ParquetWriter, type SchemaElement } from 'hyparquet-writer';
import { GossamerError } from '../errors.ts';
import type { Fields, Value } from '../pipeline/records.ts';
import { counted } from '../wording.ts';

const MOST_COLUMNS = 2000;
/** A row group is held in memory. Each cell counts as its text, and a little more. */
const [GROUP_SIZE, CELL_SIZE] = [16_000_000, 16];

const DAY = /^\d{4}-\d\d-\d\d$/;
const INSTANT = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d:\d\d(?:\.\d{1,3})?(?:Z|[+-]\d\d:\d\d)$/;

const asIs = (value: Value): unknown => value;
const asDate = (value: Value): Date => new Date(value as string);

const KINDS = {
  boolean: { element: { type: 'BOOLEAN' }, convert: asIs },
  integer: { element: { type: 'INT64' }, convert: (value) => BigInt(value as number) },
  number: { element: { type: 'DOUBLE' }, convert: asIs },
  day: { element: { type: 'INT32', converted_type: 'DATE' }, convert: asDate },
  instant: {
    element: {
      type: 'INT64',
      converted_type: 'TIMESTAMP_MILLIS',
      logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MILLIS' },
    },
    convert: asDate,
  },
  text: { element: { type: 'BYTE_ARRAY', converted_type: 'UTF8' }, convert: String },
  json: { element: { type: 'BYTE_ARRAY', converted_type: 'JSON' }, convert: asIs },
} satisfies Record<string, { element: Partial<SchemaElement>; convert(value: Value): unknown }>;

type Kind = keyof typeof KINDS;

/** `kind` is absent while there have been only empty lists. */
interface ColumnType {
  kind?: Kind;
  isList?: boolean;
}

/** `Date` would take the 31st of February for a day in March. */
const isDay = (text: string): boolean => DAY.test(text) && new Date(text).toJSON()?.startsWith(text);

function kindOf(value: Value): Kind {
  if (typeof value === 'boolean') return 'boolean';
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'integer' : 'number';
  if (typeof value !== 'string') return 'json';
  if (isDay(value)) return 'day';
  return isDay(INSTANT.exec(value)?.[1] ?? '') && !Number.isNaN(Date.parse(value)) ? 'instant' : 'text';
}

function commonKind(a: Kind | undefined, b: Kind): Kind {
  if (a === undefined || a === b) return b;
  if (a === 'json' || b === 'json') return 'json';
  return [a, b].every((kind) => kind === 'integer' || kind === 'number') ? 'number' : 'text';
}

/** The type that holds a column's values so far, and this one. */
function widened(type: ColumnType | undefined, value: Value): ColumnType {
  const isList = Array.isArray(value);
  const kind = (isList ? value : [value]).map(kindOf).reduce<Kind | undefined>(commonKind, type?.kind);
  return kind === 'json' || (type && type.isList !== isList) ? { kind: 'json' } : { kind, isList };
}

function schemaOf(name: string, { kind = 'text', isList }: ColumnType): SchemaElement[] {
  const element: SchemaElement = { name, repetition_type: 'OPTIONAL', ...KINDS[kind].element };
  if (!isList) return [element];
  return [
    { name, repetition_type: 'OPTIONAL', converted_type: 'LIST', num_children: 1 },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    { ...element, name: 'element' },
  ];
}

function cellOf(value: Value, { kind = 'text', isList }: ColumnType): unknown {
  if (value === null) return null;
  const { convert } = KINDS[kind];
  return isList ? (value as Value[]).map(convert) : convert(value);
}

async function typesOf(rows: AsyncIterable<Fields>): Promise<Map<string, ColumnType>> {
  const types = new Map<string, ColumnType>();
  for await (const row of rows) {
    for (const [name, value] of Object.entries(row))
      if (value !== null) types.set(name, widened(types.get(name), value));
    if (types.size > MOST_COLUMNS)
      throw new GossamerError('USAGE', `The records have over ${counted(MOST_COLUMNS, 'field')}. Pick the columns.`);
  }
  // A day of whole prices must not give a file of another schema.
  for (const [name, type] of types)
    if (type.kind === 'integer' && /price$/i.test(name)) types.set(name, { ...type, kind: 'number' });
  return types;
}

/** The rows are read once for the types of the columns, and once more for the values. */
export async function* parquetTable(
  rows: () => AsyncIterable<Fields>,
  { first, last = [] }: { first: string[]; last?: string[] },
): AsyncGenerator<Uint8Array> {
  const types = await typesOf(rows());
  const found = new Set([...first, ...types.keys()]);
  const closing = last.filter((name) => found.delete(name));
  const columns = [...found, ...closing].map((name) => ({ name, type: types.get(name) ?? {} }));
  const schema = [
    { name: 'root', num_children: columns.length },
    ...columns.flatMap(({ name, type }) => schemaOf(name, type)),
  ];
  const writer = new ByteWriter();
  const file = new ParquetWriter({ writer, schema });

  /** The writer goes on counting its offset in the file. */
  function written(): Uint8Array {
    const bytes = writer.getBytes().slice();
    writer.index = 0;
    return bytes;
  }

  async function writeGroup(group: Fields[]): Promise<Uint8Array> {
    const columnData = columns.map(({ name, type }) => ({
      name,
      data: group.map((row) => (Object.hasOwn(row, name) ? cellOf(row[name]!, type) : null)),
    }));
    await file.write({ columnData, rowGroupSize: group.length });
    return written();
  }

  let [group, size]: [Fields[], number] = [[], 0];
  for await (const row of rows()) {
    group.push(row);
    size += JSON.stringify(row).length + CELL_SIZE * columns.length;
    if (size < GROUP_SIZE) continue;
    yield await writeGroup(group);
    [group, size] = [[], 0];
  }
  if (group.length > 0) yield await writeGroup(group);
  await file.finish();
  yield written();
}
