import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { KINDS } from '../support/backends.ts';
import { gossamer, scratch, useCli } from '../support/cli.ts';
import { SHOP, startShop } from './shop.ts';

/** The job opens whole, goes on with its unfinished run, and then recrawls with no change but the site's own. */
async function useStoredJob(ok) {
  const rows = async (...args) => (await ok(...args, '--json')).stdout.split('\n').filter(Boolean).map(JSON.parse);
  const priced = async (format, ...flags) =>
    (await rows('export', 'shop', '--format', format, ...flags))
      .map((row) => `${row.url.slice(SHOP.length)} ${row.fields?.price?.to ?? row.price}`)
      .sort();
  expect(await priced('records', '--run', 1)).toEqual(['kettle 30', 'mug 8', 'teapot 45']);
  expect(await priced('records')).toEqual(['kettle 25', 'mug 8', 'teapot 45']);
  expect((await ok('get', 'shop', `${SHOP}mug`, '--run', 1)).stdout).toContain('Now €8.00');

  const prices = { kettle: '25.00', mug: '8.00', teapot: '45.00' };
  onTestFinished(await startShop(prices));
  const [continued] = await rows('crawl', 'shop', '--max-pages', 100);
  expect(continued).toMatchObject({ run: 2, exit: 'FINISHED', counts: { succeeded: 4, failed: 0 } });
  expect(continued.fetched).toEqual({ pages: 4 });
  expect(await priced('changes')).toEqual(['kettle 25']);
  prices.mug = '9.00';
  expect(await rows('crawl', 'shop')).toMatchObject([{ run: 3, counts: { discovered: 4, succeeded: 4 } }]);
  expect(await priced('changes')).toEqual(['mug 9']);
  expect((await ok('export', 'shop', '--format', 'cdxj')).stdout).toContain('/teapot');
}

describe.each(['v1', 'v2'])('what release %s stored', (version) => {
  const file = (ending) => join(import.meta.dirname, `${version}.${ending}`);

  it('opens as a data folder', async () => {
    const folder = scratch();
    execFileSync('tar', ['-xzf', file('tar.gz'), '-C', folder()]);
    await useStoredJob(async (...args) => {
      const result = await gossamer([...args, '--data', folder('gossamer-data')]);
      expect(result.code, result.stderr).toBe(0);
      return result;
    });
  });

  describe.each(KINDS)('as a checkpoint on %s', (kind) => {
    const cli = useCli(kind);

    it('is restored', async () => {
      await cli.ok('restore', file('checkpoint'));
      await useStoredJob(cli.ok);
    });
  });
});
