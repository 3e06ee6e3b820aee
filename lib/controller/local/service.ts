/** What `serve` does on a laptop in place of a deployment, EventBridge and the workflow. */
import { keys } from '../../backends/layout.ts';
import type { InProcessBackend } from '../../backends/ports.ts';
import { update } from '../../backends/table.ts';
import { GossamerError, messageOf } from '../../errors.ts';
import type { JobDefinition } from '../../job/file.ts';
import { isJobLocked, lockJob } from '../../run/job-lock.ts';
import { findRun, latestRun, readRun, type Run } from '../../run/run.ts';
import { findJob, type JobEntry, jobsWithLatestRuns } from '../jobs/jobs.ts';
import { saveJob, type SaveOptions } from '../jobs/save.ts';
import { ask } from '../lifecycle/requests.ts';
import { fireSchedule } from '../lifecycle/start.ts';
import { drive } from './drive.ts';
import { type FiledJob, jobFolderReader } from './job-folder.ts';
import { dueAt, SERVE_ENDED } from './schedules.ts';

export type News =
  | { kind: 'stored'; job: string; due?: number }
  | { kind: 'removed'; job: string }
  | { kind: 'taken' | 'skipped' | 'left'; run: Run }
  | { kind: 'fault'; message: string };

export interface ServiceOptions {
  onNews(news: News): void;
  /** Asked anew for each reading of a job's seed files. */
  saveOptions?(): SaveOptions;
  /** Lets the jobs that callers have made reach private addresses. */
  allowPrivate?: boolean;
}

export interface Service {
  /** Where its job files lie. */
  folder?: string;
  /**
   * Stores the jobs that have changed, fires those that are due and takes up unfinished runs. `written` is a job file
   * that is known to be whole, and so is read at once.
   */
  look(written?: string): Promise<void>;
  /** Drives this run, even if its job has no file in the folder. */
  adopt(run: Run): void;
  definitionOf(name: string): JobDefinition | undefined;
  /** The path of a job's file. */
  fileOf(name: string): string | undefined;
  /** Why each job file that cannot be used was refused. */
  refusals(): string[];
  /** Pauses the runs that it drives, in such a way that the next service goes on with them. */
  close(): Promise<void>;
}

const AFTER_FAULT = 60_000;

/** Without a folder it drives only the runs that it is handed. */
export function createService(
  backend: InProcessBackend,
  folder: string | undefined,
  { onNews, saveOptions, allowPrivate }: ServiceOptions,
): Service {
  const { clock } = backend;
  const readFolder: ReturnType<typeof jobFolderReader> =
    folder === undefined ? () => ({ jobs: new Map<string, FiledJob>(), faults: [] }) : jobFolderReader(folder);
  const closing = new AbortController();
  const drives = new Map<string, { run: Run; done: Promise<void> }>();
  /** By job: the version of its files that was last stored or refused, and when to try again after a fault. */
  const versions = new Map<string, string>();
  const retryTimes = new Map<string, number>();
  /** By job: when it fires next, which still holds if the job is deleted meanwhile. */
  const dueTimes = new Map<string, number | undefined>();
  /** By job: why its seeds or modules could not be stored. */
  const storeFaults = new Map<string, string>();
  const adopted = new Map<string, Run>();
  let filedJobs: Map<string, FiledJob> | undefined;
  let toldFaults: string[] = [];
  let looking = Promise.resolve();

  const tellFault = (name: string, error: unknown): void =>
    onNews({ kind: 'fault', message: `${name}: ${messageOf(error)}` });

  function backOff(name: string, error: unknown): void {
    retryTimes.set(name, clock.now() + AFTER_FAULT);
    tellFault(name, error);
  }

  /** Returns nothing if the job's files are bad, which leaves the stored job as it was. */
  async function store({ definition, version }: FiledJob): Promise<JobEntry | undefined> {
    const { name } = definition.job;
    storeFaults.delete(name);
    const entry = await saveJob(backend, definition, saveOptions?.()).catch((error: unknown) => {
      if (!(error instanceof GossamerError && /^BAD_/.test(error.code))) throw error;
      storeFaults.set(name, `${name}: ${error.message}`);
      return void tellFault(name, error);
    });
    versions.set(name, version);
    if (!entry) dueTimes.delete(name);
    return entry;
  }

  async function driveToEnd(run: Run): Promise<void> {
    const release = lockJob(backend, run.name);
    try {
      if (folder !== undefined)
        await update<JobEntry>(backend.store, keys.job(run.name), (entry) =>
          entry?.id === run.job && entry.servedRun !== run.run ? { ...entry, servedRun: run.run } : undefined,
        );
      const now = await readRun(backend, run);
      const taken = now.asked === 'pause' && now.reason === SERVE_ENDED ? await ask(backend, now, 'run') : now;
      onNews({ kind: 'taken', run: taken });
      const isAllowed = allowPrivate && (await findJob(backend, run.name))?.caller !== undefined;
      onNews({ kind: 'left', run: await drive(backend, taken, { signal: closing.signal, allowPrivate: isAllowed }) });
    } finally {
      release();
    }
  }

  async function tend(filed: FiledJob): Promise<void> {
    const { name } = filed.definition.job;
    // A `crawl` that runs the job keeps its flags until it has ended.
    const isOurs = (): boolean => drives.has(name) || !isJobLocked(backend, name);
    // As on a stack, a deleted job is made anew when its schedule fires.
    const isRevived = (dueTimes.get(name) ?? Infinity) <= clock.now() && !(await findJob(backend, name));
    const isStored = (isRevived || versions.get(name) !== filed.version) && isOurs() && (await store(filed));
    const entry = await findJob(backend, name);
    if (!entry) return;
    let run = await latestRun(backend, entry.id);
    const scheduled = dueAt(filed.definition.job, entry.createdAt, run);
    const due = isRevived && scheduled !== undefined ? clock.now() : scheduled;
    dueTimes.set(name, due);
    if (isStored) onNews({ kind: 'stored', job: name, due });

    if (due !== undefined && due <= clock.now()) {
      const isFree = !run || run.state === 'FINISHED';
      if (isFree && !isOurs()) return;
      // Modules and traffic records are read anew for each run, and the flags of a `crawl` since the last are dropped.
      if (isFree && !isStored) await store(filed);
      const started = await fireSchedule(backend, entry, new Date(clock.now()).toISOString());
      if (run && !isFree && !started) onNews({ kind: 'skipped', run });
      run = started ?? run;
      if (started) dueTimes.set(name, dueAt(filed.definition.job, entry.createdAt, started));
    }
    if (run) take(run);
  }

  function take(run: Run): void {
    const { name } = run;
    if (run.state === 'FINISHED' || drives.has(name) || isJobLocked(backend, name) || closing.signal.aborted) return;
    const done = driveToEnd(run).catch((error: unknown) => {
      if (!(error instanceof GossamerError && error.code === 'BUSY')) backOff(name, error);
    });
    drives.set(name, { run, done: done.finally(() => drives.delete(name)) });
  }

  async function tendAdopted(given: Run): Promise<void> {
    const run = await findRun(backend, given);
    if (run && run.state !== 'FINISHED') take(run);
    else if (adopted.get(given.name) === given) adopted.delete(given.name);
  }

  /** A run that the last service had adopted has no file by which this one would find it. */
  async function adoptLeftRuns(): Promise<void> {
    for (const { name, latest, servedRun } of await jobsWithLatestRuns(backend))
      if (latest && (latest.reason === SERVE_ENDED || (latest.run === servedRun && latest.state !== 'PAUSED')))
        adopted.set(name, latest);
  }

  function read(written?: string): ReturnType<typeof readFolder> | { jobs?: undefined; faults: string[] } {
    try {
      return readFolder(written);
    } catch (error) {
      return { faults: [messageOf(error)] };
    }
  }

  async function look(written?: string): Promise<void> {
    const { jobs, faults } = read(written);
    for (const message of faults) if (!toldFaults.includes(message)) onNews({ kind: 'fault', message });
    toldFaults = faults;
    if (!jobs) return;
    if (!filedJobs && folder !== undefined) await adoptLeftRuns();
    filedJobs = jobs;
    for (const name of versions.keys())
      if (!jobs.has(name) && versions.delete(name)) onNews({ kind: 'removed', job: name });
    for (const [name, filed] of jobs)
      if (clock.now() >= (retryTimes.get(name) ?? 0)) await tend(filed).catch((error: unknown) => backOff(name, error));
    for (const [name, run] of adopted)
      if (clock.now() >= (retryTimes.get(name) ?? 0))
        await tendAdopted(run).catch((error: unknown) => backOff(name, error));
  }

  return {
    folder,
    look(written) {
      const next = (): Promise<void> => look(written);
      return (looking = looking.then(next, next));
    },
    adopt(run) {
      adopted.set(run.name, run);
      if (clock.now() >= (retryTimes.get(run.name) ?? 0)) take(run);
    },
    definitionOf: (name) => filedJobs?.get(name)?.definition,
    fileOf: (name) => filedJobs?.get(name)?.paths[0],
    refusals: () => [...toldFaults, ...[...storeFaults].flatMap(([name, text]) => (filedJobs?.has(name) ? text : []))],
    async close() {
      const open = [...drives.values()];
      for (const { run } of open) {
        const now = await readRun(backend, run);
        // A pause that stands keeps its reason. A run that ends meanwhile refuses this one, which is as good.
        if (now.asked === 'run') await ask(backend, now, 'pause', SERVE_ENDED).catch(() => undefined);
      }
      closing.abort();
      await Promise.all(open.map(({ done }) => done));
    },
  };
}
