/** Passes a page through the valves, and judges how much of it was seen. */
import { readDocument } from '../../archive/bodies.ts';
import { unlessDamaged } from '../../archive/damage.ts';
import { followsList } from '../../archive/lists.ts';
import {
  type Answer,
  Code,
  type Entry,
  isSeed,
  lastWholeOf,
  type Outcome,
  pageOf,
  readableOf,
} from '../../archive/outcome.ts';
import type { Document } from '../../document/document.ts';
import { isEmptyShell, isShellWithMenus } from '../../document/shell.ts';
import { withMemory } from '../../fetch/body/budget.ts';
import { type Spool, withSpool } from '../../fetch/body/spool.ts';
import type { Job } from '../../job/schema.ts';
import { givesType } from '../../pipeline/extractors/extraction.ts';
import type { Circumstances, Findings } from '../../pipeline/index.ts';
import { FREE_HOPS } from '../../scope/depth.ts';
import { linkHops } from '../../scope/hops.ts';
import type { Fetcher } from '../loop/fetcher.ts';
import { asNotFound, hasUnpressedButton, hasUnpressedPostback, isIncomplete } from '../render/completeness.ts';
import type { RenderedPage, RenderResult } from '../render/types.ts';
import { afterLoss } from './before.ts';
import type { Reading } from './capture.ts';
import { withFindings, withLastGoodRecords, withLastLinks, withNotes, withoutPage, withRendering } from './outcomes.ts';

export type Reader = Pick<Fetcher, 'backend' | 'session' | 'job' | 'pipeline' | 'extractionHash' | 'renderer'>;

export function circumstancesOf(entry: Entry, isEdited?: boolean): Circumstances {
  const { request, card, after } = entry;
  return { request, card, after, isEdited, isSeed: isSeed(entry), followsList: !card && followsList(entry) };
}

/** Waits for room in memory first. `changedFrom` is the stored page that this one is compared with. */
function passValves(
  { backend, pipeline, session, extractionHash }: Reader,
  base: Outcome,
  page: Document,
  before: Outcome | undefined,
  changedFrom: Answer | undefined,
): Promise<Findings> {
  const state = before?.pageState;
  const isEdited = ![extractionHash, ''].includes((before && pageOf(before))?.extractionHash ?? '');
  const circumstances = circumstancesOf(base, isEdited);
  return withMemory([page.size, changedFrom?.bytes ?? 0], async () => {
    if (state?.isLost)
      return afterLoss(await pipeline.pass(page, undefined, undefined, circumstances), page.head.status, state);
    if (!changedFrom) return pipeline.pass(page, state, undefined, circumstances);
    // A page whose earlier body is damaged is compared with itself, since nothing shows that it has changed.
    const earlier = async (spool: Spool): Promise<Document> =>
      (await unlessDamaged(readDocument(backend.blobs, session.ref.job, readableOf(changedFrom), { spool }))) ?? page;
    // This spool takes no share of the budget, for which the response's own might be waiting.
    return withSpool((spool) => pipeline.pass(page, state, () => earlier(spool), circumstances), { budget: null });
  });
}

function judgeRendering(job: Job, outcome: Outcome, before: Outcome | undefined, rendered: RenderedPage): Outcome {
  const noted =
    rendered.document && hasUnpressedButton(job, rendered.document) ? withNotes(outcome, 'load-more') : outcome;
  if (rendered.isNeedless || !isIncomplete(rendered, before)) return noted;
  return withLastGoodRecords(withLastLinks(withNotes(noted, 'render-incomplete'), before), before);
}

/** A job that reads a shell's own data has what it came for. */
const gaveScriptData = ({ extract }: Job, { pageState, at }: Outcome): boolean =>
  extract.some(
    (config) =>
      config.type === 'json' &&
      pageState?.records?.some(({ type, lastSeen }) => givesType(config, type) && lastSeen >= at),
  );

const needsBrowser = (job: Job, served: Document, outcome: Outcome): boolean =>
  !gaveScriptData(job, outcome) && ((!outcome.links && isEmptyShell(served)) || isShellWithMenus(served));

/** `isSame` says that the body is that of the run before. A page that a filter or a valve drops is `disregarded`. */
export async function readPage(
  reader: Reader,
  base: Outcome,
  before: Outcome | undefined,
  served: Document,
  { rendered, kind }: RenderResult,
  isSame: boolean,
): Promise<Reading> {
  const { job, session } = reader;
  const page = (rendered && (asNotFound(rendered, before) ?? rendered.document)) ?? served;
  const lastGood = before && lastWholeOf(before);
  // With the same body, only two renderings can differ. That just one of the runs used a browser is no change.
  const isNews = !isSame || (rendered && (lastGood?.rendered ?? before?.notes?.includes('render-sample')));
  const findings = await passValves(reader, base, page, before, isNews ? lastGood : undefined);

  let outcome = withFindings(rendered ? withRendering(base, rendered) : base, findings, session.ref.run === 1);
  if (findings.refused) {
    const refusal = { disposition: 'disregarded', code: Code.blockedByProcessor, reason: findings.refused } as const;
    return { outcome: withoutPage(outcome, before, refusal) };
  }
  // While an error or a challenge stands in for the page, its next text is compared with the last good one.
  if (findings.pageState?.text) outcome = { ...outcome, earlier: lastGood };
  // A valve that failed may be what gave the page's links.
  if (outcome.errors) outcome = withLastLinks(outcome, before);
  if (base.notes?.includes('truncated')) outcome = withLastGoodRecords(outcome, before);
  if (page.head.status !== served.head.status) outcome = withNotes(outcome, 'soft-404');
  if (rendered) outcome = judgeRendering(job, outcome, before, rendered);
  else if (!reader.renderer && needsBrowser(job, served, outcome)) outcome = withNotes(outcome, 'empty-shell');
  if (hasUnpressedPostback(job, page)) outcome = withNotes(outcome, 'postback');
  if (job.scope.maxHops === undefined && linkHops(base.path) >= FREE_HOPS && (outcome.links ?? outcome.next)) {
    const { noveltyOf } = await import('../../pipeline/links/novelty.ts');
    outcome = { ...outcome, novelty: noveltyOf(page, base.after) };
  }
  return { outcome, title: findings.title, rendered, kind };
}
