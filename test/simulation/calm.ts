/** A cloud in which nothing goes wrong, for one job. `fetch(clock, request)` is its web. */
import { expect } from 'vitest';
import { saveJob } from '../../lib/controller/jobs/save.ts';
import { startRun } from '../../lib/controller/lifecycle/start.ts';
import { parseJob } from '../../lib/job/file.ts';
// The engine loads these on first use, which would take real time while the virtual clock ran on.
import '../../lib/pipeline/list-end.ts';
import '../../lib/pipeline/links/sitemap.ts';
import { createCloud } from './cloud.ts';
import { createBucket, createTable } from './memory.ts';
import { createStorm } from './storm.ts';

export function createCalmCloud({ time, dice, pace, capacity, fetch }) {
  let run;
  const cloud = createCloud({
    time,
    dice,
    table: createTable((partition, _, item) => partition.endsWith('/runs') && item && (run = JSON.parse(item.value))),
    bucket: createBucket(),
    weather: createStorm(time, dice, {}, pace.lease),
    pace,
    capacity,
    createClient: ({ clock }) => ({ fetch: (request) => fetch(clock, request), close: async () => undefined }),
    fail: (error) => expect.fail(error.stack),
  });

  /** Starts the job's next run, and returns it as it stands once it has finished or the clock is past `end`. */
  async function runJob(name, job, end = Infinity) {
    const before = run?.run;
    const definition = parseJob(job, { name, folder: '.' });
    void cloud.spawn('operator', async (backend) => startRun(backend, await saveJob(backend, definition)));
    await time.runUntil(() => (run?.run !== before && run.state === 'FINISHED') || time.now() > end);
    return run;
  }
  return { cloud, runJob };
}
