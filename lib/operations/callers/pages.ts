/** Single pages and maps for callers, who share each host's delay with one another and with every crawl. */
import type { Document } from '../../document/document.ts';
import { withMemory } from '../../fetch/body/budget.ts';
import { withSpool } from '../../fetch/body/spool.ts';
import type { Job } from '../../job/schema.ts';
import { createPipeline, type Pipeline } from '../../pipeline/index.ts';
import { ASK_FOR_MARKDOWN, type LoadedPage, openPageLoader } from '../scrape/load.ts';
import { mapSite, type MapTerms } from '../scrape/map.ts';
import { checkSelectors, type ReadPage, readPage, refuseChallenge } from '../scrape/read.ts';
import type { SiteMap } from '../scrape/types.ts';
import { CALLER_LIMITS, type Callers } from './callers.ts';
import { callerJob, type CallerScope, type CallerSettings } from './definition.ts';

export interface PageRequest extends Pick<CallerSettings, 'render' | 'extract'> {
  url: string;
  /** Nothing but Markdown is wanted, so the site may send its own. */
  isOnlyMarkdown?: boolean;
  /** In milliseconds. */
  timeout: number;
  signal: AbortSignal;
}

/** The job has the caller's wishes, and the owner's settings for single pages. */
function jobFor({ job: own, policy }: Callers, settings: CallerSettings): Job & { seeds: string[] } {
  const job = callerJob(settings, policy);
  return {
    ...job,
    politeness: own.politeness,
    scope: { ...job.scope, nofollow: 'none' },
    seeds: job.seeds as string[],
  };
}

/** `AbortSignal.any` would tie every request to the closing signal for as long as that lives. */
async function untilClosed<T>(
  { closing }: Callers,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const either = new AbortController();
  const abort = (): void => either.abort();
  for (const one of [closing, signal]) {
    one.throwIfAborted();
    one.addEventListener('abort', abort, { signal: either.signal });
  }
  return work(either.signal).finally(abort);
}

/** A large body lies on disk, and is read only when the process has room for it. It is gone once `use` has returned. */
function withPage<T>(
  callers: Callers,
  job: Job & { seeds: string[] },
  request: PageRequest,
  use: (loaded: LoadedPage, pipeline: Pipeline) => Promise<T>,
): Promise<T> {
  const timeout = Math.min(request.timeout, CALLER_LIMITS.time);
  const asksForMarkdown = request.isOnlyMarkdown && (job.render?.when ?? 'never') === 'never';
  return withSpool(async (spool) => {
    const loaded = await untilClosed(callers, request.signal, (signal) => {
      const loader = openPageLoader(job, callers.hosts, { timeout, signal, rendersShells: !job.render });
      return loader.load(job.seeds[0]!, { spool, ...(asksForMarkdown && ASK_FOR_MARKDOWN) }).finally(loader.close);
    });
    // A pipeline without modules holds nothing, and closing it would end the threads that the next caller needs.
    return withMemory([loaded.page.size], async () => use(loaded, await createPipeline(job)));
  });
}

/** A page of any status. Without `render`, only a page that is empty until its scripts run goes through the browser. */
export function loadForCaller<T>(
  callers: Callers,
  request: PageRequest,
  use: (loaded: LoadedPage) => Promise<T>,
): Promise<T> {
  const job = jobFor(callers, { urls: [request.url], render: request.render });
  return withPage(callers, job, request, async (loaded, pipeline) => {
    if (loaded.page.head.status < 300) refuseChallenge(job.seeds[0]!, await pipeline.pass(loaded.page, undefined));
    return use(loaded);
  });
}

/** The page's Markdown, links and records. `use` is also given the page itself, and the job that read it. */
export function readForCaller<T>(
  callers: Callers,
  request: PageRequest & { content?: string },
  use: (read: ReadPage & { page: Document; job: Job }) => T | Promise<T>,
): Promise<T> {
  const { url, render, extract, content } = request;
  checkSelectors({ content });
  const job = jobFor(callers, { urls: [url], render, extract });
  return withPage(callers, job, request, async (loaded, pipeline) => {
    const read = await readPage(job.seeds[0]!, loaded, pipeline, { content, mend: 'and it was not rendered' });
    return use({ ...read, page: loaded.page, job });
  });
}

export function mapForCaller(
  callers: Callers,
  url: string,
  scope: CallerScope,
  terms: MapTerms & { signal: AbortSignal },
): Promise<SiteMap> {
  const job = jobFor(callers, { urls: [url], scope });
  const timeout = Math.min(terms.timeout, CALLER_LIMITS.time);
  return untilClosed(callers, terms.signal, (signal) =>
    mapSite(job, callers.hosts, job.seeds[0]!, { ...terms, timeout, signal }),
  );
}
