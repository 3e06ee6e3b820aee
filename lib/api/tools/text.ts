/** A page's text, a piece at a time. */
import * as z from 'zod';
import type { Document } from '../../document/document.ts';
import { GossamerError } from '../../errors.ts';
import { count } from '../../job/values.ts';
import type { PageMarkdown } from '../../markdown/types.ts';
import { cleanHtmlTask } from '../../markdown/tasks.ts';
import { lacksContent } from '../../operations/scrape/read.ts';
import { runTask } from '../../threads/index.ts';
import { incomplete, nextOffset, offset, sentences } from './tool.ts';

export const textInput = {
  format: z
    .enum(['markdown', 'html', 'raw'])
    .default('markdown')
    .describe(
      '`markdown` is the main content. `html` is the body without scripts and styles, to write selectors from. `raw` is the response as it came, as for JSON.',
    ),
  selector: z
    .string()
    .optional()
    .describe('A CSS selector of the part to return. `body` gives the whole page as Markdown.'),
  offset,
  length: count(1, 200_000).prefault(20_000).describe('The most characters to return.'),
};

export const textOutput = z.object({
  url: z.string().describe('After redirects.'),
  title: z.string(),
  markdown: z.string().optional(),
  html: z.string().optional(),
  raw: z.string().optional(),
  totalLength: z.number(),
  nextOffset,
  incomplete,
});

export type TextRequest = z.output<z.ZodObject<typeof textInput>>;

export interface PageText {
  url: string;
  title: string;
  text: string;
  problem?: string;
}

const isData = ({ isHtml, type }: Document): boolean => !isHtml && /[/+](?:(?:x-nd)?json|xml)$/.test(type);

/** JSON and XML have no other form than their own. */
export async function textOf(
  page: Document,
  article: PageMarkdown,
  { format, selector }: TextRequest,
): Promise<PageText> {
  const { url } = page;
  const { title, markdown, problem } = article;
  if (selector !== undefined && selector !== 'body' && (!page.isHtml || format === 'raw'))
    throw new GossamerError('USAGE', '`selector` takes a part of an HTML page, as markdown or html. Leave it out.');
  if (await lacksContent(page, selector))
    throw new GossamerError(
      'NOT_FOUND',
      `Nothing in ${url} matches "${selector}". The format html shows what is there.`,
    );
  if (isData(page)) return { url, title, text: page.text };
  if (format === 'markdown') return { url, title, text: markdown, problem };
  if (format === 'raw' && (page.isHtml || page.type.startsWith('text/'))) return { url, title, text: page.text };
  if (page.isHtml) return { url, title, text: await runTask(cleanHtmlTask, page, { content: selector ?? 'body' }) };
  throw new GossamerError('USAGE', `${url} is ${page.type || 'of an unknown type'}. Ask for it as markdown.`);
}

/** It ends at a line's end where there is one near, and never within a character. */
export function pieceOf(
  { text, problem, ...page }: PageText,
  { format, offset, length }: TextRequest,
): z.input<typeof textOutput> {
  let end = Math.min(offset + length, text.length);
  if (end < text.length) {
    const lineEnd = text.lastIndexOf('\n', end - 1) + 1;
    if (lineEnd > offset + 0.8 * length) end = lineEnd;
    else if (text.codePointAt(end - 1)! > 0xffff) end++;
  }
  const isCut = end < text.length;
  return {
    ...page,
    [format]: text.slice(offset, end),
    totalLength: text.length,
    nextOffset: isCut ? end : undefined,
    incomplete: sentences(
      isCut && `Cut at character ${end} of ${text.length}. Call again with offset ${end}.`,
      problem && `The page was not read in full: ${problem}.`,
    ),
  };
}
