/** Deleting a job, or one of its runs. What its sinks have written stays. */
import { rm } from 'node:fs/promises';
import { jobCache, jobFolder, keys, runCache } from '../backends/layout.ts';
import type { Backend } from '../backends/ports.ts';
import { REMOVE, update } from '../backends/table.ts';
import { findJob, type JobEntry, jobNamed, runOf } from '../controller/jobs/jobs.ts';
import { removalOf, removeRuns } from '../controller/jobs/prune.ts';
import { emptyFolder, purgeUnlisted, removeTables, unlistedJobs, unlistedKey } from '../controller/jobs/purge.ts';
import { GossamerError, isDiskFull } from '../errors.ts';
import { allRuns } from '../reader/runs.ts';
import { reportFolder } from '../report/files/manifest.ts';
import { isJobLocked, lockJob } from '../run/job-lock.ts';
import { latestRun } from '../run/run.ts';

async function refuseIfDriven(backend: Backend, { id, name }: JobEntry): Promise<void> {
  const run = await latestRun(backend, id);
  if (!run || run.state === 'FINISHED' || !isJobLocked(backend, name)) return;
  throw new GossamerError(
    'BUSY',
    `Run ${run.run} of ${name} is ${run.state}. End it first with "gossamer stop ${name} --wait".`,
  );
}

/** Deleting writes to the store before it frees anything. Where the disk is too full for that, some files go first. */
async function makingRoom(backend: Backend, folders: string[], remove: () => Promise<unknown>): Promise<void> {
  try {
    await remove();
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    const [first, ...rest] = folders;
    if (first) return emptyFolder(backend.blobs, first).then(() => makingRoom(backend, rest, remove));
    const message =
      'The disk is too full even to delete, and only a part is gone. Free 1 MB and run the command again.';
    throw new GossamerError('DISK_FULL', message, { cause: error });
  }
  await backend.compact?.();
}

export async function deleteJob(backend: Backend, name: string): Promise<void> {
  const { store, blobs } = backend;
  const entry = await findJob(backend, name);
  if (!entry) {
    const left = (await unlistedJobs(backend, name)).map(({ value }) => jobFolder(value.id));
    if (left.length === 0) await jobNamed(backend, name);
    return makingRoom(backend, left, () => purgeUnlisted(backend, name));
  }
  await refuseIfDriven(backend, entry);
  const release = lockJob(backend, name);
  await rm(jobCache(backend, entry.id), { recursive: true, force: true });
  // Reports can be made again, so a job that has lost only those is still whole.
  await makingRoom(backend, [`${jobFolder(entry.id)}reports/`, jobFolder(entry.id)], async () => {
    await removeTables(blobs, name);
    await store.write([{ ...unlistedKey(entry), value: entry }]);
    await update<JobEntry>(store, keys.job(name), (listed) => (listed?.id === entry.id ? REMOVE : undefined));
    await purgeUnlisted(backend, name);
  }).finally(release);
}

export async function deleteRun(backend: Backend, name: string, number: number): Promise<void> {
  const runs = await allRuns(backend, (await jobNamed(backend, name)).id);
  const target = runs.find(({ run }) => run === number) ?? (await runOf(backend, name, number));
  const latest = runs.at(-1)!;
  if (latest.run === number) {
    throw new GossamerError(
      'WRONG_STATE',
      `Run ${number} is the latest of ${name}, and the next starts from it. Delete the whole job, or this run once there is a later one.`,
    );
  }
  if (latest.state !== 'FINISHED') {
    throw new GossamerError(
      'BUSY',
      `Run ${latest.run} of ${name} is ${latest.state}, and reads the runs before it. Let it finish, or end it with "gossamer stop ${name} --wait".`,
    );
  }
  const release = lockJob(backend, name);
  const removal = removalOf(runs, ({ run }) => run === number);
  await rm(runCache(backend, target), { recursive: true, force: true });
  await makingRoom(backend, [reportFolder(target)], () => removeRuns(backend, removal, () => false)).finally(release);
}
