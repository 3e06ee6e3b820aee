import { isFruitless } from '../archive/outcome.ts';
import type { Run } from './run.ts';

/** Whether a run has ended in a fault, or by itself with nothing to show. */
export const isFailure = ({ exit, totals }: Run): boolean =>
  exit === 'FINISHED_ABNORMAL' || (exit === 'FINISHED' && isFruitless(totals.counts));
