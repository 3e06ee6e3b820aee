/** Brings the index up to a run. It reads only the commits that are new to it, and converts only the pages that changed. */
import { hash } from 'node:crypto';
import type { Storage } from '../../archive/commits.ts';
import { watchDamage } from '../../archive/damage.ts';
import type { Outcome } from '../../archive/outcome.ts';
import { createRecall } from '../../archive/recall.ts';
import { corpusEntries, isSetAside } from '../../exports/corpus/pages.ts';
import { versionOf } from '../../exports/corpus/versions.ts';
import type { Job } from '../../job/schema.ts';
import { VERSIONS } from '../../pipeline/versions.ts';
import { openReader, type RunReader } from '../../reader/run-reader.ts';
import { findRun, isBeingDeleted, type Run } from '../../run/run.ts';
import { plainTextOf, recordText } from './content.ts';
import type { IndexedPage, TextIndex } from './tables.ts';

export type IndexProgress = (done: number, total: number) => void;

type ChangedPage = IndexedPage & { title: string; records: string };

const PAGES_A_TRANSACTION = 500;

const digestOf = (value: unknown): string => hash('sha1', JSON.stringify(value), 'base64url');

/** Names all that decides which text a stored page gives. */
const readingOf = ({ extract }: Job): string =>
  digestOf([VERSIONS.article, extract.filter(({ type }) => type === 'article')]);

async function changedPages(index: TextIndex, reader: RunReader, reading: string): Promise<Map<string, ChangedPage>> {
  const recall = createRecall(reader.storage, reader.job);
  async function pageOf(outcome: Outcome): Promise<ChangedPage> {
    const stored = isSetAside(outcome) ? undefined : await versionOf(recall, outcome);
    const answer = typeof stored === 'object' ? stored.answer : undefined;
    const records = answer ? recordText(outcome) : '';
    const version = digestOf([reading, outcome.url, answer && (answer.rendered ?? answer).digest, records]);
    return { id: outcome.id, url: outcome.url, version, title: answer?.title ?? '', records };
  }

  const changed = new Map<string, ChangedPage>();
  for (const commit of reader.commits) {
    const pages: ChangedPage[] = [];
    for (const outcome of await reader.pagesOf(commit)) pages.push(await pageOf(outcome));
    for (const page of index.keep(pages, reader.run)) changed.set(page.url, page);
  }
  return changed;
}

async function indexPages(
  index: TextIndex,
  reader: RunReader,
  job: Job,
  changed: Map<string, ChangedPage>,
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
    const text = entry.isPlainText ? { headings: '', text: entry.page.markdown } : plainTextOf(entry.page.markdown);
    ready.push({ ...page, content: { title: entry.page.title || page.title, records: page.records, ...text } });
    if (ready.length >= PAGES_A_TRANSACTION) index.put(ready.splice(0), reader.run);
    onProgress?.(total - changed.size, total);
  }
  for (const { title, records, ...page } of changed.values()) {
    // A page whose body was damaged may come back the same, and must be read then.
    const version = found.size > 0 ? '' : page.version;
    ready.push({
      ...page,
      version,
      content: title || records ? { title, records, headings: '', text: '' } : undefined,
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
  const changed = await changedPages(index, reader, reading);
  if (changed.size > 0) await indexPages(index, reader, job, changed, onProgress);
  if (ended) index.sweep(run.run);
  index.markDone([...reader.commits.map(({ segment }) => segment), ...(ended ? [ended] : [])]);
}
