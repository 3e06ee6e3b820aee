import type { Commit } from '../archive/commits.ts';
import { isProvisional } from '../archive/lists.ts';
import type { Outcome } from '../archive/outcome.ts';
import type { Backend, RunRef } from '../backends/ports.ts';
import { undecidedOf } from '../reader/copies.ts';
import { openReader, readerOf, rowsOf } from '../reader/run-reader.ts';
import { recoverIfUnlocked } from '../run/job-lock.ts';
import { readRun } from '../run/run.ts';

/** Goes on until `over` aborts, and then once more, for what was committed last. */
export async function* polls(backend: Backend, over: AbortSignal): AsyncGenerator<void> {
  while (!over.aborted) {
    yield;
    await backend.clock.sleep(backend.pace.poll, over);
  }
  yield;
}

/** The rows that a run's outcomes make, from its start until `over` aborts. No URL gives rows twice.
 * With `isOfRecords`, a page that may turn out to be a copy, or whose records may have moved, gives its rows last. */
export async function* liveRowsOf<Row>(
  backend: Backend,
  ref: RunRef,
  over: AbortSignal,
  rows: (outcome: Outcome) => Row[],
  isOfRecords = false,
): AsyncGenerator<Row> {
  if (over.aborted) {
    await recoverIfUnlocked(backend, await readRun(backend, ref));
    yield* rowsOf(await openReader(backend, ref), rows);
    return;
  }
  const reader = readerOf(backend, ref);
  // An operator may have a URL fetched again after its rows have been given.
  const given = new Set<string>();
  const unfinished: Commit[] = [];

  async function* rowsIn(commit: Commit, mayWait: boolean): AsyncGenerator<Row> {
    const pages = (await reader.pagesOf(commit)).filter((page) => !given.has(page.id));
    const distinct = isOfRecords ? await reader.withoutCopies(pages) : pages;
    const undecided = undecidedOf(isOfRecords ? pages : [], distinct);
    if (isOfRecords && ref.run > 1) for (const page of distinct.filter(isProvisional)) undecided.add(page);
    if (mayWait && undecided.size > 0) unfinished.push(commit);
    for (const page of distinct) {
      const made = (mayWait && undecided.has(page)) || given.has(page.id) ? [] : rows(page);
      if (made.length > 0) given.add(page.id);
      yield* made;
    }
  }

  for await (const _ of polls(backend, over)) {
    const run = await readRun(backend, ref);
    for (const commit of await reader.catchUp(run)) yield* rowsIn(commit, true);
    while (unfinished[0] && unfinished[0].at <= (run.moves?.doneAt ?? 0)) yield* rowsIn(unfinished.shift()!, false);
  }
  for (const commit of unfinished) yield* rowsIn(commit, false);
}
