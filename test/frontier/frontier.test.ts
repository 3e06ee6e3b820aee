import { describe, expect, it } from 'vitest';
import { commitsOf } from '../../lib/archive/commits.ts';
import { keys } from '../../lib/backends/layout.ts';
import { read } from '../../lib/backends/table.ts';
import { collect } from '../../lib/collections.ts';
import { allChunks, chunkWrite } from '../../lib/frontier/queue-chunks.ts';
import { openQueue } from '../../lib/frontier/queue.ts';
import { createSeen } from '../../lib/frontier/seen.ts';
import { URL_SHARDS, urlStore } from '../../lib/frontier/url-store.ts';
import { rollForward } from '../../lib/run/roll-forward.ts';
import { KINDS, useBackend } from '../support/backends.ts';

const HOST = 'a.example';
const BLOCK = { segment: '00001/s', offset: 0, length: 1 };
const entry = (id, more) => ({ id, url: `https://${HOST}/${id}`, host: HOST, path: 'L', ...more });
const fetched = (id, step = 0) => ({
  entry: entry(id),
  step,
  result: { disposition: 'succeeded', code: 200, counts: { succeeded: 1 } },
  block: BLOCK,
});
const planOf = (commit, parts) => ({
  ...{ version: 1, commit, session: 's', at: 1000, precedences: {}, tally: {}, deliver: false },
  ...{ settlements: [], candidates: [], chunks: [], hosts: [], ...parts },
});

describe.each(KINDS)('the frontier on %s', (kind) => {
  const end = useBackend(kind);
  const roll = (ref, plan, backend = end.backend) => rollForward(backend, ref, plan, { trailer: BLOCK, warcBytes: 0 });
  const queued = async (ref) => (await collect(allChunks(end.backend.store, ref))).flat().flatMap(({ ids }) => ids);

  describe('the URL store', () => {
    it('gives a URL to one of the commits that race for it, and to a later run anew', async () => {
      const urls = urlStore(end.backend.store, 'race');
      const claims = await Promise.all(['c1', 'c2', 'c3'].map((commit) => urls.claim(1, commit, [entry('a')])));
      expect(new Set(claims.map(([{ foundBy }]) => foundBy)).size).toBe(1);
      await urls.settle(1, 'c4', [fetched('a')]);
      expect(await urls.claim(2, 'd1', [entry('a')])).toMatchObject([
        { run: 2, foundBy: 'd1', step: 0, before: BLOCK },
      ]);
      expect(await urls.claim(1, 'late', [entry('a')])).toMatchObject([{ run: 2, foundBy: 'd1' }]);
    });

    it('applies an outcome once, queues a URL again only as it ended, and forgets only runs that are gone', async () => {
      const urls = urlStore(end.backend.store, 'once');
      await urls.claim(1, 'c1', [entry('a')]);
      await urls.settle(1, 'c2', [fetched('a')]);
      const failed = { ...fetched('a'), result: { disposition: 'failed', code: -2, counts: {} } };
      expect(await urls.settle(1, 'c3', [failed])).toMatchObject([{ step: 1, result: { code: 200 } }]);
      expect((await urls.claim(1, 'c4', [entry('a', { again: 'failed' })]))[0].slot).toBeUndefined();
      expect((await urls.claim(1, 'c5', [entry('a', { again: 'succeeded' })]))[0].slot).toBe('c5');

      await urls.claim(2, 'd1', [entry('b')]);
      for (let shard = 0; shard < URL_SHARDS; shard++) await urls.forget(shard, (run) => run === 1);
      expect((await collect(urls.scan())).flat().map(({ id }) => id)).toEqual(['b']);
    });
  });

  describe("a host's queue", () => {
    async function take(ref, most, offers = []) {
      const rewritten = new Map();
      const queue = openQueue(end.backend, ref, HOST, (chunk) => rewritten.set(chunk.name, chunk), createSeen(1));
      for (const entry of offers) queue.offer(entry, 1);
      const ids = [];
      for (let url; ids.length < most && (url = await queue.peek()); queue.pop(url)) ids.push(url.state.id);
      queue.close();
      await end.backend.store.write([...rewritten.values()].map((chunk) => chunkWrite(ref, chunk)));
      return ids;
    }

    it('goes by precedence and then by age, across chunks and turns, and holds back what is not due', async () => {
      const ref = { job: 'order', run: 1 };
      const plain = Array.from({ length: 70 }, (_, number) => `p${number}`);
      const others = [entry('urgent', { precedence: 1 }), entry('future', { notBefore: Date.now() + 1e7 })];
      await roll(ref, planOf('c1', { candidates: [...plain.map((id) => entry(id)), ...others] }));
      expect(await take(ref, 40)).toEqual(['urgent', ...plain.slice(0, 39)]);
      expect(await take(ref, 99)).toEqual(plain.slice(39));
      expect(await queued(ref)).toEqual(['future']);
    });

    it('takes new links at once, but none that it has stored or that are fetched already', async () => {
      const ref = { job: 'offers', run: 1 };
      await roll(ref, planOf('c1', { candidates: [entry('a'), entry('done')] }));
      await roll(ref, planOf('c2', { settlements: [fetched('done')] }));
      expect(await take(ref, 9, [entry('done'), entry('a'), entry('new')])).toEqual(['a', 'new']);
    });
  });

  it('rolls a plan forward to the same end, after whichever of its writes a crash came', async () => {
    const { store } = end.backend;
    let crashes = 0;
    for (let hasCrashed = true; hasCrashed; crashes += Number(hasCrashed)) {
      const ref = { job: `crash${crashes}`, run: 1 };
      await roll(ref, planOf('c1', { candidates: [entry('a'), entry('c')] }));
      const [[chunk]] = await collect(allChunks(store, ref));
      const candidates = [entry('b'), entry('c'), entry('x', { host: 'b.example' })];
      const plan = planOf('c2', { settlements: [fetched('a')], candidates, chunks: [{ ...chunk, ids: ['c'] }] });
      let writesLeft = crashes;
      const write = (writes) =>
        store.write(writes).then((tags) => (writesLeft-- > 0 ? tags : Promise.reject(new Error('killed'))));
      hasCrashed = await roll(ref, plan, { ...end.backend, store: { ...store, write } }).then(
        () => false,
        ({ message }) => message === 'killed',
      );

      expect((await roll(ref, plan)).counts).toMatchObject({ discovered: 2, succeeded: 1 });
      expect((await queued(ref)).sort()).toEqual(['b', 'c', 'x']);
      expect((await read(store, keys.host(ref, 'b.example'))).due).toBeLessThanOrEqual(Date.now());
      expect(await collect(commitsOf(end.backend, ref))).toHaveLength(2);
    }
    expect(crashes).toBeGreaterThanOrEqual(5);
  });
});
