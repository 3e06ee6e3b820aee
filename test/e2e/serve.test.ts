import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { runOf } from '../../lib/controller/jobs/jobs.ts';
import { BRISK, scratch, useCli } from '../support/cli.ts';
import { startSite, startWeb, until } from '../support/sites.ts';

/** Starts `serve`, and returns once its page does. */
async function serve(cli, ...args) {
  const serving = cli.start('serve', ...args, '--port', '0', '--json');
  const [line] = await once(serving.child.stdout, 'data');
  const { url, token } = JSON.parse(line);
  const { origin } = new URL(url);
  expect((await fetch(origin)).status).toBe(401);
  expect((await fetch(origin, { headers: { authorization: `Bearer ${token}` } })).status).toBe(200);
  return { end: (signal = 'SIGINT') => serving.child.kill(signal) && serving };
}

describe('serve on local', () => {
  const cli = useCli('local');

  test('goes on with a run after Ctrl-C and after a kill, and takes the inbox', async () => {
    const { seeds, urls, fetched } = await startWeb(1, 40);
    const path = scratch({ 'shop.json': { seeds, schedule: 'daily', politeness: { delay: 50 } } });
    const first = await serve(cli, path());
    await until(() => fetched().length >= 3);
    expect((await first.end()).code).toBe(0);
    expect(await cli.status('shop')).toMatchObject({ state: 'PAUSED', counts: { succeeded: fetched().length } });

    const before = fetched().length;
    const second = await serve(cli, path());
    await until(() => fetched().length > before);
    await second.end('SIGKILL');

    const third = await serve(cli, path());
    await until(async () => (await runOf(cli.end.backend, 'shop')).state === 'FINISHED');
    expect(await cli.status('shop')).toMatchObject({ run: 1, counts: { succeeded: urls.length } });
    writeFileSync(cli.end.backend.blobs.locate('inbox/shop/more.txt'), `${seeds[0]}/more\n`);
    await until(async () => (await cli.rows('seeds', 'list', 'shop')).length === 2);
    expect((await third.end()).stderr).toMatch(/Imported .*more\.txt into shop: 1 new seed/);
  });
});

describe('serve on aws', () => {
  const jobs = mkdtempSync(join(tmpdir(), 'gossamer-jobs-'));
  afterAll(() => rmSync(jobs, { recursive: true }));
  const job = {
    seeds: ['none.txt'],
    schedule: 'hourly',
    runWhileEmpty: true,
    scope: { allowPrivate: true },
    politeness: { delay: 0 },
  };
  writeFileSync(join(jobs, 'shop.json'), JSON.stringify(job));
  writeFileSync(join(jobs, 'none.txt'), '');
  const cli = useCli('aws', { pace: BRISK, jobs });

  test('only shows the page, while the stack starts nothing for a firing that comes during a run', async () => {
    const { stack, backend } = cli.end;
    const site = await startSite({ '/': 'home' });
    const serving = await serve(cli);
    await cli.ok('seeds', 'add', 'shop', site.url);
    const hour = (n) => new Date(Date.UTC(2030, 0, 1, n));
    await Promise.all([stack.fireSchedule('shop', hour(1)), stack.fireSchedule('shop', hour(1))]);
    await until(async () => (await runOf(backend, 'shop')).state === 'EMPTY');
    await stack.fireSchedule('shop', hour(2));
    await cli.ok('stop', 'shop', '--wait');
    await stack.fireSchedule('shop', hour(2));
    expect([(await runOf(backend, 'shop')).run, site.paths()]).toEqual([1, ['/']]);
    expect((await serving.end()).code).toBe(0);
  });
});
