/**
 * A segment is a WARC file and its index. The index is JSON Lines in gzip members: blocks of outcomes, each of one
 * host so that a recrawl reads a few at a time, and last a trailer.
 */
import { gzipSync } from 'node:zlib';
import { blobNames } from '../backends/layout.ts';
import type { Blobs } from '../backends/ports.ts';
import { renamedOutcome } from '../backends/stored-names.ts';
import { chunksOf } from '../fetch/body/body.ts';
import type { Outcome, Place } from './outcome.ts';
import type { CaptureRecords } from './warc.ts';
import { codeOf } from '../errors.ts';
import { CUT_SHORT, MISSING, noteDamage, OVERWRITTEN, unlessDamaged } from './damage.ts';
import { gunzipWhole } from './gzip-member.ts';

const BLOCK_CHARACTERS = 100_000;

interface IndexBlock {
  lines: string[];
  characters: number;
  /** Filled in when the segment is sealed. */
  place: Place;
}

export interface SegmentWriter {
  name: string;
  /** The bytes that it holds, in memory or in temporary files. */
  size(): number;
  /** Adds a response and its request. Returns the place of the first. */
  addRecords(records: CaptureRecords): Place;
  addRecord(record: Buffer): Place;
  /** Returns the place of its block, which is empty until `put`. */
  addOutcome(outcome: Outcome): Place;
  /** Stores both files. `trailer` is called once the blocks have their places. */
  put(blobs: Blobs, trailer: () => unknown): Promise<{ trailer: Place; warcBytes: number }>;
}

const member = (text: string): Buffer => gzipSync(text, { level: 1 });

type StoredMember = CaptureRecords['response'];

async function putRecords(blobs: Blobs, name: string, records: StoredMember[]): Promise<void> {
  if (records.every((record) => Buffer.isBuffer(record))) return blobs.put(name, records);
  async function* content(): AsyncGenerator<Buffer> {
    for (const record of records) yield* Buffer.isBuffer(record) ? [record] : chunksOf(record);
  }
  try {
    await blobs.put(name, content());
  } finally {
    for (const record of records) if (!Buffer.isBuffer(record)) record.close();
  }
}

export function segmentWriter(job: string, name: string, warcinfo: () => Buffer): SegmentWriter {
  const records: StoredMember[] = [];
  const blocks: IndexBlock[] = [];
  const openBlocks = new Map<string, IndexBlock>();
  let warcBytes = 0;
  let characters = 0;

  function addRecord(record: CaptureRecords['response']): Place {
    if (records.length === 0) warcBytes = (records[0] = warcinfo()).length;
    const place = { segment: name, offset: warcBytes, length: Buffer.isBuffer(record) ? record.length : record.size };
    records.push(record);
    warcBytes += place.length;
    return place;
  }

  return {
    name,
    size: () => warcBytes + characters,
    addRecord,
    addRecords({ response, request }) {
      const place = addRecord(response);
      addRecord(request);
      return place;
    },
    addOutcome(outcome) {
      let block = openBlocks.get(outcome.host);
      if (!block || block.characters > BLOCK_CHARACTERS) {
        block = { lines: [], characters: 0, place: { segment: name, offset: 0, length: 0 } };
        blocks.push(block);
        openBlocks.set(outcome.host, block);
      }
      const line = `${JSON.stringify(outcome)}\n`;
      block.lines.push(line);
      block.characters += line.length;
      characters += line.length;
      return block.place;
    },
    async put(blobs, trailer) {
      let offset = 0;
      const members = blocks.splice(0).map(({ lines, place }) => {
        const bytes = member(lines.join(''));
        Object.assign(place, { offset, length: bytes.length });
        offset += bytes.length;
        return bytes;
      });
      openBlocks.clear();
      const last = member(`${JSON.stringify(trailer())}\n`);
      await Promise.all([
        blobs.put(blobNames.index(job, name), [...members, last]),
        records.length > 0 && putRecords(blobs, blobNames.warc(job, name), records.splice(0)),
      ]);
      return { trailer: { segment: name, offset, length: last.length }, warcBytes };
    },
  };
}

/** The lines at a place in an index, unparsed. Only the caller can tell whether a file that is `NOT_FOUND` should be there. */
export async function readIndexLines(blobs: Blobs, job: string, place: Place): Promise<string[]> {
  if (place.length === 0) return [];
  const { segment } = place;
  const bytes = await blobs.get(blobNames.index(job, segment), place);
  const text = bytes.length === place.length ? gunzipWhole(bytes) : undefined;
  if (text) return text.toString().split('\n').slice(0, -1);
  throw await noteDamage(blobs, job, { segment, kind: 'index' }, bytes.length < place.length ? CUT_SHORT : OVERWRITTEN);
}

/** For a file that must be there. Returns `undefined` if it is damaged. */
export async function readIndexUnlessDamaged(blobs: Blobs, job: string, place: Place): Promise<string[] | undefined> {
  try {
    return await unlessDamaged(readIndexLines(blobs, job, place));
  } catch (error) {
    if (codeOf(error) !== 'NOT_FOUND') throw error;
    await noteDamage(blobs, job, { segment: place.segment, kind: 'index' }, MISSING);
    return undefined;
  }
}

export const parseOutcome = (line: string): Outcome => renamedOutcome(JSON.parse(line) as Outcome);

/** A URL's last outcome in a block. Only the lines that mention its id are parsed. */
export function findOutcome(lines: string[], id: string): Outcome | undefined {
  const quoted = JSON.stringify(id);
  for (const line of lines.toReversed()) {
    const outcome = line.includes(quoted) ? parseOutcome(line) : undefined;
    if (outcome?.id === id) return outcome;
  }
  return undefined;
}
