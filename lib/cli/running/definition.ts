/** The job that `crawl`'s arguments and flags describe. */
import { basename, extname } from 'node:path';
import type { Backend } from '../../backends/ports.ts';
import { findJob, listJobs } from '../../controller/jobs/jobs.ts';
import { codeOf, GossamerError } from '../../errors.ts';
import { explain } from '../../job/explain.ts';
import { type JobDefinition, loadJobFile, parseJob } from '../../job/file.ts';
import { renderMode, renderSettingsOf } from '../../job/render.ts';
import { type Job, jobSchema, nofollow } from '../../job/schema.ts';
import { isFile, isSeedFile, parseSeed, seedUrlOf } from '../../job/seed.ts';
import { closest } from '../../job/closest.ts';
import { contact, count, dollarAmount, duration, milliseconds, name, size } from '../../job/values.ts';
import { readSettings } from '../../seeds/settings.ts';
import { type Flags, withBackend } from '../command.ts';
import type * as z from 'zod';

type Text =
  | 'name'
  | 'scope'
  | 'nofollow'
  | 'delay'
  | 'maxPages'
  | 'maxHops'
  | 'maxBytes'
  | 'maxTime'
  | 'maxCost'
  | 'contact'
  | 'workers'
  | 'render';

export type CrawlFlags = Flags &
  Partial<Record<Text, string> & Record<'embeds' | 'checkLinks' | 'allowPrivate' | 'newRun' | 'detach', boolean>>;

const JOB_FILE = /\.(ya?ml|json)$/i;

export function valueOf<T>(flags: CrawlFlags, key: Text, schema: z.ZodType<T>): T | undefined {
  const text = flags[key];
  if (text === undefined) return undefined;
  const parsed = schema.safeParse(text);
  if (parsed.success) return parsed.data;
  const flag = key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  throw new GossamerError('USAGE', `--${flag} cannot be "${text}". ${explain(parsed.error.issues, text)[0]!.message}`);
}

/** Checks the flags, and returns what they do to a job. */
function overridesOf(flags: CrawlFlags): (job: Job) => Job {
  const given = <T extends object>(values: T): Partial<T> =>
    Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<T>;
  const top = given({
    name: valueOf(flags, 'name', name),
    contact: valueOf(flags, 'contact', contact),
    workers: valueOf(flags, 'workers', count(0)),
  });
  const scope = given({
    mode: valueOf(flags, 'scope', jobSchema.shape.scope)?.mode,
    maxHops: valueOf(flags, 'maxHops', count(0)),
    nofollow: valueOf(flags, 'nofollow', nofollow),
    embeds: flags.embeds,
    checkLinks: flags.checkLinks,
    allowPrivate: flags.allowPrivate,
  });
  const limits = given({
    pages: valueOf(flags, 'maxPages', count(1)),
    bytes: valueOf(flags, 'maxBytes', size),
    time: valueOf(flags, 'maxTime', duration),
    cost: valueOf(flags, 'maxCost', dollarAmount),
  });
  const politeness = given({ delay: valueOf(flags, 'delay', milliseconds) });
  const when = valueOf(flags, 'render', renderMode);
  return (job) => ({
    ...job,
    ...(when && { render: { ...renderSettingsOf(job), when } }),
    ...top,
    scope: { ...job.scope, ...scope },
    limits: { ...job.limits, ...limits },
    politeness: { ...job.politeness, ...politeness },
  });
}

/** A lone word may name a stored job, which goes before reading it as a host. */
const mayNameJob = (sources: string[]): boolean =>
  sources.length === 1 && name.safeParse(sources[0]).success && !isFile(sources[0]!);

function nameOf(source: string): string {
  if (isSeedFile(source, '.')) {
    if (isFile(source)) return basename(source, extname(source));
    throw new GossamerError('USAGE', `There is no file ${source}. Give a URL, a seed file or a job file.`);
  }
  return new URL(seedUrlOf(source, "Give a URL, a seed file, a job file or a job's name.")).hostname;
}

function definitionOf(sources: string[]): JobDefinition {
  const jobFile = sources.find((source) => JOB_FILE.test(source) && isSeedFile(source, '.'));
  if (jobFile && sources.length > 1)
    throw new GossamerError('USAGE', `Give the job file ${jobFile} alone, and put further seeds in it.`);
  if (jobFile) return loadJobFile(jobFile);
  const definition = parseJob({ seeds: sources }, { name: sources.map(nameOf)[0]!, folder: '.' });
  return { ...definition, isNamedAfterHost: !isSeedFile(sources[0]!, '.') };
}

async function storedJob(flags: CrawlFlags, word: string): Promise<Job | undefined> {
  const load = async (backend: Backend): Promise<Job | undefined> => {
    const entry = await findJob(backend, word);
    if (entry) return (await readSettings(backend, entry.id)).job;
    if ('url' in parseSeed(word)) return undefined;
    const names = (await listJobs(backend)).map((job) => job.name);
    const near = closest(word, names);
    if (near) throw new GossamerError('USAGE', `There is no job or file named ${word}. Did you mean ${near}?`);
    return undefined;
  };
  return withBackend(flags, load).catch((error: unknown) => {
    if (codeOf(error) === 'NOT_FOUND') return undefined;
    throw error;
  });
}

/** A stored job comes without a folder: its seeds and modules are stored with it. */
export async function jobToCrawl(flags: CrawlFlags, sources: string[]): Promise<JobDefinition | { job: Job }> {
  const override = overridesOf(flags);
  const stored = mayNameJob(sources) && !flags.name ? await storedJob(flags, sources[0]!) : undefined;
  if (stored) return { job: override(stored) };
  const { job, folder, isNamedAfterHost } = definitionOf(sources);
  return { job: override(job), folder, isNamedAfterHost: isNamedAfterHost && !flags.name };
}
