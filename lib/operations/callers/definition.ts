/** The one way from a caller's input to a job. What is not named here, a caller cannot set. */
import { isIP } from 'node:net';
import { GossamerError } from '../../errors.ts';
import { judgeAddress, withoutBrackets } from '../../fetch/guard.ts';
import { parseJob } from '../../job/file.ts';
import { BadJob, isMapping } from '../../job/problem.ts';
import { secretNamesIn } from '../../job/request.ts';
import type { Job } from '../../job/schema.ts';
import { seedUrlOf } from '../../job/seed.ts';
import { SHORTEST_DELAY } from '../../run/politeness.ts';
import { figure } from '../../wording.ts';
import { PageFault } from '../scrape/fault.ts';
import { CALLER_LIMITS, type CallerPolicy } from './callers.ts';

export interface CallerScope {
  mode?: Job['scope']['mode'];
  include?: string[];
  exclude?: string[];
  only?: string[];
  maxHops?: number;
  sitemaps?: boolean;
  ignoreParameters?: string[];
}

/** Values of `unknown` type are as a job file has them. */
export interface CallerSettings {
  urls: string[];
  name?: string;
  scope?: CallerScope;
  pages?: number;
  workers?: number;
  /** In milliseconds. It counts only if it is longer than the usual one. */
  delay?: number;
  render?: unknown;
  paginate?: unknown;
  extract?: unknown;
  schedule?: string;
  timezone?: string;
}

/** A job is stored as one item. */
const LARGEST_JOB = 250_000;

function refuse(message: string): never {
  throw new GossamerError('USAGE', message);
}

/** The guard judges every connection. This only spares a caller the wait, where the URL itself gives the answer. */
export function callerUrl(written: string, { allowPrivate }: CallerPolicy): string {
  const url = seedUrlOf(written, 'Give a public http or https URL.');
  const host = withoutBrackets(new URL(url).hostname);
  const standing = isIP(host) ? judgeAddress(host) : /(^|\.)localhost\.?$/.test(host) ? 'private' : 'public';
  if (standing === 'forbidden') throw new PageFault(url, 'private', `${host} is an address that is never fetched`);
  if (standing === 'public' || allowPrivate) return url;
  throw new PageFault(
    url,
    'private',
    `${host} is a private address, which only a server started with --allow-private reaches`,
  );
}

/** It runs before the job is parsed, since that would tell whether a file exists. */
function checkSettings(settings: CallerSettings): void {
  const { urls, pages = 0, extract } = settings;
  if (urls.length > CALLER_LIMITS.urls)
    refuse(
      `${figure(urls.length)} URLs are more than the limit of ${figure(CALLER_LIMITS.urls)}. Send several batches.`,
    );
  if (pages > CALLER_LIMITS.pages)
    refuse(`${figure(pages)} pages are more than the limit of ${figure(CALLER_LIMITS.pages)}.`);
  if (Buffer.byteLength(JSON.stringify(settings)) > LARGEST_JOB)
    refuse(`The URLs and settings come to over ${LARGEST_JOB / 1000} kB. Send fewer at once.`);
  if (secretNamesIn(settings).length > 0) refuse('Only a job file may name a ${SECRET}.');
  const isModule = (entry: unknown): boolean =>
    entry === 'module' || (isMapping(entry) && (entry.type === 'module' || 'module' in entry));
  if ([extract].flat(Infinity).some(isModule)) refuse('Only a job file may name a module. Use a built-in extractor.');
}

/** The schema offers every choice that a job file has. */
const withoutModules = (message: string): string =>
  message.replace(/, module(?=[,.])| Did you mean "module"[^?]*\?/g, '');

/** Its seeds get no exemption from the address guard, whoever runs it later. */
export function callerJob(settings: CallerSettings, policy: CallerPolicy): Job {
  checkSettings(settings);
  const { name, pages, workers, render, paginate, extract, schedule, timezone, delay = 0 } = settings;
  const { mode, include, exclude, only, maxHops, sitemaps, ignoreParameters } = settings.scope ?? {};
  const seeds = settings.urls.map((url) => callerUrl(url, policy));
  const written = {
    name,
    seeds,
    contact: policy.contact,
    scope: { mode, include, exclude, only, maxHops, sitemaps, ignoreParameters, trustSeeds: false },
    limits: { pages },
    politeness: { delay: delay > (policy.delay ?? SHORTEST_DELAY) ? delay : policy.delay },
    workers,
    render,
    paginate,
    extract,
    schedule,
    timezone,
  };
  const given = JSON.parse(JSON.stringify(written)) as unknown;
  try {
    return parseJob(given, { name: new URL(seeds[0]!).hostname.slice(0, 80), folder: '.' }).job;
  } catch (error) {
    if (!(error instanceof BadJob)) throw error;
    const problems = error.problems.map((problem) => ({ ...problem, message: withoutModules(problem.message) }));
    throw new BadJob(withoutModules(error.message), problems);
  }
}
