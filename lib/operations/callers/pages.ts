/** Single pages and maps for callers, who share each host's delay with one another and with every crawl. */
import type { Job } from '../../job/schema.ts';
import { createPipeline } from '../../pipeline/index.ts';
import { ASK_FOR_MARKDOWN, type LoadedPage, openPageLoader } from '../scrape/load.ts';
import { mapSite, type MapTerms } from '../scrape/map.ts';
import { checkSelectors, type ReadPage, readPage, refuseChallenge } from '../scrape/read.ts';
import type { SiteMap } from '../scrape/types.ts';
import type { MarkdownOptions } from '../../markdown/types.ts';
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

function load(callers: Callers, job: Job & { seeds: string[] }, request: PageRequest): Promise<LoadedPage> {
  return untilClosed(callers, request.signal, (signal) => {
    const timeout = Math.min(request.timeout, CALLER_LIMITS.time);
    const loader = openPageLoader(job, callers.hosts, { timeout, signal, rendersShells: !job.render });
    const asksForMarkdown = request.isOnlyMarkdown && (job.render?.when ?? 'never') === 'never';
    return loader.load(job.seeds[0]!, asksForMarkdown ? ASK_FOR_MARKDOWN : undefined).finally(loader.close);
  });
}

/** A page of any status. Without `render`, only a page that is empty until its scripts run goes through the browser. */
export async function loadForCaller(callers: Callers, request: PageRequest): Promise<LoadedPage> {
  const job = jobFor(callers, { urls: [request.url], render: request.render });
  const loaded = await load(callers, job, request);
  if (loaded.page.head.status >= 300) return loaded;
  // A pipeline without modules holds nothing, and closing it would end the threads that the next caller needs.
  const pipeline = await createPipeline(job);
  refuseChallenge(job.seeds[0]!, await pipeline.pass(loaded.page, undefined));
  return loaded;
}

/** The page's Markdown, links and records, and the job that read it. */
export async function readForCaller(
  callers: Callers,
  request: PageRequest,
  options: MarkdownOptions = {},
): Promise<ReadPage & { loaded: LoadedPage; job: Job }> {
  checkSelectors(options);
  const job = jobFor(callers, { urls: [request.url], render: request.render, extract: request.extract });
  const loaded = await load(callers, job, request);
  const pipeline = await createPipeline(job);
  const mend = 'and it was not rendered';
  return { ...(await readPage(job.seeds[0]!, loaded, pipeline, { ...options, mend })), loaded, job };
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
