/** The commands that show what a run has yet to fetch, and what became of a URL. */
import { batches, groupBy } from '../../collections.ts';
import { regexMatcher } from '../../job/pattern.ts';
import { journalLines } from '../../report/files/journal.ts';
import { QUEUE_STATES } from '../../report/inspect/queue-states.ts';
import { type QueueReport, queuesOf } from '../../report/inspect/queues.ts';
import { waitingUrls } from '../../report/inspect/waiting.ts';
import { explanationLines } from '../../report/inspect/why-text.ts';
import { explainUrl } from '../../report/inspect/why.ts';
import { figure } from '../../wording.ts';
import type { Flags } from '../command.ts';
import { withRun, withWholeRun } from '../job-run.ts';
import { counted, print, printLine, printTable, say } from '../output.ts';

export function list(flags: Flags & { match?: string; limit?: number; marker?: string }, name: string): Promise<void> {
  const matches = flags.match === undefined ? () => true : regexMatcher(flags.match);
  return withRun(flags, name, async ({ store }, run) => {
    let { limit: left = Infinity, marker } = flags;
    for await (const urls of waitingUrls(store, run, flags.marker)) {
      const matching = urls.filter(({ url }) => matches(url));
      const shown = matching.slice(0, left);
      if (shown.length > 0)
        await printLine(shown.map((row) => (flags.json ? JSON.stringify(row) : row.url)).join('\n'));
      marker = shown.at(-1)?.marker ?? marker;
      left -= shown.length;
      if (shown.length < matching.length) return say(`There are more. List them with: --marker ${marker}`);
    }
  });
}

const ROWS_IN_A_TABLE = 50;
const HEADS = ['HOST', 'STATE', 'WAITING', 'FETCHED', 'FAILED', 'PRECEDENCE', 'WHY'];

function rowOf(queue: QueueReport): (string | number)[] {
  const { host, state, waiting, pages, failed, precedence, why = '', until } = queue;
  return [host, state, waiting, pages, failed, precedence, until ? `${why}, until ${until}` : why];
}

export const hosts = (flags: Flags & { state?: string; limit?: number }, name: string): Promise<void> =>
  withRun(flags, name, async ({ store, clock }, run) => {
    const queues = await queuesOf(store, run, clock.now());
    const byState = groupBy(queues, ({ state }): string => state);
    const wanted = flags.state === undefined ? queues : (byState.get(flags.state) ?? []);
    const shown = wanted.slice(0, flags.limit ?? (flags.json ? Infinity : ROWS_IN_A_TABLE));
    await printTable(flags, shown, HEADS, rowOf);
    const states = QUEUE_STATES.map((state) => `${figure(byState.get(state)?.length ?? 0)} ${state}`);
    const more = shown.length < wanted.length ? ' These are the largest; --limit shows more.' : '';
    say(`${counted(queues.length, 'host')}: ${states.join(', ')}.${more}`);
  });

export const journal = (flags: Flags, name: string): Promise<void> =>
  withWholeRun(flags, name, async (backend, run) => {
    for await (const lines of batches(journalLines(backend, run), 1000))
      await printLine((flags.json ? lines.map((line) => JSON.stringify(line)) : lines).join('\n'));
  });

export const why = (flags: Flags, name: string, url: string): Promise<void> =>
  withRun(flags, name, async (backend, run) => {
    const told = await explainUrl(backend, run, url);
    const lines = [`${told.url} in run ${told.run} of ${name}`, ...explanationLines(told)];
    await print(flags, told, lines.join('\n'));
  });
