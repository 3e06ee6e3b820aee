/** What a stack does when a job's schedule fires. */
import type { Backend } from '../../backends/ports.ts';
import { latestRun, type Run } from '../../run/run.ts';
import type { JobDefinition } from '../../job/file.ts';
import { readSettings } from '../../seeds/settings.ts';
import { findJob, type JobEntry } from '../jobs/jobs.ts';
import { saveJob, type SaveOptions } from '../jobs/save.ts';
import { fireSchedule } from './start.ts';
import { tick, type TickContext } from './tick.ts';

/** A schedule runs the job as deployed, even if a command has since deleted it or run it with other flags. */
async function asDeployed(backend: Backend, definition: JobDefinition, options: SaveOptions): Promise<JobEntry> {
  const entry = await findJob(backend, definition.job.name);
  if (!entry) return saveJob(backend, definition, options);
  const { job } = await readSettings(backend, entry.id);
  if (JSON.stringify(job) === JSON.stringify(definition.job)) return entry;
  const last = await latestRun(backend, entry.id);
  return last && last.state !== 'FINISHED' ? entry : saveJob(backend, definition, options);
}

/**
 * Starts a run, loads its seeds and sends their tickets. The firing is missed if the run before is unfinished, and not
 * if it is only delivered again.
 */
export async function triggerJob(
  backend: Backend,
  definition: JobDefinition,
  context: TickContext & SaveOptions & { firing: string },
): Promise<{ run: Run; isMissed: boolean }> {
  const entry = await asDeployed(backend, definition, context);
  const before = await latestRun(backend, entry.id);
  const started = await fireSchedule(backend, entry, context.firing);
  if (started) await tick(backend, started, context);
  const run = started ?? (await latestRun(backend, entry.id))!;
  return { run, isMissed: run.run === before?.run && run.firing !== before.firing };
}
