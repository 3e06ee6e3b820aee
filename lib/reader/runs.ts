import { partitions } from '../backends/layout.ts';
import type { Backend } from '../backends/ports.ts';
import { scan } from '../backends/table.ts';
import { collect } from '../collections.ts';
import { isBeingDeleted, type Run } from '../run/run.ts';

/** Oldest first, with those that are being deleted. */
export const allRuns = async ({ store }: Backend, job: string): Promise<Run[]> =>
  (await collect(scan<Run>(store, { partition: partitions.runs(job) }))).map(({ value }) => value);

/** Those that can be read. */
export const runsOf = async (backend: Backend, job: string): Promise<Run[]> =>
  (await allRuns(backend, job)).filter((run) => !isBeingDeleted(run));
