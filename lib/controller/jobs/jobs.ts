/** The jobs that a back end holds, by name. */
import { resolve } from 'node:path';
import { FORMATS, raiseFormat } from '../../backends/format.ts';
import { keys, partitions } from '../../backends/layout.ts';
import type { Backend } from '../../backends/ports.ts';
import { randomId, read, scan, update } from '../../backends/table.ts';
import { collect } from '../../collections.ts';
import { GossamerError } from '../../errors.ts';
import type { JobDefinition } from '../../job/file.ts';
import { namesSecret } from '../../job/secrets.ts';
import { closest } from '../../job/suggest.ts';
import { bundleModule, modulePaths } from '../../pipeline/plugins/modules.ts';
import { recoverIfUnlocked } from '../../run/job-lock.ts';
import { findRun, isBeingDeleted, latestRun, type Run, wakeController } from '../../run/run.ts';
import { definedSeeds, type SeedProblem, withDefined } from '../../seeds/defined.ts';
import { putModules } from '../../seeds/modules.ts';
import { revise, type Revision } from '../../seeds/revise.ts';
import type { Settings } from '../../seeds/settings.ts';

export interface JobEntry {
  /** Random, so a job that is deleted and made again shares nothing with the old one. */
  id: string;
  name: string;
  createdAt: number;
}

export const listJobs = async ({ store }: Backend): Promise<JobEntry[]> =>
  (await collect(scan<JobEntry>(store, { partition: partitions.jobs }))).map(({ value }) => value);

export const jobsWithLatestRuns = async (backend: Backend): Promise<(JobEntry & { latest?: Run })[]> =>
  Promise.all(
    (await listJobs(backend)).map(async (entry) => ({ ...entry, latest: await latestRun(backend, entry.id) })),
  );

export async function findJob({ store }: Backend, name: string): Promise<JobEntry | undefined> {
  return /^[!-~]{1,100}$/.test(name) ? read<JobEntry>(store, keys.job(name)) : undefined;
}

/** What a job is called that was started from this URL or file. */
const defaultNameOf = (source: string): string =>
  URL.parse(source)?.hostname || source.replace(/^.*\/|\.(ya?ml|json|txt|csv)$/g, '');

export async function jobNamed(backend: Backend, name: string): Promise<JobEntry> {
  const entry = await findJob(backend, name);
  if (entry) return entry;
  const near = closest(
    defaultNameOf(name),
    (await listJobs(backend)).map((job) => job.name),
  );
  const advice = near ? `Did you mean ${near}?` : '"gossamer jobs" lists them.';
  throw new GossamerError('NOT_FOUND', `There is no job named ${name}. ${advice}`);
}

/** A job's latest run, or the one with the given number. */
export async function runOf(backend: Backend, name: string, number?: number): Promise<Run> {
  const { id } = await jobNamed(backend, name);
  const run = number === undefined ? await latestRun(backend, id) : await findRun(backend, { job: id, run: number });
  if (run && isBeingDeleted(run)) {
    const advice = `If that was cut short, "gossamer delete ${name} --run ${run.run}" removes the rest.`;
    throw new GossamerError('NOT_FOUND', `Run ${run.run} of ${name} is being deleted. ${advice}`);
  }
  if (run) return run;
  throw new GossamerError(
    'NOT_FOUND',
    number === undefined
      ? `${name} has not run yet. Start it with "gossamer crawl ${name}".`
      : `${name} has no run ${number}. "gossamer runs ${name}" lists them.`,
  );
}

/** The same, with the commits of a crawl that was killed finished first. */
export const openRun = async (backend: Backend, name: string, number?: number): Promise<Run> =>
  recoverIfUnlocked(backend, await runOf(backend, name, number));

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
  const listed = await update<JobEntry>(backend.store, keys.job(job.name), (old) => (old ? undefined : entry));
  return listed?.id === entry.id ? entry : saveJob(backend, definition, options);
}
