import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { GossamerError, messageOf } from '../errors.ts';
import { decodeFile } from '../text-file.ts';
import { crossCheck, missingUnits } from './checks.ts';
import { explain } from './explain.ts';
import { badJob, isMapping, type Problem } from './problem.ts';
import { jobSchema, type Job } from './schema.ts';
import { isFile } from './seed.ts';
import { readYaml } from './yaml.ts';

export { isSeedFile } from './seed.ts';

export interface JobDefinition {
  job: Job;
  /** The absolute folder from which the job's seed files and traffic records are found. */
  folder: string;
  /** Nobody chose its name, so it must not take the place of another job of that host. */
  isNamedAfterHost?: boolean;
}

/** Where a job came from. The name is for a job that gives none, and is made valid. */
interface Origin {
  name: string;
  folder: string;
  /** False for a job that gets its seeds from an import. */
  needsSeeds?: boolean;
}

/** A job is stored as one item, and DynamoDB's hold 400 KB. */
export const LARGEST_FILE = 256_000;
const JOB_FILE = /^[^.#~].*\.(ya?ml|json)$/i;
const PROJECT_FILE = /^(package(-lock)?|tsconfig.*|cdk(\..+)?|.+\.schema)\.json$/i;

/** Reads a YAML or JSON job file. A `BAD_JOB` error lists all its problems, each with its line. */
export const loadJobFile = (path: string, options?: Pick<Origin, 'needsSeeds'>): JobDefinition =>
  parseJobText(readJobText(path), path, options);

/** The same for what is to be the file at this path. */
export function parseJobText(
  text: string,
  path: string,
  { needsSeeds }: Pick<Origin, 'needsSeeds'> = {},
): JobDefinition {
  const { value, lineOf } = readYaml(text, path);
  const input = withoutEmptySections(value ?? {});
  const checked = check(input, { name: basename(path, extname(path)), folder: dirname(path), needsSeeds });
  const problems = [...missingUnits(input), ...(Array.isArray(checked) ? checked : [])];
  if (problems.length === 0 && !Array.isArray(checked)) return checked;
  throw badJob(
    path,
    problems.map((problem) => ({ ...problem, line: lineOf(problem.path) })),
  );
}

/** Checks a job that a program or the command line put together. */
export function parseJob(input: unknown, origin: Origin): JobDefinition {
  const checked = check(input, origin);
  if (Array.isArray(checked)) throw badJob('The job', checked);
  return checked;
}

/** The paths of the job files directly in a folder, in order of name. */
export function findJobFiles(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((file) => JOB_FILE.test(file) && !PROJECT_FILE.test(file))
      .sort()
      .map((file) => join(folder, file))
      .filter(isFile);
  } catch (cause) {
    throw new GossamerError('USAGE', `Cannot list ${folder} (${messageOf(cause)}). Name a folder of job files.`, {
      cause,
    });
  }
}

export function readJobText(path: string): string {
  if (!isFile(path)) {
    throw new GossamerError(
      'BAD_JOB',
      `There is no job file ${path}. Check the path, or write one with "gossamer init".`,
    );
  }
  try {
    if (statSync(path).size <= LARGEST_FILE) return decodeFile(readFileSync(path));
  } catch (cause) {
    throw new GossamerError('BAD_JOB', `Cannot read ${path}: ${messageOf(cause)}`, { cause });
  }
  throw new GossamerError('BAD_JOB', `${path} is over ${LARGEST_FILE / 1000} kB. Move its seeds to a seed file.`);
}

/** Drops an editor's `$schema`, and sections whose every line has been commented out. */
export function withoutEmptySections(input: unknown): unknown {
  if (!isMapping(input)) return input;
  const isEmpty = (key: string) => key === '$schema' || (input[key] === null && key in jobSchema.shape);
  return Object.fromEntries(Object.entries(input).filter(([key]) => !isEmpty(key)));
}

function check(input: unknown, origin: Origin): JobDefinition | Problem[] {
  if (!isMapping(input)) {
    return [{ path: [], message: 'A job is keys with values, such as "seeds: [https://example.com/]".' }];
  }
  if (Array.isArray(input.seeds) && Buffer.byteLength(input.seeds.join('","')) > LARGEST_FILE) {
    return [{ path: ['seeds'], message: `They come to over ${LARGEST_FILE / 1000} kB. Move them to a seed file.` }];
  }
  const folder = resolve(origin.folder);
  const problems = crossCheck(input, folder, origin.needsSeeds);
  const parsed = jobSchema.safeParse(input);
  if (!parsed.success) return [...explain(parsed.error.issues, input), ...problems];
  if (problems.length > 0) return problems;

  const job = { ...parsed.data, name: parsed.data.name ?? validName(origin.name) };
  for (const entry of [...job.extract, ...job.valves, ...job.sinks]) {
    if ('module' in entry) entry.module = resolve(folder, entry.module);
  }
  return { job, folder };
}

/** Letters outside ASCII become their code points, so that two such files do not share a job. */
const validName = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .replace(/[^\P{L}a-zA-Z]/gu, (letter) => letter.codePointAt(0)!.toString(16))
    .replace(/[^\w.-]+/g, '-')
    .replace(/^[_.-]+|-+$/g, '')
    .slice(0, 100) || 'job';

/** For an argument that is either a job file or a stored job's name. */
export const jobFileNamed = (nameOrFile: string): JobDefinition | undefined =>
  /\.(ya?ml|json)$/i.test(nameOrFile) && isFile(nameOrFile) ? loadJobFile(nameOrFile) : undefined;
