/** Makes a job of a checkpoint, under a new id. Its name is listed last, so a restore that is killed shows nowhere. */
import { raiseFormat } from '../../backends/format.ts';
import { jobFolder, keys } from '../../backends/layout.ts';
import type { Backend } from '../../backends/ports.ts';
import { renamedItem } from '../../backends/stored-names.ts';
import { update } from '../../backends/table.ts';
import type { Header, CheckpointPart } from '../../checkpoint/parts.ts';
import { type Checkpoint, readParts, RUNS, SETTINGS } from '../../checkpoint/read.ts';
import { GossamerError } from '../../errors.ts';
import { activeTime, readRun, type Run } from '../../run/run.ts';
import type { Settings } from '../../seeds/settings.ts';
import { findJob, type JobEntry } from './jobs.ts';
import { newJobId } from './save.ts';
import { purge, purgeUnlisted, unlistedKey } from './purge.ts';
import { reopened } from '../lifecycle/transitions.ts';

const taken = (name: string): GossamerError =>
  new GossamerError(
    'WRONG_STATE',
    `There is already a job named ${name}. Restore under another name with --name, or delete that job first.`,
  );

const paused = (run: Run, takenAt: number): Run => ({
  ...reopened(run),
  activeMs: activeTime(run, takenAt),
  activeSince: undefined,
  faults: undefined,
  losses: undefined,
});

interface Home extends JobEntry {
  /** A stack's default cap on a run's cost, which a job from a laptop may lack. */
  maxCost?: number;
}

/** Only runs and settings know their job's id or name. */
function adopted(partition: string, value: unknown, { id, name, maxCost }: Home, { runs, takenAt }: Header): unknown {
  if (partition === SETTINGS) {
    const { job, formerSeeds, ...settings } = value as Settings;
    return { ...settings, job: { ...job, name, limits: { ...job.limits, cost: job.limits.cost ?? maxCost } } };
  }
  if (partition !== RUNS) return value;
  const run = { ...(value as Run), job: id, name, sessions: [] };
  return run.run === runs.at(-1) ? paused(run, takenAt) : run;
}

async function copyIn({ store, blobs }: Backend, checkpoint: Checkpoint, entry: Home): Promise<void> {
  const parts = readParts(checkpoint);
  let part: CheckpointPart | undefined;
  const advance = async (): Promise<CheckpointPart | undefined> =>
    (part = (await parts.next()).value as CheckpointPart | undefined);
  async function* bytesOfFile(): AsyncGenerator<Buffer> {
    for (let next = await advance(); next?.is === 'bytes'; next = await advance()) yield next.bytes;
  }
  try {
    for (part = await advance(); part;) {
      if (part.is === 'file') {
        await blobs.put(jobFolder(entry.id) + part.name, bytesOfFile());
        continue;
      }
      if (part.is === 'items') {
        const { partition, rows } = part;
        await store.write(
          rows.map((row) => ({
            ...row,
            partition: `${entry.id}/${partition}`,
            value: adopted(partition, renamedItem(`/${partition}`, row.value), entry, checkpoint.header),
          })),
        );
      }
      await advance();
    }
  } finally {
    await parts.return(undefined);
  }
}

/** Returns the job's latest run, which is PAUSED. */
export async function restoreCheckpoint(
  backend: Backend,
  checkpoint: Checkpoint,
  name = checkpoint.header.name,
): Promise<Run> {
  const { store, clock } = backend;
  if (await findJob(backend, name)) throw taken(name);
  await raiseFormat(store, checkpoint.header.format);
  await purgeUnlisted(backend, name);

  const entry = { id: newJobId(backend, name), name, createdAt: clock.now() };
  const [note] = await store.write([{ ...unlistedKey(entry), value: entry }]);
  try {
    await copyIn(backend, checkpoint, { ...entry, maxCost: backend.maxCost });
    const [isOurs] = await store.write([{ ...unlistedKey(entry), value: undefined, expect: note }]);
    if (!isOurs) throw new GossamerError('BUSY', `Another command restored or deleted ${name} meanwhile.`);
  } catch (error) {
    // The first fault is the one to report. The next restore or delete of this name removes what stays.
    await purge(backend, entry).catch(() => undefined);
    throw error;
  }
  if ((await update<JobEntry>(store, keys.job(name), (old) => (old ? undefined : entry)))?.id !== entry.id) {
    await purge(backend, entry);
    throw taken(name);
  }
  const ref = { job: entry.id, run: checkpoint.header.runs.at(-1)! };
  const run = await readRun(backend, ref);
  await backend.workflow.start(ref, run.attempt);
  return run;
}
