/** Threads that start when there is work for them, and end when there has been none for a moment. */
import { extname, join } from 'node:path';
import workerpool, { type Pool } from 'workerpool';
import { messageOf } from '../errors.ts';
import type { Document } from '../document/document.ts';
import { CORES } from './cores.ts';
import { threadLimits, watchLimits } from './limits.ts';
import { pack, type Packed, unpack } from './packed.ts';
import type { Ending } from './task.ts';

const LONGEST_TASK = 10_000;
const LONGEST_IDLE = 1000;

const ENDING = extname(import.meta.filename);
/** The build puts the threads' program beside this chunk. */
const PROGRAM = join(import.meta.dirname, ENDING === '.ts' ? '../pipeline/thread.ts' : `thread${ENDING}`);
/** Tests and scripts run the source, which a thread can load only through tsx. */
const LOADER = (): string =>
  `data:text/javascript,import{register}from"${import.meta.resolve('tsx/esm/api')}";register()`;

let pool: Pool | undefined;
let running = 0;
let idleTimer: NodeJS.Timeout | undefined;

export const hasThreads = (): boolean => pool !== undefined;

export function endIdleThreads(): void {
  if (running > 0) return;
  clearTimeout(idleTimer);
  void pool?.terminate(true);
  pool = undefined;
}

const openPool = (): Pool =>
  workerpool.pool(PROGRAM, {
    maxWorkers: CORES,
    workerType: 'thread',
    workerTerminateTimeout: 1,
    onCreateWorker: () => ({
      workerThreadOpts: { resourceLimits: threadLimits(), execArgv: ENDING === '.ts' ? ['--import', LOADER()] : [] },
    }),
  });

async function withPool<T>(use: (pool: Pool) => Promise<T>): Promise<T> {
  clearTimeout(idleTimer);
  running++;
  try {
    return await use((pool ??= openPool()));
  } finally {
    if (--running === 0) idleTimer = setTimeout(endIdleThreads, LONGEST_IDLE);
  }
}

export const runInPool = (name: string, page: Document, options: unknown): Promise<unknown> =>
  withPool(async (threads) => {
    let stopWatching: (() => void) | undefined;
    let overrun: string | undefined;
    let ending: Ending | undefined;
    const task = threads.exec('run', [name, page.source, options], {
      on(event: 'started' | Ending) {
        if (event !== 'started') {
          ending = event;
          return void task.cancel();
        }
        stopWatching = watchLimits(LONGEST_TASK, (reason) => {
          overrun = reason;
          task.cancel();
        });
      },
    });
    try {
      ending = (await task) as Ending;
    } catch (error) {
      if (/memory limit/.test(messageOf(error))) overrun = 'ran out of memory';
      if (!ending) throw overrun ? new Error(`reading the page ${overrun}`, { cause: error }) : error;
    } finally {
      stopWatching?.();
    }
    if ('error' in ending) throw ending.error;
    return ending.result;
  });

export const gzipInPool = (contents: Buffer[][]): Promise<Buffer[]> =>
  withPool(async (threads) => {
    const packed = pack(contents);
    return unpack((await threads.exec('gzip', [packed], { transfer: [packed.bytes] })) as Packed);
  });
