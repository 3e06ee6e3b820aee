import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { statfsSync, statSync, writeFileSync } from 'node:fs';
import Database from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { gossamer, scratch } from '../support/cli.ts';
import { links, startSite } from '../support/sites.ts';

const UNSHARE = ['--user', '--map-root-user', '--mount'];
const canMount = spawnSync('unshare', [...UNSHARE, 'mount', '-t', 'tmpfs', 'none', '/tmp']).status === 0;
if (!canMount) console.warn('The full-disk tests are skipped: they mount a small disk, which takes user namespaces.');

/** A disk of 8 MB, which lasts as long as the process whose namespace it is mounted in. */
async function smallDisk() {
  const folder = scratch()();
  const script = 'mount -t tmpfs -o size=8m none "$0" && echo && exec cat';
  const holder = spawn('unshare', [...UNSHARE, 'sh', '-c', script, folder]);
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, 'data');
  const seen = `/proc/${holder.pid}/root${folder}`;
  const free = () => statfsSync(seen).bavail * statfsSync(seen).bsize;
  const enter = ['--target', holder.pid, '--user', '--mount', '--preserve-credentials'].map(String);
  return {
    free,
    fill: (left = 0) => writeFileSync(`${seen}/filler`, Buffer.alloc(free() - left), { flag: 'a' }),
    makeRoom: () => writeFileSync(`${seen}/filler`, ''),
    copy: (source) => execFileSync('cp', ['-r', source, `${seen}/data`]),
    databaseSize: () => statSync(`${seen}/data/gossamer.db`).size,
    run(...args) {
      const command = [process.execPath, process.env.GOSSAMER_CLI, ...args, '--data', `${folder}/data`];
      return execFileSync('nsenter', [...enter, ...command], { encoding: 'utf8', stdio: 'pipe' });
    },
  };
}

test.skipIf(!canMount)('on a disk with no byte free, reading works and deleting gives the space back', async () => {
  const paths = Array.from({ length: 400 }, (_, index) => `/${index}-${'x'.repeat(300)}`);
  const site = await startSite({ '/': links(...paths), '*': () => randomBytes(1000).toString('hex') });
  const data = scratch()('data');
  for (const [name, seed] of [
    ['big', ''],
    ['small', 'small/'],
    ['small', 'small/'],
  ])
    await gossamer(['crawl', site.url + seed, '--name', name, '--delay', 0, '--data', data], { cold: true });

  for (const autoVacuum of ['INCREMENTAL', 'NONE']) {
    const database = new Database(`${data}/gossamer.db`);
    if (autoVacuum === 'NONE') database.exec('PRAGMA auto_vacuum = NONE; VACUUM');
    database.close();
    const disk = await smallDisk();
    disk.copy(data);
    const before = disk.databaseSize();
    disk.fill();
    expect(disk.run('export', 'big').trim().split('\n')).toHaveLength(401);
    disk.run('delete', 'small', '--run', '1');
    disk.fill();
    disk.run('delete', 'big');
    expect(disk.free()).toBeGreaterThan(400_000 + before / 2);
    expect(disk.databaseSize()).toBeLessThan(before / 4);
    expect(JSON.parse(disk.run('runs', 'small', '--json'))).toMatchObject({ run: 2, counts: { succeeded: 1 } });
  }
});

test.skipIf(!canMount)('search says that the disk is full, and works once there is room', async () => {
  const paths = Array.from({ length: 60 }, (_, index) => `/${index}`);
  const words = () => `<p>otter ${randomBytes(4000).toString('hex').replace(/.{8}/g, '$& ')}`;
  const site = await startSite({ '/': links(...paths), '*': words });
  const data = scratch()('data');
  await gossamer(['crawl', site.url, '--name', 'words', '--delay', 0, '--data', data], { cold: true });
  const disk = await smallDisk();
  disk.copy(data);
  for (const left of [0, 300_000]) {
    disk.makeRoom();
    disk.fill(left);
    expect(() => disk.run('search', 'words', 'otter')).toThrow(/The disk that holds .* is full/);
  }
  disk.makeRoom();
  expect(disk.run('search', 'words', 'otter')).toContain(site.url);
});
