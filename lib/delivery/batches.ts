/** The batches that a pending delivery makes. A page's records and changes travel together. */
import type { Commit } from '../archive/commits.ts';
import { isProvisional } from '../archive/lists.ts';
import { isFinal, type Outcome } from '../archive/outcome.ts';
import { changeRows, recordRows } from '../archive/rows.ts';
import type { Rule } from '../job/alert-schema.ts';
import { canonicalOf } from '../reader/copies.ts';
import { openReader, readerOf, type RunReader } from '../reader/run-reader.ts';
import { type PendingDelivery, timeOf } from './outbox.ts';
import type { Round } from './round.ts';
import type { Batches, OpenSink, SinkBatch } from './sinks/sink.ts';
import { alertFilter, noticesFor, type RulesInForce } from './when.ts';

export interface ServedSink extends OpenSink {
  rulesAt(time: number): RulesInForce;
}

/** A digest without rules tells of every change. */
const ANY_CHANGE: Rule[] = [{ event: 'added' }, { event: 'changed' }, { event: 'removed' }];

const hasContent = ({ changes, pageState }: Outcome): boolean => Boolean(changes ?? pageState?.records?.length);

const keysOf = ({ pageState, changes = [], retired = [] }: Outcome): string[] =>
  [...(pageState?.records ?? []), ...(pageState?.filtered ?? []), ...changes]
    .flatMap(({ key }) => key ?? [])
    .concat(retired);

const readers = new WeakMap<Round, Map<number, Promise<RunReader>>>();

/** Only the whole run shows which outcomes have been amended. It is listed once in a round. */
function wholeRun(round: Round, run: number): Promise<RunReader> {
  const own = readers.get(round) ?? readers.set(round, new Map()).get(round)!;
  return own.get(run) ?? own.set(run, openReader(round.backend, { job: round.run.job, run })).get(run)!;
}

async function ofCommit(
  round: Round,
  run: number,
  commit: Commit,
  { mirrorsRecords }: OpenSink,
  { when, ids }: RulesInForce,
): Promise<Batches> {
  const { backend } = round;
  const { job, name } = round.run;
  const isWorthReading = !when || (commit.changes > 0 && run > 1);
  const reader = readerOf(backend, { job, run }, [commit]);
  const all = isWorthReading ? await reader.outcomesOf(commit) : [];
  const outcomes = all.filter(({ disposition, amends }) => isFinal(disposition) || amends);
  const mayBeAmended = (page: Outcome): boolean => run > 1 && isProvisional(page);
  // Pages that only take records away come last, since stored queues count the others from 0.
  const pages = [...outcomes.filter(hasContent), ...outcomes.filter((page) => !hasContent(page) && keysOf(page)[0])];
  const alertsOf = when && alertFilter(backend, { job, run }, when, ids);

  async function contentOf(wanted: Outcome[]): Promise<Pick<SinkBatch, 'records' | 'changes' | 'retired'>> {
    const whole = wanted.some(mayBeAmended) ? await wholeRun(round, run) : reader;
    const chosen = wanted.filter((page) => !whole.isAmended(page));
    const distinct = await reader.withoutCopies(chosen);
    const records = distinct.flatMap(recordRows);
    if (alertsOf) {
      const changes = await alertsOf(distinct);
      const alerted = new Set(changes.map(({ key }) => key));
      return { records: records.filter(({ key }) => alerted.has(key)), changes };
    }
    const current = new Set(records.map(({ key }) => key));
    const retired = mirrorsRecords ? chosen.flatMap(keysOf).filter((key) => !current.has(key)) : [];
    return { records, changes: distinct.flatMap(changeRows), ...(retired.length > 0 && { retired }) };
  }

  return {
    pages: pages.map((page) => ({
      name: page.url,
      isProvisional: canonicalOf(page) !== undefined || mayBeAmended(page),
    })),
    batchOf: async (indexes) => ({
      id: `${commit.segment.replace('/', '-')}-${String(indexes[0]).padStart(5, '0')}-${indexes.length}`,
      job: name,
      run,
      ...(await contentOf(indexes.flatMap((index) => pages[index] ?? []))),
    }),
  };
}

export async function readBatches(round: Round, pending: PendingDelivery, sink: ServedSink): Promise<Batches> {
  const { run, commit, attached } = pending;
  const { when = sink.digest && ANY_CHANGE, ids } = sink.rulesAt(timeOf(pending));
  if (commit && sink.getsPages) return (await import('./page-batches.ts')).pageBatches(round, run, commit);
  if (commit) return ofCommit(round, run, commit, sink, { when, ids });
  const { id, notices = [], message } = attached!;
  const content = message ? { message } : { notices: noticesFor(when, notices) };
  return {
    pages: [{ name: `${message ? 'a message' : 'the notices'} of run ${run}`, isProvisional: false }],
    batchOf: async () => ({ id: `${run}-${id}`, job: round.run.name, run, records: [], changes: [], ...content }),
  };
}
