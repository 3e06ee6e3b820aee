import { readFileSync } from 'node:fs';
import type { EmulatedStack } from '../scripts/emulators/index.ts';

/** Returns a function that gives the peak MB of a stack's largest fetcher. They are children of this process. */
export function watchFetchers({ endpoint }: EmulatedStack): () => number {
  let peakKb = 0;
  const proc = (path: string): string => readFileSync(`/proc/${path}`, 'latin1');
  function poll(): void {
    for (const pid of proc(`self/task/${process.pid}/children`).split(' ').filter(Boolean)) {
      try {
        const environment = proc(`${pid}/environ`);
        if (!environment.includes('_HANDLER=fetcher') || !environment.includes(`${endpoint}\0`)) continue;
        peakKb = Math.max(peakKb, Number(/VmHWM:\s*(\d+)/.exec(proc(`${pid}/status`))?.[1] ?? 0));
      } catch {
        // It has ended since it was listed.
      }
    }
  }
  const timer = setInterval(poll, 200).unref();
  return () => {
    poll();
    clearInterval(timer);
    return peakKb / 1024;
  };
}
