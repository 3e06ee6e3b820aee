/** What outlasts a single page: the connections, each host's robots.txt, and whose turn it is at each host. */
import { LRUCache } from 'lru-cache';
import { systemClock as clock } from '../../backends/clock.ts';
import type { Backend } from '../../backends/ports.ts';
import { createClient } from '../../fetch/client.ts';
import type { Client } from '../../fetch/exchange.ts';
import { noFacts } from '../../frontier/hosts.ts';
import type { Job } from '../../job/schema.ts';
import { hostKey } from '../../scope/url.ts';
import { createSemaphore, type Semaphore } from '../../semaphore.ts';
import type { OpenHost } from '../../worker/host/host.ts';
import { borrowLease } from '../../worker/host/leases.ts';

export interface KnownHost extends Pick<OpenHost, 'facts' | 'robots'> {
  /** No request may start before this. */
  nextAt: number;
}

export interface HostTurn {
  known: KnownHost;
  end(): Promise<void>;
}

export interface Hosts {
  client: Client;
  /** Others use these hosts too, and so does every crawl of the back end. */
  isShared: boolean;
  /** A browser takes hundreds of megabytes. */
  browsers: Semaphore;
  /** Waits until nobody else is at the host. The turn must have ended by the deadline. */
  take(name: string, deadline: number, signal: AbortSignal): Promise<HostTurn>;
  close(): Promise<void>;
}

interface HostsOptions {
  /** The user's own URLs, which are trusted as a job's seeds are. */
  named?: URL[];
  /** Its politeness leases are taken. */
  backend?: Backend;
}

const [MOST_HOSTS, REMEMBERED_FOR] = [500, 3_600_000];
const MOST_BROWSERS = 2;

export function openHosts(job: Job, { named = [], backend }: HostsOptions): Hosts {
  const client = createClient({
    job,
    contact: job.contact,
    allowsPrivate: (url) => job.scope.allowPrivate || named.some((own) => hostKey(own) === hostKey(url)),
    isSeedOrigin: (origin) => named.some((own) => own.origin === origin),
  });
  const remembered = new LRUCache<string, KnownHost>({
    max: MOST_HOSTS,
    ttl: REMEMBERED_FOR,
    memoMethod: () => ({ facts: noFacts(), robots: new Map(), nextAt: 0 }),
  });
  const lines = new Map<string, Semaphore>();

  async function take(name: string, deadline: number, signal: AbortSignal): Promise<HostTurn> {
    signal.throwIfAborted();
    const line = lines.get(name) ?? createSemaphore(1);
    const release = await lines.set(name, line).get(name)!.acquire(signal);
    const leaveLine = (): void => {
      release();
      if (line.users() === 0) lines.delete(name);
    };
    try {
      const lease = backend && (await borrowLease(backend, name, deadline, signal));
      const known = remembered.memo(name);
      known.nextAt = Math.max(known.nextAt, lease?.nextAt ?? 0);
      const end = async (): Promise<void> => lease?.release(Math.max(known.nextAt, clock.now()));
      return { known, end: () => end().finally(leaveLine) };
    } catch (error) {
      leaveLine();
      throw error;
    }
  }

  return { client, isShared: Boolean(backend), browsers: createSemaphore(MOST_BROWSERS), take, close: client.close };
}
