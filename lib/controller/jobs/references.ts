/** Which older runs' WARC files a run points into. The answer is stored, so each index is read for it only once. */
import { commitsOf, readOutcomes, type Storage } from '../../archive/commits.ts';
import type { Outcome } from '../../archive/outcome.ts';
import { type ByteSpan, joinSpans } from '../../archive/spans.ts';
import { jobFolder, padded } from '../../backends/layout.ts';
import type { RunRef } from '../../backends/ports.ts';
import { groupBy } from '../../collections.ts';
import { codeOf } from '../../errors.ts';
import { placesOf } from '../../archive/bodies.ts';

interface SegmentReferences {
  /** The last commit that was read. A run that is continued has later ones. */
  last?: { at: number; segment: string };
  segments: string[];
  /** The parts of those that it points to. A segment that is not named here is needed whole. */
  spans?: Record<string, ByteSpan[]>;
}

/** By segment. `undefined` stands for the whole file. */
export type SpansBySegment = Map<string, ByteSpan[] | undefined>;

/** Past this, further segments are kept whole, so that the controller's memory is enough. */
const MOST_SPANS = 200_000;

export function addReferences(references: SpansBySegment, more: SpansBySegment): void {
  for (const [segment, spans] of more) {
    const known = references.has(segment) ? references.get(segment) : [];
    references.set(segment, known && spans && joinSpans([...known, ...spans]));
  }
}

function referencesIn(outcomes: Outcome[], run: number): Map<string, ByteSpan[]> {
  const places = outcomes
    .flatMap(({ answer, earlier }) => [answer, earlier])
    .flatMap(placesOf)
    .filter(({ segment }) => parseInt(segment) !== run);
  const bySegment = [...groupBy(places, ({ segment }) => segment)];
  return new Map(
    bySegment.map(([segment, own]) => [segment, own.map(({ offset, length }) => [offset, offset + length])]),
  );
}

async function stored({ blobs }: Storage, name: string): Promise<SegmentReferences> {
  try {
    return JSON.parse((await blobs.get(name)).toString()) as SegmentReferences;
  } catch (error) {
    if (error instanceof SyntaxError || codeOf(error) === 'NOT_FOUND') return { segments: [] };
    throw error;
  }
}

/** The run must have no session open. Returns `undefined` if time ran out; the next call goes on from there. */
export async function referencesOf(
  storage: Storage,
  ref: RunRef,
  mustStop: () => boolean,
): Promise<SpansBySegment | undefined> {
  const name = `${jobFolder(ref.job)}references/${padded(ref.run, 5)}.json`;
  const known = await stored(storage, name);
  const references: SpansBySegment = new Map(known.segments.map((segment) => [segment, known.spans?.[segment]]));
  let { last } = known;
  let isWhole = true;
  for await (const commit of commitsOf(storage, ref, last && padded(last.at))) {
    if (commit.segment === known.last?.segment) continue;
    if ((last?.at ?? 0) > (known.last?.at ?? 0) && mustStop()) {
      isWhole = false;
      break;
    }
    const found: SpansBySegment = referencesIn(await readOutcomes(storage, ref.job, commit), ref.run);
    const spanCount = [...references.values()].reduce((sum, spans) => sum + (spans?.length ?? 0), 0);
    if (spanCount > MOST_SPANS) for (const segment of found.keys()) found.set(segment, undefined);
    addReferences(references, found);
    last = { at: commit.at, segment: commit.segment };
  }
  if (last !== known.last) {
    const saved = { last, segments: [...references.keys()], spans: Object.fromEntries(references) };
    await storage.blobs.put(name, [Buffer.from(JSON.stringify(saved))]);
  }
  return isWhole ? references : undefined;
}
