import { entryOf } from '../../archive/outcome.ts';
import type { Backend } from '../../backends/ports.ts';
import { batches } from '../../collections.ts';
import { urlStore } from '../../frontier/url-store.ts';
import { addCandidate } from '../../run/draft.ts';
import { type HostFacts, updateHosts } from '../../frontier/hosts.ts';
import { activeTime, readRun, type Run, updateRun } from '../../run/run.ts';
import { isWaiting, type UrlState } from '../../frontier/url-state.ts';
import type { Matcher } from '../../job/pattern.ts';
import { readSettings } from '../../seeds/settings.ts';
import { inOpenRun, letLeaseRenew, URLS_A_COMMIT } from './session.ts';
import { GossamerError } from '../../errors.ts';
import type { Job } from '../../job/schema.ts';
import { leastCap, limitReached } from '../../run/limits.ts';
import { dollars } from '../../wording.ts';
import { reopenRun } from '../lifecycle/start.ts';

async function* failures(backend: Backend, run: Run, matches: Matcher): AsyncGenerator<UrlState> {
  for await (const states of urlStore(backend.store, run.job).scan()) {
    for (const state of states) {
      if (state.run === run.run && !isWaiting(state) && state.result!.disposition === 'failed' && matches(state.url))
        yield state;
    }
    await letLeaseRenew(backend);
  }
}

/** A delay that the server asked for is kept. */
const withoutErrors = (facts: HostFacts): HostFacts => ({
  ...facts,
  errors: 0,
  faults: 0,
  crashes: 0,
  failing: undefined,
  isDown: undefined,
  downMs: undefined,
  lastFailure: undefined,
  delay: facts.delay?.cause === 'errors' ? undefined : facts.delay,
  robots: Object.fromEntries(Object.entries(facts.robots).filter(([, state]) => state?.is === 'known')),
});

/** A run that has ended, or is about to end at a limit, fetches the failures and nothing else. */
function retryingOf(run: Run, job: Job, now: number): Run['retrying'] {
  if (limitReached({ cost: job.limits.cost }, run, 0)) {
    const advice = `Crawl it with --max-cost above ${dollars(leastCap(run))} first.`;
    throw new GossamerError(
      'WRONG_STATE',
      `Run ${run.run} of ${run.name} is at its cost limit, so nothing was queued. ${advice}`,
    );
  }
  if (run.state !== 'FINISHED' && !limitReached(job.limits, run, activeTime(run, now))) return undefined;
  return { since: Math.min(run.endedAt ?? now, now), isStopped: run.exit === 'FINISHED_ABORTED' };
}

/** Queues the failed URLs that match again, and gives their hosts a fresh start. Returns how many pages that was. */
export async function retryUrls(backend: Backend, run: Run, matches: Matcher): Promise<number> {
  if (run.state === 'FINISHED' && (await failures(backend, run, matches).next()).done) return 0;
  const { job } = await readSettings(backend, run.job);
  const retrying = run.retrying ?? retryingOf(run, job, backend.clock.now());
  if (run.state === 'FINISHED') await reopenRun(backend, run, retrying);
  return inOpenRun(backend, await readRun(backend, run), 'edit', async (session) => {
    await updateRun(backend, run, (run) => retrying && { ...run, retrying });
    let queued = 0;
    for await (const states of batches(failures(backend, run, matches), URLS_A_COMMIT)) {
      const hosts = [...new Set(states.map(({ host }) => host))];
      await updateHosts(
        backend.store,
        run,
        hosts,
        (host) => host && { ...host, retired: undefined, facts: withoutErrors(host.facts) },
      );
      const draft = session.draft(job);
      for (const state of states) addCandidate(draft, { ...entryOf(state), again: 'failed' });
      queued -= (await session.commit(draft, job)).counts.failed;
    }
    return queued;
  });
}
