/** Storing a job, and changing a stored one. */
import { resolve } from 'node:path';
import { FORMATS, raiseFormat } from '../../backends/format.ts';
import { keys } from '../../backends/layout.ts';
import type { Backend } from '../../backends/ports.ts';
import { randomId, update } from '../../backends/table.ts';
import type { JobDefinition } from '../../job/file.ts';
import { namesSecret } from '../../job/secrets.ts';
import { bundleModule, modulePaths } from '../../pipeline/plugins/modules.ts';
import { latestRun, wakeController } from '../../run/run.ts';
import { definedSeeds, type SeedProblem, withDefined } from '../../seeds/defined.ts';
import { putModules } from '../../seeds/modules.ts';
import { revise, type Revision } from '../../seeds/revise.ts';
import type { Settings } from '../../seeds/settings.ts';
import { type CallerMark, findJob, type JobEntry } from './jobs.ts';

export const newJobId = (backend: Backend, name: string): string =>
  `${name.slice(0, 24)}-${randomId(backend.clock, 8)}`;

/** Changes a stored job, and tells its unfinished run. */
export async function reviseJob(backend: Backend, id: string, change: Revision): Promise<Settings> {
  const settings = await revise(backend, id, change);
  const run = await latestRun(backend, id);
  if (run && run.state !== 'FINISHED' && run.loaded.revision < settings.revision) await wakeController(backend, run);
  return settings;
}

export interface SaveOptions {
  /** Bundles a module that the job names. The default reads it from disk. */
  modules?(path: string): Promise<string> | string;
  /** Hears of each unusable line of a seed file. */
  onProblem?(problem: SeedProblem): void;
  /** Absent for a job of the owner's. */
  caller?: CallerMark;
}

/** Stores a job under its name, in place of the one there. Seeds that an operator added or removed stay so. */
export async function saveJob(
  backend: Backend,
  definition: JobDefinition,
  options: SaveOptions = {},
): Promise<JobEntry> {
  const { limits } = definition.job;
  const job = { ...definition.job, limits: { ...limits, cost: limits.cost ?? backend.maxCost } };
  await raiseFormat(backend.store, FORMATS.first);
  const sources: Record<string, string> = {};
  for (const path of modulePaths(job)) sources[path] = await (options.modules ?? bundleModule)(path);

  const entry = (await findJob(backend, job.name)) ?? {
    id: newJobId(backend, job.name),
    name: job.name,
    createdAt: backend.clock.now(),
  };
  await reviseJob(backend, entry.id, {
    job,
    modules: await putModules(backend.blobs, entry.id, sources),
    seeds: (list) => withDefined(job, list, definedSeeds(definition, options.onProblem)),
  });
  const { cookies } = job.fetch;
  if (cookies && !namesSecret(cookies)) {
    const { importCookies, readCookieFile } = await import('../../login/import-cookies.ts');
    await importCookies(backend, entry.id, readCookieFile(resolve(definition.folder, cookies)), cookies);
  }
  // The name comes last, so that a job whose seeds could not be read is not listed.
  const { caller } = options;
  const listed = await update<JobEntry>(backend.store, keys.job(job.name), (old) =>
    !old || (old.id === entry.id && (old.caller ?? caller)) ? { ...entry, caller } : undefined,
  );
  return listed?.id === entry.id ? listed : saveJob(backend, definition, options);
}
