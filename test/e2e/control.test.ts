import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { latestRun } from '../../lib/run/run.ts';
import { findJob } from '../../lib/controller/jobs/jobs.ts';
import { KINDS } from '../support/backends.ts';
import { BRISK, scratch, useCli } from '../support/cli.ts';
import { startWeb, until } from '../support/sites.ts';

describe.each(KINDS)('controlling a crawl on %s', (kind) => {
  const cli = useCli(kind, { pace: { ...BRISK, lease: 6000 } });
  const runOf = async (name) => {
    const entry = await findJob(cli.end.backend, name);
    return entry && latestRun(cli.end.backend, entry.id);
  };
  const reaches = (name, state) => until(async () => (await runOf(name))?.state === state);
  const exported = async (name) => (await cli.rows('export', name, '--format', 'pages')).map(({ url }) => url).sort();

  it('is silent and exact while paused or without workers, and stops when told', async () => {
    const web = await startWeb(4, 10_000, (body) => ({ body, wait: 60 }));
    const crawl = cli.startCrawl('pausing', ...web.seeds);
    await until(() => web.fetched().length > 10);
    await cli.ok('pause', 'pausing', '--wait');
    const atPause = web.fetched().length;
    expect(await cli.status('pausing')).toMatchObject({ state: 'PAUSED', counts: { succeeded: atPause } });
    await cli.ok('workers', 'pausing', 0);
    await cli.ok('resume', 'pausing');
    await sleep(1000);
    expect(web.fetched()).toHaveLength(atPause);

    expect((await cli.ok('workers', 'pausing', '+2')).stdout).toBe('2\n');
    await until(() => web.fetched().length > atPause + 10);
    expect((await cli.ok('workers', 'pausing', '-1')).stdout).toBe('1\n');
    await cli.ok('stop', 'pausing');
    expect((await crawl).code).toBe(0);
    const counts = { succeeded: web.fetched().length };
    expect(await cli.status('pausing')).toMatchObject({ state: 'FINISHED', exit: 'FINISHED_ABORTED', counts });
    expect(new Set(web.fetched()).size).toBe(counts.succeeded);
    if (kind === 'aws') {
      const states = () => cli.end.stack.events.filter(({ job }) => job === 'pausing').map(({ state }) => state);
      await until(() => states().includes('FINISHED'));
      expect(states()).toEqual(['PREPARING', 'RUNNING', 'PAUSING', 'PAUSED', 'RUNNING', 'STOPPING', 'FINISHED']);
    }
  });

  it('pauses on Ctrl-C, and goes on without fetching anything twice', async () => {
    let wait = 100;
    const web = await startWeb(2, 200, (body) => ({ body, wait }));
    const crawl = cli.startCrawl('interrupted', ...web.seeds);
    await until(() => web.fetched().length > 4);
    if (kind === 'local')
      expect(await cli.startCrawl('interrupted', ...web.seeds)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('already running'),
      });
    crawl.child.kill('SIGINT');
    expect(await crawl).toMatchObject({ code: 130, stderr: expect.stringContaining('gossamer crawl interrupted') });
    expect((await runOf('interrupted')).state).toBe('PAUSED');
    if (kind === 'local')
      expect((await cli.ok('resume', 'interrupted')).stderr).toContain('gossamer crawl interrupted');

    wait = 0;
    await cli.ok('crawl', 'interrupted');
    expect(web.fetched().sort()).toEqual(web.urls.sort());
  });

  it('pauses at the start and at the finish, and stays open while empty, if the job says so', async () => {
    const web = await startWeb(1, 3);
    const files = scratch({
      'ends.json': { seeds: web.seeds, pauseAtStart: true, pauseAtFinish: true },
      'open.json': { seeds: web.seeds, runWhileEmpty: true },
    });
    const crawl = cli.startCrawl('ends', files('ends.json'));
    await reaches('ends', 'PAUSED');
    expect([web.sites[0].hits, (await cli.status('ends')).counts.queued]).toEqual([[], 1]);
    await cli.ok('resume', 'ends');
    await until(async () => (await runOf('ends')).reason?.includes('pauseAtFinish'));
    expect(web.fetched()).toHaveLength(3);
    await cli.ok('resume', 'ends');
    expect((await crawl).code).toBe(0);

    const open = cli.startCrawl('open', files('open.json'));
    await reaches('open', 'EMPTY');
    await cli.ok('frontier', 'add', 'open', `${web.sites[0].url}77`);
    await until(() => web.sites[0].paths().includes('/77'));
    await cli.ok('stop', 'open');
    expect((await open).code).toBe(0);
  });

  it('pauses and says why when the controller meets a fault, and loses nothing', async () => {
    const web = await startWeb(1, 3);
    const crawl = cli.startCrawl(
      'faulty',
      scratch({ 'job.json': { seeds: web.seeds, pauseAtStart: true } })('job.json'),
    );
    await reaches('faulty', 'PAUSED');
    const { store } = cli.end.backend;
    const key = { partition: `${(await runOf('faulty')).job}/settings`, sort: 'current' };
    const [{ value }] = await store.get([key]);
    await store.write([{ ...key, value: { ...value, revision: 9, seeds: { ...value.seeds, name: '../no-name' } } }]);
    await cli.ok('resume', 'faulty');
    await until(async () => (await runOf('faulty')).reason?.includes('no-name'));
    await reaches('faulty', 'PAUSED');

    await store.write([{ ...key, value }]);
    await cli.ok('resume', 'faulty');
    expect((await crawl).code).toBe(0);
    expect(await exported('faulty')).toEqual(web.urls);
  });

  it('misses no page and counts each once, however often it is killed', async () => {
    const [pages, kills] = kind === 'local' ? [150, 6] : [25, 2];
    const web = await startWeb(20, pages, (body) => ({ body, wait: kind === 'local' ? 25 : 80 }));
    let crawl = cli.startCrawl('killed', ...web.seeds);
    for (let kill = 1; kill <= kills; kill++) {
      await until(() => new Set(web.fetched()).size >= (web.urls.length * kill) / (kills + 2));
      if (kind === 'aws') {
        expect(cli.end.stack.killFetchers()).toBeGreaterThan(0);
        cli.end.stack.killControllers();
      } else {
        crawl.child.kill('SIGKILL');
        expect((await crawl).code).toBeNull();
        crawl = cli.startCrawl('killed', ...web.seeds);
      }
    }
    expect((await crawl).code).toBe(0);
    expect(await exported('killed')).toEqual(web.urls.sort());
    const counts = { discovered: web.urls.length, succeeded: web.urls.length, queued: 0 };
    expect(await cli.status('killed')).toMatchObject({ run: 1, exit: 'FINISHED', counts });
  });
});
