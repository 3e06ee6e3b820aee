/** Brings what is remembered of a page up to today's extractors, so that only the site's own changes are reported. */
import { readDocument } from '../../archive/bodies.ts';
import { type Answer, type Outcome, pageOf, readableOf } from '../../archive/outcome.ts';
import { withMemory } from '../../fetch/body/budget.ts';
import { type Spool, withSpool } from '../../fetch/body/spool.ts';
import { allOutdated } from '../../pipeline/changes/rebase.ts';
import type { Findings, PageState } from '../../pipeline/index.ts';
import { isOutdated, VERSIONS } from '../../pipeline/versions.ts';
import type { Fetcher } from '../loop/fetcher.ts';
import { union, urlsOf } from './outcomes.ts';
import { circumstancesOf } from './valves.ts';

type Rereader = Pick<Fetcher, 'backend' | 'session' | 'job' | 'pipeline' | 'extractionHash'>;

export interface Reread {
  before?: Outcome;
  /** The keys of the records that today's extractors no longer give. */
  retired?: string[];
}

const keysOf = (state: PageState | undefined): string[] => (state?.records ?? []).map(({ key }) => key);

/** Returns `undefined` if the archive or a valve fails, and the page is then fetched in full. */
async function findingsIn(fetcher: Rereader, page: Answer, before: Outcome): Promise<Findings | undefined> {
  const { backend, session, pipeline } = fetcher;
  const read = async (spool: Spool): Promise<Findings> =>
    pipeline.reread(
      await readDocument(backend.blobs, session.ref.job, readableOf(page), { spool }),
      before.pageState,
      circumstancesOf(before),
    );
  const findings = await withMemory([page.bytes], () => withSpool(read, { budget: null })).catch(() => undefined);
  return findings?.errors.length === 0 && !findings.refused && !findings.blocked ? findings : undefined;
}

/** Reads the stored body again if a reader has improved since, and the page's records came from it under the job's present settings. */
export async function reread(fetcher: Rereader, before: Outcome | undefined): Promise<Reread> {
  const page = before && !before.kind ? pageOf(before) : undefined;
  if (!before || !page || !isOutdated(page.versions, fetcher.job)) return { before };
  const { answer, earlier, vanished, pageState } = before;
  const isSource =
    page.status === 200 && page.extractionHash === fetcher.extractionHash && !vanished && !(answer && earlier);
  const findings = isSource ? await findingsIn(fetcher, page, before) : undefined;
  if (!findings) return { before: { ...before, pageState: pageState && allOutdated(pageState) } };

  const current = new Set(keysOf(findings.pageState));
  const retired = keysOf(pageState).filter((key) => !current.has(key));
  return {
    before: {
      ...before,
      [answer ? 'answer' : 'earlier']: { ...page, title: findings.title, versions: VERSIONS },
      links: urlsOf(findings, 'L'),
      next: findings.next,
      embeds: urlsOf(findings, 'E'),
      notes: answer && union(before.notes, findings.notes),
      pageState: findings.pageState,
    },
    ...(retired.length > 0 && { retired }),
  };
}
