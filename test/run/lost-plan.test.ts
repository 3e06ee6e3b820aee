import { describe, expect, it } from 'vitest';
import { urlStore } from '../../lib/frontier/url-store.ts';
import { commitWithoutPlan } from '../../lib/run/lost-plan.ts';
import { KINDS, useBackend } from '../support/backends.ts';

const entry = (id) => ({ id, url: `https://a.example/${id}`, host: 'a.example', path: 'L' });
const placeIn = (commit) => ({ segment: `00001/20270101-${commit}`, offset: 0, length: 1 });
const LOST = { trailer: placeIn('s1-2'), warcBytes: 0 };
const redirected = (id, commit, step = 0) => ({
  entry: entry(id),
  step,
  result: { disposition: 'succeeded', code: 301, counts: { succeeded: 1, pages: 1 } },
  block: placeIn(commit),
});

describe.each(KINDS)('a commit whose plan is lost, on %s', (kind) => {
  const end = useBackend(kind);

  async function frontierOf(job) {
    const urls = urlStore(end.backend.store, job);
    await urls.claim(1, 's1-1', [...'abcxyz'].map(entry), { mayJoin: true });
    const recover = (isGone = true) => commitWithoutPlan(end.backend, { job, run: 1 }, 's1', LOST, isGone);
    return { urls, recover };
  }

  it('counts its outcomes, also of URLs that it or a later commit has queued again', async () => {
    const { urls, recover } = await frontierOf('returned');
    await urls.settle(
      1,
      's1-2',
      [...'abc'].map((id) => redirected(id, 's1-2')),
    );
    await urls.claim(1, 's1-2', [{ ...entry('a'), again: 'redirected' }, entry('d')]);
    await urls.claim(1, 's2-1', [{ ...entry('b'), again: 'redirected' }]);
    await urls.settle(1, 's2-2', [redirected('b', 's2-2', 1)]);
    // It settled three and took one back. `s2-1` has taken back the other in its own counts.
    expect((await recover()).counts).toMatchObject({ discovered: 1, succeeded: 2, pages: 2 });
  });

  it('counts no outcome that it only amended', async () => {
    const { urls, recover } = await frontierOf('amended');
    await urls.settle(1, 's0-1', [redirected('a', 's0-1')]);
    await urls.amend([{ id: 'a', from: placeIn('s0-1'), to: LOST.trailer }]);
    expect((await recover()).counts).toMatchObject({ succeeded: 0, pages: 0 });
  });

  it('waits while its session may still be writing', async () => {
    const { urls, recover } = await frontierOf('slow');
    expect(await recover(false)).toBeUndefined();
    await urls.claim(1, 's1-2', [entry('d')]);
    const commit = await recover();
    expect(commit.counts).toMatchObject({ discovered: 1 });
    expect(await recover(false)).toEqual(commit);
  });
});
