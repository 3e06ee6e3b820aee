/** How long to wait between a host's requests, and which rules apply to it. */
import type { Job } from '../job/schema.ts';
import type { DelayCause } from '../frontier/hosts.ts';

export interface HostRules {
  delay?: number;
  pagesPerTurn?: number;
  pagesPerHost?: number;
  precedence?: number;
}

const FETCH_TIME_FACTOR = 5;
export const SHORTEST_DELAY = 1000;
/** A browser would ask for all of a page's parts at once. */
const SHORTEST_EMBED_DELAY = 100;
export const LONGEST_DELAY = 30_000;
const LONGEST_ASKED_DELAY = 3_600_000;

/** A longer wait is a due time and never a sleep: past this, a sleeping Lambda costs more than a new one. */
export const LONGEST_SLEEP = 12_000;

/** The job's rules, then those for each domain above the host from the widest down, then the host's own. */
export function rulesFor(job: Job, host: string): HostRules {
  const rules: HostRules = { ...job.politeness };
  if (job.discover) rules.pagesPerHost ??= job.discover.pagesPerHost;
  const name = host.split('#')[0]!;
  const specificity = (pattern: string): number => (pattern.startsWith('*.') ? pattern.length : 1000 + pattern.length);
  const matching = Object.keys(job.hosts).filter((written) => {
    const pattern = written.toLowerCase().replace(/:(\d+)$/, '#$1');
    return pattern.startsWith('*.') ? `.${name}`.endsWith(pattern.slice(1)) : pattern === name || pattern === host;
  });
  matching.sort((a, b) => specificity(a) - specificity(b));
  return Object.assign(rules, ...matching.map((pattern) => job.hosts[pattern])) as HostRules;
}

export interface DelayFactors {
  delay?: number;
  fetchMs: number;
  isEmbed?: boolean;
  /** Errors in a row, this one included. */
  errors: number;
  /** The longest delay that errors may cause. */
  longestBackOff?: number;
  crawlDelay?: number;
  retryAfter?: number;
}

export function delayAfter(factors: DelayFactors): { ms: number; cause: DelayCause } {
  const { delay, fetchMs, errors, longestBackOff = LONGEST_DELAY, crawlDelay = 0, retryAfter = 0 } = factors;
  const backOff = Math.max(delay ?? SHORTEST_DELAY, SHORTEST_DELAY / 2) * 2 ** errors;
  const shortest = factors.isEmbed ? SHORTEST_EMBED_DELAY : SHORTEST_DELAY;
  const within = (ms: number): number => Math.min(Math.max(ms, shortest), LONGEST_DELAY);
  const delays: [DelayCause, number][] = [
    delay === undefined ? ['fetch-time', within(fetchMs * FETCH_TIME_FACTOR)] : ['delay', delay],
    ['errors', errors > 0 ? Math.min(backOff, longestBackOff) : 0],
    ['crawl-delay', Math.min(crawlDelay, LONGEST_ASKED_DELAY)],
    ['retry-after', Math.min(retryAfter, LONGEST_ASKED_DELAY)],
  ];
  const [cause, ms] = delays.reduce((longest, delay) => (delay[1] > longest[1] ? delay : longest));
  return { ms: Math.ceil(ms), cause };
}
