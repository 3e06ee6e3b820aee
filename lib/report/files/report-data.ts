/** What the reports are made from: a run's pages, its seeds and what it has left. */
import type { Storage } from '../../archive/commits.ts';
import type { Outcome } from '../../archive/outcome.ts';
import { pagesOfAll } from '../../backends/job-partitions.ts';
import { partitions } from '../../backends/layout.ts';
import type { Backend } from '../../backends/ports.ts';
import type { Host } from '../../frontier/hosts.ts';
import type { Run } from '../../run/run.ts';
import { allChunks } from '../../frontier/queue-chunks.ts';
import { createIdentity, withRequest } from '../../scope/url.ts';
import { seedsOf, type Settings } from '../../seeds/settings.ts';
import { type RunStatistics, countOutcome, OTHERS } from './run-statistics.ts';
import type { RunStatus } from '../status/run-status.ts';
import { type QueueState, stateOf, withoutSlots } from '../inspect/queue-states.ts';

export interface SeedRow {
  code: number;
  status: 'CRAWLED' | 'NOTCRAWLED';
  seed: string;
  redirect?: string;
}

interface Backlog {
  state: QueueState;
  urls: number;
}

export interface ReportData {
  summary: RunStatus;
  statistics: RunStatistics;
  /** By the URL's id, in the order of the list. */
  seeds: Map<string, SeedRow>;
  /** Those that hold URLs, by host. */
  queues: Map<string, Backlog>;
  exhausted: number;
}

/** The most rows of a table, and a check between reads that throws to give up. */
export interface Bounds {
  rows: number;
  check(): void;
}

export const UNBOUNDED: Bounds = { rows: Infinity, check: () => undefined };

export async function seedRowsOf(
  storage: Storage,
  run: Run,
  settings: Settings,
  most: number,
  onDamage?: (lost: number) => void,
): Promise<ReportData['seeds']> {
  const identify = createIdentity(settings.job);
  const seeds: ReportData['seeds'] = new Map();
  for await (const { url, request, removed, since = 0 } of seedsOf(storage.blobs, run.job, settings, { onDamage })) {
    if (seeds.size >= most) break;
    const isLater = run.state === 'FINISHED' && since > Math.max(run.loaded.revision, run.loading?.revision ?? 0);
    const target = removed || isLater ? undefined : identify(url);
    if (target) seeds.set(withRequest(target, request).id, { code: 0, status: 'NOTCRAWLED', seed: url });
  }
  return seeds;
}

/** Takes an outcome that has not been superseded. A seed may have left the list since the run fetched it. */
export function enterOutcome({ statistics, seeds }: Pick<ReportData, 'statistics' | 'seeds'>, outcome: Outcome): void {
  const { id, url, path, seed, kind, disposition, code, answer } = outcome;
  countOutcome(statistics, outcome);
  const isSeed = seeds.has(id) || (path === '' && seed !== undefined && seeds.size < statistics.mostRows);
  if (!isSeed || kind || disposition === 'kept') return;
  seeds.set(id, {
    code,
    status: disposition === 'succeeded' ? 'CRAWLED' : 'NOTCRAWLED',
    seed: url,
    redirect: answer?.location,
  });
}

/** A queue's length is read off its queue chunks, which is cheap but includes sitemaps. */
export async function backlogsOf(
  backend: Backend,
  run: Run,
  bounds: Bounds,
): Promise<Pick<ReportData, 'queues' | 'exhausted'>> {
  const queues: ReportData['queues'] = new Map();
  let exhausted = 0;
  for await (const chunks of allChunks(backend.store, run)) {
    bounds.check();
    for (const { host, ids } of chunks) {
      const name = queues.size < bounds.rows || queues.has(host) ? host : OTHERS;
      queues.set(name, { state: 'ready', urls: (queues.get(name)?.urls ?? 0) + ids.length });
    }
  }
  const ranks = new Map<Backlog, string>();
  for await (const items of pagesOfAll<Host>(backend.store, partitions.hosts(run))) {
    bounds.check();
    for (const { value, rank } of items) {
      const queue = queues.get(value.host);
      if (queue) ranks.set(Object.assign(queue, { state: stateOf(value, backend.clock.now()) }), rank ?? '');
      else exhausted += Number(rank === undefined);
    }
  }
  for (const queue of withoutSlots(ranks, run.workers)) queue.state = 'inactive';
  return { queues, exhausted };
}
