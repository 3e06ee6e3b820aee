import { groupBy } from '../../collections.ts';
import { findHistory } from '../../operations/lookup.ts';
import type { HistoryRow } from '../../report/inspect/history.ts';
import type { Flags } from '../command.ts';
import { withRun } from '../job-run.ts';
import { printLine, table } from '../output.ts';

const WIDEST_CELL = 60;
const ALWAYS_SHOWN = ['price', 'currency', 'availability'];

const timeCell = (time: unknown): string => String(time).slice(0, 16).replace('T', ' ');

function cellOf(value: unknown): string {
  const text = typeof value === 'string' ? value : (JSON.stringify(value ?? undefined) ?? '');
  return text.length > WIDEST_CELL ? `${text.slice(0, WIDEST_CELL - 1)}…` : text;
}

function titleOf({ name, title, key, variant, sku, shop }: HistoryRow): string {
  const which = variant ?? sku;
  return `${cellOf(name ?? title ?? key)}${which ? ` (${cellOf(which)})` : ''} at ${cellOf(shop)}`;
}

/** One record's rows, with a column for each field that ever changed. */
function timeline(rows: HistoryRow[]): string {
  const last = rows.at(-1)!;
  const changing = rows.flatMap(({ fields = {} }) => Object.keys(fields));
  const columns = [...new Set([...ALWAYS_SHOWN.filter((name) => rows.some((row) => name in row)), ...changing])];
  const heading = last.key
    ? `${titleOf(last)}: first seen ${timeCell(last.firstSeen)}, last seen ${timeCell(last.lastSeen)}`
    : last.url;
  const lines = rows.map((row) => [
    row.run,
    timeCell(row.at),
    cellOf(row.code),
    row.filtered ? `filtered (${row.filtered})` : row.change,
    ...columns.map((name) => cellOf(row.fields?.[name]?.to ?? row[name])),
  ]);
  return `${heading}\n${table([['run', 'time (UTC)', 'code', 'change', ...columns], ...lines])}`;
}

export const run = (flags: Flags, name: string, wanted: string): Promise<void> =>
  withRun(flags, name, async (backend, run) => {
    const rows = await findHistory(backend, run, wanted);
    if (flags.json) return printLine(rows.map((row) => JSON.stringify(row)).join('\n'));
    const ofRecords = rows.filter(({ key }) => key);
    const timelines = groupBy(ofRecords.length > 0 ? ofRecords : rows, ({ key }) => key);
    await printLine([...timelines.values()].map(timeline).join('\n\n'));
  });
