/** Every request passes a throttle, which holds its host's politeness leases and keeps its delay. */
import { merged } from '../../collections.ts';
import type { Exchange, Request } from '../../fetch/exchange.ts';
import { siteOf } from '../../scope/url.ts';
import type { Fetcher } from '../loop/fetcher.ts';
import type { DelayCause } from '../../frontier/hosts.ts';
import { type Claimant, raiseDelay, releaseLeases, takeLease } from './leases.ts';
import { LONGEST_SLEEP } from '../../run/politeness.ts';

export interface Delay {
  ms: number;
  cause: DelayCause;
}

export interface Sent {
  exchange: Exchange;
  at: number;
  ms: number;
  /** The delay that follows it. */
  delayMs: number;
}

export interface HostThrottle {
  /** The leases that it holds. */
  groups: string[];
  /** No request may start before this. */
  nextAt: number;
  /** Takes the leases, or says whether this turn is the first in line for them. */
  open(): Promise<'open' | 'next-in-line' | 'taken'>;
  /** Waits out the delay and sends. Returns `undefined` if the delay is too long or the turn must end. */
  send(request: Request, delayAfter: (sent: Sent) => Delay): Promise<Sent | undefined>;
  close(): Promise<void>;
}

export interface Signals {
  /** Start nothing more. */
  leave: AbortSignal;
  /** Cut off what is in flight. */
  cut: AbortSignal;
}

/** A host's own lease is always taken, so that jobs which group hosts differently still exclude each other. */
async function groupsOf({ job, client }: Fetcher, host: string): Promise<string[]> {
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

/** `usualDelay` is the best guess of the host's delay, for whoever takes over should this fetcher die. */
export function createThrottle(
  fetcher: Fetcher,
  host: string,
  me: Claimant,
  usualDelay: number,
  signals: Signals,
): HostThrottle {
  const { backend, session, client } = fetcher;
  const { clock } = backend;
  let recordedDelay = usualDelay;

  const throttle: HostThrottle = {
    groups: [],
    nextAt: 0,
    async open() {
      if (throttle.groups.length > 0) return 'open';
      for (const group of await groupsOf(fetcher, host)) {
        const taking = await takeLease(backend, group, me, recordedDelay);
        if (!taking.taken) {
          await throttle.close();
          return taking.first ? 'next-in-line' : 'taken';
        }
        throttle.groups.push(group);
        throttle.nextAt = Math.max(throttle.nextAt, taking.nextAt);
      }
      return 'open';
    },
    async send(request, delayAfter) {
      if (throttle.nextAt - clock.now() > LONGEST_SLEEP) return undefined;
      while (throttle.nextAt > clock.now() && !signals.leave.aborted)
        await clock.sleep(throttle.nextAt - clock.now(), signals.leave);
      if (signals.leave.aborted || !session.isLive()) return undefined;

      const at = clock.now();
      const exchange = await client.fetch(merged(request, { signal: signals.cut }));
      const end = clock.now();
      const sent = { exchange, at, ms: end - at, delayMs: 0 };
      const { ms, cause } = delayAfter(sent);
      sent.delayMs = ms;
      // The clock counts whole milliseconds, and has rounded down.
      throttle.nextAt = ms > 0 ? end + ms + 1 : end;
      if (ms > recordedDelay) {
        // Fetch times vary, and each new record would cost a write.
        recordedDelay = cause === 'fetch-time' ? 2 * ms : ms;
        await Promise.all(throttle.groups.map((group) => raiseDelay(backend, group, me, recordedDelay)));
      }
      return exchange.kind === 'failure' && exchange.cause === 'aborted' ? undefined : sent;
    },
    async close() {
      const groups = throttle.groups.splice(0);
      if (groups.length > 0) await releaseLeases(backend, groups, me, throttle.nextAt);
    },
  };
  return throttle;
}
