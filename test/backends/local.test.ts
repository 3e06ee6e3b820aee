import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import Database from 'libsql';
import { afterAll, expect, test } from 'vitest';
import { openLocal } from '../../lib/backends/local/index.ts';
import { openCatalog } from '../../lib/query/catalog/catalog.ts';
import { jobSchema } from '../../lib/job/schema.ts';
import { openTextIndex } from '../../lib/query/text/tables.ts';

const scratch = mkdtempSync(join(tmpdir(), 'gossamer-local-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** Runs code in a process of its own, with the back end open as `backend`. */
function inProcess(folder, code, limits = '') {
  const program = `import { openLocal } from '${new URL('../../lib/backends/local/index.ts', import.meta.url)}';
    const backend = await openLocal(${JSON.stringify(folder)}, { create: true }); ${code}`;
  const node = [process.execPath, '--import', 'tsx', '--input-type=module', '-e', program];
  return spawn('sh', ['-c', `${limits} exec "$@"`, 'sh', ...node], { stdio: ['ignore', 'pipe', 'inherit'] });
}

test('makes nothing where there is no crawl', async () => {
  const folder = join(scratch, 'absent');
  await expect(openLocal(folder)).rejects.toMatchObject({ code: 'NOT_FOUND' });
  expect(existsSync(folder)).toBe(false);
});

test('refuses a newer format, a damaged database and a file in place of the folder', async () => {
  const [newer, damaged] = ['newer', 'damaged'].map((name) => join(scratch, name));
  for (const folder of [newer, damaged]) mkdirSync(folder);
  new Database(join(newer, 'gossamer.db')).exec('PRAGMA user_version = 2');
  writeFileSync(join(damaged, 'gossamer.db'), 'not a database'.repeat(99));
  await expect(openLocal(newer)).rejects.toMatchObject({ code: 'NEWER_FORMAT' });
  await expect(openLocal(damaged)).rejects.toMatchObject({
    code: 'STORAGE',
    message: expect.stringMatching(/damaged/),
  });
  await expect(openLocal(join(damaged, 'gossamer.db'), { create: true })).rejects.toMatchObject({ code: 'STORAGE' });
});

test('loses no update when processes create and share a folder at once', async () => {
  const folder = join(scratch, 'shared');
  const key = { partition: 'p', sort: 's' };
  const count = `const key = ${JSON.stringify(key)};
    for (let added = 0; added < 300; ) {
      const [item] = await backend.store.get([key]);
      if ((await backend.store.write([{ ...key, value: (item?.value ?? 0) + 1, expect: item?.tag ?? null }]))[0]) added++;
    }`;
  await Promise.all([1, 2, 3].map(() => once(inProcess(folder, count), 'exit')));
  expect((await (await openLocal(folder)).store.get([key]))[0].value).toBe(900);
});

test('frees a lock when its holder is killed', async () => {
  const folder = join(scratch, 'locked');
  const holder = inProcess(
    folder,
    `backend.jobLocks.lock('shop'); console.log('held'); setInterval(() => backend, 1000);`,
  );
  await once(holder.stdout, 'data');
  const backend = await openLocal(folder);
  expect([
    backend.jobLocks.isLocked('shop'),
    backend.jobLocks.lock('shop'),
    backend.jobLocks.isLocked('other'),
  ]).toEqual([true, undefined, false]);
  holder.kill('SIGKILL');
  await once(holder, 'exit');
  expect(backend.jobLocks.lock('shop')).toBeTypeOf('function');
});

test('grants a free lock while another process keeps looking at it', async () => {
  const folder = join(scratch, 'watched');
  const watcher = inProcess(folder, `console.log('looking'); setInterval(() => backend.jobLocks.isLocked('shop'), 0);`);
  await once(watcher.stdout, 'data');
  const backend = await openLocal(folder);
  let refused = 0;
  for (let round = 0; round < 500; round++) (backend.jobLocks.lock('shop') ?? (() => refused++))();
  watcher.kill();
  expect(refused).toBe(0);
});

test('says that the disk is full, and leaves no part of a blob', async () => {
  const folder = join(scratch, 'full');
  const fill = `await backend.blobs.put('big', [Buffer.alloc(9e6)]).catch((error) => console.log(error.code));`;
  expect(await text(inProcess(folder, fill, 'trap "" XFSZ; ulimit -f 4000;').stdout)).toBe('DISK_FULL\n');
  expect([readdirSync(join(folder, 'drafts')), existsSync(join(folder, 'blobs/big'))]).toEqual([[], false]);
});

test('sweeps the drafts of a dead process, but not those being written', async () => {
  const drafts = join(scratch, 'swept', 'drafts');
  mkdirSync(drafts, { recursive: true });
  for (const name of ['old', 'new']) writeFileSync(join(drafts, name), '');
  utimesSync(join(drafts, 'old'), 0, 0);
  await (await openLocal(join(scratch, 'swept'), { create: true })).blobs.put('a', []);
  expect(readdirSync(drafts)).toEqual(['new']);
});

test('hands tickets and wake-ups to a listener only while it listens', async () => {
  const backend = await openLocal(join(scratch, 'heard'), { create: true });
  const heard = [];
  const run = { job: 'j', run: 1 };
  const stop = backend.listen({ tickets: (tickets) => heard.push(...tickets), wake: (ref) => heard.push(ref) });
  await backend.tickets.send([{ ...run, host: 'a' }]);
  await backend.workflow.wake(run);
  stop();
  await backend.workflow.wake(run);
  expect(heard).toEqual([{ ...run, host: 'a' }, run]);
});

test('loads no AWS SDK', async () => {
  const loaded = `const { cache } = (await import('node:module')).createRequire(process.cwd() + '/');
    console.log(['libsql', '@aws-sdk'].map((name) => Object.keys(cache).some((path) => path.includes(name))).join());`;
  expect(await text(inProcess(join(scratch, 'lean'), loaded).stdout)).toBe('true,false\n');
});

/** Opens and fills everything that a data folder has. */
async function used(folder) {
  const backend = await openLocal(folder, { create: true });
  await backend.store.write([{ partition: 'p', sort: 's', value: 1 }]);
  await backend.blobs.put('jobs/a/b', [Buffer.from('c')]);
  backend.blobs.makeFolder('inbox/a/');
  backend.jobLocks.lock('a');
  const index = openTextIndex(join(backend.cacheFolder, 'a/search.db'));
  const catalog = openCatalog(backend, jobSchema.parse({}), join(backend.cacheFolder, 'a/runs/1/catalog.db'));
  expect([index.size(), catalog.read('SELECT * FROM pages')]).toEqual([0, []]);
  return () => Promise.all([index, catalog, backend].map(async (each) => each.close()));
}

const openToOthers = (folder) =>
  ['.', ...readdirSync(folder, { recursive: true })].filter((name) => statSync(join(folder, name)).mode & 0o077);

test('keeps all that it stores from other users, in a folder of an earlier release too', async () => {
  const folder = join(scratch, "owner's");
  const close = await used(folder);
  expect([existsSync(join(folder, 'gossamer.db-wal')), openToOthers(folder)]).toEqual([true, []]);
  execFileSync('chmod', ['-R', 'go+rX', folder]);
  await (await openLocal(folder)).close();
  expect(openToOthers(folder)).toEqual([]);
  await close();
});

test('leaves the modes of a folder that has other uses, and of its other files', async () => {
  const folder = join(scratch, 'project');
  mkdirSync(folder);
  writeFileSync(join(folder, 'notes.txt'), '');
  execFileSync('chmod', ['-R', 'go+rX', folder]);
  await (
    await used(folder)
  )();
  expect(openToOthers(folder)).toEqual(['.', 'notes.txt']);
});

test.skipIf(process.platform !== 'linux')(
  'holds no file open once it is closed, so Windows can delete it',
  async () => {
    const folder = join(scratch, 'closed');
    const held = () =>
      readdirSync('/proc/self/fd')
        .map((name) => `/proc/self/fd/${name}`)
        .filter((link) => existsSync(link) && readlinkSync(link).startsWith(folder));
    const close = await used(folder);
    expect(held()).not.toEqual([]);
    await close();
    expect(held()).toEqual([]);
  },
);
