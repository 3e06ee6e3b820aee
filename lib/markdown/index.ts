/** The title and Markdown of any stored page: HTML, a PDF, an Office file, an EPUB, CSV, plain text or Markdown. */
import { messageOf } from '../errors.ts';
import type { Document } from '../document/document.ts';
import { kindOf } from '../document/kind.ts';
import { formatSize } from '../job/units.ts';
import { runInThread, runTask } from '../threads/index.ts';
import { csvTask, htmlTask, officeTask, textFileTask } from './tasks.ts';
import { fileNameOf } from './titles.ts';
import type { Conversion, LinkedArticle, MarkdownOptions, PageMarkdown } from './types.ts';

export type { MarkdownOptions, PageMarkdown };

const LARGEST_OFFICE_FILE = 50_000_000;

export async function readOffice(page: Document, keepsLinks?: boolean): Promise<LinkedArticle> {
  if (page.size > LARGEST_OFFICE_FILE) throw new Error(`the file is larger than ${formatSize(LARGEST_OFFICE_FILE)}`);
  return runInThread(officeTask, page, keepsLinks);
}

async function readHtml(page: Document, options: MarkdownOptions): Promise<Conversion> {
  try {
    return await runTask(htmlTask, page, options);
  } catch (error) {
    const { title, text } = (await import('../document/visible-text.ts')).visibleText(page);
    const { escapeText } = await import('./writing/serialize.ts');
    return { title, markdown: escapeText(text), problem: `${messageOf(error)}, so only its plain text was read` };
  }
}

async function read(page: Document, options: MarkdownOptions): Promise<Conversion> {
  const kind = kindOf(page);
  switch (kind) {
    case 'html':
      return readHtml(page, options);
    case 'pdf':
      return (await import('./pdf/index.ts')).pdfMarkdown(page, options.links);
    case 'office': {
      const { links: _, ...article } = await readOffice(page, options.links);
      return { ...article, title: article.title || fileNameOf(page.url) };
    }
    case 'csv':
      return { ...(await runTask(csvTask, page, undefined)), title: fileNameOf(page.url) };
    case 'markdown':
    case 'text': {
      const { title, markdown } = await runTask(textFileTask, page, kind);
      return { title, markdown };
    }
    case undefined:
      throw new Error(page.type ? `its type is ${page.type}` : 'its type is unknown');
  }
}

/** Never rejects. A page whose Markdown is empty or incomplete has a `problem` that says why. */
export async function convertPage(page: Document, options: MarkdownOptions = {}): Promise<Conversion> {
  try {
    const found = await read(page, options);
    return found.markdown || found.problem ? found : { ...found, problem: 'it shows no text' };
  } catch (error) {
    return { title: '', markdown: '', problem: messageOf(error) };
  }
}

/** The same, without what only a corpus needs. */
export async function toMarkdown(page: Document, options?: MarkdownOptions): Promise<PageMarkdown> {
  const { anchors: _, marks: __, ...found } = await convertPage(page, options);
  return found;
}
