/**
 * Removing all that a job has stored. A job that is being deleted or restored is under no name, so that nothing can
 * run half of it. It is noted as unlisted instead, so that what a killed command leaves can be found again.
 */
import { jobPartitions, pagesOfAll, runPartitions } from '../../backends/job-partitions.ts';
import { jobFolder, partitions } from '../../backends/layout.ts';
import type { Backend, Blobs, Item, Key, RunRef, Store } from '../../backends/ports.ts';
import { scan } from '../../backends/table.ts';
import { batches, collect } from '../../collections.ts';
import { findJob, type JobEntry } from './jobs.ts';

const UNLISTED = 'unlisted';

export const unlistedKey = ({ id, name }: JobEntry): Key => ({ partition: UNLISTED, sort: `${name} ${id}` });

/** Returns whether it got to the end. */
export async function emptyPartitions(store: Store, all: string[], mustStop = (): boolean => false): Promise<boolean> {
  for await (const items of pagesOfAll(store, all)) {
    await store.write(items.map(({ partition, sort }) => ({ partition, sort, value: undefined })));
    if (mustStop()) return false;
  }
  return true;
}

export async function emptyFolder(blobs: Blobs, folder: string, isUnwanted = (_name: string) => true): Promise<void> {
  for await (const batch of batches(blobs.list(folder), 1000))
    await blobs.delete(batch.map(({ name }) => name).filter(isUnwanted));
}

/** Removes a job's part of the tables for Athena, or that of one of its runs. */
export async function removeTables(blobs: Blobs, name: string, run?: number): Promise<void> {
  const { partitionFolder, tableFolders, TABLES } = await import('../../exports/tables.ts');
  const folders = run === undefined ? tableFolders(name) : TABLES.map((table) => partitionFolder(table, name, run));
  for (const folder of folders) await emptyFolder(blobs, folder);
}

export const itemsOfRun = (ref: RunRef): string[] => [...runPartitions(ref), partitions.sessions(ref)];

/** The files go first, since deleting items takes disk space for a while. The runs' records go last, since they say which partitions there are. */
export async function purge({ store, blobs }: Backend, entry: JobEntry): Promise<void> {
  const job = entry.id;
  const runs = await collect(scan(store, { partition: partitions.runs(job) }));
  const ofRuns = runs.flatMap(({ sort }) => itemsOfRun({ job, run: Number(sort) }));
  await emptyFolder(blobs, jobFolder(job));
  await emptyPartitions(store, [...jobPartitions(job), partitions.workflow(job), ...ofRuns]);
  await emptyPartitions(store, [partitions.runs(job)]);
  await store.write([{ ...unlistedKey(entry), value: undefined }]);
}

export const unlistedJobs = ({ store }: Backend, name: string): Promise<Item<JobEntry>[]> =>
  collect(scan<JobEntry>(store, { partition: UNLISTED, from: `${name} `, to: `${name} ~` }));

export async function purgeUnlisted(backend: Backend, name: string): Promise<void> {
  for (const { value: entry, tag } of await unlistedJobs(backend, name)) {
    // Writing the note again tells a restore that is still at work to give up.
    const [taken] = await backend.store.write([{ ...unlistedKey(entry), value: entry, expect: tag }]);
    if (taken && (await findJob(backend, name))?.id !== entry.id) await purge(backend, entry);
  }
}
