/** Reads text as people save it: gzipped or not, in UTF-8, UTF-16 or windows-1252, with any line ends. */
import { isUtf8 } from 'node:buffer';
import { pipeline } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { createGunzip, type ZlibOptions } from 'node:zlib';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { isBinaryFileSync } from 'isbinaryfile';
import { codeOf, GossamerError, messageOf } from './errors.ts';

/** A longer line is cut to one character more than this, so that a reader can tell. */
export const LONGEST_LINE = 65_536;

/** A file has one encoding, which is told from so much of it. */
const START_BYTES = 16_000_000;
const PIECE_BYTES = 65_536;
const NOT_TEXT =
  'This is a binary file, such as an Excel workbook or a PDF, or else UTF-32, or UTF-16 without a byte order mark. Save it as UTF-8 text or CSV.';

/** Thrown after all that could be unpacked has been handed over. */
export class DamagedGzip extends GossamerError {
  constructor(cause: unknown) {
    super('BAD_FILE', `The gzip file is cut short or damaged (${messageOf(cause)}). Copy it again.`, { cause });
  }
}

/** `start` must not end within a character. */
const decoderFor = (start: Buffer): InstanceType<typeof TextDecoder> =>
  new TextDecoder(getBOMEncoding(start) ?? (isUtf8(start) ? 'utf-8' : 'windows-1252'));

function checked(text: string): string {
  if (isBinaryFileSync(Buffer.from(stripVTControlCharacters(text.slice(0, 1000)))))
    throw new GossamerError('BAD_FILE', NOT_TEXT);
  return text;
}

const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, '\n');

/** The text of a small file, with `\n` for every line end. */
export const decodeFile = (bytes: Buffer): string => withLineFeeds(checked(decoderFor(bytes).decode(bytes)));

/** The text of a stream, with `\n` for every line end, in pieces that end anywhere. */
export async function* readText(source: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const { start, all } = await peek(unpacked(source), START_BYTES);
  const decoder = decoderFor(start.length < START_BYTES ? start : start.subarray(0, start.lastIndexOf('\n') + 1));
  let last: string | undefined;
  for await (const chunk of all) {
    const piece = decoder.decode(chunk, { stream: true });
    yield withLineFeeds(
      last === undefined ? checked(piece) : piece.slice(Number(last.endsWith('\r') && piece[0] === '\n')),
    );
    last = piece;
  }
}

/** Every line of a file, blank ones included. They come in batches: a promise a line would cost more than the work. */
export async function* lineBatches(source: AsyncIterable<Buffer>): AsyncGenerator<string[]> {
  const plain = (line: string): string => (line.length > LONGEST_LINE ? line : stripVTControlCharacters(line));
  let open = '';
  for await (const piece of readText(source)) {
    const lines = (open + piece).split('\n').map((line) => line.slice(0, LONGEST_LINE + 1));
    open = lines.pop()!;
    yield lines.map(plain);
  }
  if (open !== '') yield [plain(open)];
}

/** A line made short and harmless enough to show in a message, without any password in it. */
export function excerpt(line: string): string {
  const shown = line
    .trim()
    .slice(0, 2000)
    .replace(/(\/\/)[^/\s]*@|[^\s:/@,;]+:(?!\/\/)\S*@/g, '$1***@')
    .replace(/[\p{Cc}\p{Cf}]/gu, ' ');
  return shown.length > 120 ? `${shown.slice(0, 119)}…` : shown;
}

/** The first `size` bytes or more, and the whole stream again. A fault within those is thrown after them. */
async function peek(
  source: AsyncIterable<Buffer>,
  size: number,
): Promise<{ start: Buffer; all: AsyncIterable<Buffer> }> {
  const chunks = source[Symbol.asyncIterator]();
  const held: Buffer[] = [];
  let next = chunks.next();
  for (let chunk; size > 0 && (chunk = (await next.catch(() => undefined))?.value as Buffer | undefined);) {
    size -= chunk.length;
    held.push(chunk);
    (next = chunks.next()).catch(() => {});
  }
  const start = Buffer.concat(held.splice(0));
  async function* all(): AsyncGenerator<Buffer> {
    try {
      for (let at = 0; at < start.length; at += PIECE_BYTES) yield start.subarray(at, at + PIECE_BYTES);
      for (let step = await next; !step.done; step = await chunks.next()) yield step.value;
    } finally {
      await chunks.return?.();
    }
  }
  return { start, all: all() };
}

async function* unpacked(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const { start, all } = await peek(source, 2);
  if (start[0] !== 0x1f || start[1] !== 0x8b) return yield* all;
  try {
    // A stream that fails drops what it has buffered, so this one buffers nothing.
    yield* pipeline(all, createGunzip({ highWaterMark: 1 } as ZlibOptions), () => {});
  } catch (error) {
    throw codeOf(error).startsWith('Z_') ? new DamagedGzip(error) : error;
  }
}
