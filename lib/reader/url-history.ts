/** A URL over the runs. Each outcome names the index block of the one before, so a run costs one small read. */
import type { Storage } from '../archive/commits.ts';
import { watchDamage } from '../archive/damage.ts';
import type { Outcome } from '../archive/outcome.ts';
import { type Block, blockUnder, createRecall } from '../archive/recall.ts';
import { stateOfUrl } from '../frontier/rekey.ts';
import { latestOutcomeOf } from '../frontier/url-state.ts';
import { currentPages, openReader } from './run-reader.ts';

export interface RunOutcome {
  run: number;
  outcome: Outcome;
}

/** The block that named the one before is damaged, so the earlier runs are searched for the URL. */
async function latestBefore(
  storage: Storage,
  job: string,
  id: string,
  damagedRun: number,
): Promise<RunOutcome | undefined> {
  for (let run = damagedRun - 1; run > 0; run--) {
    for await (const pages of currentPages(await openReader(storage, { job, run }))) {
      const outcome = pages.find((page) => page.id === id);
      if (outcome) return { run, outcome };
    }
  }
  return undefined;
}

/** What became of a URL in each run that met it and is still stored, newest first. */
export async function* outcomesOfUrl(
  source: Storage,
  job: string,
  id: string,
  latest: Block | undefined,
): AsyncGenerator<RunOutcome> {
  const { storage, found } = watchDamage(source);
  const recall = createRecall(storage, job);
  async function outcomeAt(block: Block): Promise<RunOutcome | undefined> {
    const [run, outcome] = [parseInt(block.segment), await recall(id, block)];
    if (outcome) return { run, outcome };
    const isDamaged = [...found.values()].some(({ segment }) => segment === block.segment);
    return isDamaged ? latestBefore(storage, job, block.id ?? id, run) : undefined;
  }

  for (let block = latest, newer = Infinity; block;) {
    const entry = await outcomeAt(block);
    if (!entry) return;
    // A run that was continued has a kept outcome behind its real one.
    if (entry.run < newer) yield entry;
    [block, newer] = [blockUnder(entry.outcome.id, entry.outcome.previous), entry.run];
  }
}

/** The same for a URL in any spelling. It gives nothing if no stored run has dealt with the URL. */
export async function* urlHistory(storage: Storage, job: string, url: string): AsyncGenerator<RunOutcome> {
  const state = await stateOfUrl(storage.store, job, url);
  if (state) yield* outcomesOfUrl(storage, job, state.id, latestOutcomeOf(state));
}
