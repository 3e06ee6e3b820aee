/** A run as a Heritrix recovery journal. Importing it elsewhere leaves the same URLs done and the same ones waiting. */
import type { Storage } from '../../archive/commits.ts';
import type { Entry, FinalDisposition, Outcome } from '../../archive/outcome.ts';
import type { RunRef } from '../../backends/ports.ts';
import { allChunks, openChunks } from '../../frontier/queue-chunks.ts';
import { openReader } from '../../reader/run-reader.ts';
import type { JournalEvent } from '../../seeds/journal.ts';

/** The note on the outcome of a URL that an imported journal had finished. */
export const IMPORTED = 'imported';

const ENDINGS: Record<FinalDisposition, JournalEvent> = { succeeded: 'Fs', failed: 'Ff', disregarded: 'Fd' };

const lineOf = (event: JournalEvent, { url, path, via = '' }: Entry): string =>
  `${event} ${url} ${path} ${via}`.trimEnd();

function eventsOf({ kind, disposition, step, ms, notes }: Outcome, isCurrent: boolean): JournalEvent[] {
  if (kind || disposition === 'kept') return [];
  if (notes?.includes(IMPORTED)) return ['Fi'];
  const events: JournalEvent[] = step === 0 ? ['F+'] : [];
  if (ms !== undefined) events.push('Fe');
  return [...events, disposition === 'retry' || !isCurrent ? 'Fr' : ENDINGS[disposition]];
}

export const outcomeLines = (outcome: Outcome, isCurrent: boolean): string[] =>
  eventsOf(outcome, isCurrent).map((event) => lineOf(event, outcome));

/** What still waits is known only of a job's latest run. */
export async function* waitingLines(storage: Storage, ref: RunRef): AsyncGenerator<string> {
  for await (const chunks of allChunks(storage.store, ref)) {
    for (const { value } of (await openChunks(storage.store, ref, chunks)).flatMap(({ waiting }) => waiting)) {
      if (!value.kind && value.step === 0) yield lineOf('F+', value);
    }
  }
}

/** Lines without their ends. */
export async function* journalLines(storage: Storage, ref: RunRef): AsyncGenerator<string> {
  const reader = await openReader(storage, ref);
  for (const commit of reader.commits)
    for (const outcome of await reader.fetchesOf(commit)) yield* outcomeLines(outcome, reader.isLastFetch(outcome));
  yield* waitingLines(storage, ref);
}
