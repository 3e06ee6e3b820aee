/** A job's settings as its owner edits them through a door: in its file if it has one, and else where it is stored. */
import { hash } from 'node:crypto';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import type { Backend } from '../../backends/ports.ts';
import type { JobEntry } from '../../controller/jobs/jobs.ts';
import { reviseJob } from '../../controller/jobs/save.ts';
import { checkBrowser } from '../../controller/lifecycle/browser.ts';
import type { Service } from '../../controller/local/service.ts';
import { GossamerError } from '../../errors.ts';
import {
  type JobDefinition,
  LARGEST_FILE,
  parseJob,
  parseJobText,
  readJobText,
  withoutEmptySections,
} from '../../job/file.ts';
import { BadJob, badJob, isMapping, type Problem } from '../../job/problem.ts';
import { withValues } from '../../job/rewrite.ts';
import { type Job, jobSchema } from '../../job/schema.ts';
import { isSeedFile, parseSeed, seedText } from '../../job/seed.ts';
import { writtenOf } from '../../job/written.ts';
import { readYaml } from '../../job/yaml.ts';
import { modulePaths } from '../../pipeline/plugins/modules.ts';
import type { Run } from '../../run/run.ts';
import { definedSeeds, withDefined } from '../../seeds/defined.ts';
import type { Seed } from '../../seeds/seed.ts';
import { readSettings, seedIdentity, type SeedList } from '../../seeds/settings.ts';
import { startNewJob } from '../crawl.ts';
import { newJobPath, writeJobFile } from './files.ts';
import { hideSecrets, withoutSecrets, withSecrets } from './hiding.ts';
import { deploymentProblems, newFileProblems } from './rules.ts';

/** On a laptop the service drives the runs and reads the job files. A stack drives its own. */
export interface Engine {
  backend: Backend;
  service?: Service;
}

export type Written = Record<string, unknown>;

/** It holds no secret. */
export interface EditableSettings {
  text: string;
  written: Written;
  /** Names this text, so that an edit cannot undo one that came between. */
  version: string;
  path?: string;
}

const SOURCE = 'The job';

const yamlOf = (written: Written): string =>
  stringify(written, { lineWidth: 0, singleQuote: true, aliasDuplicateObjects: false });

function writtenIn(text: string): Written {
  const { value } = readYaml(text, SOURCE);
  return isMapping(value) ? value : {};
}

async function sourceOf(
  { backend, service }: Engine,
  { id, name }: JobEntry,
): Promise<{ text: string; job: Job; path?: string }> {
  const [path, { job }] = [service?.fileOf(name), await readSettings(backend, id)];
  return { path, job, text: path ? readJobText(path) : yamlOf(writtenOf(job)) };
}

function editable({ text: whole, path }: { text: string; path?: string }): EditableSettings {
  // In a text that is no YAML, nothing says where the secrets are.
  readYaml(whole, path ?? SOURCE);
  const { text } = hideSecrets(whole);
  return { text, written: writtenIn(text), version: hash('sha256', text).slice(0, 16), path };
}

export const openSettings = async (engine: Engine, entry: JobEntry): Promise<EditableSettings> =>
  editable(await sourceOf(engine, entry));

function problemsOf(check: () => unknown): Problem[] {
  try {
    check();
    return [];
  } catch (error) {
    if (error instanceof BadJob) return error.problems;
    throw error;
  }
}

/** A stored job may name files that lie elsewhere, or have no seeds. What was so before the edit is no problem. */
function parseStored(text: string, before: string, name: string): Job {
  const check = (text: string): Problem[] => problemsOf(() => parseJobText(text, `${name}.yaml`));
  const had = check(before).flatMap(({ message }) => (/^There is no/.test(message) ? message : []));
  const problems = check(text).filter(({ message }) => !had.includes(message));
  if (problems.length > 0) throw badJob(SOURCE, problems);
  const job = jobSchema.parse(withoutEmptySections(writtenIn(text)));
  return { ...job, name: job.name ?? name };
}

const isFileSeed = (seed: Job['seeds'][number]): boolean => typeof seed === 'string' && isSeedFile(seed, '.');

/** The files of a stored job cannot be read again, so what they gave stays for as long as the job names one. */
async function* seedsWithoutFiles(before: Job, job: Job, list: SeedList): AsyncGenerator<Seed> {
  const seeds = job.seeds.filter((seed) => !isFileSeed(seed));
  if (seeds.length > 0) yield* definedSeeds({ job: { ...job, seeds, discover: undefined }, folder: '.' });
  if (!job.seeds.some(isFileSeed)) return;
  const idOf = seedIdentity(job);
  const urls = before.seeds.filter((seed) => !isFileSeed(seed)).map((seed) => parseSeed(seedText(seed)));
  const named = new Set(urls.flatMap((seed) => ('url' in seed ? idOf(seed.url) : [])));
  for await (const { url, defined } of list()) if (defined && !named.has(idOf(url))) yield { url, defined };
}

/** `serve` runs the schedules of job files, so a job that gets a schedule gets a file. Returns where that is to lie. */
function pathForSchedule(folder: string | undefined, text: string, before: Job, job: Job): string | undefined {
  if (folder === undefined || job.schedule === undefined) return undefined;
  const isWhole = problemsOf(() => parseJobText(text, join(folder, 'job.yaml'))).length === 0;
  if (isWhole && !job.seeds.some(isFileSeed) && modulePaths(job).length === 0) return newJobPath(folder, job.name);
  if (job.schedule === before.schedule) return undefined;
  const message = 'This job needs files that lie beside its own. Give it a schedule there, and serve that folder.';
  throw badJob(SOURCE, [{ path: ['schedule'], message }]);
}

/**
 * Takes the text of `openSettings` as it has been edited, or a function that changes its values. An unfinished run goes
 * on under the new settings. Returns the file that has them now, if one has.
 */
export async function saveSettings(
  engine: Engine,
  entry: JobEntry,
  version: string | undefined,
  edit: string | ((written: Written) => void),
): Promise<string | undefined> {
  const { backend, service } = engine;
  const source = await sourceOf(engine, entry);
  const shown = editable(source);
  if (version !== undefined && version !== shown.version)
    throw new GossamerError(
      'WRONG_STATE',
      'The settings have changed since this page showed them. Reload it, and make your change again.',
    );
  const changed = JSON.parse(JSON.stringify(shown.written)) as Written;
  if (typeof edit !== 'string') edit(changed);
  const edited =
    typeof edit === 'string'
      ? edit.replace(/\r\n?/g, '\n').replace(/\n?$/, '\n')
      : withValues(shown.text, JSON.parse(JSON.stringify(changed)) as Written);
  if (Buffer.byteLength(edited) > LARGEST_FILE)
    throw new GossamerError(
      'USAGE',
      `A job may have ${LARGEST_FILE / 1000} kB. Give a long list of URLs with “Add seeds”.`,
    );
  const { lineOf } = readYaml(edited, SOURCE);
  function refuse(problems: Problem[]): void {
    if (problems.length > 0)
      throw badJob(
        SOURCE,
        problems.map((problem) => ({ ...problem, line: lineOf(problem.path) })),
      );
  }

  refuse(newFileProblems(shown.written, writtenIn(edited), source.path && dirname(source.path)));
  let text = withSecrets(edited, source.text);
  const parse = (): Job =>
    source.path ? parseJobText(text, source.path).job : parseStored(text, source.text, entry.name);
  const secrets = hideSecrets(source.text).secrets.map(({ value }) => value);
  refuse(problemsOf(parse).map((problem) => ({ ...problem, message: withoutSecrets(problem.message, secrets) })));
  const job = parse();
  if (job.name !== entry.name)
    refuse([{ path: ['name'], message: `A job keeps its name. Leave it as ${entry.name}.` }]);
  refuse(deploymentProblems(backend, source.job, job));
  checkBrowser(backend, job);

  const path = source.path ?? pathForSchedule(service?.folder, text, source.job, job);
  if (path) {
    if (!source.path) text = withValues(text, { ...writtenIn(text), name: entry.name });
    if (text !== source.text || !source.path) writeJobFile(path, text);
    await service!.look(path);
    return path;
  }
  const stored = { ...job, limits: { ...job.limits, cost: job.limits.cost ?? backend.maxCost } };
  const hasNewSeeds = JSON.stringify(job.seeds) !== JSON.stringify(source.job.seeds);
  const seeds = (list: SeedList) => withDefined(stored, list, seedsWithoutFiles(source.job, stored, list));
  await reviseJob(backend, entry.id, { job: stored, ...(hasNewSeeds && { seeds }) });
  return undefined;
}

/** Makes a job of settings that name no file, and starts it. With a schedule it gets a file in the served folder. */
export async function startWrittenJob({ backend, service }: Engine, given: Written, defaultName: string): Promise<Run> {
  const written = JSON.parse(JSON.stringify(given)) as Written;
  const files = newFileProblems({}, written, undefined);
  if (files.length > 0) throw badJob(SOURCE, files);
  const definition: JobDefinition = parseJob(written, { name: defaultName, folder: '.' });
  const { job } = definition;
  const problems = deploymentProblems(backend, undefined, job);
  if (problems.length > 0) throw badJob(SOURCE, problems);
  checkBrowser(backend, job);
  const path = job.schedule !== undefined && service?.folder !== undefined && newJobPath(service.folder, job.name);
  const run = await startNewJob(backend, definition, service);
  if (path) {
    writeJobFile(path, yamlOf({ name: job.name, ...written }));
    await service.look(path);
  }
  return run;
}
