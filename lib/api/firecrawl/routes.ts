/** The addresses of Firecrawl's v2 protocol. */
import * as z from 'zod';
import { listJobs } from '../../controller/jobs/jobs.ts';
import { GossamerError } from '../../errors.ts';
import { seedText } from '../../job/seed.ts';
import { callerUrl, type CallerSettings } from '../../operations/callers/definition.ts';
import { startExpiringJob, stopCallerJob } from '../../operations/callers/jobs.ts';
import { loadForCaller, mapForCaller } from '../../operations/callers/pages.ts';
import { jsonBytes, pageOfRows } from '../../operations/paging.ts';
import { renderProblemOf } from '../../operations/scrape/read.ts';
import { latestRun } from '../../run/run.ts';
import { readSettings } from '../../seeds/settings.ts';
import { counted } from '../../wording.ts';
import { refusal } from '../refusals.ts';
import { type HttpCall, type Route, route } from '../route.ts';
import { errorsOf, errorsSchema, openCrawl, progressOf, progressSchema, statusOf } from './crawls.ts';
import { documentOf, documentSchema, fitted } from './document.ts';
import { batchRequest, crawlRequest, mapRequest, type PageOptions, scrapeRequest } from './requests.ts';
import { documentsIn } from './results.ts';
import { isOnlyMarkdown, readingOf, renderOf, scopeOf } from './settings.ts';

const DEFAULTS = { scrapeTime: 60_000, mapTime: 30_000, mapped: 5000, pages: 10_000 };

const byId = z.object({ id: z.string() });
const started = z.object({ id: z.string(), url: z.string(), invalidURLs: z.array(z.string()).optional() });

const scrape = route({
  method: 'POST',
  path: '/v2/scrape',
  summary: 'Fetch one page',
  input: scrapeRequest,
  output: z.object({ data: documentSchema }),
  async answer({ url: written, timeout = DEFAULTS.scrapeTime, ...options }, { callers, signal, mostBytes }) {
    const [url, reading] = [callerUrl(written, callers.policy), readingOf(options)];
    const request = { url, timeout, signal, render: renderOf(options), isOnlyMarkdown: isOnlyMarkdown(reading) };
    const sourceURL = URL.canParse(written) && /^https?:/.test(written) ? written : url;
    return loadForCaller(callers, request, async (loaded) => {
      const { page, rendered } = loaded;
      const source = { page, sourceURL, screenshot: rendered?.screenshot, problem: renderProblemOf(loaded) };
      return { data: fitted(await documentOf(callers.backend.blobs, source, reading), mostBytes) };
    });
  },
});

const map = route({
  method: 'POST',
  path: '/v2/map',
  summary: "List a site's URLs",
  input: mapRequest,
  output: z.object({
    links: z.array(z.object({ url: z.string(), title: z.string().optional() })),
    warning: z.string().optional().describe('What the list lacks.'),
  }),
  async answer({ url: written, search, limit = DEFAULTS.mapped, timeout = DEFAULTS.mapTime, ...options }, call) {
    const { callers, signal, mostBytes } = call;
    const url = callerUrl(written, callers.policy);
    const { sitemap, includeSubdomains: allowSubdomains, ignoreQueryParameters } = options;
    const scope = scopeOf(url, { sitemap, allowSubdomains, ignoreQueryParameters });
    const { urls, problem } = await mapForCaller(callers, url, scope, {
      search,
      limit,
      timeout,
      signal,
      links: sitemap !== 'only',
    });
    let size = 0;
    const links = urls
      .map((one) => ({ ...one, title: one.title || undefined }))
      .filter((link) => (size += jsonBytes(link) + 1) <= mostBytes);
    const cut = links.length < urls.length && `Cut: only ${links.length} of ${urls.length} URLs fit in an answer.`;
    return { links, warning: [cut, problem].filter(Boolean).join(' ') || undefined };
  },
});

async function start(
  settings: CallerSettings,
  options: PageOptions,
  call: HttpCall,
): Promise<z.output<typeof started>> {
  const key = call.headers.get('x-idempotency-key') ?? undefined;
  const { name } = await startExpiringJob(
    call.callers,
    { ...settings, render: renderOf(options) },
    readingOf(options),
    key,
  );
  return { id: name, url: `${call.url.origin}${call.url.pathname.replace(/\/$/, '')}/${name}` };
}

const crawl = route({
  method: 'POST',
  path: '/v2/crawl',
  summary: 'Start a crawl',
  input: crawlRequest,
  output: started,
  answer({ url: written, limit: pages = DEFAULTS.pages, delay = 0, scrapeOptions = {}, ...options }, call) {
    const url = callerUrl(written, call.callers.policy);
    const settings = {
      urls: [url],
      pages,
      scope: scopeOf(url, options),
      delay: Math.ceil(delay * 1000),
      workers: options.maxConcurrency,
    };
    return start(settings, scrapeOptions, call);
  },
});

const batch = route({
  method: 'POST',
  path: '/v2/batch/scrape',
  summary: 'Start to fetch a list of pages',
  input: batchRequest,
  output: started,
  async answer({ urls: written, ignoreInvalidURLs = true, maxConcurrency: workers, ...options }, call) {
    const [urls, invalidURLs]: [string[], string[]] = [[], []];
    for (const url of written) {
      try {
        urls.push(callerUrl(url, call.callers.policy));
      } catch (error) {
        if (!ignoreInvalidURLs || invalidURLs.push(url) === written.length) throw error;
      }
    }
    return { ...(await start({ urls, workers, scope: { maxHops: 0, sitemaps: false } }, options, call)), invalidURLs };
  },
});

const active = route({
  method: 'GET',
  path: '/v2/crawl/active',
  summary: 'List the crawls and batches that have not ended',
  input: z.object({}),
  output: z.object({ crawls: z.array(z.object({ id: z.string(), teamId: z.string(), url: z.string() })) }),
  async answer(_, { callers: { backend } }) {
    const entries = (await listJobs(backend)).filter(({ caller }) => caller?.reading);
    const crawls = entries.map(async ({ id, name }) => {
      const run = await latestRun(backend, id);
      if (!run || statusOf(run) !== 'scraping') return [];
      return [{ id: name, teamId: 'gossamer', url: seedText((await readSettings(backend, id)).job.seeds[0]!) }];
    });
    return { crawls: (await Promise.all(crawls)).flat() };
  },
});

/** A batch is a crawl that follows no link. */
const routesUnder = (path: string): Route[] => [
  route({
    method: 'GET',
    path: `${path}/{id}`,
    summary: 'Say how far it has come, with a page of its documents',
    input: byId.extend({
      cursor: z.string().optional(),
      skip: z.coerce.number().int().min(0).optional(),
      limit: z.coerce.number().int().min(1).optional(),
    }),
    output: progressSchema.extend({
      data: z.array(documentSchema),
      next: z.string().optional().describe('The address of more documents. Absent if there are none so far.'),
    }),
    waits: true,
    async answer({ id, cursor, skip, limit = Infinity }, { callers: { backend }, url, pageBytes, mostBytes }) {
      const found = await openCrawl(backend, id);
      const { rows, next } = await pageOfRows(found.reader, { cursor, skip, limit, bytes: pageBytes }, async (commit) =>
        (await documentsIn(found.reader, commit, found.reading)).map(
          (get) => async () => fitted(await get(), mostBytes),
        ),
      );
      url.searchParams.delete('skip');
      if (next) url.searchParams.set('cursor', next);
      const progress = progressOf(found, backend.clock.now());
      if (path === '/v2/crawl' && found.run.exit === 'FINISHED' && progress.completed === 1)
        progress.warning ??=
          'No other page lies under this URL. crawlEntireDomain takes those beside and above it too.';
      if (path !== '/v2/crawl' && found.run.exit === 'FINISHED') {
        const asked = new Set((await readSettings(backend, found.run.job)).job.seeds).size;
        const lacking = `Only ${progress.completed} of its ${counted(asked, 'URL')} gave a document. Its errors list the others.`;
        if (progress.completed < asked) progress.warning = [lacking, progress.warning].filter(Boolean).join(' ');
      }
      return { ...progress, data: rows, next: next && url.href };
    },
  }),
  route({
    method: 'GET',
    path: `${path}/{id}/errors`,
    summary: 'List the URLs that gave no document',
    input: byId,
    output: errorsSchema,
    answer: async ({ id }, { callers, mostBytes }) => errorsOf(await openCrawl(callers.backend, id), mostBytes),
  }),
  route({
    method: 'DELETE',
    path: `${path}/{id}`,
    summary: 'Cancel it, keeping what it has',
    input: byId,
    output: z.object({ status: z.literal('cancelled') }),
    waits: true,
    async answer({ id }, { callers }) {
      await openCrawl(callers.backend, id);
      const run = await stopCallerJob(callers, id);
      if (statusOf(run) === 'cancelled') return { status: 'cancelled' as const };
      throw new GossamerError('WRONG_STATE', `${id} has ended already.`);
    },
  }),
];

export const FIRECRAWL_ROUTES = [
  scrape,
  map,
  crawl,
  batch,
  active,
  ...routesUnder('/v2/crawl'),
  ...routesUnder('/v2/batch/scrape'),
];

const NOT_OFFERED: [path: RegExp, what: string][] = [
  [/^\/v[01]\//, "the older versions of Firecrawl's protocol. Use a client for v2"],
  [/^\/v2\/search/, 'web search. /v2/jobs/JOB/search searches what a job has stored'],
  [
    /^\/v2\/(extract|agent|crawl\/params-preview)/,
    'extract, agent or anything else that needs a model. POST /v2/jobs takes an extractor',
  ],
  [/^\/v2\/(browser|scrape\/[^/]+\/interact)/, 'browser sessions to interact with'],
  [/^\/v2\/monitor/, 'monitors. POST /v2/jobs takes a schedule'],
  [/^\/v2\/parse/, 'parse for uploaded files. Scrape their URLs'],
  [/^\/v2\/(team|concurrency-check|feedback)/, 'teams, credits or feedback'],
];

export function notOffered(method: string, path: string): Response {
  const what = NOT_OFFERED.find(([pattern]) => pattern.test(path))?.[1];
  return what
    ? refusal(400, 'NOT_OFFERED', `Gossamer does not offer ${what}.`)
    : refusal(404, 'NOT_FOUND', `There is no ${method} ${path.slice(0, 200)}. /v2/openapi.json lists what there is.`);
}
