/** A Markdown file for each page, in one zip file. */
import { makeZip } from 'client-zip';
import type { CorpusEntry } from './corpus/pages.ts';
import { markdownDocument, markdownPath } from './markdown.ts';

/** It gives no bytes at all if no page has text. */
export async function* markdownZip(entries: AsyncIterable<CorpusEntry>): AsyncGenerator<Uint8Array> {
  let count = 0;
  async function* files() {
    for await (const entry of entries) {
      if (entry.is !== 'page') continue;
      count++;
      const { url, page } = entry;
      yield { name: markdownPath(url), lastModified: new Date(page.fetchedAt), input: markdownDocument(page) };
    }
  }
  for await (const chunk of makeZip(files())) if (count > 0) yield chunk;
}
