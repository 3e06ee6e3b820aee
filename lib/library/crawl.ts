import { setMaxListeners } from 'node:events';
import type { Where } from '../backends/open.ts';
import { isEnding } from '../controller/lifecycle/requests.ts';
import { codeOf, GossamerError } from '../errors.ts';
import { runJob } from '../operations/crawl.ts';
import { type Summary, summaryOf } from '../report/status/summary.ts';
import { readRun, type Run } from '../run/run.ts';
import type { SeedProblem } from '../seeds/defined.ts';
import { type CrawlEvents, createEvents, type Listener } from './events.ts';
import { definitionOf, type JobInput } from './job.ts';
import { type Results, resultsOf } from './results.ts';
import { shareBackend } from './shared-backend.ts';

export interface CrawlOptions extends Where {
  /** Aborting pauses the run and ends this crawl. The next `crawl` of the job continues it. */
  signal?: AbortSignal;
  /** Start a new run even if the last could go on under a higher limit. */
  newRun?: boolean;
  /** Hears of each unusable line of a seed file. By default the first is a process warning. */
  onSeedProblem?(problem: SeedProblem): void;
}

export interface Crawl extends Results {
  /** Settles once the run has finished, or has paused after an abort. */
  readonly done: Promise<Summary>;
  /** A listener that throws pauses the run, and `done` rejects with its error. */
  on<Name extends keyof CrawlEvents>(name: Name, listener: Listener<Name>): Crawl;
}

function warnOnce(): (problem: SeedProblem) => void {
  let hasWarned = false;
  return ({ file, line, problem }) => {
    if (!hasWarned) process.emitWarning(`${file}:${line}: ${problem}. onSeedProblem hears of every such line.`);
    hasWarned = true;
  };
}

function checked(summary: Summary): Summary {
  const { job, run, exit, reason, failure } = summary;
  if (!failure) return summary;
  const what = exit === 'FINISHED' ? 'got a page from no seed' : `ended abnormally (${reason})`;
  throw new GossamerError('CRAWL_FAILED', `Run ${run} of ${job} ${what}. "gossamer log ${job}" says why.`);
}

/**
 * Starts a job's next run, or continues its unfinished one, and returns once it is under way.
 * `job` is what a job file holds, the path of one, or a URL.
 */
export async function crawl(job: JobInput | string, options: CrawlOptions = {}): Promise<Crawl> {
  const definition = definitionOf(job);
  const shared = shareBackend(options, { create: true });
  const [failure, ending] = [new AbortController(), new AbortController()];
  const over = ending.signal;
  // Every iteration waits on it, and there may be any number.
  setMaxListeners(0, over);
  const events = createEvents((error) => failure.abort(error));
  let announceStart: (run: Run) => void;
  const started = new Promise<Run>((resolve) => (announceStart = resolve));

  const done = shared.use(async (backend) => {
    let following: Promise<void> | undefined;
    const ended = await runJob(events.tap(backend), definition, {
      signal: options.signal ? AbortSignal.any([options.signal, failure.signal]) : failure.signal,
      fresh: options.newRun,
      onProblem: options.onSeedProblem ?? warnOnce(),
      onNotice: (text) => process.emitWarning(text),
      onStart({ run }) {
        following = events.follow(backend, run, over);
        announceStart(run);
      },
    }).finally(() => {
      ending.abort();
      return following;
    });
    failure.signal.throwIfAborted();
    return checked(await summaryOf(backend, ended));
  });

  // The race also handles `done`, so a caller who only iterates leaves no rejection unhandled.
  const run = await Promise.race([started, done.then(() => started)]);
  const results = resultsOf(
    { ...shared, use: (action) => shared.use((backend) => action(events.tap(backend))) },
    run,
    over,
    done,
  );
  const hasEnded = (): Error =>
    new GossamerError('WRONG_STATE', `This crawl of ${run.name} has ended. Call crawl() again to take it up.`);
  const handle: Crawl = {
    ...results,
    done,
    on(name, listener) {
      events.on(name, listener);
      return handle;
    },
    // A run that has ended meanwhile is as silent as a paused one.
    pause: () =>
      results.pause().catch((error: unknown) => (codeOf(error) === 'WRONG_STATE' ? undefined : Promise.reject(error))),
    resume: () => (over.aborted ? Promise.reject(hasEnded()) : results.resume()),
    async stop() {
      if (over.aborted && !isEnding(await shared.use((backend) => readRun(backend, run)))) throw hasEnded();
      await results.stop();
    },
  };
  return handle;
}
