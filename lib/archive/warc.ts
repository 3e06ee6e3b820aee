/** Writes WARC 1.1 records. The optional block digest is left out: it would hash every payload twice. */
import { randomUUID } from 'node:crypto';
import type { Body } from '../fetch/body/body.ts';
import type { TemporaryFile } from '../fetch/body/temporary-file.ts';
import type { Head, Response } from '../fetch/exchange.ts';
import { gzipInThread, isWorthAThread } from '../threads/gzip-batches.ts';
import { gzipFast } from '../threads/gzip.ts';
import { withoutFragment } from '../scope/url.ts';
import { memberFile, storedMember } from './gzip-member.ts';

export interface Revisit {
  /** The capture that holds the payload. */
  of: { url: string; date: number; digest: string };
  profile: 'not-modified' | 'identical';
}

export interface CapturedResponse {
  url: string;
  date: number;
  response: Response;
  /** `digestOf(response.payload)`. */
  digest: string;
  revisit?: Revisit;
  /** An imported response keeps the id of its record. */
  recordId?: string;
}

/** The two records of one fetch, each a gzip member. The segment that takes a file closes it. */
export interface CaptureRecords {
  response: Buffer | TemporaryFile;
  request: Buffer;
}

type WarcFields = Record<string, string | undefined>;

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
const END_OF_RECORD = Buffer.from('\r\n\r\n');
const scratch = Buffer.allocUnsafe(512 * 1024);
const SMALLEST_WORTH_DEFLATING = 1024;
const SAMPLE_BYTES = 64 * 1024;
const COMPRESSED_TYPE =
  /^(image\/(jpeg|png|gif|webp|avif|heic)|video\/|audio\/(mpeg|mp4|ogg|aac)|font\/woff|application\/(x-)?g?zip$)/;
const PROFILES = {
  'not-modified': 'http://netpreserve.org/warc/1.1/revisit/server-not-modified',
  identical: 'http://netpreserve.org/warc/1.1/revisit/identical-payload-digest',
};

export function base32(bytes: Buffer): string {
  let text = '';
  for (let bit = 0; bit < 8 * bytes.length; bit += 5) {
    const pair = (bytes[bit >> 3]! << 8) | (bytes[(bit >> 3) + 1] ?? 0);
    text += BASE32[(pair >> (11 - (bit & 7))) & 31];
  }
  return text;
}

/** The digest that WARC tools expect: SHA-1 in Base32. */
export const digestOf = (payload: Body): string => `sha1:${base32(payload.sha1())}`;

/** The record that opens a WARC file. It is not compressed, so its length is the same each time. */
export function warcinfo(file: {
  filename?: string;
  job: string;
  contact?: string;
  date: number;
  keptRanges?: string;
}): Buffer {
  const about = fieldLines({
    software: 'Gossamer',
    format: 'WARC File Format 1.1',
    isPartOf: file.job,
    operator: file.contact,
    robots: 'obey',
    'gossamer-kept-ranges': file.keptRanges,
  });
  const fields = {
    'WARC-Type': 'warcinfo',
    'WARC-Record-ID': newRecordId(),
    'WARC-Date': new Date(file.date).toISOString(),
    'WARC-Filename': file.filename,
    'Content-Type': 'application/warc-fields',
  };
  return storedMember(record(fields, [Buffer.from(about)]));
}

function fieldsOf({
  url,
  date,
  response,
  digest,
  revisit,
  recordId: responseId = newRecordId(),
}: CapturedResponse): Record<keyof CaptureRecords, WarcFields> {
  const [target, time] = [withoutFragment(url), new Date(date).toISOString()];
  return {
    response: {
      'WARC-Type': revisit ? 'revisit' : 'response',
      'WARC-Record-ID': responseId,
      'WARC-Target-URI': target,
      'WARC-Date': time,
      'WARC-IP-Address': response.address,
      'WARC-Payload-Digest': revisit?.of.digest ?? digest,
      'WARC-Truncated': revisit?.profile === 'identical' ? 'length' : response.truncated,
      ...(revisit && revisitFields(revisit)),
      'Content-Type': 'application/http; msgtype=response',
    },
    request: {
      'WARC-Type': 'request',
      'WARC-Record-ID': newRecordId(),
      'WARC-Target-URI': target,
      'WARC-Date': time,
      'WARC-Concurrent-To': responseId,
      'Content-Type': 'application/http; msgtype=request',
    },
  };
}

const requestMember = (fields: WarcFields, { requestHead, requestBody }: Response): Buffer =>
  member(record(fields, requestBody ? [requestHead, requestBody] : [requestHead]));

/** Builds the records in memory. A revisit holds the head of the response only. */
export function captureRecords(captured: CapturedResponse): { response: Buffer; request: Buffer } {
  const { response, revisit } = captured;
  const { responseHead, payload } = response;
  const fields = fieldsOf(captured);
  const answer = record(fields.response, revisit ? [responseHead] : [responseHead, payload.bytes()]);
  return {
    response: !revisit && isCompressed(response) ? storedMember(answer) : member(answer),
    request: requestMember(fields.request, response),
  };
}

/** The same for a payload of any size: one that is on disk gives a record on disk. */
export async function spoolRecords(captured: CapturedResponse): Promise<CaptureRecords> {
  const { response, revisit } = captured;
  const { responseHead, payload } = response;
  const isDoneHere = payload.inMemory && (isCompressed(response) || !isWorthAThread(payload.size));
  if (revisit || isDoneHere) return captureRecords(captured);
  const fields = fieldsOf(captured);
  const header = Buffer.from(recordHeader(fields.response, responseHead.length + payload.size));
  const request = requestMember(fields.request, response);
  if (payload.inMemory)
    return { response: await gzipInThread([header, responseHead, payload.bytes(), END_OF_RECORD]), request };
  const level = isCompressed(response) || !shrinks(payload) ? 0 : 1;
  return { response: await memberFile([header, responseHead, payload, END_OF_RECORD], level), request };
}

/** Judges by a sample from the middle, since most large files are compressed already under types of their own. */
function shrinks(payload: Body): boolean {
  const middle = Math.floor(payload.size / 2);
  const sample = payload.bytes(middle, middle + SAMPLE_BYTES);
  return gzipFast(sample).length < 0.9 * sample.length;
}

/** What the browser makes of a page is stored under the page's URL with a prefix. */
export const RESOURCES = {
  rendered: { prefix: 'urn:rendered:', type: 'text/html; charset=utf-8' },
  screenshot: { prefix: 'urn:fullPage:', type: 'image/png' },
};

/** Readers of a rendered page need these of the headers that it was served with. */
const TELLING_HEADERS = ['content-language', 'last-modified', 'link', 'refresh', 'x-robots-tag'];

export function resourceRecord(resource: {
  kind: keyof typeof RESOURCES;
  url: string;
  date: number;
  content: Buffer;
  digest: string;
  served?: Head['headers'];
}): Buffer {
  const { kind, url, date, content, digest, served } = resource;
  const fields = {
    'WARC-Type': 'resource',
    'WARC-Record-ID': newRecordId(),
    'WARC-Target-URI': RESOURCES[kind].prefix + url,
    'WARC-Date': new Date(date).toISOString(),
    'WARC-Payload-Digest': digest,
    'Gossamer-Served-Headers': kind === 'rendered' ? JSON.stringify(served, TELLING_HEADERS) : undefined,
    'Content-Type': RESOURCES[kind].type,
  };
  return (kind === 'rendered' ? member : storedMember)(record(fields, [content]));
}

const revisitFields = ({ of, profile }: Revisit): WarcFields => ({
  'WARC-Profile': PROFILES[profile],
  'WARC-Refers-To-Target-URI': withoutFragment(of.url),
  'WARC-Refers-To-Date': new Date(of.date).toISOString(),
});

const isCompressed = ({ payload, body, type }: Response): boolean => payload !== body || COMPRESSED_TYPE.test(type);

const member = (content: Buffer): Buffer =>
  content.length < SMALLEST_WORTH_DEFLATING ? storedMember(content) : gzipFast(content);

const newRecordId = (): string => `<urn:uuid:${randomUUID()}>`;

const recordHeader = (fields: WarcFields, length: number): string =>
  `WARC/1.1\r\n${fieldLines(fields)}Content-Length: ${length}\r\n\r\n`;

/** Good until the next call: it is built in one buffer for all, which spares the collector a copy of every page. */
function record(fields: WarcFields, block: Buffer[]): Buffer {
  const length = block.reduce((sum, part) => sum + part.length, 0);
  const header = recordHeader(fields, length);
  const size = Buffer.byteLength(header) + length + END_OF_RECORD.length;
  const bytes = size <= scratch.length ? scratch.subarray(0, size) : Buffer.allocUnsafe(size);
  let at = bytes.write(header);
  for (const part of [...block, END_OF_RECORD]) at += part.copy(bytes, at);
  return bytes;
}

/** Whatever some reader might take for a line end is escaped, so that no value can begin a field of its own. */
function fieldLines(fields: WarcFields): string {
  let lines = '';
  for (const name in fields) {
    const value = fields[name]?.replace(/[\p{Cc}\u2028\u2029]/gu, encodeURIComponent);
    if (value !== undefined) lines += `${name}: ${value}\r\n`;
  }
  return lines;
}
