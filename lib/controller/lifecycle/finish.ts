/** From STOPPING to FINISHED. */
import { hasWaiting } from '../../archive/outcome.ts';
import { inSession } from '../../run/editing.ts';
import { isFailure } from '../../run/failure.ts';
import { readRun, type Run, updateRun } from '../../run/run.ts';
import type { TaskContext } from '../tasks/task.ts';
import { finishTasks } from '../tasks/tasks.ts';
import { settleMoves } from '../moves/index.ts';
import { keepUnreached } from './keep.ts';
import { prepare } from './prepare.ts';
import { wakeQueuedHosts } from '../../frontier/hosts.ts';

function finished(run: Run, now: number): Run {
  const isFruitless = run.exit === 'FINISHED' && isFailure(run);
  const reason = isFruitless ? 'No seed could be fetched.' : run.reason;
  return { ...run, state: 'FINISHED', endedAt: now, reason, retrying: undefined };
}

/** Returns whether the run's own record of its pages is complete. */
async function seal({ backend, run, settings, mustStop }: TaskContext): Promise<boolean> {
  const { counts } = run.totals;
  if (run.run === 1 || (run.carrying === undefined && !hasWaiting(counts))) return true;
  return inSession(backend, run, { kind: 'edit' }, async (session) => {
    await prepare(backend, session, settings, mustStop);
    return !mustStop() && keepUnreached(backend, session, settings.job, mustStop);
  });
}

/** Call it when no session is open. The run is still STOPPING afterwards if time ran out. */
export async function finish(context: TaskContext): Promise<Run> {
  const { backend } = context;
  // A retry passes over the hosts that have only other URLs, and the run may yet be continued.
  if (context.run.retrying) await wakeQueuedHosts(backend.store, context.run, backend.clock.now());
  if (!(await seal(context))) return readRun(backend, context.run);
  if (!(await settleMoves({ ...context, run: await readRun(backend, context.run) })))
    return readRun(backend, context.run);
  const run = finished(await readRun(backend, context.run), backend.clock.now());
  for (const task of finishTasks) if (!(await task({ ...context, run }))) return readRun(backend, run);
  return updateRun(backend, run, (now) => (now.state === 'STOPPING' ? finished(now, run.endedAt!) : undefined));
}
