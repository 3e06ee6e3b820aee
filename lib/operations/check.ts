/** What a run's archive lacks, in full. */
import { readDocument } from '../archive/bodies.ts';
import type { Storage } from '../archive/commits.ts';
import { unlessDamaged } from '../archive/damage.ts';
import { type Outcome, readableOf } from '../archive/outcome.ts';
import type { Backend } from '../backends/ports.ts';
import { groupBy } from '../collections.ts';
import { createAdmission } from '../frontier/admission.ts';
import { findLinks } from '../pipeline/links/index.ts';
import { openReader } from '../reader/run-reader.ts';
import type { Run } from '../run/run.ts';
import { shapeOf } from '../scope/shapes.ts';
import { loadRoots, readSettings } from '../seeds/settings.ts';
import { CAUSES } from '../report/check/causes.ts';
import { damagedUrls } from '../report/check/damage.ts';
import { createGapFinder, type Gap, isUnlikely } from '../report/check/gaps.ts';

export interface GapRow extends Gap {
  /** The setting or command that would get it. */
  mend?: string;
  /** What it has in common with the URLs that the site makes by the same rule. */
  shape: string;
  /** False if it looks like a site's view of itself, such as a page's history, or like a link that acts. */
  likely: boolean;
}

/** A job without embeds does not look for a page's parts, so they are read from the stored page. */
async function unaskedParts({ blobs }: Storage, job: string, { kind, answer }: Outcome): Promise<string[]> {
  if (kind || answer?.status !== 200 || !answer.type.includes('html')) return [];
  const page = await unlessDamaged(readDocument(blobs, job, readableOf(answer)));
  const links = page ? findLinks(page, { embeds: true }).links : [];
  return links.filter(({ hop }) => hop === 'E').map(({ url }) => url);
}

/** An import fetches nothing, so no URL waits for it. */
const asImported = (gap: Gap): Gap =>
  gap.cause === 'unfetched' ? { ...gap, cause: 'unimported', reason: 'the files have no response for it' } : gap;

/** The likely pages first, then in the order of `CAUSES`, and then the rarer shapes first. */
export async function checkRun(backend: Backend, run: Run): Promise<GapRow[]> {
  const settings = await readSettings(backend, run.job);
  const roots = await loadRoots(backend.blobs, run.job, settings);
  const finder = createGapFinder(createAdmission(settings.job, roots, run.startedAt));
  const reader = await openReader(backend, run);
  for (const commit of reader.commits) {
    const outcomes = (await reader.outcomesOf(commit)).filter(
      (outcome) => outcome.kind !== 'robots' && outcome.kind !== 'link' && reader.isCurrent(outcome),
    );
    for (const outcome of outcomes)
      finder.enter(outcome, settings.job.scope.embeds ? [] : await unaskedParts(backend, run.job, outcome));
  }
  const damaged = await damagedUrls(backend, run);
  const gaps = [
    ...Array.from(damaged, ([url, reason]): Gap => ({ url, kind: 'page', cause: 'damaged', reason, pages: [] })),
    ...[...finder.gaps()].filter(({ url }) => !damaged.has(url)),
  ];
  const rows = (run.isImported ? gaps.map(asImported) : gaps)
    .map((gap) => ({
      ...gap,
      mend: CAUSES[gap.cause].mend,
      shape: shapeOf(gap.url),
      likely: !isUnlikely(gap),
    }))
    .sort((a, b) => (a.url < b.url ? -1 : 1));
  const order = Object.keys(CAUSES);
  const rankOf = ([row]: GapRow[]): number => order.indexOf(row!.cause) + (row!.likely ? 0 : order.length);
  return [...groupBy(rows, ({ likely, cause, shape }) => `${likely} ${cause} ${shape}`).values()]
    .sort((a, b) => rankOf(a) - rankOf(b) || a.length - b.length)
    .flat();
}
