/** An operator's changes, each from a stored list to the next. Storing drops repeats: the first of them stands. */
import { GossamerError } from '../errors.ts';
import type { Job } from '../job/schema.ts';
import type { Seed } from './seed.ts';
import { seedIdentity, type SeedList } from './settings.ts';

const notSeeds = (job: Job, urls: string[]): GossamerError =>
  new GossamerError(
    'NOT_FOUND',
    `${job.name} has no seed ${urls.join(' or ')}, so nothing was changed. "gossamer seeds list ${job.name}" shows them.`,
  );

/** A removed seed keeps its line only where the definition or a discovery could bring it back. */
const remainsOf = (job: Job, seed: Seed): Seed[] =>
  seed.defined || job.discover ? [{ ...seed, replaces: undefined, removed: true }] : [];

/** New seeds go to the end, and a removed one that has kept its line comes back in its place. */
export async function* withAdded(job: Job, list: SeedList, added: SeedList): AsyncGenerator<Seed> {
  const idOf = seedIdentity(job);
  const removed = new Set<string>();
  for await (const seed of list()) if (seed.removed) removed.add(idOf(seed.url));
  if (removed.size > 0) for await (const { url } of added()) removed.delete(idOf(url));
  for await (const seed of list()) {
    const isBack = seed.removed && !removed.has(idOf(seed.url));
    yield isBack ? { ...seed, removed: undefined, since: undefined } : seed;
  }
  yield* added();
}

export async function* withRemoved(job: Job, list: SeedList, urls: string[]): AsyncGenerator<Seed> {
  const idOf = seedIdentity(job);
  const unmet = new Map(urls.map((url) => [idOf(url), url]));
  for await (const seed of list()) {
    if (!seed.removed && unmet.size > 0 && unmet.delete(idOf(seed.url))) yield* remainsOf(job, seed);
    else yield seed;
  }
  if (unmet.size > 0) throw notSeeds(job, [...unmet.values()]);
}

/** The new URL takes the old one's place, and leaves any other that it had. */
export async function* withUpdated(job: Job, list: SeedList, from: string, to: string): AsyncGenerator<Seed> {
  const idOf = seedIdentity(job);
  const [fromId, toId] = [idOf(from), idOf(to)];
  let defined: Seed['defined'];
  for await (const seed of list()) if (seed.defined && idOf(seed.url) === toId) defined = true;
  let isMet = false;
  for await (const seed of list()) {
    const id = idOf(seed.url);
    if (id === fromId && !seed.removed) {
      isMet = true;
      yield { url: to, defined, replaces: seed.defined ? seed.url : seed.replaces };
      yield* remainsOf(job, seed);
    } else if (id !== toId) yield seed;
  }
  if (!isMet) throw notSeeds(job, [from]);
}
