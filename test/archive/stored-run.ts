import { onTestFinished } from 'vitest';
import { saveJob } from '../../lib/controller/jobs/save.ts';
import { startRun } from '../../lib/controller/lifecycle/start.ts';
import { addOutcome } from '../../lib/run/draft.ts';
import { inSession } from '../../lib/run/editing.ts';
import { readRun, updateRun } from '../../lib/run/run.ts';
import { parseJob } from '../../lib/job/file.ts';
import { createIdentity } from '../../lib/scope/url.ts';
import { readSettings } from '../../lib/seeds/settings.ts';
import { openLocalBackend } from '../support/backends.ts';

/** What a run makes of a product page whose price has changed. `more` overrides any of it. */
export function repriced(name, price, more = {}) {
  const url = `https://shop.example/${name}`;
  const record = { key: name, url, type: 'product', fields: { name, price }, firstSeen: 1e12, lastSeen: 1e12 };
  return {
    ...createIdentity({ scope: { ignoreParameters: [] } })(url),
    ...{ path: 'L', disposition: 'succeeded', code: 200, step: 0, at: 1e12 },
    answer: { status: 200, type: 'text/html', bytes: 1, digest: 'sha1:A', checkedAt: 1e12 },
    pageState: { records: [record] },
    changes: [{ url, key: name, change: 'changed', fields: { price: { from: 1, to: price } } }],
    ...more,
  };
}

/** A job named `shop` in a real store, with a run that takes commits of given outcomes. */
export async function storedRun(sinks = [], number = 1) {
  const { backend, close } = await openLocalBackend();
  onTestFinished(close);
  const define = (sinks) =>
    saveJob(backend, parseJob({ seeds: 'https://shop.example/', sinks }, { name: 'shop', folder: '.' }));
  const entry = await define(sinks);
  let { run } = await startRun(backend, entry);
  while (run.run < number) {
    await updateRun(backend, run, (run) => ({ ...run, state: 'FINISHED', exit: 'FINISHED' }));
    ({ run } = await startRun(backend, entry));
  }
  const context = async (mustStop = () => false) => ({
    backend,
    run: await readRun(backend, run),
    settings: await readSettings(backend, run.job),
    mustStop,
  });
  async function commit(...outcomes) {
    const { job } = await readSettings(backend, run.job);
    await backend.clock.sleep(2);
    await inSession(backend, run, { kind: 'add' }, async (session) => {
      const draft = session.draft(job);
      for (const outcome of outcomes) addOutcome(draft, outcome);
      await session.commit(draft, job);
    });
  }
  return { backend, define, context, commit };
}
