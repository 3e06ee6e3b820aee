/** A run's use of AWS and its length, from a model of the engine: sessions, commits, ticks and what each writes. */
import * as stack from '../../backends/aws/resources.ts';
import type { Usage } from '../../backends/ports.ts';
import { billedGigabytes } from '../../backends/prices.ts';
import { MOST_REMEMBERED } from '../../frontier/queue.ts';
import { usesBrowser } from '../../job/needs.ts';
import { COMMIT_BY_AGE, times, totalUsage, USAGE_OF, WAIT_BY_AGE } from '../../run/cost-model.ts';
import { LONGEST_SLEEP, delayAfter } from '../../run/politeness.ts';
import { outgrowsLightFetcher, suitsLightFetcher } from '../../run/tickets.ts';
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
/** Milliseconds of CPU for a page, its calls to AWS included, and for each kilobyte of one that is stored or unchanged. */
const CPU = { page: 2.8, stored: 0.057, unchanged: 0.012 };
/** The same for each kilobyte that an extractor reads, and for loading and warming the extractors in each session. */
const EXTRACTOR_CPU = { article: 0.41, other: 0.1, start: 2000 };
/** A light fetcher collects its garbage early, which takes so many times the CPU. */
const LIGHT_CPU = 1.5;
/** A busy fetcher takes answers late, which lengthens the default delay. The work then takes so many times as long. */
const LATE_ANSWERS = 1.45;
/** What a light fetcher takes to find that its pages need a full one, and to hand over. */
const HANDOVER = { seconds: 35, commits: 3, ticks: 2 };
/** The share of a busy fetcher's time in which its hosts come to their ends. */
const SHARE_OF_ENDINGS = 0.15;
/** The browser's milliseconds of CPU, on a page of the benchmark's app. */
const RENDER_MS = 120;
/** A new instance unpacks the browser, and each session starts it. */
const BROWSER_START_SECONDS = 5;
/** A fetcher's time before it hands over to the next. */
const SESSION_SECONDS = 750;
const DRAFT = { pages: 1000, compression: 0.35 };
/** The cold starts of the controller and a fetcher, and the reports. */
const START_SECONDS = 12;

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

/** An unchanged page is taken to be sent in full, and so to pass the extractors. A 304 saves that. */
function cpuMsAPage({ extract }: Job, { kilobytes = 50, isRecrawl }: Workload): number {
  const extractors = extract.map(({ type }) => EXTRACTOR_CPU[type === 'article' ? type : 'other']);
  return CPU.page + kilobytes * extractors.reduce((sum, ms) => sum + ms, isRecrawl ? CPU.unchanged : CPU.stored);
}

export function estimate(job: Job, crawl: Workload): Estimate {
  const { fetchMs = 10, kilobytes = 50, isRecrawl, concurrency = stack.DEFAULT_CONCURRENCY } = crawl;
  const pages = pagesAllowed(job, crawl);
  const hosts = Math.min(crawl.hosts, pages);
  const renders = usesBrowser(job);
  const fullMemory = (renders ? undefined : crawl.memory) ?? stack.DEFAULT_MEMORY;
  const delay = delayAfter({ delay: job.politeness.delay, fetchMs, errors: 0 }).ms;
  const startsLight = suitsLightFetcher(job, hosts);
  const isLight = startsLight && !outgrowsLightFetcher((LIGHT_CPU * cpuMsAPage(job, crawl) * hosts) / delay);
  const handovers = Number(startsLight && !isLight);
  const plainMemory = isLight ? stack.LIGHT_MEMORY : fullMemory;
  const memory = renders ? (crawl.memory ?? stack.BROWSER_MEMORY) : plainMemory;
  const capacity = renders ? stack.browserCapacityOf(memory) : stack.capacityOf(memory);
  const atOnce = Math.min(hosts, job.workers, concurrency * capacity);
  const fetchers = Math.ceil(atOnce / capacity);
  const renderMs = renders ? ((crawl.renderMs ?? RENDER_MS) * (crawl.renderedPercent ?? 100)) / 100 : 0;

  // Each host is also asked for its robots.txt. Either politeness or the CPU sets the pace.
  const requests = pages + hosts;
  const cpuMs = cpuMsAPage(job, crawl) * (isLight ? LIGHT_CPU : 1);
  // The crawler has one thread, and the browser can use every core.
  const cores = stack.coresOf(memory);
  const warming = job.extract.length > 0 ? EXTRACTOR_CPU.start / Math.min(1, cores) / 1000 : 0;
  const working = (pages * Math.max(cpuMs / Math.min(1, cores), (cpuMs + renderMs) / cores)) / fetchers / 1000;
  const lateness = job.politeness.delay === undefined && atOnce > 1 && !renders ? LATE_ANSWERS : 1;
  const waiting = (requests * (delay + fetchMs) + pages * renderMs) / atOnce / 1000;
  const busy = warming + lateness * working;
  const seconds = START_SECONDS + (renders ? BROWSER_START_SECONDS : 0) + Math.max(waiting, busy);

  // A long delay ends the turn, and where no other host is due meanwhile, the session too.
  const turns = delay > LONGEST_SLEEP ? requests : hosts * Math.ceil(pages / hosts / (hosts > atOnce ? 100 : Infinity));
  const isFitful = delay / atOnce > LONGEST_SLEEP;
  const sessions = isFitful ? requests : fetchers * Math.ceil(seconds / SESSION_SECONDS);
  const sessionSeconds = isFitful ? (renders ? 2 : 1) + (fetchMs + renderMs) / 1000 : (seconds * fetchers) / sessions;
  const fullDrafts =
    pages *
    Math.max(
      1 / DRAFT.pages,
      isRecrawl && !renders ? 0 : (1000 * kilobytes * DRAFT.compression) / stack.draftBytesOf(memory),
    );
  const timedCommits = sessions * waitsIn(sessionSeconds, COMMIT_BY_AGE, PACE.poll, PACE.commit);
  const mostCommits = (sessions * sessionSeconds * 1000) / PACE.poll;
  const turnCommits = Math.min(turns - hosts, mostCommits);
  // Hosts that wait for their delays end together. Those that wait for the CPU end apart, each with a commit.
  const lastCommits = busy > waiting ? Math.min(atOnce - 1, mostCommits * SHARE_OF_ENDINGS) : 0;
  const commits =
    2 + handovers * HANDOVER.commits + lastCommits + Math.max(fullDrafts + timedCommits / 2, timedCommits, turnCommits);
  const hostCommits = Math.min(requests, (commits * atOnce) / fetchers);
  // A lone fetcher's heartbeats stand in for the timed ticks, unless there are sinks to serve.
  const timedTicks =
    fetchers === 1 && job.sinks.length === 0 ? 0 : waitsIn(seconds, WAIT_BY_AGE, PACE.lease, PACE.tick);
  const ticks = 2 + handovers * HANDOVER.ticks + timedTicks + (isFitful ? 2 : 1) * (sessions - fetchers);
  // A short first crawl still has the items that it wrote. A recrawl reads them, a short one by the page of a query.
  const isShort = sessions === fetchers && pages <= fetchers * MOST_REMEMBERED;
  const extraReads = isShort ? -1 : isRecrawl ? 0.6 : 0;
  // In their first commits nearly every link is new, so several fetchers find the same ones.
  const contested = isRecrawl ? 0 : Math.min(pages, fetchers * DRAFT.pages) * (1 - 1 / fetchers);

  const usage = totalUsage(
    times(pages, USAGE_OF.page),
    times(pages, isRecrawl ? USAGE_OF.carriedUrl : USAGE_OF.newUrl),
    times(pages, { readUnits: extraReads }),
    times(contested, USAGE_OF.contestedUrl),
    times(lastCommits, USAGE_OF.lookForHosts),
    times(hosts, USAGE_OF.host),
    times(turns, USAGE_OF.turn),
    times(hostCommits, USAGE_OF.hostInCommit),
    times(isRecrawl ? 2 * commits : 0, { blobGets: 1 }),
    times(commits, USAGE_OF.commit),
    times(sessions + handovers, USAGE_OF.session),
    times(handovers * HANDOVER.seconds, { gbSeconds: billedGigabytes(stack.LIGHT_MEMORY, 'arm64') }),
    times(sessions * sessionSeconds, {
      gbSeconds: billedGigabytes(memory, renders ? 'x86_64' : 'arm64'),
      readUnits: 500 / PACE.poll,
      writeUnits: 2000 / PACE.lease,
    }),
    times(ticks, USAGE_OF.tick),
    times(ticks, { gbSeconds: (0.3 * fullMemory) / 1024 }),
    USAGE_OF.run,
    // The controller's part of the start and the end. A light fetcher's start takes longer, and costs the same.
    { gbSeconds: (isLight ? START_SECONDS / 2 : 1) * (fullMemory / 1024) },
  );
  return { pages, seconds: seconds + handovers * HANDOVER.seconds, usage };
}
