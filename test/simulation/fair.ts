/** A stack of the default size in fair weather, and a wide web whose pages take 200 ms to come and no time to process. */
import { capacityOf, DEFAULT_MEMORY, DEFAULT_PACE } from '../../lib/backends/aws/resources.ts';
import { reviseJob, saveJob } from '../../lib/controller/jobs/save.ts';
import { startRun } from '../../lib/controller/lifecycle/start.ts';
import { parseJob } from '../../lib/job/file.ts';
import { createCloud } from './cloud.ts';
import { createBucket, createTable } from './memory.ts';
import { createQuotas } from './quotas.ts';
import { createTime, seeded } from './time.ts';
import { responseOf } from './web.ts';

export const urlOf = (host, page) => `http://h${host}.example/${page}`;

/** `branches` are a page's links down its own site. One page in five also links to another host's front page. */
export function createFairWorld({ hosts, pagesEach, branches = 2, tableQuota = 40_000 }) {
  const [dice, time] = [seeded(1), createTime()];
  const world = { time, fetchedAt: [], run: undefined };

  function answer(url) {
    const [, host, page] = /h(\d+)\.example\/(\d*)/.exec(url);
    if (page === '') return responseOf(404);
    world.fetchedAt.push(time.now());
    const children = Array.from({ length: branches }, (_, branch) => branches * page + 1 + branch);
    const links = children.filter((next) => next < pagesEach).map((next) => urlOf(host, next));
    if (dice.chance(0.2)) links.push(urlOf(dice.between(0, hosts - 1), 0));
    return responseOf(200, links.map((link) => `<a href="${link}">a</a>`).join(''));
  }

  const table = createTable(
    (partition, _, item) => partition.endsWith('/runs') && (world.run = JSON.parse(item.value)),
  );
  const quotas = createQuotas(time, table, tableQuota);
  const cloud = createCloud({
    time,
    dice,
    table,
    bucket: createBucket(),
    weather: quotas,
    pace: DEFAULT_PACE,
    capacity: capacityOf(DEFAULT_MEMORY),
    concurrency: 1000,
    createClient: ({ clock }) => ({
      fetch: ({ url }) => clock.sleep(dice.between(150, 200)).then(() => answer(url)),
      close: async () => undefined,
    }),
    fail: (error) => console.error(error),
  });
  cloud.shrink = (name) => (name.endsWith('.warc.gz') ? Buffer.alloc(0) : undefined);

  /** Starts a new run from every host's front page, and returns once its seeds are loaded. */
  async function start(settings) {
    const definition = parseJob({ seeds: [urlOf(0, 0)], scope: 'any', ...settings }, { name: 'wide', folder: '.' });
    async function* seeds() {
      for (let host = 0; host < hosts; host++) yield { url: urlOf(host, 0) };
    }
    const last = world.run?.run;
    void cloud.spawn('operator', async (backend) => {
      const entry = await saveJob(backend, definition);
      await reviseJob(backend, entry.id, { seeds });
      await startRun(backend, entry, { fresh: true });
    });
    await time.runUntil(() => world.run?.run !== last && world.run.begun);
  }

  return Object.assign(world, { cloud, quotas, start });
}
