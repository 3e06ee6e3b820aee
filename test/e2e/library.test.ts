import { execFile } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startShop } from '../../example/shop.ts';
import { collect } from '../../lib/collections.ts';
import { crawl, open } from '../../lib/index.ts';
import { KINDS, useBackend } from '../support/backends.ts';
import { BRISK, scratch } from '../support/cli.ts';
import { links, startSite, startWeb, until } from '../support/sites.ts';

const jobOf = (name, seeds, more = {}) => ({
  name,
  seeds,
  scope: { allowPrivate: true },
  politeness: { delay: 0 },
  ...more,
});

async function useShop() {
  const shop = await startShop();
  onTestFinished(shop.close);
  return shop;
}

/** Pages without end, so that the crawl is still going whenever a test acts on it. */
const startEndlessSite = () =>
  startSite({ '*': ({ path }) => ({ body: links(`/${Number(path.slice(1)) + 1}`), wait: 20 }) });
const endless = (name, site) => jobOf(name, site.url, { scope: { allowPrivate: true, maxHops: 100_000 } });

describe.each(KINDS)('the library, %s', (kind) => {
  const end = useBackend(kind, { pace: BRISK });
  const where = () => (kind === 'aws' ? { stack: end.stack.stack } : { data: end.folder });

  test('gives pages, records, changes and events once each, live and afterwards', async () => {
    const shop = await useShop();
    const job = jobOf('shop', shop.url, { extract: ['product'] });
    const [states, urls] = [[], []];
    const run = await crawl(job, where());
    run.on('state', ({ state }) => states.push(state)).on('url', (event) => urls.push(event));
    const [pages, records] = await Promise.all([collect(run.pages()), collect(run.records())]);
    const summary = await run.done;

    const served = shop.requests
      .map(({ path }) => path)
      .filter((path) => !['/robots.txt', '/sitemap.xml'].includes(path));
    expect(pages.map(({ url }) => new URL(url).pathname).sort()).toEqual(served.sort());
    expect(summary).toMatchObject({ job: 'shop', run: 1, exit: 'FINISHED', counts: { succeeded: served.length } });
    expect(new Set(records.map(({ sku }) => sku)).size).toBe(records.length);
    expect(records).toHaveLength(30);
    expect(urls).toHaveLength(summary.counts.discovered);
    expect(urls).toContainEqual(
      expect.objectContaining({ url: `${shop.url}cart`, disposition: 'disregarded', code: -9998 }),
    );
    if (kind === 'local') expect(states).toEqual(['NASCENT', 'PREPARING', 'RUNNING', 'STOPPING', 'FINISHED']);
    else expect(states.at(-1)).toBe('FINISHED');

    const front = pages.find(({ url }) => url === shop.url);
    expect(await front.text()).toContain('€49.50');
    expect(await front.body()).toEqual(Buffer.from(await (await fetch(shop.url)).arrayBuffer()));

    shop.nextDay();
    const changes = await collect((await crawl(job, where())).changes());
    expect(changes.filter(({ fields }) => fields?.price)).toHaveLength(2);
    expect(await collect((await open('shop', where())).changes())).toEqual(expect.arrayContaining(changes));
    const first = await open('shop', { ...where(), run: 1 });
    expect(await collect(first.pages())).toEqual(expect.arrayContaining(pages));
    expect(await first.status()).toMatchObject({ run: 1, counts: summary.counts });
  });

  test('pauses, resumes and stops, and an abort leaves a run that the next crawl continues', async () => {
    const site = await startEndlessSite();
    const controller = new AbortController();
    const first = await crawl(endless('steered', site), { ...where(), signal: controller.signal });
    for await (const page of first.pages()) if (page.url === `${site.url}2`) break;
    controller.abort();
    expect(await first.done).toMatchObject({ state: 'PAUSED' });
    await expect(first.resume()).rejects.toMatchObject({ code: 'WRONG_STATE' });

    const second = await crawl(endless('steered', site), where());
    const pages = collect(second.pages());
    const goesOn = (from) => until(() => site.paths().length > from + 2);
    await goesOn(site.paths().length);
    await second.pause();
    expect(await second.status()).toMatchObject({
      run: 1,
      state: 'PAUSED',
      counts: { succeeded: site.paths().length },
    });
    await second.resume();
    await goesOn(site.paths().length);
    await second.stop();
    expect(await second.status()).toMatchObject({ state: 'FINISHED', exit: 'FINISHED_ABORTED' });
    expect((await pages).map(({ url }) => url).sort()).toEqual(
      site
        .paths()
        .map((path) => site.origin + path)
        .sort(),
    );
    expect(new Set(site.paths()).size).toBe(site.paths().length);
  });
});

describe('the library on a local folder', () => {
  test('pauses the run when a listener throws, and says so to whoever waits', async () => {
    const site = await startEndlessSite();
    const run = await crawl(endless('faulty', site), { data: scratch()() });
    run.on('url', () => Promise.reject(new Error('my fault')));
    await expect(collect(run.pages())).rejects.toThrow('my fault');
    await expect(run.done).rejects.toThrow('my fault');
    expect(await run.status()).toMatchObject({ state: 'PAUSED' });
  });

  test('refuses with a code what cannot be done', async () => {
    const data = scratch()();
    const site = await startEndlessSite();
    await expect(crawl({ seeds: site.url, limit: 3 }, { data })).rejects.toThrow(/limits/);
    await expect(crawl('absent.yaml', { data })).rejects.toMatchObject({ code: 'BAD_JOB' });
    await expect(crawl(undefined, { data })).rejects.toMatchObject({ code: 'BAD_JOB' });
    await expect(open('absent', { data })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    const run = await crawl(endless('busy', site), { data });
    expect(() => run.on('page', () => {})).toThrow(/"state" or "url"/);
    await expect(crawl(endless('busy', site), { data })).rejects.toMatchObject({ code: 'BUSY' });
    await run.stop();

    site.routes['/robots.txt'] = 'User-agent: *\nDisallow: /';
    await expect((await crawl(site.url, { data })).done).rejects.toMatchObject({ code: 'CRAWL_FAILED' });
  });

  test('runs a job file, and tells of the seeds that it cannot use', async () => {
    const { seeds, urls } = await startWeb(2, 3);
    const path = scratch({
      'pair.yaml': 'seeds: [seeds.txt]\npoliteness: { delay: 0 }',
      'seeds.txt': [...seeds, 'ftp://files.example/'].join('\n'),
    });
    const onSeedProblem = vi.fn();
    const run = await crawl(path('pair.yaml'), { data: path('data'), onSeedProblem });
    expect((await collect(run.pages())).map(({ url }) => url).sort()).toEqual(urls.sort());
    expect(run.job).toBe('pair');
    expect(onSeedProblem).toHaveBeenCalledExactlyOnceWith(expect.objectContaining({ file: 'seeds.txt', line: 3 }));
  });

  test("runs the manual's examples, which end by themselves", async () => {
    const shop = await useShop();
    // The examples keep the default delay, so they get a seed with no other page in its scope.
    const seed = `${shop.url}products/copper-kettle`;
    const examples = [...readFileSync('docs/library.md', 'utf8').matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code);
    const cwd = scratch()();
    const outputs = [];
    for (const [index, code] of examples.entries()) {
      // Below the built package's manifest, the package's name leads to it.
      const file = join(dirname(process.env.GOSSAMER_CLI), `example-${index}.js`);
      onTestFinished(() => rmSync(file));
      writeFileSync(file, code.replace('https://shop.example/', seed).replace('shop.example', '127.0.0.1'));
      outputs.push(await promisify(execFile)(process.execPath, [file], { cwd }));
      shop.nextDay();
    }
    expect(examples[0].trimEnd().split('\n')).toHaveLength(10);
    expect(outputs.map(({ stderr }) => stderr)).toEqual(examples.map(() => ''));
    expect(outputs[0].stdout).toBe('Copper Kettle 49.5\n1 pages\n');
    expect(outputs[1].stdout).toBe(`${seed}\n`);
    expect(outputs[2].stdout).toContain('{ from: 49.5, to: 39.6 }');
    expect(outputs[examples.findIndex((code) => code.includes('scrape('))].stdout).toContain('# Copper Kettle');
  });
});
