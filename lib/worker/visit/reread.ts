/** Brings what is remembered of a page up to today's extractors, so that only the site's own changes are reported. */
import { readDocument } from '../../archive/bodies.ts';
import { type Answer, type Outcome, pageOf, readableOf } from '../../archive/outcome.ts';
import { withMemory } from '../../fetch/body/budget.ts';
import { type Spool, withSpool } from '../../fetch/body/spool.ts';
import { allOutdated } from '../../pipeline/changes/rebase.ts';
import type { Findings, PageState } from '../../pipeline/index.ts';
import type { Extracted } from '../../pipeline/records.ts';
import type { Card } from '../../pipeline/valve-types.ts';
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

/** Whether the page's records are those of its stored body. */
const isSource = ({ answer, earlier, vanished }: Outcome, page: Answer): boolean =>
  page.status === 200 && page.extractionHash !== '' && !vanished && !(answer && earlier);

/** The stored page is not the source of its card's own fields, so those that an edit has added count as they are now. */
export function withNewCardFields(fetcher: Rereader, before: Outcome | undefined, card?: Card): Outcome | undefined {
  if (!card || !before?.card || !before.pageState?.records) return before;
  const [former, records, hash] = [before.card, before.pageState.records, pageOf(before)?.extractionHash];
  if (!hash || hash === fetcher.extractionHash) return before;
  const added = Object.fromEntries(Object.entries(card.fields).filter(([name]) => !(name in former.fields)));
  const widened = <Row extends Extracted>(row: Row): Row =>
    row.type === card.type ? { ...row, fields: { ...added, ...row.fields } } : row;
  return { ...before, card: widened(former), pageState: { ...before.pageState, records: records.map(widened) } };
}

/** After an edit of the job, each record is compared with what the new settings read in the stored body. */
async function underNewSettings(fetcher: Rereader, page: Answer, before: Outcome): Promise<Outcome> {
  const { pageState } = before;
  if (!pageState?.records?.length || !isSource(before, page)) return before;
  const findings = await findingsIn(fetcher, page, before);
  const anew = new Map(findings?.pageState?.records?.map((record) => [record.key, record]));
  return { ...before, pageState: { ...pageState, records: pageState.records.map((old) => anew.get(old.key) ?? old) } };
}

/** Reads the stored body again if a reader has improved since, or the job has been edited. */
export async function reread(fetcher: Rereader, before: Outcome | undefined): Promise<Reread> {
  const page = before && !before.kind ? pageOf(before) : undefined;
  if (!before || !page) return { before };
  const isEdited = page.extractionHash !== fetcher.extractionHash;
  if (!isOutdated(page.versions, fetcher.job))
    return { before: isEdited ? await underNewSettings(fetcher, page, before) : before };
  const { answer, pageState } = before;
  const findings = !isEdited && isSource(before, page) ? await findingsIn(fetcher, page, before) : undefined;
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
