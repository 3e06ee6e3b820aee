/**
 * The query index is a cache in SQLite: a catalog for each run, which fills quickly, and the full text, which a job's
 * runs share because it is costly. A file that is damaged, or of another version, is built again.
 */
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { LRUCache } from 'lru-cache';
import { storageFault } from '../backends/local/faults.ts';
import { isCorruption, openSqlite, removeSqlite, type SqliteFile } from '../backends/local/sqlite.ts';
import { GossamerError, messageOf } from '../errors.ts';

const VERSION = 6;
const SETTINGS = 'PRAGMA file.journal_mode = WAL; PRAGMA file.synchronous = NORMAL';

export interface IndexFile {
  rows<Row>(sql: string, ...parameters: unknown[]): Row[];
  /** The same, but a live page asks again and again, so answers are kept until the next write. Do not change them. */
  read<Row>(sql: string, ...parameters: unknown[]): Row[];
  /** Runs the action in one transaction. */
  write<T>(action: () => T): T;
  /** How far the file has come: the names of the commits that it holds, and of any other steps that are done. */
  done(): Set<string>;
  markDone(names: string[]): void;
  close(): void;
}

function create(database: SqliteFile, schema: string): void {
  // Virtual tables come first, and take their own tables with them.
  const old = "SELECT name FROM file.sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rootpage";
  for (const { name } of database.rows<{ name: string }>(old)) database.exec(`DROP TABLE IF EXISTS "${name}"`);
  database.exec(`CREATE TABLE file.done (name TEXT PRIMARY KEY); ${schema} PRAGMA file.user_version = ${VERSION}`);
}

/** Without a path it is a temporary file. */
export function openIndexFile(schema: string, path = ''): IndexFile {
  const answers = new LRUCache<string, unknown[]>({ max: 500 });
  let isClosed = false;

  function guarded<T>(action: () => T): T {
    if (isClosed) throw new GossamerError('BUSY', 'The index of this run has just been closed. Try again.');
    try {
      return action();
    } catch (cause) {
      const fault = storageFault(cause, path ? dirname(path) : tmpdir());
      if (fault === cause || fault.code !== 'STORAGE') throw fault;
      const advice = path && ` Delete ${path}, and it is built again.`;
      throw new GossamerError('STORAGE', `The index cannot be used (${messageOf(cause)}).${advice}`, { cause });
    }
  }

  const database = guarded(() => openSqlite(path, 'PRAGMA busy_timeout = 60000'));
  const isCurrent = (): boolean => database.ask('PRAGMA file.user_version') === VERSION;
  const file: IndexFile = {
    rows: (sql, ...parameters) => guarded(() => database.rows(sql, ...parameters)),
    read<Row>(sql: string, ...parameters: unknown[]) {
      const question = JSON.stringify([sql, parameters]);
      if (!answers.has(question)) answers.set(question, file.rows(sql, ...parameters));
      return answers.get(question) as Row[];
    },
    write(action) {
      answers.clear();
      return guarded(() => database.transaction(action));
    },
    done: () => new Set(file.rows<{ name: string }>('SELECT name FROM done').map(({ name }) => name)),
    markDone: (names) =>
      void file.rows('INSERT OR IGNORE INTO done SELECT value FROM json_each(?)', JSON.stringify(names)),
    close() {
      isClosed = true;
      database.close();
    },
  };
  try {
    guarded(() => database.exec(SETTINGS));
    if (!guarded(isCurrent)) file.write(() => isCurrent() || create(database, schema));
  } catch (error) {
    file.close();
    throw error;
  }
  return file;
}

/** If the file proves damaged, it is closed and removed, and the action is repeated. */
export async function repairing<T>(path: string, action: () => Promise<T>, close?: () => void): Promise<T> {
  try {
    return await action();
  } catch (error) {
    if (!isCorruption(error)) throw error;
    close?.();
    removeSqlite(path);
    return action();
  }
}
