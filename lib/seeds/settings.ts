/** A job as stored: its definition and its ordered seed list. */
import { crc32 } from 'node:zlib';
import { jobFolder, keys } from '../backends/layout.ts';
import type { Backend, Blobs } from '../backends/ports.ts';
import { read } from '../backends/table.ts';
import { codeOf, GossamerError } from '../errors.ts';
import type { RequestTemplate } from '../job/request.ts';
import type { Job } from '../job/schema.ts';
import { createIdentity, type IdentitySettings, withRequest } from '../scope/url.ts';
import { readRoots, type Roots, rootsWriter } from './roots.ts';
import type { Seed } from './seed.ts';
import { type ListOptions, type ListSettings, readList } from './stored-list.ts';
import type { FormerSink } from './former-sinks.ts';

/** A list, from its start each time. */
export type SeedList = () => AsyncIterable<Seed> | Iterable<Seed>;

export interface Settings extends ListSettings {
  /** Absent in what formats 1 and 2 stored. */
  version?: 3;
  /** The blob that holds each of the job's modules, by its path in the job. */
  modules: Record<string, string>;
  /** The list before, kept for whoever is still reading it. */
  formerSeeds?: string;
  /** Oldest first. */
  formerSinks?: FormerSink[];
  /** The latest revision that changed which URLs are one page, and the settings that decided that before. */
  identity?: { revision: number; former: IdentitySettings[] };
  /** Of changes that have been made, and may yet be asked for again. */
  receipts?: string[];
}

export const listBlob = (job: string, name: string): string => `${jobFolder(job)}seeds/${name}.jsonl`;
export const rootsBlob = (job: string, name: string): string => `${jobFolder(job)}seeds/${name}.roots`;

/** Formats 1 and 2 wrote their default of 100 hops into every job. */
function migrated(settings: Settings): Settings {
  const { version, job } = settings;
  if (version || job.scope.maxHops !== 100) return settings;
  return { ...settings, job: { ...job, scope: { ...job.scope, maxHops: undefined } } };
}

export async function findSettings({ store }: Pick<Backend, 'store'>, job: string): Promise<Settings | undefined> {
  const settings = await read<Settings>(store, keys.settings(job));
  return settings && migrated(settings);
}

export async function readSettings(backend: Pick<Backend, 'store'>, job: string): Promise<Settings> {
  const settings = await findSettings(backend, job);
  if (!settings) throw new GossamerError('NOT_FOUND', `The job ${job} has been deleted.`);
  return settings;
}

/** Returns `undefined` if they are missing or damaged. */
export async function storedRoots(blobs: Blobs, job: string, { seeds }: Settings): Promise<Buffer | undefined> {
  const bytes = await blobs
    .get(rootsBlob(job, seeds.name))
    .catch((error: unknown) => (codeOf(error) === 'NOT_FOUND' ? undefined : Promise.reject(error)));
  if (!bytes) return undefined;
  if (seeds.rootsSum !== undefined) return crc32(bytes) === seeds.rootsSum ? bytes : undefined;
  return bytes.length % 8 === 0 && bytes.length >= 8 * seeds.count ? bytes : undefined;
}

/** Damaged roots are worked out again from the list. */
export async function loadRoots(blobs: Blobs, job: string, settings: Settings): Promise<Roots> {
  const stored = await storedRoots(blobs, job, settings);
  if (stored) return readRoots(stored);
  const [identify, roots] = [createIdentity(settings.job), rootsWriter(settings.job.scope.mode)];
  for await (const { url, request, removed, linked } of seedsOf(blobs, job, settings)) {
    const target = removed ? undefined : identify(url);
    if (target) roots.add(withRequest(target, request), { trusted: !linked });
  }
  return readRoots(roots.bytes());
}

export const sourceOf = ({ source, defined }: Seed): string => source ?? (defined ? 'job file' : 'added');

/** Two seeds are the same if a crawl would fetch only one of them. */
export function seedIdentity(job: Job): (url: string, request?: RequestTemplate) => string {
  const identify = createIdentity(job);
  return (url, request) => {
    const target = identify(url);
    if (target) return withRequest(target, request).id;
    throw new GossamerError(
      'USAGE',
      'A seed must be an http:// or https:// URL with a host name of at most 255 characters.',
    );
  };
}

/** The list in order, removed seeds included. */
export async function* seedsOf(
  blobs: Blobs,
  job: string,
  settings: Settings | undefined,
  options?: ListOptions,
): AsyncGenerator<Seed> {
  if (!settings) return;
  yield* readList(blobs.stream(listBlob(job, settings.seeds.name)), settings, options);
}
