/** Reads many WARC records with few requests. */
import { isIntact, LONGEST_READ, readMember } from '../archive/bodies.ts';
import { MAX_READ_BYTES } from '../fetch/body/body.ts';
import { createSpool } from '../fetch/body/spool.ts';
import { Document } from '../document/document.ts';
import { type Answer, type Outcome, type Place, readableOf } from '../archive/outcome.ts';
import { bodyOf, type Member } from '../archive/warc-reader.ts';
import { type RunReader, currentPages } from './run-reader.ts';
import { unlessDamaged } from '../archive/damage.ts';
import { readingWarc } from '../archive/warc-files.ts';
import { slices } from '../collections.ts';

/** Reading past this much costs less than another request. */
const LONGEST_GAP = 500_000;

export const byPlace = ({ place: a }: { place: Place }, { place: b }: { place: Place }): number =>
  a.segment === b.segment ? a.offset - b.offset : a.segment < b.segment ? -1 : 1;

function spansOf<T extends { place: Place }>(items: T[]): { span: Place; within: T[] }[] {
  const spans: { span: Place; within: T[] }[] = [];
  for (const item of items) {
    const { segment, offset, length } = item.place;
    const last = spans.at(-1);
    const start = last?.span.segment === segment ? offset - last.span.offset : -1;
    const isNear = last && start >= last.span.length && start - last.span.length <= LONGEST_GAP;
    if (isNear && start + length <= LONGEST_READ) {
      last.span.length = start + length;
      last.within.push(item);
    } else {
      spans.push({ span: { segment, offset, length }, within: [item] });
    }
  }
  return spans;
}

/** The bytes at each item's place, in the order given, but for those that their file lacks. Sort them `byPlace` first. */
async function* readPlaces<T extends { place: Place }>(reader: RunReader, items: T[]): AsyncGenerator<[T, Member]> {
  for (const { span, within } of spansOf(items)) {
    const bytes = await unlessDamaged(readMember(reader.storage.blobs, reader.job, span));
    if (!bytes) {
      // What lies before a cut is still there.
      if (within.length > 1)
        for (const half of slices(within, Math.ceil(within.length / 2))) yield* readPlaces(reader, half);
      continue;
    }
    for (const item of within) {
      const start = item.place.offset - span.offset;
      // A span too long for one read has one item.
      yield [item, Buffer.isBuffer(bytes) ? bytes.subarray(start, start + item.place.length) : bytes];
    }
  }
}

/** The same, for those whose bytes are as they were written. A very large one is read twice. */
export async function* readIntact<T extends { place: Place }>(
  reader: RunReader,
  items: T[],
): AsyncGenerator<[T, Member]> {
  for await (const [item, bytes] of readPlaces(reader, items)) {
    const held = Buffer.isBuffer(bytes) ? bytes : undefined;
    if (await isIntact(reader.storage.blobs, reader.job, item.place, held)) yield [item, bytes];
  }
}

/** Each item's stored page, unless it is damaged, in the archive's order. A very large one lasts only until the next. */
export async function* readPages<T extends { url: string; answer: Answer }>(
  reader: RunReader,
  items: T[],
): AsyncGenerator<[T, Document]> {
  const placed = items.map((item) => ({ item, place: readableOf(item.answer) }));
  for await (const [{ item, place }, record] of readPlaces(reader, placed.sort(byPlace))) {
    const spool = createSpool({ inMemory: MAX_READ_BYTES, budget: null });
    const about = { url: item.url, fetchedAt: item.answer.checkedAt, run: parseInt(place.segment) };
    try {
      const read = () => bodyOf(record, { spool });
      const response = await unlessDamaged(readingWarc(reader.storage.blobs, reader.job, place.segment, read));
      if (response) yield [item, new Document({ ...about, ...response })];
    } finally {
      spool.release();
    }
  }
}

/** The stored page of each outcome for which `choose` gives an answer. */
export async function* storedPages(
  reader: RunReader,
  choose: (outcome: Outcome) => Answer | undefined,
): AsyncGenerator<Document> {
  for await (const outcomes of currentPages(reader)) {
    const chosen = outcomes.flatMap((outcome) => {
      const answer = choose(outcome);
      return answer ? [{ url: outcome.url, answer }] : [];
    });
    for await (const [, page] of readPages(reader, chosen)) yield page;
  }
}
