/** A run's corpus with each document once. */
import { join } from 'node:path';
import { jobCache } from '../../backends/layout.ts';
import type { Backend } from '../../backends/ports.ts';
import { codeOf } from '../../errors.ts';
import type { LeftOutPage } from '../../exports/corpus/left-out.ts';
import { chooseLeftOut } from '../../exports/corpus/once.ts';
import { corpusEntries, type CorpusEntry, type CorpusOptions } from '../../exports/corpus/pages.ts';
import { type SignedPage, signsOf } from '../../exports/corpus/signs.ts';
import type { Job } from '../../job/schema.ts';
import { openReader, type RunReader } from '../../reader/run-reader.ts';
import { repairing } from '../database.ts';
import { type PageVersion, pageVersions } from '../text/versions.ts';
import { type HeldEntries, holdEntries } from './held-entries.ts';
import { openSignsFile, type SignedVersion, type SignsFile } from './signs-file.ts';

interface Survey {
  /** The URLs that give text. */
  urls: Set<string>;
  leftOut: Map<string, LeftOutPage>;
}

type Options = Omit<CorpusOptions, 'only'>;

const PAGES_A_TRANSACTION = 500;

/** With `held`, every page is converted and put there. Without, only those whose signs are not known are converted. */
async function survey(
  file: SignsFile,
  reader: RunReader,
  job: Job,
  options: Options,
  held?: HeldEntries,
): Promise<Survey> {
  const pages: (SignedPage & { version: string })[] = [];
  const unknown = new Map<string, Pick<PageVersion, 'version' | 'standing'>>();
  for await (const versions of pageVersions(reader, job)) {
    const known = held
      ? []
      : file.take(
          versions.map(({ version }) => version),
          reader.run,
        );
    for (const [at, { url, version, standing }] of versions.entries()) {
      if (known[at]) pages.push({ ...known[at], ...standing, version });
      else if (known[at] === undefined) unknown.set(url, { version, standing });
    }
  }
  const ready: SignedVersion[] = [];
  const { links, onProgress } = options;
  for await (const entry of corpusEntries(reader, job, { links, onProgress, only: ({ url }) => unknown.has(url) })) {
    held?.add(entry);
    const { version, standing } = unknown.get(entry.url)!;
    const { signs = null, lines = new Uint32Array() } = entry.is === 'page' ? signsOf(entry) : {};
    if (signs) pages.push({ ...signs, ...standing, version });
    if (ready.push({ version, signs, lines }) >= PAGES_A_TRANSACTION) file.put(ready.splice(0), reader.run);
  }
  file.put(ready, reader.run);
  return {
    urls: new Set(pages.map(({ url }) => url)),
    leftOut: chooseLeftOut(pages, ({ version }) => file.linesOf(version)),
  };
}

/** The file only saves time, so an export does without it where the cache cannot be written. */
function withSigns<T>(backend: Backend, job: string, action: (file: SignsFile) => Promise<T>): Promise<T> {
  const path = join(jobCache(backend, job), 'signs.db');
  async function withFile(at?: string): Promise<T> {
    const file = openSignsFile(at);
    return action(file).finally(() => file.close());
  }
  return repairing(path, () => withFile(path)).catch((error: unknown) => {
    if (codeOf(error) !== 'STORAGE') throw error;
    return withFile();
  });
}

async function* allEntries(
  backend: Backend,
  reader: RunReader,
  job: Job,
  options: Options,
): AsyncGenerator<CorpusEntry> {
  let held: HeldEntries | undefined;
  try {
    const { leftOut } = await withSigns(backend, reader.job, (file) => {
      held?.close();
      file.forgetBefore(reader.run - 1);
      return survey(file, reader, job, options, (held = holdEntries()));
    });
    for (const entry of held!) yield leftOut.has(entry.url) ? { is: 'left-out', ...leftOut.get(entry.url)! } : entry;
  } finally {
    held?.close();
  }
}

/** A page that has not changed may still have become a copy, or have lost its original. */
async function* entriesSince(
  backend: Backend,
  reader: RunReader,
  job: Job,
  since: number,
  options: Options,
): AsyncGenerator<CorpusEntry> {
  const earlier = await openReader(reader.storage, { job: reader.job, run: since });
  const [then, now] = await withSigns(backend, reader.job, async (file) => {
    const surveys = [await survey(file, earlier, job, {}), await survey(file, reader, job, {})] as const;
    file.forgetBefore(since);
    return surveys;
  });
  const isBack = (url: string): boolean => then.leftOut.has(url) && now.urls.has(url) && !now.leftOut.has(url);
  for await (const entry of corpusEntries(reader, job, {
    ...options,
    only: ({ url }) => !now.leftOut.has(url) && !isBack(url),
  }))
    if (entry.is !== 'removed' || !then.leftOut.has(entry.url)) yield entry;
  if ([...then.leftOut.keys()].some(isBack))
    yield* corpusEntries(reader, job, { links: options.links, only: ({ url }) => isBack(url) });
  for (const [url, page] of now.leftOut)
    yield { is: 'left-out', ...page, wasIn: then.urls.has(url) && !then.leftOut.has(url) };
}

export async function* distinctEntries(
  backend: Backend,
  reader: RunReader,
  job: Job,
  options: Options,
): AsyncGenerator<CorpusEntry> {
  const { since } = options;
  if (since === undefined) yield* allEntries(backend, reader, job, options);
  else if (since < reader.run) yield* entriesSince(backend, reader, job, since, options);
}
