/** A session has died within a commit, and the commit's plan is damaged. What it had done is read off the URLs' items. */
import { type Commit, commitsOf } from '../archive/commits.ts';
import { entryOf, type Place } from '../archive/outcome.ts';
import type { Backend, RunRef } from '../backends/ports.ts';
import type { Candidate, Settlement, UrlState } from '../frontier/url-state.ts';
import { urlStore } from '../frontier/url-store.ts';
import { type Plan, rollForward, type StoredSegment } from './roll-forward.ts';

/** The outcome that a commit gave a URL, if any, even where the URL has been queued again since. */
function settlementOf(state: UrlState, commit: string, trailer: Place): Settlement | undefined {
  const { result, outcome, slot, retryAt, returns } = state;
  if (!result) return undefined;
  const settlement = { entry: entryOf(state), step: state.step - 1, result, block: outcome ?? trailer };
  if (slot === commit && result.disposition === 'retry') return { ...settlement, retryAt };
  const returned = returns?.find(({ segment }) => segment === trailer.segment);
  if (returned) return { ...settlement, step: returned.step, result: { ...result, counts: returned.counts } };
  return !slot && outcome?.segment === trailer.segment && !outcome.isAmendment ? settlement : undefined;
}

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
      const settlement = settlementOf(state, commit, trailer);
      if (settlement) settlements.push(settlement);
      if (state.returns?.some(({ by }) => by === commit)) candidates.push({ ...entryOf(state), again: 'redirected' });
      else if (state.foundBy === commit) candidates.push(entryOf(state));
    }
  }
  const tally = { codes: {}, requests: 0, requestMs: 0, records: 0, changes: 0, notices: [], isPartial: true as const };
  const nothing = { chunks: [], hosts: [], precedences: {}, deliver: false };
  return { version: 1, commit, session, at: backend.clock.now(), settlements, candidates, tally, ...nothing };
}

/**
 * A session that was only slow still has its plan in memory, and what it goes on to write cannot be foreseen. So until its
 * process `isGone`, this returns `undefined` unless the session has finished the commit itself.
 */
export async function commitWithoutPlan(
  backend: Backend,
  ref: RunRef,
  session: string,
  stored: StoredSegment,
  isGone: boolean,
): Promise<Commit | undefined> {
  for await (const commit of commitsOf(backend, ref)) if (commit.segment === stored.trailer.segment) return commit;
  return isGone ? rollForward(backend, ref, await planFromItems(backend, ref, session, stored), stored) : undefined;
}
