import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { problemReporter } from '../../lib/cli/seeds/problems.ts';
import { reviseJob } from '../../lib/controller/jobs/save.ts';
import { addSeeds } from '../../lib/controller/jobs/seeds.ts';
import { startRun } from '../../lib/controller/lifecycle/start.ts';
import { tick } from '../../lib/controller/lifecycle/tick.ts';
import { readRun } from '../../lib/run/run.ts';
import { withRemoved, withUpdated } from '../../lib/seeds/edits.ts';
import { modulesOf, putModules } from '../../lib/seeds/modules.ts';
import { loadRoots, readSettings } from '../../lib/seeds/settings.ts';
import { scratch } from '../support/cli.ts';
import { at, storedJob } from './stored.ts';

test('the list follows any edits, and storing the job file again undoes none', async () => {
  const url = fc.constantFrom(...[...'abcde'].map(at));
  const edits = fc.array(fc.tuple(fc.constantFrom('add', 'remove', 'update', 'save'), url, url), {
    maxLength: 10,
    size: 'max',
  });
  const property = fc.asyncProperty(edits, async (edits) => {
    const defined = [...'abc'].map(at);
    const { backend, id, save, listed } = await storedJob({ seeds: defined });
    const wanted = new Set(defined);
    for (const [edit, first, second] of [...edits, ['save']]) {
      if (edit === 'save') await save();
      else if (edit === 'add') await addSeeds(backend, id, () => [{ url: first }]).then(() => wanted.add(first));
      else {
        const seeds = (list, job) =>
          edit === 'remove' ? withRemoved(job, list, [first]) : withUpdated(job, list, first, second);
        const revised = reviseJob(backend, id, { seeds });
        if (!wanted.delete(first)) await expect(revised).rejects.toMatchObject({ code: 'NOT_FOUND' });
        else await revised.then(() => edit === 'update' && wanted.add(second));
      }
      expect((await listed()).sort()).toEqual([...wanted].sort());
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 12 });
});

test('changes that are made at the same time are all kept', async () => {
  const { backend, id, listed } = await storedJob({ seeds: [at('a')] });
  const urls = [...'bcdefghi'].map(at);
  await Promise.all(urls.map((url) => addSeeds(backend, id, () => [{ url }])));
  expect((await listed()).sort()).toEqual([at('a'), ...urls]);
});

test('a long list loses its repeats, and loads a part at each deadline until all is queued once', async () => {
  const urls = Array.from({ length: 11_000 }, (_, n) => `${at(`h${n % 7}`)}${n}`);
  const path = scratch({ 'seeds.txt': [...urls, ...urls.slice(0, 3000)].join('\n') });
  const { backend, entry } = await storedJob({ seeds: ['seeds.txt'], pauseAtStart: true }, path());
  const { run } = await startRun(backend, entry);
  const loaded = [];
  for (let state; state !== 'PAUSED';) {
    const timeUp = new AbortController();
    const put = (...args) => backend.blobs.put(...args).finally(() => timeUp.abort());
    const hurried = { ...backend, blobs: { ...backend.blobs, put } };
    ({ state } = await tick(hurried, run, { deadline: Infinity, signal: timeUp.signal }));
    loaded.push((await readRun(backend, run)).totals.counts.discovered);
  }
  expect(loaded).toEqual([5000, 10_000, 11_000]);
});

test('a host from traffic records outlasts its log, but not its domain', async () => {
  const path = scratch({ 'dns.log': 'query: a.one.example IN A\nquery: b.two.example IN A\n' });
  const job = (...domains) => ({ discover: { domains, from: ['dns.log'] } });
  const { save, seeds } = await storedJob(job('one.example', 'two.example'), path());
  writeFileSync(path('dns.log'), 'query: c.two.example IN A\nquery: b.two.example IN A\nquery: d.two.example IN A\n');
  await save(job('two.example'));
  expect((await seeds()).map(({ url, source }) => `${url} ${source}`)).toEqual([
    `${at('b.two')} dns.log:2`,
    `${at('c.two')} dns.log:1`,
    `${at('d.two')} dns.log:3`,
  ]);
});

test("a seed that a crawled page named is not trusted as the user's own are", async () => {
  const { backend, id } = await storedJob({ discover: { domains: ['one.example'] } });
  await addSeeds(backend, id, () => [{ url: at('inner.one'), linked: true }]);
  const roots = await loadRoots(backend.blobs, id, await readSettings(backend, id));
  expect([roots('host', 'one.example'), roots('host', 'inner.one.example')]).toEqual([true, false]);
});

test.for(['jsonl', 'roots'])('a damaged .%s costs no seed of the job, and is written anew', async (ending) => {
  const seeds = [...'abc'].map(at);
  const { backend, id, save, listed } = await storedJob({ seeds });
  const { blobs } = backend;
  const file = async () => `jobs/${id}/seeds/${(await readSettings(backend, id)).seeds.name}.${ending}`;
  for (const harm of [(bytes) => bytes.subarray(0, 64), (bytes) => bytes.fill(0, 8, 24), () => Buffer.alloc(0)]) {
    const damaged = await file();
    await blobs.put(damaged, [harm(await blobs.get(damaged))]);
    expect((await listed()).sort()).toEqual(seeds);
    const roots = await loadRoots(blobs, id, await readSettings(backend, id));
    expect(seeds.filter((url) => !roots('seed', url))).toEqual([]);
    await save();
    expect(await file()).not.toBe(damaged);
    expect(await listed()).toEqual(seeds);
  }
});

test('a damaged copy of a module is named, and is not run', async () => {
  const { backend, id } = await storedJob({ seeds: [at('a')] });
  const source = 'exports.default = { pass() {} };';
  const modules = await putModules(backend.blobs, id, { 'v.js': source });
  const load = modulesOf(backend.blobs, id, { modules });
  expect(await load('v.js')).toBe(source);
  await backend.blobs.put(`jobs/${id}/${modules['v.js']}`, [Buffer.from(source.slice(0, 9))]);
  await expect(load('v.js')).rejects.toThrow('the stored copy of v.js, is damaged');
});

test('a terminal is told of a few unusable lines, and a file of all of them, once each', () => {
  const told = [];
  const report = problemReporter(2, (text) => told.push(text));
  for (const line of [1, 2, 3, 1, 2, 3, 4]) report({ file: 'a.txt', line, text: 'x', problem: 'bad' });
  expect(told).toHaveLength(3);
  const file = told[2].split(' listed in ')[1];
  expect(readFileSync(file, 'utf8')).toBe([1, 2, 3, 4].map((line) => `a.txt:${line}: bad: x\n`).join(''));
  rmSync(dirname(file), { recursive: true });
});

test('a doubt about a later line does not hide the unusable lines above it', () => {
  const told = [];
  const report = problemReporter(9, (text) => told.push(text));
  report({ file: 'a.txt', line: 2, text: '', problem: 'doubt', kept: true });
  report({ file: 'a.txt', line: 1, text: '', problem: 'bad' });
  expect(told).toEqual(['a.txt:2: doubt', 'a.txt:1: bad']);
});
