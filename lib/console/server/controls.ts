/** What the console's forms do. Each does what the command of the same name does. */
import type { Backend } from '../../backends/ports.ts';
import { retryUrls } from '../../controller/edits/retry.ts';
import { type JobEntry, jobNamed, openRun } from '../../controller/jobs/jobs.ts';
import { addSeeds } from '../../controller/jobs/seeds.ts';
import { ask, isEnding } from '../../controller/lifecycle/requests.ts';
import { GossamerError } from '../../errors.ts';
import { seedUrlOf } from '../../job/seed.ts';
import { changeWorkers, pauseRun, resumeRun, stopRun } from '../../operations/control.ts';
import { startNextRun } from '../../operations/crawl.ts';
import type { Engine } from '../../operations/settings/index.ts';
import { isJobLocked } from '../../run/job-lock.ts';
import { latestRun, readRun, type Run } from '../../run/run.ts';
import { counted } from '../../wording.ts';
import type { Form } from '../settings/field.ts';
import { runPath } from '../views/paths.ts';

export interface Done {
  message: string;
  /** Where the page goes next. */
  path?: string;
  /** It is loaded anew even if it is there already. */
  reloads?: boolean;
  /** The message is bad news, and stays until it is dismissed. */
  isBad?: boolean;
  /** Why nothing was done, each with the name of the field that it belongs beside. */
  problems?: { field?: string; line?: number; message: string }[];
}

export async function namedJob(backend: Backend, { job = '', id }: Form): Promise<JobEntry> {
  const entry = await jobNamed(backend, job);
  if (id && id !== entry.id)
    throw new GossamerError('WRONG_STATE', `${job} has been deleted and made anew since this page showed it.`);
  return entry;
}

async function latestOf(backend: Backend, form: Form): Promise<Run> {
  const run = await openRun(backend, (await namedJob(backend, form)).name);
  if (!form.run || Number(form.run) === run.run) return run;
  throw new GossamerError(
    'WRONG_STATE',
    `That was meant for run ${form.run}, and run ${run.run} has begun since. Nothing was changed.`,
  );
}

export const starting = ({ run, name }: Run): Done => ({
  message: `Run ${run} of ${name} is starting.`,
  path: runPath(name),
});

const runNow = async ({ backend, service }: Engine, form: Form): Promise<Done> =>
  starting(await startNextRun(backend, await namedJob(backend, form), service));

const asking =
  (operation: typeof resumeRun, doing: string) =>
  async ({ backend, service }: Engine, form: Form): Promise<Done> => {
    const run = await latestOf(backend, form);
    await operation(backend, run, { service });
    return { message: `Run ${run.run} was asked to ${doing}.` };
  };

async function retry({ backend, service }: Engine, form: Form): Promise<Done> {
  const before = await latestOf(backend, form);
  const queued = await retryUrls(backend, before, () => true);
  const after = await readRun(backend, before);
  // The edit reopens a finished run as a paused one. A pause that the user asked for is kept.
  const run = before.state === 'FINISHED' && !isEnding(after) ? await ask(backend, after, 'run') : after;
  service?.adopt(run);
  return {
    message: `Queued ${counted(queued, 'failed URL')} again.${run.asked === 'pause' ? ' Resume fetches them.' : ''}`,
  };
}

export function seedUrlsIn(text = ''): string[] {
  const lines = text.split(/[\r\n]+/).flatMap((line) => line.trim().split(/\s+(?=https?:)/i));
  return lines.filter(Boolean).map((line) => seedUrlOf(line));
}

async function seeds({ backend }: Engine, form: Form): Promise<Done> {
  const urls = seedUrlsIn(form.urls).map((url) => ({ url }));
  const { id, name } = await namedJob(backend, form);
  const { added } = await addSeeds(backend, id, () => urls);
  const run = await latestRun(backend, id);
  const when =
    !run || isEnding(run) ? 'in its next run' : isJobLocked(backend, name) ? `in run ${run.run}` : 'once it is resumed';
  return {
    message: `Added ${counted(added, 'seed')}.${added > 0 ? ` The job takes ${added > 1 ? 'them' : 'it'} up ${when}.` : ''}`,
  };
}

async function workers({ backend }: Engine, form: Form): Promise<Done> {
  const run = await changeWorkers(backend, await latestOf(backend, form), form.workers ?? '');
  return { message: `Run ${run.run} has ${counted(run.workers, 'worker')}.` };
}

export const CONTROLS = {
  run: runNow,
  pause: asking(pauseRun, 'pause'),
  resume: asking(resumeRun, 'go on'),
  stop: asking(stopRun, 'stop'),
  retry,
  seeds,
  workers,
};
