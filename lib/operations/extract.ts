/** Runs extractors on a text, with no job and nothing fetched. */
import { Document } from '../document/document.ts';
import { looksLikeJson } from '../document/json.ts';
import { GossamerError } from '../errors.ts';
import { explain } from '../job/explain.ts';
import { badJob } from '../job/problem.ts';
import { extractorSchema, type WrittenExtractor } from '../job/record-schema.ts';
import { listOf } from '../job/values.ts';
import { openExtractors } from '../pipeline/extractors/index.ts';
import { readsWholeJson } from '../pipeline/extractors/extraction.ts';
import type { Extractor } from '../pipeline/plugins/define.ts';
import { modulePage } from '../pipeline/plugins/module-page.ts';
import { readFound } from '../pipeline/plugins/module-results.ts';
import { modulesIn } from '../pipeline/plugins/modules.ts';
import { type Extracted, extractedRow, type Fields } from '../pipeline/records.ts';
import { parseWebUrl } from '../scope/url.ts';

export interface ExtractOptions {
  /** Where the text came from, for relative links and for `match`. Left out, `match` is not tested. */
  url?: string;
  /** Handed to an extractor of your own. */
  options?: object;
}

/** What `extract` takes: an entry of a job's `extract`, a list of them, or a module's default export. */
export type AnyExtractor = WrittenExtractor | WrittenExtractor[] | Extractor<never>;

function pageOf(text: string, url: string, type: string): Document {
  const head = { status: 200, type, headers: { 'content-type': [`${type}; charset=utf-8`] } };
  return new Document({ url, head, body: Buffer.from(text), fetchedAt: Date.now(), run: 1 });
}

/** In this thread, so that a debugger and a test's mocks reach it. Its answer takes the way through JSON, as in a crawl. */
async function runOwn(extractor: Extractor<never>, page: Document, options: object): Promise<Extracted[]> {
  const answer = await extractor.extract({ ...modulePage(page), text: page.text }, options as never);
  return readFound(JSON.parse(JSON.stringify(answer ?? null)), 'module');
}

async function runWritten(written: unknown, text: string, url: string, testsMatch: boolean): Promise<Extracted[]> {
  const { data, error } = listOf(extractorSchema).safeParse(written);
  if (error) throw badJob('The extractor', explain(error.issues, written));
  const isJson = looksLikeJson(text) || data.every(readsWholeJson);
  const configs = testsMatch ? data : data.map((config) => ({ ...config, match: undefined }));
  const extractors = await openExtractors(configs, modulesIn('.'));
  const page = pageOf(text, url, isJson ? 'application/json' : 'text/html');
  const { records, errors } = await extractors.extract(page, []).finally(() => extractors.close());
  if (errors.length === 0) return records;
  throw new GossamerError('BAD_FILE', errors.map(({ valve, message }) => `${valve} failed: ${message}`).join('\n'));
}

/** The rows that `gossamer extract` would print of a page of HTML, or of JSON. Throws if an extractor fails. */
export async function extract(text: string, extractor: AnyExtractor, options: ExtractOptions = {}): Promise<Fields[]> {
  if (typeof text !== 'string') throw new GossamerError('USAGE', 'extract() takes the text of a page first.');
  const url = parseWebUrl(options.url ?? 'https://example.com/')?.href;
  if (!url) throw new GossamerError('USAGE', `The url is "${options.url}". Give an http or https URL.`);
  const records =
    typeof extractor === 'object' && extractor && 'extract' in extractor
      ? await runOwn(
          extractor,
          pageOf(text, url, looksLikeJson(text) ? 'application/json' : 'text/html'),
          options.options ?? {},
        )
      : await runWritten(extractor, text, url, options.url !== undefined);
  return records.map((record) => extractedRow(url, record));
}
