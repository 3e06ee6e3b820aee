/** A run that is filled from files. It has no workflow until it ends, so nothing is fetched for it. */
import { keys } from '../../backends/layout.ts';
import type { Backend } from '../../backends/ports.ts';
import { GossamerError } from '../../errors.ts';
import { type Exit, latestRun, type Run, updateRun } from '../../run/run.ts';
import type { JobEntry } from '../jobs/jobs.ts';
import { nextRunOf } from './start.ts';

export async function beginImportedRun(backend: Backend, entry: JobEntry): Promise<Run> {
  const last = await latestRun(backend, entry.id);
  const run: Run = {
    ...(await nextRunOf(backend, entry, last)),
    state: 'PAUSED',
    asked: 'pause',
    begun: true,
    isImported: true,
  };
  const [tag] =
    last && last.state !== 'FINISHED'
      ? []
      : await backend.store.write([{ ...keys.run(run), value: run, expect: null }]);
  if (tag === undefined) throw unfinished(entry.name);
  return run;
}

export const unfinished = (name: string): GossamerError =>
  new GossamerError(
    'WRONG_STATE',
    `${name} has a run that has not finished. Let it finish, or end it with "gossamer stop ${name}".`,
  );

/** The controller then does what it does at the end of any run. */
export async function endImportedRun(backend: Backend, ref: Run, exit: Exit): Promise<Run> {
  const now = backend.clock.now();
  const run = await updateRun(backend, ref, (run) =>
    run.state === 'STOPPING' || run.state === 'FINISHED'
      ? undefined
      : { ...run, state: 'STOPPING', asked: 'stop', exit, activeMs: now - run.startedAt, activeSince: undefined },
  );
  await backend.workflow.start({ job: run.job, run: run.run }, run.attempt);
  await backend.workflow.wake({ job: run.job, run: run.run });
  return run;
}
