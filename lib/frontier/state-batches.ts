/**
 * A URL's item is written once. What becomes of the URL after that, in this run and later ones, is a line in a state batch,
 * which it shares with URLs of its host that were found with it. Those are also fetched together, so one write settles many.
 */
import { createHash } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { groupBy, merged, slices } from '../collections.ts';
import type { UrlState } from './url-state.ts';

/** What a URL's item holds: its state when the item was written, and the line that has any later one. */
export interface StoredUrl extends UrlState {
  batch?: [name: string, line: number];
}

export interface StateBatch {
  version: 1;
  /** Deflated, in Base64. Each line is empty or a `Line` as JSON. */
  lines: string;
}

/** The fields that differ from the item's, with `null` for one that is gone. After `hasLeft` the line never changes. */
type Line = Partial<Record<keyof UrlState, unknown>> & { hasLeft?: true };

/** So many lines mostly fit in one billed kilobyte. Fewer URLs than the least wait for a later write, and more company. */
const URLS_A_BATCH = { least: 4, most: 48 };
/** A URL whose line would be longer has its item written anew. */
export const LONGEST_LINE = 1500;

export const linesOf = (batch: StateBatch | undefined): string[] =>
  batch
    ? inflateRawSync(Buffer.from(batch.lines, 'base64'), { maxOutputLength: 2 ** 20 })
        .toString()
        .split('\n')
    : [];

export const batchOf = (lines: string[]): StateBatch => ({
  version: 1,
  lines: deflateRawSync(lines.join('\n')).toString('base64'),
});

/** A URL's state, given the lines of its batch. While it `isInBatch`, its item must stay as it is. */
export function stateOf(stored: StoredUrl, lines: string[]): { state: UrlState; isInBatch: boolean } {
  if (!stored.batch) return { state: stored, isInBatch: false };
  const { hasLeft, ...changed } = JSON.parse(lines[stored.batch[1]] || '{}') as Line;
  const state: Record<string, unknown> = merged(stored, { batch: undefined });
  for (const [field, value] of Object.entries(changed)) state[field] = value ?? undefined;
  return { state: state as never, isInBatch: !hasLeft };
}

export function lineOf(stored: StoredUrl, state: UrlState, hasLeft?: true): string {
  const line: Line = { hasLeft };
  for (const field of Object.keys(merged(stored, state)) as (keyof UrlState | 'batch')[]) {
    if (field === 'batch' || stored[field] === state[field]) continue;
    if (JSON.stringify(stored[field]) !== JSON.stringify(state[field])) line[field] = state[field] ?? null;
  }
  return JSON.stringify(line);
}

/** No URL is ever in the same state twice, so only a repeat of the same write gives the same name. */
function nameOf(states: UrlState[]): string {
  const text = states.map(({ id, run, foundBy, step, slot }) => `${id} ${run} ${foundBy} ${step} ${slot}`).join();
  return createHash('sha256').update(text).digest('base64url').slice(0, 16);
}

/** Gives a line to each of the URLs whose items are about to be written, if its host has enough of them. */
export function inBatches(states: UrlState[]): StoredUrl[] {
  const joined = new Map<UrlState, StoredUrl>();
  for (const own of groupBy(states, ({ host }) => host).values()) {
    if (own.length < URLS_A_BATCH.least) continue;
    for (const members of slices(own, Math.ceil(own.length / Math.ceil(own.length / URLS_A_BATCH.most)))) {
      const name = nameOf(members);
      for (const [line, state] of members.entries()) joined.set(state, merged(state, { batch: [name, line] }));
    }
  }
  return states.map((state) => joined.get(state) ?? state);
}
