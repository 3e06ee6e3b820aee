import type { EmulatedStack } from '../scripts/emulators/index.ts';
import { readProcess } from './process-tree.ts';

/** Returns a function that gives the peak MB of a stack's fetchers, or of those of one size. They are children of this process. */
export function watchFetchers({ endpoint }: EmulatedStack, megabytes?: number): () => number {
  let peakKb = 0;
  function poll(): void {
    for (const pid of readProcess('self', `task/${process.pid}/children`).split(' ').filter(Boolean)) {
      const environment = readProcess(pid, 'environ');
      if (!environment.includes('_HANDLER=fetcher') || !environment.includes(`${endpoint}\0`)) continue;
      if (megabytes && !environment.includes(`_MEMORY_SIZE=${megabytes}\0`)) continue;
      peakKb = Math.max(peakKb, Number(/VmHWM:\s*(\d+)/.exec(readProcess(pid, 'status'))?.[1] ?? 0));
    }
  }
  const timer = setInterval(poll, 200).unref();
  return () => {
    poll();
    clearInterval(timer);
    return peakKb / 1024;
  };
}
