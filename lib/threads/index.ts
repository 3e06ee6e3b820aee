/**
 * Decides where a task runs. A thread costs memory and a second of warming up, so work stays on the main thread
 * until it takes a large share of that thread's time, or one page would hold it up and with it the renewal of leases.
 */
import { setFlagsFromString } from 'node:v8';
import { type Context, createContext, Script } from 'node:vm';
import { codeOf } from '../errors.ts';
import type { Document } from '../document/document.ts';
import { CORE_SHARE, CORES } from './cores.ts';
import type * as Pool from './pool.ts';
import type { Task } from './task.ts';

/** An ordinary page takes longer on a part of a core, where there is least memory for a thread. */
const LONGEST_ON_MAIN_THREAD = Math.round(Math.min(1000 / CORE_SHARE, 4000));
const [BUSY_WINDOW, BUSY_SHARE] = [2000, 0.4];

const callWork = new Script('work()');
let context: Context | undefined;
let pool: typeof Pool | undefined;
let load = { since: 0, busyMs: 0 };

/**
 * When V8 sees most of a kind of object survive one collection, as a half-built tree does, it makes all later ones in
 * its old space. Each tree would then be kept, and copied, long after its page.
 */
function openContext(): Context {
  setFlagsFromString('--no-allocation-site-pretenuring');
  return createContext({});
}

/** Ends the work even inside a library or a regular expression, and then returns `undefined`. */
function tryOnMainThread(work: () => unknown): { result: unknown } | undefined {
  const began = performance.now();
  if (began - load.since > BUSY_WINDOW) load = { since: began, busyMs: 0 };
  (context ??= openContext()).work = work;
  try {
    return { result: callWork.runInContext(context, { timeout: LONGEST_ON_MAIN_THREAD }) };
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
  } finally {
    context.work = undefined;
    load.busyMs += performance.now() - began;
  }
}

const isBusy = (): boolean =>
  load.busyMs > BUSY_WINDOW * BUSY_SHARE && performance.now() - load.since < 2 * BUSY_WINDOW;
const prefersThreads = (): boolean => pool?.hasThreads() || (CORES > 1 && isBusy());

export const loadPool = async (): Promise<typeof Pool> => (pool ??= await import('./pool.ts'));

/** Runs a task in a thread, which is ended after 10 s of CPU time or when it runs out of memory. */
export async function runInThread<Options, Result>(
  task: Task<Options, Result>,
  page: Document,
  options: Options,
): Promise<Awaited<Result>> {
  return (await loadPool()).runInPool(task.name, page, options) as Promise<Awaited<Result>>;
}

/** Runs a task whose work is synchronous. The result is the same wherever it runs, and so are the limits. */
export async function runTask<Options, Result>(
  task: Task<Options, Result>,
  page: Document,
  options: Options,
): Promise<Awaited<Result>> {
  const work = await task.prepare(page, options);
  const done = prefersThreads() ? undefined : tryOnMainThread(work);
  return done ? (done.result as Awaited<Result>) : runInThread(task, page, options);
}

/** Threads keep the process alive for a second after their last task, unless this is called. */
export const endIdleThreads = (): void => pool?.endIdleThreads();
