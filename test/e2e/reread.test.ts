import { writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { readBatches } from '../../lib/delivery/batches.ts';
import { commitsOf } from '../../lib/archive/commits.ts';
import { collect } from '../../lib/collections.ts';
import { runOf } from '../../lib/controller/jobs/jobs.ts';
import { crawl } from '../../lib/index.ts';
import { VERSIONS } from '../../lib/pipeline/versions.ts';
import { useBackend } from '../support/backends.ts';
import { scratch } from '../support/cli.ts';
import { links, startSite } from '../support/sites.ts';

// Only on a laptop does the worker share this process, whose versions the test can raise.
const end = useBackend('local');

/** Its results improve with a file that is no part of the job, as ours do with a release. */
const extractor = (flag) => `
  import { existsSync } from 'node:fs';
  export default { extract({ text }) {
    const [, name, price] = /(\\w+) costs (\\d+)/.exec(text) ?? [];
    const isBetter = existsSync(${JSON.stringify(flag)});
    if (!name || (isBetter && name === 'postage')) return [];
    return [{ name: isBetter ? name.toUpperCase() : name, price: Number(price) }];
  } };`;

test('an improved extractor reads stored pages again, and only the site makes changes', async () => {
  const prices = { kettle: 20, pot: 30, cup: 5, postage: 3 };
  const down = new Set();
  const site = await startSite({
    '/': links(...Object.keys(prices)),
    '*': ({ path, headers }) => {
      const name = path.slice(1);
      const etag = `"${prices[name]}"`;
      if (!prices[name] || down.has(name)) return { status: prices[name] ? 500 : 404 };
      return {
        status: headers['if-none-match'] === etag ? 304 : 200,
        headers: { etag },
        body: `${name} costs ${prices[name]}`,
      };
    },
  });
  const files = scratch();
  writeFileSync(files('read.js'), extractor(files('better')));
  const job = {
    name: 'shop',
    seeds: site.url,
    politeness: { delay: 0, retries: 0 },
    extract: { type: 'module', module: 'read.js' },
  };
  writeFileSync(files('job.json'), JSON.stringify(job));
  async function run() {
    const results = await crawl(files('job.json'), { data: end.folder });
    await results.done;
    const names = (await collect(results.records())).map(({ name }) => name).sort();
    return { names, changes: (await collect(results.changes())).map(({ fields }) => fields) };
  }

  await run();
  down.add('cup');
  expect((await run()).names).toEqual(['cup', 'kettle', 'postage', 'pot']);

  writeFileSync(files('better'), '');
  VERSIONS.links++;
  onTestFinished(() => void VERSIONS.links--);
  down.clear();
  prices.pot = 25;
  expect(await run()).toEqual({ names: ['CUP', 'KETTLE', 'POT'], changes: [{ price: { from: 30, to: 25 } }] });
  expect(site.hits.findLast(({ path }) => path === '/kettle').status).toBe(304);

  const stored = await runOf(end.backend, 'shop');
  const retired = [];
  for await (const commit of commitsOf(end.backend, stored)) {
    const { pages, batchOf } = await readBatches(
      { backend: end.backend, run: stored },
      { run: 3, commit },
      { mirrorsRecords: true, rulesAt: () => ({ ids: [] }) },
    );
    retired.push(...((await batchOf([...pages.keys()])).retired ?? []));
  }
  expect(retired).toEqual([expect.stringContaining('/postage')]);
  expect(await run()).toEqual({ names: ['CUP', 'KETTLE', 'POT'], changes: [] });
});
