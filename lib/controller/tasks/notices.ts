/** Tells the sinks that ask for it when a run fails, a site blocks it or a layout changes. */
import { partitions } from '../../backends/layout.ts';
import type { Backend } from '../../backends/ports.ts';
import type { Job } from '../../job/schema.ts';
import type { Notice } from '../../pipeline/plugins/define.ts';
import { isFailure } from '../../run/failure.ts';
import type { Run } from '../../run/run.ts';
import { readSettings } from '../../seeds/settings.ts';
import { deliverRemaining } from './deliver.ts';
import type { FinishTask } from './task.ts';

const wantsNotices = ({ sinks }: Job): boolean =>
  sinks.some(({ when = [] }) =>
    when.some(({ event }) => event === 'failed' || event === 'blocked' || event === 'layout'),
  );

/** `notices` are those of the run's hosts. */
export async function queueRunNotices(backend: Backend, run: Run, job: Job, notices: Notice[]): Promise<void> {
  if (!wantsNotices(job)) return;
  const hasFailed = run.exit === 'FINISHED' && isFailure(run);
  const own: Notice[] = hasFailed ? [{ event: 'failed', text: 'The run failed: no seed could be fetched.' }] : [];
  await (await import('../../delivery/notices.ts')).queueNotices(backend, run, job, [...own, ...notices]);
}

/** Notices come of the reports, which are written after the run's changes have been sent. */
export const deliverNotices: FinishTask = async (context) => {
  const { backend, run, settings } = context;
  if (!wantsNotices(settings.job)) return true;
  const unsorted = await backend.store.query({ partition: partitions.outbox(run.job), to: '~', limit: 1 });
  return unsorted.length === 0 || deliverRemaining(context);
};

/** For a run that faults have paused or ended, whose finishing tasks are not done. The same fault may stop this too. */
export async function sendHaltNotice(backend: Backend, run: Run, deadline: number): Promise<void> {
  const settings = await readSettings(backend, run.job);
  if (!wantsNotices(settings.job)) return;
  const text = `The run ${run.state === 'FINISHED' ? 'failed' : 'has failed and is paused'}. ${run.reason}`;
  const { queueNotices } = await import('../../delivery/notices.ts');
  await queueNotices(backend, run, settings.job, [{ event: 'failed', text }], true);
  await deliverNotices({ backend, run, settings, mustStop: () => backend.clock.now() >= deadline });
}
