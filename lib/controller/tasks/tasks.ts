/** The controller's work beside driving the run. Each task may be cut short and repeated. */
import type { Backend } from '../../backends/ports.ts';
import type { Run } from '../../run/run.ts';
import type { Settings } from '../../seeds/settings.ts';
import { timedCheckpoint } from './checkpoints.ts';
import { deliverMeanwhile, deliverRemaining } from './deliver.ts';
import { storeFoundHosts } from './found-hosts.ts';
import { callHooks } from './hooks.ts';
import { pruneRuns } from '../jobs/prune.ts';
import { settleMovesWhenIdle } from '../moves/index.ts';
import { deliverNotices } from './notices.ts';
import { writeReports } from './reports.ts';
import { writeTables } from './tables.ts';

export interface TaskContext {
  backend: Backend;
  run: Run;
  settings: Settings;
  /** Whether to leave the rest for a later tick. */
  mustStop(): boolean;
}

/** Done at every tick of a run that has begun and is not stopping. Returns how soon it wants another, if it does. */
export type TickTask = (context: TaskContext) => Promise<number | undefined>;

/** Done once nothing more can be committed, with the run as it will be when FINISHED. False means it stopped short. */
export type FinishTask = (context: TaskContext) => Promise<boolean>;

const finishHooks: FinishTask = async ({ backend, run, settings }) => {
  await callHooks(backend, run, settings, 'finish');
  return true;
};

export const tickTasks: TickTask[] = [settleMovesWhenIdle, deliverMeanwhile, timedCheckpoint];

export const finishTasks: FinishTask[] = [
  finishHooks,
  deliverRemaining,
  storeFoundHosts,
  writeTables,
  writeReports,
  deliverNotices,
  pruneRuns,
];
