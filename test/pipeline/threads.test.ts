import { randomBytes } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { expect, it, onTestFinished } from 'vitest';
import { Document } from '../../lib/pipeline/index.ts';
import { gzipInThread } from '../../lib/threads/gzip-batches.ts';
import { endIdleThreads, runInThread, runTask } from '../../lib/threads/index.ts';
import { recordsTask } from '../../lib/pipeline/extractors/records-task.ts';
import { gossamer, scratch } from '../support/cli.ts';
import { links, startSite } from '../support/sites.ts';

const pageOf = (html) =>
  new Document({
    url: 'https://shop.example/kettle',
    head: { status: 200, type: 'text/html', headers: { 'content-type': ['text/html; charset=windows-1252'] } },
    body: Buffer.from(html, 'latin1'),
    fetchedAt: 0,
    run: 1,
  });

async function crawl(files, env) {
  const path = scratch(files);
  const command = (...args) => gossamer([...args, '--data', path('data')], { env, cold: true });
  const rows = async (...args) => (await command(...args, '--json')).stdout.trim().split('\n').map(JSON.parse);
  return { command, rows, crawling: [command('crawl', path('job.json'), '--delay', 0)] };
}

it('gives the same records in a thread as on the main one', async () => {
  onTestFinished(endIdleThreads);
  const product = { '@type': 'Product', name: 'Théière', offers: { price: '19.90', priceCurrency: 'EUR' } };
  const page = pageOf(`<h1>Théière</h1><script type="application/ld+json">${JSON.stringify(product)}</script>`);
  const options = { configs: [{ type: 'product' }] };
  const here = await runTask(recordsTask, page, options);
  expect(here.records).toMatchObject([{ fields: { name: 'Théière', price: 19.9 } }]);
  expect(await runInThread(recordsTask, page, options)).toEqual(here);
  await expect(runInThread(recordsTask, pageOf('<b>'.repeat(2000)), options)).rejects.toThrow('nests tags');
});

it('gives each content its own gzip member, whichever batch it falls in', async () => {
  onTestFinished(endIdleThreads);
  const contents = Array.from({ length: 40 }, (_, n) => [Buffer.from(`record ${n}`), randomBytes(n * 997)]);
  const members = [];
  for (const [n, parts] of contents.entries()) {
    members.push(gzipInThread(parts));
    if (n % 7 === 0) await (n % 2 ? setImmediate() : members.at(-2));
  }
  const unzipped = (await Promise.all(members)).map((member) => gunzipSync(member).toString('hex'));
  expect(unzipped).toEqual(contents.map((parts) => Buffer.concat(parts).toString('hex')));
});

it.skipIf(process.platform === 'win32')('does not count the time in which it gets no CPU against a page', async () => {
  // The child is stopped and continued in turn, as Lambda rations a small function.
  const ration = async () => {
    const { child } = crawling[0];
    for (let stops = 0; stops < 7 && child.exitCode === null; stops++) {
      child.kill('SIGSTOP');
      await new Promise((later) => setTimeout(later, 400));
      child.kill('SIGCONT');
      await new Promise((later) => setTimeout(later, 15));
    }
  };
  const rows = '<li><b>Kettle</b> <i>19.90</i>'.repeat(30_000);
  const site = await startSite({
    '/': ({ response }) => (response.once('finish', () => setTimeout(ration, 50)), `<h1>Prices</h1><ul>${rows}`),
    '/small': ({ response }) => (response.once('finish', () => setTimeout(ration, 50)), '<h1>Small</h1>'),
  });
  const extract = [
    { type: 'selectors', fields: { title: 'h1', last: 'li:last-child i' } },
    { type: 'module', module: 'busy.js', timeout: '2s', match: '*/small' },
  ];
  const { rows: printed, crawling } = await crawl({
    'job.json': { seeds: [site.url, `${site.url}small`], extract },
    'busy.js': `export default () => { let sum = 0; for (let n = 0; n < 3e8; n++) sum += n % 2; return [{ sum }]; };`,
  });
  expect((await crawling[0]).code).toBe(0);
  expect(await printed('export', 'job', '--format', 'records')).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ title: 'Prices', last: '19.90' }),
      expect.objectContaining({ sum: 1.5e8 }),
    ]),
  );
});

it("ends a leaking module's thread, though Node was started with a larger heap as on Lambda", async () => {
  const site = await startSite({ '/': links('heap', 'buffers', 'fine'), '*': 'text' });
  const valve = `const kept = [];
    export default ({ url }) => {
      for (let n = 0; n < 100 && url.endsWith('heap'); n++) kept.push(new Array(1e6).fill(n));
      for (let n = 0; n < 200 && url.endsWith('buffers'); n++) kept.push(Buffer.alloc(8e6, 1));
    };`;
  const files = { 'job.json': { seeds: site.url, valves: 'valve.js' }, 'valve.js': valve };
  const { command, crawling } = await crawl(files, { NODE_OPTIONS: '--max-old-space-size=4000' });
  expect((await crawling[0]).stderr).toMatch(/4 pages/);
  const errors = (await command('log', 'job', 'runtime-errors')).stdout;
  expect(errors).toMatch(/^.*\/heap .*\n.*memory limit.*\n.*\/buffers .*\n.*ran out of memory\n$/);
});
