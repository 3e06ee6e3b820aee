import { expect } from 'vitest';
import { saveJob } from '../../lib/controller/jobs/save.ts';
import { startRun } from '../../lib/controller/lifecycle/start.ts';
import { parseJob } from '../../lib/job/file.ts';
// The engine loads these on first use, which would take real time while the virtual clock ran on.
import '../../lib/pipeline/list-end.ts';
import '../../lib/pipeline/links/sitemap.ts';
import { describeFailures } from '../../lib/report/status/diagnosis.ts';
import { createCloud } from './cloud.ts';
import { createBucket, createTable } from './memory.ts';
import { createStorm } from './storm.ts';
import { createTime, seeded } from './time.ts';
import { responseOf } from './web.ts';

export const [SECOND, MINUTE] = [1000, 60_000];
const PACE = { lease: 45_000, poll: 2000, commit: MINUTE, tick: 5 * MINUTE };
export const PAGES = 60;

/** One host on the virtual clock. `site.fault(path)` gives what it answers in place of a page. */
export function createWorld(settings, pages = PAGES) {
  const index = Array.from({ length: pages - 1 }, (_, number) => `<a href="/${number + 1}">a</a>`).join('');
  const [dice, time] = [seeded(1), createTime()];
  const site = { requests: [], fault: () => undefined };
  let run;
  const fetch = async (clock, { url }) => {
    await clock.sleep(20);
    const path = new URL(url).pathname;
    const fault = site.fault(path);
    site.requests.push({ path, at: time.now(), isFault: fault !== undefined });
    return fault ?? (path === '/robots.txt' ? responseOf(404) : responseOf(200, path === '/' ? index : 'text'));
  };
  const cloud = createCloud({
    time,
    dice,
    table: createTable((partition, _, item) => partition.endsWith('/runs') && item && (run = JSON.parse(item.value))),
    bucket: createBucket(),
    weather: createStorm(time, dice, {}, PACE.lease),
    pace: PACE,
    capacity: 8,
    createClient: ({ clock }) => ({ fetch: (request) => fetch(clock, request), close: async () => undefined }),
    fail: (error) => expect.fail(error.stack),
  });

  /** From the `nth` request on, for `ms`. */
  function goDown({ nth, ms, answer, spares }) {
    let since;
    const first = site.requests.length + nth;
    site.fault = (path) => {
      if (site.requests.length >= first) since ??= time.now();
      return time.now() < since + ms && path !== spares ? answer : undefined;
    };
  }

  async function crawl() {
    const [began, before] = [time.now(), run?.run];
    const definition = parseJob({ seeds: ['http://shop.example/'], ...settings }, { name: 'shop', folder: '.' });
    void cloud.spawn('operator', async (backend) => startRun(backend, await saveJob(backend, definition)));
    await time.runUntil(() => run?.run !== before && run.state === 'FINISHED');
    const faults = site.requests.filter(({ isFault }) => isFault).length;
    const failures = await describeFailures(cloud.observer(), run);
    return { ...run.totals.counts, exit: run.exit, ms: time.now() - began, faults, failures };
  }
  return { site, cloud, goDown, crawl };
}
