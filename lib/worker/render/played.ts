/** A player fetches only what it is about to play, so the rest of its video is taken from the manifests that it asked for. */
import type { Document } from '../../document/document.ts';
import type { StreamNote } from '../../notes.ts';
import { readStream } from '../../pipeline/streams/index.ts';

export async function playedStreams(manifests: Document[]): Promise<{ files: string[]; notes: StreamNote[] }> {
  const streams = await Promise.all(manifests.map(readStream));
  const needed = new Set(streams.flatMap(({ files }) => files));
  const others = new Set(streams.flatMap((stream) => stream.others).filter((url) => !needed.has(url)));
  const taken = streams.filter((_, at) => !others.has(manifests[at]!.url));
  return {
    files: [...new Set(taken.flatMap(({ files }) => files))],
    notes: [...new Set(taken.flatMap(({ notes }) => notes))].filter((note) => note !== 'stream'),
  };
}
