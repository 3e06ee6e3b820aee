import { expect } from 'vitest';
import { chromiumPath, itWithBrowser } from '../support/browser.ts';
import { gossamer, scratch } from '../support/cli.ts';
import { itWithShared, shared } from '../support/shared.ts';

const FILE = 'cases/rendering.mjs';
const it = chromiumPath ? itWithShared(FILE) : itWithBrowser;

it('crawls the shared sites that need a browser', async () => {
  const files = [FILE, 'cases/rendering-2.mjs', 'cases/run.mjs'];
  const [first, second, { play }] = await Promise.all(files.map((file) => import(shared(file))));
  async function crawl(seeds) {
    const folder = scratch({ 'job.json': { seeds, render: { when: 'auto', timeout: '9s' } } });
    const { code, stderr } = await gossamer(['crawl', folder('job.json'), '--delay', 0], { cwd: folder() });
    expect(code, stderr).toBe(0);
  }
  expect(await play({ ...first.cases, ...second.cases }, crawl)).toEqual([]);
});
