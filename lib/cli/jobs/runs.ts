import { runStatuses } from '../../operations/jobs.ts';
import { type Flags, suggestion, withBackend } from '../command.ts';
import { printTable, say } from '../output.ts';
import { cellsOf, headsOf } from './run-rows.ts';

export const run = (flags: Flags, name: string): Promise<void> =>
  withBackend(flags, async (backend) => {
    const runs = await runStatuses(backend, name);
    if (runs.length === 0) return say(`${name} has not run yet. Start it with: ${suggestion(flags, 'crawl', name)}`);
    await printTable(flags, runs, headsOf(flags), (runStatus) => cellsOf(flags, runStatus));
  });
