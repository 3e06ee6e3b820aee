import { type Addition, addUrls } from '../../controller/edits/add.ts';
import { GossamerError } from '../../errors.ts';
import { seedUrlOf } from '../../job/seed.ts';
import { parseDuration } from '../../job/units.ts';
import type { Flags } from '../command.ts';
import { withRun } from '../job-run.ts';
import { print } from '../output.ts';
import { sayHowToGoOn } from './going-on.ts';

type AddFlags = Flags & { precedence?: string; at?: string; after?: string; force?: boolean };

const ISO_TIME = /^(\d{4}-\d\d-\d\d)([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/i;
const LONGEST_WAIT = 100 * 365 * 86_400_000;

/** `Date.parse` would read 30 February as 2 March. */
function timeOf(text: string): number | undefined {
  const [, day, hour = 'T00:00'] = ISO_TIME.exec(text) ?? [];
  const time = Date.parse(`${day}${hour.replace(' ', 'T').toUpperCase()}`);
  return Number.isNaN(time) || !new Date(day!).toISOString().startsWith(day!) ? undefined : time;
}

function waitOf({ at, after }: AddFlags, now: number): number {
  if (at === undefined && after === undefined) return 0;
  const wait = at === undefined ? parseDuration(after!) : (timeOf(at) ?? NaN) - now;
  if (wait !== undefined && wait <= LONGEST_WAIT) return wait;
  throw new GossamerError(
    'USAGE',
    at === undefined
      ? `--after cannot be "${after}": expected a time with its unit, such as 90m or 2d, of at most 100 years.`
      : `--at cannot be "${at}": expected a date such as 2030-01-31 or 2030-01-31T09:00Z, within 100 years.`,
  );
}

function lineOf(addition: Addition): string {
  switch (addition.result) {
    case 'queued':
      return `queued   ${addition.url}`;
    case 'seen':
      return `seen     ${addition.url} (already ${addition.state})`;
    case 'refused':
      return `refused  ${addition.url} (${addition.rule})`;
  }
}

export function run(flags: AddFlags, name: string, written: string[]): Promise<void> {
  const urls = written.map((url) => seedUrlOf(url, 'Nothing was added.'));
  const now = Date.now();
  const placing = { notBefore: now + waitOf(flags, now), precedence: Number(flags.precedence) || undefined };
  return withRun(flags, name, async (backend, run) => {
    const additions = await addUrls(backend, run, urls, { ...placing, force: flags.force });
    for (const addition of additions) await print(flags, addition, lineOf(addition));
    if (additions.some(({ result }) => result === 'queued')) await sayHowToGoOn(backend, flags, run);
    if (additions.some(({ result }) => result === 'refused')) process.exitCode = 1;
  });
}
