/** Rows that fit in a short answer. */
import * as z from 'zod';
import { isMapping } from '../../job/problem.ts';
import { jsonBytes } from '../../operations/paging.ts';

export const rows = z.array(z.record(z.string(), z.unknown()));

export const filledFields = z
  .array(z.object({ type: z.string(), records: z.number(), filled: z.record(z.string(), z.number()) }))
  .describe(
    'For each type of record, how many there are and how many of them have each field. A low count means a wrong selector.',
  );

function shortened(value: unknown, most: number): unknown {
  if (typeof value === 'string')
    return value.length > most ? `${value.slice(0, most)}… [cut from ${value.length} characters]` : value;
  const entries = Array.isArray(value) ? value : isMapping(value) ? Object.entries(value) : undefined;
  if (!entries) return value;
  const kept = entries.slice(0, Math.ceil(most / 4));
  const more = entries.length > kept.length && `[cut from ${entries.length} entries]`;
  if (Array.isArray(value)) return [...kept.map((entry) => shortened(entry, most)), ...(more ? [more] : [])];
  const fields = (kept as [string, unknown][]).map(([key, entry]) => [key, shortened(entry, most)]);
  return { ...Object.fromEntries(fields), ...(more && { '…': more }) };
}

/** A row that is longer than a whole answer has its longest values cut, each with a note in its place. */
export function fittedRow(row: object, bytes: number): Record<string, unknown> {
  let fitting: unknown = row;
  for (let most = bytes >> 1; most > 1 && jsonBytes(fitting) > bytes; most >>= 1) fitting = shortened(row, most);
  return fitting as Record<string, unknown>;
}

/** As many from the start as fit, and at least one. */
export function firstThatFit<Row>(all: Row[], bytes: number): Row[] {
  let size = 0;
  return all.filter((row, index) => (size += jsonBytes(row) + 1) <= bytes || index === 0);
}
