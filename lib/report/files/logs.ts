/** Heritrix's five logs. They are not kept while a run goes on, but derived from its commits. */
import type { Commit } from '../../archive/commits.ts';
import { isGuess, type Outcome } from '../../archive/outcome.ts';
import { endOf, inOrderOfTime, type RunReader } from '../../reader/run-reader.ts';
import { isoTime } from '../../wording.ts';
import { meaningOf } from './codes.ts';
import { progressHead, progressLine, progressMeter, type ProgressSample } from './progress.ts';

export const URL_LOGS = ['crawl', 'uri-errors', 'local-errors', 'runtime-errors'] as const;
export const LOGS = [...URL_LOGS, 'progress-statistics'] as const;

export type UrlLog = (typeof URL_LOGS)[number];
export type LogName = (typeof LOGS)[number];

/** The twelve columns of the crawl log, and the reason for an error. */
export interface UrlEntry {
  time: string;
  status: number;
  size: number | null;
  url: string;
  path: string;
  via: string | null;
  type: string | null;
  worker: string;
  fetchedAt: string | null;
  ms: number | null;
  digest: string | null;
  seed: string | null;
  annotations: string[];
  reason?: string;
}

/** A log's entry as a value and as text. A heading has no value. */
export interface LogLine {
  value?: UrlEntry | ProgressSample;
  text: string;
}

function annotationsOf({ attempt, step, notes = [], answer, blocked }: Outcome): string[] {
  const annotations = new Set<string>(notes);
  if (attempt !== undefined && attempt > 1) annotations.add(`${attempt}t`);
  if (attempt !== undefined && step >= attempt) annotations.add('requeued');
  if (answer?.revisit === 'identical') annotations.add('duplicate:digest');
  if (blocked) annotations.add('blocked');
  return [...annotations];
}

function entryOf(outcome: Outcome, worker: string, reason = outcome.reason): UrlEntry {
  const { code, url, path, via = null, seed = null, at, ms = null, answer } = outcome;
  return {
    time: isoTime(endOf(outcome)),
    status: code,
    size: answer ? (code === 304 ? 0 : answer.bytes) : null,
    url,
    path,
    via,
    type: answer?.type || null,
    worker,
    fetchedAt: ms === null ? null : isoTime(at),
    ms,
    digest: answer?.digest ?? null,
    seed,
    annotations: annotationsOf(outcome),
    reason,
  };
}

/** Whatever a server sent, a column stays one word and a message one line. */
const column = (text: string | null): string => (text ? text.replace(/[^!-~]+/g, '_') : '-');
const oneLine = (text: string): string => text.replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ').trim();

function crawlLine(entry: UrlEntry): string {
  const { time, status, size, url, path, via, type, worker, fetchedAt, ms, digest, seed, annotations } = entry;
  const fetch = fetchedAt ? `${fetchedAt.replace(/\D/g, '')}+${Math.round(ms!)}` : '-';
  const figures = `${String(status).padStart(5)} ${String(size ?? '-').padStart(10)}`;
  const origin = `${column(url)} ${path || '-'} ${column(via)} ${column(type)} #${worker}`;
  return `${time} ${figures} ${origin} ${fetch} ${digest ?? '-'} ${column(seed)} ${column(annotations.join(','))}`;
}

const withMessage = (entry: UrlEntry): string => `${crawlLine(entry)}\n ${oneLine(entry.reason!)}`;

const FORMATS: Record<UrlLog, (entry: UrlEntry) => string> = {
  crawl: crawlLine,
  'local-errors': withMessage,
  'runtime-errors': withMessage,
  'uri-errors': ({ time, via, reason, url }) =>
    `${time} ${column(via)} "${oneLine(reason!).replaceAll('"', "'")}" ${column(url)}`,
};

/** A page that failed or was too large, or a sitemap that could not be read. */
const isUriError = ({ kind, path, disposition, reason, ms, dropped }: Outcome): boolean =>
  kind
    ? kind === 'sitemap' && !isGuess({ kind, path }) && disposition !== 'retry' && reason !== undefined
    : disposition === 'failed' || (disposition === 'disregarded' && ms !== undefined && !dropped);

function entriesOf(log: UrlLog, outcome: Outcome, worker: string, superseded: boolean): UrlEntry[] {
  const { disposition, code, reason, errors = [] } = outcome;
  if (disposition === 'kept') return [];
  switch (log) {
    case 'crawl':
      return superseded ? [] : [entryOf(outcome, worker)];
    case 'local-errors':
      return superseded ? [entryOf(outcome, worker, reason ?? `${meaningOf(code)}, and queued again`)] : [];
    case 'uri-errors':
      return isUriError(outcome) && !superseded ? [entryOf(outcome, worker, reason ?? meaningOf(code))] : [];
    case 'runtime-errors':
      return errors.map(({ valve, message }) => entryOf(outcome, worker, `${valve}: ${message}`));
  }
}

/** What the outcomes of a commit add to a log. */
export const urlLines = (
  log: UrlLog,
  outcomes: Outcome[],
  worker: string,
  isCurrent: RunReader['isCurrent'],
): LogLine[] =>
  outcomes
    .flatMap((outcome) => entriesOf(log, outcome, worker, !isCurrent(outcome)))
    .map((value) => ({ value, text: FORMATS[log](value) }));

/** A log's lines, a commit's at a time. */
export async function* logLines(
  reader: RunReader,
  log: LogName,
  startedAt: number,
  commits: AsyncIterable<Commit> | Commit[] = reader.commits,
): AsyncGenerator<LogLine[]> {
  const progressAfter = progressMeter(startedAt);
  if (log === 'progress-statistics') yield [{ text: progressHead }];
  for await (const commit of commits) {
    if (log === 'progress-statistics') {
      const value = progressAfter(commit);
      yield [{ value, text: progressLine(value) }];
    } else {
      yield urlLines(log, inOrderOfTime(await reader.fetchesOf(commit)), commit.worker, reader.isLastFetch);
    }
  }
}
