/** The index as a SQLite file. It is derived data: one of another version is thrown away and built again. */
import { dirname } from 'node:path';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { storageFault } from '../backends/local/faults.ts';
import { openSqlite } from '../backends/local/sqlite.ts';
import type { PageContent } from './content.ts';
import { indexable } from './words.ts';

const FORMAT = 1;
const SETTINGS = 'PRAGMA file.journal_mode = WAL; PRAGMA file.synchronous = NORMAL; PRAGMA file.mmap_size = 1000000000';

/** The words are cut before they come here, so the tokenizer only splits at spaces and finds English stems. */
const SCHEMA = `
  DROP TABLE IF EXISTS pages; DROP TABLE IF EXISTS texts; DROP TABLE IF EXISTS words; DROP TABLE IF EXISTS state;
  CREATE TABLE file.state (only INTEGER PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE file.pages (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, version TEXT NOT NULL, run INTEGER NOT NULL);
  CREATE TABLE file.texts (number INTEGER PRIMARY KEY, url TEXT NOT NULL, title TEXT NOT NULL, text BLOB NOT NULL);
  CREATE VIRTUAL TABLE file.words USING fts5 (
    title, headings, records, text, content = '', contentless_delete = 1, tokenize = "porter ascii tokenchars '+#'"
  );
  PRAGMA file.user_version = ${FORMAT};`;

const RANK = 'bm25(words, 10, 4, 3, 1)';

export interface IndexedPage {
  id: string;
  url: string;
  /** Changes whenever what is indexed of the page would. */
  version: string;
  /** Absent for a page that gives no text, which is then not tried again. */
  content?: PageContent;
}

export interface Match {
  url: string;
  title: string;
  text: string;
  score: number;
}

export interface IndexDatabase {
  state<T>(): T | undefined;
  setState(state: unknown): void;
  /** Notes that the run has those pages that are indexed at their version, and returns the others. */
  keep<T extends Pick<IndexedPage, 'id' | 'version'>>(pages: T[], run: number): T[];
  put(pages: IndexedPage[], run: number): void;
  /** Removes the pages that the run does not have. */
  sweep(run: number): void;
  count(match: string): number;
  size(): number;
  best(match: string, limit: number, offset: number): Match[];
  close(): void;
}

export function openIndexDatabase(path: string): IndexDatabase {
  function guarded<T>(action: () => T): T {
    try {
      return action();
    } catch (error) {
      const fault = storageFault(error, dirname(path));
      if (fault.code === 'STORAGE')
        fault.message = `The search index ${path} cannot be used (${String(error)}). Delete it, and it is built again.`;
      throw fault;
    }
  }

  const database = guarded(() => openSqlite(path, 'PRAGMA busy_timeout = 60000'));
  const rows = <Row>(sql: string, ...parameters: unknown[]): Row[] => guarded(() => database.rows(sql, ...parameters));
  const inTransaction = <T>(action: () => T): T => guarded(() => database.transaction(action));
  const isCurrent = (): boolean => database.ask('PRAGMA file.user_version') === FORMAT;
  try {
    guarded(() => database.exec(SETTINGS));
    if (!guarded(isCurrent)) inTransaction(() => isCurrent() || database.exec(SCHEMA));
  } catch (error) {
    database.close();
    throw error;
  }

  function remove(number: number): void {
    if (rows('DELETE FROM texts WHERE number = ? RETURNING number', number).length > 0)
      rows('DELETE FROM words WHERE rowid = ?', number);
    rows('DELETE FROM pages WHERE number = ?', number);
  }

  function insert({ id, url, version, content }: IndexedPage, run: number): void {
    for (const { number } of rows<{ number: number }>('SELECT number FROM pages WHERE id = ?', id)) remove(number);
    const { number } = rows<{ number: number }>(
      'INSERT INTO pages VALUES (NULL, ?, ?, ?) RETURNING number',
      id,
      version,
      run,
    )[0]!;
    if (!content) return;
    const { title, headings, records, text } = content;
    rows(
      'INSERT INTO texts VALUES (?, ?, ?, ?)',
      number,
      url,
      title,
      deflateRawSync([text, records].join('\n'), { level: 1 }),
    );
    rows(
      'INSERT INTO words (rowid, title, headings, records, text) VALUES (?, ?, ?, ?, ?)',
      BigInt(number),
      ...[title, headings, records, text].map(indexable),
    );
  }

  return {
    state: () => rows<{ value: string }>('SELECT value FROM state').map(({ value }) => JSON.parse(value) as never)[0],
    setState: (state) => void rows('INSERT OR REPLACE INTO state VALUES (1, ?)', JSON.stringify(state)),
    keep: (pages, run) =>
      inTransaction(() =>
        pages.filter(
          ({ id, version }) =>
            rows('UPDATE pages SET run = ? WHERE id = ? AND version = ? RETURNING number', run, id, version).length ===
            0,
        ),
      ),
    put: (pages, run) => inTransaction(() => pages.forEach((page) => insert(page, run))),
    sweep: (run) =>
      inTransaction(() =>
        rows<{ number: number }>('SELECT number FROM pages WHERE run != ?', run).forEach(({ number }) =>
          remove(number),
        ),
      ),
    count: (match) =>
      rows<{ count: number }>('SELECT count(*) AS count FROM words WHERE words MATCH ?', match)[0]!.count,
    size: () => rows<{ count: number }>('SELECT count(*) AS count FROM pages')[0]!.count,
    best: (match, limit, offset) =>
      rows<Omit<Match, 'text'> & { text: ArrayBuffer }>(
        `SELECT url, title, text, score FROM texts JOIN (
          SELECT rowid, -${RANK} AS score FROM words WHERE words MATCH ? ORDER BY score DESC, rowid LIMIT ? OFFSET ?
        ) AS found ON number = found.rowid ORDER BY score DESC, number`,
        match,
        limit,
        offset,
      ).map(({ url, title, text, score }) => ({ url, title, text: inflateRawSync(text).toString(), score })),
    close: database.close,
  };
}
