import { coresOf, DEFAULT_MEMORY } from '../backends/aws/resources.ts';
import type { Backend, Item, Pace, Ticket } from '../backends/ports.ts';
import { usesBrowser } from '../job/needs.ts';
import type { Job } from '../job/schema.ts';
import type { Host } from '../frontier/hosts.ts';
import { slotsFor, type Run } from './run.ts';

/** A fetcher fills its slots with due hosts by itself, so one ticket speaks for several. */
const HOSTS_A_TICKET = 10;

const MOST_LIGHT_HOSTS = 4;
const LEAST_LIGHT_DELAY = 500;

/** A few hosts with long delays leave a fetcher mostly asleep. A module's thread needs more room than a light one has. */
export const suitsLightFetcher = ({ politeness, valves, extract, render }: Job, hosts: number): boolean =>
  !usesBrowser({ render }) &&
  hosts <= MOST_LIGHT_HOSTS &&
  (politeness.delay ?? Infinity) >= LEAST_LIGHT_DELAY &&
  valves.length === 0 &&
  extract.every(({ type }) => type !== 'module');

/**
 * Work that would keep a full fetcher busy costs no more there, and is done sooner. Up to that, a light one is cheaper even
 * if it falls behind. `cores` is the CPU that the pages would take at the pace that politeness allows.
 */
export const outgrowsLightFetcher = (cores: number): boolean => cores >= 0.8 * coresOf(DEFAULT_MEMORY);

/** A fetcher that died may have run out of memory, so a full one takes over. */
export const isLight = (run: Run, job: Job, due: Item<Host>[]): boolean =>
  suitsLightFetcher(job, due.length) &&
  run.sessions.length === 0 &&
  !run.losses &&
  !run.needsFullFetcher &&
  due.every(({ value }) => value.facts.crashes === 0);

/** How long a ticket has to bring a fetcher. */
export const ticketTimeout = (pace: Pace): number => Math.min(pace.lease / 3, pace.tick);

/** Calls fetchers for due hosts, as far as the run has slots left. */
export async function sendTickets(backend: Backend, run: Run, due: Item<Host>[], light = false): Promise<void> {
  const now = backend.clock.now();
  const unservedFor = (host: Host): number =>
    run.sessions.length > 0 ? 0 : now - Math.max(host.due!, run.activeSince ?? 0);
  const tickets = due
    .slice(0, slotsFor(run))
    .filter((_, index) => index % HOSTS_A_TICKET === 0)
    .map(({ sort, value }): Ticket => ({
      job: run.job,
      run: run.run,
      host: sort,
      ...(run.browser && { browser: true }),
      // Every light fetcher may be busy with another run.
      ...(light && unservedFor(value) < backend.pace.lease && { light }),
      ...(unservedFor(value) >= ticketTimeout(backend.pace) && { isReplacement: true }),
    }));
  if (tickets.length > 0) await backend.tickets.send(tickets);
}
