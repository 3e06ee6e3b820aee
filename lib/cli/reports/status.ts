import { formatDuration, formatSize } from '../../job/units.ts';
import { diagnoseRun, type Diagnosis } from '../../operations/status.ts';
import { filledLines } from '../../pipeline/filled-fields.ts';
import { gapLines } from '../../report/check/causes.ts';
import { PRICE_NOTE } from '../../report/cost/cost.ts';
import { isAbandoned, type RunStatus } from '../../report/status/run-status.ts';
import { isLimit, LIMIT_KEYS } from '../../run/limits.ts';
import { dollars, figure, minuteOf } from '../../wording.ts';
import { type Flags, suggestion } from '../command.ts';
import { type RunFlags, withRun } from '../job-run.ts';
import { print, table } from '../output.ts';

interface Status extends Diagnosis {
  /** How to go on, if it will not by itself. */
  next?: string;
}

function nextStep(flags: Flags, { job, state, exit, attended }: RunStatus): string | undefined {
  const crawl = suggestion(flags, 'crawl', job);
  if (state === 'FINISHED')
    return isLimit(exit) ? `For the rest, add a higher --max-${LIMIT_KEYS[exit]} to: ${crawl}` : undefined;
  if (!attended) return `No process is running it. Go on with: ${crawl}`;
  return state === 'PAUSED' ? `Go on with: ${suggestion(flags, 'resume', job)}` : undefined;
}

function textOf(status: Status): string {
  const { job, run, state, exit, reason, counts, seconds, cost, costs, warnings, findings, next } = status;
  const { bytes, ...urls } = counts;
  const indented = (rows: (string | number)[][]): string => table(rows).replace(/^/gm, '  ');
  const note = isAbandoned(status) ? 'no process' : exit;
  const ending = note && note !== state ? ` (${note})` : '';
  const rate = (counts.succeeded / (seconds || 1)).toFixed(1);
  const paragraphs = [
    [`Run ${run} of ${job} is ${state}${ending}.`, reason],
    [indented(Object.entries(urls).filter(([name, count]) => count > 0 || name !== 'future'))],
    [
      `Started ${minuteOf(status.startedAt)}. ${formatSize(bytes)} in ${formatDuration(seconds * 1000)}, ${rate} pages a second.`,
    ],
    costs.length === 0
      ? []
      : [
          `It has cost ${dollars(cost)} ${PRICE_NOTE}:`,
          indented(costs.map((line) => [dollars(line.cost), `${figure(Math.ceil(line.amount))} ${line.item}`])),
        ],
    [
      ...filledLines(status.fields),
      ...gapLines(status.gaps),
      ...warnings.map((warning) => `Warning: ${warning}`),
      ...findings.map(({ text }) => text),
    ],
    [next],
  ];
  return paragraphs
    .map((lines) => lines.filter(Boolean).join('\n'))
    .filter(Boolean)
    .join('\n\n');
}

export const run = (flags: RunFlags, name: string): Promise<void> =>
  withRun(flags, name, async (backend, run) => {
    const diagnosis = await diagnoseRun(backend, run);
    const next = flags.run === undefined || run.state !== 'FINISHED' ? nextStep(flags, diagnosis) : undefined;
    const status = { ...diagnosis, next };
    await print(flags, status, textOf(status));
  });
