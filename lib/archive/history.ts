/** A URL over the runs. Each outcome names the index block of the one before, so a run costs one small read. */
import { pageOutcomes, type Storage } from './commits.ts';
import { watchDamage } from './damage.ts';
import type { Outcome } from './outcome.ts';
import { type Block, blockUnder, createRecall } from './recall.ts';

export interface Sighting {
  run: number;
  outcome: Outcome;
}

/** The block that named the one before is damaged, so the earlier runs are searched for the URL. */
async function latestBefore(
  storage: Storage,
  job: string,
  id: string,
  damagedRun: number,
): Promise<Sighting | undefined> {
  for (let run = damagedRun - 1; run > 0; run--) {
    for await (const outcome of pageOutcomes(storage, { job, run }, { kept: true }))
      if (outcome.id === id) return { run, outcome };
  }
  return undefined;
}

/** What became of a URL in each run that met it and is still stored, newest first. */
export async function* sightingsOf(
  source: Storage,
  job: string,
  id: string,
  latest: Block | undefined,
): AsyncGenerator<Sighting> {
  const { storage, found } = watchDamage(source);
  const recall = createRecall(storage, job);
  async function sightingAt(block: Block): Promise<Sighting | undefined> {
    const [run, outcome] = [parseInt(block.segment), await recall(id, block)];
    if (outcome) return { run, outcome };
    const isDamaged = [...found.values()].some(({ segment }) => segment === block.segment);
    return isDamaged ? latestBefore(storage, job, block.id ?? id, run) : undefined;
  }

  for (let block = latest, newer = Infinity; block;) {
    const sighting = await sightingAt(block);
    if (!sighting) return;
    // A run that was continued has a kept outcome behind its real one.
    if (sighting.run < newer) yield sighting;
    [block, newer] = [blockUnder(sighting.outcome.id, sighting.outcome.previous), sighting.run];
  }
}
