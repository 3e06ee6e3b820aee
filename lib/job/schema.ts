import * as z from 'zod';
import { changesSchema } from './alert-schema.ts';
import { loginSchema } from './login.ts';
import { extractorSchema, filterSchema, moduleSchema } from './record-schema.ts';
import { pagingSchema, requestSchema } from './request-schema.ts';
import { renderSchema } from './render.ts';
import { signSchema } from './sign.ts';
import { sinkSchema } from './sink-schema.ts';
import { contact, count, dollarAmount, duration, listOf, milliseconds, name, pattern, size, word } from './values.ts';

export const nofollow = word(['page', 'all', 'none']);

const scope = z.strictObject({
  mode: word(['prefix', 'host', 'domain', 'any']).default('prefix').describe('How far from its seed a page may lie.'),
  include: listOf(pattern).default([]).describe('URLs that are in scope whatever the mode says.'),
  exclude: listOf(pattern).default([]).describe('URLs that are never fetched.'),
  only: listOf(pattern).optional().describe('Of the links that are in scope, only these are followed.'),
  maxHops: count(0)
    .optional()
    .describe('The most links between a seed and a page. Left out, lists are followed to their end.'),
  embeds: z.boolean().default(false).describe('Also fetch images, styles and scripts.'),
  maxEmbedHops: count(0).default(3).describe('The longest chain of embeds from a page.'),
  sitemaps: z.boolean().default(true).describe('Read the sitemaps that robots.txt names, or else /sitemap.xml.'),
  nofollow: nofollow.optional().describe('Obey nofollow on a `page` (the default), on links too (`all`), or `none`.'),
  actions: word(['skip', 'follow'])
    .optional()
    .describe('Links that log out, edit or fill a cart. The default is `skip`.'),
  checkLinks: z
    .boolean()
    .optional()
    .describe('Ask for the status of each link that leaves the scope, without crawling it.'),
  ignoreParameters: listOf(z.string()).default([]).describe('More query parameters that make no different page.'),
  allowPrivate: z.boolean().default(false).describe('Let the crawl reach private and loopback addresses.'),
  trustSeeds: z
    .boolean()
    .optional()
    .describe('False where a stranger chose the URLs: a seed or an added URL then may not name a private address.'),
});

const limits = z.strictObject({
  pages: count(1).optional().describe('Exactly this many pages are fetched.'),
  bytes: size.optional().describe('The run ends once it has fetched this much.'),
  time: duration.optional().describe('The run ends after this long, pauses left out.'),
  cost: dollarAmount.optional().describe('The run ends when it has cost this many dollars on AWS.'),
});

const hostRules = {
  delay: milliseconds.optional().describe('A fixed delay after every response. Left out, it follows the fetch time.'),
  pagesPerTurn: count(1).optional().describe('Pages that a host gets before a waiting host gets its worker.'),
  pagesPerHost: count(1).optional().describe('Pages that a host gets in a run before it is retired.'),
};

const politeness = z.strictObject({
  ...hostRules,
  groupBy: word(['host', 'domain', 'ip']).default('host').describe('What gets one request at a time, and its delay.'),
  retries: count(0).default(3).describe('How often a URL is tried again after a network fault, a 429 or a 5xx.'),
  patience: duration
    .optional()
    .describe('How long a host that has served pages may be down before its URLs fail. The default is 30m.'),
});

const hostOverride = z.strictObject({
  ...hostRules,
  precedence: count(1, 9).optional().describe('Hosts with lower numbers get a worker first. The default is 5.'),
});

/** A URL, or a text that holds a `${SECRET}` and is checked once that is filled in. */
const address = z.string().refine((text) => text.includes('${') || URL.canParse(text), 'expected a URL');

const fetch = z.strictObject({
  headers: z.record(z.string(), z.coerce.string()).default({}).describe("Headers for the seeds' own origins."),
  auth: listOf(z.strictObject({ origin: address, username: z.coerce.string(), password: z.coerce.string() }))
    .default([])
    .describe('Basic authentication, sent only to its origin.'),
  cookies: z.string().min(1).optional().describe('A cookie file from a browser, or a `${SECRET}` that holds its text.'),
  proxy: address.optional().describe('An HTTP proxy for every request.'),
  sign: signSchema
    .optional()
    .describe('Signs every request, so that sites can tell whose crawler it is (Web Bot Auth).'),
  insecureHosts: listOf(
    z.string().regex(/^(\*\.)?([^\s/:*[\]]+|\[[\da-f:.]+\])$/i, 'expected a host name with no port, or *.domain'),
  )
    .optional()
    .describe('Hosts whose certificates are accepted though expired, self-signed or for another name.'),
  maxSize: size.default(20_000_000).describe('The largest body, as sent and as decoded.'),
  connectTimeout: duration.default(10_000).describe('The longest wait for a connection.'),
  headersTimeout: duration.default(30_000).describe('The longest wait for the headers.'),
  bodyTimeout: duration.default(20_000).describe('The longest silence within a body.'),
  timeout: duration.default(60_000).describe('The longest that a whole fetch may take.'),
});

const revisit = z.strictObject({
  min: duration.describe('No page is fetched more often than this.'),
  max: duration.describe('No page goes unvisited for longer than this.'),
});

const discover = z.strictObject({
  domains: listOf(z.string()).describe('The domains whose hosts are wanted.'),
  from: listOf(z.string()).default([]).describe('Traffic records beside the job file.'),
  pagesPerHost: count(1).default(5).describe('Pages to visit on each host.'),
});

export const jobSchema = z.strictObject({
  name: name.optional().describe("The job's name. The default is the file's."),
  seeds: listOf(z.union([z.string(), requestSchema]))
    .default([])
    .describe('URLs, requests, or seed files beside the job file.'),
  contact: contact.optional().describe('An email address or URL, sent in User-Agent and From.'),
  schedule: z.string().optional().describe('"every 6 hours", or five-field cron.'),
  timezone: z.string().default('UTC').describe('The time zone of a cron schedule.'),
  enabled: z.boolean().default(true).describe('False keeps the schedule from firing.'),
  scope: z.preprocess((mode) => (typeof mode === 'string' ? { mode } : mode), scope).prefault({}),
  limits: limits.prefault({}),
  politeness: politeness.prefault({}),
  hosts: z.record(z.string(), hostOverride).default({}).describe('Rules for one host, or for "*.example.com".'),
  precedence: listOf(z.strictObject({ match: pattern, precedence: count(1, 9) }))
    .default([])
    .describe('Within a host, URLs with lower numbers go first. The default is 5.'),
  workers: count(0).default(256).describe('How many hosts are fetched at once.'),
  fetch: fetch.prefault({}),
  render: renderSchema
    .optional()
    .describe('Whether pages go through a browser: never, auto or always. The default is never.'),
  login: loginSchema.optional().describe('A form to log in with before the first page.'),
  pauseAtStart: z.boolean().default(false).describe('Pause once the seeds are loaded.'),
  pauseAtFinish: z.boolean().default(false).describe('Pause when nothing is left.'),
  runWhileEmpty: z.boolean().default(false).describe('Keep the run open for new seeds when nothing is left.'),
  checkpoints: z
    .strictObject({ every: duration.describe('The time between checkpoints.'), keep: count(1).default(3) })
    .optional(),
  keepRuns: count(1).optional().describe('Only this many of the latest runs are kept.'),
  revisit: revisit.optional().describe('Visit pages that change often more often than the rest.'),
  discover: discover.optional().describe('Makes this a sub-domain discovery job.'),
  paginate: listOf(pagingSchema).optional().describe('How the later pages of a list are asked for.'),
  extract: listOf(extractorSchema).default([]).describe('How records are taken from pages.'),
  filters: listOf(filterSchema).default([]).describe('Which pages and records are kept.'),
  valves: listOf(moduleSchema).default([]).describe('Modules of your own that every response passes.'),
  changes: changesSchema.optional(),
  sinks: listOf(sinkSchema).default([]).describe('Where records and changes are sent.'),
});

/** A job as a user writes it. */
export type WrittenJob = z.input<typeof jobSchema>;

/** A job with its defaults filled in, durations in milliseconds and sizes in bytes. It is plain JSON. */
export type Job = z.output<typeof jobSchema> & { name: string };
