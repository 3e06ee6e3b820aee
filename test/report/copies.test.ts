import { expect, test } from 'vitest';
import { recordRows } from '../../lib/archive/rows.ts';
import { collect } from '../../lib/collections.ts';
import { openCatalog } from '../../lib/query/catalog/catalog.ts';
import { recordsIn } from '../../lib/query/catalog/queries.ts';
import { jobSchema } from '../../lib/job/schema.ts';
import { liveRowsOf } from '../../lib/library/outcomes.ts';
import { repriced, storedRun } from '../archive/stored-run.ts';

function naming(canonical, path, name) {
  const page = repriced(path, 2, { changes: undefined });
  Object.assign(page.pageState.records[0], {
    canonicalUrl: `https://shop.example/${canonical}`,
    fields: { name, price: 2 },
  });
  return page;
}

test('a copy that comes before its canonical page shows neither in the live page nor in the library', async () => {
  const { backend, commit, context } = await storedRun();
  await commit(naming('kettle', 'sale', 'kettle'), naming('nowhere', 'jug', 'jug'), repriced('mug', 2));
  const [{ run }, catalog, over] = [await context(), openCatalog(backend, jobSchema.parse({})), new AbortController()];
  const rows = liveRowsOf(backend, run, over.signal, recordRows, true);
  expect((await rows.next()).value.key).toBe('mug');
  const shown = (run) =>
    catalog.update(run).then(() => recordsIn(catalog, '', { limit: 9, offset: 0 }).rows.map(({ row }) => row.key));
  expect(await shown(run)).toEqual(['mug']);

  await commit(repriced('kettle', 2));
  over.abort();
  expect((await collect(rows)).map(({ key }) => key)).toEqual(['kettle', 'jug']);
  expect(await shown({ ...run, state: 'PAUSED' })).toEqual(['jug', 'mug', 'kettle']);
});
