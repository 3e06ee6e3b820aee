/** Sending a job's sinks what they missed, or a test message, from this process. */
import { type Backend, runsInProcess } from '../backends/ports.ts';
import { jobNamed } from '../controller/jobs/jobs.ts';
import { deliverRound } from '../delivery/delivery.ts';
import { discardQueues } from '../delivery/outbox.ts';
import { sendTestMessages, type SinkTest } from '../delivery/test-message.ts';
import { GossamerError } from '../errors.ts';
import { lockJob } from '../run/job-lock.ts';
import type { Run } from '../run/run.ts';
import { sinkId } from '../seeds/former-sinks.ts';
import { modulesOf } from '../seeds/modules.ts';
import { readSettings } from '../seeds/settings.ts';

export interface Delivered {
  sink: string;
  records: number;
  changes: number;
  /** Why it is still behind. */
  error?: string;
}

export async function testStoredSinks(backend: Backend, name: string): Promise<SinkTest[]> {
  const { id } = await jobNamed(backend, name);
  const settings = await readSettings(backend, id);
  return sendTestMessages(settings.job, modulesOf(backend.blobs, id, settings));
}

/** Drops what is kept for sinks that have left the job, and returns how many sinks that was. */
export async function discardFormerQueues(backend: Backend, run: Run): Promise<number> {
  const { job, formerSinks } = await readSettings(backend, run.job);
  return discardQueues(backend.store, run.job, job.sinks.map(sinkId), formerSinks);
}

/** Sends all that is queued, with no limit but each sink's own timeout. */
export async function deliverQueued(backend: Backend, run: Run): Promise<Delivered[]> {
  // Two senders at once could bring a sink an older value after a newer one.
  if (!runsInProcess(backend) && run.state !== 'FINISHED' && run.state !== 'PAUSED')
    throw new GossamerError(
      'BUSY',
      `${run.name} is running, and delivers by itself. Wait for it to finish, or pause it.`,
    );
  const settings = await readSettings(backend, run.job);
  const release = lockJob(backend, run.name);
  const round = { backend, run, settings, backsOff: false, isOver: () => false, shouldAbandon: () => false };
  const all = await deliverRound(round).finally(release);
  return all.map(({ sink, records, changes, error }) => ({ sink, records, changes, error }));
}
