/** How an outcome grows with each step of a visit. Each function returns a new one. */
import { carriedFrom, isGuess, lastWholeOf, type Outcome } from '../../archive/outcome.ts';
import { merged } from '../../collections.ts';
import type { Exchange, Response } from '../../fetch/exchange.ts';
import { isOfBody, type Note } from '../../notes.ts';
import type { Findings } from '../../pipeline/index.ts';
import { backOff } from '../host/classify.ts';
import type { Reply } from '../host/request.ts';
import type { RenderedPage } from '../render/types.ts';

/** How a URL ends that gives no page. */
export type Ending = Partial<Outcome>;

const unlessEmpty = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);

export const union = <T>(first: T[] = [], second: T[] = []): T[] | undefined =>
  unlessEmpty(first.length > 0 && second.length > 0 ? [...new Set([...first, ...second])] : [...first, ...second]);

export const withNotes = (outcome: Outcome, ...notes: Note[]): Outcome =>
  merged(outcome, { notes: union(outcome.notes, notes) });

/** The last good page stands, with its links and records. */
export const withoutPage = (outcome: Outcome, before: Outcome | undefined, ending: Ending): Outcome => ({
  ...outcome,
  ...carriedFrom(before),
  ...ending,
});

export function answered(base: Outcome, { classification, at, ms }: Reply, exchange: Exchange): Outcome {
  const { disposition, code, reason } = classification;
  const notes = exchange.kind === 'response' ? unlessEmpty(exchange.notes) : undefined;
  return merged(base, { disposition, code, reason, at, ms, notes });
}

export const retried = (outcome: Outcome, now: number, reason = outcome.reason): Outcome => ({
  ...outcome,
  disposition: 'retry',
  reason,
  retryAt: now + backOff(outcome.attempt!),
});

/** Returns `undefined` if the URL is not to be tried again. */
export function retryOf(outcome: Outcome, reply: Reply, retries: number): Outcome | undefined {
  const { classification, blame, at, ms, delayMs } = reply;
  if (blame === 'ours' || blame === 'host') {
    // It waits a little longer than its host, so that the next attempt is another URL's.
    const retryAt = at + ms + Math.ceil(1.5 * delayMs);
    return { ...outcome, disposition: 'retry', attempt: outcome.attempt! - 1, retryAt };
  }
  const hasAttempts = outcome.attempt! <= Math.min(retries, isGuess(outcome) ? 1 : Infinity);
  return classification.retryable && hasAttempts ? retried(outcome, at + ms) : undefined;
}

/** A body that broke off in every attempt is stored and followed, as a browser shows it. */
export const asTruncated = (outcome: Outcome, { status, notes }: Response): Outcome =>
  withNotes({ ...outcome, disposition: 'succeeded', code: status, reason: undefined }, ...notes, 'truncated');

export const FORBIDDEN = 'the account may not read it';

/** The site knows the member and refuses the page, which is no block on the crawler. */
export const asForbidden = (outcome: Outcome): Outcome =>
  withNotes({ ...outcome, blocked: undefined, reason: FORBIDDEN }, 'login');

/** What the stored body gave holds for as long as it stands. */
export function withStoredFindings(outcome: Outcome, before: Outcome): Outcome {
  const { links, next, embeds, unfollowed, pageState, vanished, lostFields, novelty, answer, earlier } = before;
  const notes = union(outcome.notes, answer && before.notes?.filter(isOfBody));
  return merged(outcome, {
    links,
    next,
    embeds,
    unfollowed,
    pageState,
    vanished,
    lostFields,
    novelty,
    notes,
    earlier: answer && earlier,
  });
}

export const urlsOf = ({ links }: Findings, wanted: 'L' | 'E'): string[] | undefined =>
  unlessEmpty(links.filter(({ hop }) => hop === wanted).map(({ url }) => url));

export function withFindings(outcome: Outcome, findings: Findings, isFirstRun: boolean): Outcome {
  const { unfollowed, pageState, changes, errors, dropped, droppedRecords, blocked, vanished, lostFields } = findings;
  return merged(outcome, {
    links: urlsOf(findings, 'L'),
    next: findings.next,
    embeds: union(urlsOf(findings, 'E'), outcome.embeds),
    unfollowed,
    pageState,
    // That every page of a first run is new is no news. Its records are: they are what a sink starts from.
    changes: unlessEmpty(isFirstRun ? changes.filter(({ key }) => key) : changes),
    errors: unlessEmpty(errors),
    dropped: Object.keys(dropped).length > 0 ? dropped : undefined,
    droppedRecords,
    notes: union(outcome.notes, findings.notes),
    blocked,
    vanished,
    lostFields,
  });
}

export function withRendering(outcome: Outcome, rendered: RenderedPage): Outcome {
  const { document, isNeedless, notes, missing, embeds, bytes, problem } = rendered;
  const own: Note[] = isNeedless ? ['render-sample'] : document ? ['rendered', ...notes] : notes;
  return merged(withNotes(outcome, ...own, ...(rendered.streamNotes ?? [])), {
    missing: unlessEmpty(missing),
    embeds: unlessEmpty([...new Set(embeds)]),
    partBytes: bytes || undefined,
    renderProblem: problem,
  });
}

export const withLastLinks = (outcome: Outcome, before: Outcome | undefined): Outcome => ({
  ...outcome,
  links: union(outcome.links, before?.links),
});

/** A page that was not seen whole proves no change. */
export function withLastGoodRecords(outcome: Outcome, before: Outcome | undefined): Outcome {
  const earlier = before && lastWholeOf(before);
  if (!before?.pageState) return { ...outcome, earlier };
  return {
    ...outcome,
    earlier,
    pageState: before.pageState,
    changes: undefined,
    vanished: undefined,
    lostFields: undefined,
  };
}
