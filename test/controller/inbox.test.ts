import { appendFileSync, closeSync, existsSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { s3Blobs } from '../../lib/backends/aws/blobs.ts';
import { collect } from '../../lib/collections.ts';
import { importInbox, takeInbox } from '../../lib/controller/inbox/inbox.ts';
import { reviseJob } from '../../lib/controller/jobs/save.ts';
import { withRemoved } from '../../lib/seeds/edits.ts';
import { startSite } from '../support/sites.ts';
import { at, storedJob } from '../seeds/stored.ts';

const FILE = 'inbox/shops/more.txt';

async function withInbox() {
  const job = await storedJob({ seeds: [at('a')] });
  const { backend, id } = job;
  return {
    ...job,
    drop: (name, text) => backend.blobs.put(name, [Buffer.from(text)]),
    names: async (folder) => (await collect(backend.blobs.list(folder))).map(({ name }) => name),
    remove: (url) => reviseJob(backend, id, { seeds: (list, job) => withRemoved(job, list, [url]) }),
  };
}

/** The back end of a process that dies at its nth write. */
function dyingAt(backend, nth) {
  const mortal =
    (write) =>
    async (...args) =>
      --nth < 0 ? Promise.reject(new Error('died')) : write(...args);
  const { store, blobs } = backend;
  return {
    ...backend,
    store: { ...store, write: mortal(store.write) },
    blobs: {
      ...blobs,
      put: mortal(blobs.put),
      delete: mortal(blobs.delete),
      deleteVersion: mortal(blobs.deleteVersion),
    },
  };
}

test('an import that dies at any write is completed by the next, which brings no removed seed back', async () => {
  let deaths = 0;
  for (let isDead = true; isDead; deaths++) {
    const { backend, drop, names, listed, remove } = await withInbox();
    await drop(FILE, `${at('b')}\nnonsense\n${at('c')}\n`);
    isDead = await importInbox(dyingAt(backend, deaths), FILE).then(
      () => false,
      () => true,
    );
    const wasImported = (await listed()).includes(at('b'));
    if (wasImported) await remove(at('b'));
    await importInbox(backend, FILE);
    expect(await listed()).toEqual([...(wasImported ? 'ac' : 'abc')].map(at));
    expect([await names('inbox/'), await names('rejected/')]).toEqual([[], []]);
    const [copy, problems, ...others] = await names('imported/');
    expect([problems, others]).toEqual([`${copy}.problems.txt`, []]);
    expect(String(await backend.blobs.get(problems))).toMatch(/^more\.txt:2: .*nonsense\n$/);
  }
  expect(deaths).toBeGreaterThan(6);
});

test('notices that come together import once, and the same file dropped again is a new one', async () => {
  const { backend, drop, names, listed, remove } = await withInbox();
  await drop(FILE, at('b'));
  await Promise.all([1, 2, 3].map(() => importInbox(backend, FILE)));
  await remove(at('b'));
  await importInbox(backend, FILE);
  expect([await listed(), (await names('imported/')).length]).toEqual([[at('a')], 1]);
  await drop(FILE, at('b'));
  await importInbox(backend, FILE);
  expect([await listed(), (await names('imported/')).length]).toEqual([[at('a'), at('b')], 2]);
});

test('a file that is replaced during its import is not deleted unread', async () => {
  const { backend, drop, names, listed } = await withInbox();
  await drop(FILE, at('b'));
  const put = (name, content) =>
    backend.blobs.put(name, content).then(() => name.startsWith('imported/') && drop(FILE, at('c')));
  await importInbox({ ...backend, blobs: { ...backend.blobs, put } }, FILE);
  await importInbox(backend, FILE);
  expect([await listed(), (await names('imported/')).length]).toEqual([[...'abc'].map(at), 2]);
});

test.each([
  ['replaced', (blobs) => blobs.put(FILE, [Buffer.from(at('c'))])],
  ['written over', (blobs) => writeFileSync(blobs.locate(FILE), `${at('c')}\n`)],
])('a file that is %s after its last check stays, and is imported next', async (_, change) => {
  const { backend, drop, names, listed } = await withInbox();
  const { blobs } = backend;
  await drop(FILE, at('b'));
  const deleteVersion = async (info) => {
    await change(blobs);
    return blobs.deleteVersion(info);
  };
  await importInbox({ ...backend, blobs: { ...blobs, deleteVersion } }, FILE);
  expect(await names('inbox/')).toEqual([FILE]);
  await importInbox(backend, FILE);
  expect([await listed(), await names('inbox/')]).toEqual([[...'abc'].map(at), []]);
  expect(existsSync(blobs.locate('inbox/shops/'))).toBe(true);
});

// The emulated S3 ignores the condition of a delete.
test('S3 is asked to delete only the version that was listed, and its refusal is no fault', async () => {
  const refusal = { status: 412, body: '<Error><Code>PreconditionFailed</Code></Error>' };
  const s3 = await startSite({ '*': ({ headers }) => (headers['if-match'] === '"old"' ? refusal : { status: 204 }) });
  vi.stubEnv('AWS_ENDPOINT_URL', s3.origin);
  onTestFinished(() => void vi.unstubAllEnvs());
  const remove = (version) => s3Blobs('bucket', { add() {} }).deleteVersion({ name: FILE, version });
  expect([await remove('"old"'), await remove('"new"')]).toEqual([false, true]);
});

test.each([
  ['inbox/shops/book.xlsx', 'PK\x03\x04rest', /Excel/],
  ['inbox/shops/prose.txt', 'nothing here\n', /no usable URL/],
  ['inbox/shoops/more.txt', at('b'), /no job named shoops/],
  ['inbox/more.txt', at('b'), /inbox\/JOB/],
])('%s is set aside with its reason', async (name, text, why) => {
  const { backend, drop, names, listed } = await withInbox();
  await drop(name, text);
  await importInbox(backend, name);
  const [copy, reason] = await Promise.all((await names('rejected/')).map((kept) => backend.blobs.get(kept)));
  expect([String(copy), String(reason)]).toEqual([text, expect.stringMatching(why)]);
  expect([await names('inbox/'), await listed()]).toEqual([[], [at('a')]]);
});

test('a file with a temporary name, or one that is growing, is left until it is whole', async () => {
  const { backend, drop, names, listed } = await withInbox();
  const temporary = ['.more.txt.x1', 'more.csv.crdownload', 'more.txt.part'].map((name) => `inbox/shops/${name}`);
  for (const name of temporary) await drop(name, at('x'));
  await drop(FILE, 'https://b.exa');
  const meanwhile = (action) => ({ ...backend, clock: { ...backend.clock, sleep: async () => action() } });
  const rest = ['mple', '/\n'];
  await takeInbox(meanwhile(() => appendFileSync(backend.blobs.locate(FILE), rest.shift())));
  expect(await listed()).toEqual([at('a')]);
  await takeInbox(meanwhile(() => undefined));
  expect([await listed(), await names('inbox/')]).toEqual([[at('a'), at('b')], temporary]);
});

test.skipIf(process.platform === 'win32')('a file whose writer has stalled is left until it is closed', async () => {
  const { backend, drop, listed } = await withInbox();
  const hurried = { ...backend, clock: { ...backend.clock, sleep: async () => undefined } };
  await drop(FILE, `${at('b')}\n`);
  const [writer, reader] = ['a', 'r'].map((mode) => openSync(backend.blobs.locate(FILE), mode));
  onTestFinished(() => closeSync(reader));
  await takeInbox(hurried);
  expect(await listed()).toEqual([at('a')]);
  writeSync(writer, `${at('c')}\n`);
  closeSync(writer);
  await takeInbox(hurried);
  expect(await listed()).toEqual([...'abc'].map(at));
});
