/** Firecrawl's options in Gossamer's terms. */
import { GossamerError } from '../../errors.ts';
import type { Step } from '../../job/render.ts';
import type { MarkdownOptions } from '../../markdown/types.ts';
import type { CallerScope } from '../../operations/callers/definition.ts';
import { checkSelectors } from '../../operations/scrape/read.ts';
import type { CrawlRequest, FORMATS, PageOptions } from './requests.ts';

/** What to make of a page. A crawl's is stored with its job. */
export interface Reading extends MarkdownOptions {
  formats: (typeof FORMATS)[number][];
  tag?: string;
  hasDiff?: boolean;
}

export function readingOf({ formats = [], includeTags = [], excludeTags = [], onlyMainContent }: PageOptions): Reading {
  const tracking = formats.find(({ type }) => type === 'changeTracking');
  const reading: Reading = {
    formats: formats.length > 0 ? [...new Set(formats.map(({ type }) => type))] : ['markdown'],
    content: includeTags.join(', ') || (onlyMainContent === false ? 'body' : undefined),
    exclude: excludeTags,
    tag: tracking?.tag,
    hasDiff: tracking?.modes?.includes('git-diff'),
  };
  checkSelectors(reading);
  return reading;
}

export const isOnlyMarkdown = ({ formats, content, exclude = [] }: Reading): boolean =>
  formats.join() === 'markdown' && content === undefined && exclude.length === 0;

/** The browser scrolls to the end of every page and waits until it has settled, so those actions need no step. */
function stepsOf(actions: NonNullable<PageOptions['actions']>): Step[] {
  let field: string | undefined;
  return actions.flatMap(({ type, selector, text = '' }): Step[] => {
    if (type !== 'click' && type !== 'write') return [];
    field = selector ?? (type === 'write' ? field : undefined);
    if (!field) throw new GossamerError('USAGE', 'A click needs a selector, and a write needs a click before it.');
    return [type === 'click' ? { click: field } : { fill: field, with: text }];
  });
}

/** The job file's `render`. Where it is absent, the browser is used for the pages that need it. */
export function renderOf({ formats = [], actions = [], waitFor, fastMode }: PageOptions): unknown {
  const screenshot = formats.some(({ type }) => type === 'screenshot');
  if (!screenshot && !waitFor && actions.length === 0) return fastMode ? 'never' : undefined;
  const awaited = actions.findLast(({ type, selector }) => type === 'wait' && selector);
  return { when: 'always', screenshot, steps: stepsOf(actions), waitFor: awaited?.selector };
}

const escaped = (text: string): string => text.replace(/[^\w/-]/g, '\\$&');

/** To Firecrawl `/docs` is a folder, and to Gossamer a page in `/`. */
export function scopeOf(
  written: string,
  options: Omit<CrawlRequest, 'url' | 'sitemap'> & { sitemap?: string },
): CallerScope {
  const { includePaths = [], excludePaths = [], crawlEntireDomain, allowExternalLinks } = options;
  const { host, pathname } = new URL(written);
  const patternOf = (source: string): string => `${options.regexOnFullURL ? 're' : 'path'}:${source}`;
  const isBareFolder = !crawlEntireDomain && !allowExternalLinks && /\/[^/.]+$/.test(pathname);
  const included = includePaths.filter(Boolean).map(patternOf);
  return {
    mode: allowExternalLinks ? 'any' : crawlEntireDomain ? 'host' : 'prefix',
    include: options.allowSubdomains ? [`re:^https?://[^/]+\\.${escaped(host.replace(/^www\./, ''))}/`] : [],
    exclude: excludePaths.filter(Boolean).map(patternOf),
    only: included.length > 0 ? included : isBareFolder ? [`path:${escaped(pathname)}(/|$)`] : undefined,
    maxHops: options.maxDiscoveryDepth,
    sitemaps: options.sitemap !== 'skip',
    ignoreParameters: options.ignoreQueryParameters ? ['*'] : [],
  };
}
