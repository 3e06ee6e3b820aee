/** A URL's state in the latest run that saw it, and the pure rules by which commits change that. */
import { type Counts, type Disposition, type Entry, entryOf, type Place } from '../archive/outcome.ts';
import { merged } from '../collections.ts';
import type { Block } from '../archive/recall.ts';

export interface UrlState extends Entry {
  run: number;
  /** The commit that counts it as discovered. A replay of that commit knows it by this. */
  foundBy: string;
  /** The commit whose queue chunk it waits on. Absent once it is settled. */
  slot?: string;
  /** Its outcomes so far in this run. An outcome applies only to the step that it was made at, so only once. */
  step: number;
  attempts?: number;
  retryAt?: number;
  result?: UrlResult;
  /** The index block with its outcome in this run, and that with its outcome in the last run that had one. */
  outcome?: Block;
  before?: Block;
  /** The latest times that it was queued again after it had settled. */
  returns?: Return[];
}

export interface UrlResult {
  disposition: Disposition;
  code: number;
  counts: Partial<Counts>;
}

interface Return {
  by: string;
  step: number;
  /** The id under which that outcome is stored, if it is not the URL's present one. */
  as?: string;
  /** The segment that has that outcome. */
  segment?: string;
  counts: Partial<Counts>;
}

/** A URL to schedule. With `again`, it is queued even if it has been fetched, provided that it ended that way. */
export interface Candidate extends Entry {
  again?: 'redirected' | 'succeeded' | 'failed' | 'disregarded';
}

/** An outcome, as far as the URL's item needs it. */
export interface Settlement {
  entry: Entry;
  step: number;
  result: UrlResult;
  attempt?: number;
  retryAt?: number;
  block: Place;
}

/** An outcome that takes another's place, with no new fetch and no change to the counts. */
export interface Amendment {
  id: string;
  from: Block;
  to: Place;
  retracts?: string;
}

/** Returns `undefined` if it has been applied already. */
export function amended(old: UrlState | undefined, { from, to }: Amendment): UrlState | undefined {
  const latest = latestOutcomeOf(old);
  if (latest?.segment !== from.segment || latest.offset !== from.offset) return undefined;
  return old!.outcome ? { ...old!, outcome: { ...to, isAmendment: true } } : { ...old!, before: to };
}

const MOST_BOUNCES = 2;

/** The state of a URL that a run meets for the first time. */
export const firstState = (entry: Entry, run: number, foundBy: string, old?: UrlState): UrlState =>
  merged(entryOf(entry), { run, foundBy, step: 0, before: latestOutcomeOf(old) });

/** Its run ended without reaching it, and has carried its earlier page along. */
export const isKept = ({ before, run }: UrlState): boolean =>
  before !== undefined && !before.id && parseInt(before.segment) === run;

export const isWaiting = ({ slot, result }: UrlState): boolean => slot !== undefined || !result;

/** The index block with its latest outcome, in whichever run that was. */
export const latestOutcomeOf = (state: UrlState | undefined): Block | undefined => state?.outcome ?? state?.before;

/** The last run that met it or has an outcome for it. */
export const lastRunOf = (state: UrlState): number =>
  Math.max(state.run, parseInt(latestOutcomeOf(state)?.segment ?? '0'));

/** The state after an outcome, or `undefined` if the outcome has been applied already or comes too late. */
export function settled(
  old: UrlState | undefined,
  run: number,
  commit: string,
  settlement: Settlement,
): UrlState | undefined {
  const { entry, step, result, attempt, retryAt, block } = settlement;
  if (old && old.run > run) return undefined;
  const state = old?.run === run ? old : firstState(entry, run, commit, old);
  if (state.step !== step) return undefined;
  if (result.disposition === 'kept') return { ...state, before: block };
  const next = merged(state, { step: step + 1, attempts: attempt, result, retryAt });
  return result.disposition === 'retry'
    ? merged(next, { slot: commit })
    : merged(next, { slot: undefined, outcome: block });
}

function mayReturn({ slot, result, returns = [] }: UrlState, { again }: Candidate, commit: string): boolean {
  if (!again || slot || !result || returns.some(({ by }) => by === commit)) return false;
  if (again === 'succeeded' && returns.length >= MOST_BOUNCES) return false;
  if (again !== 'redirected') return result.disposition === again;
  return result.code >= 300 && result.code < 400 && result.code !== 304 && returns.length < MOST_BOUNCES;
}

/** The state after a commit has found the URL, or `undefined` if that changes nothing. */
export function scheduled(
  old: UrlState | undefined,
  run: number,
  commit: string,
  candidate: Candidate,
): UrlState | undefined {
  if (!old || old.run < run) return merged(firstState(candidate, run, commit, old), { slot: commit });
  if (old.run > run || !mayReturn(old, candidate, commit)) return undefined;
  const returns = [
    ...(old.returns ?? []).slice(-MOST_BOUNCES),
    { by: commit, step: old.step - 1, as: old.outcome?.id, segment: old.outcome?.segment, counts: old.result!.counts },
  ];
  return { ...old, url: candidate.url, slot: commit, attempts: undefined, returns };
}
