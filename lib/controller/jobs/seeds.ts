/** Adding to a job's stored seeds and removing from them, and seeing a change into its run. */
import type { Backend } from '../../backends/ports.ts';
import { isJobLocked, recoverIfUnlocked } from '../../run/job-lock.ts';
import { inSession } from '../../run/editing.ts';
import { latestRun, type Run } from '../../run/run.ts';
import { withAdded, withRemoved } from '../../seeds/edits.ts';
import { readSettings, seedIdentity, type SeedList, type Settings } from '../../seeds/settings.ts';
import { reviseJob } from './save.ts';
import { prepare } from '../lifecycle/prepare.ts';
import { isEnding } from '../lifecycle/requests.ts';

const LONGEST_WAIT = 20_000;

/** `added` counts those that were not seeds before. */
export async function addSeeds(
  backend: Backend,
  id: string,
  seeds: SeedList,
  receipt?: string,
): Promise<{ settings: Settings; added: number }> {
  let before: number | undefined;
  const settings = await reviseJob(backend, id, {
    receipt,
    async *seeds(list, job) {
      before = 0;
      for await (const { removed } of list()) if (!removed) before++;
      yield* withAdded(job, list, seeds);
    },
  });
  return { settings, added: Math.max(0, settings.seeds.count - (before ?? Infinity)) };
}

export async function removeSeeds(
  backend: Backend,
  id: string,
  urls: string[],
): Promise<{ settings: Settings; removed: number }> {
  const settings = await reviseJob(backend, id, { seeds: (list, job) => withRemoved(job, list, urls) });
  const idOf = seedIdentity(settings.job);
  return { settings, removed: new Set(urls.map((url) => idOf(url))).size };
}

/**
 * Waits a little for the job's unfinished run to load a revision, or loads it where no process is running the job.
 * Returns that run, if there is one.
 */
export async function waitUntilLoaded(backend: Backend, id: string, revision: number): Promise<Run | undefined> {
  const { clock } = backend;
  for (const end = clock.now() + LONGEST_WAIT; ; await clock.sleep(200)) {
    const run = await latestRun(backend, id);
    if (!run || isEnding(run)) return undefined;
    if (run.loaded.revision >= revision || !run.begun || clock.now() >= end) return run;
    if (isJobLocked(backend, run.name)) continue;
    await inSession(backend, await recoverIfUnlocked(backend, run), { kind: 'edit', operator: true }, async (session) =>
      prepare(backend, session, await readSettings(backend, id), () => false),
    );
  }
}
