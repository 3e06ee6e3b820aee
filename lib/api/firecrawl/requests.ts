/** What a Firecrawl client may send. An option that Gossamer lacks passes only with the value that turns it off. */
import * as z from 'zod';
import { CALLER_LIMITS } from '../../operations/callers/callers.ts';

const lacks = (what: string): string => `Gossamer does not offer ${what}`;
const isOff = (value: unknown): boolean => !value || (typeof value === 'object' && Object.keys(value).length === 0);

const refused = (what: string) =>
  z.unknown().refine(isOff, lacks(what)).optional().describe('Refused, unless it is off.');
const alwaysOn = (what: string) => z.literal(true, lacks(what)).optional();
const oneOf = <const Words extends readonly [string, ...string[]]>(words: Words, kind: string) =>
  z.enum(words, {
    error: ({ input }) => `${lacks(`the ${kind} ${JSON.stringify(input)?.slice(0, 100)}`)}; it has ${words.join(', ')}`,
  });
const named = <Entry extends z.ZodType>(entry: Entry) =>
  z
    .preprocess((given) => (typeof given === 'string' ? { type: given } : given), entry)
    .meta({ type: ['object', 'string'] });

const selectors = z.array(z.string().min(1)).max(100).optional();
const patterns = z.array(z.string()).max(1000).optional();
const whole = (least: number, most = Number.MAX_SAFE_INTEGER) => z.number().int().min(least).max(most).optional();

export const FORMATS = ['markdown', 'html', 'rawHtml', 'links', 'screenshot', 'changeTracking'] as const;

const format = z.strictObject({
  type: oneOf(FORMATS, 'format'),
  fullPage: z.boolean().optional().describe('A screenshot is always of the whole page.'),
  modes: z.array(oneOf(['git-diff'], 'mode of changeTracking')).optional(),
  tag: z.string().max(200).optional().describe('Keeps a history of its own for changeTracking.'),
  schema: refused('extraction by a model'),
  prompt: refused('extraction by a model'),
});

const action = z.strictObject({
  type: oneOf(['wait', 'click', 'write', 'scroll'], 'action'),
  selector: z.string().optional(),
  text: z.string().optional(),
  milliseconds: whole(0),
  direction: z.literal('down', lacks('scrolling up')).optional(),
});

/** These say who is calling, and ask for nothing. */
const labels = { origin: z.string().optional(), integration: z.string().optional() };
const retention = { zeroDataRetention: refused('zero data retention') };

const pageOptions = {
  formats: z
    .array(named(format))
    .max(20)
    .optional()
    .describe('Each is a name, or an object with that as its type. The default is markdown.'),
  onlyMainContent: z.boolean().optional().describe('The default is true.'),
  includeTags: selectors.describe('CSS selectors of the content.'),
  excludeTags: selectors.describe('CSS selectors of what to leave out.'),
  timeout: whole(1).describe('In milliseconds.'),
  waitFor: whole(0).describe('Above 0, the page is rendered and read once it has settled.'),
  fastMode: z.boolean().optional().describe('Never use the browser.'),
  actions: z.array(action).max(50).optional(),
  parsers: z
    .array(
      named(
        z.strictObject({ type: oneOf(['pdf'], 'parser'), mode: oneOf(['auto', 'fast'], 'mode of parsing').optional() }),
      ),
    )
    .min(1, lacks('files in Base64'))
    .optional(),
  proxy: oneOf(['basic', 'auto'], 'proxy').optional().describe('No proxy is used.'),
  maxAge: z.number().optional().describe('Every page is fetched anew, so any age is met.'),
  storeInCache: z.boolean().optional().describe('There is no cache.'),
  skipTlsVerification: z.boolean().optional().describe('A bad certificate fails the page all the same, and is named.'),
  blockAds: z.boolean().optional().describe('Advertisements are left out with all else that is not the main content.'),
  removeBase64Images: alwaysOn('images in Base64'),
  headers: refused("a caller's own headers"),
  mobile: refused('a mobile browser'),
  location: refused('fetching from another country'),
  minAge: refused('a cache'),
  lockdown: refused('a cache'),
  profile: refused('browser profiles'),
  redactPII: refused('redaction'),
  checkPromptInjection: refused('checks by a model'),
  ...retention,
  ...labels,
};

export const pageOptionsSchema = z.strictObject(pageOptions);
export const scrapeRequest = z.strictObject({ url: z.string(), ...pageOptions });

const sitemap = z.enum(['include', 'skip', 'only']).optional();

export const mapRequest = z.strictObject({
  url: z.string(),
  search: z.string().max(1000).optional(),
  limit: whole(1, CALLER_LIMITS.mappedUrls),
  sitemap,
  includeSubdomains: z.boolean().optional(),
  ignoreQueryParameters: z.boolean().optional(),
  ignoreCache: z.boolean().optional().describe('There is no cache.'),
  timeout: whole(1).describe('In milliseconds.'),
  location: pageOptions.location,
  ...labels,
});

const jobOptions = {
  maxConcurrency: whole(1, 256).describe('Hosts at once.'),
  webhook: refused('webhooks to a caller'),
};

export const crawlRequest = z.strictObject({
  url: z.string(),
  limit: whole(1, CALLER_LIMITS.pages),
  includePaths: patterns,
  excludePaths: patterns,
  regexOnFullURL: z.boolean().optional(),
  maxDiscoveryDepth: whole(0),
  sitemap: oneOf(['include', 'skip'], 'use of the sitemap').optional(),
  crawlEntireDomain: z.boolean().optional(),
  allowSubdomains: z.boolean().optional(),
  allowExternalLinks: z.boolean().optional(),
  ignoreQueryParameters: z.boolean().optional(),
  deduplicateSimilarURLs: z.boolean().optional().describe('Two spellings of one URL are always one page.'),
  delay: z.number().min(0).max(3600).optional().describe("In seconds. It can only lengthen the host's delay."),
  scrapeOptions: pageOptionsSchema.optional(),
  prompt: refused('settings by a model'),
  ignoreRobotsTxt: refused('ignoring robots.txt'),
  robotsUserAgent: refused('another name in robots.txt'),
  ...jobOptions,
  ...retention,
  ...labels,
});

export const batchRequest = z.strictObject({
  urls: z.array(z.string()).min(1).max(CALLER_LIMITS.urls, `a batch may have up to ${CALLER_LIMITS.urls} URLs`),
  ignoreInvalidURLs: z.boolean().optional().describe('The default is true.'),
  appendToId: refused('adding to a batch'),
  ...jobOptions,
  ...pageOptions,
});

export type PageOptions = z.output<typeof pageOptionsSchema>;
export type CrawlRequest = z.output<typeof crawlRequest>;
