/** A light fetcher measures the CPU that its pages take, and leaves a run that needs more to a full one. */
import { coresOf, LIGHT_MEMORY } from '../../backends/aws/resources.ts';
import { updateRun } from '../../run/run.ts';
import { outgrowsLightFetcher } from '../../run/tickets.ts';
import type { Fetcher } from './fetcher.ts';
import type { RunningTurn } from './turn.ts';

const WINDOW = 10_000;
/** The first window may be all warming up. */
const WINDOWS_IN_A_ROW = 2;

/** Returns a check to call now and then. Once that has told the run that it needs a full fetcher, it returns true. */
export function watchCpuDemand({ backend, session, context, committer }: Fetcher) {
  const sample = () => ({ at: backend.clock.now(), cpuMs: context.cpuMs?.() ?? 0, pages: committer.counts().pages });
  let last = sample();
  let heavyWindows = 0;

  return async (turns: Iterable<RunningTurn>): Promise<boolean> => {
    if (backend.clock.now() < last.at + WINDOW) return false;
    const now = sample();
    if (now.pages <= last.pages) return false;
    const cpuMs = now.cpuMs - last.cpuMs;
    // A busy fetcher takes answers late, which lengthens its delays. So it asks what the pace would be without that.
    const pagesAMs = [...turns].reduce((sum, turn) => sum + 1 / Math.max(1, turn.leastDelay()), 0);
    const isBusy = cpuMs / (now.at - last.at) >= coresOf(LIGHT_MEMORY) / 2;
    const isHeavy = isBusy && outgrowsLightFetcher((cpuMs / (now.pages - last.pages)) * pagesAMs);
    heavyWindows = isHeavy ? heavyWindows + 1 : 0;
    last = now;
    if (heavyWindows < WINDOWS_IN_A_ROW) return false;
    await updateRun(backend, session.ref, (run) => ({ ...run, needsFullFetcher: true }));
    return true;
  };
}
