/** What a video's manifest needs in order to play from the archive. */
import type { Document } from '../../document/document.ts';
import { parseWebUrl } from '../../scope/url.ts';
import { runTask } from '../../threads/index.ts';
import { task } from '../../threads/task.ts';
import { type Stream, streamFormatOf } from './stream.ts';

export const streamTask = task('stream', async (page) => {
  const { url, type, fetchedAt: now } = page;
  const read =
    streamFormatOf(page) === 'hls' ? (await import('./hls.ts')).readHls : (await import('./dash.ts')).readDash;
  return () => read(page.body.toString().trimStart(), url, { type, now });
});

/** Its addresses are absolute. A manifest that cannot be read is still a sound capture, so that is a note and no error. */
export async function readStream(manifest: Document): Promise<Stream> {
  const resolved = (references: string[]): string[] =>
    references.flatMap((one) => parseWebUrl(one, manifest.url)?.href ?? []);
  try {
    const { files, others, notes } = await runTask(streamTask, manifest, undefined);
    return { files: resolved(files), others: resolved(others), notes: ['stream', ...notes] };
  } catch {
    return { files: [], others: [], notes: ['bad-manifest'] };
  }
}
