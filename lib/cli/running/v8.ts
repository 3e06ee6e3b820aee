/** V8's settings for the processes that crawl. */
import { setFlagsFromString } from 'node:v8';
import type { Commit } from '../../archive/commits.ts';

/** Left alone, V8 lets the heap grow to four times what lives. */
export const limitHeapGrowth = (): void => setFlagsFromString('--heap-growing-percent=80');

/** It would also spend a second core on compiling and collecting. */
const THRIFTY_V8 = ['--liftoff-only', '--max-inlined-bytecode-size-cumulative=150', '--no-parallel-scavenge'];

/** Past so many URLs the caches and drafts are full, and twice as much lives. The heap then gets less room to grow. */
const LARGE_CRAWL = 20_000;

/** For a process that does nothing but crawl. Returns a function that must hear of each commit. */
export function tuneV8(): (commit: Commit) => void {
  for (const flag of THRIFTY_V8) setFlagsFromString(flag);
  limitHeapGrowth();
  let discovered = 0;
  return ({ counts }) => {
    if ((discovered += counts.discovered) > LARGE_CRAWL) setFlagsFromString('--heap-growing-percent=30');
  };
}
