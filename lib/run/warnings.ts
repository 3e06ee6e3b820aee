import type { Backend } from '../backends/ports.ts';
import { type Run, updateRun } from './run.ts';

const MOST_WARNINGS = 10;
const LONGEST_WARNING = 500;

/** Notes what went wrong without stopping the run, for `status` and the reports. */
export async function warn(
  backend: Backend,
  run: Run,
  warnings: string[],
  kind: 'warnings' | 'endWarnings' = 'warnings',
): Promise<void> {
  if (warnings.length === 0) return;
  await updateRun(backend, run, (run) => {
    const all = new Set([...(run[kind] ?? []), ...warnings.map((warning) => warning.slice(0, LONGEST_WARNING))]);
    return { ...run, [kind]: [...all].slice(-MOST_WARNINGS) };
  });
}
