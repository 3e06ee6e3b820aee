/** The work on a page that may move to another thread. Its options and its result must survive `structuredClone`. */
import type { Document } from '../document/document.ts';
import type { RecordOptions } from '../extractors/built-in.ts';
import type { MarkdownOptions } from '../extractors/markdown/types.ts';
import type { PdfRange } from '../extractors/markdown/pdf/read.ts';

/** A task loads what it needs, and returns the work itself. Only synchronous work may run on the main thread. */
type Task = (page: Document, options: never) => Promise<() => unknown>;

export const TASKS = {
  records: async (page, options: RecordOptions) =>
    (await import('../extractors/built-in.ts')).prepareRecords(page, options),
  async markdown(page, options: MarkdownOptions | undefined) {
    const [{ withTree }, { readArticle }] = await Promise.all([
      import('../document/tree.ts'),
      import('../extractors/markdown/article.ts'),
    ]);
    return () => withTree(page, ($) => readArticle($, page.url, options));
  },
  async textFile(page, kind: 'markdown' | 'text') {
    const { readTextFile } = await import('../extractors/markdown/text-file.ts');
    return () => readTextFile(page, kind);
  },
  async pdf(page, range: PdfRange) {
    const { readPdfPart } = await import('../extractors/markdown/pdf/read.ts');
    return () => readPdfPart(page, range);
  },
  async pdfLinks(page, lastPage: number) {
    const { readPdfLinks } = await import('../extractors/markdown/pdf/read.ts');
    return () => readPdfLinks(page, lastPage);
  },
} satisfies Record<string, Task>;

export type TaskName = keyof typeof TASKS;
export type TaskOptions<Name extends TaskName> = Parameters<(typeof TASKS)[Name]>[1];
export type TaskResult<Name extends TaskName> = Awaited<ReturnType<Awaited<ReturnType<(typeof TASKS)[Name]>>>>;

export const prepareTask = (name: TaskName, page: Document, options: unknown): Promise<() => unknown> =>
  (TASKS[name] as Task)(page, options as never);
