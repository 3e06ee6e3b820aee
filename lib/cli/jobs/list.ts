/** The lists of jobs and of runs. */
import { formatDuration, formatSize } from '../../job/units.ts';
import { jobStatuses, noJobsIfMissing, runStatuses } from '../../operations/jobs.ts';
import { type RunStatus, stateLabel } from '../../report/status/run-status.ts';
import { dollars, minuteOf } from '../../wording.ts';
import { type Flags, suggestion, withBackend } from '../command.ts';
import { printTable, say } from '../output.ts';

const headsOf = ({ stack }: Flags): string[] =>
  ['RUN', 'STATE', 'STARTED', 'TIME', 'PAGES', 'FAILED', 'WAITING', 'SIZE'].concat(stack ? 'COST' : []);

const cellsOf = ({ stack }: Flags, runStatus: RunStatus): (string | number)[] => [
  runStatus.run,
  stateLabel(runStatus),
  minuteOf(runStatus.startedAt),
  formatDuration(runStatus.seconds * 1000),
  runStatus.counts.succeeded,
  runStatus.counts.failed,
  runStatus.counts.queued + runStatus.counts.future,
  formatSize(runStatus.counts.bytes),
  ...(stack ? [dollars(runStatus.cost)] : []),
];

export async function jobs(flags: Flags): Promise<void> {
  const all = await withBackend(flags, jobStatuses).catch(noJobsIfMissing);
  if (all.length === 0) return say(`There are no jobs yet. Start one with: ${suggestion(flags, 'crawl', 'URL')}`);
  await printTable(flags, all, ['JOB', ...headsOf(flags)], (job) =>
    job.run === null ? [job.job, '', 'has not run'] : [job.job, ...cellsOf(flags, job)],
  );
}

export const runs = (flags: Flags, name: string): Promise<void> =>
  withBackend(flags, async (backend) => {
    const all = await runStatuses(backend, name);
    if (all.length === 0) return say(`${name} has not run yet. Start it with: ${suggestion(flags, 'crawl', name)}`);
    await printTable(flags, all, headsOf(flags), (runStatus) => cellsOf(flags, runStatus));
  });
