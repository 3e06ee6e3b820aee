import { batches } from '../../collections.ts';
import { journalLines } from '../../report/files/journal.ts';
import type { Flags } from '../command.ts';
import { withWholeRun } from '../job-run.ts';
import { printLine } from '../output.ts';

export const run = (flags: Flags, name: string): Promise<void> =>
  withWholeRun(flags, name, async (backend, run) => {
    for await (const lines of batches(journalLines(backend, run), 1000))
      await printLine((flags.json ? lines.map((line) => JSON.stringify(line)) : lines).join('\n'));
  });
