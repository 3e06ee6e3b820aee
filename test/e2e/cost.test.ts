import { describe, expect, test } from 'vitest';
import { costOf } from '../../lib/backends/prices.ts';
import { listJobs, runOf } from '../../lib/controller/jobs/jobs.ts';
import { readSettings } from '../../lib/seeds/settings.ts';
import { gossamer, scratch, useCli } from '../support/cli.ts';
import { links, startSite, startWeb, until } from '../support/sites.ts';

describe('estimate', () => {
  const estimate = (job, ...args) => gossamer(['estimate', scratch({ 'job.yaml': job })('job.yaml'), ...args]);
  const SEED = 'seeds: [https://shop.example/]\n';

  test('it follows the rest, the limits and the number of hosts', async () => {
    const figures = async (job, hosts) =>
      JSON.parse((await estimate(SEED + job, '--pages', 100_000, '--hosts', hosts, '--json')).stdout);
    const [one, many, slow] = await Promise.all([
      figures('', 1),
      figures('', 50),
      figures('politeness: { delay: 4000 }\nlimits: { pages: 1000 }', 1),
    ]);
    expect(one.seconds / 100_000).toBeCloseTo(1, 1);
    expect([slow.pages, Math.round(slow.seconds / 1000)]).toEqual([1000, 4]);
    expect(many.cost).toBeLessThan(one.cost);
    expect(one.breakdown[0].item).toBe('Lambda GB-seconds');
    expect(one.breakdown.reduce((sum, { cost }) => sum + cost, 0)).toBeCloseTo(one.cost, 9);
  });

  test('it warns of a cap that would end the run, and refuses figures that cannot be', async () => {
    expect((await estimate(SEED, '--pages', 1e9, '--hosts', 1e6)).stderr).toMatch(/default cap of \$10\.00/);
    expect(await estimate(SEED, '--pages', 5, '--hosts', 9)).toMatchObject({ code: 2, stdout: '' });
    expect((await estimate(SEED, '--pages', 5, '--page-size', 900_000)).stderr).toMatch(/no page over 20.0 MB/);
    expect((await estimate(SEED, '--pages', 5, '--fetch-time', 600_000)).stderr).toMatch(/waits 30s/);
    expect((await estimate(SEED, '--pages', 5, '--rendered', 50)).stderr).toMatch(/renders no page/);
  });
});

describe('local', () => {
  const cli = useCli('local');

  test('a cost limit ends nothing, and the crawl says so', async () => {
    const site = await startSite({ '/': links('/a'), '/a': 'A' });
    const { stdout, stderr } = await cli.startCrawl('free', site.url, '--max-cost', '0.00001', '--json');
    expect(JSON.parse(stdout)).toMatchObject({ exit: 'FINISHED', cost: 0, counts: { succeeded: 2 } });
    expect(stderr).toContain('Nothing is billed');
  });

  test('smoke needs a stack', async () => {
    expect(await cli.start('smoke', 'http://127.0.0.1:1/')).toMatchObject({ code: 2, stdout: '' });
  });
});

describe('aws', () => {
  // Commits and ticks are as far apart as on AWS, since a cap must hold between them.
  const cli = useCli('aws', { pace: { lease: 12_000, poll: 250 } });
  const { end } = cli;
  const settled = async (name) => {
    await until(() => end.stack.isIdle() && end.stack.executions.every(({ status }) => status !== 'RUNNING'));
    return runOf(end.backend, name);
  };

  test("a run's meter shows what the emulators saw, and its job has the stack's cap", async () => {
    const web = await startWeb(6, 15);
    end.stack.takeBill();
    await cli.crawl('metered', ...web.seeds);
    const run = await settled('metered');
    const [{ usage }, seen] = [run.totals, end.stack.takeBill()];
    const { transitions, blobPuts, blobGets } = seen;
    expect(usage).toMatchObject({ transitions, blobPuts, blobGets });
    for (const unit of ['writeUnits', 'readUnits']) expect(usage[unit] / seen[unit], unit).toBeCloseTo(1, 1);
    expect(costOf(usage) / costOf(seen)).toBeCloseTo(1, 1);
    expect((await readSettings(end.backend, run.job)).job.limits.cost).toBe(10);
  });

  test('a crawl does not read back the URLs that it has just written', async () => {
    const site = await startSite({ '/': links(...Array.from({ length: 120 }, (_, n) => `/${n}`)), '*': 'Hello' });
    const from = end.stack.requests.length;
    const crawl = cli.startCrawl('frugal', site.url, '--delay', 400);
    await until(() => site.paths().length > 8);
    await cli.ok('stop', 'frugal', '--wait');
    await crawl;
    const keysRead = end.stack.requests
      .slice(from)
      .filter(({ caller, operation }) => caller.includes('Fetcher') && operation === 'BatchGetItem')
      .flatMap(({ input }) => Object.values(input.RequestItems)[0].Keys)
      .filter(({ p }) => p.S.includes('/urls/'));
    expect(keysRead.length).toBeLessThan(60);
  });

  test('a trap ends within 5% of the cap', async () => {
    const cap = 0.005;
    const trap = await startSite({ '*': ({ path }) => links(...[1, 2, 3].map((n) => `/${+path.slice(1) * 3 + n}`)) });
    end.stack.takeBill();
    expect((await cli.crawl('trap', `${trap.url}0`, '--max-cost', cap)).exit).toBe('FINISHED_COST_LIMIT');
    const { totals } = await settled('trap');
    for (const usage of [totals.usage, end.stack.takeBill()]) {
      expect(costOf(usage)).toBeGreaterThan(0.95 * cap);
      // How long the emulators take over the last commit depends on the machine. The simulation counts time too.
      expect(costOf({ ...usage, gbSeconds: 0 })).toBeLessThan(1.05 * cap);
    }
  });

  test('one polite host gets the light fetcher, and the full one if that dies', async () => {
    const site = await startSite({ '/': ({ nth }) => (nth === 1 ? void end.stack.killFetchers() : 'Hello') });
    const from = end.stack.requests.length;
    expect(await cli.crawl('polite', site.url, '--delay', 500)).toMatchObject({ counts: { succeeded: 1 } });
    const served = end.stack.requests.slice(from).filter(({ operation }) => operation === 'DeleteMessageBatch');
    const isLight = served.map(({ input }) => input.QueueUrl.includes('Light'));
    expect([isLight[0], isLight.at(-1)]).toEqual([true, false]);
  });

  test('smoke reports each step and leaves nothing behind, also when the site is down', async () => {
    const site = await startSite({ '/': links('/a'), '/a': 'A' });
    const steps = await cli.rows('smoke', site.url, '--allow-private', '--contact', 'me@example.com');
    expect(steps.map(({ step, ok }) => ok && step).join()).toBe('start,fetch,pause,resume,stop,export,get,clean up');
    expect(site.paths()).toEqual(['/', '/a']);

    site.routes['/'] = ({ response }) => void response.destroy();
    const { code, stdout } = await cli.start('smoke', site.url, '--allow-private');
    expect([code, stdout]).toEqual([1, expect.stringMatching(/FAILED +fetch[^]*ok +clean up/)]);
    expect((await listJobs(end.backend)).filter(({ name }) => name.startsWith('smoke'))).toEqual([]);
  });
});
