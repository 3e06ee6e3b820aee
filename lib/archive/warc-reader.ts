/** Reads the records that `warc.ts` wrote, one gzip member each. */
import { pipeline } from 'node:stream/promises';
import { createGunzip, gunzipSync } from 'node:zlib';
import { codeOf, messageOf } from '../errors.ts';
import { type Body, bodyFrom } from '../fetch/body/body.ts';
import { MEMORY_ONLY, type Spool } from '../fetch/body/spool.ts';
import { decodeBody } from '../fetch/coding/decode.ts';
import { collect } from '../fetch/coding/inflate.ts';
import { parseContentType } from '../fetch/content-type.ts';
import type { Head } from '../fetch/exchange.ts';

export interface WarcRecord {
  /** `response`, `revisit`, `request`, `resource` or `warcinfo`. */
  type: string;
  /** The WARC header, with names in lower case. */
  fields: Record<string, string | undefined>;
  /** The HTTP head. Its status is 0 unless the record is a response, a revisit or a resource. */
  head: Head;
  /** What follows the HTTP head, still in its content coding. */
  payload: Body;
}

/** A record's gzip member: whole, or in parts if it is large. */
export type Member = Buffer | AsyncIterable<Buffer>;

export interface ReadOptions {
  /** Where a large body goes. Without one it is held in memory. */
  spool?: Spool;
  /** The body is decoded no further. */
  maxBytes?: number;
}

/** The bytes are not what was written. Whoever knows their file names it. */
export class Unreadable extends Error {
  readonly fault: string;

  constructor(fault: string) {
    super(`A WARC file is damaged: ${fault}.`);
    this.fault = fault;
  }
}

const MAX_AT_ONCE = 4_000_000;
/** Both heads lie within this much. */
const HEAD_BYTES = 1024 * 1024;
const CHUNK_BYTES = 256 * 1024;

/** Reads the heads at the start of a record, and says where its payload lies. */
function readHeads(bytes: Buffer): Omit<WarcRecord, 'payload'> & { start: number; end: number } {
  const header = splitHead(bytes, 0, 'utf8');
  const fields = Object.fromEntries(header.pairs);
  const type = fields['warc-type'];
  if (!header.firstLine.startsWith('WARC/') || !type) throw damaged('it has no WARC header');
  const end = header.next + Number(fields['content-length']);

  const headers: Head['headers'] = Object.create(null);
  if (type === 'resource') {
    Object.assign(headers, JSON.parse(fields['gossamer-served-headers'] ?? '{}'), {
      'content-type': [fields['content-type']],
    });
    return {
      type,
      fields,
      head: { status: 200, headers, type: parseContentType(headers['content-type']).type },
      start: header.next,
      end,
    };
  }
  if (!fields['content-type']?.startsWith('application/http')) {
    return { type, fields, head: { status: 0, headers, type: '' }, start: header.next, end };
  }
  const http = splitHead(bytes, header.next, 'latin1');
  for (const [name, value] of http.pairs) (headers[name] ??= []).push(value);
  const status = Number(/^HTTP\/\S+ (\d+)/.exec(http.firstLine)?.[1] ?? 0);
  const mediaType = parseContentType(headers['content-type']).type;
  return { type, fields, head: { status, headers, type: mediaType }, start: http.next, end };
}

function readAtOnce(member: Buffer): WarcRecord {
  const bytes = gunzipSync(member, { maxOutputLength: MAX_AT_ONCE });
  const { start, end, ...heads } = readHeads(bytes);
  if (!(end <= bytes.length)) throw cutShort();
  return { ...heads, payload: bodyFrom(bytes.subarray(start, end)) };
}

async function readInParts(member: Member, spool: Spool): Promise<WarcRecord> {
  let heads: ReturnType<typeof readHeads> | undefined;
  async function* payloadIn(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let held: Buffer = Buffer.alloc(0);
    let offset = 0;
    const takeHeld = (): Buffer => {
      heads ??= readHeads(held);
      const part = held.subarray(Math.max(0, heads.start - offset), Math.max(0, heads.end - offset));
      offset += held.length;
      held = Buffer.alloc(0);
      return part;
    };
    for await (const chunk of chunks) {
      held = heads ? chunk : Buffer.concat([held, chunk]);
      if (heads || held.length >= HEAD_BYTES) yield takeHeld();
    }
    yield takeHeld();
    if (!(heads!.end <= offset)) throw cutShort();
  }
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES });
  // Its faults reach the reader below, through the stream.
  pipeline(Buffer.isBuffer(member) ? [member] : member, gunzip).catch(() => {});
  const { body: payload } = await collect(payloadIn(gunzip), { maxBytes: Infinity, spool });
  return { type: heads!.type, fields: heads!.fields, head: heads!.head, payload };
}

export async function readRecord(member: Member, spool = MEMORY_ONLY): Promise<WarcRecord> {
  try {
    try {
      if (Buffer.isBuffer(member)) return readAtOnce(member);
    } catch (error) {
      if (codeOf(error) !== 'ERR_BUFFER_TOO_LARGE') throw error;
    }
    return await readInParts(member, spool);
  } catch (error) {
    throw codeOf(error).startsWith('Z_') ? damaged(messageOf(error)) : error;
  }
}

/** The response in a gzip member, with its content coding undone. */
export async function bodyOf(
  member: Member,
  { spool = MEMORY_ONLY, maxBytes = Infinity }: ReadOptions = {},
): Promise<{ head: Head; body: Body }> {
  const { head, payload } = await readRecord(member, spool);
  const decoded = await decodeBody(payload, head.headers['content-encoding'], { maxBytes, spool });
  return { head, body: decoded?.body ?? payload };
}

function splitHead(bytes: Buffer, start: number, encoding: BufferEncoding) {
  const end = bytes.indexOf('\r\n\r\n', start);
  if (end < 0) throw damaged('a header has no end');
  const [firstLine = '', ...lines] = bytes.toString(encoding, start, end).split('\r\n');
  const pairs = lines.map((line): [string, string] => {
    const colon = line.indexOf(':');
    return [line.slice(0, colon).toLowerCase(), line.slice(colon + 1).replace(/^[ \t]+/, '')];
  });
  return { firstLine, pairs, next: end + 4 };
}

const damaged = (reason: string): Unreadable => new Unreadable(`a record is unreadable (${reason})`);

const cutShort = (): Unreadable => damaged('it is shorter than its header says');
