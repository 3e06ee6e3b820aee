/** The full text of one run at a time. A page stays for as long as its version does. */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { type IndexFile, openIndexFile } from '../database.ts';
import { indexable } from '../words.ts';
import type { PageContent } from './content.ts';

/** The words are cut before they come here, so the tokenizer only splits at spaces and finds English stems. */
const SCHEMA = `
  CREATE TABLE file.pages (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, version TEXT NOT NULL, run INTEGER NOT NULL);
  CREATE TABLE file.texts (number INTEGER PRIMARY KEY, url TEXT NOT NULL, title TEXT NOT NULL, text BLOB NOT NULL);
  CREATE VIRTUAL TABLE file.words USING fts5 (
    title, headings, records, text, content = '', contentless_delete = 1, tokenize = "porter ascii tokenchars '+#'"
  );`;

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

export interface TextIndex extends Pick<IndexFile, 'done' | 'markDone' | 'close'> {
  /** Forgets how far it had come, and keeps its pages. */
  restart(): void;
  /** Notes that the run has those pages that are indexed at their version, and returns the others. */
  keep<T extends Pick<IndexedPage, 'id' | 'version'>>(pages: T[], run: number): T[];
  put(pages: IndexedPage[], run: number): void;
  /** Removes the pages that the run does not have. */
  sweep(run: number): void;
  count(match: string): number;
  size(): number;
  best(match: string, limit: number, offset: number): Match[];
}

export function openTextIndex(path: string): TextIndex {
  const { rows, write, done, markDone, close } = openIndexFile(SCHEMA, path);
  rows('PRAGMA file.mmap_size = 1000000000');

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
    done,
    markDone,
    close,
    restart: () => void rows('DELETE FROM done'),
    keep: (pages, run) =>
      write(() =>
        pages.filter(
          ({ id, version }) =>
            rows('UPDATE pages SET run = ? WHERE id = ? AND version = ? RETURNING number', run, id, version).length ===
            0,
        ),
      ),
    put: (pages, run) => write(() => pages.forEach((page) => insert(page, run))),
    sweep: (run) =>
      write(() =>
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
  };
}
