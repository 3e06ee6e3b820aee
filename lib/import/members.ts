/** The content of a file that may be gzipped, with the places at which it can be taken up again. */
import { setImmediate } from 'node:timers/promises';
import { constants, crc32, createInflateRaw, inflateRawSync } from 'node:zlib';
import { codeOf } from '../errors.ts';
import { chunksOf } from '../fetch/body/body.ts';
import type { Source } from './files.ts';

/** Some content, or the offset in the file at which the next content begins. */
export type Piece = Buffer | number;

export class BrokenMember extends Error {}

const MAGIC = Buffer.from([0x1f, 0x8b, 8]);
const LONGEST_HEADER = 2048;
const [FIRST_READ, LONGEST_READ] = [16 * 1024, 256 * 1024];

function headerLength(header: Buffer): number {
  if (header.length < 10 || !header.subarray(0, 3).equals(MAGIC)) throw new BrokenMember('it is not gzip');
  const flags = header[3]!;
  let length = flags & 4 && header.length >= 12 ? 12 + header.readUInt16LE(10) : 10;
  for (const text of [8, 16]) if (flags & text) length = header.indexOf(0, length) + 1 || header.length;
  return length + (flags & 2);
}

/** Returns where the member ends. It throws once the content proves not to be what was written. */
async function* inflated(source: Source, offset: number): AsyncGenerator<Buffer, number> {
  const start = offset + headerLength(source.bytes(offset, offset + LONGEST_HEADER));
  const inflate = createInflateRaw({ chunkSize: 64 * 1024 });
  let fed = 0;
  // Input that is left over shows that the member has ended. Most are small, so little is read at first.
  function feed(): void {
    if (inflate.destroyed || inflate.bytesWritten < fed) return;
    const input = source.bytes(start + fed, start + fed + Math.min(FIRST_READ + fed, LONGEST_READ));
    fed += input.length;
    if (input.length === 0) inflate.end();
    else inflate.write(input, feed);
  }
  feed();
  let checksum = 0;
  try {
    for await (const chunk of inflate as AsyncIterable<Buffer>) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
  } catch (error) {
    if (!codeOf(error).startsWith('Z_')) throw error;
    throw new BrokenMember(codeOf(error) === 'Z_BUF_ERROR' ? 'it is cut short' : 'its compression is damaged');
  }
  const end = start + inflate.bytesWritten;
  const trailer = source.bytes(end, end + 8);
  if (trailer.length < 8) throw new BrokenMember('it is cut short');
  if (trailer.readUInt32LE() !== checksum) throw new BrokenMember('its checksum is wrong');
  return end + 8;
}

export async function* gzipPieces(source: Source, from: number): AsyncGenerator<Piece> {
  let offset = from;
  for (yield offset; offset < source.size; yield offset) offset = yield* inflated(source, offset);
}

export async function* plainPieces(source: Source, from: number): AsyncGenerator<Piece> {
  yield from;
  for (const chunk of chunksOf(source, from)) yield await setImmediate(chunk);
}

/** How the content of the member at an offset begins, if there is one. */
export function beginningOf(source: Source, offset: number): string {
  try {
    const bytes = source.bytes(offset, offset + LONGEST_HEADER);
    return inflateRawSync(bytes.subarray(headerLength(bytes)), { finishFlush: constants.Z_SYNC_FLUSH }).toString(
      'latin1',
      0,
      64,
    );
  } catch {
    return '';
  }
}

/** The first offset from `from` on at which a record may begin, or the file's size. */
export async function nextRecord(source: Source, from: number, isGzipped: boolean): Promise<number> {
  const mark = isGzipped ? MAGIC : Buffer.from('WARC/');
  const isRecord = (offset: number): boolean =>
    /^WARC\/\d\.\d+\r?\n/.test(
      isGzipped ? beginningOf(source, offset) : source.bytes(offset, offset + 16).toString('latin1'),
    );
  for (let start = from; start < source.size; start += LONGEST_READ) {
    const window = await setImmediate(source.bytes(start, start + LONGEST_READ + mark.length - 1));
    for (let at = window.indexOf(mark); at >= 0; at = window.indexOf(mark, at + 1))
      if (isRecord(start + at)) return start + at;
  }
  return source.size;
}
