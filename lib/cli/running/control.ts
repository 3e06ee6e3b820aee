import type { Backend } from '../../backends/ports.ts';
import { changeWorkers, pauseRun, resumeRun, stopRun } from '../../operations/control.ts';
import { summaryOf } from '../../report/status/summary.ts';
import type { Run } from '../../run/run.ts';
import { type Flags, suggestion } from '../command.ts';
import { withRun } from '../job-run.ts';
import { print, say } from '../output.ts';

type ControlFlags = Flags & { wait?: boolean };

const printState = async (backend: Backend, flags: Flags, run: Run): Promise<void> =>
  print(flags, await summaryOf(backend, run), `Run ${run.run} of ${run.name} is ${run.state}.`);

export const pause = (flags: ControlFlags, name: string): Promise<void> =>
  withRun(flags, name, async (backend, run) => printState(backend, flags, await pauseRun(backend, run, flags)));

export const stop = (flags: ControlFlags, name: string): Promise<void> =>
  withRun(flags, name, async (backend, run) => printState(backend, flags, await stopRun(backend, run, flags)));

export const resume = (flags: Flags, name: string): Promise<void> =>
  withRun(flags, name, async (backend, run) => {
    const resumed = await resumeRun(backend, run);
    await printState(backend, flags, resumed ?? run);
    if (!resumed) say(`No process is running it. Go on with: ${suggestion(flags, 'crawl', name)}`);
  });

export const workers = (flags: Flags, name: string, change?: string): Promise<void> =>
  withRun(flags, name, async (backend, latest) => {
    const { run, workers } = change === undefined ? latest : await changeWorkers(backend, latest, change);
    await print(flags, { job: name, run, workers }, String(workers));
  });
