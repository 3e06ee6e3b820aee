/** A run's catalog as a SQLite file. It is derived data: one of another version is thrown away and built again. */
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { LRUCache } from 'lru-cache';
import { storageFault } from '../../backends/local/faults.ts';
import { openSqlite } from '../../backends/local/sqlite.ts';
import { GossamerError, messageOf } from '../../errors.ts';

const FORMAT = 3;
const TABLES = ['done', 'pages', 'links', 'records', 'changes', 'retries', 'parts'];

/**
 * `data` is the JSON that a view shows, and `words` is what the search box is compared with. A `token` stands for a URL
 * in any of its spellings. `links` holds a page's targets as words, which takes far less time and room than a row for
 * each link. Its rows are never deleted, so page numbers are never used twice.
 */
const SCHEMA = `
  ${TABLES.map((table) => `DROP TABLE IF EXISTS ${table};`).join(' ')}
  CREATE TABLE file.done (name TEXT PRIMARY KEY);
  CREATE TABLE file.pages (
    number INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, token TEXT, redirect TEXT, host TEXT, result TEXT,
    code INTEGER, bytes INTEGER, isUnchanged INTEGER, isCheck INTEGER, words TEXT, data TEXT
  );
  CREATE INDEX file.pages_by_result ON pages (result, isCheck, code, host, bytes, isUnchanged);
  CREATE INDEX file.pages_by_redirect ON pages (redirect) WHERE redirect IS NOT NULL;
  CREATE VIRTUAL TABLE file.links USING fts5 (targets, content = '', detail = none, columnsize = 0, tokenize = ascii);
  CREATE TABLE file.records (page TEXT, key TEXT, gtin TEXT, part TEXT, seen INTEGER, words TEXT, data TEXT);
  CREATE INDEX file.records_by_page ON records (page, seen);
  CREATE INDEX file.records_by_key ON records (key);
  CREATE INDEX file.records_by_gtin ON records (gtin) WHERE gtin IS NOT NULL;
  CREATE INDEX file.records_by_part ON records (part) WHERE part IS NOT NULL;
  CREATE TABLE file.changes (
    page TEXT, run INTEGER, key TEXT, change TEXT, at INTEGER, oldPrice TEXT, newPrice TEXT, words TEXT, data TEXT
  );
  CREATE INDEX file.changes_by_page ON changes (run, page);
  CREATE INDEX file.changes_by_key ON changes (key, oldPrice, newPrice, at);
  CREATE TABLE file.retries (name TEXT PRIMARY KEY, host TEXT, code INTEGER);
  CREATE TABLE file.parts (token TEXT PRIMARY KEY, data TEXT);
  PRAGMA file.user_version = ${FORMAT};`;

export type Row = Record<string, unknown>;

export interface CatalogDatabase {
  /** A live page asks the same again and again, so answers are kept until the next write. Do not change them. */
  read<T>(sql: string, ...parameters: unknown[]): T[];
  /** Runs statements in one transaction. Each takes its list as JSON, since a call costs more than a row. */
  write(statements: [sql: string, list: unknown[]][]): void;
  close(): void;
}

/** Without a path it is a temporary file. */
export function openCatalogDatabase(path = ''): CatalogDatabase {
  const answers = new LRUCache<string, unknown[]>({ max: 500 });
  let isClosed = false;

  function guarded<T>(action: () => T): T {
    if (isClosed) throw new GossamerError('BUSY', 'The tables of this run have just been closed. Try again.');
    try {
      return action();
    } catch (cause) {
      const fault = storageFault(cause, path ? dirname(path) : tmpdir());
      if (fault.code === 'DISK_FULL') throw fault;
      const advice = path && ` Delete ${path}, and they are built again.`;
      throw new GossamerError('STORAGE', `The tables of this run cannot be used (${messageOf(cause)}).${advice}`, {
        cause,
      });
    }
  }

  const database = guarded(() => openSqlite(path, 'PRAGMA busy_timeout = 10000'));
  try {
    guarded(() => {
      database.exec('PRAGMA file.journal_mode = WAL; PRAGMA file.synchronous = NORMAL');
      database.transaction(() => database.ask('PRAGMA file.user_version') === FORMAT || database.exec(SCHEMA));
    });
  } catch (error) {
    database.close();
    throw error;
  }

  return {
    read<T>(sql: string, ...parameters: unknown[]) {
      const question = JSON.stringify([sql, parameters]);
      const rows = answers.get(question) ?? guarded(() => database.rows(sql, ...parameters));
      answers.set(question, rows);
      return rows as T[];
    },
    write(statements) {
      answers.clear();
      const runAll = (): void => {
        for (const [sql, list] of statements) if (list.length > 0) database.ask(sql, JSON.stringify(list));
      };
      guarded(() => database.transaction(runAll));
    },
    close() {
      isClosed = true;
      database.close();
    },
  };
}
