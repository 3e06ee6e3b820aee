/** The `markdown` and `chunks` exports, for programs. */
import { GossamerError } from '../errors.ts';
import type { Chunk } from '../exports/corpus/chunks.ts';
import { type CorpusEntry, corpusEntries } from '../exports/corpus/pages.ts';
import { chunkRows, markdownRows, type RemovedPage, SMALLEST_CHUNK_SIZE } from '../exports/corpus/rows.ts';
import type { MarkdownPage } from '../exports/markdown.ts';
import { openReader } from '../reader/run-reader.ts';
import type { Backend } from '../backends/ports.ts';
import { runOf } from '../controller/jobs/jobs.ts';
import type { Run } from '../run/run.ts';
import { readSettings } from '../seeds/settings.ts';
import type { SharedBackend } from './shared-backend.ts';

export interface MarkdownExportOptions {
  /** Only the pages that changed or were removed after this run. */
  since?: number;
  /** False leaves out the addresses of links and images. */
  links?: boolean;
  /** Hears of each page that gives no text, and why. */
  onTextless?(page: { url: string; problem: string }): void;
}

export interface ChunkExportOptions extends MarkdownExportOptions {
  size?: number;
}

export interface Corpus {
  markdown(options?: MarkdownExportOptions): AsyncGenerator<MarkdownPage | RemovedPage, void, undefined>;
  chunks(options?: ChunkExportOptions): AsyncGenerator<Chunk | RemovedPage, void, undefined>;
}

/** An iteration waits for `done`, since what a run changed is known only at its end. */
export function corpusOf(shared: SharedBackend, run: Run, done?: Promise<unknown>): Corpus {
  async function* entriesOf(backend: Backend, options: MarkdownExportOptions): AsyncGenerator<CorpusEntry> {
    await done;
    if (options.since !== undefined) await runOf(backend, run.name, options.since);
    const [{ job }, reader] = await Promise.all([readSettings(backend, run.job), openReader(backend, run)]);
    for await (const entry of corpusEntries(reader, job, options)) {
      if (entry.is === 'textless') options.onTextless?.({ url: entry.url, problem: entry.problem });
      yield entry;
    }
  }

  return {
    markdown: (options = {}) => shared.stream((backend) => markdownRows(entriesOf(backend, options), options.since)),
    chunks({ size, ...options } = {}) {
      if (size !== undefined && !(size >= SMALLEST_CHUNK_SIZE)) {
        throw new GossamerError('USAGE', `The size of a chunk must be at least ${SMALLEST_CHUNK_SIZE}.`);
      }
      return shared.stream((backend) => chunkRows(entriesOf(backend, options), options.since, size));
    },
  };
}
