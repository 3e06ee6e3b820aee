import { parse } from 'node:path';
import { type JobDefinition, loadJobFile, parseJob } from '../job/file.ts';
import type { Job, WrittenJob as Written } from '../job/schema.ts';
import { isSeedFile, parseSeed, seedText } from '../job/seed.ts';

type OneOrMore<T> = T | T[];
type InputSettings = Record<string, unknown>;

/** What a job file holds, as an object. Paths in it are found from the working directory. */
export interface JobInput extends Omit<Written, 'scope' | 'valves'> {
  scope?: Job['scope']['mode'] | Partial<Job['scope']>;
  valves?: OneOrMore<string | (InputSettings & { module: string })>;
}

/** As on the command line: the first seed's host, or its file's name. */
function defaultName(job: JobInput | undefined): string {
  const [entry] = [job?.seeds].flat();
  const first = entry && seedText(entry as Job['seeds'][number]);
  if (typeof first !== 'string') return 'job';
  if (isSeedFile(first, '.')) return parse(first).name;
  const seed = parseSeed(first);
  return 'url' in seed ? new URL(seed.url).hostname : 'job';
}

export function definitionOf(job: JobInput | string): JobDefinition {
  if (typeof job === 'string') return /^https?:\/\//i.test(job) ? definitionOf({ seeds: job }) : loadJobFile(job);
  const definition = parseJob(job, { name: defaultName(job), folder: '.' });
  const [first] = definition.job.seeds;
  return { ...definition, isNamedAfterHost: !job.name && first !== undefined && !isSeedFile(seedText(first), '.') };
}
