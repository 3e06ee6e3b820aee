/** Controlling a run, whichever process drives it. */
import type { Backend } from '../backends/ports.ts';
import { ask, refuseIfEnding, setWorkers } from '../controller/lifecycle/requests.ts';
import type { Service } from '../controller/local/service.ts';
import { GossamerError } from '../errors.ts';
import { isJobLocked, lockJob } from '../run/job-lock.ts';
import { readRun, type Run, type State } from '../run/run.ts';
import { follow } from './crawl.ts';

const LOOK_EVERY = 200;

export interface ControlOptions {
  /** Return only once the run is in the state that was asked for. */
  wait?: boolean;
  /** Drives the run if no other process does. */
  service?: Service;
}

/** Where nothing drives the run, this process does what is left to reach the state. */
async function halt(backend: Backend, given: Run, asked: 'pause' | 'stop', options: ControlOptions): Promise<Run> {
  const wanted: State = asked === 'pause' ? 'PAUSED' : 'FINISHED';
  let run = await ask(backend, given, asked);
  options.service?.adopt(run);
  while (run.state !== wanted && run.state !== 'FINISHED' && (run.asked === asked || run.state === 'STOPPING')) {
    if (!options.service && !isJobLocked(backend, run.name)) {
      const release = lockJob(backend, run.name);
      return follow(backend, run, { signal: asked === 'pause' ? AbortSignal.abort() : undefined }).finally(release);
    }
    if (!options.wait) break;
    await backend.clock.sleep(LOOK_EVERY);
    run = await readRun(backend, run);
  }
  return run;
}

export const pauseRun = (backend: Backend, run: Run, options: ControlOptions = {}): Promise<Run> =>
  halt(backend, run, 'pause', options);

export const stopRun = (backend: Backend, run: Run, options: ControlOptions = {}): Promise<Run> =>
  halt(backend, run, 'stop', options);

/** Returns nothing, and leaves the run as it is, if no process is there to drive it. */
export async function resumeRun(
  backend: Backend,
  run: Run,
  { service }: ControlOptions = {},
): Promise<Run | undefined> {
  refuseIfEnding(run);
  if (!service && !isJobLocked(backend, run.name)) return undefined;
  const resumed = await ask(backend, run, 'run');
  service?.adopt(resumed);
  return resumed;
}

/** Takes a number such as `8`, `+1` or `-1`. */
export async function changeWorkers(backend: Backend, run: Run, change: string): Promise<Run> {
  if (!/^[+-]?\d{1,7}$/.test(change))
    throw new GossamerError('USAGE', `"${change}" is no number of workers. Give a whole number such as 8, +1 or -1.`);
  return setWorkers(backend, run, Math.max(0, Number(change) + (/^[+-]/.test(change) ? run.workers : 0)));
}
