/** What a run's pages come to, by host, type and code. It grows with those, and not with the pages. */
import { countsOf } from '../../archive/counts.ts';
import { type Verdict, verdictOf } from '../../archive/verdict.ts';
import { Code, isEmbed, isSeed, type Outcome } from '../../archive/outcome.ts';

export interface Volume {
  urls: number;
  bytes: number;
}

export interface HostFigures extends Volume {
  failed: number;
  /** URLs that robots.txt forbade. */
  robots: number;
  identical: number;
  identicalBytes: number;
  notModified: number;
  notModifiedBytes: number;
  answered: number;
  /** Pages that show next to nothing without a browser. */
  shells: number;
  /** Pages that a browser may not have shown whole. */
  incomplete: number;
  blocked: number;
  /** Blocked pages that an earlier run was given. */
  shutOut: number;
  /** Pages that were read and have records, those of them whose records have vanished, and records removed. */
  withRecords: number;
  vanished: number;
  removed: number;
  /**
   * The records of the pages that were due, those whose page could not be read, and those of them that were refused.
   * A page whose text is watched counts as one, and `texts` are those.
   */
  texts: number;
  watched: number;
  unread: number;
  turnedAway: number;
  /** Pages that the run before had, and that the site now lacks. */
  gone: number;
}

export interface RunStatistics {
  mostRows: number;
  hosts: Map<string, HostFigures>;
  types: Map<string, Volume>;
  codes: Map<number, number>;
  processors: Map<string, { dropped: number; errors: number }>;
  /** By host, the fields that a new layout hides. */
  lostFields: Map<string, Set<string>>;
  /** Seeds that had one record of the user's own fields, and no longer give it. */
  vanishedParts: { host: string; url: string; fields: string[] }[];
  /** By valve, the first page on which it failed, and how. */
  firstErrors: Map<string, { url: string; message: string }>;
  records: number;
  changes: Record<'added' | 'changed' | 'removed', number>;
}

/** The name under which whatever comes past a table's limit is added up. */
export const OTHERS = '(others)';
const MOST_TYPES = 1000;
/** Their notices must fit in one item. */
const [MOST_VANISHED_PARTS, LONGEST_PART_URL] = [100, 1000];

export const newStatistics = (mostRows = Infinity): RunStatistics => ({
  mostRows,
  hosts: new Map(),
  types: new Map(),
  codes: new Map(),
  processors: new Map(),
  lostFields: new Map(),
  vanishedParts: [],
  firstErrors: new Map(),
  records: 0,
  changes: { added: 0, changed: 0, removed: 0 },
});

export const noHostFigures = (): HostFigures => ({
  urls: 0,
  bytes: 0,
  failed: 0,
  robots: 0,
  identical: 0,
  identicalBytes: 0,
  notModified: 0,
  notModifiedBytes: 0,
  answered: 0,
  shells: 0,
  incomplete: 0,
  blocked: 0,
  shutOut: 0,
  withRecords: 0,
  vanished: 0,
  removed: 0,
  texts: 0,
  watched: 0,
  unread: 0,
  turnedAway: 0,
  gone: 0,
});

function rowOf<T>(rows: Map<string, T>, name: string, most: number, blank: () => T): T {
  const key = rows.size < most || rows.has(name) ? name : OTHERS;
  return rows.get(key) ?? rows.set(key, blank()).get(key)!;
}

/** A host that answers 429 until its patience is spent has its other URLs failed without a request. */
const isGivenUpFor429 = ({ answer, code, reason = '' }: Outcome): boolean =>
  !answer && (code === 429 || (code === Code.robotsUnreachable && reason.endsWith('answered 429')));

const isRefused = (outcome: Outcome, { result, lack }: Verdict): boolean =>
  result === 'redirect' || ['challenge', 'robots', 'login'].includes(lack?.cause ?? '') || isGivenUpFor429(outcome);

/** What the job itself leaves out is not watched, and records that have vanished are counted as such. */
function countWatched(host: HostFigures, outcome: Outcome, verdict: Verdict): void {
  const { disposition, code, answer, pageState, vanished, at } = outcome;
  const records = pageState?.records ?? [];
  const isLeftOut = disposition === 'disregarded' && code !== Code.forbiddenByRobots;
  if (!pageState || isLeftOut || answer?.revisit === 'not-due') return;
  const isText = !pageState.records && !pageState.departed && !pageState.filtered && !isEmbed(outcome);
  host.texts += Number(isText);
  host.watched += isText ? 1 : records.length;
  if (vanished) return;
  const unread = isText
    ? Number(verdict.result !== 'stored' && verdict.result !== 'broken')
    : records.filter(({ lastSeen }) => lastSeen < at).length;
  host.unread += unread;
  if (isRefused(outcome, verdict)) host.turnedAway += unread;
}

/** Many sites redirect the pages that they no longer have to their home page. */
const leadsHome = ({ url, answer }: Outcome): boolean =>
  answer?.location === new URL('/', url).href && new URL(url).pathname !== '/';

function countForHost(host: HostFigures, outcome: Outcome, bytes: number): void {
  const { disposition, code, answer, pageState, blocked, vanished } = outcome;
  host.urls += Number(disposition === 'succeeded');
  host.failed += Number(disposition === 'failed');
  host.robots += Number(code === Code.forbiddenByRobots);
  host.bytes += bytes;
  const verdict = verdictOf(outcome);
  countWatched(host, outcome, verdict);
  host.gone += Number(outcome.changes !== undefined && (verdict.result === 'broken' || leadsHome(outcome)));
  if (blocked || isGivenUpFor429(outcome)) {
    host.blocked++;
    host.shutOut += Number(pageState !== undefined);
  }
  if (!answer) return;
  host.answered++;
  host.shells += Number(outcome.notes?.includes('empty-shell') === true);
  host.incomplete += Number(outcome.notes?.includes('render-incomplete') === true);
  if (answer.revisit === 'identical') {
    host.identical++;
    host.identicalBytes += answer.bytes;
  } else if (answer.revisit) {
    host.notModified++;
    host.notModifiedBytes += answer.bytes;
  }
  if (!blocked && pageState?.records?.length && answer.status < 400) {
    host.withRecords++;
    host.vanished += Number(vanished === true);
  }
}

function noteVanishedPart({ vanishedParts }: RunStatistics, outcome: Outcome): void {
  const [record, other] = outcome.pageState?.records ?? [];
  if (!record || other || !isSeed(outcome) || record.type === 'product' || record.type === 'article') return;
  if (vanishedParts.length < MOST_VANISHED_PARTS && outcome.url.length <= LONGEST_PART_URL)
    vanishedParts.push({ host: outcome.host, url: outcome.url, fields: Object.keys(record.fields) });
}

/** Takes an outcome that has not been superseded. */
export function countOutcome(statistics: RunStatistics, outcome: Outcome): void {
  const { kind, disposition, code, answer, pageState, changes = [], dropped = {}, errors = [] } = outcome;
  if (kind) return;
  statistics.records += pageState?.records?.length ?? 0;
  if (disposition === 'kept') return void (statistics.changes.removed += changes.length);
  const { bytes = 0 } = countsOf(outcome);
  const host = rowOf(statistics.hosts, outcome.host, statistics.mostRows, noHostFigures);
  const vanishedBefore = host.vanished;
  countForHost(host, outcome, bytes);
  if (host.vanished > vanishedBefore) noteVanishedPart(statistics, outcome);
  statistics.codes.set(code, (statistics.codes.get(code) ?? 0) + 1);
  if (answer) {
    const type = rowOf(statistics.types, answer.type || 'unknown', MOST_TYPES, () => ({ urls: 0, bytes: 0 }));
    type.urls++;
    type.bytes += bytes;
  }
  for (const { change, key } of changes) {
    statistics.changes[change]++;
    host.removed += Number(change === 'removed' && key !== undefined);
  }
  for (const field of outcome.lostFields ?? [])
    rowOf(statistics.lostFields, outcome.host, statistics.mostRows, () => new Set<string>()).add(field);
  const processor = (name: string) => rowOf(statistics.processors, name, Infinity, () => ({ dropped: 0, errors: 0 }));
  for (const [name, count] of Object.entries(dropped)) processor(name).dropped += count;
  for (const { valve, message } of errors)
    if (processor(valve).errors++ === 0) statistics.firstErrors.set(valve, { url: outcome.url, message });
}
