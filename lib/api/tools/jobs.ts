/** The tools that start, follow and stop jobs. */
import * as z from 'zod';
import { verdictOf } from '../../archive/verdict.ts';
import { jobNamed, listJobs, openRun } from '../../controller/jobs/jobs.ts';
import { dueAt } from '../../controller/local/schedules.ts';
import type { Job } from '../../job/schema.ts';
import { seedText } from '../../job/seed.ts';
import { count } from '../../job/values.ts';
import { CALLER_LIMITS } from '../../operations/callers/callers.ts';
import { startKeptJob, stopCallerJob } from '../../operations/callers/jobs.ts';
import { currentPages, openReader } from '../../reader/run-reader.ts';
import { gapLines } from '../../report/check/causes.ts';
import { isAbandoned, readRunStatus } from '../../report/status/run-status.ts';
import { summaryOf } from '../../report/status/summary.ts';
import { isLimit, LIMIT_KEYS } from '../../run/limits.ts';
import { liveTotals } from '../../run/recovery.ts';
import { latestRun, readRun, type Run } from '../../run/run.ts';
import { findSettings, readSettings } from '../../seeds/settings.ts';
import { counted, isoTime } from '../../wording.ts';
import type { Call } from '../route.ts';
import { extractor, render } from './pages.ts';
import { filledFields } from './rows.ts';
import { incomplete, job, limit, LONGEST_CALL, nextOffset, offset, run, sentences, tool, url } from './tool.ts';
import { inToolWords } from './words.ts';

const LOOK_EVERY = 250;

const wait = (usual: number) =>
  count(0, LONGEST_CALL / 1000)
    .prefault(usual)
    .describe('How many seconds to wait for the run to finish. It goes on after that.');
const patterns = z.array(z.string().min(1)).optional();
const settings = z.record(z.string(), z.unknown());

const startUrl = z.string().optional().describe('Where the job starts.');
/** A seed file's path is its owner's business. */
const startUrlOf = ({ seeds }: Job): string | undefined => seeds.map(seedText).find((seed) => /^https?:/i.test(seed));

const statusOutput = z.object({
  job: z.string(),
  url: startUrl,
  run: z.number(),
  state: z.string().describe('FINISHED once it has ended, for whatever reason.'),
  exit: z.string().nullable().describe('How it ended.'),
  counts: z
    .record(z.string(), z.number())
    .describe(
      'URLs by what became of them, and the bytes fetched. `withoutPage` are those of `succeeded` that answered with a redirect or an error such as 404.',
    ),
  seconds: z.number(),
  cost: z.number().describe('In dollars.'),
  fields: filledFields.optional(),
  schedule: z.string().optional(),
  nextRun: z.string().optional(),
  failure: z.string().optional().describe('Why it has nothing to show.'),
  incomplete,
});

async function firstLack({ callers: { backend } }: Call, of: Run): Promise<string | undefined> {
  for await (const outcomes of currentPages(await openReader(backend, of))) {
    const lacking = outcomes.find((outcome) => verdictOf(outcome).lack);
    if (lacking) return `${lacking.url} gave no page: ${verdictOf(lacking).lack!.reason}.`;
  }
  return undefined;
}

async function statusOf(call: Call, of: Run): Promise<z.input<typeof statusOutput>> {
  const { backend } = call.callers;
  const status = await readRunStatus(backend, of);
  const { job: name, state, exit, counts, seconds, cost, fields, reason, gaps, warnings } = status;
  const stored = (await readSettings(backend, of.job)).job;
  const entry = await jobNamed(backend, name);
  const due = entry.caller && dueAt(stored, entry.createdAt, await latestRun(backend, of.job));
  const goingOn = isAbandoned(status) ? 'No process is running it.' : 'Call `status` with `wait` to follow it.';
  return {
    job: name,
    url: startUrlOf(stored),
    run: of.run,
    state,
    exit,
    counts: { ...counts, withoutPage: (await liveTotals(backend, of)).counts.empty ?? 0 },
    seconds,
    cost: Number(cost.toFixed(6)),
    fields,
    schedule: stored.schedule,
    nextRun: due ? isoTime(due) : undefined,
    failure: status.failure && (reason ?? (await firstLack(call, of)) ?? 'No seed gave a page.'),
    incomplete: sentences(
      state !== 'FINISHED' && `The run has not finished. ${goingOn}`,
      isLimit(exit) && `It ended at its limit on ${LIMIT_KEYS[exit]}, with ${counted(counts.queued, 'URL')} waiting.`,
      !status.failure && reason,
      counts.failed > 0 && `${counted(counts.failed, 'URL')} failed, which \`pages\` lists.`,
      counts.disregarded > 0 &&
        `${counted(counts.disregarded, 'URL was', 'URLs were')} kept out by robots.txt or a rule, which \`pages\` lists.`,
      ...[...gapLines(gaps), ...warnings].map(inToolWords),
    ),
  };
}

async function awaitEnd(
  { callers: { backend, closing }, signal, progress }: Call,
  started: Run,
  seconds: number,
): Promise<Run> {
  const { clock, pace } = backend;
  const until = clock.now() + seconds * 1000;
  let now = started;
  while (now.state !== 'FINISHED' && clock.now() < until && !signal.aborted && !closing.aborted) {
    const { discovered, queued } = (await summaryOf(backend, now)).counts;
    progress?.(discovered - queued, discovered || undefined, `${now.name}: ${counted(queued, 'URL')} waiting`);
    await clock.sleep(Math.min(Math.max(LOOK_EVERY, pace.poll), until - clock.now()), signal);
    now = await readRun(backend, now);
  }
  return now;
}

export const crawl = tool({
  title: 'Crawl a site, once or on a schedule',
  description:
    'Starts a job that fetches and stores the pages in the folder of `url`, about one a second, and returns its status. Then use `search` and `read` on its pages. With an `extractor` it also keeps records, for `records`. The same call again starts its next run, and `changes` then lists what differs. With a `schedule` that happens by itself, and no model is needed. Cancelling the call stops the run.',
  changes: true,
  fetches: true,
  input: z.strictObject({
    url,
    name: z
      .string()
      .optional()
      .describe(
        "The job's name. It replaces an earlier job that was made here under that name. The default is the host's.",
      ),
    limit: count(1, CALLER_LIMITS.pages)
      .prefault(500)
      .describe('The most pages in a run. Call again with a higher one to go on.'),
    scope: z
      .enum(['prefix', 'host', 'domain'])
      .optional()
      .describe("How far to go. The default, prefix, is the URL's folder."),
    only: patterns.describe(
      'Follow only the links that match one of these. A pattern is a glob over the whole URL, such as */blog/*, or re: and a regular expression.',
    ),
    exclude: patterns.describe('Patterns of URLs that are never fetched.'),
    maxHops: count(0).optional().describe('The most links from `url`. 0 takes that page alone.'),
    extractor: extractor.optional().describe('As for `extract`, where it should be tried first.'),
    paginate: z
      .union([settings, z.array(settings)])
      .optional()
      .describe(
        'For lists whose pages are not plain links: {"next":CSS_OR_JSONPATH}, {"count":"page"} or {"cursor":"$.next","into":"cursor"}.',
      ),
    render,
    schedule: z.string().optional().describe('"every 6 hours", "daily", or five-field cron.'),
    timezone: z.string().optional().describe('Of a cron schedule. The default is UTC.'),
    wait: wait(20),
  }),
  output: statusOutput,
  async run({ url, limit: pages, scope: mode, only, exclude, maxHops, extractor: extract, wait, ...rest }, call) {
    const { closing } = call.callers;
    const scope = { mode, only, exclude, maxHops, sitemaps: maxHops !== 0 };
    const started = await startKeptJob(call.callers, { urls: [url], pages, scope, extract, ...rest });
    const now = await awaitEnd(call, started, wait);
    // Whoever cancels never learns the job's name, and could not stop it later.
    if (call.signal.aborted && !closing.aborted) await stopCallerJob(call.callers, now.name);
    return statusOf(call, now);
  },
});

export const status = tool({
  title: 'See how a job is going',
  description:
    "Returns a run's state and counts, what it lacks, how well its fields are filled, and when it next runs.",
  input: z.strictObject({ job, run, wait: wait(0) }),
  output: statusOutput,
  run: async ({ job, run, wait }, call) =>
    statusOf(call, await awaitEnd(call, await openRun(call.callers.backend, job, run), wait)),
});

export const stop = tool({
  title: 'Stop a job',
  description:
    "Ends a job's run and takes its schedule away. What it has stored is kept. Only a job that `crawl` made can be stopped.",
  changes: true,
  input: z.strictObject({ job }),
  output: statusOutput,
  run: async ({ job }, call) => statusOf(call, await awaitEnd(call, await stopCallerJob(call.callers, job), 10)),
});

export const jobs = tool({
  title: 'List the jobs',
  description: 'Lists the stored jobs by name, each with its latest run. All of them can be searched and read.',
  input: z.strictObject({ limit: limit(50), offset }),
  output: z.object({
    jobs: z.array(
      z.object({
        job: z.string(),
        url: startUrl,
        schedule: z.string().optional(),
        run: z.number().optional(),
        state: z.string().optional(),
        pages: z.number(),
        startedAt: z.string().optional(),
      }),
    ),
    total: z.number(),
    nextOffset,
  }),
  async run({ limit, offset }, { callers: { backend } }) {
    const all = await listJobs(backend);
    const listed = all.slice(offset, offset + limit).map(async ({ id, name }) => {
      const last = await latestRun(backend, id);
      const summary = last && (await summaryOf(backend, last));
      const stored = (await findSettings(backend, id))?.job;
      return {
        job: name,
        url: stored && startUrlOf(stored),
        schedule: stored?.schedule,
        run: last?.run,
        state: last?.state,
        pages: summary?.fetched.pages ?? 0,
        startedAt: summary?.startedAt,
      };
    });
    return {
      jobs: await Promise.all(listed),
      total: all.length,
      nextOffset: offset + limit < all.length ? offset + limit : undefined,
    };
  },
});
