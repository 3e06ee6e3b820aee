/** Undoes content codings. A header says how many there are, and the bytes say which. */
import type { ExchangeNote } from '../../notes.ts';
import { isUtf8 } from 'node:buffer';
import { GossamerError } from '../../errors.ts';
import { type Body, chunksOf } from '../body/body.ts';
import { listIn } from '../http/head.ts';
import { collect, type Compression, type DecodingLimits, inflate, type Inflation } from './inflate.ts';
import { isZstd, zstdBlocks } from './zstd.ts';

export interface Decoded {
  body: Body;
  notes: ExchangeNote[];
  /** What the coding says about the body's end. `unknown` where there was no coding. */
  end: 'reached' | 'missing' | 'unknown';
  /** The body is larger than the limit, and this is its start. */
  overflow?: true;
  wasZstd?: true;
}

interface Layer extends Partial<Inflation> {
  body: Body;
  note?: 'wrong-coding' | 'damaged-coding' | 'truncated-coding';
}

const MAX_CODINGS = 4;
const MAX_DAMAGED_MEMBERS = 64;
const MAX_GZIP_HEADER = 128 * 1024;
const SALVAGE_STEPS = 10;
const SNIFFED_BYTES = 1024 * 1024;
const CODINGS = /^(x-)?(gzip|deflate|br|brotli|zstd|compress)$/;

export function isGzip(body: Body, at = 0): boolean {
  const bytes = body.bytes(at, at + 3);
  return bytes[0] === 0x1f && bytes[1] === 0x8b && bytes[2] === 8;
}

const isZlib = (bytes: Buffer): boolean =>
  bytes.length > 2 && (bytes[0]! & 0x8f) === 8 && bytes.readUInt16BE() % 31 === 0;
const isText = (bytes: Buffer): boolean => bytes.subarray(0, 512).every((byte) => byte > 26 || (byte > 8 && byte < 14));

/** Returns nothing if the coding cannot be undone. A stored payload gives the same body again. */
export async function decodeBody(
  payload: Body,
  contentEncoding: string[] | undefined,
  limits: DecodingLimits,
): Promise<Decoded | undefined> {
  const named = listIn(contentEncoding).filter((name) => name !== 'identity');
  const codings = named.filter((name) => CODINGS.test(name));
  const notes = new Set<ExchangeNote>(codings.length < named.length ? ['unknown-coding'] : []);
  const decoded: Decoded = { body: payload, notes: [], end: 'unknown' };
  for (const coding of codings.slice(-MAX_CODINGS).reverse()) {
    if (decoded.body.size === 0) break;
    if (isZstd(decoded.body)) decoded.wasZstd = true;
    const layer = await undo(decoded.body, coding, limits);
    if (!layer) return decoded.overflow && decoded;
    if (layer.note) notes.add(layer.note);
    if (layer.overflow) decoded.overflow = true;
    decoded.body = layer.body;
  }
  if (decoded.body.size > limits.maxBytes) decoded.overflow = true;
  if (decoded.body !== payload) decoded.end = notes.has('truncated-coding') ? 'missing' : 'reached';
  decoded.notes = [...notes];
  return decoded;
}

async function undo(body: Body, coding: string, limits: DecodingLimits): Promise<Layer | undefined> {
  const is = (name: string): Layer['note'] => (coding.includes(name) ? undefined : 'wrong-coding');
  if (isGzip(body)) {
    const whole = await inflate('gzip', body, {}, limits);
    return whole ? Object.assign(whole, { note: is('gzip') }) : mendGzip(body, limits);
  }
  if (isZstd(body)) return undoZstd(body, is('zstd'), limits);

  const bytes = body.bytes(0, SNIFFED_BYTES);
  const text = isText(bytes);
  const asItIs: Layer = { body, note: 'wrong-coding' };
  // One printable byte is how brotli writes an empty body.
  if (text && bytes.length > 1 && isUtf8(bytes)) return asItIs;

  const candidates: [Compression, start: number][] = [['deflate', 0]];
  if (isZlib(bytes)) candidates.unshift(['deflate', 2]);
  candidates[coding.startsWith('br') ? 'unshift' : 'push'](['br', 0]);
  for (const [format, start] of candidates) {
    const whole = await inflate(format, body, { start }, limits);
    if (!whole) continue;
    // These formats have no signature, and a few bytes of anything can pass for a whole stream.
    const believable = body.size - start - whole.used <= 4 || (!text && whole.body.size >= whole.used);
    if (believable || whole.overflow) return { ...whole, note: is(format) };
    whole.discard();
  }
  // Had it been gzip it would say so: this is an image or the like under a wrong label.
  if (text || (coding.endsWith('gzip') && !isZlib(bytes))) return asItIs;
  return /zstd|compress/.test(coding) ? undefined : salvage(...candidates[0]!, body, limits);
}

async function undoZstd(body: Body, note: Layer['note'], limits: DecodingLimits): Promise<Layer | undefined> {
  const progress = { isWhole: false };
  try {
    const output = await collect(zstdBlocks(body, progress), limits);
    if (progress.isWhole || output.overflow) return { ...output, note };
    return output.body.size > 0 ? { ...output, note: 'truncated-coding' } : undefined;
  } catch (error) {
    if (error instanceof GossamerError) throw error;
    return undefined;
  }
}

/** Reads member by member without their checksums, which puts up with a bad or missing trailer and with junk after it. */
async function mendGzip(body: Body, limits: DecodingLimits): Promise<Layer | undefined> {
  const members: Layer[] = [];
  let maxBytes = limits.maxBytes;
  let at = 0;
  while (isGzip(body, at) && members.length < MAX_DAMAGED_MEMBERS && !members.at(-1)?.overflow) {
    const start = at + gzipHeaderLength(body.bytes(at, at + MAX_GZIP_HEADER));
    const member = await inflate('deflate', body, { start }, { ...limits, maxBytes });
    if (!member) {
      const part = await salvage('deflate', start, body, { ...limits, maxBytes });
      if (part) members.push(part);
      break;
    }
    members.push(member);
    maxBytes -= member.body.size;
    at = start + member.used + 8;
  }
  if (members.length === 0) return undefined;
  const note = isGzip(body, at) ? 'truncated-coding' : 'damaged-coding';
  const joined = members.length === 1 ? members[0]! : await collect(inTurn(members), limits);
  return { body: joined.body, overflow: members.at(-1)!.overflow, note };
}

function* inTurn(members: Layer[]): Generator<Buffer> {
  for (const { body, discard } of members) {
    yield* chunksOf(body);
    discard?.();
  }
}

function gzipHeaderLength(bytes: Buffer): number {
  const flags = bytes[3] ?? 0;
  const [hasChecksum, hasExtra, hasName, hasComment] = [2, 4, 8, 16].map((bit) => flags & bit);
  let at = 10;
  if (hasExtra && bytes.length >= 12) at += 2 + bytes.readUInt16LE(at);
  if (hasName) at = bytes.indexOf(0, at) + 1 || bytes.length;
  if (hasComment) at = bytes.indexOf(0, at) + 1 || bytes.length;
  return hasChecksum ? at + 2 : at;
}

/** What a stream gives before it breaks off or goes wrong. zlib keeps nothing after an error, so the place is searched for. */
async function salvage(
  format: Compression,
  start: number,
  body: Body,
  limits: DecodingLimits,
): Promise<Layer | undefined> {
  let best: Inflation | undefined;
  let [good, bad, end] = [start, body.size, body.size];
  for (let step = 0; step < SALVAGE_STEPS && end > good && !best?.overflow; step++) {
    const part = await inflate(format, body, { start, end, unfinished: true }, limits);
    if (part) {
      best?.discard();
      [good, best] = [end, part];
    } else bad = end;
    end = Math.floor((good + bad) / 2);
  }
  return best?.body.size || best?.overflow ? { ...best, note: 'truncated-coding' } : undefined;
}
