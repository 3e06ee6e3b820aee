import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { GossamerError, isDiskFull } from '../../errors.ts';
import { guarded, storageFault } from './faults.ts';
import type { Locks } from './locks.ts';
import { PRIVATE_FILE } from './private.ts';
import { openSqlite } from './sqlite.ts';

export const DATABASE_FILE = 'gossamer.db';
const FORMAT = 1;

const PATIENCE = 'PRAGMA busy_timeout = 60000';
const SETTINGS = `
  PRAGMA file.synchronous = NORMAL;
  PRAGMA file.cache_size = -8000;
  PRAGMA wal_autocheckpoint = 8000;
  PRAGMA file.journal_size_limit = 67108864;`;

const SCHEMA = `
  PRAGMA file.auto_vacuum = INCREMENTAL;
  PRAGMA file.journal_mode = WAL;
  BEGIN IMMEDIATE;
  CREATE TABLE IF NOT EXISTS file.items (
    part TEXT NOT NULL, sort TEXT NOT NULL, rank TEXT, tag TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (part, sort)
  );
  CREATE INDEX IF NOT EXISTS file.items_by_rank ON items (part, rank) WHERE rank IS NOT NULL;
  PRAGMA file.user_version = ${FORMAT};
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
  const use = <T>(action: () => T): T => guarded(folder, action);
  const database = use(() => openSqlite(path, isAlone ? `${PATIENCE}; PRAGMA locking_mode = EXCLUSIVE` : PATIENCE));
  const ask: SqliteConnection['ask'] = (sql, ...parameters) => use(() => database.ask(sql, ...parameters));
  const transaction: SqliteConnection['transaction'] = (action) => use(() => database.transaction(action));

  try {
    use(() => database.exec(SETTINGS));
    const format = Number(ask('PRAGMA file.user_version'));
    if (format > FORMAT) {
      throw new GossamerError('NEWER_FORMAT', `${folder} was written by a newer Gossamer. Upgrade to use it.`);
    }
    // SQLite does not wait for others when it changes the journal mode.
    if (format === 0) locks.exclusively(() => database.exec(SCHEMA));
  } catch (error) {
    database.close();
    throw error;
  }

  /** It does not wait for other processes, whose reading only makes it stop short. */
  function emptyLog(): void {
    use(() => database.exec('PRAGMA busy_timeout = 0'));
    try {
      ask('PRAGMA file.wal_checkpoint(TRUNCATE)');
    } finally {
      use(() => database.exec(PATIENCE));
    }
  }

  function compact(): void {
    const freePages = (): number => Number(ask('PRAGMA file.freelist_count'));
    emptyLog();
    if (Number(ask('PRAGMA file.auto_vacuum')) === 0 && freePages() * 4 >= Number(ask('PRAGMA file.page_count'))) {
      // A database that was made without auto-vacuum can only be copied, which turns it on.
      use(() => database.exec('PRAGMA file.auto_vacuum = INCREMENTAL; VACUUM file'));
      emptyLog();
    }
    // A step passes through the log, so it may take only about the space that the steps before it have freed.
    for (let step = 1; Number(ask('PRAGMA file.auto_vacuum')) > 0 && freePages() > 0; step = Math.min(2 * step, 4096)) {
      transaction(() => database.exec('PRAGMA file.incremental_vacuum(1);'.repeat(Math.min(step, freePages()))));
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
        const log = await open(`${path}-wal`, 'a', PRIVATE_FILE);
        await log.sync().finally(() => log.close());
      } catch (error) {
        throw storageFault(error, folder);
      }
    },
    close: database.close,
  };
}
