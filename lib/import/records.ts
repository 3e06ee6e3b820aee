/** Reads the records of a WARC file that any tool has written, in little memory, and goes on after damage. */
import { createHash, type Hash } from 'node:crypto';
import { base32 } from '../archive/warc.ts';
import { GossamerError } from '../errors.ts';
import type { Body } from '../fetch/body/body.ts';
import { createSpool, type Spool } from '../fetch/body/spool.ts';
import { figure } from '../wording.ts';
import type { Source } from './files.ts';
import { beginningOf, BrokenMember, gzipPieces, nextRecord, type Piece, plainPieces } from './members.ts';

/** Names are in lower case. */
export type WarcFields = Record<string, string | undefined>;

export interface ForeignRecord {
  /** Where the record, or its gzip member, begins. */
  offset: number;
  fields: WarcFields;
  /** As much of it as was asked for. It lasts until the next record is read. */
  block: Body;
}

export interface DamagedRecord {
  file: string;
  offset: number;
  url?: string;
  type?: string;
  fault: string;
}

export const describeDamage = ({ file, offset, url, fault }: DamagedRecord): string =>
  `The record at byte ${figure(offset)} of ${file}${url ? `, for ${url},` : ''} is damaged: ${fault}.`;

class BadRecord extends Error {}

const LONGEST_HEADER = 256 * 1024;
const NOTHING = Buffer.alloc(0);
const VERSION = /^WARC\/\d\.\d+\r?\n/;

/** Some tools put the address in angle brackets. */
export const targetOf = (fields: WarcFields, name = 'warc-target-uri'): string | undefined =>
  fields[name]?.replace(/^<(.*)>$/s, '$1');

function fieldsOf(header: string): WarcFields {
  const lines = header
    .replace(/\r?\n[ \t]+/g, ' ')
    .split(/\r?\n/)
    .slice(1);
  const pairs = lines.flatMap((line) => (line.includes(':') ? [line.split(/:(.*)/s, 2)] : []));
  return Object.fromEntries(pairs.map(([name, value]) => [name!.trim().toLowerCase(), value!.trim()]));
}

/** The content from some place on. `place` is a gzip member's offset, and how much of its content has been taken. */
function openCursor(pieces: AsyncGenerator<Piece>) {
  let held: Buffer = NOTHING;
  const place = { offset: 0, taken: 0 };

  /** Waits for some content. With `withinMember` it stops at a member's end, by when its checksum has been checked. */
  async function fill(withinMember = false): Promise<boolean> {
    while (held.length === 0) {
      const { done, value } = await pieces.next();
      if (done) return false;
      if (typeof value !== 'number') held = value;
      else [place.offset, place.taken] = [value, 0];
      if (typeof value === 'number' && withinMember) return false;
    }
    return true;
  }

  function take(most: number): Buffer {
    const taken = held.subarray(0, most);
    held = held.subarray(taken.length);
    place.taken += taken.length;
    return taken;
  }

  return {
    place,
    fill,
    take,
    peek: () => held,
    /** Returns whether anything follows the line ends. */
    async skipLineEnds(withinMember: boolean): Promise<boolean> {
      while (await fill(withinMember)) {
        const at = held.findIndex((byte) => byte !== 10 && byte !== 13);
        take(at < 0 ? held.length : at);
        if (at >= 0) return true;
      }
      return false;
    },
    close: () => pieces.return(undefined),
  };
}
type Cursor = ReturnType<typeof openCursor>;

async function readHeader(cursor: Cursor): Promise<WarcFields> {
  let text = '';
  while (text.length < LONGEST_HEADER && (await cursor.fill())) {
    const more = cursor.peek().toString('latin1', 0, 2048);
    const end = /\r?\n\r?\n/.exec(text + more);
    text += cursor.take(end ? end.index + end[0].length - text.length : more.length).toString('latin1');
    if ((end || text.length > 16) && !VERSION.test(text)) break;
    if (end) return fieldsOf(Buffer.from(text, 'latin1').toString());
  }
  throw new BadRecord(VERSION.test(text) ? 'its header is cut short' : 'it has no WARC header');
}

/** Without gzip's checksum, only the record's own digest can show damage. That of a revisit is often wrong. */
function hashFor({ 'warc-block-digest': digest = '', 'warc-type': type }: WarcFields): Hash | undefined {
  const name = /^(sha-?(?:1|256|512)|md5):/i.exec(digest)?.[1];
  return name && type !== 'revisit' ? createHash(name.replace('-', '')) : undefined;
}

function matches(hash: Hash, digest: string): boolean {
  const [bytes, written] = [hash.digest(), digest.replace(/^[^:]*:|=+$/g, '').toLowerCase()];
  return [base32(bytes), bytes.toString('hex'), bytes.toString('base64').replace(/=+$/, '')].some(
    (one) => one.toLowerCase() === written,
  );
}

async function readBlock(cursor: Cursor, fields: WarcFields, most: number, spool: Spool, hash?: Hash): Promise<Body> {
  if (!/^\d{1,15}$/.test(fields['content-length'] ?? '')) throw new BadRecord('it states no length');
  const length = Number(fields['content-length']);
  const writer = spool.writer();
  for (let read = 0; read < length;) {
    const isCut =
      !(await cursor.fill()) || (cursor.place.taken === 0 && VERSION.test(cursor.peek().toString('latin1', 0, 16)));
    if (isCut) throw new BadRecord('it is shorter than its header says');
    const chunk = cursor.take(length - read);
    hash?.update(chunk);
    if (read < most) writer.write(chunk.subarray(0, most - read));
    read += chunk.length;
  }
  const end = (await cursor.fill(true)) ? cursor.peek()[0] : undefined;
  if (end !== undefined && end !== 10 && end !== 13) throw new BadRecord('its length is not what its header says');
  if (end !== undefined) await cursor.skipLineEnds(true);
  if (hash && !matches(hash, fields['warc-block-digest']!)) throw new BadRecord('its digest is wrong');
  return writer.end();
}

/** Within one gzip member for many records, the next record is looked for in the content. */
async function skipToRecord(cursor: Cursor, bytes: number): Promise<void> {
  while (cursor.place.taken < bytes && (await cursor.fill())) cursor.take(bytes - cursor.place.taken);
  while (await cursor.fill(true)) {
    const at = cursor.peek().indexOf('WARC/1.');
    cursor.take(at < 0 ? Infinity : at);
    if (at >= 0) return;
  }
}

/** Throws unless the file has a record somewhere. */
async function openingOf(source: Source): Promise<{ isGzipped: boolean; start: number }> {
  if (
    VERSION.test(
      source
        .bytes(0, 64)
        .toString('latin1')
        .replace(/^(?:\xef\xbb\xbf)?\s*/, ''),
    )
  )
    return { isGzipped: false, start: source.bytes(0, 64).indexOf('WARC/') };
  const beginning = beginningOf(source, 0) || source.bytes(0, 64).toString('latin1');
  if (beginning.startsWith('filedesc:'))
    throw new GossamerError('BAD_FILE', `${source.name} is an ARC file. Convert it with "warcio recompress" first.`);
  for (const isGzipped of [true, false]) {
    const start = await nextRecord(source, 0, isGzipped);
    if (start < source.size) return { isGzipped, start: beginning.startsWith('PK') ? start : 0 };
  }
  throw new GossamerError('BAD_FILE', `${source.name} holds no WARC record. Give WARC or WACZ files.`);
}

/** `wanted` says how many bytes of a record's block to keep. The same file always gives the same sequence. */
export async function* readRecords(
  source: Source,
  wanted: (fields: WarcFields) => number,
): AsyncGenerator<ForeignRecord | DamagedRecord> {
  const { isGzipped, start } = await openingOf(source);
  const cursorAt = (offset: number): Cursor => openCursor((isGzipped ? gzipPieces : plainPieces)(source, offset));
  const offsetOf = ({ offset, taken }: Cursor['place']): number => offset + (isGzipped ? 0 : taken);
  let cursor = cursorAt(start);
  let skipped = 0;
  const spool = createSpool({ budget: null });
  try {
    for (;;) {
      let fields: WarcFields | undefined;
      let place: Cursor['place'] | undefined;
      let record: ForeignRecord;
      try {
        if (skipped > 0) await skipToRecord(cursor, skipped);
        skipped = 0;
        if (!(await cursor.skipLineEnds(false))) return;
        place = { ...cursor.place };
        fields = await readHeader(cursor);
        record = {
          offset: offsetOf(place),
          fields,
          block: await readBlock(cursor, fields, wanted(fields), spool, isGzipped ? undefined : hashFor(fields)),
        };
      } catch (error) {
        if (!(error instanceof BadRecord || error instanceof BrokenMember)) throw error;
        place ??= cursor.place;
        const offset = offsetOf(place);
        const isRepeated = skipped > 0;
        await cursor.close();
        spool.release();
        skipped = isGzipped && error instanceof BadRecord ? place.taken + 1 : 0;
        cursor = cursorAt(skipped > 0 ? offset : await nextRecord(source, offset + 1, isGzipped));
        if (!isRepeated)
          yield {
            file: source.name,
            offset,
            url: fields && targetOf(fields),
            type: fields?.['warc-type'],
            fault: error.message,
          };
        continue;
      }
      yield record;
      spool.release();
    }
  } finally {
    spool.release();
    await cursor.close();
  }
}
