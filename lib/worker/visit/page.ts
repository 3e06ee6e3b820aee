/** A page's body: through the browser where the job wants that, then through the valves. */
import { readDocument } from '../../archive/bodies.ts';
import {
  type Answer,
  carriedFrom,
  Code,
  lastWholeOf,
  type Outcome,
  pageOf,
  readableOf,
} from '../../archive/outcome.ts';
import { merged } from '../../collections.ts';
import { withMemory } from '../../fetch/body/budget.ts';
import { type Spool, withSpool } from '../../fetch/body/spool.ts';
import { isEmptyShell, isShellWithMenus } from '../../document/shell.ts';
import type { Document, Findings } from '../../pipeline/index.ts';
import type { Note } from '../../notes.ts';
import { FREE_HOPS } from '../../scope/depth.ts';
import { linkHops } from '../../scope/hops.ts';
import type { Turn } from '../host/turn-state.ts';
import type { Fetcher } from '../loop/fetcher.ts';
import { asNotFound, hasUnpressedButton, isIncomplete } from '../render/completeness.ts';
import type { RenderedPage } from '../render/render.ts';
import { backOff } from './retry.ts';
import { unlessDamaged } from '../../archive/damage.ts';
import { afterLoss } from './before.ts';

export interface PageReading {
  outcome: Outcome;
  title?: string;
  rendered?: RenderedPage;
  /** The kind of page that `render: auto` takes it for. */
  kind?: string;
  /** A filter or a valve dropped the page, or it is to be tried again, so nothing of it is stored. */
  isDropped?: true;
}

const unlessEmpty = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);

function outcomeWith(base: Outcome, findings: Findings, isFirstRun: boolean): Outcome {
  const { links, pageState, changes, errors, dropped, blocked, vanished } = findings;
  const urlsOf = (wanted: string): string[] => links.filter(({ hop }) => hop === wanted).map(({ url }) => url);
  return merged(base, {
    links: unlessEmpty(urlsOf('L')),
    embeds: unlessEmpty(urlsOf('E')),
    unfollowed: findings.unfollowed,
    pageState,
    // That every page of a first run is new is no news. Its records are: they are what a sink starts from.
    changes: unlessEmpty(isFirstRun ? changes.filter(({ key }) => key) : changes),
    errors: unlessEmpty(errors),
    dropped: Object.keys(dropped).length > 0 ? dropped : undefined,
    droppedRecords: findings.droppedRecords,
    notes: unlessEmpty([...(base.notes ?? []), ...findings.notes]),
    blocked,
    vanished,
    lostFields: findings.lostFields,
  });
}

/** Waits for room in memory first. `changedFrom` is the stored page that this one is compared with. */
function passValves(
  { backend, pipeline, session, extractionHash }: Fetcher,
  page: Document,
  before: Outcome | undefined,
  changedFrom: Answer | undefined,
): Promise<Findings> {
  const isEdited = ![extractionHash, ''].includes((before && pageOf(before))?.extractionHash ?? '');
  return withMemory([page.size, changedFrom?.bytes ?? 0], () => {
    const lost = before?.pageState?.isLost && before.pageState;
    if (lost) return pipeline.pass(page, undefined).then((findings) => afterLoss(findings, page.head.status, lost));
    if (!changedFrom) return pipeline.pass(page, before?.pageState, undefined, isEdited);
    // A page whose earlier body is damaged is compared with itself, since nothing shows that it has changed.
    const earlier = async (spool: Spool): Promise<Document> =>
      (await unlessDamaged(readDocument(backend.blobs, session.ref.job, readableOf(changedFrom), { spool }))) ?? page;
    // This spool takes no share of the budget, for which the response's own might be waiting.
    return withSpool((spool) => pipeline.pass(page, before?.pageState, () => earlier(spool), isEdited), {
      budget: null,
    });
  });
}

function withRendering(base: Outcome, { document, isNeedless, notes, missing, bytes, problem }: RenderedPage): Outcome {
  const own: Note[] = isNeedless ? ['render-sample'] : document ? ['rendered', ...notes] : notes;
  return merged(base, {
    notes: [...(base.notes ?? []), ...own],
    missing: unlessEmpty(missing),
    partBytes: bytes || undefined,
    renderProblem: problem,
  });
}

/** `isSame` says that the body is that of the run before. Returns `undefined` if the page must wait for a later turn. */
export async function readPage(
  turn: Turn,
  base: Outcome,
  before: Outcome | undefined,
  served: Document,
  isSame: boolean,
): Promise<PageReading | undefined> {
  const { session, renderer } = turn.fetcher;
  const result = renderer ? await renderer.render(turn, base, served, before) : {};
  if (result === 'later') return undefined;
  const { rendered, kind } = result;
  if (rendered?.retryReason) {
    const retryAt = turn.fetcher.backend.clock.now() + backOff(base.attempt!);
    return { outcome: { ...base, disposition: 'retry', reason: rendered.retryReason, retryAt }, isDropped: true };
  }
  const lastGood = before && lastWholeOf(before);
  // With the same body, only two renderings can differ. That just one of the runs used a browser is no change.
  const isNews = !isSame || (rendered && (lastGood?.rendered ?? before?.notes?.includes('render-sample')));
  const notFound = rendered && asNotFound(rendered, before);
  const page = notFound ?? rendered?.document ?? served;
  const findings = await passValves(turn.fetcher, page, before, isNews ? lastGood : undefined);
  if (notFound) findings.notes.push('soft-404');
  const outcome = outcomeWith(rendered ? withRendering(base, rendered) : base, findings, session.ref.run === 1);
  // While an error or a challenge stands in for the page, its next text is compared with the last good one.
  if (findings.pageState?.text) outcome.earlier = lastGood;
  if (findings.refused) {
    const refusal = { disposition: 'disregarded', code: Code.blockedByProcessor, reason: findings.refused } as const;
    return { outcome: { ...outcome, ...carriedFrom(before), ...refusal }, isDropped: true };
  }
  if (turn.fetcher.job.scope.maxHops === undefined && linkHops(base.path) >= FREE_HOPS && outcome.links) {
    const { noveltyOf } = await import('../../pipeline/links/novelty.ts');
    outcome.novelty = noveltyOf(rendered?.document ?? served, base.after);
  }
  // A valve that failed may be what gave the page's links.
  if (outcome.errors) outcome.links = unlessEmpty([...new Set([...(outcome.links ?? []), ...(before?.links ?? [])])]);
  if (!renderer && ((!outcome.links && isEmptyShell(served)) || isShellWithMenus(served)))
    outcome.notes = [...(outcome.notes ?? []), 'empty-shell'];
  if (rendered?.embeds.length) outcome.embeds = [...new Set([...(outcome.embeds ?? []), ...rendered.embeds])];
  if (rendered?.document && hasUnpressedButton(turn.fetcher.job, rendered.document)) outcome.notes!.push('load-more');
  if (rendered && !rendered.isNeedless && isIncomplete(rendered, before)) {
    outcome.notes!.push('render-incomplete');
    outcome.earlier = lastGood;
    outcome.links = unlessEmpty([...new Set([...(outcome.links ?? []), ...(before?.links ?? [])])]);
    if (before?.pageState)
      Object.assign(outcome, {
        pageState: before.pageState,
        changes: undefined,
        vanished: undefined,
        lostFields: undefined,
      });
  }
  return { outcome, title: findings.title, rendered, kind };
}
