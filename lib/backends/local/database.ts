import { open } from 'node:fs/promises';
import { join } from 'node:path';
import Database from 'libsql';
import { GossamerError, isDiskFull } from '../../errors.ts';
import { guarded, storageFault } from './faults.ts';
import type { Locks } from './locks.ts';

export const DATABASE_FILE = 'gossamer.db';
const FORMAT = 1;

const SETTINGS = `
  PRAGMA busy_timeout = 60000;
  PRAGMA synchronous = NORMAL;
  PRAGMA cache_size = -8000;
  PRAGMA wal_autocheckpoint = 8000;
  PRAGMA journal_size_limit = 67108864;`;

const SCHEMA = `
  PRAGMA auto_vacuum = INCREMENTAL;
  PRAGMA journal_mode = WAL;
  BEGIN IMMEDIATE;
  CREATE TABLE IF NOT EXISTS items (
    part TEXT NOT NULL, sort TEXT NOT NULL, rank TEXT, tag TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (part, sort)
  );
  CREATE INDEX IF NOT EXISTS items_by_rank ON items (part, rank) WHERE rank IS NOT NULL;
  PRAGMA user_version = ${FORMAT};
  COMMIT;`;

export interface SqliteConnection {
  /** Runs a statement, and returns the first column of its first row. */
  ask(sql: string, ...parameters: (string | number)[]): unknown;
  transaction<T>(action: () => T): T;
  /** Makes every commit so far outlast a power cut, which may otherwise undo the latest. */
  flush(): Promise<void>;
  /** Gives the space of deleted rows back to the file system, as far as a full disk allows. */
  compact(): void;
  close(): void;
}

/** With `isAlone` the log's index is kept in memory, which needs no disk space and shuts other processes out. */
export function connect(folder: string, locks: Locks, isAlone = false): SqliteConnection {
  const path = join(folder, DATABASE_FILE);
  const database = guarded(folder, () => new Database(path));
  const statements = new Map<string, Database.Statement>();

  // libsql aborts the process if a closed database is used.
  const use = <T>(action: () => T): T => {
    if (!database.open) throw new Error(`The database in ${folder} was used after it was closed.`);
    return guarded(folder, action);
  };

  const ask: SqliteConnection['ask'] = (sql, ...parameters) =>
    use(() => {
      const statement = statements.get(sql) ?? database.prepare(sql);
      // A statement that has failed fails for ever, so only one that has just worked is kept.
      statements.delete(sql);
      const row = statement.get(parameters) as object | undefined;
      statements.set(sql, statement);
      return row && Object.values(row)[0];
    });

  try {
    use(() => database.exec(`${isAlone ? 'PRAGMA locking_mode = EXCLUSIVE;' : ''}${SETTINGS}`));
    const format = Number(ask('PRAGMA user_version'));
    if (format > FORMAT) {
      throw new GossamerError('NEWER_FORMAT', `${folder} was written by a newer Gossamer. Upgrade to use it.`);
    }
    // SQLite does not wait for others when it changes the journal mode.
    if (format === 0) locks.exclusively(() => database.exec(SCHEMA));
  } catch (error) {
    database.close();
    throw error;
  }

  const transaction: SqliteConnection['transaction'] = (action) =>
    use(() => {
      database.exec('BEGIN IMMEDIATE');
      try {
        const result = action();
        database.exec('COMMIT');
        return result;
      } finally {
        if (database.inTransaction) database.exec('ROLLBACK');
      }
    });

  /** It does not wait for other processes, whose reading only makes it stop short. */
  function emptyLog(): void {
    use(() => database.exec('PRAGMA busy_timeout = 0'));
    try {
      ask('PRAGMA wal_checkpoint(TRUNCATE)');
    } finally {
      use(() => database.exec(SETTINGS));
    }
  }

  function compact(): void {
    const freePages = (): number => Number(ask('PRAGMA freelist_count'));
    emptyLog();
    if (Number(ask('PRAGMA auto_vacuum')) === 0 && freePages() * 4 >= Number(ask('PRAGMA page_count'))) {
      // A database that was made without auto-vacuum can only be copied, which turns it on.
      use(() => database.exec('PRAGMA auto_vacuum = INCREMENTAL; VACUUM'));
      emptyLog();
    }
    // A step passes through the log, so it may take only about the space that the steps before it have freed.
    for (let step = 1; Number(ask('PRAGMA auto_vacuum')) > 0 && freePages() > 0; step = Math.min(2 * step, 4096)) {
      transaction(() => database.exec('PRAGMA incremental_vacuum(1);'.repeat(Math.min(step, freePages()))));
      emptyLog();
    }
  }

  return {
    ask,
    transaction(action) {
      try {
        return transaction(action);
      } catch (error) {
        if (!isDiskFull(error)) throw error;
        emptyLog();
        return transaction(action);
      }
    },
    compact() {
      try {
        compact();
      } catch (error) {
        // Later writes use the free pages before the file grows.
        if (!isDiskFull(error)) throw error;
      }
    },
    async flush() {
      try {
        const log = await open(`${path}-wal`, 'a');
        await log.sync().finally(() => log.close());
      } catch (error) {
        throw storageFault(error, folder);
      }
    },
    close() {
      statements.clear();
      if (database.open) database.close();
    },
  };
}
