/** The valves that every response passes: page filters, links, extractors, the user's own, record filters, changes. */
import type { Note } from '../notes.ts';
import { lostFieldsOf } from './changes/lost-fields.ts';
import type { TextJudgement } from './changes/text-changes.ts';
import { saysNotFound } from './error-pages/not-found.ts';
import { messageOf } from '../errors.ts';
import type { Head } from '../fetch/exchange.ts';
import { usesBrowser } from '../job/needs.ts';
import type { Job } from '../job/schema.ts';
import { describeDropped } from './changes/identity.ts';
import { asksToLogIn } from './error-pages/login-pages.ts';
import type { LinkOptions } from './links/references.ts';
import type { RunName } from './plugins/define.ts';
import { type Extraction, givesType } from './extractors/extraction.ts';
import { compileFilters } from './filters.ts';
import { readLinks } from './links/index.ts';
import { anyOf } from './matching.ts';
import { type ModuleLoader, modulesIn } from './plugins/modules.ts';
import type { Document } from '../document/document.ts';
import { endIdleThreads } from '../threads/index.ts';
import type { Link, ValveError } from './valve-types.ts';
import { rebaseRecords } from './changes/rebase.ts';
import { compareRecords, removals } from './changes/record-changes.ts';
import {
  type Change,
  type DroppedRecords,
  type Extracted,
  extractedRow,
  type Fields,
  type PageState,
  unchanged,
} from './records.ts';
import { byHead, looksLikeChallenge, type ErrorPage } from './error-pages/index.ts';
import { openUserValves, type ValveResult } from './plugins/user-valves.ts';

export type { Batch } from './plugins/define.ts';
export { markdownOptionsOf } from './extractors/markdown-options.ts';
export { toMarkdown } from '../markdown/index.ts';
export type { ModuleLoader } from './plugins/modules.ts';
export { Document } from '../document/document.ts';
export type { Link } from './valve-types.ts';
export { type Change, type PageState, recordRow, type RecordRow, type StoredRecord, unchanged } from './records.ts';

export interface Findings {
  links: Link[];
  /** The links that `nofollow` keeps the crawl from. */
  unfollowed?: string[];
  /** What to hand back as `before` in the next run. It replaces what there was, also when it is absent. */
  pageState?: PageState;
  changes: Change[];
  /** The answer looks like a bot challenge or a refusal. */
  blocked?: true;
  /** The page had records and now gives none, or mere shells of them. The last good ones are kept. */
  vanished?: true;
  /** The fields that a new layout hides. Their last good values are kept. */
  lostFields?: string[];
  /** Why a filter or a valve dropped the page. */
  refused?: string;
  /** Known only where an extractor read the page. */
  title?: string;
  /** By the name of the filter or valve. */
  dropped: Record<string, number>;
  droppedRecords?: DroppedRecords;
  errors: ValveError[];
  notes: Note[];
}

export interface Pipeline {
  /** The name of the filter that drops a URL, before it is fetched. */
  refuses(url: string): string | undefined;
  /** The name of the filter that drops a response, before its body is read. Redirects and errors always pass. */
  screen(url: string, head: Head): string | undefined;
  /**
   * Never rejects. `earlier` reads the page as last stored, and is given only if its body was different. `isEdited` says
   * that the job has changed how pages are read since, so that a missing field is not the site's doing.
   */
  pass(
    page: Document,
    before: PageState | undefined,
    earlier?: () => Promise<Document>,
    isEdited?: boolean,
  ): Promise<Findings>;
  /** Reads a stored page with today's extractors. Its records take the place of those in `before`, as no change. */
  reread(page: Document, before: PageState | undefined): Promise<Findings>;
  /** The hooks of the user's valves. Each returns what went wrong. */
  start(run: RunName): Promise<string[]>;
  finish(run: RunName): Promise<string[]>;
  close(): Promise<void>;
}

type PipelineJob = Pick<Job, 'extract' | 'filters' | 'valves' | 'render'> &
  Partial<Pick<Job, 'changes' | 'sinks'>> & { scope: LinkOptions };

const NOTHING: Extraction = { records: [], errors: [] };

/** For a job without records. `errorPage` is what could be told without decoding the page. */
async function judgeText(
  page: Document,
  { pageState: before, title }: Findings,
  errorPage: ErrorPage | undefined,
  earlier: (() => Promise<Document>) | undefined,
): Promise<TextJudgement> {
  const { url } = page;
  if (errorPage === 'gone') return { pageState: undefined, changes: before ? [{ url, change: 'removed' }] : [] };
  if (before && earlier) return (await import('./changes/text-changes.ts')).compareText(page, await earlier(), before);
  if (errorPage) return { pageState: before, changes: [] };
  if (page.isHtml && (await saysNotFound(page, title))) return { pageState: before, changes: [], errorPage: 'gone' };
  if (before) return { pageState: before, changes: [], errorPage: before.text ? 'unavailable' : undefined };
  return { pageState: {}, changes: [{ url, change: 'added' }] };
}

function withErrorPage(page: Document, { notes }: Findings, errorPage: ErrorPage | undefined): Partial<Findings> {
  if (!errorPage) return {};
  const note = errorPage === 'gone' ? 'soft-404' : errorPage;
  return {
    ...(errorPage === 'blocked' && { blocked: true }),
    notes: page.head.status === 200 && !notes.includes(note) ? [...notes, note] : notes,
  };
}

export async function createPipeline(job: PipelineJob, options: { modules?: ModuleLoader } = {}): Promise<Pipeline> {
  const modules = options.modules ?? modulesIn('.');
  const filters = compileFilters(job.filters);
  const valves = openUserValves(job.valves, modules);
  const extractors =
    job.extract.length > 0
      ? await (await import('./extractors/index.ts')).openExtractors(job.extract, modules)
      : undefined;
  const needsReview = job.changes ?? job.sinks?.some(({ when }) => when);
  const review = needsReview && (await import('./changes/review.ts')).createReview(job);
  const keys = job.extract.flatMap((config) => ('key' in config ? { config, applies: anyOf(config.match) } : []));

  const linkOptions = { ...job.scope, routes: usesBrowser(job) };

  async function linksOf(page: Document, findings: Findings): Promise<Link[]> {
    if (page.head.status >= 300) return [];
    try {
      const { links, unfollowed, title, notes } = await readLinks(page, linkOptions);
      if (unfollowed.length > 0) findings.unfollowed = unfollowed;
      findings.title = title || undefined;
      findings.notes.push(...notes);
      return links;
    } catch (error) {
      findings.errors.push({ valve: 'links', message: messageOf(error) });
      return [];
    }
  }

  async function read(page: Document, before: PageState | undefined): Promise<Extraction> {
    const errorPage = byHead(page);
    if (errorPage) return { ...NOTHING, errorPage };
    if (extractors) return extractors.extract(page, before?.records ?? []);
    return page.isHtml && looksLikeChallenge(page.body) ? { ...NOTHING, errorPage: 'blocked' } : NOTHING;
  }

  function judgeRecords(
    page: Document,
    before: PageState | undefined,
    passed: ValveResult,
    { errors, canonical, emptyLists }: Extraction,
    compare: typeof compareRecords,
    lost: Map<string, string[]>,
  ): Partial<Findings> {
    if (before?.rewritten && passed.errors.length > 0) return {};
    const { url, fetchedAt: at } = page;
    const verdicts = new Map(passed.records.map((record) => [record, filters.record(url, record.fields)]));
    const dropped: Findings['dropped'] = {};
    for (const name of verdicts.values()) if (name) dropped[name] = (dropped[name] ?? 0) + 1;
    const { records, filtered, changes, vanished } = compare(before, {
      url,
      at,
      canonicalUrl: canonical,
      complete: errors.length === 0,
      emptyLists,
      records: passed.records,
      filterOf: (record: Extracted) => verdicts.get(record),
      lostFields: lost,
      keyOf: (type) => keys.find(({ config, applies }) => givesType(config, type) && applies(url))?.config.key,
    });
    const lostNames = [...lost.values()].flat();
    const pageState: PageState = {
      records,
      ...(filtered.length > 0 && { filtered }),
      ...(passed.rewritten && { rewritten: true }),
    };
    return {
      pageState: records.length + filtered.length > 0 ? pageState : undefined,
      changes,
      dropped,
      droppedRecords: describeDropped(
        passed.records.filter((record) => verdicts.get(record)),
        canonical,
      ),
      ...(vanished && { vanished }),
      ...(lostNames.length > 0 && { lostFields: lostNames }),
    };
  }

  async function passValves(
    page: Document,
    findings: Findings,
    compare: typeof compareRecords,
    earlier?: () => Promise<Document>,
    isEdited = false,
  ): Promise<Partial<Findings>> {
    const before = findings.pageState;
    const filter = filters.page(page.url, page.head, page.size);
    if (filter) return { refused: filter, dropped: { [filter]: 1 } };
    if (page.head.status === 304) return { pageState: before && unchanged(before, page.fetchedAt) };

    findings.links = await linksOf(page, findings);
    const extraction = await read(page, before);
    const { errorPage, records, errors } = extraction;
    if (extraction.lacksText) findings.notes.push('text-unread');
    if (asksToLogIn(page)) findings.notes.push('login');
    Object.assign(findings, withErrorPage(page, findings, errorPage));

    const passed = await valves.pass(page, findings.links, records);
    findings.links = passed.links;
    findings.errors.push(...errors, ...passed.errors);
    findings.notes.push(...passed.notes);
    if (passed.dropped) {
      const { valve, reason } = passed.dropped;
      return { links: [], refused: `${valve}: ${reason}`, dropped: { [valve]: 1 } };
    }

    if (extractors || before?.records || passed.records.length > 0) {
      if (errorPage === 'gone') return { pageState: undefined, changes: removals(before) };
      if (errorPage === 'unavailable' && page.head.status === 200 && before?.records) return { vanished: true };
      if (errorPage) return {};
      const olds = isEdited || findings.errors.length > 0 ? [] : (before?.records ?? []);
      const lost = await lostFieldsOf(page, olds, passed.records, earlier);
      return judgeRecords(page, before, passed, extraction, compare, lost);
    }
    const { errorPage: said, ...judgement } = await judgeText(page, findings, errorPage, earlier);
    return { ...judgement, ...withErrorPage(page, findings, said) };
  }

  function passWith(compare: typeof compareRecords): Pipeline['pass'] {
    return async (page, before, earlier, isEdited) => {
      const findings: Findings = { links: [], pageState: before, changes: [], dropped: {}, errors: [], notes: [] };
      try {
        Object.assign(findings, await passValves(page, findings, compare, earlier, isEdited));
        if (review) Object.assign(findings, await review(page, before, findings, earlier));
      } catch (error) {
        findings.errors.push({ valve: 'changes', message: messageOf(error) });
      }
      return findings;
    };
  }

  return {
    refuses: filters.url,
    screen: (url, head) => filters.page(url, head),
    pass: passWith(compareRecords),
    reread: (page, before) => passWith(rebaseRecords)(page, before, undefined, true),
    start: (run) => valves.hook('start', run),
    finish: (run) => valves.hook('finish', run),
    async close() {
      endIdleThreads();
      await Promise.all([valves.close(), extractors?.close()]);
    },
  };
}

/** The rows that a job's extractors, valves and filters make of a page that has no past. */
export async function extractRecords(
  pipeline: Pipeline,
  page: Document,
): Promise<{ records: Fields[]; errors: ValveError[] }> {
  const { pageState, errors } = await pipeline.pass(page, undefined);
  return { records: (pageState?.records ?? []).map((record) => extractedRow(page.url, record)), errors };
}
