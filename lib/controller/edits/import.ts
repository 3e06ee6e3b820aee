/** Takes over a crawl from its recovery journal: first what had finished, as seen, and then the rest, as waiting. */
import type { Note } from '../../notes.ts';
import { LRUCache } from 'lru-cache';
import type { Entry } from '../../archive/outcome.ts';
import { createRecall } from '../../archive/recall.ts';
import type { Backend } from '../../backends/ports.ts';
import { batches } from '../../collections.ts';
import { GossamerError } from '../../errors.ts';
import type { Admission } from '../../frontier/admission.ts';
import { addCandidate, addOutcome, isBlank } from '../../run/draft.ts';
import type { Run } from '../../run/run.ts';
import type { WorkerSession } from '../../run/session.ts';
import { firstState } from '../../frontier/url-state.ts';
import { urlStore } from '../../frontier/url-store.ts';
import type { Job } from '../../job/schema.ts';
import { IMPORTED } from '../../report/files/journal.ts';
import { type JournalLine, readJournal } from '../../seeds/journal.ts';
import { readSettings, seedsOf, type Settings } from '../../seeds/settings.ts';
import { createLineage, type JournalEvent } from './lineage.ts';
import { admissionOf, inOpenRun, letLeaseRenew, setAside, URLS_A_COMMIT } from './session.ts';

export interface Journal {
  label: string;
  /** It is read more than once. */
  open(): AsyncIterable<Buffer>;
  onProblem?(problem: Exclude<JournalLine, JournalEvent>): void;
}

export interface Imported {
  /** Finished by the journal. They count as disregarded. */
  seen: number;
  queued: number;
  /** Those of `queued` that the job's scope will refuse as it stands. */
  outOfScope: number;
}

interface Importing {
  backend: Backend;
  session: WorkerSession;
  job: Job;
  admission: Admission;
  entryOf(line: JournalEvent): Entry;
}

const FINISHED_BEFORE = { code: -5001, reason: 'an imported journal had finished it', notes: [IMPORTED as Note] };
const LINES_TO_PROVE_ITSELF = 1000;
const REMEMBERED_LINES = 100_000;

/** Prerequisites are left to this crawl's own turns. */
const isPage = ({ path }: JournalEvent): boolean => !/PR*$/.test(path);

/**
 * `unfinished` is left with the URLs that were handed out and never ended. Heritrix 1 writes the hop path only where a
 * URL is scheduled, so the latest such lines are remembered.
 */
async function* finishedLines(journal: Journal, unfinished: Map<string, JournalEvent>): AsyncGenerator<JournalEvent> {
  const scheduled = new LRUCache<string, JournalEvent>({ max: REMEMBERED_LINES });
  for await (const line of readJournal(journal.open())) {
    if ('problem' in line) {
      journal.onProblem?.(line);
    } else if (line.event === 'F+') {
      scheduled.set(line.url, line);
    } else if (line.event === 'Fe' || line.event === 'Fr') {
      unfinished.set(line.url, scheduled.get(line.url) ?? { ...line, path: line.path || 'I' });
    } else {
      yield scheduled.get(line.url) ?? line;
      scheduled.delete(line.url);
      unfinished.delete(line.url);
    }
  }
}

async function* scheduledLines(journal: Journal, unfinished: Map<string, JournalEvent>): AsyncGenerator<JournalEvent> {
  for await (const line of readJournal(journal.open())) if ('event' in line && line.event === 'F+') yield line;
  yield* unfinished.values();
}

/** Each batch's pages, once each, with what the job already knows of them. */
async function* lookedUp({ backend, session, entryOf }: Importing, lines: AsyncIterable<JournalEvent>) {
  for await (const batch of batches(lines, URLS_A_COMMIT)) {
    const entries = new Map<string, Entry>();
    for (const entry of batch.filter(isPage).map(entryOf)) if (!entries.has(entry.id)) entries.set(entry.id, entry);
    const items = await urlStore(backend.store, session.ref.job).read([...entries.keys()]);
    yield [...entries.values()].map((entry, index) => ({ entry, item: items[index] }));
    await letLeaseRenew(backend);
  }
}

async function markSeen(importing: Importing, lines: AsyncIterable<JournalEvent>): Promise<number> {
  const { backend, session, job } = importing;
  const { run } = session.ref;
  const recall = createRecall(backend, session.ref.job);
  let seen = 0;
  for await (const batch of lookedUp(importing, lines)) {
    const draft = session.draft(job);
    for (const { entry, item } of batch) {
      const state = item?.value.run === run ? item.value : firstState(entry, run, '', item?.value);
      // What this run has tried, or an operator has given a date, is this run's business.
      if (state.step > 0 || state.notBefore) continue;
      addOutcome(draft, await setAside(recall, state, { ...FINISHED_BEFORE, at: backend.clock.now() }), item);
    }
    if (!isBlank(draft)) seen += (await session.commit(draft, job)).counts.disregarded;
  }
  return seen;
}

async function queueRest(importing: Importing, lines: AsyncIterable<JournalEvent>): Promise<Omit<Imported, 'seen'>> {
  const { session, job, admission } = importing;
  const done = { queued: 0, outOfScope: 0 };
  for await (const batch of lookedUp(importing, lines)) {
    const fresh = batch.filter(({ item }) => item?.value.run !== session.ref.run).map(({ entry }) => entry);
    if (fresh.length === 0) continue;
    const draft = session.draft(job);
    for (const entry of fresh) addCandidate(draft, entry);
    done.queued += (await session.commit(draft, job)).counts.discovered;
    done.outOfScope += fresh.filter((entry) => admission.refusal(entry)).length;
  }
  return done;
}

async function refuseIfForeign(journal: Journal): Promise<void> {
  for await (const line of readJournal(journal.open())) {
    if ('event' in line) return;
    if (line.line > LINES_TO_PROVE_ITSELF) break;
  }
  throw new GossamerError(
    'BAD_FILE',
    `${journal.label} is not a recovery journal: it has no line like "F+ URL". For a list of URLs, use "gossamer seeds import".`,
  );
}

async function firstSeed({ blobs }: Backend, run: Run, settings: Settings): Promise<string | undefined> {
  for await (const { url, removed } of seedsOf(blobs, run.job, settings)) if (!removed) return url;
  return undefined;
}

/** Importing the same journal again changes nothing, so one that was killed is simply repeated. */
export async function importJournal(backend: Backend, run: Run, journal: Journal): Promise<Imported> {
  await refuseIfForeign(journal);
  const settings = await readSettings(backend, run.job);
  const admission = await admissionOf(backend, run, settings);
  const entryOf = createLineage(admission, await firstSeed(backend, run, settings));
  return inOpenRun(backend, run, 'edit', async (session) => {
    const importing = { backend, session, job: settings.job, admission, entryOf };
    const unfinished = new Map<string, JournalEvent>();
    const seen = await markSeen(importing, finishedLines(journal, unfinished));
    return { seen, ...(await queueRest(importing, scheduledLines(journal, unfinished))) };
  });
}
