/** The library. Whatever is exported here is promised for good: see docs/library.md. */
export { crawl, type Crawl, type CrawlOptions } from './library/crawl.ts';
export { extract } from './library/extract.ts';
export { compare, deleteJob, deleteRun, history, jobs, open, type OpenOptions, runs } from './library/jobs.ts';
export { importArchives, type ImportOptions } from './library/import.ts';
export { keygen, type SigningKey } from './operations/keygen.ts';
export { testSinks } from './library/sinks.ts';
export {
  map,
  type MapOptions,
  type MappedUrl,
  scrape,
  type ScrapedPage,
  type ScrapeOptions,
} from './operations/scrape/index.ts';
export { type ErrorCode, GossamerError } from './errors.ts';
export { defineExtractor, defineSink, defineValve } from './pipeline/plugins/define.ts';

export type { ChangeRow, LinkRow, RecordRow } from './archive/rows.ts';
export type { Chunk } from './exports/corpus/chunks.ts';
export type { RemovedPage } from './exports/corpus/rows.ts';
export type { MarkdownPage } from './exports/markdown.ts';
export type { Selection } from './exports/selection.ts';
export type { Format } from './exports/formats.ts';
export type { ExportOptions, MarkdownExportOptions } from './operations/export.ts';
export type { AnyExtractor, ExtractOptions } from './operations/extract.ts';
export type { JobStatus } from './operations/jobs.ts';
export type { GetOptions } from './operations/lookup.ts';
export type { Diagnosis } from './operations/status.ts';
export type { RunStatus } from './report/status/run-status.ts';
export type { CrawlEvents, StateEvent, UrlEvent } from './library/events.ts';
export type { JobInput } from './library/job.ts';
export type { ChunkExportOptions, Page, RecordOf, Results } from './library/results.ts';
export type { Batch, Extractor, ModulePage, Notice, Sink, Valve, Verdict } from './pipeline/plugins/define.ts';
export type { ImportSummary } from './operations/import.ts';
export type { Mirror } from './operations/mirror.ts';
export type { GapRow } from './operations/check.ts';
export type { LeftOutPage } from './exports/corpus/left-out.ts';
export type { SearchHit } from './operations/search.ts';
export type { Summary } from './report/status/summary.ts';
export type { SinkTest } from './delivery/test-message.ts';
export type { Alert } from './pipeline/records.ts';
export type { HistoryRow } from './report/inspect/history.ts';
export type { ComparedProduct, PriceComparison, ShopOffer } from './report/products/compare.ts';
export type { ChangeHistoryRow } from './report/products/history.ts';
