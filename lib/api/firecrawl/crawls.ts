/** How a crawl or a batch is going, in Firecrawl's words. */
import * as z from 'zod';
import { Code, isSeed, type Outcome, queuedOf } from '../../archive/outcome.ts';
import { verdictOf } from '../../archive/verdict.ts';
import type { Backend } from '../../backends/ports.ts';
import { findJob, type JobEntry } from '../../controller/jobs/jobs.ts';
import { GossamerError } from '../../errors.ts';
import { expiryOf } from '../../operations/callers/timer.ts';
import { currentPages, openReader, type RunReader } from '../../reader/run-reader.ts';
import { gapLines } from '../../report/check/causes.ts';
import { isFailure } from '../../run/failure.ts';
import { recoverIfUnlocked } from '../../run/job-lock.ts';
import { findRun, type Run } from '../../run/run.ts';
import { counted, dollars, isoTime } from '../../wording.ts';
import { sourceUrlOf } from './results.ts';
import type { Reading } from './settings.ts';

export interface Crawl {
  entry: JobEntry;
  run: Run;
  reading: Reading;
  /** It is opened after the run was read, so a run that has ended is all there. */
  reader: RunReader;
}

export const progressSchema = z.object({
  status: z.enum(['scraping', 'completed', 'failed', 'cancelled']),
  completed: z.number().describe('How many documents there are.'),
  total: z.number().describe('The same, with the URLs that are still waiting.'),
  creditsUsed: z.literal(0),
  expiresAt: z.string().optional(),
  error: z.string().optional(),
  warning: z.string().optional().describe('What the crawl lacks.'),
});

export const errorsSchema = z.object({
  errors: z.array(
    z.object({ id: z.string(), timestamp: z.string(), url: z.string(), code: z.string(), error: z.string() }),
  ),
  robotsBlocked: z.array(z.string()),
  warning: z.string().optional(),
});

export async function openCrawl(backend: Backend, id: string): Promise<Crawl> {
  const entry = await findJob(backend, id);
  const reading = entry?.caller?.reading as Reading | undefined;
  const found = reading && (await findRun(backend, { job: entry!.id, run: 1 }));
  if (!found)
    throw new GossamerError(
      'NOT_FOUND',
      `There is no crawl or batch ${id.slice(0, 100)}. Each expires a day after its end.`,
    );
  const run = await recoverIfUnlocked(backend, found);
  return { entry: entry!, run, reading, reader: await openReader(backend, run) };
}

/** Clients see nothing but the status, so a crawl that was cut short by its cost must not pass for complete. */
export function statusOf(run: Run): z.output<typeof progressSchema>['status'] {
  if (run.exit === 'FINISHED_ABORTED' || (run.asked === 'stop' && !run.exit && !run.hasFailed)) return 'cancelled';
  if (run.state !== 'FINISHED') return 'scraping';
  return isFailure(run) || run.exit === 'FINISHED_COST_LIMIT' ? 'failed' : 'completed';
}

function errorOf({ exit, limit, reason }: Run): string {
  if (exit === 'FINISHED_COST_LIMIT')
    return `It reached its cost limit of ${dollars(limit!)}. The pages up to there are kept.`;
  return reason ?? 'It got no page. Its errors say why.';
}

export function progressOf({ entry, run, reader }: Crawl, now: number): z.output<typeof progressSchema> {
  const status = statusOf(run);
  let [completed, waiting, missed] = [0, 0, 0];
  for (const { counts } of reader.commits) {
    completed += counts.succeeded - (counts.empty ?? 0) - (counts.parts ?? 0);
    waiting += queuedOf(counts);
    missed += counts.failed + counts.disregarded;
  }
  const lacks = [
    missed > 0 && `${counted(missed, 'URL')} failed or may not be fetched, which its errors list.`,
    run.exit === 'FINISHED_DOCUMENT_LIMIT' && `It ended at its limit, with ${counted(waiting, 'URL')} waiting.`,
    ...gapLines(run.gaps),
  ];
  const expiry = expiryOf(entry, run, now);
  return {
    status,
    completed,
    total: completed + (status === 'scraping' ? Math.max(0, waiting) : 0),
    creditsUsed: 0,
    expiresAt: expiry === undefined ? undefined : isoTime(expiry),
    error: status === 'failed' ? errorOf(run) : undefined,
    warning: lacks.filter(Boolean).join(' ') || undefined,
  };
}

interface Miss {
  outcome: Outcome;
  cause: string;
  reason: string;
}

/** A page is fetched once, so a URL that redirects to another that was asked for has no document of its own. */
async function* missesOf({ reader, run }: Crawl): AsyncGenerator<Miss> {
  const redirected = new Map<string, Outcome>();
  const answered = new Set<string>();
  for await (const outcomes of currentPages(reader)) {
    for (const outcome of outcomes) {
      const { result, lack } = verdictOf(outcome);
      if (result !== 'stored' && lack) yield { outcome, ...lack };
      if (!isSeed(outcome)) continue;
      if (result !== 'redirect' || lack) answered.add(sourceUrlOf(outcome));
      else if (outcome.path === '') redirected.set(sourceUrlOf(outcome), outcome);
    }
  }
  if (run.exit !== 'FINISHED') return;
  for (const [url, outcome] of redirected) {
    const reason = `it redirects to ${outcome.answer?.location ?? 'no address'}, and has no document of its own`;
    if (!answered.has(url)) yield { outcome, cause: 'redirect', reason };
  }
}

/** Every URL that gave no document and leads to none, as far as they fit in an answer. */
export async function errorsOf(crawl: Crawl, bytes: number): Promise<z.output<typeof errorsSchema>> {
  const found: z.output<typeof errorsSchema> = { errors: [], robotsBlocked: [] };
  let size = 0;
  for await (const { outcome, cause, reason } of missesOf(crawl)) {
    const url = sourceUrlOf(outcome);
    const error = { id: outcome.id, timestamp: isoTime(outcome.at), url, code: cause, error: reason };
    if ((size += Buffer.byteLength(JSON.stringify(error)) + 1) > bytes)
      return { ...found, warning: 'Cut: there are more than fit in an answer. "gossamer check" lists them all.' };
    if (outcome.code === Code.forbiddenByRobots) found.robotsBlocked.push(url);
    else found.errors.push(error);
  }
  return found;
}
