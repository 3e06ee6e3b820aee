/**
 * A run is driven by one Step Functions execution at a time, a leg. The table says which leg that is: one is written
 * there before it is launched, and any other ends at its next tick.
 */
import { LRUCache } from 'lru-cache';
import { partitions } from '../layout.ts';
import type { Item, Key, RunRef, Store, Workflow } from '../ports.ts';
import { lazy } from './clients.ts';
import type { Meter } from './meter.ts';
import { HANDED_OVER } from './resources.ts';

const DAY = 86_400_000;
/** A tick adds about 15 events to a history that holds 25,000, and an execution may last a year. */
const MOST_TICKS = 1000;
const OLDEST_LEG = 300 * DAY;
const LONGEST_WAIT = 21 * DAY;

interface Leg {
  attempt: number;
  leg: number;
}

interface Driver extends Leg {
  /** The latest wait, and the tick that it followed. */
  parked?: { token: string; ticks: number };
}

/** What the state machine passes from state to state. */
export interface ExecutionState extends RunRef, Leg {
  ticks?: number;
  since?: number;
  state?: string;
  /** A wait ends after so long without a heartbeat, and at the latest after `timeoutSeconds`. */
  waitSeconds?: number;
  timeoutSeconds?: number;
  wakeups?: number;
  /** Since when the run has had work that it should be getting on with. */
  busySince?: number;
}

interface TickResult {
  state: string;
  waitMs?: number;
  longestWaitMs?: number;
  wakeups: number;
  busySince?: number;
}

export interface StepWorkflow extends Workflow {
  /** The work of the Tick state. */
  step(progress: ExecutionState, tick: (run: RunRef) => Promise<TickResult>): Promise<ExecutionState>;
  /** The work of a waiting state: leaves the token where a wake-up finds it. */
  park(progress: ExecutionState, token: string, wakeupsOf: (run: RunRef) => Promise<number>): Promise<void>;
}

const keyOf = ({ job, run }: RunRef): Key => ({ partition: partitions.workflow(job), sort: String(run) });
const executionName = ({ job, run }: RunRef, { attempt, leg }: Leg): string =>
  `${job.replace(/[^\w-]/g, '_')}-run${run}-${attempt}-${leg}`;
const sameLeg = (one: Leg, other: Leg): boolean => one.attempt === other.attempt && one.leg === other.leg;
const secondsOf = (ms: number): number => Math.ceil(Math.max(0, Math.min(ms, LONGEST_WAIT)) / 1000);

export function stepWorkflow(store: Store, stateMachineArn: string, meter: Meter): StepWorkflow {
  const executions = lazy(async () => (await import('./executions.ts')).stepFunctions(stateMachineArn));
  const wake = async (token: string): Promise<boolean> => (await executions()).wake(token);
  const driverOf = async (run: RunRef): Promise<Item<Driver> | undefined> => (await store.get<Driver>([keyOf(run)]))[0];

  const replace = async (run: RunRef, old: Item<Driver> | undefined, value: Driver | undefined): Promise<boolean> =>
    (await store.write([{ ...keyOf(run), value, expect: old?.tag ?? null }]))[0] !== undefined;

  const launch = async ({ job, run }: RunRef, { attempt, leg }: Leg): Promise<void> =>
    (await executions()).launch(executionName({ job, run }, { attempt, leg }), { job, run, attempt, leg });

  /** Gives the run to `next`, unless it has got that far already. Either way, its leg is then running. */
  async function handOver(run: RunRef, next: Leg): Promise<void> {
    const old = await driverOf(run);
    if (old && (old.value.attempt - next.attempt || old.value.leg - next.leg) >= 0) return launch(run, old.value);
    if (!(await replace(run, old, next))) return handOver(run, next);
    await launch(run, next);
    if (old?.value.parked) await wake(old.value.parked.token);
  }

  /** The token that each run's last heartbeat reached. It saves a read for as long as its wait lasts. */
  const tokens = new LRUCache<string, string>({ max: 100 });

  async function heartbeat(run: RunRef): Promise<void> {
    const name = `${run.job} ${run.run}`;
    const reaches = async (token?: string): Promise<boolean> =>
      token !== undefined && (await executions()).heartbeat(token);
    if (await reaches(tokens.get(name))) return;
    const token = (await driverOf(run))?.value.parked?.token;
    if (await reaches(token)) tokens.set(name, token!);
  }

  return {
    // One that is lost costs a tick.
    heartbeat: (run) => void heartbeat(run).catch(() => undefined),

    start: (run, attempt) => handOver(run, { attempt, leg: 0 }),

    async wake(run) {
      const driver = (await driverOf(run))?.value;
      if (!driver || (driver.parked && (await wake(driver.parked.token)))) return;
      const health = await (await executions()).health(executionName(run, driver));
      if (health === 'missing') await launch(run, driver);
      if (health === 'crashed') await handOver(run, { attempt: driver.attempt, leg: driver.leg + 1 });
    },

    async step({ job, run, attempt, leg, ticks = 0, since = Date.now() }, tick) {
      // The tick and the choice. An execution's start and end count too.
      meter.add('transitions', ticks === 0 ? 4 : 2);
      const ref = { job, run };
      const progress = { ...ref, attempt, leg, ticks: ticks + 1, since };
      const driver = await driverOf(ref);
      if ((driver && !sameLeg(driver.value, progress)) || ticks >= MOST_TICKS || Date.now() - since > OLDEST_LEG) {
        await handOver(ref, { attempt, leg: leg + 1 });
        meter.add('transitions');
        return { ...progress, state: HANDED_OVER, waitSeconds: 0 };
      }
      const { state, waitMs = LONGEST_WAIT, longestWaitMs = 0, wakeups, busySince } = await tick(ref);
      if (state === 'FINISHED' && driver) await replace(ref, driver, undefined);
      const waitSeconds = secondsOf(waitMs);
      // Step Functions wants a timeout that is longer than the heartbeat's.
      const timeoutSeconds = Math.max(secondsOf(longestWaitMs), waitSeconds + 1);
      if (state === 'FINISHED' || waitSeconds > 0) meter.add('transitions');
      return { ...progress, state, wakeups, busySince, waitSeconds, timeoutSeconds };
    },

    async park(progress, token, wakeupsOf) {
      const { job, run, attempt, leg, ticks = 0 } = progress;
      for (;;) {
        const driver = await driverOf(progress);
        // A slow invocation for a wait that is over must not bury the token of the next.
        if (driver && (!sameLeg(driver.value, progress) || (driver.value.parked?.ticks ?? 0) > ticks)) break;
        if (!(await replace(progress, driver, { attempt, leg, parked: { token, ticks } }))) continue;
        // A wake-up is counted before it looks for the token, so either it finds this one or it shows here.
        if ((await wakeupsOf({ job, run })) === progress.wakeups) return;
        break;
      }
      await wake(token);
    },
  };
}
