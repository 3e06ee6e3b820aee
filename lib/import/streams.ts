/** A video's segments and keys come under any type and name, so only its manifest tells that they are no pages. */
import { Document } from '../document/document.ts';
import { withSpool } from '../fetch/body/spool.ts';
import { readStream } from '../pipeline/streams/index.ts';
import { streamFormatOf } from '../pipeline/streams/stream.ts';
import type { ForeignRecord } from './records.ts';
import { headIn, messageIn, requestOf, responseOf } from './responses.ts';

export const LARGEST_MANIFEST = 10_000_000;

export const isNamedManifest = (url: string): boolean => /^[^?]*\.(?:m3u8|mpd)(?:\?|$)/i.test(url);

/** The URLs that a record names if it holds a manifest, with its own. */
export async function streamFilesIn(record: ForeignRecord, url: string): Promise<string[]> {
  const head = headIn(record)?.head;
  if (head?.status !== 200 || !(isNamedManifest(url) || /mpegurl|dash/.test(head.type))) return [];
  return withSpool(
    async (spool) => {
      const response = await responseOf(
        url,
        record.fields,
        messageIn(record, spool)!,
        requestOf(url, undefined),
        spool,
      );
      const fetchedAt = Date.parse(record.fields['warc-date'] ?? '') || 0;
      const manifest = new Document({ url, head: response, body: response.body, fetchedAt, run: 0 });
      if (manifest.size > LARGEST_MANIFEST || !streamFormatOf(manifest)) return [];
      const { files, others } = await readStream(manifest);
      return [url, ...files, ...others];
    },
    { budget: null },
  );
}
