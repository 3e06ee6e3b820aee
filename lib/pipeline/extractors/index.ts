/** Runs every extractor that matches a page: the built-in ones, then the user's modules. */
import { messageOf } from '../../errors.ts';
import type { ExtractorConfig } from '../../job/record-schema.ts';
import { isJson } from '../../document/json.ts';
import { kindOf } from '../../document/kind.ts';
import { anyOf } from '../matching.ts';
import { moduleThread } from '../plugins/module-thread.ts';
import { modulePage } from '../plugins/module-page.ts';
import type { ModuleLoader } from '../plugins/modules.ts';
import type { Document } from '../../document/document.ts';
import type { StoredRecord } from '../records.ts';
import { runTask } from '../../threads/index.ts';
import { detectSoftError } from '../error-pages/soft-errors.ts';
import { bounded } from './bounded.ts';
import { type Extraction, joined, readsWholeJson } from './extraction.ts';
import { recordsTask } from './records-task.ts';
import { type MarkdownOptions, toMarkdown } from '../../markdown/index.ts';

export interface Extractors {
  extract(page: Document, had: StoredRecord[]): Promise<Extraction>;
  close(): Promise<void>;
}

/** A PDF or a text file gives an article too. Throws if it has no text. */
async function readFile(page: Document, options: MarkdownOptions): Promise<Extraction> {
  const { problem, ...fields } = await toMarkdown(page, options);
  if (!fields.markdown) throw new Error(problem);
  return { records: bounded([{ type: 'article', fields: { ...fields, ...(problem && { problem }) } }]), errors: [] };
}

/** Where `match` says that a URL is JSON, a page or a text in its place is a fault. Elsewhere it is just not meant. */
const suits = (config: ExtractorConfig, page: Document): boolean =>
  readsWholeJson(config)
    ? isJson(page) || (config.match !== undefined && (page.isHtml || kindOf(page) === 'text'))
    : page.isHtml;

export async function openExtractors(configs: readonly ExtractorConfig[], modules: ModuleLoader): Promise<Extractors> {
  const builtIn = configs
    .filter((config) => config.type !== 'module')
    .map((config) => ({ config, applies: anyOf(config.match) }));
  const threads = configs
    .filter((config) => config.type === 'module')
    .map((config) => ({ config, applies: anyOf(config.match), thread: moduleThread(config, modules) }));

  async function readBuiltIn(page: Document): Promise<Extraction> {
    const matching = builtIn.filter(({ applies }) => applies(page.url)).map(({ config }) => config);
    const configs = matching.filter((config) => suits(config, page));
    const article = !page.isHtml && matching.find((config) => config.type === 'article');
    const failure = (valve: string) => (error: unknown) => ({
      records: [],
      errors: [{ valve, message: messageOf(error) }],
    });
    return joined([
      ...(article && kindOf(page) ? [await readFile(page, article).catch(failure('article'))] : []),
      ...(configs.length > 0
        ? [await runTask(recordsTask, page, { configs }).catch(failure(page.isHtml ? 'html' : 'json'))]
        : []),
    ]);
  }

  function lacksText(page: Document, { records }: Extraction): boolean {
    const article = records.find(({ type }) => type === 'article');
    if (article) return 'problem' in article.fields;
    return page.isHtml && builtIn.some(({ config, applies }) => config.type === 'article' && applies(page.url));
  }

  return {
    async extract(page, had) {
      const found = await readBuiltIn(page);
      for (const { config, thread } of threads.filter(({ applies }) => applies(page.url))) {
        const { readFound } = await import('../plugins/module-results.ts');
        try {
          const answer = await thread.call('extract', modulePage(page));
          found.records.push(...bounded(readFound(answer, config.name ?? config.type)));
        } catch (error) {
          found.errors.push({ valve: config.module, message: messageOf(error) });
        }
      }
      if (found.errors.length > 0) return found;
      const mayBeErrorPage = page.isHtml && !found.emptyLists?.length && !isJson(page);
      const errorPage = mayBeErrorPage ? detectSoftError(page, found.records, had, found.canonical) : undefined;
      return errorPage ? { ...found, records: [], errorPage } : { ...found, lacksText: lacksText(page, found) };
    },
    close: async () => void (await Promise.all(threads.map(({ thread }) => thread.close()))),
  };
}
