/** Where a body ends. */
import type { ExchangeNote } from '../../notes.ts';
import { listIn, type ReceivedHead } from './head.ts';

export type End = 'whole' | 'broken';

export interface Framing {
  /** The body's bytes among these, and whether it ended there. */
  take(bytes: Buffer): { data: Buffer[]; end?: End };
  /** Whether nothing but the connection's end marks the body's. */
  endsAtClose(): boolean;
  /** The body's length, if the head gave one that counts. */
  length?: number;
  isChunked?: true;
}

const MAX_CHUNK_LINE = 4096;
/** A body may have this many lines of framing, and one more for every few bytes that it delivers. */
const FREE_CHUNK_LINES = 200_000;
const BYTES_A_CHUNK_LINE = 16;

/** Returns a check on each chunk that undici reads, which holds it to the same limit. A chunk is two lines. */
export function chunkAllowance(): (bytes: number) => boolean {
  let linesLeft = FREE_CHUNK_LINES;
  return (bytes) => (linesLeft += bytes / BYTES_A_CHUNK_LINE - 2) >= 0;
}

export function framingOf(head: ReceivedHead, method: string): Framing {
  if (method === 'HEAD' || head.status === 204 || head.status === 304) return byLength(0, head.notes);
  const stated = listIn(head.headers['content-length']);
  const lengths = stated.filter((text) => /^\+?\d{1,18}$/.test(text)).map(Number);
  if (head.headers['content-length'] && (stated.length !== 1 || lengths.length !== 1)) head.notes.add('bad-length');
  const plain = lengths.length === 0 ? untilClose : byRange(lengths, head.notes);
  if (!listIn(head.headers['transfer-encoding']).includes('chunked')) return plain;
  if (stated.length > 0) head.notes.add('chunked-and-length');
  return byChunks(plain, head.notes);
}

const untilClose: Framing = { take: (bytes) => ({ data: [bytes] }), endsAtClose: () => true };

function byLength(length: number, notes: Set<ExchangeNote>): Framing {
  let left = length;
  return {
    length,
    endsAtClose: () => false,
    take(bytes) {
      const data = bytes.length > left ? bytes.subarray(0, left) : bytes;
      left -= data.length;
      if (data === bytes) return { data: [data], end: left === 0 ? 'whole' : undefined };
      notes.add('excess-body');
      return { data: [data], end: 'whole' };
    },
  };
}

/** Lengths that disagree: the body ends at the greatest, or at a close once it has reached the least. */
function byRange(lengths: number[], notes: Set<ExchangeNote>): Framing {
  const sorted = lengths.toSorted((a, b) => a - b);
  const greatest = byLength(sorted.at(-1)!, notes);
  if (sorted[0] === greatest.length) return greatest;
  let seen = 0;
  return {
    endsAtClose: () => seen >= sorted[0]!,
    take(bytes) {
      seen += bytes.length;
      return greatest.take(bytes);
    },
  };
}

/** Takes any line ends between chunks, or none. A body that only claims to be chunked is read as `plain`. */
function byChunks(plain: Framing, notes: Set<ExchangeNote>, state: 'first' | 'chunked' | 'plain' = 'first'): Framing {
  let line = '';
  let linesLeft = FREE_CHUNK_LINES;
  let left = 0;

  function take(bytes: Buffer): ReturnType<Framing['take']> {
    if (state === 'plain') return plain.take(bytes);
    const data: Buffer[] = [];
    for (let at = 0; at < bytes.length;) {
      if (left > 0) {
        const piece = bytes.subarray(at, at + left);
        data.push(piece);
        left -= piece.length;
        linesLeft += piece.length / BYTES_A_CHUNK_LINE;
        at += piece.length;
        continue;
      }
      const next = bytes.indexOf(10, at) + 1 || bytes.length;
      line += bytes.toString('latin1', at, next);
      at = next;
      const size =
        line.length > MAX_CHUNK_LINE ? null : /^\s*(?:(?:0x)?([\da-f]{1,16})[ \t\r]*(?:;[^\n]*)?\n?)?$/i.exec(line);
      if (!size && line.trim() !== '0x') {
        if (state === 'chunked') return { data, end: 'broken' };
        state = 'plain';
        notes.add('not-chunked');
        return plain.take(Buffer.concat([Buffer.from(line, 'latin1'), bytes.subarray(at)]));
      }
      if (!line.endsWith('\n')) break;
      if (--linesLeft < 0) return { data, end: 'broken' };
      if (!line.endsWith('\r\n')) notes.add('bad-chunk');
      line = '';
      if (!size?.[1]) continue;
      state = 'chunked';
      left = parseInt(size[1], 16);
      // Trailers are not waited for: some servers never end them.
      if (left === 0) return { data, end: 'whole' };
    }
    return { data };
  }

  return {
    take,
    isChunked: true,
    endsAtClose: () => (state === 'plain' ? plain.endsAtClose() : state === 'chunked' && line.trim() === '0'),
  };
}

/** Reads a chunked body from the end of a chunk's data. */
export const laterChunks = (notes: Set<ExchangeNote>): Framing => byChunks(untilClose, notes, 'chunked');
