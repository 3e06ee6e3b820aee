/** Makes a run of WARC and WACZ files. */
import type { Backend } from '../backends/ports.ts';
import { admissionOf } from '../controller/edits/session.ts';
import { findJob, type JobEntry } from '../controller/jobs/jobs.ts';
import { reviseJob, saveJob, type SaveOptions } from '../controller/jobs/save.ts';
import { beginImportedRun, endImportedRun, unfinished } from '../controller/lifecycle/imported.ts';
import { rekeyUrls } from '../controller/lifecycle/rekey.ts';
import { callHooks } from '../controller/tasks/hooks.ts';
import { GossamerError } from '../errors.ts';
import { type ArchiveFiles, openArchives } from '../import/files.ts';
import { loadCaptures, type Loaded } from '../import/load.ts';
import { type DamagedRecord, describeDamage } from '../import/records.ts';
import { seedsFor } from '../import/seeds.ts';
import { type Survey, surveyOf } from '../import/survey.ts';
import type { JobDefinition } from '../job/file.ts';
import { type Job, jobSchema } from '../job/schema.ts';
import { name as jobName } from '../job/values.ts';
import { createPipeline } from '../pipeline/index.ts';
import { type Summary, summaryOf } from '../report/status/summary.ts';
import { inSession } from '../run/editing.ts';
import { lockJob } from '../run/job-lock.ts';
import { recoverSessions } from '../run/recovery.ts';
import { latestRun, type Run } from '../run/run.ts';
import { warn } from '../run/warnings.ts';
import { createIdentity } from '../scope/url.ts';
import { modulesOf } from '../seeds/modules.ts';
import type { Seed } from '../seeds/seed.ts';
import { loadRoots, readSettings, seedsOf, type Settings } from '../seeds/settings.ts';
import { counted } from '../wording.ts';
import { extractionHashOf } from '../worker/visit/revisit.ts';
import { follow } from './crawl.ts';

export interface ImportOptions extends SaveOptions {
  /** Is stored under the name first, so that its extractors read the pages. */
  definition?: JobDefinition;
  /** Ends the run with what it has. */
  signal?: AbortSignal;
  onProgress?(done: number, total: number): void;
}

export interface ImportSummary extends Summary {
  imported: {
    /** The dates of the first and the last capture. */
    from: string;
    to: string;
    /** Responses and revisits, with those that are not the one that counts for their URL. */
    captures: number;
    /** The seeds that the job has gained. */
    seeds: number;
    /** Up to a thousand of the records that could not be read. */
    damaged: DamagedRecord[];
  };
}

/** An archive is not the owner's word, so its seeds are `linked`: their hosts get no credentials, and may not be private. */
async function addSeeds(backend: Backend, id: string, survey: Survey, source: string): Promise<Settings> {
  const settings = await readSettings(backend, id);
  const { job, seeds: present } = settings;
  if (job.seeds.length > 0 && present.count > 0) return settings;
  const roots = await loadRoots(backend.blobs, id, settings);
  const urls = seedsFor(survey, job, (key) => roots('root', key), present.count > 0);
  return reviseJob(backend, id, {
    async *seeds(list) {
      yield* list();
      yield* urls.map((url): Seed => ({ url, source, linked: true }));
    },
  });
}

/** A seed stands for itself. Any other URL goes under the first seed of its host, or else of the job. */
async function seedFinder(backend: Backend, id: string, settings: Settings): Promise<(url: string) => string> {
  const roots = await loadRoots(backend.blobs, id, settings);
  const firsts = new Map<string, string>();
  for await (const { url, removed } of seedsOf(backend.blobs, id, settings))
    if (!removed && !firsts.has(new URL(url).host)) firsts.set(new URL(url).host, url);
  const [first] = firsts.values();
  return (url) => (roots('seed', url) ? url : (firsts.get(new URL(url).host) ?? first ?? url));
}

function warningsOf(
  files: ArchiveFiles,
  { damaged, damagedCount }: Survey,
  { unresolved, backdated }: Loaded,
): string[] {
  const more =
    damagedCount > 1 ? ` So ${damagedCount === 2 ? 'is' : 'are'} ${counted(damagedCount - 1, 'other')}.` : '';
  return [
    ...files.faults,
    damaged[0] && describeDamage(damaged[0]) + more,
    unresolved > 0 &&
      `${counted(unresolved, 'revisit record refers', 'revisit records refer')} to responses that the job lacks. Import the earlier files first, or with these.`,
    backdated > 0 &&
      `The job had a later capture of ${counted(backdated, 'URL')}, so they are not reported as changed. Import the oldest files first.`,
  ].filter((warning) => typeof warning === 'string');
}

async function fill(
  backend: Backend,
  run: Run,
  settings: Settings,
  files: ArchiveFiles,
  survey: Survey,
  options: ImportOptions,
): Promise<void> {
  const { job } = settings;
  const total = Number(survey.table.ask('SELECT count(*) FROM captures'));
  const pipeline = await createPipeline(job, { modules: modulesOf(backend.blobs, run.job, settings) });
  const loading = {
    backend,
    job,
    pipeline,
    survey,
    extractionHash: extractionHashOf(settings),
    admission: await admissionOf(backend, run, settings),
    seedOf: await seedFinder(backend, run.job, settings),
    signal: options.signal,
    onProgress: (done: number) => options.onProgress?.(done, total),
  };
  try {
    await callHooks(backend, run, settings, 'start');
    const loaded = await inSession(backend, run, { kind: 'edit', operator: true }, async (session) => {
      await rekeyUrls(backend, session, run, settings, () => false);
      return loadCaptures({ ...loading, session }, files);
    });
    await warn(backend, run, warningsOf(files, survey, loaded));
  } finally {
    await pipeline.close();
  }
}

/** An import that was killed is ended as it stands. */
async function makeWay(backend: Backend, entry: JobEntry | undefined): Promise<void> {
  const last = entry && (await latestRun(backend, entry.id));
  if (!last || last.state === 'FINISHED') return;
  const isAtWork = (await recoverSessions(backend, last)).sessions.length > 0;
  if (!last.isImported || isAtWork) throw unfinished(last.name);
  await follow(backend, await endImportedRun(backend, last, 'FINISHED_ABORTED'));
}

async function importFiles(
  backend: Backend,
  files: ArchiveFiles,
  name: string,
  options: ImportOptions,
): Promise<ImportSummary> {
  const { definition, signal } = options;
  const stored = await findJob(backend, name);
  await makeWay(backend, stored);
  const known = definition?.job ?? (stored && (await readSettings(backend, stored.id)).job);
  const job: Job = { ...(known ?? jobSchema.parse({})), name };
  const survey = await surveyOf(files, createIdentity(job), signal);
  try {
    type Span = { captures: number; first: number; last: number; embeds: number };
    const query =
      "SELECT count(*) AS captures, min(date) AS first, max(date) AS last, max(isEmbed) AS embeds FROM captures WHERE kind != 'damaged'";
    const { captures, first, last, embeds } = survey.table.rows<Span>(query)[0]!;
    const source = files.warcs[0]!.name;
    if (captures === 0) {
      const why = survey.damaged[0] ? describeDamage(survey.damaged[0]) : 'There is no HTTP response in it.';
      throw new GossamerError('BAD_FILE', `Nothing can be imported from ${source}. ${why}`);
    }
    const scope = known ? job.scope : { ...job.scope, embeds: embeds === 1 };
    const entry =
      stored && !definition
        ? stored
        : await saveJob(backend, { folder: '.', ...definition, job: { ...job, scope } }, options);
    const seedsBefore = (await readSettings(backend, entry.id)).seeds.count;
    const settings = await addSeeds(backend, entry.id, survey, source);
    const run = await beginImportedRun(backend, entry);
    const exit = await fill(backend, run, settings, files, survey, options).then(
      () => 'FINISHED' as const,
      (error: unknown) => (signal?.aborted ? ('FINISHED_ABORTED' as const) : Promise.reject(error)),
    );
    const ended = await follow(backend, await endImportedRun(backend, run, exit));
    const [from, to] = [new Date(first).toISOString(), new Date(last).toISOString()];
    const imported = { from, to, captures, seeds: settings.seeds.count - seedsBefore, damaged: survey.damaged };
    return { ...(await summaryOf(backend, ended)), imported };
  } finally {
    survey.table.close();
  }
}

/** The job is made if there is none. The files are read twice, and nothing is stored before all have been read once. */
export async function importArchives(
  backend: Backend,
  paths: string[],
  name: string,
  options: ImportOptions = {},
): Promise<ImportSummary> {
  if (!jobName.safeParse(name).success)
    throw new GossamerError('USAGE', 'Give the job a name of letters, digits, dots, dashes and underscores.');
  if (paths.length === 0) throw new GossamerError('USAGE', 'Give at least one WARC or WACZ file.');
  const release = lockJob(backend, name);
  try {
    const files = await openArchives(paths);
    return await importFiles(backend, files, name, options).finally(files.close);
  } finally {
    release();
  }
}
