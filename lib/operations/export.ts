/** Every export of a run. */
import type { Commit } from '../archive/commits.ts';
import { changeRows, linkRows, pageRow, recordRows } from '../archive/rows.ts';
import type { Backend } from '../backends/ports.ts';
import { runOf } from '../controller/jobs/jobs.ts';
import { csvTable } from '../csv.ts';
import { GossamerError } from '../errors.ts';
import type { LeftOutPage } from '../exports/corpus/left-out.ts';
import type { CorpusEntry } from '../exports/corpus/pages.ts';
import { chunkRows, markdownRows, SMALLEST_CHUNK_SIZE } from '../exports/corpus/rows.ts';
import { type Format, formatOf } from '../exports/formats.ts';
import { markdownDocument } from '../exports/markdown.ts';
import type { Output } from '../exports/output.ts';
import { checkSelection, selected, type Selection } from '../exports/selection.ts';
import { type About, cdxjOf, waczOf, warcOf } from '../exports/web-archive.ts';
import type { Job } from '../job/schema.ts';
import type { Fields } from '../pipeline/records.ts';
import { openReader, rowsOf, type RunReader } from '../reader/run-reader.ts';
import { changeHistory } from '../report/products/history.ts';
import type { Run } from '../run/run.ts';
import { readSettings } from '../seeds/settings.ts';
import { printable } from '../wording.ts';

export interface MarkdownExportOptions {
  /** Only the pages that changed or were removed after this run. */
  since?: number;
  /** False leaves out the addresses of links and images. */
  links?: boolean;
  /** True keeps the copies and tool views. */
  all?: boolean;
  /** Hears of each copy and tool view that is left out. */
  onLeftOut?(page: LeftOutPage): void;
  /** Hears of each page that gives no text, and why. */
  onTextless?(page: { url: string; problem: string }): void;
}

export interface ExportOptions extends MarkdownExportOptions, Selection {
  /** The size of a chunk, in characters. */
  chunkSize?: number;
  /** What a replay tool shows of a WACZ. */
  title?: string;
  description?: string;
  /** The file's name. `history` is CSV if it ends in `.csv`, `markdown` is zipped if in `.zip`, and a CDXJ index names the WARC file after it. */
  filename?: string;
  /** Markdown as a line of JSON a page, in place of documents with front matter. */
  json?: boolean;
  /** Hears of each page whose text is incomplete, and why. */
  onIncomplete?(page: { url: string; problem: string }): void;
  /** Hears how many URLs have been turned into Markdown. */
  onProgress?(done: number, total: number): void;
}

/** What an export is made from. */
export interface ExportSource {
  backend: Backend;
  run: Run;
  job: Job;
  reader: RunReader;
  options: ExportOptions;
}

const PAGE_COLUMNS = {
  first: 'url status type bytes digest fetchedAt via hops revisit location title notes'.split(' '),
  isFixed: true,
};
const RECORD_COLUMNS = { first: ['url', 'type'], last: ['canonicalUrl', 'key', 'firstSeen', 'lastSeen', 'sources'] };
const HISTORY_COLUMNS = { first: 'date run shop name variant sku gtin price currency availability change'.split(' ') };

export function checkChunkSize(size: number | undefined, name = 'The size of a chunk'): void {
  if (size !== undefined && !(size >= SMALLEST_CHUNK_SIZE))
    throw new GossamerError('USAGE', `${name} must be at least ${SMALLEST_CHUNK_SIZE}.`);
}

export async function openExport(backend: Backend, run: Run, options: ExportOptions = {}): Promise<ExportSource> {
  const { since, chunkSize } = options;
  checkChunkSize(chunkSize);
  if (since !== undefined && (await runOf(backend, run.name, since)).run > run.run)
    throw new GossamerError('USAGE', `Run ${since} is later than the run that is exported, ${run.run}.`);
  const [{ job }, reader] = await Promise.all([readSettings(backend, run.job), openReader(backend, run)]);
  return { backend, run, job, reader, options };
}

/** A valve can make records too, and an older run may have had extractors that the job no longer has. */
export const hasRecords = ({ job, reader }: ExportSource): boolean =>
  job.extract.length > 0 || reader.commits.some(({ records }) => records > 0);

/** Why an export would hold nothing, where the run's counts can tell. */
export function whyEmpty(source: ExportSource, format: Format): string | undefined {
  const { run, reader } = source;
  const has = (count: (commit: Commit) => number): boolean => reader.commits.some((commit) => count(commit) > 0);
  const isOfRecords = format === 'records' || ((format === 'csv' || format === 'parquet') && hasRecords(source));
  if ((isOfRecords || format === 'history') && !hasRecords(source)) return 'The job extracts no records.';
  if (isOfRecords) return has(({ records }) => records) ? undefined : `Run ${run.run} has found no records.`;
  if (format === 'changes') return has(({ changes }) => changes) ? undefined : `Run ${run.run} has found no changes.`;
  if (format === 'history') return undefined;
  const listsFailures = ['pages', 'csv', 'parquet', 'warc', 'cdxj'].includes(format);
  const hasPages = has(({ counts }) => counts.succeeded + (listsFailures ? counts.failed + counts.disregarded : 0));
  // A later run exports the pages that it has taken over, too.
  return hasPages || run.run > 1 ? undefined : `Run ${run.run} has fetched no pages.`;
}

/** The pages as Markdown, with those that are removed or left out and those that give no text. */
export async function* corpusOf({ backend, reader, job, options }: ExportSource): AsyncGenerator<CorpusEntry> {
  const total = reader.commits.reduce(
    (sum, { counts }) => sum + counts.succeeded + counts.failed + counts.disregarded,
    0,
  );
  const onProgress = (done: number): void => options.onProgress?.(done, Math.max(done, total));
  const wanted = { since: options.since, links: options.links, onProgress };
  const entries = options.all
    ? (await import('../exports/corpus/pages.ts')).corpusEntries(reader, job, wanted)
    : (await import('../query/corpus/distinct.ts')).distinctEntries(backend, reader, job, wanted);
  for await (const entry of entries) {
    const { url } = entry;
    if (entry.is === 'textless') options.onTextless?.({ url, problem: entry.problem });
    else if (entry.is === 'left-out')
      options.onLeftOut?.({ url, reason: entry.reason, ...(entry.original && { original: entry.original }) });
    else if (entry.is === 'page' && entry.page.problem) options.onIncomplete?.({ url, problem: entry.page.problem });
    yield entry;
  }
}

/** The exports that are lists of rows. */
export const ROWS = {
  pages: ({ reader }) => rowsOf(reader, pageRow),
  records: ({ reader, options }) =>
    rowsOf(reader, (outcome) => recordRows(outcome).flatMap((row) => selected(row, options))),
  changes: ({ reader, options: { type } }) =>
    rowsOf(reader, (outcome) =>
      changeRows(outcome).filter(({ record }) => type === undefined || record?.type === type),
    ),
  links: ({ reader }) => rowsOf(reader, linkRows),
  async *history({ backend, run }) {
    yield* (await changeHistory(backend, run))();
  },
  markdown: (source) => markdownRows(corpusOf(source), source.options.since),
  chunks: (source) => chunkRows(corpusOf(source), source.options.since, source.options.chunkSize),
} satisfies Partial<Record<Format, (source: ExportSource) => AsyncIterable<object>>>;

async function* lines<T>(items: AsyncIterable<T>, textOf: (item: T) => string): AsyncGenerator<string> {
  for await (const item of items) yield `${textOf(item)}\n`;
}

function aboutOf({ run, job, options: { filename, title, description } }: ExportSource): About {
  const stem = filename?.replace(/(\.warc)?(\.gz)?\.cdxj?$/i, '') ?? run.name;
  const { contact } = job;
  return { job: run.name, run: run.run, contact, date: run.startedAt, filename: `${stem}.warc.gz`, title, description };
}

/** Refuses a selection that does not suit the format or the run. */
async function checkSelectionFor(source: ExportSource, format: Format): Promise<void> {
  const { type, columns } = source.options;
  if (type === undefined && !columns) return;
  const refuse = (message: string): never => {
    throw new GossamerError('USAGE', message);
  };
  if (!['records', 'csv', 'parquet', ...(columns ? [] : ['changes'])].includes(format))
    refuse(`A ${format} export has no ${columns ? 'columns' : 'type'} to pick. Export records, csv or parquet.`);
  if (columns?.length === 0) refuse('Name at least one column.');
  if (!hasRecords(source)) refuse(`${source.run.name} extracts no records, so there is no type or column to pick.`);
  await checkSelection(rowsOf(source.reader, recordRows), source.job.extract, source.options);
}

/** The records, or the pages of a job that extracts none. */
function tableOf(source: ExportSource): [rows: () => AsyncIterable<Fields>, columns: Parameters<typeof csvTable>[1]] {
  const { columns } = source.options;
  if (!hasRecords(source)) return [() => ROWS.pages(source) as AsyncIterable<never>, PAGE_COLUMNS];
  return [() => ROWS.records(source), columns ? { first: [...columns], isFixed: true } : RECORD_COLUMNS];
}

/** An export as the content of its file. */
export async function exportContent(source: ExportSource, format: Format): Promise<Output> {
  const { backend, run, reader, options } = source;
  await checkSelectionFor(source, format);
  switch (format) {
    case 'csv':
      return csvTable(...tableOf(source));
    case 'parquet':
      return (await import('../exports/parquet.ts')).parquetTable(...tableOf(source));
    case 'warc':
      return warcOf(reader, aboutOf(source));
    case 'cdxj':
      return lines(cdxjOf(reader, aboutOf(source)), String);
    case 'wacz':
      return waczOf(reader, aboutOf(source));
    default:
      if (format === 'history' && formatOf(options.filename) === 'csv')
        return csvTable(await changeHistory(backend, run), HISTORY_COLUMNS);
      if (format === 'markdown' && /\.zip$/i.test(options.filename ?? ''))
        return (await import('../exports/markdown-zip.ts')).markdownZip(corpusOf(source));
      if (format === 'markdown' && !options.json)
        return lines(ROWS.markdown(source), (row) => markdownDocument({ markdown: '', ...row }));
      return lines<object>(ROWS[format](source), (row) => printable(JSON.stringify(row)));
  }
}
