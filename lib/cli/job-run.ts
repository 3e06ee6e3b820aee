import { watchDamage } from '../archive/damage.ts';
import type { Backend } from '../backends/ports.ts';
import { openRun } from '../controller/jobs/jobs.ts';
import type { Run } from '../run/run.ts';
import { type Flags, withBackend } from './command.ts';

export type RunFlags = Flags & { run?: number };

/** Acts on the run that `--run` names, or else on the job's latest, with what a killed crawl left finished first. */
export const withRun = <T>(
  flags: RunFlags,
  name: string,
  action: (backend: Backend, run: Run) => Promise<T>,
): Promise<T> => withBackend(flags, async (backend) => action(backend, await openRun(backend, name, flags.run)));

/** For a command whose output is taken for the whole run. It gives what it can, and then fails if that was not all. */
export const withWholeRun = (
  flags: RunFlags,
  name: string,
  action: (backend: Backend, run: Run) => Promise<void>,
): Promise<void> =>
  withRun(flags, name, async (backend, run) => {
    const { storage, assertWhole } = watchDamage(backend);
    await action(storage, run);
    assertWhole('The output');
  });
