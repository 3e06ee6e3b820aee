/** The full text of one run at a time. A page stays for as long as its version does. */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { LeftOutCounts } from '../../exports/corpus/left-out.ts';
import { chooseLeftOut } from '../../exports/corpus/once.ts';
import { type Lines, packLines, type SignedPage, unpackLines } from '../../exports/corpus/signs.ts';
import { type IndexFile, openIndexFile } from '../database.ts';
import type { PageContent } from './content.ts';
import { withForms } from './forms.ts';

/**
 * The words are cut before they come here, so the tokenizer only splits at spaces and finds English stems. A page that
 * is left out keeps its text and has no words, so it can come back without being converted again.
 */
const SCHEMA = `
  CREATE TABLE file.pages (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, version TEXT NOT NULL, run INTEGER NOT NULL);
  CREATE TABLE file.texts (number INTEGER PRIMARY KEY, url TEXT NOT NULL, content BLOB NOT NULL);
  CREATE TABLE file.signs (number INTEGER PRIMARY KEY, page TEXT NOT NULL, lines BLOB NOT NULL);
  CREATE TABLE file.left_out (number INTEGER PRIMARY KEY, reason TEXT NOT NULL);
  CREATE VIRTUAL TABLE file.words USING fts5 (
    title, headings, records, text, content = '', contentless_delete = 1, tokenize = "porter ascii tokenchars '+#'"
  );
  CREATE VIRTUAL TABLE file.stems USING fts5vocab (words, 'row');`;

const RANK = 'bm25(words, 10, 4, 3, 1)';
/** BM25 tends to 2.2 times a term's weight as the term is repeated. */
const OWN_WEIGHT = '(bm25(words, 1e9, 1e9, 1e9, 1e9) / 2.2)';

export interface IndexedPage {
  id: string;
  url: string;
  /** Changes whenever what is indexed of the page would. */
  version: string;
  /** Absent for a page that gives no text, which is then not tried again. */
  content?: PageContent;
  signed?: { page: SignedPage; lines: Lines };
}

export interface Match extends PageContent {
  url: string;
  score: number;
}

export interface WeightedMatch {
  match: string;
  weight: number;
}

export interface TextIndex extends Pick<IndexFile, 'done' | 'markDone' | 'close'> {
  /** Forgets how far it had come, and keeps its pages. */
  restart(): void;
  /** Notes that the run has those pages that are indexed at their version, and returns the others. */
  keep<T extends Pick<IndexedPage, 'id' | 'version'>>(pages: T[], run: number): T[];
  put(pages: IndexedPage[], run: number): void;
  /** Removes the pages that the run does not have. */
  sweep(run: number): void;
  /** Takes the copies and tool views out of the search, and puts back the pages that no longer are. */
  leaveOut(): void;
  leftOut(): LeftOutCounts;
  count(match: string): number;
  /** How many pages have a stem, and how often it occurs in all. */
  frequencyOf(stem: string): { pages: number; times: number };
  size(): number;
  /** By BM25, with the weights of `terms` if they are given, and otherwise with FTS5's own. */
  best(match: string, limit: number, offset: number, terms?: WeightedMatch[]): Match[];
}

const unpack = (stored: ArrayBuffer): PageContent => JSON.parse(inflateRawSync(stored).toString()) as PageContent;

export function openTextIndex(path: string): TextIndex {
  const { rows, read, write, done, markDone, close } = openIndexFile(SCHEMA, path);
  rows('PRAGMA file.mmap_size = 1000000000');

  const deletes = (table: string, number: number): boolean =>
    rows(`DELETE FROM ${table} WHERE number = ? RETURNING number`, number).length > 0;
  const removeWords = (number: number): void => void rows('DELETE FROM words WHERE rowid = ?', number);

  function remove(number: number): void {
    if (deletes('texts', number) && !deletes('left_out', number)) removeWords(number);
    deletes('signs', number);
    deletes('pages', number);
  }

  function insertWords(number: number, { title, records, passages }: PageContent): void {
    const headings = [...new Set(passages.flatMap((passage) => passage.headings))].join('\n');
    const text = passages.map((passage) => passage.text).join('\n');
    rows(
      'INSERT INTO words (rowid, title, headings, records, text) VALUES (?, ?, ?, ?, ?)',
      BigInt(number),
      ...[title, headings, records, text].map(withForms),
    );
  }

  function insert({ id, url, version, content, signed }: IndexedPage, run: number): void {
    for (const { number } of rows<{ number: number }>('SELECT number FROM pages WHERE id = ?', id)) remove(number);
    const { number } = rows<{ number: number }>(
      'INSERT INTO pages VALUES (NULL, ?, ?, ?) RETURNING number',
      id,
      version,
      run,
    )[0]!;
    if (!content) return;
    rows('INSERT INTO texts VALUES (?, ?, ?)', number, url, deflateRawSync(JSON.stringify(content), { level: 1 }));
    if (signed)
      rows('INSERT INTO signs VALUES (?, ?, ?)', number, JSON.stringify(signed.page), packLines(signed.lines));
    insertWords(number, content);
  }

  function leaveOut(): void {
    const pages = rows<{ number: number; page: string }>('SELECT number, page FROM signs').map(({ number, page }) => ({
      ...(JSON.parse(page) as SignedPage),
      number,
    }));
    const chosen = chooseLeftOut(pages, ({ number }) =>
      unpackLines(rows<{ lines: ArrayBuffer }>('SELECT lines FROM signs WHERE number = ?', number)[0]?.lines),
    );
    const before = new Set(
      rows<{ number: number }>('DELETE FROM left_out RETURNING number').map(({ number }) => number),
    );
    for (const { url, number } of pages) {
      const reason = chosen.get(url)?.reason;
      if (reason) rows('INSERT INTO left_out VALUES (?, ?)', number, reason);
      if (reason && !before.has(number)) removeWords(number);
      if (!reason && before.has(number))
        insertWords(
          number,
          unpack(rows<{ content: ArrayBuffer }>('SELECT content FROM texts WHERE number = ?', number)[0]!.content),
        );
    }
  }

  const countOf = (from: string, ...parameters: string[]): number =>
    read<{ count: number }>(`SELECT count(*) AS count FROM ${from}`, ...parameters)[0]!.count;

  const count = (match: string): number => countOf('words WHERE words MATCH ?', match);
  const size = (): number => countOf('words_docsize');

  /** The SQL of each matching page's `rowid` and `score`, and its parameters. */
  function scoresOf(match: string, terms: WeightedMatch[] | undefined): [string, ...unknown[]] {
    if (!terms) return [`SELECT rowid, -${RANK} AS score FROM words WHERE words MATCH ?`, match];
    // FTS5 takes no weight for a term. So each is scored alone, and FTS5's own weight is divided out.
    const one = `SELECT rowid, ${RANK} / ${OWN_WEIGHT} * ? AS part FROM words WHERE words MATCH ?`;
    const each = terms.map(() => one).join(' UNION ALL ');
    return [
      `WITH parts AS MATERIALIZED (${each})
        SELECT rowid, sum(part) AS score FROM parts WHERE rowid IN (SELECT rowid FROM words WHERE words MATCH ?) GROUP BY rowid`,
      ...terms.flatMap((term) => [term.weight, term.match]),
      match,
    ];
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
    leaveOut: () => write(leaveOut),
    leftOut: () => ({
      copies: countOf('left_out WHERE reason = ?', 'copy'),
      views: countOf('left_out WHERE reason = ?', 'view'),
    }),
    count,
    size,
    frequencyOf: (stem) =>
      read<{ pages: number; times: number }>(
        'SELECT doc AS pages, cnt AS times FROM stems WHERE term = ?',
        stem,
      )[0] ?? { pages: 0, times: 0 },
    best(match, limit, offset, terms) {
      const [scores, ...parameters] = scoresOf(match, terms);
      return rows<{ url: string; content: ArrayBuffer; score: number }>(
        `SELECT url, content, score FROM texts JOIN (${scores} ORDER BY score DESC, rowid LIMIT ? OFFSET ?) AS found
          ON number = found.rowid ORDER BY score DESC, number`,
        ...parameters,
        limit,
        offset,
      ).map(({ url, content, score }) => ({ url, score, ...unpack(content) }));
    },
  };
}
