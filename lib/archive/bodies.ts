/** Reads stored responses. */
import type { Blobs } from '../backends/ports.ts';
import type { Body } from '../fetch/body/body.ts';
import type { Head } from '../fetch/exchange.ts';
import { Document } from '../document/document.ts';
import type { Answer, Capture, Place } from './outcome.ts';
import { readingWarc, readWarcBytes } from './warc-files.ts';
import { bodyOf, type Member, type ReadOptions, Unreadable } from './warc-reader.ts';
import { OVERWRITTEN, unlessDamaged } from './damage.ts';
import { areWholeMembers } from './gzip-member.ts';

export const LONGEST_READ = 8_000_000;

async function* readParts(blobs: Blobs, job: string, { segment, offset, length }: Place): AsyncGenerator<Buffer> {
  for (let at = 0; at < length; at += LONGEST_READ) {
    yield await readWarcBytes(blobs, job, {
      segment,
      offset: offset + at,
      length: Math.min(LONGEST_READ, length - at),
    });
  }
}

export const readMember = async (blobs: Blobs, job: string, place: Place): Promise<Member> =>
  place.length > LONGEST_READ ? readParts(blobs, job, place) : readWarcBytes(blobs, job, place);

/** A stored response, with its content coding undone. */
export const readBody = async (
  blobs: Blobs,
  job: string,
  place: Place,
  options?: ReadOptions,
): Promise<{ head: Head; body: Body }> =>
  readingWarc(blobs, job, place.segment, async () => bodyOf(await readMember(blobs, job, place), options));

/** Whether the records at a place are as they were written. Their bytes are read, unless they are given. */
export async function isIntact(blobs: Blobs, job: string, place: Place, bytes?: Buffer): Promise<boolean> {
  const verify = async (): Promise<true> => {
    if (await areWholeMembers(bytes ?? (await readMember(blobs, job, place)), place.length)) return true;
    throw new Unreadable(OVERWRITTEN);
  };
  return (await unlessDamaged(readingWarc(blobs, job, place.segment, verify))) ?? false;
}

/** The WARC records that a stored page leans on. */
export const placesOf = (page: Answer | undefined): Place[] =>
  [
    page?.body,
    page?.rendered,
    page?.screenshot,
    ...(page?.parts ?? []).map((part) => ({ ...part, length: part.withRequest })),
  ].flatMap((place) => place ?? []);

export async function readDocument(
  blobs: Blobs,
  job: string,
  capture: Capture,
  options?: ReadOptions,
): Promise<Document> {
  const { url, at: fetchedAt, segment } = capture;
  return new Document({ url, fetchedAt, run: parseInt(segment), ...(await readBody(blobs, job, capture, options)) });
}
