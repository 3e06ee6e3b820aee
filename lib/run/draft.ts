/** The next commit, while it is still only in memory. */
import { revisionName, type Tally } from '../archive/commits.ts';
import { countsOf } from '../archive/counts.ts';
import { type Counts, entryOf, noCounts, type Outcome } from '../archive/outcome.ts';
import { segmentWriter, type SegmentWriter } from '../archive/segment.ts';
import { warcinfo } from '../archive/warc.ts';
import { padded } from '../backends/layout.ts';
import type { RunRef } from '../backends/ports.ts';
import { sum } from '../collections.ts';
import type { Job } from '../job/schema.ts';
import { getsPages } from '../job/needs.ts';
import { rulesFor } from './politeness.ts';
import type { HostReport, ItemCache, Plan } from './roll-forward.ts';
import type { QueueChunk } from '../frontier/queue-chunks.ts';
import type { UrlItem } from '../frontier/url-items.ts';
import type { Amendment, Candidate, Settlement } from '../frontier/url-state.ts';

export interface Draft extends ItemCache {
  commit: string;
  segment: SegmentWriter;
  settlements: Settlement[];
  candidates: Map<string, Candidate>;
  amendments: Amendment[];
  /** Some of them are for hosts that are having no turn in this session. */
  wakes: boolean;
  /** A filter has dropped a record that was once current, which a sink may still hold. */
  hasFiltered: boolean;
  chunks: Map<string, QueueChunk>;
  hosts: Map<string, HostReport>;
  tally: Tally;
  /** What its outcomes will add to the run's counts. */
  counts: Counts;
}

export function newDraft(ref: RunRef, job: Job, commit: string, now: number): Draft {
  const stamp = new Date(now).toISOString().replace(/\D/g, '');
  const name = `${padded(ref.run, 5)}/${stamp}-${commit}`;
  const info = (): Buffer =>
    warcinfo({ filename: `${stamp}-${commit}.warc.gz`, job: job.name, contact: job.contact, date: now });
  return {
    commit,
    segment: segmentWriter(ref.job, name, info),
    settlements: [],
    candidates: new Map(),
    amendments: [],
    wakes: false,
    hasFiltered: false,
    chunks: new Map(),
    hosts: new Map(),
    tally: { codes: {}, requests: 0, requestMs: 0, records: 0, changes: 0, notices: [] },
    counts: noCounts(),
    known: new Map(),
    claimed: [],
  };
}

export function addOutcome(draft: Draft, outcome: Outcome, item?: UrlItem): void {
  const { tally } = draft;
  const { id, kind, disposition, code, step, attempt, retryAt } = outcome;
  const block = draft.segment.addOutcome(outcome);
  if (disposition !== 'kept') {
    tally.codes[code] = (tally.codes[code] ?? 0) + 1;
    tally.requests += Number(outcome.ms !== undefined);
    tally.requestMs += outcome.ms ?? 0;
    tally.records += outcome.pageState?.records?.length ?? 0;
    tally.changes += outcome.changes?.length ?? 0;
    draft.hasFiltered ||= outcome.pageState?.filtered !== undefined;
  }
  if (kind === 'robots' || kind === 'part') return;
  const counts = countsOf(outcome);
  draft.counts = sum(draft.counts, counts);
  draft.settlements.push({
    entry: entryOf(outcome),
    step,
    result: { disposition, code, counts },
    attempt,
    retryAt,
    block,
  });
  if (item) draft.known.set(id, item);
}

/** The first outcome that a page gets in a run retracts none. */
export function addAmendment({ segment, tally, amendments }: Draft, outcome: Outcome): void {
  const { place, revision } = outcome.amends!;
  const retracts = revision > 0 ? revisionName(outcome, revision - 1) : undefined;
  amendments.push({ id: outcome.id, from: place, to: segment.addOutcome(outcome), retracts });
  tally.records += outcome.pageState?.records?.length ?? 0;
  tally.changes += outcome.changes?.length ?? 0;
}

export function addNotice({ tally }: Draft, notice: string): void {
  if (tally.notices.length < 3) tally.notices.push(notice.slice(0, 500));
}

export function addCandidate(draft: Draft, candidate: Candidate): void {
  if (candidate.again || !draft.candidates.has(candidate.id)) draft.candidates.set(candidate.id, candidate);
}

export const isBlank = (draft: Draft): boolean =>
  draft.segment.size() + draft.candidates.size + draft.chunks.size + draft.hosts.size === 0;

export function planOf(draft: Draft, job: Job, session: string, at: number): Plan {
  const { commit, settlements, tally } = draft;
  const hosts = [...draft.hosts.values()];
  const settled = new Set(settlements.map(({ entry }) => entry.id));
  const candidates = [...draft.candidates.values()].filter(({ id, again }) => again || !settled.has(id));
  const named = new Set([...candidates, ...hosts].map(({ host }) => host));
  const precedences = [...named].flatMap((host) => {
    const { precedence } = rulesFor(job, host);
    return precedence === undefined ? [] : [[host, precedence] as const];
  });
  const hasPagesToSend = settlements.length > 0 && job.sinks.some((sink) => getsPages(sink, job));
  return {
    version: 1,
    commit,
    session,
    at,
    settlements,
    candidates,
    amendments: draft.amendments.length > 0 ? draft.amendments : undefined,
    chunks: [...draft.chunks.values()],
    hosts,
    precedences: Object.fromEntries(precedences),
    tally,
    deliver: job.sinks.length > 0 && (hasPagesToSend || tally.records + tally.changes > 0 || draft.hasFiltered),
  };
}
