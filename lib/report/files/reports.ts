/** Heritrix's reports, each as values and as text. */
import type { Backend } from '../../backends/ports.ts';
import { formatDuration, formatSize } from '../../job/units.ts';
import { inOrderOfTime, openReader, readerOf } from '../../reader/run-reader.ts';
import type { Run } from '../../run/run.ts';
import { readSettings } from '../../seeds/settings.ts';
import { dollars } from '../../wording.ts';
import { QUEUE_STATES } from '../inspect/queue-states.ts';
import { readRunStatus, stateLabel } from '../status/run-status.ts';
import { meaningOf } from './codes.ts';
import { backlogsOf, enterOutcome, type ReportData, seedRowsOf, UNBOUNDED } from './report-data.ts';
import { type HostFigures, newStatistics, noHostFigures } from './run-statistics.ts';

export interface Report {
  values: object[];
  lines: string[];
}

const LARGEST_QUEUES = 25;

/** A line a row, under a line of bracketed heads. Only the last column may hold spaces. */
function columns<T extends object>(values: T[], heads: Partial<Record<keyof T, string>>): Report {
  const fields = Object.keys(heads) as (keyof T)[];
  const cell = (value: T, field: keyof T): string =>
    String(value[field] ?? '').replace(/[\s\p{Cc}]+/gu, field === fields.at(-1) ? ' ' : '_');
  const line = (value: T): string => fields.map((field) => cell(value, field)).join(' ');
  return {
    values,
    lines: [fields.map((field) => `[${heads[field]}]`).join(' '), ...values.map((row) => line(row).trimEnd())],
  };
}

const mostUrlsFirst = <T extends { urls: number }>(rows: T[]): T[] => rows.sort((a, b) => b.urls - a.urls);

function crawlReport({ summary, statistics, seeds }: ReportData): Report {
  const { counts, seconds } = summary;
  const total = (of: keyof HostFigures): number =>
    [...statistics.hosts.values()].reduce((sum, host) => sum + host[of], 0);
  const crawled = [...seeds.values()].filter(({ status }) => status === 'CRAWLED').length;
  const value = {
    ...summary,
    seeds: { crawled, uncrawled: seeds.size - crawled },
    hosts: statistics.hosts.size,
    novelBytes: total('bytes') - total('identicalBytes'),
    duplicateBytes: total('identicalBytes'),
    notModifiedBytes: total('notModifiedBytes'),
    records: statistics.records,
    changes: statistics.changes,
  };
  const size = (bytes: number): string => `${bytes} (${formatSize(bytes)})`;
  const processed = counts.succeeded + counts.failed + counts.disregarded;
  const text = `crawl name: ${summary.job}
crawl run: ${summary.run}
crawl status: ${stateLabel(summary)}
duration: ${formatDuration(seconds * 1000)}

seeds crawled: ${crawled}
seeds uncrawled: ${value.seeds.uncrawled}

hosts visited: ${value.hosts}

URIs processed: ${processed}
URI successes: ${counts.succeeded}
URI failures: ${counts.failed}
URI disregards: ${counts.disregarded}

total crawled bytes: ${size(counts.bytes)}
novel crawled bytes: ${size(value.novelBytes)}
duplicate-by-hash crawled bytes: ${size(value.duplicateBytes)}
not-modified crawled bytes: ${size(value.notModifiedBytes)}

URIs/sec: ${(counts.succeeded / (seconds || 1)).toFixed(2)}
KB/sec: ${Math.round(counts.bytes / 1024 / (seconds || 1))}

records: ${statistics.records}
changes: ${statistics.changes.added} added, ${statistics.changes.changed} changed, ${statistics.changes.removed} removed`;
  const cost = summary.cost > 0 ? [`cost: ${dollars(summary.cost)}`] : [];
  const reason = summary.reason ? [`reason: ${summary.reason}`] : [];
  const warnings = summary.warnings.map((warning) => `warning: ${warning}`);
  return { values: [value], lines: [...text.split('\n'), ...cost, ...reason, ...warnings] };
}

function hostsReport({ statistics, queues }: ReportData): Report {
  const rows = [...new Set([...statistics.hosts.keys(), ...queues.keys()])].map((host) => {
    const { answered, shutOut, withRecords, vanished, removed, watched, unread, turnedAway, ...figures } =
      statistics.hosts.get(host) ?? noHostFigures();
    const novel = figures.urls - figures.identical - figures.notModified;
    const remaining = queues.get(host)?.urls ?? 0;
    return {
      host,
      ...figures,
      remaining,
      novel: Math.max(0, novel),
      novelBytes: figures.bytes - figures.identicalBytes,
    };
  });
  return columns(mostUrlsFirst(rows), {
    urls: '#urls',
    bytes: '#bytes',
    host: 'host',
    robots: '#robots',
    remaining: '#remaining',
    novel: '#novel-urls',
    novelBytes: '#novel-bytes',
    identical: '#dup-by-hash-urls',
    identicalBytes: '#dup-by-hash-bytes',
    notModified: '#not-modified-urls',
    notModifiedBytes: '#not-modified-bytes',
    failed: '#failed',
    blocked: '#blocked',
  });
}

function frontierReport({ summary: { counts }, queues, exhausted }: ReportData): Report {
  const all = [...queues].map(([host, queue]) => ({ host, ...queue }));
  const states = Object.fromEntries(
    QUEUE_STATES.map((name) => [name, all.filter(({ state }) => state === name).length]),
  );
  states.exhausted = exhausted;
  const largest = mostUrlsFirst(all).slice(0, LARGEST_QUEUES);
  const { bytes, ...urls } = counts;
  const listed = (figures: object): string[] => Object.entries(figures).map(([name, count]) => `  ${name}: ${count}`);
  const { lines } = columns(largest, { urls: '#urls', state: 'state', host: 'queue' });
  return {
    values: [{ counts: urls, queues: states, largest }],
    lines: ['URIs', ...listed(urls), '', 'Queues', ...listed(states), '', 'Largest queues', ...lines],
  };
}

export const REPORTS = {
  crawl: crawlReport,
  seeds: ({ seeds }) =>
    columns([...seeds.values()], { code: 'code', status: 'status', seed: 'seed', redirect: 'redirect' }),
  hosts: hostsReport,
  mimetype: ({ statistics }) =>
    columns(mostUrlsFirst([...statistics.types].map(([type, volume]) => ({ type, ...volume }))), {
      urls: '#urls',
      bytes: '#bytes',
      type: 'mime-types',
    }),
  responsecode: ({ statistics }) =>
    columns(mostUrlsFirst([...statistics.codes].map(([code, urls]) => ({ code, urls, meaning: meaningOf(code) }))), {
      urls: '#urls',
      code: 'rescode',
    }),
  frontier: frontierReport,
  processors: ({ statistics }) =>
    columns(
      [...statistics.processors]
        .map(([processor, figures]) => ({ processor, ...figures }))
        .sort((a, b) => b.dropped - a.dropped),
      { dropped: '#dropped', errors: '#errors', processor: 'processor' },
    ),
} satisfies Record<string, (reportData: ReportData) => Report>;

export type ReportName = keyof typeof REPORTS;

/** Reads only what that report needs. */
export async function makeReport(backend: Backend, run: Run, name: ReportName): Promise<Report> {
  const needsSeeds = name === 'crawl' || name === 'seeds';
  const needsQueues = name === 'frontier' || name === 'hosts';
  const reportData: ReportData = {
    summary: await readRunStatus(backend, run),
    statistics: newStatistics(),
    seeds: needsSeeds ? await seedRowsOf(backend, run, await readSettings(backend, run.job), Infinity) : new Map(),
    ...(needsQueues ? await backlogsOf(backend, run, UNBOUNDED) : { queues: new Map(), exhausted: 0 }),
  };
  const reader = name === 'frontier' ? readerOf(backend, run) : await openReader(backend, run);
  for (const commit of reader.commits) {
    const current = inOrderOfTime(await reader.outcomesOf(commit)).filter(reader.isCurrent);
    for (const outcome of await reader.withoutCopies(current)) enterOutcome(reportData, outcome);
  }
  return REPORTS[name](reportData);
}
