/**
 * A run that ends early carries along the earlier pages that it never reached. So every run is whole by itself: its
 * records are all there, the next run starts from it alone, and the runs before it may be deleted.
 */
import { carriedFrom, entryOf } from '../../archive/outcome.ts';
import { createRecall, recallBefore } from '../../archive/recall.ts';
import type { Backend } from '../../backends/ports.ts';
import { slices } from '../../collections.ts';
import { addOutcome, isBlank } from '../../run/draft.ts';
import type { WorkerSession } from '../../run/session.ts';
import { allChunks, openChunks } from '../../frontier/queue-chunks.ts';
import { isKept } from '../../frontier/url-state.ts';
import type { Job } from '../../job/schema.ts';

const OUTCOMES_A_COMMIT = 1000;
const RECALLS_AT_ONCE = 32;

/** Returns whether it got to the end. */
export async function keepUnreached(
  backend: Backend,
  session: WorkerSession,
  job: Job,
  mustStop: () => boolean,
): Promise<boolean> {
  const recall = createRecall(backend, session.ref.job);
  let draft = session.draft(job);
  for await (const chunks of allChunks(backend.store, session.ref)) {
    const waiting = (await openChunks(backend.store, session.ref, chunks)).flatMap(({ waiting }) => waiting);
    const unkept = waiting.filter(({ value }) => value.before && !value.kind && !isKept(value));
    for (const items of slices(unkept, RECALLS_AT_ONCE)) {
      const befores = await Promise.all(items.map(({ value }) => recallBefore(recall, value)));
      for (const [index, item] of items.entries()) {
        const [state, before] = [item.value, befores[index]];
        if (!before) continue;
        const kept = { disposition: 'kept', code: before.code, step: state.step, at: before.at } as const;
        addOutcome(draft, { ...entryOf(state), ...kept, ...carriedFrom(before), previous: state.before }, item);
      }
    }
    if (draft.settlements.length < OUTCOMES_A_COMMIT) continue;
    await session.commit(draft, job);
    if (mustStop()) return false;
    draft = session.draft(job);
  }
  if (!isBlank(draft)) await session.commit(draft, job);
  return true;
}
