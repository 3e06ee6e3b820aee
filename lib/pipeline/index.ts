/** The valves that every response passes: page filters, links, extractors, the user's own, paging, record filters, changes. */
import { merged } from '../collections.ts';
import { Document } from '../document/document.ts';
import { messageOf } from '../errors.ts';
import type { Head } from '../fetch/exchange.ts';
import type { Job } from '../job/schema.ts';
import type { Note } from '../notes.ts';
import { endIdleThreads } from '../threads/index.ts';
import { keysOf } from './changes/identity.ts';
import { type Compare, judgeRecords, judgeText } from './changes/judge.ts';
import { lostFieldsOf } from './changes/lost-fields.ts';
import { rebaseRecords } from './changes/rebase.ts';
import { compareRecords, removals } from './changes/record-changes.ts';
import type { ErrorPage } from './error-pages/wording.ts';
import { compileFilters } from './filters.ts';
import type { Findings } from './findings.ts';
import type { Asked } from './paging.ts';
import type { RunName } from './plugins/define.ts';
import { type ModuleLoader, modulesIn } from './plugins/modules.ts';
import { openUserValves } from './plugins/user-valves.ts';
import { openPageReader, type Reading, type ReadingJob } from './reading.ts';
import { extractedRow, type Fields, type PageState, unchanged } from './records.ts';
import type { Card, ValveError } from './valve-types.ts';

export { Document, type Findings, type ModuleLoader };
export type { Batch } from './plugins/define.ts';
export { markdownOptionsOf } from './extractors/markdown-options.ts';
export type { Link } from './valve-types.ts';
export { type Change, type PageState, recordRow, type RecordRow, type StoredRecord } from './records.ts';

/** How the crawl came to a page. */
export interface Circumstances extends Asked {
  card?: Card;
  /** It is a later page of a list, and so is empty once the list has grown shorter. */
  followsList?: boolean;
  /** The job has changed how pages are read since the last run, so a missing field is not the site's doing. */
  isEdited?: boolean;
}

/** Reads the page as last stored. It is given only if its body was different. */
type Earlier = () => Promise<Document>;

export interface Pipeline {
  /** The name of the filter that drops a URL, before it is fetched. */
  refuses(url: string): string | undefined;
  /** The name of the filter that drops a response, before its body is read. Redirects and errors always pass. */
  screen(url: string, head: Head): string | undefined;
  /** Never rejects. */
  pass(
    page: Document,
    before: PageState | undefined,
    earlier?: Earlier,
    circumstances?: Circumstances,
  ): Promise<Findings>;
  /** Reads a stored page with today's extractors. Its records take the place of those in `before`, as no change. */
  reread(page: Document, before: PageState | undefined, circumstances?: Circumstances): Promise<Findings>;
  /** The row of a card whose page could not be read: the card's own fields, and the last good ones of the page. */
  passCard(
    url: string,
    at: number,
    card: Card,
    before: PageState | undefined,
  ): Promise<Pick<Findings, 'pageState' | 'changes'>>;
  /** The hooks of the user's valves. Each returns what went wrong. */
  start(run: RunName): Promise<string[]>;
  finish(run: RunName): Promise<string[]>;
  close(): Promise<void>;
}

type PipelineJob = ReadingJob & Pick<Job, 'filters' | 'valves'> & Partial<Pick<Job, 'changes' | 'sinks'>>;
type Comparing = Circumstances & { compare: Compare; earlier?: Earlier };

function withErrorPage(findings: Findings, page: Document, errorPage: ErrorPage | undefined): Findings {
  if (!errorPage) return findings;
  const note = errorPage === 'gone' ? 'soft-404' : errorPage;
  const notes = page.head.status === 200 ? [...new Set<Note>([...findings.notes, note])] : findings.notes;
  return { ...findings, notes, ...(errorPage === 'blocked' && { blocked: true }) };
}

export async function createPipeline(job: PipelineJob, options: { modules?: ModuleLoader } = {}): Promise<Pipeline> {
  const modules = options.modules ?? modulesIn('.');
  const filters = compileFilters(job.filters);
  const valves = openUserValves(job.valves, modules);
  const reader = await openPageReader(job, valves, modules);
  const needsReview = job.changes ?? job.sinks?.some(({ when }) => when);
  const review = needsReview ? (await import('./changes/review.ts')).createReview(job) : undefined;
  const rules = { filterOf: filters.record, keyOf: keysOf(job) };

  async function judge(
    page: Document,
    before: PageState | undefined,
    { found, records, extraction, valves: passed }: Reading,
    { compare, earlier, isEdited, followsList }: Comparing,
  ): Promise<Partial<Findings> & { errorPage?: ErrorPage }> {
    const { errorPage } = extraction;
    if (job.extract.length === 0 && !before?.records && records.length === 0)
      return judgeText(page, before, found.title, errorPage, earlier);
    if (errorPage === 'gone') return { pageState: undefined, changes: removals(before) };
    if (errorPage === 'unavailable' && page.head.status === 200 && before?.records) return { vanished: true };
    if (errorPage || (before?.rewritten && passed.errors.length > 0)) return {};
    const olds = found.errors.length > 0 ? [] : (before?.records ?? []);
    const mayBeEmpty = followsList || found.next?.some(({ card }) => card);
    return judgeRecords(rules, compare, before, {
      url: page.url,
      at: page.fetchedAt,
      canonicalUrl: extraction.canonical,
      records,
      isRewritten: passed.rewritten,
      complete: extraction.errors.length === 0,
      emptyLists: mayBeEmpty ? olds.map(({ type }) => type) : extraction.emptyLists,
      lostFields: await lostFieldsOf(page, isEdited ? [] : olds, records, earlier),
    });
  }

  async function pass(page: Document, before: PageState | undefined, comparing: Comparing): Promise<Findings> {
    let findings: Findings = { links: [], pageState: before, changes: [], dropped: {}, errors: [], notes: [] };
    const filter = filters.page(page.url, page.head, page.size);
    if (filter) return { ...findings, refused: filter, dropped: { [filter]: 1 } };
    if (page.head.status === 304) return { ...findings, pageState: before && unchanged(before, page.fetchedAt) };
    try {
      const reading = await reader.read(page, before?.records ?? [], comparing);
      findings = withErrorPage(merged(findings, reading.found), page, reading.extraction.errorPage);
      if (reading.valves.dropped) {
        const { valve, reason } = reading.valves.dropped;
        return { ...findings, links: [], next: undefined, refused: `${valve}: ${reason}`, dropped: { [valve]: 1 } };
      }
      const { errorPage, ...judgement } = await judge(page, before, reading, comparing);
      findings = withErrorPage(merged(findings, judgement) as Findings, page, errorPage);
      return review ? { ...findings, ...(await review(page, before, findings, comparing.earlier)) } : findings;
    } catch (error) {
      return { ...findings, errors: [...findings.errors, { valve: 'changes', message: messageOf(error) }] };
    }
  }

  return {
    refuses: filters.url,
    screen: (url, head) => filters.page(url, head),
    pass(page, before, earlier, circumstances = {}) {
      let read: Promise<Document> | undefined;
      const once = earlier && ((): Promise<Document> => (read ??= earlier()));
      return pass(page, before, merged(circumstances, { compare: compareRecords, earlier: once }));
    },
    reread: (page, before, circumstances) =>
      pass(page, before, { ...circumstances, compare: rebaseRecords, isEdited: true }),
    async passCard(url, at, { type, fields }, before) {
      const last = before?.records?.find((record) => record.type === type);
      const records = [{ type, fields: { ...last?.fields, ...fields } }];
      const observed = { url, at, canonicalUrl: last?.canonicalUrl, records, complete: false, lostFields: new Map() };
      const { pageState, changes = [] } = judgeRecords(rules, compareRecords, before, observed);
      const head = { status: 204, type: '', headers: {} };
      const page = new Document({ url, head, body: Buffer.alloc(0), fetchedAt: at, run: 0 });
      return { pageState, changes, ...(await review?.(page, before, { pageState, changes })) };
    },
    start: (run) => valves.hook('start', run),
    finish: (run) => valves.hook('finish', run),
    async close() {
      endIdleThreads();
      await Promise.all([valves.close(), reader.close()]);
    },
  };
}

/** The rows of a page that has no past. A card has its own fields only. */
export const rowsIn = (url: string, { pageState, next = [] }: Findings): Fields[] => [
  ...(pageState?.records ?? []).map((record) => extractedRow(url, record)),
  ...next.flatMap((request) => (request.card ? [extractedRow(request.url, request.card)] : [])),
];

/** What a job's extractors, valves and filters make of a page that has no past. */
export async function extractRecords(
  pipeline: Pipeline,
  page: Document,
): Promise<{ records: Fields[]; errors: ValveError[] }> {
  const findings = await pipeline.pass(page, undefined);
  return { records: rowsIn(page.url, findings), errors: findings.errors };
}
