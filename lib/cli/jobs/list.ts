import { jobStatuses, noJobsIfMissing } from '../../operations/jobs.ts';
import { type Flags, suggestion, withBackend } from '../command.ts';
import { printTable, say } from '../output.ts';
import { cellsOf, headsOf } from './run-rows.ts';

export async function run(flags: Flags): Promise<void> {
  const jobs = await withBackend(flags, jobStatuses).catch(noJobsIfMissing);
  if (jobs.length === 0) return say(`There are no jobs yet. Start one with: ${suggestion(flags, 'crawl', 'URL')}`);
  await printTable(flags, jobs, ['JOB', ...headsOf(flags)], (job) =>
    job.run === null ? [job.job, '', 'has not run'] : [job.job, ...cellsOf(flags, job)],
  );
}
