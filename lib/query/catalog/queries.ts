/** What the views ask of a catalog. */
import type { Capture } from '../../archive/outcome.ts';
import type { ChangeRow } from '../../archive/rows.ts';
import type { Result } from '../../archive/verdict.ts';
import type { RecordRow } from '../../pipeline/records.ts';
import { filterTerms, rowWords } from '../words.ts';
import type { Catalog } from './catalog.ts';
import { FAILED_PART, type PageEntry } from './entries.ts';

export interface Window {
  limit: number;
  offset: number;
}

/** Some rows of a list, and how many it has in all. */
export interface Listing<T> {
  rows: (T & { words?: string })[];
  total: number;
}

export interface PageFilter {
  result?: Result;
  host?: string;
  token?: string;
  code?: number;
  isCheck?: 0 | 1;
}

export interface HostRow extends Record<'bytes' | 'unchanged' | 'retries' | Result, number> {
  host: string;
}

const parsed = <T>(rows: { data: string; words?: string }[]): (T & { words?: string })[] =>
  rows.map(({ data, words }) => ({ ...(JSON.parse(data) as T), ...(words && { words }) }));

/** Counting takes a second pass, which a list that ends within its window can do without. */
export function withTotal<T>(
  rows: Listing<T>['rows'],
  { limit, offset }: Window,
  count: () => { total: number }[],
): Listing<T> {
  const isLast = rows.length < limit && (rows.length > 0 || offset === 0);
  return { rows, total: isLast ? offset + rows.length : count()[0]!.total };
}

/**
 * Rows that have the query as a phrase come first. `from` gives `data`, `words` and the `position` to order by. The
 * positions in `also` match whatever their words.
 */
function list<T>(
  catalog: Catalog,
  from: string,
  equal: object,
  query: string,
  window: Window,
  also: number[] = [],
): Listing<{ row: T }> {
  const given = Object.entries(equal).filter(([, value]) => value !== undefined);
  const terms = filterTerms(query);
  const hasTerms = terms.map(() => 'instr(words, ?)').join(' AND ') || 'true';
  const tests = [...given.map(([column]) => `${column} = ?`), `(${hasTerms} OR position IN (${also.join()}))`];
  const values = [...given.map(([, value]) => value as unknown), ...terms];
  const matching = `FROM (${from}) WHERE ${tests.join(' AND ')}`;
  const phrase = terms.length > 0 ? [rowWords(query)] : [];
  const order = [...phrase.map(() => 'instr(words, ?) = 0'), 'position'].join();
  const sql = `SELECT '{"row":' || data || '}' AS data, words ${matching} ORDER BY ${order} LIMIT ? OFFSET ?`;
  const rows = parsed<{ row: T }>(catalog.read(sql, ...values, ...phrase, window.limit, window.offset));
  return withTotal(rows, window, () => catalog.read(`SELECT count(*) AS total ${matching}`, ...values));
}

const whole = (table: string): string => `SELECT rowid AS position, * FROM ${table}`;

export const pagesIn = (
  catalog: Catalog,
  filter: PageFilter,
  query: string,
  window: Window,
): Listing<{ row: PageEntry }> => list(catalog, whole('pages'), filter, query, window);

/** Those of a result, found by their own words or by those of a page that leads to them, also through redirects. */
export function troubledPagesIn(
  catalog: Catalog,
  result: Result,
  query: string,
  window: Window,
): Listing<{ row: PageEntry }> {
  const terms = filterTerms(query);
  if (terms.length === 0) return pagesIn(catalog, { result }, query, window);
  const sql = `
    WITH RECURSIVE leading (page, target) AS (
      SELECT number, token FROM pages WHERE result = ?
      UNION SELECT page, token FROM leading JOIN pages ON redirect = target
    )
    SELECT DISTINCT page FROM leading CROSS JOIN links CROSS JOIN pages ON number = links.rowid
    WHERE links MATCH target AND ${terms.map(() => 'instr(words, ?)').join(' AND ')}`;
  const linked = catalog.read<{ page: number }>(sql, result, ...terms).map(({ page }) => page);
  return list(catalog, whole('pages'), { result }, query, window, linked);
}

const WITH_FORMER_NAMES = `
  SELECT rowid AS position, data, words || coalesce(
    (SELECT group_concat(formerName, '') FROM changes WHERE key = records.key AND formerName IS NOT NULL), ''
  ) AS words FROM records`;

export const recordsIn = (catalog: Catalog, query: string, window: Window): Listing<{ row: RecordRow }> =>
  list(catalog, WITH_FORMER_NAMES, {}, query, window);

export const changesIn = (
  catalog: Catalog,
  filter: { run: number; change?: string },
  query: string,
  window: Window,
): Listing<{ row: ChangeRow }> => list(catalog, whole('changes'), filter, query, window);

/** The keys of the records that have had more than one price, those that changed last first. */
const MOVED = `
  SELECT json_quote(key) AS data, position, (SELECT group_concat(words, '') FROM changes WHERE key = moved.key) AS words
  FROM (
    SELECT key, -max(at) AS position FROM changes
    GROUP BY key HAVING min(min(oldPrice, newPrice)) != max(max(oldPrice, newPrice))
  ) AS moved`;

export const movedPricesIn = (catalog: Catalog, query: string, window: Window): Listing<{ row: string }> =>
  list(catalog, MOVED, {}, query, window);

/** Each record that this run or an earlier one removed, and that has not come back. */
const REMOVALS = `
  SELECT data, words, -at AS position FROM changes AS removal
  WHERE change = 'removed' AND key IS NOT NULL AND key NOT IN (SELECT key FROM records)
    AND NOT EXISTS (SELECT 1 FROM changes WHERE key = removal.key AND run > removal.run)`;

export const removedRecords = (catalog: Catalog, query: string, window: Window): Listing<{ row: ChangeRow }> =>
  list(catalog, REMOVALS, {}, query, window);

const values = <T>(catalog: Catalog, sql: string, ...parameters: unknown[]): T[] =>
  catalog.read<{ data: string }>(sql, ...parameters).map(({ data }) => JSON.parse(data) as T);

export const changesOfRecord = (catalog: Catalog, key: string): (ChangeRow & { run: number })[] =>
  values(catalog, `SELECT json_set(data, '$.run', run) AS data FROM changes WHERE key = ? ORDER BY run, at`, key);

export const recordsWith = (catalog: Catalog, column: 'key' | 'gtin' | 'part', value: string): RecordRow[] =>
  values(catalog, `SELECT data FROM records WHERE ${column} = ?`, value);

export const partAt = (catalog: Catalog, url: string): Capture | undefined =>
  values<Capture>(catalog, 'SELECT data FROM parts WHERE token = ?', catalog.tokenOf(url) ?? '')[0];

export const hasPartFailed = (catalog: Catalog, url: string): boolean =>
  values(catalog, 'SELECT data FROM parts WHERE token = ?', FAILED_PART + catalog.tokenOf(url)).length > 0;

export const countRecords = (catalog: Catalog, seenBefore = Number.MAX_SAFE_INTEGER): number =>
  catalog.read<{ count: number }>('SELECT count(*) AS count FROM records WHERE seen < ?', seenBefore)[0]!.count;

export function countPages(catalog: Catalog, { result, isCheck }: Pick<PageFilter, 'result' | 'isCheck'>): number {
  const sql = 'SELECT result, isCheck, count(*) AS count FROM pages GROUP BY result, isCheck';
  return catalog
    .read<Required<PageFilter> & { count: number }>(sql)
    .filter((row) => row.result === (result ?? row.result) && row.isCheck === (isCheck ?? row.isCheck))
    .reduce((sum, { count }) => sum + count, 0);
}

/** Every answer to a request for a page, the commonest first. `retries` of them led to another attempt. */
export const codesIn = (catalog: Catalog): { code: number; count: number; retries: number }[] =>
  catalog.read(`
    SELECT code, count(*) AS count, sum(isRetry) AS retries FROM (
      SELECT code, 0 AS isRetry FROM pages WHERE result != 'kept' AND NOT isCheck UNION ALL SELECT code, 1 FROM retries
    ) GROUP BY code ORDER BY count DESC, code`);

const HOSTS = `
  SELECT host, count(*) AS requests, sum(result = 'stored') AS stored, sum(bytes) AS bytes, sum(isUnchanged) AS unchanged,
    sum(result = 'failed') AS failed, sum(result = 'refused') AS refused, sum(result = 'skipped') AS skipped,
    sum(result = 'retry') AS retries
  FROM (
    SELECT host, result, bytes, isUnchanged FROM pages WHERE result != 'kept' AND NOT isCheck
    UNION ALL SELECT host, 'retry', 0, 0 FROM retries
  ) GROUP BY host`;

export const hostsIn = (catalog: Catalog, window: Window): Listing<HostRow> =>
  withTotal<HostRow>(
    catalog.read(`${HOSTS} ORDER BY requests DESC, host LIMIT ? OFFSET ?`, window.limit, window.offset),
    window,
    () => catalog.read(`SELECT count(*) AS total FROM (${HOSTS})`),
  );

/** The hosts on which a tenth of the requests, and at least three, met the same error. */
export const strugglingHosts = (catalog: Catalog): { host: string; code: number; count: number; requests: number }[] =>
  catalog.read('SELECT 1 FROM retries LIMIT 1').length === 0
    ? []
    : catalog.read(`
    SELECT host, code, max(count) AS count, requests
    FROM (SELECT host, code, count(*) AS count FROM errors GROUP BY host, code) JOIN (${HOSTS}) USING (host)
    WHERE count >= 3 AND count * 10 >= requests GROUP BY host ORDER BY count DESC LIMIT 5`);
