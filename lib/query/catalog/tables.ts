/** A catalog's tables, and the statements that fill them. */
import { outcomeName } from '../../archive/commits.ts';
import type { Outcome } from '../../archive/outcome.ts';
import { changeEntries, pageEntry, recordEntries, type Row, type Tokenizer } from './entries.ts';

/**
 * `data` is the JSON that a view shows, and `words` is what the search box is compared with. A `token` stands for a URL
 * in any of its spellings. `links` holds a page's targets as words, which takes far less time and room than a row for
 * each link. Its rows are never deleted, so page numbers are never used twice. `errors` has every request that went
 * wrong. Those that are not a URL's last word were tried again, by the crawl or at an operator's wish.
 */
export const CATALOG_SCHEMA = `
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
    page TEXT, run INTEGER, key TEXT, change TEXT, at INTEGER, oldPrice TEXT, newPrice TEXT, formerName TEXT,
    words TEXT, data TEXT
  );
  CREATE INDEX file.changes_of_name ON changes (key, formerName) WHERE formerName IS NOT NULL;
  CREATE INDEX file.changes_by_page ON changes (run, page);
  CREATE INDEX file.changes_by_key ON changes (key, oldPrice, newPrice, at);
  CREATE TABLE file.errors (name TEXT PRIMARY KEY, host TEXT, code INTEGER);
  CREATE VIEW file.retries AS SELECT * FROM errors WHERE name NOT IN (SELECT name FROM pages);
  CREATE TABLE file.parts (token TEXT PRIMARY KEY, data TEXT);`;

/** It takes its list as JSON, since a call costs more than a row. */
export type Statement = [sql: string, list: unknown[]];

export function insertion(table: string, columns: string, rows: Row[]): Statement {
  const names = columns.split(', ');
  // `->` leaves JSON as it is written, with its escapes, so that any text comes back unharmed.
  const values = names.map((name, at) => `value ${name === 'data' ? '->' : '->>'} ${at}`).join();
  const lists = rows.map((row) => names.map((name) => row[name]));
  return [`INSERT OR REPLACE INTO ${table} (${columns}) SELECT ${values} FROM json_each(?)`, lists];
}

const LISTED = 'IN (SELECT value FROM json_each(?))';

export const replacingChanges = (run: number, pages: string[], rows: Row[]): Statement[] => [
  [`DELETE FROM changes WHERE run = ${run} AND page ${LISTED}`, pages],
  insertion('changes', 'page, run, key, change, at, oldPrice, newPrice, formerName, words, data', rows),
];

export const removal = (run: number, pages: string[]): Statement[] => [
  [`DELETE FROM pages WHERE name ${LISTED}`, pages],
  [`DELETE FROM records WHERE page ${LISTED}`, pages],
  ...replacingChanges(run, pages, []),
];

/** Writing the same pages again changes nothing, so a commit that was cut short is simply read anew. */
export function pageStatements(run: number, outcomes: Outcome[], tokenOf: Tokenizer): Statement[] {
  const pages = outcomes.map((outcome) => pageEntry(outcome, tokenOf));
  // Everything in a first run is new, which is no news.
  const changes = run === 1 ? [] : outcomes.flatMap((outcome) => changeEntries(outcome, run));
  return [
    ...removal(run, outcomes.map(outcomeName)),
    insertion('pages', 'name, token, redirect, host, result, code, bytes, isUnchanged, isCheck, words, data', pages),
    [
      'INSERT INTO links (rowid, targets) SELECT number, value ->> 1 FROM json_each(?) CROSS JOIN pages ON name = value ->> 0',
      pages.map(({ name, targets }) => [name, targets]),
    ],
    insertion('records', 'page, key, gtin, part, seen, words, data', outcomes.flatMap(recordEntries)),
    ...replacingChanges(run, [], changes),
  ];
}
