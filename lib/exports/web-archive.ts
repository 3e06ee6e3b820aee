/** A run as one WARC file, its index, and both in a WACZ. Each is whole without the runs before it. */
import { cdxjLines, type IndexEntry } from '../archive/cdxj.ts';
import type { Commit } from '../archive/commits.ts';
import type { Outcome, Place } from '../archive/outcome.ts';
import { sortLines } from '../archive/sort-lines.ts';
import { writeWacz } from '../archive/wacz.ts';
import type { Member } from '../archive/warc-reader.ts';
import { RESOURCES, warcinfo } from '../archive/warc.ts';
import type { RunReader } from '../reader/run-reader.ts';
import { byPlace, readIntact } from '../reader/stored.ts';
import { listedPages } from './page-list.ts';

export interface About {
  job: string;
  run: number;
  contact?: string;
  date: number;
  /** What the index calls the WARC file. */
  filename: string;
  /** What a replay tool shows of a WACZ. */
  title?: string;
  description?: string;
}

/** Stored bytes that go into the file: a response or revisit record, and perhaps its request after it. */
interface ArchivedRecord {
  place: Place;
  entry: Omit<IndexEntry, 'filename' | 'offset'>;
}

/** The response of an earlier run that holds an unchanged page's body. An import may have both in one run. */
function original({ answer, record }: Outcome): ArchivedRecord[] {
  if (!answer?.revisit || (record && parseInt(record.segment) === parseInt(answer.body.segment))) return [];
  const { body, type: mime, status, digest } = answer;
  return [{ place: body, entry: { url: body.url, date: body.at, mime, status, digest, length: body.length } }];
}

/** A request record has no place of its own: it reaches from the end of its response to the next response. */
function fetched({ url, at: date, code, record, answer, post }: Outcome, end: number): ArchivedRecord[] {
  if (!record || !answer) return [];
  const [mime, status] = answer.revisit ? ['warc/revisit', code] : [answer.type, answer.status];
  const entry = { url, date, mime, status, digest: answer.digest, post, length: record.length };
  return [{ place: { ...record, length: end - record.offset }, entry }];
}

/** What the browser made of a page. */
const resources = ({ answer }: Outcome): ArchivedRecord[] =>
  (['rendered', 'screenshot'] as const).flatMap((kind) => {
    const place = answer?.[kind];
    if (!place) return [];
    const { prefix, type } = RESOURCES[kind];
    const { url, at: date, digest, length } = place;
    return { place, entry: { url: prefix + url, date, mime: type.split(';')[0]!, status: 200, digest, length } };
  });

/** The parts of a page that this run kept without a visit. */
const earlierParts = ({ answer }: Outcome): ArchivedRecord[] =>
  (answer?.revisit === 'not-due' ? (answer.parts ?? []) : []).map((place) => {
    const { url, at: date, type: mime, status, digest, post, length, withRequest } = place;
    return { place: { ...place, length: withRequest }, entry: { url, date, mime, status, digest, post, length } };
  });

export async function piecesOf(reader: RunReader, commit: Commit): Promise<ArchivedRecord[]> {
  const outcomes = await reader.fetchesOf(commit);
  const places = outcomes.flatMap(({ record, answer }) => [record, answer?.rendered, answer?.screenshot]);
  const starts = places
    .flatMap((place) => (place?.segment === commit.segment ? place.offset : []))
    .sort((a, b) => a - b);
  const ends = new Map(starts.map((start, index) => [start, starts[index + 1] ?? commit.warcBytes]));
  const wanted = outcomes.filter((outcome) => outcome.kind ?? reader.isLastFetch(outcome));
  const own = wanted.flatMap((outcome) => fetched(outcome, ends.get(outcome.record?.offset ?? 0) ?? 0));
  const parts = new Map(
    wanted.flatMap(earlierParts).map((piece) => [`${piece.place.segment} ${piece.place.offset}`, piece]),
  );
  return [
    ...[...wanted.flatMap(original), ...parts.values()].sort(byPlace),
    ...[...own, ...wanted.flatMap(resources)].sort(byPlace),
  ];
}

/** It names no file, so that the index fits the WARC file under any name. */
const opening = ({ job, contact, date }: About): Buffer => warcinfo({ job, contact, date });

const nameOf = ({ place }: ArchivedRecord): string => `${place.segment} ${place.offset}`;

/** Gives the records that are intact, and adds the names of the others to `lost`. */
async function* intactPieces(
  reader: RunReader,
  commit: Commit,
  lost: Set<string>,
): AsyncGenerator<[ArchivedRecord, Member]> {
  const pieces = await piecesOf(reader, commit);
  const left = new Set(pieces);
  for await (const read of readIntact(reader, pieces)) {
    left.delete(read[0]);
    yield read;
  }
  for (const piece of left) lost.add(nameOf(piece));
}

export async function* warcOf(reader: RunReader, about: About, lost = new Set<string>()): AsyncGenerator<Buffer> {
  yield opening(about);
  for (const commit of reader.commits) {
    for await (const [, bytes] of intactPieces(reader, commit, lost)) {
      if (Buffer.isBuffer(bytes)) yield bytes;
      else yield* bytes;
    }
  }
}

/** The offsets are worked out from the segments' indexes. `lost` is what the WARC file leaves out, if that is known. */
async function* indexLines(
  reader: RunReader,
  about: About,
  with304: boolean,
  lost?: Set<string>,
): AsyncGenerator<string> {
  let offset = opening(about).length;
  for (const commit of reader.commits) {
    const pieces = lost ? (await piecesOf(reader, commit)).filter((piece) => !lost.has(nameOf(piece))) : [];
    if (!lost) for await (const [piece] of intactPieces(reader, commit, new Set())) pieces.push(piece);
    for (const { place, entry } of pieces) {
      if (with304 || entry.status !== 304) yield* cdxjLines({ ...entry, filename: about.filename, offset });
      offset += place.length;
    }
  }
}

export const cdxjOf = (reader: RunReader, about: About): AsyncIterable<string> =>
  sortLines(indexLines(reader, about, true));

export function waczOf(reader: RunReader, about: About): AsyncIterable<Buffer> {
  const filename = 'data.warc.gz';
  // The WARC file is written first.
  const lost = new Set<string>();
  return writeWacz({
    title: about.title ?? `${about.job}, run ${about.run}`,
    description: about.description,
    created: about.date,
    warcs: [{ name: filename, content: warcOf(reader, about, lost) }],
    // ReplayWeb.page would show a 304 as an empty page. Without it, it finds the earlier response.
    cdxj: sortLines(indexLines(reader, { ...about, filename }, false, lost)),
    pages: listedPages(reader),
  });
}
