import { readDocument } from '../archive/bodies.ts';
import { type Capture, type Outcome, readableOf } from '../archive/outcome.ts';
import {
  type ChangeRow,
  changeRows,
  type LinkRow,
  type PageRow,
  pageRow,
  type RecordRow,
  recordRows,
} from '../archive/rows.ts';
import type { Backend } from '../backends/ports.ts';
import { collect } from '../collections.ts';
import { GossamerError } from '../errors.ts';
import type { Chunk } from '../exports/corpus/chunks.ts';
import type { RemovedPage } from '../exports/corpus/rows.ts';
import { type Format, formatNamed } from '../exports/formats.ts';
import type { MarkdownPage } from '../exports/markdown.ts';
import { inChunks } from '../exports/output.ts';
import { selected, type Selection } from '../exports/selection.ts';
import type { GapRow } from '../operations/check.ts';
import { changeWorkers, pauseRun, resumeRun, stopRun } from '../operations/control.ts';
import {
  checkChunkSize,
  exportContent,
  type ExportOptions,
  type ExportSource,
  type MarkdownExportOptions,
  openExport,
  ROWS,
} from '../operations/export.ts';
import { findPage, type GetOptions } from '../operations/lookup.ts';
import type { FolderUpdate } from '../operations/markdown-folder.ts';
import type { Mirror } from '../operations/mirror.ts';
import type { Diagnosis } from '../operations/status.ts';
import type { Fields } from '../pipeline/records.ts';
import type { ChangeHistoryRow } from '../report/products/history.ts';
import { type Summary, summaryOf } from '../report/status/summary.ts';
import { recoverIfUnlocked } from '../run/job-lock.ts';
import { readRun, type Run } from '../run/run.ts';
import type { SearchHit } from '../operations/search.ts';
import { liveRowsOf } from './outcomes.ts';
import type { SharedBackend } from './shared-backend.ts';

/** A line of the `pages` export. Its body is read from the archive when it is asked for. */
export interface Page extends PageRow {
  /** Byte for byte, with its content coding undone. For a rendered page it is the rendered HTML. */
  body(): Promise<Buffer>;
  /** The body, decoded as a browser would. */
  text(): Promise<string>;
}

export interface ChunkExportOptions extends MarkdownExportOptions {
  size?: number;
}

/** A record with these fields, and those that every record has. */
export type RecordOf<Own> = Own &
  Record<'key' | 'url' | 'type' | 'firstSeen' | 'lastSeen', string> & { canonicalUrl?: string };

type Rows<Row> = AsyncGenerator<Row, void, undefined>;

/** A run, to read and to control. Every iteration begins at the run's start. */
export interface Results {
  readonly job: string;
  readonly run: number;
  status(): Promise<Summary>;
  /** The status, with what the run has cost and why it is slow. */
  diagnose(): Promise<Diagnosis>;
  /** What the archive lacks so far: the lines of `gossamer check --json`. */
  check(): Promise<GapRow[]>;
  /** The best pages first: the lines of `gossamer search --json`. */
  search(query: string, options?: { limit?: number }): Promise<SearchHit[]>;
  /** One stored page. It is that of an earlier run if this one did not get it. */
  get(url: string, options?: GetOptions): Promise<Page>;
  pages(): Rows<Page>;
  /** `Own` is your word for what the extractors give. It is not checked. */
  records<Own extends object = RecordRow>(selection?: { type?: string; columns?: undefined }): Rows<RecordOf<Own>>;
  records<Own extends object = Fields>(selection: Selection): Rows<Own>;
  changes(): Rows<ChangeRow>;
  /** This and the iterations below wait for a crawl to end. */
  links(): Rows<LinkRow>;
  /** The lines of the `history` export, up to this run. */
  history(): Rows<ChangeHistoryRow>;
  markdown(options?: MarkdownExportOptions): Rows<MarkdownPage | RemovedPage>;
  /** Keeps a folder in step, as `gossamer export --format markdown --out FOLDER` does. */
  markdownFolder(folder: string, options?: MarkdownExportOptions): Promise<FolderUpdate>;
  chunks(options?: ChunkExportOptions): Rows<Chunk | RemovedPage>;
  /** The bytes that `gossamer export` writes. */
  export(format: Format, options?: ExportOptions): Rows<Uint8Array>;
  /** Writes the folder that `gossamer export --format mirror` does. */
  mirror(folder: string, options?: { title?: string }): Promise<Mirror>;
  /** Returns once no request is in flight. */
  pause(): Promise<void>;
  resume(): Promise<void>;
  /** Ends the run, keeping what it has, and returns once it has finished. */
  stop(): Promise<void>;
  /** Sets how many hosts are fetched at once, if given a number, and returns how many that is. */
  workers(count?: number): Promise<number>;
}

async function* bytesOf(source: ExportSource, format: Format): Rows<Uint8Array> {
  for await (const chunk of inChunks(await exportContent(source, format)))
    yield typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
}

/** Iterations follow the run until `over` aborts. They then throw whatever `done` rejects with. */
export function resultsOf(shared: SharedBackend, ref: Run, over: AbortSignal, done?: Promise<unknown>): Results {
  const reopen = async (backend: Backend): Promise<Run> => recoverIfUnlocked(backend, await readRun(backend, ref));
  const withRun = <T>(operation: (backend: Backend, run: Run) => Promise<T>): Promise<T> =>
    shared.use(async (backend) => operation(backend, await reopen(backend)));

  async function* exported<Row>(
    rows: (source: ExportSource) => AsyncIterable<Row>,
    options?: ExportOptions,
  ): Rows<Row> {
    await done;
    yield* shared.stream(async (backend) => rows(await openExport(backend, await reopen(backend), options)));
  }

  async function withExport<T>(write: (source: ExportSource) => Promise<T>, options?: ExportOptions): Promise<T> {
    const [written] = await collect(
      exported(async function* (source) {
        yield await write(source);
      }, options),
    );
    return written!;
  }

  async function* live<Row>(rows: (outcome: Outcome) => Row[], isOfRecords = false): Rows<Row> {
    yield* shared.stream((backend) => liveRowsOf(backend, ref, over, rows, isOfRecords));
    await done;
  }

  function pageWith(outcome: Outcome, capture: Capture): Page {
    const read = () => shared.use(({ blobs }) => readDocument(blobs, ref.job, capture));
    const body = async (): Promise<Buffer> => (await read()).content.bytes();
    const text = (): Promise<string> => read().then(({ text }) => text);
    // Not enumerable, so that a page is printed, copied and compared as its row.
    return Object.defineProperties(pageRow(outcome), { body: { value: body }, text: { value: text } }) as Page;
  }

  return {
    job: ref.name,
    run: ref.run,
    status: () => withRun(summaryOf),
    diagnose: async () => withRun((await import('../operations/status.ts')).diagnoseRun),
    check: async () => withRun((await import('../operations/check.ts')).checkRun),
    async search(query, { limit } = {}) {
      const { searchRun } = await import('../operations/search.ts');
      return (await withRun((backend, run) => searchRun(backend, run, query, { limit }))).hits;
    },
    async get(url, options) {
      const { outcome, answer, capture } = await withRun((backend, run) => findPage(backend, run, url, options));
      return pageWith({ ...outcome, answer }, capture);
    },
    pages: () => live((outcome) => (outcome.answer ? [pageWith(outcome, readableOf(outcome.answer))] : [])),
    records: (selection: Selection = {}) =>
      live((outcome) => recordRows(outcome).flatMap((row) => selected(row, selection)), true) as never,
    changes: () => live(changeRows, true),
    links: () => exported(ROWS.links),
    history: () => exported(ROWS.history),
    markdown: (options) => exported(ROWS.markdown, options),
    chunks({ size, ...options } = {}) {
      checkChunkSize(size);
      return exported(ROWS.chunks, { ...options, chunkSize: size });
    },
    export: (format, options) => exported((source) => bytesOf(source, formatNamed(format)), options),
    async markdownFolder(folder, options) {
      const { updateMarkdownFolder } = await import('../operations/markdown-folder.ts');
      return withExport((source) => updateMarkdownFolder(source, folder), options);
    },
    async mirror(folder, options) {
      const { writeMirror } = await import('../operations/mirror.ts');
      return withExport((source) => writeMirror(source, folder), options);
    },
    pause: async () => void (await withRun((backend, run) => pauseRun(backend, run, { wait: true }))),
    stop: async () => void (await withRun((backend, run) => stopRun(backend, run, { wait: true }))),
    async resume() {
      if (!(await withRun(resumeRun)))
        throw new GossamerError('WRONG_STATE', `No process is running ${ref.name}. Call crawl() to take it up.`);
    },
    workers: (count) =>
      withRun(
        async (backend, run) => (count === undefined ? run : await changeWorkers(backend, run, `${count}`)).workers,
      ),
  };
}
