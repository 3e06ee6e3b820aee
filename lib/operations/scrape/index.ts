/** Single pages as Markdown, with no job and nothing stored. */
import { dirname } from 'node:path';
import { GossamerError, messageOf } from '../../errors.ts';
import { loadJobFile, parseJob } from '../../job/file.ts';
import { usesBrowser } from '../../job/needs.ts';
import { renderSettingsOf } from '../../job/render.ts';
import type { Job } from '../../job/schema.ts';
import { parseSeed } from '../../job/seed.ts';
import { selectorFault } from '../../job/selector.ts';
import { isEmptyShell } from '../../document/shell.ts';
import type { MarkdownOptions } from '../../markdown/types.ts';
import { createPipeline, markdownOptionsOf, rowsIn } from '../../pipeline/index.ts';
import { toMarkdown } from '../../markdown/index.ts';
import { modulesIn } from '../../pipeline/plugins/modules.ts';
import type { Fields } from '../../pipeline/records.ts';
import { openPageLoader } from './load.ts';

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

function refuse(message: string): never {
  throw new GossamerError('USAGE', message);
}

function urlOf(written: string): string {
  const seed = parseSeed(written);
  return 'url' in seed
    ? seed.url
    : refuse(`Cannot scrape "${written.replace(/[^/]*@/, '…@').slice(0, 200)}": ${seed.problem}.`);
}

function scrapeJob(urls: string[], { job: file, render, contact, allowPrivate, records = true }: ScrapeOptions): Job {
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

export async function openScraper(written: string[], options: ScrapeOptions = {}): Promise<Scraper> {
  const urls = written.map(urlOf);
  const { content, exclude = [], links } = options;
  for (const selector of content === undefined ? exclude : [content, ...exclude]) {
    const fault = selectorFault(selector);
    if (fault) refuse(`"${selector}" is not a CSS selector: ${fault}.`);
  }
  const job = scrapeJob(urls, options);
  const optionsFor = markdownOptionsOf(job.extract);
  const modules = modulesIn(dirname(options.job ?? '.'));
  const loader = await openPageLoader(
    job,
    urls.map((url) => new URL(url)),
    modules,
  );
  const pipeline = await createPipeline(job, { modules });

  async function read(url: string): Promise<ScrapedPage> {
    const { page, rendered } = await loader.load(url);
    const part = rendered?.missing.find(({ essential }) => essential);
    const own = optionsFor(page.url);
    const { problem, ...article } = await toMarkdown(page, {
      content: content ?? own.content,
      exclude: [...(own.exclude ?? []), ...exclude],
      links: links === false ? links : own.links,
    });
    const found = await pipeline.pass(page, undefined);
    if (found.blocked) throw new Error('the site answered with a challenge or a refusal');
    const needsBrowser = !usesBrowser(job) && isEmptyShell(page) && article.markdown.length < 60;
    const problems = [
      needsBrowser ? 'its scripts may hold its text, so try --render' : problem,
      rendered?.problem ?? (part && `the browser did not get ${part.url} (${part.reason})`),
      ...found.errors.map(({ valve, message }) => `${valve}: ${message}`),
    ].filter(Boolean);
    return {
      url: page.url,
      ...article,
      ...(problems.length > 0 && { problem: problems.join('; ') }),
      links: [...(found.next ?? []), ...found.links].flatMap((link) => (link.hop === 'E' ? [] : link.url)),
      records: rowsIn(page.url, found),
    };
  }

  return {
    urls,
    scrape: (url) =>
      read(url).catch((cause: unknown) => {
        if (cause instanceof GossamerError && cause.code === 'USAGE') throw cause;
        throw new GossamerError('CRAWL_FAILED', `Cannot scrape ${url}: ${messageOf(cause)}.`, { cause });
      }),
    close: async () => void (await Promise.all([pipeline.close(), loader.close()])),
  };
}

/** Fetches one page, if robots.txt allows it, and returns its Markdown, links and records. */
export async function scrape(url: string, options?: ScrapeOptions): Promise<ScrapedPage> {
  const scraper = await openScraper([url], options);
  return scraper.scrape(scraper.urls[0]!).finally(scraper.close);
}
