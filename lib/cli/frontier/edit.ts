/** The commands that change what a run has yet to fetch. */
import { dropUrls } from '../../controller/edits/drop.ts';
import { importJournal } from '../../controller/edits/import.ts';
import { retryUrls } from '../../controller/edits/retry.ts';
import { GossamerError } from '../../errors.ts';
import { regexMatcher } from '../../job/pattern.ts';
import type { Flags } from '../command.ts';
import { withRun } from '../job-run.ts';
import { counted, print, say } from '../output.ts';
import { fileSource } from './file-source.ts';
import { sayHowToGoOn } from './going-on.ts';

export function drop(flags: Flags & { match: string }, name: string): Promise<void> {
  if (flags.match === '') throw new GossamerError('USAGE', '--match is empty. To delete every waiting URL, give ".".');
  const matches = regexMatcher(flags.match);
  return withRun(flags, name, async (backend, run) => {
    const deleted = await dropUrls(backend, run, matches);
    await print(flags, { deleted }, `Deleted ${counted(deleted, 'waiting URL')}.`);
  });
}

export function retry(flags: Flags & { match?: string }, name: string): Promise<void> {
  const matches = flags.match === undefined ? () => true : regexMatcher(flags.match);
  return withRun(flags, name, async (backend, run) => {
    const queued = await retryUrls(backend, run, matches);
    await print(flags, { queued }, `Queued ${counted(queued, 'failed URL')} again.`);
    if (queued > 0) await sayHowToGoOn(backend, flags, run);
  });
}

const MOST_PROBLEMS_SHOWN = 10;

export function importFile(flags: Flags, name: string, path: string): Promise<void> {
  const source = fileSource(path);
  return withRun(flags, name, async (backend, run) => {
    let skipped = 0;
    const { seen, queued, outOfScope } = await importJournal(backend, run, {
      ...source,
      onProblem: ({ line, problem }) => void (++skipped <= MOST_PROBLEMS_SHOWN && say(`${path}:${line}: ${problem}`)),
    });
    const skips = skipped > 0 ? ` Skipped ${counted(skipped, 'line')}.` : '';
    await print(
      flags,
      { seen, queued, outOfScope, skipped },
      `Marked ${counted(seen, 'URL')} as seen and queued ${counted(queued, 'URL')}.${skips}`,
    );
    if (outOfScope > 0)
      say(`The job's scope refuses ${counted(outOfScope, 'queued URL')}. Widen it, or they will be disregarded.`);
    await sayHowToGoOn(backend, flags, run);
  });
}
