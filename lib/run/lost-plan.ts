/** A session has died within a commit, and the commit's plan is damaged. What it had done is read off the URLs' items. */
import { type Commit, commitsOf } from '../archive/commits.ts';
import { entryOf } from '../archive/outcome.ts';
import type { Backend, RunRef } from '../backends/ports.ts';
import type { Candidate, Settlement } from '../frontier/url-state.ts';
import { urlStore } from '../frontier/url-store.ts';
import { type Plan, rollForward, type StoredSegment } from './roll-forward.ts';

/** The plan of as much as had been done. A URL that it had not settled still waits, and is fetched again. */
async function planFromItems(
  backend: Backend,
  ref: RunRef,
  session: string,
  { trailer }: StoredSegment,
): Promise<Plan> {
  const commit = trailer.segment.slice(trailer.segment.indexOf('-') + 1);
  const [settlements, candidates]: [Settlement[], Candidate[]] = [[], []];
  for await (const states of urlStore(backend.store, ref.job).scan()) {
    for (const state of states.filter(({ run }) => run === ref.run)) {
      const { result, outcome, slot, retryAt, foundBy, returns } = state;
      const hasReturned = returns?.some(({ by }) => by === commit);
      const isRetried = slot === commit && result?.disposition === 'retry';
      if (isRetried || (result && outcome?.segment === trailer.segment && !slot))
        settlements.push({ entry: entryOf(state), step: state.step - 1, result, retryAt, block: outcome ?? trailer });
      else if (foundBy === commit || hasReturned) candidates.push(entryOf(state));
    }
  }
  const tally = { codes: {}, requests: 0, requestMs: 0, records: 0, changes: 0, notices: [], isPartial: true as const };
  const nothing = { chunks: [], hosts: [], precedences: {}, deliver: false };
  return { version: 1, commit, session, at: backend.clock.now(), settlements, candidates, tally, ...nothing };
}

export async function commitWithoutPlan(
  backend: Backend,
  ref: RunRef,
  session: string,
  stored: StoredSegment,
): Promise<Commit> {
  for await (const commit of commitsOf(backend, ref)) if (commit.segment === stored.trailer.segment) return commit;
  return rollForward(backend, ref, await planFromItems(backend, ref, session, stored), stored);
}
