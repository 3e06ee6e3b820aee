/** What the stack and the code that uses it agree on. It imports no SDK, so that the construct can share it. */
import type { Pace } from '../ports.ts';

export interface Resources {
  table: string;
  bucket: string;
  queueUrl: string;
  /** Tickets for the small fetcher. */
  lightQueueUrl: string;
  /** Tickets for the fetcher that has a browser, in a stack that has one. */
  browserQueueUrl?: string;
  stateMachineArn: string;
  eventBus: string;
  /** Dollars a run, for jobs that set no limit of their own. */
  maxCost: number;
  /** JSON that overrides some of the pace. */
  pace?: string;
}

export const RESOURCES_VARIABLE = 'GOSSAMER_RESOURCES';
export const PACE_VARIABLE = 'GOSSAMER_PACE';
/** JSON: the `SecretSource` of each name. */
export const SECRETS_VARIABLE = 'GOSSAMER_SECRETS';

/** Of the API's function: the owner's terms for callers, as JSON, and the name under which its token is loaded. */
export const API_VARIABLE = 'GOSSAMER_API';
export const TOKEN_VARIABLE = 'GOSSAMER_TOKEN';

/** Where a secret is kept. An `id` is a name or an ARN. A `field` picks one value of a JSON object. */
export interface SecretSource {
  service: 'secretsmanager' | 'ssm';
  id: string;
  field?: string;
}

/** Marks the stack output that holds the resources. Its key depends on where the construct sits. */
export const OUTPUT_DESCRIPTION = 'Gossamer resources of ';

/** Attribute names are billed with every item, so each is a letter. */
export const PARTITION = 'p';
export const SORT = 's';
export const RANK = 'r';
export const RANK_INDEX = 'rank';

export const EVENT_SOURCE = 'gossamer';
export const STATE_CHANGE = 'Run State Change';
export const METRIC_NAMESPACE = 'Gossamer';
export const METRIC_DIMENSION = 'Crawler';
export const CRAWLER_VARIABLE = 'GOSSAMER_CRAWLER';

/** Each is billed for every hour in which it is sent, so there are few. */
export type MetricName =
  | 'Pages'
  | 'Bytes'
  | `Status${2 | 3 | 4 | 5}xx`
  | 'NoAnswer'
  | 'Requests'
  | 'Errors'
  | 'FetchMs'
  | 'Changes'
  | 'Queued'
  | 'Dollars'
  | 'StalledRuns'
  | 'FailedRuns'
  | 'MissedFirings';

/** The START, END and REPORT lines that Lambda logs for an invocation. */
export const PLATFORM_LOG_BYTES = 350;

export const DEFAULT_MAX_COST = 10;
/** Both sizes of fetcher, the controller and the trigger then fit a new account's quota of 10 invocations. */
export const DEFAULT_CONCURRENCY = 4;
/** Enough for the worst page that is let in. */
export const DEFAULT_MEMORY = 512;
/** A fetcher with few hosts mostly sleeps, and sleep is billed by the megabyte. */
export const LIGHT_MEMORY = 200;

/** The CPU time that Lambda gives a function, in cores. */
export const coresOf = (megabytes: number): number => megabytes / 1769;

/** Room for four tabs, and a little more than one core. */
export const BROWSER_MEMORY = 2048;
/** Set on the fetcher that has a browser, to its architecture: `x86_64` or `arm64`. */
export const BROWSER_VARIABLE = 'GOSSAMER_BROWSER_FETCHER';

/** So many hosts, at a page a second each, keep a browser's CPU busy. More are better left to another fetcher. */
export const browserCapacityOf = (megabytes: number): number => Math.floor(megabytes / 64);

/** The most hosts that a fetcher takes at once. Each needs a socket, and Lambda allows 1,024 file descriptors. */
export const capacityOf = (megabytes: number): number => Math.min(256, Math.max(12, Math.floor((megabytes - 192) / 5)));

/** A commit costs a write for each of its hosts, so a fetcher that has the room gathers more for one. */
export const draftBytesOf = (megabytes: number): number => Math.min(megabytes / 32, 16) * 1e6;

/** The state in which an execution ends because a later one has the run. */
export const HANDED_OVER = 'HANDED_OVER';

export const DEFAULT_PACE: Pace = { lease: 45_000, poll: 2000, commit: 60_000, tick: 300_000 };
