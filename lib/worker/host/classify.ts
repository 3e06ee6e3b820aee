/** What an exchange means for its URL. */
import { Code, type FinalDisposition } from '../../archive/outcome.ts';
import type { Exchange, FailureCause } from '../../fetch/exchange.ts';

export interface Classification {
  /** Its disposition, if it is not tried again. */
  disposition: FinalDisposition;
  code: number;
  /** Whether another attempt might go better. */
  retryable: boolean;
  reason?: string;
}

const FAILURES: Record<FailureCause, Classification> = {
  'no-such-host': { disposition: 'failed', code: Code.noSuchHost, retryable: true },
  'cannot-connect': { disposition: 'failed', code: Code.cannotConnect, retryable: true },
  'bad-certificate': { disposition: 'failed', code: Code.cannotConnect, retryable: false },
  'connection-lost': { disposition: 'failed', code: Code.connectionLost, retryable: true },
  'bad-response': { disposition: 'failed', code: Code.connectionLost, retryable: true },
  'timed-out': { disposition: 'failed', code: Code.timedOut, retryable: true },
  aborted: { disposition: 'failed', code: Code.connectionLost, retryable: true },
  'private-address': { disposition: 'disregarded', code: Code.outOfScope, retryable: false },
  'too-large': { disposition: 'disregarded', code: Code.blockedByProcessor, retryable: false },
  'no-space': { disposition: 'failed', code: Code.runtimeError, retryable: true },
  screened: { disposition: 'disregarded', code: Code.blockedByProcessor, retryable: false },
};

export const isRetryableStatus = (status: number): boolean => status === 429 || (status >= 500 && status < 600);

export function classify(exchange: Exchange): Classification {
  if (exchange.kind === 'failure') return { ...FAILURES[exchange.cause], reason: exchange.reason };
  const { status } = exchange;
  return isRetryableStatus(status)
    ? { disposition: 'failed', code: status, retryable: true, reason: `the server answered ${status}` }
    : { disposition: 'succeeded', code: status, retryable: false };
}

/** The wait after a failed attempt: 1 s, doubling, up to 15 minutes. */
export const backOff = (attempt: number): number => Math.min(1000 * 2 ** (attempt - 1), 900_000);
