/** Runs the built-in extractors on one tree. Each library is loaded only by a job that needs it. */
import type { CheerioAPI } from 'cheerio';
import { messageOf } from '../../errors.ts';
import type { ExtractorConfig } from '../../job/record-schema.ts';
import { parseWebUrl } from '../../scope/url.ts';
import type { Document } from '../../document/document.ts';
import { withTree } from '../../document/tree.ts';
import type { Fields } from '../records.ts';
import { bounded } from './bounded.ts';
import { type Extraction, joined, type Reading, readsWholeJson } from './extraction.ts';
import { baseOf, selectRecords } from './selectors.ts';

type BuiltInConfig = Exclude<ExtractorConfig, { type: 'module' }>;

export interface RecordOptions {
  configs: BuiltInConfig[];
}

type TreeReader = ($: CheerioAPI, url: string) => Reading;

/** Each of a page's records repeats its canonical URL. */
const MAX_URL_CHARACTERS = 1000;

async function treeReader(config: BuiltInConfig): Promise<TreeReader> {
  switch (config.type) {
    case 'product': {
      const { extractProducts } = await import('../../products/index.ts');
      return ($, url) => ({
        records: extractProducts($, url).map(({ type, sources, ...product }) => {
          const fields = Object.fromEntries(Object.entries(product).filter(([, value]) => value !== undefined));
          return { type, fields: fields as Fields, sources };
        }),
      });
    }
    case 'article': {
      const { readArticle } = await import('../../markdown/article.ts');
      return ($, url) => {
        const article = readArticle($, url, config);
        return { records: article.markdown ? [{ type: 'article', fields: { ...article } }] : [] };
      };
    }
    case 'selectors':
      return ($, url) => ({
        records: selectRecords($, url, config).map((fields) => ({ type: config.name ?? config.type, fields })),
      });
    case 'json':
      return (await import('./json.ts')).scriptReader(config);
    case 'schema': {
      const { schemaRecords } = await import('./schema-items.ts');
      return ($, url) => ({ records: schemaRecords($, url, config) });
    }
    case 'table': {
      const { tableRecords } = await import('./tables.ts');
      return ($, url) => ({ records: tableRecords($, url, config) });
    }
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

/** One extractor's failure costs the others nothing. */
function attempt(valve: string, read: () => Reading): Extraction {
  try {
    const { records, emptyLists, fault } = read();
    return { records: bounded(records), emptyLists, errors: fault ? [{ valve, message: fault }] : [] };
  } catch (error) {
    return { records: [], errors: [{ valve, message: messageOf(error) }] };
  }
}

/** The work is synchronous, so that a thread has only one tree alive however many pages are in the pipeline. */
export async function prepareRecords(page: Document, { configs }: RecordOptions): Promise<() => Extraction> {
  const [ofBody, ofTree] = [configs.filter(readsWholeJson), configs.filter((config) => !readsWholeJson(config))];
  const json = ofBody.length > 0 ? await import('./json.ts') : undefined;
  const readers = await Promise.all(ofTree.map(treeReader));
  const readTree = ($: CheerioAPI): Extraction => ({
    ...joined(readers.map((read, index) => attempt(ofTree[index]!.type, () => read($, page.url)))),
    canonical: /canonical/i.test(page.text) ? canonicalIn($, page.url) : undefined,
  });
  return () =>
    joined([
      ...(ofTree.length > 0 ? [withTree(page, readTree)] : []),
      ...ofBody.map((config) => attempt(config.type, () => json!.readJson(page, config))),
    ]);
}
