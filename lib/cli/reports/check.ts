import { groupBy } from '../../collections.ts';
import { describeGaps } from '../../report/check/causes.ts';
import { checkRun, type GapRow } from '../../operations/check.ts';
import { summaryOf } from '../../report/status/summary.ts';
import { figure } from '../../wording.ts';
import { type RunFlags, withRun } from '../job-run.ts';
import { counted, printLine, say } from '../output.ts';

/** Of likely pages, and of the rest. */
const MOST_SHAPES = { likely: 25, other: 10 };
const MOST_OF_A_SHAPE = 10;

const more = (count: number, what: string): string[] =>
  count > 0 ? [`  … and ${figure(count)} more ${what}, which --json lists.`] : [];

function gapLines({ url, kind, reason, pages }: GapRow): string[] {
  const others = pages.length > 1 ? ` and ${counted(pages.length - 1, 'other page')}` : '';
  const origin = pages.length > 0 ? [`    ${kind === 'part' ? 'part of' : 'linked from'} ${pages[0]}${others}`] : [];
  return [`  ${url}`, `    ${reason}`, ...origin];
}

function shapeLines(gaps: GapRow[]): string[] {
  const { likely, shape, url } = gaps[0]!;
  if (!likely) return [gaps.length === 1 ? `  ${url}` : `  ${figure(gaps.length)} like ${shape}`];
  return [...gaps.slice(0, MOST_OF_A_SHAPE).flatMap(gapLines), ...more(gaps.length - MOST_OF_A_SHAPE, `like ${shape}`)];
}

function causeLines(gaps: GapRow[]): string[] {
  const { likely, cause } = gaps[0]!;
  const shapes = [...groupBy(gaps, ({ shape }) => shape).values()];
  const shown = likely ? shapes.slice(0, MOST_SHAPES.likely) : shapes.slice(-MOST_SHAPES.other).reverse();
  const rest = more(gaps.length - shown.flat().length, 'of other shapes');
  return [describeGaps(cause, gaps.length), ...shown.flatMap(shapeLines), ...rest, ''];
}

const byCause = (gaps: GapRow[]): string[] => [...groupBy(gaps, ({ cause }) => cause).values()].flatMap(causeLines);

const UNLIKELY =
  "Probably no loss: the site's views of its own pages, such as histories and forms, and links that act.";

export const run = (flags: RunFlags, name: string): Promise<void> =>
  withRun(flags, name, async (backend, run) => {
    const gaps = await checkRun(backend, run);
    const { counts } = await summaryOf(backend, run);
    const waiting = counts.queued + counts.future;
    const [likely, others] = [gaps.filter((gap) => gap.likely), gaps.filter((gap) => !gap.likely)];
    const lines = flags.json
      ? gaps.map((gap) => JSON.stringify(gap))
      : [...byCause(likely), ...(others.length > 0 ? [UNLIKELY, '', ...byCause(others)] : [])];
    for (const line of lines) await printLine(line);
    const subject = `The archive of run ${run.run} of ${name}`;
    const views = counted(others.length, 'view or action', 'views and actions');
    const least = waiting > 0 ? 'at least ' : '';
    if (likely.length > 0)
      say(`${subject} lacks ${least}${counted(likely.length, 'URL')}${others.length > 0 ? `, besides ${views}` : ''}.`);
    else if (others.length > 0 && waiting === 0) say(`${subject} lacks only ${views}.`);
    else if (waiting === 0) say(`${subject} lacks nothing that its pages name and its scope takes.`);
    if (waiting > 0)
      say(`${counted(waiting, 'URL is', 'URLs are')} still queued. "gossamer frontier list" shows them.`);
  });
