import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { REMOVE } from '../../lib/backends/table.ts';
import { collect } from '../../lib/collections.ts';
import { updateUrls } from '../../lib/frontier/url-items.ts';
import { URL_SHARDS, urlStore } from '../../lib/frontier/url-store.ts';
import { KINDS, useBackend } from '../support/backends.ts';

const IDS = [...'abcdefgh'];
const BLOCK = { segment: '00001/s', offset: 0, length: 1 };
const entry = (id) => ({ id, url: `https://a.example/${id}`, host: 'a.example', path: 'L' });
const fetched = (id) => ({
  entry: entry(id),
  step: 0,
  result: { disposition: 'succeeded', code: 200, counts: { succeeded: 1 } },
  block: BLOCK,
});
const plain = (value) => JSON.parse(JSON.stringify(value));
const JOINING = { mayJoin: true };

/** The same store, which lists the partitions that are written, and dies in the middle of its `lastWrite`. */
function watched(store, lastWrite = Infinity) {
  const written = [];
  async function write(writes) {
    const dies = --lastWrite <= 0;
    const tags = await store.write(dies ? writes.filter((_, index) => index % 2 === 0) : writes);
    if (dies) throw new Error('killed');
    written.push(...writes.map(({ partition }) => partition.split('/')[1]));
    return tags;
  }
  return { ...store, write, written };
}

describe.each(KINDS)('state batches on %s', (kind) => {
  const end = useBackend(kind);

  it("write each URL's item once in all its runs", async () => {
    const store = watched(end.backend.store);
    const urls = urlStore(store, 'once');
    for (const run of [1, 2, 3]) {
      await urls.claim(run, `c${run}`, IDS.map(entry), JOINING);
      await urls.settle(run, `d${run}`, IDS.map(fetched), JOINING);
    }
    expect(store.written).toEqual([...Array(8).fill('urls'), ...Array(5).fill('states')]);
    expect((await urls.read(['c']))[0].value).toMatchObject({ run: 3, step: 1, outcome: BLOCK, before: BLOCK });
  });

  it('give each URL to one of the commits that race for it in a later run', async () => {
    const urls = urlStore(end.backend.store, 'race');
    await urls.claim(1, 'c', IDS.map(entry), JOINING);
    const claims = await Promise.all([0, 2, 4].map((from) => urls.claim(2, `d${from}`, IDS.slice(from).map(entry))));
    const winners = new Map((await collect(urls.scan())).flat().map(({ id, foundBy }) => [id, foundBy]));
    for (const { id, run, foundBy } of claims.flat()) expect([run, foundBy]).toEqual([2, winners.get(id)]);
  });

  it('lose no URL that a run claims by an item which has since been forgotten', async () => {
    const urls = urlStore(end.backend.store, 'forgotten');
    await urls.claim(1, 'c', IDS.map(entry), JOINING);
    const known = new Map((await urls.query()).map((item) => [item.value.id, item]));
    for (let shard = 0; shard < URL_SHARDS; shard++) await urls.forget(shard, (run) => run === 1);
    expect(await urls.query()).toEqual([]);
    await urls.claim(3, 'd', [entry('b')], { known });
    expect(await urls.read(['b'])).toMatchObject([{ value: { run: 3, slot: 'd' } }]);
  });

  it('hold what plain items would, however a change is killed and repeated', async () => {
    const edit = fc.record({
      ids: fc.shuffledSubarray(IDS, { minLength: 1 }),
      to: fc.constantFrom('remove', 'bare', 'short', 'short', 'long'),
      mayJoin: fc.boolean(),
      diesAt: fc.integer({ min: 1, max: 4 }),
      isKnown: fc.boolean(),
    });
    let jobs = 0;
    const property = fc.asyncProperty(fc.array(edit, { minLength: 4, maxLength: 8 }), async (edits) => {
      const [{ store }, job, model] = [end.backend, `model${jobs++}`, new Map()];
      const urls = urlStore(store, job);
      for (const [step, { ids, to, mayJoin, diesAt, isKnown }] of edits.entries()) {
        const via = { short: `v${step}`, long: `${step}`.repeat(2000) }[to];
        const change = (old, index) =>
          to === 'remove'
            ? old && REMOVE
            : old?.step === step
              ? undefined
              : { ...entry(ids[index]), ...old, via, step, attempts: (old?.attempts ?? 0) + 1 };
        const known = isKnown ? (await urls.read(ids)).map((item) => item?.stored) : undefined;
        const options = { mayJoin: mayJoin || step === 0, known };
        await updateUrls(watched(store, diesAt), job, ids, change, options).catch((error) => error);
        const states = await updateUrls(store, job, ids, change, options);
        for (const [index, id] of ids.entries())
          model.set(id, to === 'remove' ? undefined : change(model.get(id), index));
        expect(plain(states)).toEqual(plain(ids.map((id) => model.get(id))));
        expect(plain((await urls.read(IDS)).map((item) => item?.value))).toEqual(plain(IDS.map((id) => model.get(id))));
      }
    });
    await fc.assert(property, { seed: 1, numRuns: kind === 'local' ? 100 : 4 });
  });
});
