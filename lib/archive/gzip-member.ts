/** Each WARC record is a gzip member of its own, so that it can be read from its offset alone. */
import { pipeline } from 'node:stream/promises';
import { crc32, createGunzip, createGzip, type Gunzip, gunzipSync } from 'node:zlib';
import { codeOf } from '../errors.ts';
import { type Body, chunksOf } from '../fetch/body/body.ts';
import { TemporaryFile } from '../fetch/body/temporary-file.ts';

const GZIP_HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff]);
const LARGEST_STORED_BLOCK = 0xffff;
const CHUNK_BYTES = 256 * 1024;

/** Frames the content as gzip without compressing it, which spares zlib's set-up as well as its search. */
export function storedMember(content: Buffer): Buffer {
  const blocks = Math.max(1, Math.ceil(content.length / LARGEST_STORED_BLOCK));
  const member = Buffer.allocUnsafe(GZIP_HEADER.length + blocks * 5 + content.length + 8);
  let at = GZIP_HEADER.copy(member);
  for (let index = 0; index < blocks; index++) {
    const block = content.subarray(index * LARGEST_STORED_BLOCK, (index + 1) * LARGEST_STORED_BLOCK);
    at = member.writeUInt8(index === blocks - 1 ? 1 : 0, at);
    at = member.writeUInt16LE(block.length, at);
    at = member.writeUInt16LE(block.length ^ 0xffff, at);
    at += block.copy(member, at);
  }
  at = member.writeUInt32LE(crc32(content), at);
  member.writeUInt32LE(content.length % 2 ** 32, at);
  return member;
}

/** Writes one gzip member to a file, which the caller must close. Level 0 only frames the bytes. */
export async function memberFile(parts: (Buffer | Body)[], level: 0 | 1): Promise<TemporaryFile> {
  const file = new TemporaryFile();
  function* content(): Generator<Buffer> {
    for (const part of parts) yield* Buffer.isBuffer(part) ? [part] : chunksOf(part);
  }
  try {
    await pipeline(content, createGzip({ level, chunkSize: CHUNK_BYTES }), async (member: AsyncIterable<Buffer>) => {
      for await (const chunk of member) file.append(chunk);
    });
  } catch (error) {
    file.close();
    throw error;
  }
  return file;
}

/** zlib passes over whatever follows a member and is not one, so the bytes that it has taken are counted. */
export function gunzipWhole(members: Buffer): Buffer | undefined {
  try {
    const { buffer, engine } = gunzipSync(members, { info: true }) as unknown as { buffer: Buffer; engine: Gunzip };
    return engine.bytesWritten === members.length ? buffer : undefined;
  } catch (error) {
    if (codeOf(error).startsWith('Z_')) return undefined;
    throw error;
  }
}

/** Whether so many bytes are all whole gzip members. Nothing of their content is held. */
export async function areWholeMembers(members: Buffer | AsyncIterable<Buffer>, length: number): Promise<boolean> {
  if (Buffer.isBuffer(members) && length <= LARGEST_STORED_BLOCK) return gunzipWhole(members) !== undefined;
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES });
  // Its faults reach the loop below, through the stream.
  pipeline(Buffer.isBuffer(members) ? [members] : members, gunzip).catch(() => {});
  try {
    for await (const _ of gunzip);
  } catch (error) {
    if (!codeOf(error).startsWith('Z_')) throw error;
    return false;
  }
  return gunzip.bytesWritten === length;
}
