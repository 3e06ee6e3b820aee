/** The lines of the exports, from a page's current outcome. Times are ISO 8601, in UTC. */
import { type Alert, type Change, recordRow, type RecordRow } from '../pipeline/records.ts';
import { linkHops } from '../scope/hops.ts';
import { isoTime } from '../wording.ts';
import type { Answer, Outcome } from './outcome.ts';

export interface PageRow {
  url: string;
  /** After a 304, the status of the stored page. */
  status: number;
  type: string;
  bytes: number;
  digest: string;
  /** When the server last vouched for the page. */
  fetchedAt: string;
  via: string | null;
  hops: number;
  /** Why the body is that of an earlier run. */
  revisit?: Answer['revisit'];
  /** Where a redirect leads. */
  location?: string;
  /** Known only where an extractor read the page. */
  title?: string;
  notes?: string[];
}

export type { RecordRow };

export interface ChangeRow extends Omit<Change, 'met'> {
  /** When the crawl saw it. */
  at: string;
}

export interface LinkRow {
  from: string;
  to: string;
  kind: 'link' | 'embed' | 'redirect';
  /** The crawl did not follow it, because of `nofollow`. */
  nofollow?: true;
}

/** A URL that got no answer in its run has no row. */
export function pageRow({ url, via, path, answer, notes }: Outcome): PageRow | undefined {
  if (!answer) return undefined;
  const { status, type, bytes, digest, checkedAt, revisit, location, title } = answer;
  return {
    url,
    status,
    type,
    bytes,
    digest,
    fetchedAt: isoTime(checkedAt),
    via: via ?? null,
    hops: linkHops(path),
    ...(revisit && { revisit }),
    ...(location && { location }),
    ...(title && { title }),
    ...(notes && { notes }),
  };
}

/** The page's current records, which are the last good ones if it failed or was kept. */
export const recordRows = ({ pageState }: Outcome): RecordRow[] => (pageState?.records ?? []).map(recordRow);

const distinctAlerts = (met: Record<string, Alert[]>): Alert[] => [
  ...new Map(
    Object.values(met)
      .flat()
      .map((alert) => [JSON.stringify(alert), alert]),
  ).values(),
];

export const changeRows = ({ changes = [], at }: Outcome): ChangeRow[] =>
  changes.map(({ met, ...change }) => ({ ...change, ...(met && { alerts: distinctAlerts(met) }), at: isoTime(at) }));

/** Every outlink of a page that was answered, in scope or not. */
export function linkRows({
  url: from,
  answer,
  links = [],
  next = [],
  embeds = [],
  unfollowed = [],
}: Outcome): LinkRow[] {
  if (!answer) return [];
  const rows = (kind: LinkRow['kind'], targets: string[]): LinkRow[] => targets.map((to) => ({ from, to, kind }));
  return [
    ...rows('redirect', answer.location ? [answer.location] : []),
    ...rows('link', [...next.map(({ url }) => url), ...links]),
    ...rows('link', unfollowed).map((row) => ({ ...row, nofollow: true as const })),
    ...rows('embed', embeds),
  ];
}
