/** The jobs of a stack, checked, with the files and modules that they need and no path of this machine. */
import { statSync } from 'node:fs';
import { basename, relative, resolve, sep } from 'node:path';
import { DEFAULT_MAX_COST } from '../lib/backends/aws/resources.ts';
import { GossamerError } from '../lib/errors.ts';
import { findJobFiles, isSeedFile, type JobDefinition, loadJobFile } from '../lib/job/file.ts';
import type { Job } from '../lib/job/schema.ts';
import { namesSecret } from '../lib/job/secrets.ts';
import { contact as contactSchema } from '../lib/job/values.ts';
import { bundleModule } from '../lib/pipeline/plugins/modules.ts';

/** Lambda takes 250 MB, code included. */
const MOST_FILE_BYTES = 200_000_000;

export interface JobSettings {
  /** A folder of job files, a job file, or a list of either. */
  jobs?: string | readonly string[];
  /** An email address or URL for the sites that are crawled. Each job needs this one or its own. */
  contact?: string;
  /** Dollars a run, for jobs that set no `limits.cost`. The default is 10. */
  maxCost?: number;
}

export interface JobAssets {
  jobs: Job[];
  /** Seed files and traffic records: the path of each here, by its path in the trigger's bundle. */
  files: Record<string, string>;
  /** Source texts, by the name that the jobs now give them. */
  modules: Record<string, string>;
}

const jobFilesIn = (path: string): string[] =>
  statSync(path, { throwIfNoEntry: false })?.isFile() ? [path] : findJobFiles(path);

const pathFrom = (folder: string, path: string): string => relative(folder, resolve(folder, path)).replaceAll(sep, '/');

function pack({ job, folder }: JobDefinition, { files, modules }: JobAssets): Job {
  const addFile = (entry: string): string => {
    const inside = pathFrom(folder, entry);
    const name = /^(\.\.\/|\w:)/.test(inside) ? `outside/${Object.keys(files).length}/${basename(entry)}` : inside;
    files[`files/${job.name}/${name}`] = resolve(folder, entry);
    return name;
  };
  const packed = structuredClone(job);
  packed.seeds = job.seeds.map((entry) =>
    typeof entry === 'string' && isSeedFile(entry, folder) ? addFile(entry) : entry,
  );
  if (packed.fetch.cookies && !namesSecret(packed.fetch.cookies)) packed.fetch.cookies = addFile(packed.fetch.cookies);
  if (packed.discover) packed.discover.from = packed.discover.from.map(addFile);
  for (const entry of [...packed.extract, ...packed.filters, ...packed.valves, ...packed.sinks] as {
    module?: unknown;
  }[]) {
    if (typeof entry.module !== 'string') continue;
    const name = `${job.name}/${pathFrom(folder, entry.module)}`;
    modules[name] ??= bundleModule(entry.module);
    entry.module = name;
  }
  return packed;
}

export function collectJobAssets({ jobs = [], contact, maxCost = DEFAULT_MAX_COST }: JobSettings): JobAssets {
  if (contact !== undefined && !contactSchema.safeParse(contact).success) {
    throw new GossamerError('USAGE', `The contact "${contact}" is neither an email address nor an http(s) URL.`);
  }
  if (!(maxCost > 0 && Number.isFinite(maxCost))) {
    throw new GossamerError('USAGE', `maxCost is ${maxCost}. Give the dollars that a run may cost, such as 10.`);
  }
  const assets: JobAssets = { jobs: [], files: {}, modules: {} };
  const pathsByName = new Map<string, string>();
  for (const path of [jobs].flat().flatMap(jobFilesIn)) {
    const definition = loadJobFile(path);
    const { job } = definition;
    job.contact ??= contact;
    job.limits.cost ??= maxCost;
    if (!job.contact) {
      throw new GossamerError(
        'BAD_JOB',
        `${path} has no contact, so the sites that it crawls could not reach you. ` +
          'Add "contact:" to it, or give one for all jobs: -c contact=EMAIL, or the construct\'s contact prop.',
      );
    }
    const twin = pathsByName.get(job.name);
    if (twin) throw new GossamerError('BAD_JOB', `${twin} and ${path} are both the job ${job.name}. Rename one.`);
    pathsByName.set(job.name, path);
    assets.jobs.push(pack(definition, assets));
  }
  if (Object.values(assets.files).reduce((sum, path) => sum + statSync(path).size, 0) > MOST_FILE_BYTES) {
    throw new GossamerError(
      'BAD_JOB',
      `The jobs' seed files come to over ${MOST_FILE_BYTES / 1e6} MB, more than a Lambda function holds. ` +
        'Deploy without the largest, and load it with "gossamer seeds import".',
    );
  }
  return assets;
}

const SINKS_WITHOUT_SECRETS = ['file', 'dynamodb', 'module'];

/** Refuses a `${NAME}` that would fail only at the first run. */
export function checkSecrets(jobs: readonly Job[], given: readonly string[]): void {
  for (const job of jobs) {
    const sinks = job.sinks.filter(({ type }) => !SINKS_WITHOUT_SECRETS.includes(type));
    for (const [, name = ''] of JSON.stringify([job.fetch, job.login?.fields, sinks]).matchAll(
      /(?<!\$)\$\{([A-Za-z_]\w*)\}/g,
    )) {
      if (given.includes(name)) continue;
      throw new GossamerError(
        'BAD_JOB',
        `The job ${job.name} uses \${${name}}, which the stack does not have. ` +
          `Give it with -c secrets=${name}=SECRET_ID, or the construct's secrets prop.`,
      );
    }
  }
}
