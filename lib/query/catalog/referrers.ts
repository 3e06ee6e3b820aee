/** The pages that lead to a URL, in whatever spelling and through however many redirects. */
import type { Catalog } from './catalog.ts';
import type { PageEntry } from './entries.ts';
import { type Listing, type Window, withTotal } from './queries.ts';

export interface Referrer extends PageEntry {
  /** The redirecting URL that it links to, where it does not link to the URL itself. */
  through?: string;
}

/** The first row is the URL itself, with no `alias`. */
const LEADING = `
  WITH RECURSIVE leading (target, alias) AS (
    SELECT ?1, NULL UNION SELECT token, number FROM leading JOIN pages ON redirect = target WHERE token != ?1
  ),
  sources AS (
    SELECT links.rowid AS source, min(alias) AS alias, count(alias) = count(*) AS isIndirect
    FROM leading CROSS JOIN links WHERE links MATCH target GROUP BY links.rowid
  )`;
const SOURCES = 'FROM sources CROSS JOIN pages ON pages.number = source WHERE pages.token != ?1';

export function referrersOf(catalog: Catalog, url: string, { limit, offset }: Window): Listing<Referrer> {
  const token = catalog.tokenOf(url);
  if (!token) return { rows: [], total: 0 };
  const through = '(SELECT data FROM pages AS redirects WHERE redirects.number = alias AND isIndirect)';
  const rows = catalog.read<{ data: string; through: string | null }>(
    `${LEADING} SELECT data, ${through} AS through ${SOURCES} ORDER BY source LIMIT ?2 OFFSET ?3`,
    token,
    limit,
    offset,
  );
  const referrers = rows.map(({ data, through }) => ({
    ...(JSON.parse(data) as PageEntry),
    through: through === null ? undefined : (JSON.parse(through) as PageEntry).url,
  }));
  return withTotal<Referrer>(referrers, { limit, offset }, () =>
    catalog.read(`${LEADING} SELECT count(*) AS total ${SOURCES}`, token),
  );
}
