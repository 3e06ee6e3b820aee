/** Brings the index up to a run. It reads only the commits that are new to it, and converts only the pages that changed. */
import type { Storage } from '../../archive/commits.ts';
import { watchDamage } from '../../archive/damage.ts';
import type { Outcome } from '../../archive/outcome.ts';
import { corpusEntries } from '../../exports/corpus/pages.ts';
import { signsOf } from '../../exports/corpus/signs.ts';
import type { Job } from '../../job/schema.ts';
import { openReader, type RunReader } from '../../reader/run-reader.ts';
import { findRun, isBeingDeleted, type Run } from '../../run/run.ts';
import { passagesOf } from './content.ts';
import type { IndexedPage, TextIndex } from './tables.ts';
import { type PageVersion, pageVersions, readingOf } from './versions.ts';

export type IndexProgress = (done: number, total: number) => void;

const PAGES_A_TRANSACTION = 500;

async function changedPages(index: TextIndex, reader: RunReader, job: Job): Promise<Map<string, PageVersion>> {
  const changed = new Map<string, PageVersion>();
  for await (const pages of pageVersions(reader, job))
    for (const page of index.keep(pages, reader.run)) changed.set(page.url, page);
  return changed;
}

async function indexPages(
  index: TextIndex,
  reader: RunReader,
  job: Job,
  changed: Map<string, PageVersion>,
  onProgress?: IndexProgress,
): Promise<void> {
  const total = changed.size;
  const only = ({ url }: Outcome): boolean => changed.has(url);
  const ready: IndexedPage[] = [];
  const { storage, found } = watchDamage(reader.storage);
  for await (const entry of corpusEntries({ ...reader, storage }, job, { links: false, only })) {
    const page = changed.get(entry.url);
    if (entry.is !== 'page' || !page) continue;
    changed.delete(entry.url);
    const { signs, lines } = signsOf(entry);
    const content = { title: entry.page.title || page.title, records: page.records, passages: passagesOf(entry) };
    ready.push({ ...page, content, signed: { page: { ...signs, ...page.standing }, lines } });
    if (ready.length >= PAGES_A_TRANSACTION) index.put(ready.splice(0), reader.run);
    onProgress?.(total - changed.size, total);
  }
  for (const { title, records, ...page } of changed.values()) {
    // A page whose body was damaged may come back the same, and must be read then.
    const version = found.size > 0 ? '' : page.version;
    ready.push({
      ...page,
      version,
      content: title || records ? { title, records, passages: [] } : undefined,
    });
  }
  index.put(ready, reader.run);
}

/** While a run goes on, the pages that it has not reached stay as the index has them. */
export async function updateText(
  index: TextIndex,
  storage: Storage,
  job: Job,
  run: Run,
  onProgress?: IndexProgress,
): Promise<void> {
  const reading = readingOf(job);
  // A run that is continued ends again, at another time.
  const [begun, ended] = [`run ${run.run} ${reading}`, run.state === 'FINISHED' && `ended ${run.endedAt}`];
  if (!index.done().has(begun)) {
    // An unfinished run is whole only together with the one before it.
    const before = ended ? undefined : await findRun(storage, { job: run.job, run: run.run - 1 });
    if (before && !isBeingDeleted(before)) await updateText(index, storage, job, before, onProgress);
    index.restart();
    index.markDone([begun]);
  }
  const done = index.done();
  if (ended && done.has(ended)) return;
  const whole = await openReader(storage, run);
  const reader = { ...whole, commits: whole.commits.filter(({ segment }) => !done.has(segment)) };
  const changed = await changedPages(index, reader, job);
  if (changed.size > 0) await indexPages(index, reader, job, changed, onProgress);
  if (ended) index.sweep(run.run);
  if (ended || reader.commits.length > 0) index.leaveOut();
  index.markDone([...reader.commits.map(({ segment }) => segment), ...(ended ? [ended] : [])]);
}
