/** A run's states, as one pure function that every back end's loop uses. */
import { jobDuring, LIMIT_KEYS, limitReached } from '../../run/limits.ts';
import { activeTime, type Exit, type Run } from '../../run/run.ts';
import type { Job } from '../../job/schema.ts';

export interface Facts {
  now: number;
  job: Job;
  /** Every seed of the job as it stands, and every page of the run before, has been queued. */
  prepared: boolean;
  /** No host has work, now or later, and no session has been open since that was seen. */
  drained: boolean;
}

const MOST_LOSSES = 20;

const stopping = (run: Run, exit: Exit): Run => ({ ...run, state: 'STOPPING', exit });

function pausing(run: Run, reason = run.reason): Run {
  const inFlight = run.sessions.some(({ kind }) => kind === 'fetch' || run.state !== 'PAUSED');
  return { ...run, asked: 'pause', reason, state: inFlight ? 'PAUSING' : 'PAUSED' };
}

function running(run: Run, { now, job, prepared, drained }: Facts): Run {
  if (!run.begun) {
    if (!prepared) return { ...run, state: 'PREPARING' };
    const begun: Run = { ...run, begun: true, carried: run.run > 1 ? run.totals.counts.discovered : undefined };
    return job.pauseAtStart ? pausing(begun, 'The job has pauseAtStart set.') : { ...begun, state: 'RUNNING' };
  }
  if ((run.losses ?? 0) >= MOST_LOSSES) {
    return pausing(
      { ...run, losses: undefined },
      `${MOST_LOSSES} fetchers in a row died before they had stored anything. See their log.`,
    );
  }
  if (run.sessions.length > 0) return { ...run, state: 'RUNNING' };

  const exit = limitReached(jobDuring(run, job).limits, run, activeTime(run, now));
  if (run.retrying && !exit && drained)
    return run.retrying.isStopped
      ? stopping(run, 'FINISHED_ABORTED')
      : { ...run, state: 'RUNNING', retrying: undefined };
  const limited = exit && { ...stopping(run, exit), limit: job.limits[LIMIT_KEYS[exit]] };
  if (!drained || !prepared) return limited ?? { ...run, state: 'RUNNING' };
  if (job.runWhileEmpty) return limited ?? { ...run, state: 'EMPTY' };
  const { discovered } = run.totals.counts;
  if (job.pauseAtFinish && run.pausedAtFinish !== discovered) {
    return pausing(
      { ...run, pausedAtFinish: discovered },
      'Nothing is left to fetch, and the job has pauseAtFinish set.',
    );
  }
  return stopping(run, 'FINISHED');
}

function moved(run: Run, facts: Facts): Run {
  switch (run.state) {
    case 'STOPPING':
    case 'FINISHED':
      return run;
    case 'NASCENT':
      return { ...run, state: 'PREPARING' };
    case 'PREPARING':
    case 'RUNNING':
    case 'EMPTY':
    case 'CHECKPOINTING':
    case 'PAUSING':
    case 'PAUSED':
      if (run.asked === 'stop') return stopping(run, run.hasFailed ? 'FINISHED_ABNORMAL' : 'FINISHED_ABORTED');
      if (run.asked === 'pause') return pausing(run);
      return run.sessions.some(({ kind }) => kind === 'checkpoint')
        ? { ...run, state: 'CHECKPOINTING' }
        : running(run, facts);
  }
}

/** The run one step on, or `undefined` if it stays as it is. STOPPING ends when its work is done, not here. */
export function transition(run: Run, facts: Facts): Run | undefined {
  const next = moved(run, facts);
  if ((['state', 'asked', 'begun', 'retrying'] as const).every((key) => next[key] === run[key])) return undefined;
  const isActive = next.state !== 'PAUSED' && next.state !== 'STOPPING';
  return { ...next, activeMs: activeTime(run, facts.now), activeSince: isActive ? facts.now : undefined };
}

/** A run that may have ended, as a paused one. */
export const reopened = (run: Run): Run => ({
  ...run,
  state: 'PAUSED',
  asked: 'pause',
  exit: undefined,
  limit: undefined,
  reason: undefined,
  hasFailed: undefined,
  endedAt: undefined,
  endWarnings: undefined,
});
