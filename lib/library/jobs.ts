/** What a program can ask of jobs that are stored. */
import type { Where } from '../backends/open.ts';
import { openRun } from '../controller/jobs/jobs.ts';
import { codeOf } from '../errors.ts';
import { type JobStatus, jobStatuses, noJobsIfMissing, runStatuses } from '../operations/jobs.ts';
import { findHistory } from '../operations/lookup.ts';
import type { HistoryRow } from '../report/inspect/history.ts';
import { compareJobs, type PriceComparison } from '../report/products/compare.ts';
import type { RunStatus } from '../report/status/run-status.ts';
import { type Results, resultsOf } from './results.ts';
import { shareBackend } from './shared-backend.ts';
import * as deletion from '../operations/delete.ts';

export interface OpenOptions extends Where {
  /** The default is the latest. */
  run?: number;
}

/** Reads and controls a job's run, whichever process drives it. It starts nothing and waits for nothing. */
export async function open(job: string, options: OpenOptions = {}): Promise<Results> {
  const shared = shareBackend(options);
  return resultsOf(shared, await shared.use((backend) => openRun(backend, job, options.run)), AbortSignal.abort());
}

/** Each job with its latest run: the lines of `gossamer jobs --json`. */
export const jobs = (where: Where = {}): Promise<JobStatus[]> =>
  shareBackend(where).use(jobStatuses).catch(noJobsIfMissing);

/** A job's runs, oldest first: the lines of `gossamer runs --json`. */
export const runs = (job: string, where: Where = {}): Promise<RunStatus[]> =>
  shareBackend(where).use((backend) => runStatuses(backend, job));

/** Deletes a job with all that it has stored. */
export const deleteJob = (job: string, where: Where = {}): Promise<void> =>
  shareBackend(where).use((backend) => deletion.deleteJob(backend, job));

/** Deletes one of a job's earlier runs. */
export const deleteRun = (job: string, run: number, where: Where = {}): Promise<void> =>
  shareBackend(where).use((backend) => deletion.deleteRun(backend, job, run));

/** Each product's offers across the shops of one job or several. */
export const compare = (names: string | string[], where: Where = {}): Promise<PriceComparison> =>
  shareBackend(where).use(async (backend) =>
    compareJobs(backend, await Promise.all([names].flat().map((name) => openRun(backend, name)))),
  );

/** What each run made of a page's records, or of the product with a GTIN, SKU or MPN. It is empty if there is none. */
export const history = (job: string, urlOrIdentifier: string, where: Where = {}): Promise<HistoryRow[]> =>
  shareBackend(where).use(async (backend) =>
    findHistory(backend, await openRun(backend, job), urlOrIdentifier).catch((error: unknown) =>
      codeOf(error) === 'NOT_FOUND' ? [] : Promise.reject(error),
    ),
  );
