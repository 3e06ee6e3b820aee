import type { Entry, Outcome, Place, StoredPart } from '../../archive/outcome.ts';
import type { Clock } from '../../backends/ports.ts';
import type { Client } from '../../fetch/exchange.ts';
import type { Robots } from '../../fetch/robots.ts';
import type { HostFacts } from '../../frontier/hosts.ts';
import type { Job } from '../../job/schema.ts';
import type { Redactor } from '../../login/redact.ts';
import type { HostRules } from '../../run/politeness.ts';
import { hostKey } from '../../scope/url.ts';
import type { SiteJar } from './jars.ts';
import type { HostThrottle, Sent, Signals, Timed } from './throttle.ts';

/**
 * Whose fault an error is. One that is `ours` or comes during the `host`'s outage costs the URL no attempt. After
 * `out-of-patience` the host is waited for no longer.
 */
export type Blame = 'url' | 'ours' | 'host' | 'out-of-patience';

/** Stores and logs the fetches that have no place in the frontier. */
export interface SideArchive {
  /** Returns where its body lies. */
  addRobots(page: Entry, url: string, redirects: number, sent: Timed, isFinal: boolean): Place | undefined;
  /** Returns `undefined` if the file is damaged. */
  readRobots(place: Place): Promise<Buffer | undefined>;
  /** What a browser asked for. With `scope.embeds` it also returns what that refers to. */
  addPart(page: Entry, part: Pick<Outcome, 'url' | 'post'>, sent: Timed): { stored?: StoredPart; embeds: string[] };
}

/** What it takes to ask one host for pages politely. A crawl opens a host for a turn, and `scrape` for as long as it runs. */
export interface OpenHost {
  name: string;
  job: Job;
  client: Client;
  clock: Clock;
  rules: HostRules;
  facts: HostFacts;
  signals: Signals;
  jar: SiteJar;
  throttle: HostThrottle;
  /** Parsed rules, by scheme. */
  robots: Map<string, Robots>;
  /** Present if the job sends secrets. */
  redactor?: Redactor;
  archive?: SideArchive;
  /** For another host, since robots.txt may redirect anywhere. */
  throttleOf(name: string): HostThrottle;
  blame(sent: Sent): Promise<Blame>;
  /** The sitemaps that its robots.txt names have been scheduled. */
  isMapped?: true;
}

export const isOn = (host: OpenHost, url: string): boolean => hostKey(new URL(url)) === host.name;
