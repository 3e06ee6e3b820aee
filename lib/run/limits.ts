/** What is left of a job's limits, by its run's record. */
import { costOf } from '../backends/prices.ts';
import type { Job } from '../job/schema.ts';
import { finalCost } from './cost-model.ts';
import type { Exit, LimitExit, Run, SessionEntry } from './run.ts';

/** The key of `limits` behind each exit. */
export const LIMIT_KEYS = {
  FINISHED_DOCUMENT_LIMIT: 'pages',
  FINISHED_DATA_LIMIT: 'bytes',
  FINISHED_TIME_LIMIT: 'time',
  FINISHED_COST_LIMIT: 'cost',
} as const satisfies Record<LimitExit, keyof Job['limits']>;

export const isLimit = (exit?: Exit | null): exit is LimitExit => (exit ?? '') in LIMIT_KEYS;

/** A retry fetches what the run has tried already, so of the job's limits only that on money holds for it. */
export const jobDuring = ({ retrying }: Pick<Run, 'retrying'>, job: Job): Job =>
  retrying ? { ...job, limits: { cost: job.limits.cost } } : job;

/** The part of the page limit that is neither spent nor granted. */
export const ungrantedPages = (run: Run, limit = Infinity): number =>
  run.sessions.reduce((left, session) => left - (session.pages ?? 0), limit - run.totals.counts.pages);

/** The shares of a cost limit that a fetcher has without asking, and that is too little to call a fetcher for. */
const [FIRST_GRANT, SMALLEST_GRANT] = [0.0002, 0.02];

export const grantOf = ({ dollars }: Pick<SessionEntry, 'dollars'>, cap: number): number =>
  dollars ?? cap * FIRST_GRANT;

/** The part of the cost limit that is neither spent nor granted. */
export function ungrantedDollars(run: Pick<Run, 'totals' | 'carried' | 'sessions'>, cap: number): number {
  const left = run.sessions.reduce((left, session) => left - grantOf(session, cap), cap - finalCost(run));
  return left > cap * SMALLEST_GRANT ? left : 0;
}

/** A cap must be above this for the run to go on. */
export const leastCap = (run: Run): number => finalCost(run) / (1 - SMALLEST_GRANT);

export function limitReached(
  limits: Job['limits'],
  { totals, carried }: Pick<Run, 'totals' | 'carried'>,
  activeMs: number,
): LimitExit | undefined {
  if (totals.counts.pages >= (limits.pages ?? Infinity)) return 'FINISHED_DOCUMENT_LIMIT';
  if (totals.counts.bytes >= (limits.bytes ?? Infinity)) return 'FINISHED_DATA_LIMIT';
  if (activeMs >= (limits.time ?? Infinity)) return 'FINISHED_TIME_LIMIT';
  // A laptop is billed nothing.
  if (limits.cost === undefined || costOf(totals.usage) === 0) return undefined;
  return ungrantedDollars({ totals, carried, sessions: [] }, limits.cost) === 0 ? 'FINISHED_COST_LIMIT' : undefined;
}
