import { formatDuration, formatSize } from '../../job/units.ts';
import { runsOf } from '../../reader/runs.ts';
import { readRunStatus, type RunStatus } from '../../report/status/run-status.ts';
import { figure, minuteOf } from '../../wording.ts';
import { table } from '../html/elements.ts';
import { type Content, markup } from '../html/markup.ts';
import type { ServedContext } from './context.ts';
import { listSection } from './lists.ts';
import { runPath } from './paths.ts';
import { stateBadge } from './state.ts';

export async function runsSection(context: ServedContext): Promise<Content> {
  const { backend } = context;
  const runs = (await runsOf(backend, context.run.job)).reverse();
  return listSection<RunStatus>(context, {
    id: 'runs',
    title: 'Runs',
    noun: ['run'],
    read: async ({ limit, offset }) => ({
      rows: await Promise.all(runs.slice(offset, offset + limit).map((run) => readRunStatus(backend, run))),
      total: runs.length,
    }),
    render: (rows) =>
      table(
        'runs',
        ['Run', 'State', 'Started', '#Time', '#Pages', '#Failed', '#Fetched'],
        rows.map((status) => ({
          key: String(status.run),
          cells: [
            markup`<a href="${runPath(status.job, status.run)}">Run ${status.run}</a>`,
            stateBadge(status),
            minuteOf(status.startedAt),
            formatDuration(status.seconds * 1000),
            figure(status.counts.succeeded),
            figure(status.counts.failed),
            formatSize(status.counts.bytes),
          ],
        })),
      ),
  });
}
