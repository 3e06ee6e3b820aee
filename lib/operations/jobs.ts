/** The jobs of a back end and their runs. */
import type { Backend } from '../backends/ports.ts';
import { jobNamed, jobsWithLatestRuns } from '../controller/jobs/jobs.ts';
import { codeOf } from '../errors.ts';
import { runsOf } from '../reader/runs.ts';
import { readRunStatus, type RunStatus } from '../report/status/run-status.ts';
import { recoverIfUnlocked } from '../run/job-lock.ts';
import type { Run } from '../run/run.ts';

/** A job's latest run, if it has one. */
export type JobStatus = RunStatus | { job: string; run: null; state: null };

const statusOf = async (backend: Backend, run: Run): Promise<RunStatus> =>
  readRunStatus(backend, await recoverIfUnlocked(backend, run));

export const jobStatuses = async (backend: Backend): Promise<JobStatus[]> =>
  Promise.all(
    (await jobsWithLatestRuns(backend)).map(async ({ name, latest }) =>
      latest ? statusOf(backend, latest) : { job: name, run: null, state: null },
    ),
  );

/** A data folder that has not been made yet has no jobs. */
export const noJobsIfMissing = (error: unknown): JobStatus[] | Promise<never> =>
  codeOf(error) === 'NOT_FOUND' ? [] : Promise.reject(error);

/** Oldest first. */
export const runStatuses = async (backend: Backend, name: string): Promise<RunStatus[]> =>
  Promise.all((await runsOf(backend, (await jobNamed(backend, name)).id)).map((run) => statusOf(backend, run)));
