/** What a crawl says as it ends. */
import { filledLines } from '../../pipeline/filled-fields.ts';
import { gapLines } from '../../report/check/causes.ts';
import { isLimit, LIMIT_KEYS } from '../../run/limits.ts';
import type { Exit } from '../../run/run.ts';
import type { Job } from '../../job/schema.ts';
import { formatDuration, formatSize } from '../../job/units.ts';
import type { Summary } from '../../report/status/summary.ts';
import { dollars, figure } from '../../wording.ts';
import { type Flags, suggestion } from '../command.ts';
import { counted, table } from '../output.ts';

const ENDINGS: Record<Exit, string> = {
  FINISHED: 'finished',
  FINISHED_ABORTED: 'was stopped',
  FINISHED_ABNORMAL: 'ended in a fault',
  FINISHED_DOCUMENT_LIMIT: 'reached its page limit',
  FINISHED_DATA_LIMIT: 'reached its size limit',
  FINISHED_TIME_LIMIT: 'reached its time limit',
  FINISHED_COST_LIMIT: 'reached its cost limit',
};

function nextSteps(
  flags: Flags,
  { job: name, run, state, exit, counts, gaps, failure }: Summary,
  job: Job,
): string[][] {
  const step = (wanted: boolean, purpose: string, ...words: string[]): string[][] =>
    wanted ? [[`  ${purpose}`, suggestion(flags, ...words)]] : [];
  if (state !== 'FINISHED') return step(true, 'Go on:', 'crawl', name);
  const any = counts.succeeded > 0 && !failure;
  return [
    ...step(any && job.extract.length > 0, 'Records:', 'export', name, '--format', 'csv'),
    ...step(any && run > 1, 'Changes:', 'export', name, '--format', 'changes'),
    ...step(any && job.extract.length === 0, 'Pages:', 'export', name, '--format', 'pages'),
    ...step(any, 'Report:', 'report', name, '--html', '--out', 'report.html'),
    ...step(gaps !== undefined, 'What is missing:', 'check', name),
    ...step(counts.failed > 0, 'Failures:', 'log', name, 'uri-errors'),
    ...step(counts.failed > 0, 'Try them again:', 'frontier', 'retry', name),
    ...(isLimit(exit) ? [['  The rest:', `crawl again with a higher --max-${LIMIT_KEYS[exit]}`]] : []),
  ];
}

export function closingLines(flags: Flags, summary: Summary, job: Job, failures: string[]): string[] {
  const { counts, exit, reason, cost } = summary;
  const { pages, unchanged = 0, parts = 0 } = summary.fetched;
  const others = { failed: counts.failed, disregarded: counts.disregarded, waiting: counts.queued + counts.future };
  const figures = [
    counted(pages, 'page') + (unchanged > 0 ? ` (${unchanged === pages ? 'all' : figure(unchanged)} unchanged)` : ''),
    ...(parts > 0 ? [counted(parts, 'part')] : []),
    formatSize(counts.bytes),
    ...Object.entries(others).flatMap(([what, count]) => (count > 0 ? [`${figure(count)} ${what}`] : [])),
    ...(cost > 0 ? [dollars(cost)] : []),
  ];
  const ending =
    summary.state !== 'FINISHED' ? 'is paused' : summary.failure && exit === 'FINISHED' ? 'failed' : ENDINGS[exit!];
  const steps = nextSteps(flags, summary, job);
  return [
    `Run ${summary.run} of ${summary.job} ${ending} after ${formatDuration(summary.seconds * 1000)}: ${figures.join(', ')}.`,
    ...(reason ? [reason] : []),
    ...filledLines(summary.fields),
    ...failures,
    ...gapLines(summary.gaps),
    ...summary.warnings.map((warning) => `Warning: ${warning}`),
    ...(steps.length > 0 ? [table(steps)] : []),
  ];
}
