/** The tools that fetch, and store nothing. */
import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { CALLER_LIMITS } from '../../operations/callers/callers.ts';
import { mapForCaller, readForCaller } from '../../operations/callers/pages.ts';
import type { SiteMap } from '../../operations/scrape/types.ts';
import { countFields, type FieldCounts, filledFieldsOf } from '../../pipeline/filled-fields.ts';
import { counted } from '../../wording.ts';
import { filledFields, firstThatFit, fittedRow, rows } from './rows.ts';
import { type PageText, pieceOf, textInput, textOf, textOutput } from './text.ts';
import { incomplete, limit, LONGEST_CALL, nextOffset, offset, sentences, tool, url } from './tool.ts';

const settings = z.record(z.string(), z.unknown());

/** It has no `steps`, which could submit a form from a tool that says that it only reads. */
const rendering = z.strictObject({
  waitFor: z.string().optional().describe('A CSS selector. The page is not read before this is in it.'),
  click: z
    .string()
    .optional()
    .describe('A CSS selector of a "load more" button, pressed for as long as that brings more.'),
});

export const render = z
  .union([z.enum(['never', 'auto', 'always']), rendering])
  .optional()
  .describe('Whether pages go through a browser. By default those that need one do.');

export const extractor = z.union([z.string(), settings, z.array(z.union([z.string(), settings]))]).describe(
  `How records are taken from a page. One of these, or a list of them:
- {"type":"selectors","each":"li.card","key":"id","fields":{"id":{"attribute":"data-id"},"title":"h2","price":{"selector":".price","as":"price"},"link":{"selector":"a","attribute":"href","as":"url"}}}
  A record for each element that matches \`each\`, or without it one for the page. A field is a CSS selector within the element, or {selector, attribute, regex, as, list}. \`as\` is text, number, price, url, boolean, date, html or markdown. \`key\` names the field that identifies a record between runs. "follow":{"link":"h2 a","fields":{...}} adds fields from each item's own page, in a crawl.
- {"type":"json","each":"$.items[*]","key":"sku","fields":{"sku":"$.id"}} with JSONPath, for JSON. With "script":"#__NEXT_DATA__" the JSON is in that element of an HTML page.
- "product" (name, price, stock and more of any shop's page), "article", "table" (a record a row), or {"type":"schema","types":["JobPosting"]} (schema.org items). These need no selectors.
"match":"*/item/*" limits any of them to the URLs that match.`,
);

/** The rest of a long page is cut from the same text as its start, and costs its host no request. */
const longPages = new LRUCache<string, PageText>({
  maxSize: 10_000_000,
  sizeCalculation: ({ text }) => text.length,
  ttl: 600_000,
});

export const scrape = tool({
  title: 'Read a web page',
  description:
    'Fetches one page, PDF or Office file now, and returns its main content as Markdown. Nothing is stored. For many pages of a site, use `crawl`.',
  fetches: true,
  input: z.strictObject({ url, ...textInput, render }),
  output: textOutput,
  async run(request, { callers, signal }) {
    const { url, render, format, selector } = request;
    const key = JSON.stringify([url, render, format, selector]);
    const known = request.offset > 0 && longPages.get(key);
    if (known) return pieceOf(known, request);
    const isOnlyMarkdown = format === 'markdown' && selector === undefined;
    const wanted = { url, render, isOnlyMarkdown, content: selector, signal, timeout: LONGEST_CALL };
    const text = await readForCaller(callers, wanted, (read) => textOf(read.page, read, request));
    longPages.set(key, text.text.length > request.length ? text : undefined);
    return pieceOf(text, request);
  },
});

/** A second map could differ from the first, so the rest of a list is cut from the same one. */
const longMaps = new LRUCache<string, SiteMap>({
  maxSize: 2 * CALLER_LIMITS.mappedUrls,
  sizeCalculation: ({ urls }) => urls.length,
  ttl: 600_000,
});

export const map = tool({
  title: "List a site's URLs",
  description:
    "Lists the URLs in the folder of `url`, from the site's sitemaps and links, in a few seconds and without reading each page. Use it to find the page to `scrape`, or to see what a `crawl` would take.",
  fetches: true,
  input: z.strictObject({
    url,
    search: z
      .string()
      .max(1000)
      .optional()
      .describe('Only URLs whose path or title has some of these words, the best first.'),
    limit: limit(100),
    offset,
  }),
  output: z.object({
    urls: z.array(z.object({ url: z.string(), title: z.string() })),
    total: z.number(),
    nextOffset,
    incomplete,
  }),
  async run({ url, search, limit, offset }, { callers, signal, progress, pageBytes }) {
    const onProgress = (requests: number, urls: number): void =>
      progress?.(requests, undefined, `${counted(urls, 'URL')} so far`);
    const terms = { search, limit: CALLER_LIMITS.mappedUrls, timeout: LONGEST_CALL / 2, signal, onProgress };
    const key = JSON.stringify([url, search]);
    const found = (offset > 0 && longMaps.get(key)) || (await mapForCaller(callers, url, {}, terms));
    const { urls: all, problem } = found;
    const urls = firstThatFit(all.slice(offset, offset + limit), pageBytes);
    const end = offset + urls.length;
    const isCut = end < all.length;
    longMaps.set(key, isCut ? found : undefined);
    const cut = isCut && `Cut after ${end} of ${all.length} URLs. Give \`search\`, or call again with offset ${end}.`;
    return { urls, total: all.length, nextOffset: isCut ? end : undefined, incomplete: sentences(cut, problem) };
  },
});

export const extract = tool({
  title: 'Try an extractor on a page',
  description:
    'Fetches one page and returns the rows that an extractor takes from it, and how many have each field. Nothing is stored. Look at the page with `scrape` and format html, try the extractor here until every field is filled, then give it to `crawl`, with a `schedule` to keep the rows up to date.',
  fetches: true,
  input: z.strictObject({ url, extractor, render, limit: limit(20), offset }),
  output: z.object({ url: z.string(), records: rows, total: z.number(), fields: filledFields, nextOffset, incomplete }),
  async run({ url, extractor: extract, render, limit, offset }, { callers, signal, pageBytes }) {
    const read = await readForCaller(
      callers,
      { url, render, extract, signal, timeout: LONGEST_CALL },
      (found) => found,
    );
    const counts: FieldCounts = new Map();
    for (const { type, url: _url, sources: _sources, ...fields } of read.records)
      countFields(counts, { type: type as string, fields });
    const total = read.records.length;
    const records = firstThatFit(
      read.records.slice(offset, offset + limit).map((row) => fittedRow(row, pageBytes)),
      pageBytes,
    );
    const end = offset + records.length;
    return {
      url: read.url,
      records,
      total,
      fields: filledFieldsOf(counts, read.job.extract),
      nextOffset: end < total ? end : undefined,
      incomplete: sentences(
        end < total && `Cut after ${end} of ${total} records. \`fields\` counts them all.`,
        total === 0 && 'The extractor found nothing. Check its selectors against the HTML, or set render to always.',
        read.job.extract.some((config) => 'follow' in config) &&
          'The fields under `follow` are filled only in a crawl.',
        read.recordsProblem && `The page was not read in full: ${read.recordsProblem}.`,
      ),
    };
  },
});
