/** The HTTP messages in another tool's records, made over into what a fetch of ours would have given. */
import { STATUS_CODES } from 'node:http';
import type { WarcRecord } from '../archive/warc-reader.ts';
import { type Body, chunksOf } from '../fetch/body/body.ts';
import type { Spool } from '../fetch/body/spool.ts';
import type { Response } from '../fetch/exchange.ts';
import { Fault } from '../fetch/fault.ts';
import { framingOf } from '../fetch/http/framing.ts';
import { correct, createHeadReader, headOf, listIn, MAX_HEAD_BYTES, type ReceivedHead } from '../fetch/http/head.ts';
import { exchangeOf } from '../fetch/response.ts';
import { CREDENTIAL_NAME } from '../login/tokens.ts';
import type { ForeignRecord, WarcFields } from './records.ts';

export interface Message {
  head: ReceivedHead;
  payload: Body;
  isCut?: boolean;
}

export interface SentRequest {
  method: string;
  /** Without its credentials, as in every archive of ours. */
  head: Buffer;
  body?: Buffer;
  header(name: string): string | undefined;
}

/** What unpacks to more than this is taken for a bomb, and is read only so far. */
const LARGEST_DECODED = 1_000_000_000;

export function requestOf(url: string, block: Buffer | undefined): SentRequest {
  const { pathname, search, host } = new URL(url);
  const text = block?.toString('latin1') ?? '';
  const end = /^[A-Z]+ /.test(text) ? /\r?\n\r?\n|\s*$/.exec(text)! : undefined;
  const lines = end ? text.slice(0, end.index).split(/\r?\n/) : [`GET ${pathname}${search} HTTP/1.1`, `Host: ${host}`];
  const isCredential = (name: string): boolean => /^cookie2?$/i.test(name) || CREDENTIAL_NAME.test(name);
  const kept = lines.filter((line, at) => at === 0 || !isCredential(line.split(':', 1)[0]!));
  const body = end && block!.subarray(end.index + end[0].length);
  return {
    method: lines[0]!.split(' ', 1)[0]!,
    head: Buffer.from(`${kept.join('\r\n')}\r\n\r\n`, 'latin1'),
    body: body?.length ? body : undefined,
    header: (name) =>
      lines
        .find((line) => line.toLowerCase().startsWith(`${name}:`))
        ?.slice(name.length + 1)
        .trim(),
  };
}

/** Returns `undefined` if the block does not begin with the head of a response. A `resource` record has none, and gets one. */
export function headIn({ fields, block }: ForeignRecord): { head: ReceivedHead; start: number } | undefined {
  if (fields['warc-type'] === 'resource')
    return {
      head: headOf('1.1', 200, 'OK', [['Content-Type', fields['content-type'] ?? 'application/octet-stream']]),
      start: 0,
    };
  const bytes = block.bytes(0, MAX_HEAD_BYTES);
  if (!/^\s*HTTP\//i.test(bytes.toString('latin1', 0, 16))) return undefined;
  try {
    const reader = createHeadReader();
    // Some tools leave out the blank line where no body follows.
    const found = reader.take(bytes);
    const head = found?.head ?? reader.take(Buffer.from('\r\n\r\n'))?.head;
    return head && { head, start: bytes.length - (found?.rest.length ?? 0) };
  } catch (error) {
    if (error instanceof Fault) return undefined;
    throw error;
  }
}

/** The record's length counts, and not the head's, since tools that store a body decoded leave the old length standing. */
export function messageIn(record: ForeignRecord, spool: Spool): Message | undefined {
  const found = headIn(record);
  if (!found) return undefined;
  const { head, start } = found;
  const isChunked = listIn(head.headers['transfer-encoding']).includes('chunked');
  const framing = framingOf(
    { ...head, status: 200, headers: isChunked ? { 'transfer-encoding': ['chunked'] } : {} },
    'GET',
  );
  const writer = spool.writer();
  let end: string | undefined;
  for (const chunk of chunksOf(record.block, start)) {
    const taken = framing.take(chunk);
    for (const piece of taken.data) writer.write(piece);
    if ((end = taken.end)) break;
  }
  const payload = writer.end();
  const isShort =
    !isChunked &&
    !head.headers['content-encoding'] &&
    payload.size < Number(head.headers['content-length']?.[0]) &&
    head.status === 200;
  const lacksEnd = end !== 'whole' && payload.size > 0 && !framing.endsAtClose();
  return { head, payload, isCut: record.fields['warc-truncated'] !== undefined || isShort || lacksEnd };
}

/** A revisit's own head, unless it has none or a 304, with the payload of the response that it refers to. */
export function messageOfRevisit(revisit: ForeignRecord, { head: earlier, payload, fields }: WarcRecord): Message {
  const own = headIn(revisit)?.head;
  const lines = Object.entries(earlier.headers).flatMap(([name, values = []]) =>
    values.map((value): [string, string] => [name, value]),
  );
  const head =
    own && own.status !== 304 ? own : headOf('1.1', earlier.status, STATUS_CODES[earlier.status] ?? '', lines);
  correct(head, 'Content-Encoding', earlier.headers['content-encoding']?.join(', '));
  return { head, payload, isCut: fields['warc-truncated'] !== undefined };
}

export async function responseOf(
  url: string,
  fields: WarcFields,
  message: Message,
  request: SentRequest,
  spool: Spool,
): Promise<Response> {
  const { head, payload, isCut } = message;
  const transfer = {
    ending: { kind: 'whole' },
    answered: true,
    head,
    payload,
    overflow: false,
    brokeOff: false,
  } as const;
  const sent = {
    url: new URL(url),
    requestHead: request.head,
    requestBody: request.body,
    address: fields['warc-ip-address'],
    maxBytes: LARGEST_DECODED,
    keepStart: true,
    spool,
  };
  const exchange = await exchangeOf(transfer, sent);
  if (exchange.kind === 'response')
    return isCut ? { ...exchange, truncated: 'unspecified', notes: [...exchange.notes, 'truncated'] } : exchange;
  // Its coding cannot be undone, so its bytes are kept as they are.
  correct(head, 'Content-Encoding');
  head.notes.add('damaged-coding');
  return responseOf(url, fields, message, request, spool);
}
