/** Limits on a thread's time and memory that mean the same on a laptop and on a fraction of a Lambda's CPU. */
import { setFlagsFromString } from 'node:v8';
import type { ResourceLimits } from 'node:worker_threads';
import { formatDuration } from '../job/units.ts';

export const HEAP_MB = 192;
/** Buffers lie outside the heap, and only the process's size shows them. */
const MOST_GROWTH_MB = 320;
/** A thread that is blocked in a system call looks like one that gets no CPU, so this many times its limit ends both. */
const SLOWEST_MACHINE = 20;
const CHECK_EVERY = 50;

/** Call it just before a thread is started. */
export function threadLimits(): ResourceLimits {
  // Lambda starts Node with heap flags, which overrule a thread's own limits. The main thread's heap is made by now.
  setFlagsFromString('--max-old-space-size=0');
  setFlagsFromString('--max-semi-space-size=0');
  // V8 13 can unroll an endless loop into one that checks for no interrupt, and its thread can then never be ended.
  if (parseInt(process.versions.v8) >= 13) setFlagsFromString('--no-turboshaft-loop-unrolling');
  return { maxOldGenerationSizeMb: HEAP_MB, maxYoungGenerationSizeMb: 24 };
}

/**
 * Calls `end` if a thread's call passes its limits, and returns a function that stops watching. Time that the thread
 * spends waiting for a CPU does not count. `idleMs` tells how long it has had nothing to do, which does.
 */
export function watchLimits(limitMs: number, end: (reason: string) => void, idleMs = (): number => 0): () => void {
  const start = { at: performance.now(), cpu: process.cpuUsage(), idle: idleMs(), rss: process.memoryUsage.rss() };
  const timer = setInterval(() => {
    const wall = performance.now() - start.at;
    const { user, system } = process.cpuUsage(start.cpu);
    const spent = Math.min(wall, idleMs() - start.idle + (user + system) / 1000);
    if (spent > limitMs || wall > SLOWEST_MACHINE * limitMs) end(`timed out after ${formatDuration(limitMs)}`);
    else if (process.memoryUsage.rss() - start.rss > MOST_GROWTH_MB * 2 ** 20) end('ran out of memory');
  }, CHECK_EVERY);
  return () => clearInterval(timer);
}
