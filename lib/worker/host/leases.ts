/**
 * The politeness lease: one turn at a time may send requests to a host, across all jobs. A lease lasts as long as its
 * holder's session, so one heartbeat renews all of a fetcher's leases.
 */
import { keys } from '../../backends/layout.ts';
import type { Backend, RunRef } from '../../backends/ports.ts';
import { randomId, read, updateAll } from '../../backends/table.ts';
import type { Client } from '../../fetch/exchange.ts';
import type { HostFacts } from '../../frontier/hosts.ts';
import type { Job } from '../../job/schema.ts';
import { SHORTEST_DELAY } from '../../run/politeness.ts';
import { findRun, updateRun } from '../../run/run.ts';
import type { SessionState, WorkerSession } from '../../run/session.ts';
import { siteOf } from '../../scope/url.ts';

/** The turn that holds or wants a lease. */
interface Claimant extends RunRef {
  session: string;
  host: string;
  /** For a single page, which has no session: when its last request will have ended. */
  until?: number;
}

interface Lease {
  holder?: Claimant;
  /** No request may start before this. */
  nextAt: number;
  /** What to allow after the holder's last request, should it die without saying when that was. */
  delay: number;
  /** The first turn that found it taken. The holder gives way, and the lease is kept for that one until `until`. */
  wanted?: { by: string; until: number };
}

type Taking = { taken: true; nextAt: number } | { taken: false; first: boolean; holder?: Claimant };

const nameOf = ({ job, host }: Claimant): string => `${job} ${host}`;
const isSame = (holder: Claimant | undefined, me: Claimant): boolean =>
  holder?.session === me.session && holder.host === me.host;

const wantedUntil = ({ clock, pace }: Backend): number => clock.now() + 2000 + 4 * pace.poll;

/** When a holder's last request must have ended, or `undefined` while it may still be making them. */
async function silentSince(backend: Backend, holder: Claimant): Promise<number | undefined> {
  const now = backend.clock.now();
  if (holder.until !== undefined) return holder.until <= now ? holder.until : undefined;
  const session = await read<SessionState>(backend.store, keys.session(holder, holder.session));
  if (!session) return backend.clock.now();
  return session.until <= now ? session.until : undefined;
}

async function takeLease(backend: Backend, group: string, me: Claimant, delay: number): Promise<Taking> {
  const { store, clock } = backend;
  for (;;) {
    const [item] = await store.get<Lease>([keys.lease(group)]);
    const lease = item?.value ?? { nextAt: 0, delay };
    if (isSame(lease.holder, me)) return { taken: true, nextAt: lease.nextAt };
    const silent = lease.holder && (await silentSince(backend, lease.holder));
    const wanted = lease.wanted && lease.wanted.until > clock.now() ? lease.wanted : undefined;
    if (wanted && wanted.by !== nameOf(me)) return { taken: false, first: false, holder: lease.holder };

    const put = async (value: Lease): Promise<boolean> =>
      (await store.write([{ ...keys.lease(group), value, expect: item?.tag ?? null }]))[0] !== undefined;
    if (lease.holder && silent === undefined) {
      if (await put({ ...lease, wanted: { by: nameOf(me), until: wantedUntil(backend) } }))
        return { taken: false, first: true, holder: lease.holder };
    } else {
      const nextAt = Math.max(lease.nextAt, silent === undefined ? 0 : silent + lease.delay + 1);
      if (await put({ holder: me, nextAt, delay })) return { taken: true, nextAt };
    }
  }
}

/** A fetcher looks at `wanted` no more often than it polls. */
const SHORTEST_RETRY = 25;

/** A fetcher reads its run at every poll, but its leases only at a commit, since they are many. */
async function askToGiveWay(backend: Backend, holder: Claimant): Promise<void> {
  const run = await findRun(backend, holder);
  if (run && (run.wantedUntil ?? 0) < backend.clock.now() + 2 * backend.pace.poll)
    await updateRun(backend, holder, (now) => ({ ...now, wantedUntil: wantedUntil(backend) }));
}

/** Takes a host's lease for a single page, for which a crawl gives way. It rejects if the signal aborts first. */
export async function borrowLease(
  backend: Backend,
  host: string,
  until: number,
  signal: AbortSignal,
): Promise<{ nextAt: number; release(nextAt: number): Promise<void> }> {
  const { store, clock, pace } = backend;
  const id = randomId(clock);
  const me: Claimant = { job: `#${id}`, run: 0, session: id, host, until };
  for (; ; await clock.sleep(Math.max(SHORTEST_RETRY, pace.poll / 8), signal)) {
    signal.throwIfAborted();
    const taking = await takeLease(backend, host, me, SHORTEST_DELAY);
    if (!taking.taken) {
      if (taking.holder && taking.holder.until === undefined) await askToGiveWay(backend, taking.holder);
      continue;
    }
    const release = async (nextAt: number): Promise<void> =>
      void (await updateAll<Lease>(store, [keys.lease(host)], (lease) =>
        lease && isSame(lease.holder, me) ? { ...lease, holder: undefined, nextAt } : undefined,
      ));
    return { nextAt: taking.nextAt, release };
  }
}

/** The leases that a turn needs for one host. */
export interface HostLeases {
  /** Those that it holds. */
  groups: string[];
  /** The delay that they show, for whoever takes over should this fetcher die. */
  delay: number;
  isLive(): boolean;
  /** If it does not get them all, the host's facts say when to come back. */
  take(): Promise<{ isTaken: boolean; nextAt: number }>;
  raise(delay: number): Promise<void>;
  release(nextAt: number): Promise<void>;
}

/** A host's own lease is always taken, so that jobs which group hosts differently still exclude each other. */
async function groupsOf(job: Job, client: Client, host: string): Promise<string[]> {
  switch (job.politeness.groupBy) {
    case 'host':
      return [host];
    case 'domain':
      return [`*.${siteOf(host)}`, host];
    case 'ip': {
      const address = await client.resolve(host.split('#')[0]!);
      return address ? [`@${address}`, host] : [host];
    }
  }
}

const LONGEST_WAIT = 15_000;

/** The turn that is next in line comes back soon. The others come back ever later, and not all at once. */
export function comeBackLater({ clock, pace }: Backend, facts: HostFacts, isNextInLine: boolean): void {
  const soon = Math.max(250, pace.poll);
  const later = Math.min(soon * 2 ** facts.waits++, LONGEST_WAIT) * (0.5 + clock.random() / 2);
  const ms = Math.ceil(isNextInLine ? soon : later);
  facts.delay = { ms, cause: 'shared', until: clock.now() + ms };
}

/** `turn` is the host whose turn it is. It differs from `host` where its robots.txt redirects. */
export function hostLeases(
  { backend, session, job, client }: { backend: Backend; session: WorkerSession; job: Job; client: Client },
  turn: { host: string; facts: HostFacts },
  host: string,
  usualDelay: number,
): HostLeases {
  const me: Claimant = { ...session.ref, session: session.id, host: turn.host };
  const change = (groups: string[], changed: (lease: Lease) => Lease | undefined): Promise<unknown> =>
    updateAll<Lease>(backend.store, groups.map(keys.lease), (lease) =>
      lease && isSame(lease.holder, me) ? changed(lease) : undefined,
    );
  const leases: HostLeases = {
    groups: [],
    delay: usualDelay,
    isLive: session.isLive,
    async take() {
      let nextAt = 0;
      for (const group of await groupsOf(job, client, host)) {
        const taking = await takeLease(backend, group, me, leases.delay);
        if (!taking.taken) {
          comeBackLater(backend, turn.facts, taking.first);
          return { isTaken: false, nextAt };
        }
        leases.groups.push(group);
        nextAt = Math.max(nextAt, taking.nextAt);
      }
      return { isTaken: true, nextAt };
    },
    async raise(delay) {
      leases.delay = delay;
      await change(leases.groups, (lease) => (lease.delay < delay ? { ...lease, delay } : undefined));
    },
    async release(nextAt) {
      const groups = leases.groups.splice(0);
      if (groups.length > 0)
        await change(groups, (lease) => ({ ...lease, holder: undefined, nextAt: Math.max(nextAt, lease.nextAt) }));
    },
  };
  return leases;
}

/** Those of the groups whose leases another turn is waiting for. */
export async function wantedLeases(backend: Backend, groups: string[]): Promise<Set<string>> {
  const leases = await backend.store.get<Lease>(groups.map(keys.lease), { stale: true });
  return new Set(groups.filter((_, index) => (leases[index]?.value.wanted?.until ?? 0) > backend.clock.now()));
}
