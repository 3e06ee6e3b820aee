/** A run's use of AWS and its length, from a model of the engine: sessions, commits, ticks and what each writes. */
import * as stack from '../../backends/aws/resources.ts';
import type { Usage } from '../../backends/ports.ts';
import { billedGigabytes } from '../../backends/prices.ts';
import { MOST_REMEMBERED } from '../../frontier/queue.ts';
import { usesBrowser } from '../../job/needs.ts';
import { COMMIT_BY_AGE, times, totalUsage, USAGE_OF, WAIT_BY_AGE } from '../../run/cost-model.ts';
import { LONGEST_SLEEP, delayAfter } from '../../run/politeness.ts';
import { suitsLightFetcher } from '../../run/tickets.ts';
import type { Job } from '../../job/schema.ts';

export interface Workload {
  pages: number;
  hosts: number;
  fetchMs?: number;
  kilobytes?: number;
  /** A later run, in which the pages are unchanged. */
  isRecrawl?: boolean;
  /** In a job that renders: the browser's CPU time for a page, and how many pages in 100 go through it. */
  renderMs?: number;
  renderedPercent?: number;
  /** That of the browser's fetcher, in a job that renders. */
  memory?: number;
  concurrency?: number;
}

export interface Estimate {
  /** As many as the job's limits allow. */
  pages: number;
  seconds: number;
  usage: Usage;
}

const PACE = stack.DEFAULT_PACE;
const MEGABYTES_A_CPU = 1769;
/** Milliseconds of CPU for a page of 50 KB, its calls to AWS included, and for an extractor's look at it. */
const CPU = { page: 6, extractor: 10 };
/** The same for the browser, on a page of the benchmark's app. */
const RENDER_MS = 120;
/** A new instance unpacks the browser, and each session starts it. */
const BROWSER_START_SECONDS = 5;
/** A fetcher's time before it hands over to the next. */
const SESSION_SECONDS = 750;
const DRAFT = { pages: 1000, kilobytes: 6000, compression: 0.43 };
const START_SECONDS = 4;

/** How many waits fit in a time, when each is a share of the time gone by, within bounds. */
function waitsIn(seconds: number, share: number, leastMs: number, mostMs: number): number {
  let [waits, ms] = [0, 0];
  for (; ms < seconds * 1000 && ms * share < mostMs; waits++) ms += Math.max(leastMs, ms * share);
  return waits + Math.max(0, seconds * 1000 - ms) / mostMs;
}

function pagesAllowed({ limits, politeness }: Job, { pages, hosts, kilobytes = 50 }: Workload): number {
  const byBytes = Math.ceil((limits.bytes ?? Infinity) / (kilobytes * 1000));
  return Math.min(pages, limits.pages ?? Infinity, hosts * (politeness.pagesPerHost ?? Infinity), byBytes);
}

export function estimate(job: Job, crawl: Workload): Estimate {
  const { fetchMs = 10, kilobytes = 50, isRecrawl, concurrency = stack.DEFAULT_CONCURRENCY } = crawl;
  const pages = pagesAllowed(job, crawl);
  const hosts = Math.min(crawl.hosts, pages);
  const renders = usesBrowser(job);
  const fullMemory = (renders ? undefined : crawl.memory) ?? stack.DEFAULT_MEMORY;
  const plainMemory = suitsLightFetcher(job, hosts) ? stack.LIGHT_MEMORY : fullMemory;
  const memory = renders ? (crawl.memory ?? stack.BROWSER_MEMORY) : plainMemory;
  const capacity = renders ? stack.browserCapacityOf(memory) : stack.capacityOf(memory);
  const atOnce = Math.min(hosts, job.workers, concurrency * capacity);
  const fetchers = Math.ceil(atOnce / capacity);
  const renderMs = renders ? ((crawl.renderMs ?? RENDER_MS) * (crawl.renderedPercent ?? 100)) / 100 : 0;

  // Each host is also asked for its robots.txt. Either politeness or the CPU sets the pace.
  const requests = pages + hosts;
  const delay = delayAfter({ delay: job.politeness.delay, fetchMs, errors: 0 }).ms;
  const cpuMs = (CPU.page + CPU.extractor * job.extract.length) * (0.5 + kilobytes / 100);
  // The crawler has one thread, and the browser can use every core.
  const cores = memory / MEGABYTES_A_CPU;
  const working = (pages * Math.max(cpuMs / Math.min(1, cores), (cpuMs + renderMs) / cores)) / fetchers / 1000;
  const seconds =
    START_SECONDS +
    (renders ? BROWSER_START_SECONDS : 0) +
    Math.max((requests * (delay + fetchMs) + pages * renderMs) / atOnce / 1000, working);

  // A long delay ends the turn, and where no other host is due meanwhile, the session too.
  const turns = delay > LONGEST_SLEEP ? requests : hosts * Math.ceil(pages / hosts / (hosts > atOnce ? 100 : Infinity));
  const isFitful = delay / atOnce > LONGEST_SLEEP;
  const sessions = isFitful ? requests : fetchers * Math.ceil(seconds / SESSION_SECONDS);
  const sessionSeconds = isFitful ? (renders ? 2 : 1) + (fetchMs + renderMs) / 1000 : (seconds * fetchers) / sessions;
  const fullDrafts =
    pages * Math.max(1 / DRAFT.pages, isRecrawl && !renders ? 0 : (kilobytes * DRAFT.compression) / DRAFT.kilobytes);
  const timedCommits = sessions * waitsIn(sessionSeconds, COMMIT_BY_AGE, PACE.poll, PACE.commit);
  const turnCommits = Math.min(turns - hosts, (sessions * sessionSeconds * 1000) / PACE.poll);
  const commits = 2 + Math.max(fullDrafts + timedCommits / 2, timedCommits, turnCommits);
  const hostCommits = Math.min(requests, (commits * atOnce) / fetchers);
  // A lone fetcher's heartbeats stand in for the timed ticks, unless there are sinks to serve.
  const timedTicks =
    fetchers === 1 && job.sinks.length === 0 ? 0 : waitsIn(seconds, WAIT_BY_AGE, PACE.lease, PACE.tick);
  const ticks = 2 + timedTicks + (isFitful ? 2 : 1) * (sessions - fetchers);
  // A short first crawl still has the items that it wrote. A recrawl reads them, a short one by the page of a query.
  const isShort = sessions === fetchers && pages <= fetchers * MOST_REMEMBERED;
  const extraReads = isShort ? (isRecrawl ? -0.9 : -1) : isRecrawl ? 0.4 : 0;

  const usage = totalUsage(
    times(pages, USAGE_OF.page),
    times(isRecrawl ? 0 : pages, USAGE_OF.newUrl),
    times(pages, { readUnits: extraReads }),
    times(hosts, USAGE_OF.host),
    times(turns, USAGE_OF.turn),
    times(hostCommits, USAGE_OF.hostInCommit),
    times(isRecrawl ? 2 * commits : 0, { blobGets: 1 }),
    times(commits, USAGE_OF.commit),
    times(sessions, USAGE_OF.session),
    times(sessions * sessionSeconds, {
      gbSeconds: billedGigabytes(memory, renders ? 'x86_64' : 'arm64'),
      readUnits: 500 / PACE.poll,
      writeUnits: 2000 / PACE.lease,
    }),
    times(ticks, USAGE_OF.tick),
    times(ticks, { gbSeconds: (0.3 * fullMemory) / 1024 }),
    USAGE_OF.run,
    // Cold starts.
    { gbSeconds: (3 * fullMemory) / 1024 },
  );
  return { pages, seconds, usage };
}
