/** Makes the frontier agree with a commit. Anyone may repeat any of it, at any time, and the result is the same. */
import { type Commit, retraction, type Tally } from '../archive/commits.ts';
import { type Counts, isFinal, noCounts, type Place } from '../archive/outcome.ts';
import { padded, partitions } from '../backends/layout.ts';
import type { Backend, RunRef, Write } from '../backends/ports.ts';
import { groupBy, merged, sum } from '../collections.ts';
import { type HostFacts, updateHosts, type Wake, wakeHosts } from '../frontier/hosts.ts';
import {
  DEFAULT_PRECEDENCE,
  nextDue,
  packChunks,
  type Queued,
  type QueueChunk,
  chunkDue,
  chunkWrite,
  retryChunks,
} from '../frontier/queue-chunks.ts';
import type { UrlItem } from '../frontier/url-items.ts';
import { type Amendment, type Candidate, isKept, type Settlement, type UrlState } from '../frontier/url-state.ts';
import { urlStore } from '../frontier/url-store.ts';

/** How a turn ended: with URLs left, with none that are due, or with the host's budget spent. */
export type TurnEnd = 'more' | 'exhausted' | 'retired';

export interface HostReport {
  host: string;
  facts: HostFacts;
  end?: TurnEnd;
  /** The turn took only the URLs that were to be tried again since then. */
  retriedSince?: number;
}

/** The trailer of a segment's index: all that its commit does to the frontier. */
export interface Plan {
  version: 1;
  commit: string;
  session: string;
  at: number;
  settlements: Settlement[];
  candidates: Candidate[];
  amendments?: Amendment[];
  /** Queue chunks to shorten or delete. */
  chunks: QueueChunk[];
  hosts: HostReport[];
  /** The precedence of each host that it names, where that is not the default. */
  precedences: Record<string, number>;
  tally: Tally;
  /** Whether its records and changes are to be sent to the job's sinks. */
  deliver: boolean;
  /** The URLs whose items it writes may join state batches. */
  mayJoin?: boolean;
}

/** The URLs' items that a session holds in memory, so that it need not read them again. */
export interface ItemCache {
  /** Items of the URLs that it settles or claims, as they were read. */
  known: Map<string, UrlItem>;
  /** The items that the commit wrote for the URLs that it claimed. */
  claimed: UrlItem[];
}

export interface StoredSegment {
  trailer: Place;
  warcBytes: number;
}

/** Counts are read off the URLs' items, which name the commit that found them, so a replay counts the same. */
function countsOf({ commit, settlements }: Plan, settled: UrlState[], scheduled: UrlState[]): Counts {
  let counts = noCounts();
  for (const [index, { result, step }] of settlements.entries()) {
    counts = sum(counts, result.counts);
    if (step === 0 && result.disposition !== 'kept' && settled[index]!.notBefore) counts.future--;
  }
  for (const state of new Map([...settled, ...scheduled].map((state) => [state.id, state])).values()) {
    if (state.kind) continue;
    if (state.foundBy === commit) counts = sum(counts, { discovered: 1, future: state.notBefore ? 1 : 0 });
    const returned = state.returns?.find(({ by }) => by === commit);
    for (const [name, figure] of Object.entries(returned?.counts ?? {})) counts = sum(counts, { [name]: -figure });
  }
  return counts;
}

function retractionsOf(
  { commit, settlements, amendments = [] }: Plan,
  settled: UrlState[],
  scheduled: UrlState[],
): string[] {
  const overtaken = settled.filter((state, index) => isKept(state) && isFinal(settlements[index]!.result.disposition));
  return [
    ...amendments.flatMap(({ retracts }) => retracts ?? []),
    ...overtaken.map(({ id }) => retraction(id, 'kept')),
    ...scheduled.flatMap(({ id, returns = [] }) =>
      returns.filter(({ by }) => by === commit).map(({ step, as = id }) => retraction(as, step)),
    ),
  ];
}

function queuedBy({ commit, at, settlements, candidates }: Plan, scheduled: UrlState[]): Queued[] {
  const settledHere = new Set(settlements.map(({ entry }) => entry.id));
  const retries = settlements.flatMap(({ entry, retryAt }) => (retryAt ? [{ ...entry, due: retryAt }] : []));
  const failed = new Set(candidates.filter(({ again }) => again === 'failed').map(({ id }) => id));
  const claimed = scheduled.flatMap((state) => {
    if (state.returns?.some(({ by }) => by === commit))
      return [failed.has(state.id) ? merged(state, { due: at }) : state];
    return state.foundBy === commit && !settledHere.has(state.id) ? [merged(state, { due: state.notBefore })] : [];
  });
  return [...retries, ...claimed];
}

/** Saves what the turns have learnt, and lets go of the hosts whose turns are over. */
async function saveHosts(backend: Backend, ref: RunRef, plan: Plan): Promise<void> {
  await updateHosts(
    backend.store,
    ref,
    plan.hosts.map(({ host }) => host),
    (old, index) => {
      const { facts, end } = plan.hosts[index]!;
      if (old?.holder !== plan.session) return undefined;
      if (!end) return { ...old, facts };
      const due = end === 'more' ? Math.max(plan.at, facts.delay?.until ?? 0) : undefined;
      return { ...old, facts, holder: undefined, due, retired: end === 'retired' || undefined };
    },
  );
}

/** Queue chunks that others wrote while a host was held woke nobody, so an exhausted host's are looked for once more. */
async function wakesOf(backend: Backend, ref: RunRef, plan: Plan, chunks: QueueChunk[]): Promise<Wake[]> {
  const dues = new Map<string, number | undefined>();
  for (const [host, own] of groupBy(chunks, ({ host }) => host)) dues.set(host, Math.min(...own.map(chunkDue)));
  const exhausted = plan.hosts.filter(({ end }) => end === 'exhausted');
  const dueOf = async ({ host, retriedSince }: HostReport): Promise<number | undefined> =>
    retriedSince === undefined
      ? nextDue(backend.store, ref, host)
      : (await retryChunks(backend.store, ref, host, retriedSince)).map(chunkDue)[0];
  await Promise.all(exhausted.map(async (report) => dues.set(report.host, await dueOf(report))));
  const precedenceOf = (host: string): number =>
    Object.hasOwn(plan.precedences, host) ? plan.precedences[host]! : DEFAULT_PRECEDENCE;
  return [...dues].flatMap(([host, due]) => (due === undefined ? [] : [{ host, due, precedence: precedenceOf(host) }]));
}

export async function rollForward(
  backend: Backend,
  ref: RunRef,
  plan: Plan,
  stored: StoredSegment,
  cache?: ItemCache,
): Promise<Commit> {
  const { store } = backend;
  const urls = urlStore(store, ref.job);
  const options = { known: cache?.known, mayJoin: plan.mayJoin };
  const settled = await urls.settle(ref.run, plan.commit, plan.settlements, options);
  const scheduled = await urls.claim(ref.run, plan.commit, plan.candidates, {
    ...options,
    onPut: (item) => cache?.claimed.push(item),
  });
  if (plan.amendments) await urls.amend(plan.amendments);
  const chunks = packChunks(plan.commit, plan.at, queuedBy(plan, scheduled));
  await store.write([...chunks, ...plan.chunks].map((chunk) => chunkWrite(ref, chunk)));
  await saveHosts(backend, ref, plan);
  await wakeHosts(store, ref, await wakesOf(backend, ref, plan, chunks), backend.clock.now());

  const { segment } = stored.trailer;
  const retracts = retractionsOf(plan, settled, scheduled);
  const commit: Commit = {
    ...plan.tally,
    ...stored,
    segment,
    at: plan.at,
    worker: plan.session,
    counts: countsOf(plan, settled, scheduled),
    retracts: retracts.length > 0 ? retracts : undefined,
  };
  const sort = `${padded(plan.at)} ${plan.commit}`;
  const writes: Write[] = [{ partition: partitions.commits(ref), sort, value: commit }];
  if (plan.deliver) {
    writes.push({ partition: partitions.outbox(ref.job), sort, value: { run: ref.run, commit }, expect: null });
  }
  await store.write(writes);
  return commit;
}
