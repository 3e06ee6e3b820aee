/**
 * A SQLite file that is private to its owner. libsql keeps a database's files open until all of its statements have been
 * garbage-collected, and Windows deletes no open file. So the file is attached to an empty database, and detached to
 * close it. `CREATE`, `VACUUM` and the pragmas of a file must therefore name it, as `file`.
 */
import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'libsql';
import { LRUCache } from 'lru-cache';
import { makePrivate, PRIVATE_FOLDER } from './private.ts';
import { codeOf } from '../../errors.ts';

export interface SqliteFile {
  exec(sql: string): void;
  /** Runs a statement, and returns the first column of its first row. */
  ask(sql: string, ...parameters: unknown[]): unknown;
  rows<Row>(sql: string, ...parameters: unknown[]): Row[];
  transaction<T>(action: () => T): T;
  close(): void;
}

/** `before` has the pragmas of the connection. An empty path gives a temporary file. */
export function openSqlite(path: string, before: string): SqliteFile {
  if (path) mkdirSync(dirname(path), PRIVATE_FOLDER);
  const database = new Database(':memory:');
  database.exec(`${before}; ATTACH '${path.replaceAll("'", "''")}' AS file`);
  // The write-ahead log and its index are made with the mode of this file.
  if (path) makePrivate(path);
  const statements = new LRUCache<string, Database.Statement>({ max: 200 });

  /** libsql aborts the process if a closed database is used. */
  function opened(): Database.Database {
    if (!database.open) throw new Error(`The database ${path} was used after it was closed.`);
    return database;
  }

  function run<T>(sql: string, action: (statement: Database.Statement) => T): T {
    const statement = statements.get(sql) ?? opened().prepare(sql);
    // A statement that has failed fails for ever, so only one that has just worked is kept.
    statements.delete(sql);
    const result = action(statement);
    statements.set(sql, statement);
    return result;
  }

  return {
    exec: (sql) => void opened().exec(sql),
    ask: (sql, ...parameters) => run(sql, (statement) => Object.values(statement.get(parameters) ?? {})[0]),
    rows: <Row>(sql: string, ...parameters: unknown[]) => run(sql, (statement) => statement.all(parameters) as Row[]),
    transaction(action) {
      opened().exec('BEGIN IMMEDIATE');
      try {
        const result = action();
        database.exec('COMMIT');
        return result;
      } finally {
        // On a full disk SQLite has rolled back by itself.
        if (database.inTransaction) database.exec('ROLLBACK');
      }
    },
    close() {
      if (!database.open) return;
      statements.clear();
      database.exec('DETACH file');
      database.close();
    },
  };
}

/** Whether an error, or its cause, comes of bytes in a file that are not those that were written. */
export const isCorruption = (error: unknown): boolean =>
  error instanceof SyntaxError ||
  /^(SQLITE_(CORRUPT|NOTADB)|Z_)/.test(codeOf(error)) ||
  (error instanceof Error &&
    (/malformed|not a database|corrupt|no such (table|column)/.test(error.message) || isCorruption(error.cause)));

export function removeSqlite(path: string): void {
  for (const ending of ['', '-wal', '-shm']) rmSync(path + ending, { force: true });
}
