/** Which columns a table needs for some rows, and of what types. */
import { hash } from 'node:crypto';
import { isMapping } from '../../job/problem.ts';
import type { Fields, Value } from '../../pipeline/records.ts';

/** Column types by name, as PostgreSQL spells them. */
export type Columns = Map<string, string>;

const TIME = 'timestamp with time zone';
export const ROW_COLUMNS: Columns = new Map([
  ['key', 'text'],
  ['url', 'text'],
  ['type', 'text'],
  ['firstSeen', TIME],
  ['lastSeen', TIME],
]);

/** A page chooses the names of fields, and a row of many more columns may not fit in a block of the table. */
const MOST_COLUMNS = 300;
const OVERFLOW = 'otherFields';
const LONGEST_NAME = 63;
const SYSTEM_COLUMNS = new Set(['tableoid', 'xmin', 'cmin', 'xmax', 'cmax', 'ctid']);
const INTEGER_BITS = new Map([
  ['smallint', 16],
  ['integer', 32],
  ['bigint', 64],
]);

/** PostgreSQL stores neither a NUL nor half of a surrogate pair. */
export const storableText = (text: string): string => text.replace(/[\0\p{Cs}]/gu, '\uFFFD');

function storableValue(value: Value): Value {
  if (typeof value === 'string') return storableText(value);
  if (Array.isArray(value)) return value.map(storableValue);
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, entry]) => [storableText(name), storableValue(entry)]));
}

/** A field's own name, or its start and a hash where PostgreSQL would refuse it or cut it short. */
export function columnName(field: string): string {
  const name = storableText(field);
  if (name === field && name && Buffer.byteLength(name) <= LONGEST_NAME && !SYSTEM_COLUMNS.has(name)) return name;
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(LONGEST_NAME - 9));
  return `${name.slice(0, read)}_${hash('sha1', field).slice(0, 8)}`;
}

const typeOf = (value: Value): string =>
  typeof value === 'object' ? 'jsonb' : ({ number: 'numeric', boolean: 'boolean' }[typeof value as string] ?? 'text');

/** Text counts where a number gives it back unchanged, as with a long id but not with `007`. */
const isNumber = (value: Value): boolean =>
  typeof value === 'number' ||
  (typeof value === 'string' && /^(?!-0)-?(?:0|[1-9]\d{0,99})(?:\.\d{1,99})?$/.test(value));

/** The type that holds both a column's values and this one. Any type that is not named here is left to its owner. */
function widened(type: string, value: Value): string {
  const bits = INTEGER_BITS.get(type);
  if (!bits && !['numeric', 'double precision', 'real', 'boolean'].includes(type)) return type;
  if (typeof value === 'object') return 'jsonb';
  if (type === 'boolean') return typeof value === 'boolean' ? type : 'text';
  if (!isNumber(value)) return 'text';
  const digits = /^-?\d+$/.test(String(value)) ? BigInt(value) : undefined;
  if (bits) return digits !== undefined && BigInt.asIntN(bits, digits) === digits ? type : 'numeric';
  const isExact =
    digits === undefined || (type === 'real' ? Math.fround : Number)(Number(digits)).toString() === String(value);
  return isExact ? type : 'numeric';
}

/** The rows by column, and the columns of a table that takes them. */
export function fitRows(records: Fields[], existing: Columns): { rows: Fields[]; columns: Columns } {
  const columns = new Map(existing);
  function makeRoom(name: string, value: Value): void {
    const type = columns.get(name) ?? ROW_COLUMNS.get(name) ?? typeOf(value);
    // A column that is yet to be made need not settle for text where a list follows a single value.
    columns.set(name, !existing.has(name) && typeof value === 'object' ? 'jsonb' : widened(type, value));
  }
  function fit(record: Fields): Fields {
    const [cells, others] = [new Map<string, Value>(), new Map<string, Value>()];
    for (const [field, value] of Object.entries(record).filter(([, value]) => value !== null)) {
      const name = columnName(field);
      if (name === OVERFLOW || (!columns.has(name) && columns.size >= MOST_COLUMNS)) {
        others.set(field, value);
      } else {
        cells.set(name, value);
        makeRoom(name, value);
      }
    }
    if (others.size > 0) makeRoom(OVERFLOW, {});
    const row = { ...Object.fromEntries(cells), ...(others.size > 0 && { [OVERFLOW]: Object.fromEntries(others) }) };
    return storableValue(row) as Fields;
  }
  return { rows: records.map(fit), columns };
}
