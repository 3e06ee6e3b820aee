/** V8's settings for a process that does nothing but crawl. */
import { setFlagsFromString } from 'node:v8';
import type { Commit } from '../../archive/commits.ts';

/** Left alone, V8 spends a second core on compiling and collecting, and lets the heap grow to four times what lives. */
const THRIFTY_V8 = [
  '--liftoff-only',
  '--max-inlined-bytecode-size-cumulative=150',
  '--no-parallel-scavenge',
  '--heap-growing-percent=80',
];

/** Past so many URLs the caches and drafts are full, and twice as much lives. The heap then gets less room to grow. */
const LARGE_CRAWL = 20_000;

/** Returns a function that must hear of each commit. */
export function tuneV8(): (commit: Commit) => void {
  for (const flag of THRIFTY_V8) setFlagsFromString(flag);
  let discovered = 0;
  return ({ counts }) => {
    if ((discovered += counts.discovered) > LARGE_CRAWL) setFlagsFromString('--heap-growing-percent=30');
  };
}
