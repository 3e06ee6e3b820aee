/** The conversions, as tasks that may run in a thread. Each loads its libraries at its first use. */
import { task } from '../threads/task.ts';
import type { PdfRange } from './pdf/read.ts';
import type { MarkdownOptions } from './types.ts';

export const htmlTask = task('html', async (page, options: MarkdownOptions) => {
  const [{ withTree }, { convertHtml }] = await Promise.all([import('../document/tree.ts'), import('./article.ts')]);
  return () => withTree(page, ($) => convertHtml($, page.url, options));
});

export const outlineTask = task('outline', async (page, withLinks: boolean) => {
  const [{ withTree }, { readOutline }] = await Promise.all([import('../document/tree.ts'), import('./outline.ts')]);
  return () => withTree(page, ($) => readOutline($, page.url, withLinks));
});

export const cleanHtmlTask = task('cleanHtml', async (page, options: MarkdownOptions) => {
  const [{ withTree }, { cleanHtml }] = await Promise.all([import('../document/tree.ts'), import('./outline.ts')]);
  return () => withTree(page, ($) => cleanHtml($, page.url, options));
});

export const matchesTask = task('matches', async (page, selector: string) => {
  const { withTree } = await import('../document/tree.ts');
  return () => withTree(page, ($) => $.root().find(selector).length > 0);
});

export const textFileTask = task('textFile', async (page, kind: 'markdown' | 'text') => {
  const { readTextFile } = await import('./text-file.ts');
  return () => readTextFile(page, kind);
});

export const csvTask = task('csv', async (page) => {
  const { readCsv } = await import('./office/csv.ts');
  return () => readCsv(page);
});

export const officeTask = task('office', async (page, keepsLinks: boolean | undefined) => {
  const { readOfficeFile } = await import('./office/read.ts');
  return () => readOfficeFile(page, keepsLinks);
});

export const pdfTask = task('pdf', async (page, range: PdfRange) => {
  const { readPdfPart } = await import('./pdf/read.ts');
  return () => readPdfPart(page, range);
});

export const pdfLinksTask = task('pdfLinks', async (page, lastPage: number) => {
  const { readPdfLinks } = await import('./pdf/read.ts');
  return () => readPdfLinks(page, lastPage);
});
