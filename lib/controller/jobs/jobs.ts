/** The jobs that a back end holds, by name. */
import { keys, partitions } from '../../backends/layout.ts';
import type { Backend } from '../../backends/ports.ts';
import { read, scan } from '../../backends/table.ts';
import { collect } from '../../collections.ts';
import { GossamerError } from '../../errors.ts';
import { closest } from '../../job/closest.ts';
import { recoverIfUnlocked } from '../../run/job-lock.ts';
import { findRun, isBeingDeleted, latestRun, type Run } from '../../run/run.ts';

/** What a job has that was made through the HTTP API or MCP. It goes when the owner stores a job of that name. */
export interface CallerMark {
  version: 1;
  savedAt: number;
  isScheduled: boolean;
  /** It is deleted this long after its run has ended. */
  keptFor?: number;
  /** What its door makes of each page. */
  reading?: unknown;
}

export interface JobEntry {
  /** Random, so a job that is deleted and made again shares nothing with the old one. */
  id: string;
  name: string;
  createdAt: number;
  caller?: CallerMark;
  /** The latest run that a `serve` has driven. If that process dies, the next one goes on with the run. */
  servedRun?: number;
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
