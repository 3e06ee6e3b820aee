/** Keeps a PostgreSQL table in step. A batch is one transaction of upserts and deletions, so a repeat does no harm. */
import { Client, DatabaseError, escapeIdentifier as quoted, escapeLiteral } from 'pg';
import { codeOf, messageOf } from '../../errors.ts';
import { expandSecrets } from '../../job/secrets.ts';
import type { PostgresConfig } from '../../job/sink-schema.ts';
import type { Fields } from '../../pipeline/records.ts';
import { BatchRefused, BatchTimedOut } from './errors.ts';
import { columnName, type Columns, fitRows, ROW_COLUMNS, storableText } from './postgres-columns.ts';
import type { OpenSink, SinkBatch } from './sink.ts';
import { latestRows } from './table.ts';

/** A stored format: it tells the columns that the sink made from those that the table's owner added. */
const COMMENT = 'Written by Gossamer.';

/** Bad data, a broken constraint, a row that is too large, or a view in the way of a wider type. */
const REFUSAL = /^(?:22|23|54|0A)/;
const [TIMED_OUT, NO_UNIQUE_KEY] = ['57014', '42P10'];

async function columnsOf(client: Client, table: string): Promise<{ existing: Columns; own: string[] }> {
  const { rows } = await client.query<{ name: string; type: string; comment: string | null }>(
    `SELECT attname AS name, format_type(atttypid, atttypmod) AS type, col_description(attrelid, attnum) AS comment
     FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped`,
    [table],
  );
  return {
    existing: new Map(rows.map(({ name, type }) => [name, type])),
    own: rows.filter(({ comment }) => comment === COMMENT).map(({ name }) => name),
  };
}

/** A float goes by way of its text, since a direct cast keeps only 15 digits. */
const converted = (column: string, type: string): string =>
  type === 'jsonb' ? `to_jsonb(${column})` : `${column}::text::${type}`;

async function alterTable(client: Client, table: string, existing: Columns, wanted: Columns): Promise<void> {
  const added = [...wanted].filter(([name]) => !existing.has(name));
  const wider = [...wanted].filter(([name, type]) => existing.has(name) && existing.get(name) !== type);
  const changes = [
    ...added.map(([name, type]) => `ADD ${quoted(name)} ${type}`),
    ...wider.map(([name, type]) => `ALTER ${quoted(name)} TYPE ${type} USING ${converted(quoted(name), type)}`),
  ];
  if (changes.length === 0) return;
  const comments = added.map(([name]) => `COMMENT ON COLUMN ${table}.${quoted(name)} IS ${escapeLiteral(COMMENT)}`);
  await client.query([`ALTER TABLE ${table} ${changes.join(', ')}`, ...comments].join(';'));
}

async function upsert(client: Client, table: string, names: string[], rows: Fields[]): Promise<void> {
  const columns = names.map(quoted);
  await client.query(
    `INSERT INTO ${table} (${columns.join()}) SELECT ${columns.join()} FROM json_populate_recordset(NULL::${table}, $1)
     ON CONFLICT (key) DO UPDATE SET ${columns.map((column) => `${column} = excluded.${column}`).join()}`,
    [JSON.stringify(rows)],
  );
}

async function write(client: Client, table: string, batch: SinkBatch): Promise<void> {
  const latest = new Map([...latestRows(batch)].map(([key, row]) => [storableText(key), row]));
  if (latest.size === 0) return;
  // Several jobs may share a table, and only one may change its columns at a time.
  await client.query('SELECT pg_advisory_xact_lock(hashtext($1))', [table]);
  const { existing, own } = await columnsOf(client, table);
  if (existing.size === 0) {
    const definitions = [...ROW_COLUMNS].map(([name, type]) => `${quoted(name)} ${type}`);
    await client.query(`CREATE TABLE ${table} (${definitions.join()}, PRIMARY KEY (key))`);
  } else if (!existing.has('key')) {
    throw new Error(`The table ${table} has no column "key". Name a new table, or add "key text PRIMARY KEY".`);
  }
  const present = existing.size > 0 ? existing : ROW_COLUMNS;
  const { rows, columns } = fitRows(
    [...latest.values()].filter((row) => row !== undefined),
    present,
  );
  await alterTable(client, table, present, columns);

  const gone = [...latest].flatMap(([key, row]) => (row ? [] : [key]));
  if (gone.length > 0) await client.query(`DELETE FROM ${table} WHERE key = ANY($1)`, [gone]);
  // A field that a record has lost must be emptied, and a column that only the owner fills must not.
  const changed = batch.changes.flatMap(({ fields = {} }) => Object.keys(fields).map(columnName));
  const names = new Set([...rows.flatMap(Object.keys), ...own, ...changed.filter((name) => columns.has(name))]);
  if (rows.length > 0) await upsert(client, table, [...names], rows);
}

function faultOf(error: unknown, table: string): unknown {
  if (!(error instanceof DatabaseError)) return error;
  const code = codeOf(error);
  if (code === TIMED_OUT) return new BatchTimedOut('PostgreSQL did not finish in time.');
  if (code === NO_UNIQUE_KEY) return new Error(`The column "key" of ${table} must be its primary key, or unique.`);
  const message = `PostgreSQL answered: ${error.message.replace(/\p{Cc}/gu, ' ').slice(0, 200)}.`;
  return REFUSAL.test(code) ? new BatchRefused(message) : new Error(message);
}

/** No error repeats the URL, which holds a password. */
export function connectPostgres(config: PostgresConfig): Pick<OpenSink, 'deliver' | 'close'> {
  const connectionString = expandSecrets(config.url).trim();
  if (!/^postgres(?:ql)?:\/\//i.test(connectionString)) throw new Error("PostgreSQL's url is not a postgres:// URL.");
  const table = config.table.split('.').map(quoted).join('.');
  const client = new Client({
    connectionString,
    connectionTimeoutMillis: config.timeout,
    application_name: 'gossamer',
  });
  // A connection that is lost between batches fails the next one.
  client.on('error', () => {});
  let connecting: Promise<unknown> | undefined;

  return {
    async deliver(batch) {
      await (connecting ??= client.connect()).catch((error: unknown) => {
        throw new Error(`Could not connect to PostgreSQL (${messageOf(error) || codeOf(error)}).`);
      });
      try {
        // A function that is frozen or killed must not leave the table locked.
        const limit = Math.ceil(config.timeout);
        await client.query(
          `BEGIN; SET LOCAL statement_timeout = ${limit}; SET LOCAL idle_in_transaction_session_timeout = ${limit}`,
        );
        await write(client, table, batch);
        await client.query('COMMIT');
      } catch (error) {
        await client.query('ROLLBACK').catch(() => {});
        throw faultOf(error, table);
      }
    },
    // A server that has stopped answering would not take its leave either.
    async close() {
      void client.end();
      client.connection.stream.destroy();
    },
  };
}
