/**
 * Hands compression to the pool while the main thread has no time to spare. A message costs a good part of what a
 * record does, so records go in batches. One batch is out at a time, since one thread keeps up with the main one.
 */
import { performance } from 'node:perf_hooks';
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { CORES } from './cores.ts';
import { gzipFast } from './gzip.ts';
import { loadPool } from './index.ts';

const SMALLEST_FOR_THREAD = 16 * 1024;
const [BUSY_WINDOW, BUSY_SHARE] = [1000, 0.8];

let load = { since: performance.now(), use: performance.eventLoopUtilization(), isBusy: false };

export function isWorthAThread(bytes: number): boolean {
  if (CORES === 1 || bytes < SMALLEST_FOR_THREAD) return false;
  if (performance.now() - load.since > BUSY_WINDOW) {
    const use = performance.eventLoopUtilization();
    const isBusy = performance.eventLoopUtilization(use, load.use).utilization > BUSY_SHARE;
    load = { since: performance.now(), use, isBusy };
  }
  return load.isBusy;
}

/** The batch that is gathering, to go once the one before is back. */
let next: { contents: Buffer[][]; members: Promise<Buffer[]> } | undefined;
const inTurn = pLimit(1);

async function send(contents: Buffer[][]): Promise<Buffer[]> {
  await setImmediate();
  next = undefined;
  // A thread that fails is no reason to lose the pages.
  const here = (): Buffer[] => contents.map((parts) => gzipFast(Buffer.concat(parts)));
  return (await loadPool()).gzipInPool(contents).catch(here);
}

/** Returns one gzip member that holds the parts. They must stay as they are until then. */
export async function gzipInThread(parts: Buffer[]): Promise<Buffer> {
  if (!next) {
    const contents: Buffer[][] = [];
    next = { contents, members: inTurn(send, contents) };
  }
  const index = next.contents.push(parts) - 1;
  return (await next.members)[index]!;
}
