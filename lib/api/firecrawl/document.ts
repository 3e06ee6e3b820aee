/** A page as Firecrawl's clients know it. */
import * as z from 'zod';
import type { Blobs } from '../../backends/ports.ts';
import type { Document } from '../../document/document.ts';
import { kindOf } from '../../document/kind.ts';
import { renderedDocument } from '../../document/rendered-document.ts';
import { messageOf } from '../../errors.ts';
import { formatSize } from '../../job/units.ts';
import { toMarkdown } from '../../markdown/index.ts';
import type { Outline } from '../../markdown/outline.ts';
import { cleanHtmlTask, outlineTask } from '../../markdown/tasks.ts';
import { jsonBytes } from '../../operations/paging.ts';
import { lacksContent } from '../../operations/scrape/read.ts';
import { readLinks } from '../../pipeline/links/index.ts';
import { runTask } from '../../threads/index.ts';
import { changeTrackingOf, changeTrackingSchema } from './changes.ts';
import type { Reading } from './settings.ts';

const text = z.string().optional();

export const documentSchema = z.object({
  markdown: text,
  html: text,
  rawHtml: text,
  links: z.array(z.string()).optional(),
  screenshot: text.describe('A PNG, as a data: URL.'),
  changeTracking: changeTrackingSchema.optional(),
  metadata: z.looseObject({ sourceURL: z.string(), url: z.string(), statusCode: z.number(), title: text, error: text }),
  warning: text.describe('What the document lacks.'),
});

export type FirecrawlDocument = z.output<typeof documentSchema>;

export interface Source {
  page: Document;
  /** The URL that was asked for. */
  sourceURL: string;
  screenshot?: Buffer;
  /** What the page is known to lack. */
  problem?: string;
}

const META_NAMES = {
  description: 'description',
  keywords: 'keywords',
  robots: 'robots',
  author: 'author',
  ogTitle: 'og:title',
  ogDescription: 'og:description',
  ogUrl: 'og:url',
  ogImage: 'og:image',
  ogLocale: 'og:locale',
  ogSiteName: 'og:site_name',
  publishedTime: 'article:published_time',
  modifiedTime: 'article:modified_time',
};

function metadataOf(
  { page, sourceURL }: Source,
  outline: Outline | undefined,
  title?: string,
): FirecrawlDocument['metadata'] {
  const { status, headers } = page.head;
  return {
    title: outline?.title || title,
    language: outline?.language,
    favicon: outline?.icon,
    ...Object.fromEntries(Object.entries(META_NAMES).map(([key, name]) => [key, outline?.meta[name]])),
    sourceURL,
    url: page.url,
    statusCode: status,
    contentType: headers['content-type']?.[0],
    error: status >= 300 ? `The server answered ${status}.` : undefined,
  };
}

/** The metadata needs no tree of the body, unless a script or a careless site has put some of it there. */
function headOf(page: Document): Document {
  const [head = ''] = /^[^]*?<\/head>/i.exec(page.text) ?? [];
  return /<title[\s>]/i.test(head) && !/<meta\s[^>]{0,200}(?:og:|description)/i.test(page.text.slice(head.length))
    ? renderedDocument(page, head)
    : page;
}

const isText = (page: Document): boolean =>
  page.isHtml || /^text\/|[/+](?:json|xml)$/.test(page.type) || kindOf(page) === 'text';

/** Data has no prose to convert, and is given as it is. */
async function markdownOf(page: Document, { content, exclude }: Reading): ReturnType<typeof toMarkdown> {
  const syntax = !kindOf(page) && /[/+](json|xml)$/.exec(page.type)?.[1];
  if (!syntax) return toMarkdown(page, { content, exclude });
  const fence = page.text.includes('```') ? '~~~~~~~~' : '```';
  return { title: '', markdown: `${fence}${syntax}\n${page.text.trim()}\n${fence}` };
}

/** A format that cannot be made is left out, and the warning says why. */
export async function documentOf(blobs: Blobs, source: Source, reading: Reading): Promise<FirecrawlDocument> {
  const { page, screenshot } = source;
  const problems = source.problem ? [source.problem] : [];
  const wants = (format: Reading['formats'][number]): boolean => reading.formats.includes(format);
  const lacking = (format: string, reason: unknown): undefined =>
    void problems.push(`no ${format}: ${messageOf(reason)}`);
  const notHtml = `its type is ${page.type || 'unknown'}`;

  const outline = page.isHtml ? await runTask(outlineTask, headOf(page), false).catch(() => undefined) : undefined;
  const isUnmatched = await lacksContent(page, reading.content);
  const unmatched = { title: '', markdown: '', problem: 'nothing in the page matches includeTags' };
  const wantsText = wants('markdown') || wants('changeTracking');
  const article = isUnmatched ? unmatched : wantsText ? await markdownOf(page, reading) : undefined;
  if (article?.problem) problems.push(article.problem);
  const document: FirecrawlDocument = { metadata: metadataOf(source, outline, article?.title) };
  if (wants('markdown')) document.markdown = article!.markdown;
  if (wants('html') && isUnmatched) document.html = '';
  else if (wants('html'))
    document.html = page.isHtml
      ? await runTask(cleanHtmlTask, page, reading).catch((error: unknown) => lacking('html', error))
      : lacking('html', notHtml);
  if (wants('rawHtml')) document.rawHtml = isText(page) ? page.text : lacking('rawHtml', notHtml);
  if (wants('links')) {
    const found = await readLinks(page, { embeds: false, nofollow: 'none' }).catch((error: unknown) =>
      lacking('links', error),
    );
    document.links = found?.links.map(({ url }) => url);
  }
  if (wants('screenshot'))
    document.screenshot = screenshot
      ? `data:image/png;base64,${screenshot.toString('base64')}`
      : lacking('screenshot', 'the page was not rendered');
  if (wants('changeTracking')) {
    document.changeTracking =
      (await changeTrackingOf(blobs, source, reading, article!.markdown)) ??
      lacking('changeTracking', 'the page did not come whole, so it proves no change');
  }
  return problems.length > 0 ? { ...document, warning: `Incomplete: ${problems.join('; ')}.` } : document;
}

const CUT_FIRST = ['screenshot', 'rawHtml', 'html', 'changeTracking', 'links', 'markdown'] as const;

/** Leaves out formats, or the end of the Markdown, until the document fits in an answer, and says so. */
export function fitted(whole: FirecrawlDocument, bytes: number): FirecrawlDocument {
  if (bytes === Infinity) return whole;
  const document = { ...whole };
  const cut: string[] = [];
  for (const format of CUT_FIRST) {
    if (document[format] === undefined || jsonBytes(document) <= bytes) continue;
    cut.push(format === 'markdown' ? 'the end of the markdown' : format);
    if (format !== 'markdown') delete document[format];
    for (
      let size = jsonBytes(document);
      format === 'markdown' && size > bytes && document.markdown;
      size = jsonBytes(document)
    )
      document.markdown = document.markdown.slice(0, Math.floor(document.markdown.length * (bytes / size) * 0.99));
  }
  if (cut.length === 0) return whole;
  const warning = `Cut: an answer may hold ${formatSize(bytes)}, so this lacks ${cut.join(', ')}.`;
  return { ...document, warning: [whole.warning, warning].filter(Boolean).join(' ') };
}
