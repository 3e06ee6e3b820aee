/** Runs the built-in extractors on one tree. Each library is loaded only by a job that needs it. */
import type { CheerioAPI } from 'cheerio';
import { messageOf } from '../../errors.ts';
import type { ExtractorConfig } from '../../job/record-schema.ts';
import { parseWebUrl } from '../../scope/url.ts';
import type { Document } from '../../document/document.ts';
import { withTree } from '../../document/tree.ts';
import type { Extracted, Fields } from '../records.ts';
import { bounded } from './bounded.ts';
import type { Extraction } from './extraction.ts';
import { baseOf, selectRecords } from './selectors.ts';

type BuiltInConfig = Exclude<ExtractorConfig, { type: 'module' }>;

export interface RecordOptions {
  configs: BuiltInConfig[];
}

type TreeReader = ($: CheerioAPI, url: string) => Extracted[];

/** Each of a page's records repeats its canonical URL. */
const MAX_URL_CHARACTERS = 1000;

async function treeReader(config: BuiltInConfig): Promise<TreeReader> {
  switch (config.type) {
    case 'product': {
      const { extractProducts } = await import('../../products/index.ts');
      return ($, url) =>
        extractProducts($, url).map(({ type, sources, ...product }) => {
          const fields = Object.fromEntries(Object.entries(product).filter(([, value]) => value !== undefined));
          return { type, fields: fields as Fields, sources };
        });
    }
    case 'article': {
      const { readArticle } = await import('../../markdown/article.ts');
      return ($, url) => {
        const article = readArticle($, url, config);
        return article.markdown ? [{ type: 'article', fields: { ...article } }] : [];
      };
    }
    case 'selectors':
      return ($, url) => selectRecords($, url, config).map((fields) => ({ type: config.name ?? config.type, fields }));
  }
}

/** `:first` ends a search at its first match, and `base` is looked for only if it is needed. */
function canonicalIn($: CheerioAPI, url: string): string | undefined {
  const href = $('link[rel=canonical]:first').attr('href') ?? '';
  const canonical =
    href && href.length <= MAX_URL_CHARACTERS
      ? (parseWebUrl(href) ?? parseWebUrl(href, baseOf($, url)))?.href
      : undefined;
  return canonical === url ? undefined : canonical;
}

/** The work is synchronous, so that a thread has only one tree alive however many pages are in the pipeline. */
export async function prepareRecords(page: Document, { configs }: RecordOptions): Promise<() => Extraction> {
  const readers = await Promise.all(configs.map(treeReader));
  function readAll($: CheerioAPI): Extraction {
    const found: Extraction = {
      records: [],
      errors: [],
      canonical: /canonical/i.test(page.text) ? canonicalIn($, page.url) : undefined,
    };
    for (const [index, read] of readers.entries()) {
      try {
        found.records.push(...bounded(read($, page.url)));
      } catch (error) {
        found.errors.push({ valve: configs[index]!.type, message: messageOf(error) });
      }
    }
    return found;
  }
  return () => withTree(page, readAll);
}
