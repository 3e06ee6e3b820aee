/** What `pause`, `resume` and `stop` share. */
import type { Backend } from '../../backends/ports.ts';
import { openRun } from '../../controller/jobs/jobs.ts';
import { follow } from '../../controller/lifecycle/crawl.ts';
import { ask } from '../../controller/lifecycle/requests.ts';
import { summaryOf } from '../../report/status/summary.ts';
import { isJobLocked, lockJob } from '../../run/job-lock.ts';
import { readRun, type Run, type State } from '../../run/run.ts';
import type { Flags } from '../command.ts';
import { print } from '../output.ts';

export type AskingFlags = Flags & { wait?: boolean };

/** Where no process is running the job, this one does what is left to reach the state. */
export async function reach(backend: Backend, flags: AskingFlags, name: string, asked: 'pause' | 'stop'): Promise<Run> {
  const wanted: State = asked === 'pause' ? 'PAUSED' : 'FINISHED';
  let run = await ask(backend, await openRun(backend, name), asked);
  while (run.state !== wanted && run.state !== 'FINISHED' && (run.asked === asked || run.state === 'STOPPING')) {
    if (!isJobLocked(backend, name)) {
      const release = lockJob(backend, name);
      return follow(backend, run, { signal: asked === 'pause' ? AbortSignal.abort() : undefined }).finally(release);
    }
    if (!flags.wait) break;
    await backend.clock.sleep(200);
    run = await readRun(backend, run);
  }
  return run;
}

export const printState = async (backend: Backend, flags: Flags, run: Run): Promise<void> =>
  print(flags, await summaryOf(backend, run), `Run ${run.run} of ${run.name} is ${run.state}.`);
