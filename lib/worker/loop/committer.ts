/** Turns add to one draft while the one before is being committed. */
import type { Commit } from '../../archive/commits.ts';
import type { Counts } from '../../archive/outcome.ts';
import type { Backend, Pace } from '../../backends/ports.ts';
import { sum } from '../../collections.ts';
import type { Job } from '../../job/schema.ts';
import { type Sleeper, createSleeper } from '../../backends/sleeper.ts';
import { COMMIT_BY_AGE } from '../../run/cost-model.ts';
import { type Draft, isBlank } from '../../run/draft.ts';
import type { WorkerSession } from '../../run/session.ts';

export interface Committer {
  draft(): Draft;
  /** Waits while the draft is full. */
  room(): Promise<void>;
  isBusy(): boolean;
  /** When the draft should be committed: never if it is blank. */
  dueAt(situation: { hurry: boolean; hasFreeSlots: boolean }): number;
  /** Nothing more will be committed, so nobody need wait for room. */
  halt(): void;
  /** Takes the draft away at once, then commits it after `first`. */
  commit(first: () => Promise<void>): Promise<Commit>;
  /** The session's counts with those that are not committed yet. */
  counts(): Counts;
  /** Interrupted when the draft may have fallen due sooner. */
  sleeper: Sleeper;
}

export const SHORTEST_COMMIT_DELAY = 250;
const FULL = { bytes: 6_000_000, outcomes: 1000, candidates: 10_000 };

/**
 * Commits cost money, so they grow rarer as a session ages. But a host is let go, and a link reaches an idle host, only
 * through a commit, so those are not kept waiting long.
 */
function commitDelay(pace: Pace, sessionAge: number, isAwaited: boolean): number {
  return Math.max(
    SHORTEST_COMMIT_DELAY,
    isAwaited
      ? Math.min(sessionAge / 20, pace.poll)
      : Math.min(Math.max(COMMIT_BY_AGE * sessionAge, pace.poll), pace.commit),
  );
}

export function createCommitter(backend: Backend, session: WorkerSession, job: Job, fullBytes = FULL.bytes): Committer {
  const { clock, pace } = backend;
  const isFull = ({ segment, settlements, candidates }: Draft): boolean =>
    segment.size() >= fullBytes || settlements.length >= FULL.outcomes || candidates.size >= FULL.candidates;
  const openedAt = clock.now();
  const sleeper = createSleeper(clock);
  let draft = session.draft(job);
  let draftedAt = openedAt;
  let inProgress: Draft | undefined;
  let halted = false;
  let waiting: (() => void)[] = [];
  const wakeWaiting = (): void => {
    for (const resolve of waiting) resolve();
    waiting = [];
  };

  return {
    sleeper,
    draft: () => draft,
    async room() {
      while (isFull(draft) && !halted) {
        sleeper.interrupt();
        await new Promise<void>((resolve) => waiting.push(resolve));
      }
    },
    isBusy: () => inProgress !== undefined,
    halt() {
      halted = true;
      wakeWaiting();
    },
    dueAt({ hurry, hasFreeSlots }) {
      if (isBlank(draft)) return Infinity;
      const isAwaited = draft.hosts.size > 0 || (draft.wakes && hasFreeSlots);
      return hurry || isFull(draft) ? 0 : draftedAt + commitDelay(pace, draftedAt - openedAt, isAwaited);
    },
    async commit(first) {
      const taken = (inProgress = draft);
      draft = session.draft(job);
      draftedAt = clock.now();
      wakeWaiting();
      await first();
      const commit = await session.commit(taken, job);
      inProgress = undefined;
      return commit;
    },
    counts: () => sum(sum(session.totals().counts, draft.counts), inProgress?.counts ?? {}),
  };
}
