/** Running a job: from start to end in this process, or handed to a service or a stack. */
import { type Backend, runsInProcess } from '../backends/ports.ts';
import { type InboxOptions, takeInbox, watchInbox } from '../controller/inbox/inbox.ts';
import { findJob, type JobEntry, jobNamed } from '../controller/jobs/jobs.ts';
import { reviseJob, saveJob, type SaveOptions } from '../controller/jobs/save.ts';
import { droppedSeeds, withOwnName } from '../controller/jobs/naming.ts';
import { checkBrowser } from '../controller/lifecycle/browser.ts';
import { ask, isEnding } from '../controller/lifecycle/requests.ts';
import { type Started, startRun } from '../controller/lifecycle/start.ts';
import type { DriveOptions } from '../controller/local/drive.ts';
import type { Service } from '../controller/local/service.ts';
import { GossamerError } from '../errors.ts';
import type { JobDefinition } from '../job/file.ts';
import type { Job } from '../job/schema.ts';
import { lockJob } from '../run/job-lock.ts';
import { latestRun, readRun, type Run } from '../run/run.ts';
import { readSettings } from '../seeds/settings.ts';
import { counted } from '../wording.ts';

export interface RunJobOptions extends SaveOptions, DriveOptions, Pick<InboxOptions, 'onImport' | 'onFault'> {
  /** Start a new run even if the last one could go on under a higher limit. */
  fresh?: boolean;
  /** On a stack, return once the run has started. */
  detach?: boolean;
  onStart?(started: Started): void;
  /** Hears what the definition has done to a stored job, where its user may not expect that. */
  onNotice?(text: string): void;
}

const WATCH_EVERY = 300;

/** Returns once the run has finished, or has paused after the signal aborted. */
export async function follow(backend: Backend, started: Run, options: DriveOptions = {}): Promise<Run> {
  const { signal } = options;
  let pausing: Promise<unknown> | undefined;
  const pause = async (): Promise<void> => {
    const run = await readRun(backend, started);
    if (!isEnding(run)) await ask(backend, run, 'pause');
  };
  // The run may end by itself meanwhile, which is as good.
  const onAbort = (): void => void (pausing = pause().catch(() => undefined));
  if (signal?.aborted) onAbort();
  signal?.addEventListener('abort', onAbort);
  try {
    if (runsInProcess(backend))
      return await (await import('../controller/local/drive.ts')).drive(backend, started, options);
    for (let run = started; ; run = await readRun(backend, started)) {
      if (run.state === 'FINISHED' || (run.state === 'PAUSED' && signal?.aborted)) return run;
      await backend.clock.sleep(WATCH_EVERY);
    }
  } finally {
    signal?.removeEventListener('abort', onAbort);
    await pausing;
  }
}

/** A stored job keeps its seeds and modules, and takes any other settings that have changed. */
async function restate(backend: Backend, job: Job): Promise<JobEntry> {
  const entry = await jobNamed(backend, job.name);
  if (JSON.stringify((await readSettings(backend, entry.id)).job) !== JSON.stringify(job))
    await reviseJob(backend, entry.id, { job });
  return entry;
}

/** Says which seeds the definition takes from the stored job. */
async function replaceJob(backend: Backend, definition: JobDefinition, options: RunJobOptions): Promise<JobEntry> {
  const { name } = definition.job;
  const stored = await findJob(backend, name);
  const before = stored && (await readSettings(backend, stored.id)).job;
  const entry = await saveJob(backend, definition, options);
  const dropped = before ? droppedSeeds(before, definition.job) : [];
  if (dropped.length > 0) {
    const others = dropped.length > 1 ? ` and ${counted(dropped.length - 1, 'other')}` : '';
    options.onNotice?.(
      `The seeds of ${name} no longer include ${dropped[0]}${others}. Its earlier runs keep their pages.`,
    );
  }
  return entry;
}

/** Runs a job from its definition or, without a folder, one that is stored. */
export async function runJob(
  backend: Backend,
  given: JobDefinition | { job: Job },
  options: RunJobOptions = {},
): Promise<Run> {
  checkBrowser(backend, given.job);
  const named = 'folder' in given ? await withOwnName(backend, given) : undefined;
  const [usual, own] = [given.job.name, (named ?? given).job.name];
  if (own !== usual)
    options.onNotice?.(`The job ${usual} has other seeds and stays as it is, so this one is named ${own}.`);
  const release = lockJob(backend, own);
  try {
    const entry = named ? await replaceJob(backend, named, options) : await restate(backend, given.job);
    const inbox = { job: entry.name, onImport: options.onImport, onFault: options.onFault };
    await takeInbox(backend, { ...inbox, signal: options.signal });
    const started = await startRun(backend, entry, options);
    options.onStart?.(started);
    if (options.detach) return started.run;
    const stopWatching = watchInbox(backend, inbox);
    return await follow(backend, started.run, options).finally(stopWatching);
  } finally {
    release();
  }
}

async function handOver(backend: Backend, entry: JobEntry, service: Service | undefined): Promise<Run> {
  const { run } = await startRun(backend, entry, { fresh: true });
  service?.adopt(run);
  return run;
}

export class NameTaken extends GossamerError {}

/** Stores a job under a name that no other has, and starts its first run. A stack needs no service to drive it. */
export async function startNewJob(backend: Backend, definition: JobDefinition, service?: Service): Promise<Run> {
  const { name } = definition.job;
  if (service?.definitionOf(name) ?? (await findJob(backend, name)))
    throw new NameTaken(
      'WRONG_STATE',
      `There is a job named ${name} already. Run that one, or give this one another name.`,
    );
  return handOver(backend, await saveJob(backend, definition), service);
}

export async function startNextRun(backend: Backend, entry: JobEntry, service?: Service): Promise<Run> {
  const last = await latestRun(backend, entry.id);
  if (last && last.state !== 'FINISHED')
    throw new GossamerError('WRONG_STATE', `Run ${last.run} of ${entry.name} has not finished.`);
  // As when its schedule fires, the job runs as its file has it, and not with the flags of the last `crawl`.
  const filed = service?.definitionOf(entry.name);
  return handOver(backend, filed ? await saveJob(backend, filed) : entry, service);
}
