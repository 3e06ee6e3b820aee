import type { Backend } from '../backends/ports.ts';
import { type CostLine, costLines } from '../report/cost/cost.ts';
import { diagnose, type Finding } from '../report/status/diagnosis.ts';
import { readRunStatus, type RunStatus } from '../report/status/run-status.ts';
import { liveTotals } from '../run/recovery.ts';
import type { Run } from '../run/run.ts';

export interface Diagnosis extends RunStatus {
  costs: CostLine[];
  findings: Finding[];
}

/** How a run is going, what it has cost, and why it is slow. */
export async function diagnoseRun(backend: Backend, run: Run): Promise<Diagnosis> {
  const status = await readRunStatus(backend, run);
  const { usage } = await liveTotals(backend, run);
  return { ...status, costs: costLines(usage), findings: await diagnose(backend, run, status.counts) };
}
