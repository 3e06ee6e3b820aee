/** Single pages as Markdown, and a site's URLs, for the owner. There is no job, and nothing is stored. */
import { dirname } from 'node:path';
import { GossamerError, messageOf } from '../../errors.ts';
import { loadJobFile, parseJob } from '../../job/file.ts';
import { usesBrowser } from '../../job/needs.ts';
import { renderSettingsOf } from '../../job/render.ts';
import type { Job } from '../../job/schema.ts';
import { parseSeed } from '../../job/seed.ts';
import { count } from '../../job/values.ts';
import type { MarkdownOptions } from '../../markdown/types.ts';
import { createPipeline, markdownOptionsOf } from '../../pipeline/index.ts';
import { modulesIn } from '../../pipeline/plugins/modules.ts';
import type { Fields } from '../../pipeline/records.ts';
import { openHosts } from './hosts.ts';
import { ASK_FOR_MARKDOWN, openPageLoader } from './load.ts';
import { checkSelectors, readPage } from './read.ts';
import type { MappedUrl, SiteMap } from './types.ts';

export type { MappedUrl };

export interface ScrapeOptions extends MarkdownOptions {
  /** A job file whose extractors and whose `fetch`, `render` and `politeness` apply. */
  job?: string;
  /** `auto` renders a page that has scripts, and reads the rendering if it shows more. */
  render?: 'never' | 'auto' | 'always';
  contact?: string;
  allowPrivate?: boolean;
  /** False spares the work of extracting records. */
  records?: boolean;
}

export interface ScrapedPage {
  /** After redirects. */
  url: string;
  title: string;
  markdown: string;
  author?: string;
  published?: string;
  /** Why the Markdown is empty, or what the page's reading lacks. */
  problem?: string;
  links: string[];
  /** By the job's extractors, or else the page's products. */
  records: Fields[];
}

export interface Scraper {
  /** The URLs that it was opened for, in full. */
  urls: string[];
  /** Rejects with `CRAWL_FAILED` if there is no page. */
  scrape(url: string): Promise<ScrapedPage>;
  close(): Promise<void>;
}

export interface MapOptions {
  /** Only the URLs whose path or title has some of these words, the best first. */
  search?: string;
  /** The default is 5,000. */
  limit?: number;
  /** The default is `prefix`, the URL's folder. */
  scope?: 'prefix' | 'host' | 'domain';
  /** Such as `2m`, or milliseconds. The default is 30 seconds. */
  maxTime?: number | string;
  /** A fixed delay between requests, in milliseconds. */
  delay?: number | string;
  contact?: string;
  allowPrivate?: boolean;
  /** Hears what the list lacks, if anything. */
  onProblem?(problem: string): void;
}

function refuse(message: string): never {
  throw new GossamerError('USAGE', message);
}

function urlOf(written: string, verb = 'scrape'): string {
  const seed = parseSeed(written);
  return 'url' in seed
    ? seed.url
    : refuse(`Cannot ${verb} "${written.replace(/[^/]*@/, '…@').slice(0, 200)}": ${seed.problem}.`);
}

function jobOf(urls: string[], { job: file, render, contact, allowPrivate, records = true }: ScrapeOptions): Job {
  const given = parseJob({ seeds: urls[0], contact, render, extract: 'product' }, { name: 'scrape', folder: '.' }).job;
  const job = file === undefined ? given : loadJobFile(file).job;
  if ('login' in job || 'cookies' in job.fetch)
    refuse(`scrape does not sign in, as ${file} asks. Use "gossamer crawl".`);
  return {
    ...job,
    contact: given.contact ?? job.contact,
    render: { ...renderSettingsOf(job), ...(given.render && { when: given.render.when }) },
    politeness: { ...job.politeness, retries: 0 },
    scope: { ...job.scope, allowPrivate: allowPrivate ?? job.scope.allowPrivate },
    extract: job.extract.length > 0 && (records || file) ? job.extract : records ? given.extract : [],
  };
}

/** With `isOnlyMarkdown` a site may send Markdown of its own, unless a setting needs its HTML. */
export async function openScraper(
  written: string[],
  options: ScrapeOptions & { isOnlyMarkdown?: boolean } = {},
): Promise<Scraper> {
  const urls = written.map((url) => urlOf(url));
  const { content, exclude = [], links } = options;
  checkSelectors(options);
  const job = jobOf(urls, options);
  const optionsFor = markdownOptionsOf(job.extract);
  const modules = modulesIn(dirname(options.job ?? '.'));
  const hosts = openHosts(job, { named: urls.map((url) => new URL(url)) });
  const loader = openPageLoader(job, hosts, { modules });
  const pipeline = await createPipeline(job, { modules });
  const needsHtml = usesBrowser(job) || (options.job ?? content ?? exclude[0]) !== undefined || links === false;

  async function read(url: string): Promise<ScrapedPage> {
    const loaded = await loader.load(url, options.isOnlyMarkdown && !needsHtml ? ASK_FOR_MARKDOWN : undefined);
    const own = optionsFor(loaded.page.url);
    const { recordsProblem: _, ...page } = await readPage(url, loaded, pipeline, {
      content: content ?? own.content,
      exclude: [...(own.exclude ?? []), ...exclude],
      links: links === false ? links : own.links,
      mend: usesBrowser(job) ? undefined : 'so try --render',
    });
    return page;
  }

  return {
    urls,
    scrape: (url) =>
      read(url).catch((cause: unknown) => {
        if (cause instanceof GossamerError && ['USAGE', 'CRAWL_FAILED'].includes(cause.code)) throw cause;
        throw new GossamerError('CRAWL_FAILED', `Cannot scrape ${url}: ${messageOf(cause)}.`, { cause });
      }),
    close: async () => void (await Promise.all([pipeline.close(), loader.close(), hosts.close()])),
  };
}

/** Fetches one page, if robots.txt allows it, and returns its Markdown, links and records. */
export async function scrape(url: string, options?: ScrapeOptions): Promise<ScrapedPage> {
  const scraper = await openScraper([url], options);
  return scraper.scrape(scraper.urls[0]!).finally(scraper.close);
}

/** Lists a site's URLs from its sitemaps and links. Rejects with `CRAWL_FAILED` if it can read neither. */
export async function map(written: string, options: MapOptions = {}): Promise<MappedUrl[]> {
  const { search, limit = 5000, scope: mode, maxTime: time = 30_000, delay, contact, allowPrivate } = options;
  const url = urlOf(written, 'map');
  if (!count(1).safeParse(limit).success) refuse(`The limit cannot be ${limit}. Give a whole number, 1 or more.`);
  const settings = {
    seeds: url,
    contact,
    scope: { mode, allowPrivate },
    limits: { time },
    politeness: { delay, retries: 0 },
  };
  const { job } = parseJob(settings, { name: 'map', folder: '.' });
  const { mapSite } = await import('./map.ts');
  const hosts = openHosts(job, { named: [new URL(url)] });
  const found: SiteMap = await mapSite(job, hosts, url, { search, limit, timeout: job.limits.time! }).finally(
    hosts.close,
  );
  if (found.problem) options.onProblem?.(found.problem);
  return found.urls;
}
