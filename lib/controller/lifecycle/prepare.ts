/** Queues a run's seeds, and the pages of the run before. It can stop after any commit and go on from there. */
import { damagedFiles } from '../../archive/damage.ts';
import { isLaterPage } from '../../archive/lists.ts';
import { withRequest } from '../../scope/url.ts';
import { type Entry, entryOf, isEmbed, type Outcome, pageOf } from '../../archive/outcome.ts';
import type { Backend, RunRef } from '../../backends/ports.ts';
import { batches } from '../../collections.ts';
import { type Admission, createAdmission } from '../../frontier/admission.ts';
import { urlsIn } from '../../frontier/damaged-urls.ts';
import { reviveHosts } from '../../frontier/hosts.ts';
import type { Candidate } from '../../frontier/url-state.ts';
import { isQueryCheaper, urlStore } from '../../frontier/url-store.ts';
import { usesBrowser } from '../../job/needs.ts';
import { openReader } from '../../reader/run-reader.ts';
import { addCandidate, type Draft } from '../../run/draft.ts';
import { findRun, readRun, type Run, updateRun } from '../../run/run.ts';
import type { WorkerSession } from '../../run/session.ts';
import { loadRoots, seedsOf, type Settings } from '../../seeds/settings.ts';
import { rekeyUrls } from './rekey.ts';

const URLS_A_COMMIT = 5000;

interface Loading {
  backend: Backend;
  session: WorkerSession;
  settings: Settings;
  admission: Admission;
  /** Whether to leave the rest for a later tick. */
  mustStop(): boolean;
}

export const isPrepared = (run: Run, settings: Settings): boolean =>
  run.loaded.revision >= settings.revision && run.carrying === undefined;

async function queue({ session, settings }: Loading, entries: Candidate[], known?: Draft['known']): Promise<void> {
  if (entries.length === 0) return;
  const draft = session.draft(settings.job);
  if (known) draft.known = known;
  for (const entry of entries) addCandidate(draft, entry);
  await session.commit(draft, settings.job);
}

/** Returns whether all are loaded. */
async function loadSeeds(loading: Loading, run: Run): Promise<boolean> {
  const { backend, settings, admission } = loading;
  const { revision, job } = settings;
  const done = run.loading?.revision === revision ? run.loading.lines : 0;
  // A seed that comes back may have been disregarded while it was away.
  const again = run.begun && ('disregarded' as const);
  let lines = 0;
  for await (const batch of batches(seedsOf(backend.blobs, run.job, settings), URLS_A_COMMIT)) {
    if ((lines += batch.length) <= done) continue;
    const wanted = batch.filter(({ removed, since }) => !removed && since! > run.loaded.revision);
    if (wanted.length === 0) continue;
    await queue(
      loading,
      wanted.map(({ url, request }) => ({
        ...admission.start(withRequest(admission.identify(url)!, request)),
        seed: url,
        request,
        again,
      })),
    );
    if (batch.length < URLS_A_COMMIT) continue;
    const { asked } = await updateRun(backend, run, (run) => ({ ...run, loading: { revision, lines } }));
    if (asked === 'stop' || loading.mustStop()) return false;
  }
  if (run.begun) await reviveHosts(backend.store, run, backend.clock.now());
  await updateRun(backend, run, (run) => ({
    ...run,
    loading: undefined,
    loaded: { revision, workers: job.workers },
    browser: usesBrowser(job) || undefined,
    // What an operator has set stands until the job names another number.
    workers: job.workers === run.loaded.workers ? run.workers : job.workers,
  }));
  return true;
}

/** Embeds, the idle end of a chain of links, and pages that were gone or refused, come back only if something still leads to them. */
function isWorthRevisiting(outcome: Outcome): boolean {
  const status = pageOf(outcome)?.status;
  if (outcome.pageState?.records?.length || outcome.pageState?.isLost) return true;
  return (
    !outcome.after?.repeats &&
    status !== undefined &&
    status !== 404 &&
    status !== 410 &&
    outcome.disposition !== 'disregarded' &&
    !isEmbed(outcome)
  );
}

/** Claiming a URL takes its item. One that is not among these is read by itself, for half a unit. */
async function itemsToCarry(backend: Backend, before: RunRef): Promise<Draft['known']> {
  const urls = (await findRun(backend, before))?.totals.counts.discovered ?? 0;
  const items = isQueryCheaper(urls, urls / 2) ? await urlStore(backend.store, before.job).query() : [];
  return new Map(items.map((item) => [item.value.id, item]));
}

/** A URL whose id has changed comes in the spelling that gave the page its past. */
async function underPresentIds({ backend, session, settings, admission }: Loading, entries: Entry[]): Promise<Entry[]> {
  if (!settings.identity) return entries;
  const ids = entries.map(({ url }) => admission.identify(url)!.id);
  const changed = ids.filter((id, index) => id !== entries[index]!.id);
  const items = await urlStore(backend.store, session.ref.job).read(changed);
  const urls = new Map(items.map((item) => [item?.value.id, item?.value.url]));
  return entries.map((entry, index) => ({ ...entry, id: ids[index]!, url: urls.get(ids[index]) ?? entry.url }));
}

async function* pagesOfDamagedIndexes({ backend, admission }: Loading, { job, run }: RunRef): AsyncGenerator<Entry> {
  const files = await damagedFiles(backend.blobs, job);
  const segments = files.flatMap(({ segment, kind }) => (kind === 'index' && parseInt(segment) === run ? segment : []));
  for await (const [state] of urlsIn(backend.store, job, new Set(segments))) {
    const entry = { ...entryOf(state), notBefore: undefined, chain: undefined };
    if (!isEmbed(entry) && !(entry.list ?? entry.request) && !admission.refusal(entry)) yield entry;
  }
}

async function carryPages(loading: Loading, run: Run): Promise<void> {
  const { backend, admission } = loading;
  const before = { job: run.job, run: run.run - 1 };
  const reader = await openReader(backend, before);
  const known = await itemsToCarry(backend, before);
  let entries: Entry[] = [];
  let { hasLaterPages } = run;
  for (const commit of reader.commits.filter(({ at }) => at >= run.carrying!)) {
    for (const outcome of await reader.pagesOf(commit)) {
      const entry = { ...entryOf(outcome), notBefore: undefined, chain: undefined };
      if (isLaterPage(outcome)) hasLaterPages = true;
      else if (isWorthRevisiting(outcome) && !admission.refusal(entry)) entries.push(entry);
    }
    if (entries.length < URLS_A_COMMIT) continue;
    await queue(loading, await underPresentIds(loading, entries), known);
    entries = [];
    await updateRun(backend, run, (run) => ({ ...run, carrying: commit.at, hasLaterPages }));
    if (loading.mustStop()) return;
  }
  await queue(loading, await underPresentIds(loading, entries), known);
  for await (const lost of batches(pagesOfDamagedIndexes(loading, before), URLS_A_COMMIT))
    await queue(loading, await underPresentIds(loading, lost));
  await updateRun(backend, run, (run) => ({ ...run, carrying: undefined, hasLaterPages }));
}

/** A run that is stopping loads no more seeds, but still takes over the earlier pages: the next run needs them. */
export async function prepare(
  backend: Backend,
  session: WorkerSession,
  settings: Settings,
  mustStop: () => boolean,
): Promise<void> {
  const run = await readRun(backend, session.ref);
  const admission = createAdmission(
    settings.job,
    await loadRoots(backend.blobs, run.job, settings),
    backend.clock.now(),
  );
  const loading = { backend, session, settings, admission, mustStop };
  if (!(await rekeyUrls(backend, session, run, settings, mustStop))) return;
  if (run.state !== 'STOPPING' && run.loaded.revision < settings.revision && !(await loadSeeds(loading, run))) return;
  if (run.carrying !== undefined) await carryPages(loading, run);
}
