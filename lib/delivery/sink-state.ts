/** What a sink has asked of us. It is stored, so that it holds across rounds, runs and processes. */
import { keys } from '../backends/layout.ts';
import { read } from '../backends/table.ts';
import type { SinkConfig } from '../job/sink-schema.ts';
import { sinkId } from '../seeds/former-sinks.ts';
import type { Round, SinkResult } from './round.ts';
import { SinkBusy, SinkGone } from './sinks/errors.ts';

interface SinkState {
  /** The answer that holds up delivery. */
  reason: string;
  /** The end of its `Retry-After`. Absent if it wants no more deliveries at all. */
  notBefore?: number;
}

type Stop = Pick<SinkResult, 'retryAt' | 'error'>;

/** How long a round that no other follows may wait for a sink, in all. */
const LONGEST_WAIT = 60_000;
const LOOK_EVERY = 250;

function stateAfter(error: unknown, now: number): SinkState | undefined {
  if (error instanceof SinkBusy) return { reason: error.message, notBefore: now + error.wait };
  if (!(error instanceof SinkGone)) return undefined;
  return { reason: `${error.message} Mend its URL, or try it again with "gossamer deliver".` };
}

/** Calls `send` unless the sink has asked us not to, and again after a short `Retry-After`. */
export async function whenAllowed(round: Round, config: SinkConfig, send: () => Promise<Stop>): Promise<Stop> {
  const { store, clock } = round.backend;
  const key = keys.sink(round.run.job, sinkId(config));
  let state = await read<SinkState>(store, key);
  if (state && !state.notBefore && round.isRoutine) return { error: state.reason };
  for (let patience = round.backsOff ? 0 : LONGEST_WAIT; ;) {
    const notBefore = state?.notBefore ?? 0;
    patience -= Math.max(0, notBefore - clock.now());
    while (patience >= 0 && clock.now() < notBefore && !round.isOver()) await clock.sleep(LOOK_EVERY);
    if (clock.now() < notBefore) return { retryAt: notBefore, error: state?.reason };

    const stop = await send();
    const next = stateAfter(stop.error, clock.now());
    if (state ?? next) await store.write([{ ...key, value: next }]);
    if (!next) return stop;
    if (!next.notBefore) return { error: next.reason };
    if (patience <= 0 || round.isOver()) return { retryAt: next.notBefore, error: next.reason };
    [state, patience] = [next, patience - LOOK_EVERY];
  }
}
