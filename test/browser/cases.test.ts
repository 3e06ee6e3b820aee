import { expect } from 'vitest';
import { chromiumPath, itWithBrowser } from '../support/browser.ts';
import { gossamer, scratch } from '../support/cli.ts';
import { itWithShared, shared } from '../support/shared.ts';

const FILE = 'cases/rendering.mjs';
const it = chromiumPath ? itWithShared(FILE) : itWithBrowser;

it(`crawls the sites of ${FILE}, which need a browser`, async () => {
  const [{ cases }, { play }] = await Promise.all([import(shared(FILE)), import(shared('cases/run.mjs'))]);
  async function crawl(seeds) {
    const folder = scratch({ 'job.json': { seeds, render: { when: 'auto', timeout: '9s' } } });
    const { code, stderr } = await gossamer(['crawl', folder('job.json'), '--delay', 0], { cwd: folder() });
    expect(code, stderr).toBe(0);
  }
  expect(await play(cases, crawl)).toEqual([]);
});
