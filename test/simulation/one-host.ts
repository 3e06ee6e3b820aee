import { describeFailures } from '../../lib/report/status/diagnosis.ts';
import { createCalmCloud } from './calm.ts';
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
  const fetch = async (clock, { url }) => {
    await clock.sleep(20);
    const path = new URL(url).pathname;
    const fault = site.fault(path);
    site.requests.push({ path, at: time.now(), isFault: fault !== undefined });
    return fault ?? (path === '/robots.txt' ? responseOf(404) : responseOf(200, path === '/' ? index : 'text'));
  };
  const { cloud, runJob } = createCalmCloud({ time, dice, pace: PACE, capacity: 8, fetch });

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
    const began = time.now();
    const run = await runJob('shop', { seeds: ['http://shop.example/'], ...settings });
    const faults = site.requests.filter(({ isFault }) => isFault).length;
    const failures = await describeFailures(cloud.observer(), run);
    return { ...run.totals.counts, exit: run.exit, ms: time.now() - began, faults, failures };
  }
  return { site, cloud, goDown, crawl };
}
