/**
 * A caller is a program or an assistant that comes through the HTTP API or MCP. It may be repeating what a crawled page
 * told it, so it is not trusted as the owner is.
 */
import type { Backend } from '../../backends/ports.ts';
import type { Service } from '../../controller/local/service.ts';
import { GossamerError } from '../../errors.ts';
import { type Job, jobSchema } from '../../job/schema.ts';
import { type Hosts, openHosts } from '../scrape/hosts.ts';

/** What the owner decides for all callers. */
export interface CallerPolicy {
  allowPrivate?: boolean;
  contact?: string;
  /** A fixed delay, in milliseconds. A caller can only ask for a longer one. */
  delay?: number;
  /** Dollars a run, on a stack. */
  maxCost?: number;
}

export interface Callers {
  backend: Backend;
  /** Drives their runs, where the back end does not. */
  service?: Service;
  policy: CallerPolicy;
  /** The settings by which single pages are fetched. */
  job: Job;
  hosts: Hosts;
  /** Aborts when the door closes. */
  closing: AbortSignal;
  /** Runs a request, or refuses it at once if too many are in flight. */
  admit<T>(request: () => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export const CALLER_LIMITS = {
  bodyBytes: 1_000_000,
  inFlight: 100,
  /** In one batch. */
  urls: 1000,
  mappedUrls: 100_000,
  pages: 100_000,
  openRuns: 50,
  schedules: 100,
  /** Of a request, in milliseconds. */
  time: 120_000,
  defaultCost: 1,
};

export function openCallers(backend: Backend, policy: CallerPolicy, service?: Service): Callers {
  const { allowPrivate, contact, delay } = policy;
  const settings = { contact, scope: { allowPrivate, nofollow: 'none' }, politeness: { delay, retries: 0 } };
  const job = { ...jobSchema.parse(settings), name: 'scrape' };
  const hosts = openHosts(job, { backend });
  const closing = new AbortController();
  const inFlight = new Set<Promise<unknown>>();
  return {
    backend,
    service,
    policy,
    job,
    hosts,
    closing: closing.signal,
    async admit(request) {
      if (closing.signal.aborted) throw new GossamerError('BUSY', 'The server is closing.');
      if (inFlight.size >= CALLER_LIMITS.inFlight)
        throw new GossamerError('BUSY', `${inFlight.size} requests are in flight, which is the limit. Try again soon.`);
      const answer = request();
      inFlight.add(answer);
      return answer.finally(() => inFlight.delete(answer));
    },
    async close() {
      closing.abort();
      await hosts.close();
      // They give back their hosts' leases, which takes the back end.
      await Promise.allSettled(inFlight);
    },
  };
}
