/** Every request passes a throttle, which keeps its host's delay. */
import type { Clock } from '../../backends/ports.ts';
import { merged } from '../../collections.ts';
import type { Client, Exchange, Request } from '../../fetch/exchange.ts';
import type { DelayCause } from '../../frontier/hosts.ts';
import { LONGEST_SLEEP } from '../../run/politeness.ts';
import type { HostLeases } from './leases.ts';

export interface Delay {
  ms: number;
  cause: DelayCause;
}

export interface Timed {
  exchange: Exchange;
  at: number;
  ms: number;
}

export interface Sent extends Timed {
  /** The delay that follows it. */
  delayMs: number;
}

export interface HostThrottle {
  /** No request may start before this. */
  nextAt: number;
  leases?: HostLeases;
  /** Takes the leases. Returns whether it got them. */
  open(): Promise<boolean>;
  /**
   * Waits out the delay and sends. Returns `undefined` if the delay is too long or the turn must end. A request that belongs
   * with the one before cannot be left to another turn: it goes out `within` this time, and the next waits longer for that.
   */
  send(request: Request, delayAfter: (sent: Sent) => Delay, within?: number): Promise<Sent | undefined>;
  close(): Promise<void>;
}

export interface Signals {
  /** Start nothing more. */
  leave: AbortSignal;
  /** Not even what belongs with the last request. Where a turn only gives way to another, that may still be sent. */
  stop: AbortSignal;
  /** Cut off what is in flight. */
  cut: AbortSignal;
}

/** Without `leases`, no other process is kept from the host. */
export function createThrottle(client: Client, clock: Clock, signals: Signals, leases?: HostLeases): HostThrottle {
  const throttle: HostThrottle = {
    nextAt: 0,
    leases,
    async open() {
      if (!leases || leases.groups.length > 0) return true;
      const { isTaken, nextAt } = await leases.take();
      throttle.nextAt = Math.max(throttle.nextAt, nextAt);
      if (!isTaken) await throttle.close();
      return isTaken;
    },
    async send(request, delayAfter, within) {
      const excess = Math.max(0, throttle.nextAt - clock.now() - (within ?? LONGEST_SLEEP));
      if (excess > 0 && within === undefined) return undefined;
      const signal = within === undefined ? signals.leave : signals.stop;
      while (throttle.nextAt - excess > clock.now() && !signal.aborted)
        await clock.sleep(throttle.nextAt - excess - clock.now(), signal);
      if (signal.aborted || leases?.isLive() === false) return undefined;

      const at = clock.now();
      const exchange = await client.fetch(merged(request, { signal: signals.cut }));
      const end = clock.now();
      const sent = { exchange, at, ms: end - at, delayMs: 0 };
      const { ms, cause } = delayAfter(sent);
      sent.delayMs = ms;
      // The clock counts whole milliseconds, and has rounded down.
      throttle.nextAt = excess + (ms > 0 ? end + ms + 1 : end);
      // Fetch times vary, and each new record would cost a write.
      if (leases && ms > leases.delay) await leases.raise(cause === 'fetch-time' ? 2 * ms : ms);
      return exchange.kind === 'failure' && exchange.cause === 'aborted' ? undefined : sent;
    },
    close: async () => leases?.release(throttle.nextAt),
  };
  return throttle;
}
