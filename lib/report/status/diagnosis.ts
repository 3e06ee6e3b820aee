/** Why a run is slow or stalled. It reads a bounded number of items, however many hosts and URLs there are. */
import { partitions } from '../../backends/layout.ts';
import type { Backend, Item, RunRef, Store } from '../../backends/ports.ts';
import type { Host, DelayCause } from '../../frontier/hosts.ts';
import { isJobLocked } from '../../run/job-lock.ts';
import { isExclusive, slotsFor, type Run } from '../../run/run.ts';
import { formatDuration } from '../../job/units.ts';
import { silenceOf, silenceText } from './silence.ts';
import type { Summary } from './summary.ts';
import { blockingText, refusesMuch } from './warnings.ts';
import { counted, hostName, someOf } from '../../wording.ts';

export interface Finding {
  cause: string;
  text: string;
  hosts: string[];
}

export interface HostSample {
  hosts: Host[];
  /** Whether these are all of the run's hosts. */
  isWhole: boolean;
}

const HOSTS_A_SHARD = 40;
const MOST_HOSTS_LISTED = 50;
const MOST_BATCHES = 200;

/** A shard's first hosts and, if it has more, some that are held, retired, next due and last due. */
async function sampleShard(store: Store, partition: string): Promise<Item<Host>[]> {
  const first = await store.query<Host>({ partition, limit: HOSTS_A_SHARD });
  if (first.length < HOSTS_A_SHARD) return first;
  const ranked = (letter: string, limit: number, descending = false): Promise<Item<Host>[]> =>
    store.query<Host>({ partition, by: 'rank', from: letter, to: `${letter}~`, limit, descending });
  return first.concat(...(await Promise.all([ranked('h', 20), ranked('r', 5), ranked('d', 5), ranked('d', 10, true)])));
}

async function sampleHosts(store: Store, ref: RunRef): Promise<HostSample> {
  const shards = await Promise.all(partitions.hosts(ref).map((partition) => sampleShard(store, partition)));
  const hosts = new Map(shards.flat().map(({ sort, value }) => [sort, value]));
  return { hosts: [...hosts.values()], isWhole: shards.every(({ length }) => length < HOSTS_A_SHARD) };
}

function about(cause: string, hosts: Host[], say: (names: string) => string, note?: (host: Host) => string): Finding[] {
  if (hosts.length === 0) return [];
  const names = hosts.map((host) => hostName(host.host) + (note ? ` (${note(host)})` : ''));
  const listed = hosts.slice(0, MOST_HOSTS_LISTED).map(({ host }) => hostName(host));
  return [{ cause, text: say(someOf(names)), hosts: listed }];
}

const when = (holds: boolean, cause: string, text: string): Finding[] => (holds ? [{ cause, text, hosts: [] }] : []);

const DELAY_TEXTS: Record<Exclude<DelayCause, 'errors' | 'shared'>, string> = {
  'retry-after': 'Asked by Retry-After to wait',
  'crawl-delay': 'Slowed by the Crawl-delay of robots.txt',
  'fetch-time': 'Waiting after each request, for 5 × its time and at least 1 s, as no delay is set',
  delay: "Waiting for the job's delay after each request",
};

function paceFindings(run: Run, { hosts, isWhole }: HostSample, now: number): Finding[] {
  const delayOf = ({ facts }: Host): number => facts.delay?.ms ?? 0;
  const busy = hosts.filter(({ holder, due }) => holder ?? due !== undefined).sort((a, b) => delayOf(b) - delayOf(a));
  const delayed = (cause: string): Host[] =>
    busy.filter((host) => delayOf(host) > 0 && host.facts.delay!.cause === cause);
  const waiting = busy.filter(({ due = Infinity }) => due <= now);
  const isFull = isWhole ? busy.filter(({ holder }) => holder).length >= run.workers : slotsFor(run) === 0;
  return [
    ...about(
      'errors',
      busy.filter(({ facts }) => facts.errors > 0),
      (names) => `Backing off after errors: ${names}.`,
      ({ facts }) => `${facts.errors} in a row, the last: ${facts.lastError}`,
    ),
    ...Object.entries(DELAY_TEXTS).flatMap(([cause, text]) =>
      about(
        cause,
        delayed(cause),
        (names) => `${text}: ${names}.`,
        (host) => formatDuration(delayOf(host)),
      ),
    ),
    ...about(
      'shared',
      delayed('shared'),
      (names) => `Taking turns with another job, or a host of its group: ${names}.`,
    ),
    ...about(
      'snoozed',
      busy.filter(({ due = 0, facts }) => due > Math.max(now, (facts.delay?.until ?? 0) + 1000)),
      (names) => `Nothing is due until a retry or a future URL: ${names}.`,
      ({ due }) => `in ${formatDuration(due! - now)}`,
    ),
    ...about(
      'no-places',
      isFull && run.workers > 0 ? waiting : [],
      (names) => `Waiting for one of ${counted(run.workers, 'place')}, which "gossamer workers" can raise: ${names}.`,
    ),
    ...about(
      'crashes',
      busy.filter(({ facts }) => facts.crashes > 1),
      (names) => `Fetchers keep dying on: ${names}.`,
    ),
  ];
}

const unreachableOf = ({ facts }: Host): string | undefined =>
  Object.values(facts.robots).find((state) => state?.is === 'unreachable')?.reason;

/** Pure. A finished run's blocking hosts are among its warnings, found from all of its pages. */
export function findingsOf(
  run: Run,
  { future }: Summary['counts'],
  sample: HostSample,
  now: number,
  isIdle = false,
): Finding[] {
  const isOpen = run.state !== 'FINISHED';
  const { hosts } = sample;
  return [
    ...when(isOpen && run.workers === 0, 'no-workers', 'It has 0 workers. Add some with "gossamer workers".'),
    ...when(
      run.state === 'EMPTY',
      'empty',
      'Nothing is left to fetch. It stays open for new seeds until it is stopped.',
    ),
    ...when(
      run.state === 'RUNNING' && run.sessions.some(isExclusive),
      'editing',
      'Fetching waits for an edit of the frontier or a checkpoint.',
    ),
    ...when(
      isOpen && Boolean(run.faults),
      'faults',
      `The controller met ${counted(run.faults ?? 0, 'fault')} in a row.`,
    ),
    ...(isOpen && !isIdle ? paceFindings(run, sample, now) : []),
    ...when(isOpen && future > 0, 'future', `${counted(future, 'URL waits', 'URLs wait')} for a future date.`),
    ...about(
      'unreachable',
      hosts.filter(unreachableOf),
      (names) => `Unreachable: ${names}.`,
      (host) => unreachableOf(host)!,
    ),
    ...(isOpen ? [] : failureFindings(sample)),
    ...about(
      'retired',
      hosts.filter(({ retired }) => retired),
      (names) => `Retired with URLs left, until pagesPerHost is raised: ${names}.`,
    ),
    ...about(
      'blocked',
      isOpen ? hosts.filter(({ facts }) => refusesMuch(facts.blocked, facts.pages)) : [],
      blockingText,
    ),
  ];
}

function failureFindings({ hosts }: HostSample): Finding[] {
  return about(
    'failures',
    hosts.filter(({ facts }) => facts.lastFailure).sort((a, b) => b.facts.failed - a.facts.failed),
    (names) => `URLs failed on ${names}. "gossamer frontier retry" queues them again.`,
    ({ facts }) => facts.lastFailure!,
  );
}

/** Why a run that is meant to be fetching gets no pages from some of its hosts. */
export interface Holdup {
  cause: 'down' | 'blocked' | 'asked-to-wait';
  hosts: string[];
  /** What the first of them last answered. */
  reason?: string;
  /** Absent while one of them is being asked. */
  nextTry?: number;
}

/** One error may be the fault of one URL. */
const ERRORS_OF_A_HOST = 2;

function holdupCauseOf(host: Host): Holdup['cause'] | undefined {
  const { errors, faults, failing, isDown, delay, blocked, pages, lastError = '' } = host.facts;
  if (delay?.cause === 'retry-after') return 'asked-to-wait';
  if (errors >= ERRORS_OF_A_HOST && /\b429\b/.test(lastError)) return 'blocked';
  // A server that answers one URL with an error, again and again, may well serve the others.
  const isOneUrl = failing?.length === 1 && faults === 0 && !isDown && pages > 0;
  if (errors >= ERRORS_OF_A_HOST && !isOneUrl) return 'down';
  return unreachableOf(host) ? 'down' : refusesMuch(blocked, pages) ? 'blocked' : undefined;
}

export async function holdupOf({ store, clock }: Backend, run: Run): Promise<Holdup | undefined> {
  if (run.state !== 'RUNNING') return undefined;
  const busy = (await sampleHosts(store, run)).hosts.filter(({ holder, due }) => holder ?? due !== undefined);
  const cause = (['down', 'blocked', 'asked-to-wait'] as const).find((cause) =>
    busy.map(holdupCauseOf).includes(cause),
  );
  if (!cause) return undefined;
  const held = busy.filter((host) => holdupCauseOf(host) === cause);
  const nextTry = Math.min(...held.map(({ due = 0, facts }) => Math.max(due, facts.delay?.until ?? 0)));
  return {
    cause,
    hosts: held.map(({ host }) => hostName(host)),
    reason: held[0]!.facts.errors > 0 ? held[0]!.facts.lastError : unreachableOf(held[0]!),
    nextTry: nextTry > clock.now() ? nextTry : undefined,
  };
}

/** The hosts on which URLs have failed, and why, in a sentence. */
export const describeFailures = async ({ store }: Backend, run: Run): Promise<string[]> =>
  run.totals.counts.failed > 0 ? failureFindings(await sampleHosts(store, run)).map(({ text }) => text) : [];

export async function diagnose(backend: Backend, run: Run, counts: Summary['counts']): Promise<Finding[]> {
  const [sample, queued] = await Promise.all([
    sampleHosts(backend.store, run),
    backend.store.query({ partition: partitions.outbox(run.job), limit: MOST_BATCHES }),
  ]);
  const silence = await silenceOf(backend, run, sample.hosts);
  const isIdle = silence !== undefined || !isJobLocked(backend, run.name);
  const findings = [
    ...when(silence !== undefined, 'silent', silenceText(backend, silence ?? 0)),
    ...findingsOf(run, counts, sample, backend.clock.now(), isIdle),
  ];
  const batches = `${queued.length === MOST_BATCHES ? 'at least ' : ''}${counted(queued.length, 'batch', 'batches')}`;
  return [
    ...findings,
    ...when(
      !sample.isWhole && findings.some(({ hosts }) => hosts.length > 0),
      'sampled',
      `That is from a sample of ${counted(sample.hosts.length, 'host')}. "gossamer report ${run.name} hosts" has all.`,
    ),
    ...when(queued.length > 0, 'sinks', `The job's sinks have yet to take ${batches}, kept until delivered.`),
  ];
}
