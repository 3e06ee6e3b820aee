/** A job that its user did not name is called after its host, which other jobs may share. */
import type { Backend } from '../../backends/ports.ts';
import type { JobDefinition } from '../../job/file.ts';
import type { Job } from '../../job/schema.ts';
import { parseSeed, seedText } from '../../job/seed.ts';
import { createIdentity } from '../../scope/url.ts';
import { readSettings } from '../../seeds/settings.ts';
import { listJobs } from './jobs.ts';

/** Leaves room for a number in a name of 100 characters. */
const LONGEST_STEM = 94;

/** The seeds that one definition names and the next does not. A seed file stands for itself, whatever it lists. */
export function droppedSeeds(before: Job, after: Job): string[] {
  const identify = createIdentity(after);
  const idOf = (written: string): string => {
    const seed = parseSeed(written);
    return ('url' in seed && identify(seed.url)?.id) || written;
  };
  const kept = new Set(after.seeds.map(seedText).map(idOf));
  return before.seeds.map(seedText).filter((written) => !kept.has(idOf(written)));
}

/** Takes the name of the host's job with the most seeds that are all still given, or else a free one: `HOST-2`. */
export async function withOwnName(backend: Backend, definition: JobDefinition): Promise<JobDefinition> {
  if (!definition.isNamedAfterHost) return definition;
  const { job } = definition;
  const stem = `${job.name.slice(0, LONGEST_STEM)}-`;
  const relatives = (await listJobs(backend)).filter(
    ({ name }) => name === job.name || (name.startsWith(stem) && /^\d+$/.test(name.slice(stem.length))),
  );
  const fitting: { name: string; seeds: number }[] = [];
  for (const { id, name } of relatives) {
    const stored = (await readSettings(backend, id)).job;
    if (droppedSeeds(stored, job).length === 0) fitting.push({ name, seeds: stored.seeds.length });
  }
  const taken = new Set(relatives.map(({ name }) => name));
  let free = job.name;
  for (let number = 2; taken.has(free); number++) free = stem + number;
  const name = fitting.sort((a, b) => b.seeds - a.seeds)[0]?.name ?? free;
  return { ...definition, job: { ...job, name } };
}
