import { queuedOf } from '../../archive/outcome.ts';
import type { Backend } from '../../backends/ports.ts';
import { costOf } from '../../backends/prices.ts';
import { isOfEarlierFormat } from '../../backends/stored-names.ts';
import type { FilledFields } from '../../pipeline/filled-fields.ts';
import { isFailure } from '../../run/failure.ts';
import { liveTotals } from '../../run/recovery.ts';
import { activeTime, type Exit, type Run, type State } from '../../run/run.ts';
import type { GapCounts } from '../check/causes.ts';
import { damageWarnings } from '../../archive/damage.ts';

export interface Summary {
  job: string;
  run: number;
  state: State;
  exit: Exit | null;
  /** Why it paused or ended, if nobody asked it to. */
  reason?: string;
  counts: Record<'discovered' | 'queued' | 'future' | 'succeeded' | 'failed' | 'disregarded' | 'bytes', number>;
  /**
   * What has succeeded: pages, how many of those were as in the run before, and the parts that they embed. A run that an
   * earlier release began did not tell them apart, and has only `pages`.
   */
  fetched: { pages: number; unchanged?: number; parts?: number };
  /** It ended in a fault, or no seed gave a page. */
  failure?: true;
  startedAt: string;
  endedAt?: string;
  /** Pauses are left out. */
  seconds: number;
  workers: number;
  /** Dollars at AWS list prices. */
  cost: number;
  warnings: string[];
  /** How many URLs the archive of a finished run lacks, by cause. Absent if a setting would mend none. */
  gaps?: GapCounts;
  /** For each type of record of a finished run, how often each field is filled. */
  fields?: FilledFields[];
}

/** A run in brief, from a few reads however large it is. */
export async function summaryOf(backend: Backend, run: Run): Promise<Summary> {
  const { counts, usage } = await liveTotals(backend, run);
  const { discovered, future, succeeded, failed, disregarded, bytes, parts = 0, unchanged = 0 } = counts;
  return {
    job: run.name,
    run: run.run,
    state: run.state,
    exit: run.exit ?? null,
    reason: run.reason,
    counts: { discovered, queued: Math.max(0, queuedOf(counts)), future, succeeded, failed, disregarded, bytes },
    fetched: isOfEarlierFormat(run) ? { pages: succeeded } : { pages: succeeded - parts, unchanged, parts },
    ...(run.state === 'FINISHED' && isFailure(run) && { failure: true }),
    startedAt: new Date(run.startedAt).toISOString(),
    endedAt: run.endedAt === undefined ? undefined : new Date(run.endedAt).toISOString(),
    seconds: Math.max(0, activeTime(run, backend.clock.now())) / 1000,
    workers: run.workers,
    cost: costOf(usage),
    warnings: [
      ...new Set([...(run.warnings ?? []), ...(run.endWarnings ?? [])]),
      ...Object.values(run.sinkWarnings ?? {}),
      ...(await damageWarnings(backend.blobs, run)),
    ],
    gaps: run.state === 'FINISHED' ? run.gaps : undefined,
    fields: run.state === 'FINISHED' ? run.fields : undefined,
  };
}
