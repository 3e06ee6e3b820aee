/** Moves the URLs whose ids an edit has changed, with their past. It can stop after any shard and go on from there. */
import { Code, entryOf } from '../../archive/outcome.ts';
import type { Backend } from '../../backends/ports.ts';
import { REMOVE } from '../../backends/table.ts';
import { groupBy } from '../../collections.ts';
import { rekeyed, supersedes } from '../../frontier/rekey.ts';
import { updateUrls, type UrlItem } from '../../frontier/url-items.ts';
import { isWaiting, type UrlState } from '../../frontier/url-state.ts';
import { URL_SHARDS, urlStore } from '../../frontier/url-store.ts';
import type { Job } from '../../job/schema.ts';
import { addCandidate, addOutcome } from '../../run/draft.ts';
import { type Run, updateRun } from '../../run/run.ts';
import type { WorkerSession } from '../../run/session.ts';
import { createIdentity, withRequest } from '../../scope/url.ts';
import type { Settings } from '../../seeds/settings.ts';
import { letLeaseRenew } from '../edits/session.ts';

interface Move {
  item: UrlItem;
  id: string;
}

const REQUEUED = {
  disposition: 'disregarded',
  code: Code.blockedByUser,
  reason: 'the job has changed which URLs are one page, so it was queued anew',
} as const;

/** A URL that gives way to another keeps its item, so that it has its past again if the edit is undone. */
async function moveItems({ store }: Backend, { job, run }: Run, moves: Move[]): Promise<void> {
  const rivals = [...groupBy(moves, ({ id }) => id)];
  const states = await updateUrls(
    store,
    job,
    rivals.map(([id]) => id),
    (held, index) => {
      const best = rivals[index]![1].map(({ item, id }) => rekeyed(item.value, id, run)).reduce(
        (best, moved) => (supersedes(moved, best, run) ? moved : best),
        held,
      );
      return best === held ? undefined : best;
    },
  );
  const hasMoved = ({ value }: UrlItem, { url, run, foundBy }: UrlState): boolean =>
    url === value.url && run === value.run && foundBy === value.foundBy;
  const left = rivals.flatMap(([, own], index) => own.filter(({ item }) => hasMoved(item, states[index]!)));
  const [ids, known] = [left.map(({ item }) => item.value.id), left.map(({ item }) => item.stored)];
  await updateUrls(store, job, ids, (state) => state && REMOVE, { known });
}

/** Queue chunks and counts know a waiting URL by its id, so it is settled under the old one and claimed under the new. */
async function requeue(session: WorkerSession, job: Job, moves: Move[], at: number): Promise<void> {
  const draft = session.draft(job);
  for (const { item, id } of moves) {
    const state = item.value;
    addOutcome(draft, { ...entryOf(state), ...REQUEUED, step: state.step, at, previous: state.before }, item);
    if (!draft.candidates.has(id)) addCandidate(draft, { ...entryOf(state), id, again: 'disregarded' });
  }
  await session.commit(draft, job);
}

/**
 * Returns whether all URLs are under their ids. The session must have the run to itself. In a run that is under way the
 * URLs that wait go in a second pass, so that none takes the place of one that the run has fetched.
 */
export async function rekeyUrls(
  backend: Backend,
  session: WorkerSession,
  run: Run,
  { job, identity }: Settings,
  mustStop: () => boolean,
): Promise<boolean> {
  if (!identity) return true;
  const { revision } = identity;
  const progress = run.rekeyed?.revision === revision ? run.rekeyed : undefined;
  const isMidRun = progress ? progress.isMidRun : run.totals.counts.discovered > 0 || undefined;
  const all = isMidRun ? 2 * URL_SHARDS : URL_SHARDS;
  let shards = progress?.shards ?? 0;
  if (shards === all) return true;
  const identify = createIdentity(job);
  do {
    const isSecondPass = shards >= URL_SHARDS;
    for await (const items of urlStore(backend.store, run.job).scanShard(shards % URL_SHARDS)) {
      const moves = items
        .filter(({ value }) => !value.kind && isSecondPass === (value.run === run.run && isWaiting(value)))
        .map((item) => ({ item, id: withRequest(identify(item.value.url)!, item.value.request, item.value.card).id }))
        .filter(({ item, id }) => id !== item.value.id);
      if (moves.length > 0) await moveItems(backend, run, moves);
      if (moves.length > 0 && isSecondPass) await requeue(session, job, moves, backend.clock.now());
      await letLeaseRenew(backend);
    }
  } while (++shards < all && !mustStop());
  await updateRun(backend, run, (run) => ({ ...run, rekeyed: { revision, shards, isMidRun } }));
  return shards === all;
}
