/** The commands that change a seed list. */
import { statSync } from 'node:fs';
import { Readable } from 'node:stream';
import type { Backend } from '../../backends/ports.ts';
import { collect } from '../../collections.ts';
import { findJob, type JobEntry, jobNamed } from '../../controller/jobs/jobs.ts';
import { reviseJob, saveJob } from '../../controller/jobs/save.ts';
import { addSeeds, removeSeeds, waitUntilLoaded } from '../../controller/jobs/seeds.ts';
import { GossamerError } from '../../errors.ts';
import { jobFileNamed } from '../../job/file.ts';
import { isFile, parseSeed } from '../../job/seed.ts';
import { withUpdated } from '../../seeds/edits.ts';
import { readSettings, type Settings } from '../../seeds/settings.ts';
import { fileOnDisk, importedSeeds, type SeedFile } from '../../seeds/sources.ts';
import { excerpt } from '../../text-file.ts';
import { type Flags, suggestion, withBackend } from '../command.ts';
import { counted, print, say } from '../output.ts';
import { problemReporter } from './problems.ts';

interface Changed {
  settings: Settings;
  figures: Record<string, number>;
  text: string;
}

/** Refuses them all if any is unusable. */
function urlsOf(written: string[]): string[] {
  const seeds = written.map(parseSeed);
  const problems = seeds.flatMap((seed, at) =>
    'problem' in seed ? [`"${excerpt(written[at]!)}": ${seed.problem}.`] : [],
  );
  if (problems.length > 0 && written.some(isFile)) problems.push('"gossamer seeds import" adds the seeds in a file.');
  if (problems.length > 0) throw new GossamerError('USAGE', [...problems, 'Nothing was changed.'].join('\n'));
  return seeds.flatMap((seed) => ('url' in seed ? [seed.url] : []));
}

/** A mistyped name must not make a job, so only a job file does. */
function withAdvice(error: unknown, flags: Flags, name: string): unknown {
  if (!(error instanceof GossamerError && error.code === 'NOT_FOUND')) return error;
  const crawl = suggestion(flags, 'crawl', 'SEEDS', '--name', name);
  const advice = `To make the job, give its job file in place of the name, or run it from URLs or a seed file: ${crawl}`;
  return new GossamerError('NOT_FOUND', `${error.message}\n${advice}`);
}

/** `job` is a stored job's name, or a job file, which is stored if it has not been. */
async function changeSeeds(
  flags: Flags,
  job: string,
  change: (backend: Backend, id: string) => Promise<Changed>,
): Promise<void> {
  const definition = jobFileNamed(job);
  const name = definition?.job.name ?? job;
  let entry: JobEntry | undefined;

  async function changeIn(backend: Backend): Promise<void> {
    if (definition && !(await findJob(backend, name)))
      await saveJob(backend, definition, { onProblem: problemReporter() });
    entry = await jobNamed(backend, name);
    const { settings, figures, text } = await change(backend, entry.id);
    const { count } = settings.seeds;
    const run = await waitUntilLoaded(backend, entry.id, settings.revision);
    await print(flags, { job: name, ...figures, seeds: count }, `${text} ${name} has ${counted(count, 'seed')}.`);
    if (run && run.loaded.revision < settings.revision) say(`Run ${run.run} has yet to load the change.`);
  }

  await withBackend(flags, changeIn, { create: definition !== undefined }).catch((error: unknown) => {
    throw entry ? error : withAdvice(error, flags, name);
  });
}

export function add(flags: Flags, name: string, written: string[]): Promise<void> {
  const seeds = urlsOf(written).map((url) => ({ url }));
  return changeSeeds(flags, name, async (backend, id) => {
    const { settings, added } = await addSeeds(backend, id, () => seeds);
    return { settings, figures: { added }, text: `Added ${counted(added, 'seed')}.` };
  });
}

export function update(flags: Flags, name: string, old: string, next: string): Promise<void> {
  const [from, to] = urlsOf([old, next]) as [string, string];
  return changeSeeds(flags, name, async (backend, id) => ({
    settings: await reviseJob(backend, id, { seeds: (list, job) => withUpdated(job, list, from, to) }),
    figures: { updated: 1 },
    text: `Put ${to} in place of ${from}.`,
  }));
}

export function remove(flags: Flags, name: string, written: string[]): Promise<void> {
  const urls = urlsOf(written);
  return changeSeeds(flags, name, async (backend, id) => {
    const { settings, removed } = await removeSeeds(backend, id, urls);
    return { settings, figures: { removed }, text: `Removed ${counted(removed, 'seed')}.` };
  });
}

/** A file may have to be read twice, so what comes through a pipe is held in memory. */
async function fileAt(path: string): Promise<SeedFile> {
  const file = path === '-' ? { name: 'stdin', content: () => process.stdin } : fileOnDisk(path);
  if (path !== '-' && statSync(path, { throwIfNoEntry: false })?.isFile() !== false) return file;
  const chunks = await collect<Buffer>(file.content());
  return { name: file.name, content: () => Readable.from(chunks) };
}

export const importFiles = (flags: Flags, name: string, paths: string[]): Promise<void> =>
  changeSeeds(flags, name, async (backend, id) => {
    const { job } = await readSettings(backend, id);
    const files = await Promise.all([...new Set(paths)].map(fileAt));
    const report = problemReporter();
    let unusable = 0;
    const { settings, added } = await addSeeds(backend, id, async function* () {
      unusable = 0;
      for (const file of files) {
        yield* importedSeeds(job, file, (problem) => {
          if (!problem.kept) unusable++;
          report(problem);
        });
      }
    });
    const skipped = unusable > 0 ? `, and left out ${counted(unusable, 'unusable line')}` : '';
    return { settings, figures: { added, unusable }, text: `Added ${counted(added, 'seed')}${skipped}.` };
  });
