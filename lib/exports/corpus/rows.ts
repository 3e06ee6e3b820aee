/** The lines of the `markdown` and `chunks` exports. */
import type { MarkdownPage } from '../markdown.ts';
import type { Chunk } from './chunks.ts';
import type { CorpusEntry } from './pages.ts';

/** Given only with `since`. */
export interface RemovedPage {
  url: string;
  removed: true;
}

export const SMALLEST_CHUNK_SIZE = 100;

type Entries = AsyncIterable<CorpusEntry>;

const isRemoval = (entry: CorpusEntry): boolean =>
  entry.is === 'removed' || (entry.is === 'left-out' && entry.wasIn === true);

export async function* markdownRows(entries: Entries, since?: number): AsyncGenerator<MarkdownPage | RemovedPage> {
  for await (const entry of entries) {
    if (entry.is === 'page') yield entry.page;
    else if (isRemoval(entry) && since !== undefined) yield { url: entry.url, removed: true };
  }
}

export async function* chunkRows(entries: Entries, since?: number, size?: number): AsyncGenerator<Chunk | RemovedPage> {
  const { chunksOf } = await import('./chunks.ts');
  for await (const entry of entries) {
    if (entry.is === 'page')
      yield* chunksOf(entry.page, { size, isPlainText: entry.isPlainText, anchors: entry.anchors });
    else if (isRemoval(entry) && since !== undefined) yield { url: entry.url, removed: true };
  }
}
