/** A run in a line of a list. */
import { formatDuration, formatSize } from '../../job/units.ts';
import { type RunStatus, stateLabel } from '../../report/status/run-status.ts';
import { dollars, minuteOf } from '../../wording.ts';
import type { Flags } from '../command.ts';

export const headsOf = ({ stack }: Flags): string[] =>
  ['RUN', 'STATE', 'STARTED', 'TIME', 'PAGES', 'FAILED', 'WAITING', 'SIZE'].concat(stack ? 'COST' : []);

export const cellsOf = ({ stack }: Flags, runStatus: RunStatus): (string | number)[] => [
  runStatus.run,
  stateLabel(runStatus),
  minuteOf(runStatus.startedAt),
  formatDuration(runStatus.seconds * 1000),
  runStatus.counts.succeeded,
  runStatus.counts.failed,
  runStatus.counts.queued + runStatus.counts.future,
  formatSize(runStatus.counts.bytes),
  ...(stack ? [dollars(runStatus.cost)] : []),
];
