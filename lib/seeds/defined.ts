/** The seeds that a job's definition names, and how they join its stored list. */
import { resolve } from 'node:path';
import { GossamerError } from '../errors.ts';
import type { JobDefinition } from '../job/file.ts';
import { templateOfSeed } from '../job/request.ts';
import type { Job } from '../job/schema.ts';
import { isSeedFile, parseSeed, seedText } from '../job/seed.ts';
import { hostKey } from '../scope/url.ts';
import { asDomain, domainMatcher } from './domains.ts';
import { createIdMap } from './id-map.ts';
import type { Seed } from './seed.ts';
import { seedIdentity, type SeedList } from './settings.ts';
import { fileOnDisk, listedSeeds, type OnProblem, trafficSeeds } from './sources.ts';

export type { SeedProblem } from './sources.ts';

/** Those of `seeds` are `defined`. The hosts in traffic records are not, since they outlast a log that is rotated. */
export async function* definedSeeds({ job, folder }: JobDefinition, onProblem?: OnProblem): AsyncGenerator<Seed> {
  const fileOf = (written: string) => fileOnDisk(written, resolve(folder, written));
  let any = false;
  for (const entry of job.seeds) {
    const written = seedText(entry);
    if (entry === written && isSeedFile(written, folder)) {
      for await (const { url } of listedSeeds(fileOf(written), onProblem)) {
        any = true;
        yield { url, defined: true };
      }
    } else {
      const seed = parseSeed(written);
      if ('problem' in seed) throw new GossamerError('BAD_JOB', `A seed of ${job.name} is unusable: ${seed.problem}.`);
      any = true;
      yield { url: seed.url, request: templateOfSeed(entry), defined: true };
    }
  }
  if (job.discover) {
    const { domains, from } = job.discover;
    for (const written of from) yield* trafficSeeds(fileOf(written), domains);
    if (!any && from.length === 0)
      for (const domain of domains) yield { url: `https://${asDomain(domain)}/`, defined: true };
  } else if (!any && job.seeds.length > 0 && !job.runWhileEmpty) {
    throw new GossamerError(
      'BAD_JOB',
      `There is no usable URL in ${job.seeds.map(seedText).join(', ')}. Give one URL a line.`,
    );
  }
}

/** The definition's seeds in its order, each as the operator left it, then the operator's own, then new sightings. */
export async function* withDefined(job: Job, list: SeedList, defined: AsyncIterable<Seed>): AsyncGenerator<Seed> {
  const idOf = seedIdentity(job);
  /** When each was listed, negative if it has been removed. */
  const listed = createIdMap();
  const replacements = new Map<string, Seed>();
  let isNew = true;
  for await (const seed of list()) {
    isNew = false;
    if (seed.defined || !seed.removed)
      listed.set(idOf(seed.url, seed.request), seed.removed ? -seed.since! : seed.since!);
    if (seed.replaces) replacements.set(idOf(seed.replaces), seed);
  }

  const sighted: Seed[] = [];
  for await (const seed of defined) {
    if (!seed.defined) sighted.push(seed);
    else if (isNew) yield seed;
    else {
      const id = idOf(seed.url, seed.request);
      const since = listed.get(id);
      if (replacements.has(id)) yield replacements.get(id)!;
      yield { ...seed, since: since && Math.abs(since), removed: (since ?? 0) < 0 || undefined };
    }
  }

  const isWanted = job.discover && domainMatcher(job.discover.domains);
  const isOfFormerDomain = ({ url, source }: Seed) => source && isWanted && !isWanted(hostKey(new URL(url)));
  for await (const seed of list()) if (!seed.defined && !isOfFormerDomain(seed)) yield seed;
  yield* sighted;
}
