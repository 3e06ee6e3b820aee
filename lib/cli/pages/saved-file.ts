import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { GossamerError, messageOf } from '../../errors.ts';
import { bodyFrom } from '../../fetch/body/body.ts';
import { isGzip } from '../../fetch/coding/decode.ts';
import { formatSize } from '../../job/units.ts';

const LARGEST_FILE = 50_000_000;

/** A file's content, unpacked if it is gzipped. `-` is stdin. */
export async function readSavedFile(path: string): Promise<Buffer> {
  const tooLarge = new GossamerError(
    'BAD_FILE',
    `${path} holds over ${formatSize(LARGEST_FILE)}. Give a smaller file.`,
  );
  try {
    const bytes = await buffer(createReadStream(path, { end: LARGEST_FILE, ...(path === '-' && { fd: 0 }) }));
    if (bytes.length <= LARGEST_FILE)
      return isGzip(bodyFrom(bytes)) ? gunzipSync(bytes, { maxOutputLength: LARGEST_FILE }) : bytes;
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge;
    const message = `Cannot read ${path} (${messageOf(cause)}). Check the path, and that the file is whole.`;
    throw new GossamerError('BAD_FILE', message, { cause });
  }
  throw tooLarge;
}
