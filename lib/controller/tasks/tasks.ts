/** The controller's tasks, in the order in which they are done. */
import { pruneRuns } from '../jobs/prune.ts';
import { settleMovesWhenIdle } from '../moves/index.ts';
import { timedCheckpoint } from './checkpoints.ts';
import { deliverMeanwhile, deliverRemaining } from './deliver.ts';
import { storeFoundHosts } from './found-hosts.ts';
import { callHooks } from './hooks.ts';
import { deliverNotices } from './notices.ts';
import { writeReports } from './reports.ts';
import { writeTables } from './tables.ts';
import type { FinishTask, TickTask } from './task.ts';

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
