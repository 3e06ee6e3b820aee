/**
 * A crawl's pages as documents. The SDK reads them all again at each poll, so they are made once, a few at a time, and kept
 * with the job.
 */
import { gunzipSync, gzipSync } from 'node:zlib';
import { readBody } from '../../archive/bodies.ts';
import type { Commit } from '../../archive/commits.ts';
import { unlessDamaged } from '../../archive/damage.ts';
import { type Answer, isSeed, type Outcome } from '../../archive/outcome.ts';
import { verdictOf } from '../../archive/verdict.ts';
import { blobNames } from '../../backends/layout.ts';
import { codeOf } from '../../errors.ts';
import type { RunReader } from '../../reader/run-reader.ts';
import { readPages } from '../../reader/stored.ts';
import { documentOf, type FirecrawlDocument } from './document.ts';
import type { Reading } from './settings.ts';

type StoredPage = Outcome & { answer: Answer };

const [GROUP_PAGES, GROUP_BYTES] = [50, 2_000_000];

const isStoredPage = (outcome: Outcome): outcome is StoredPage =>
  !outcome.kind && outcome.disposition === 'succeeded' && verdictOf(outcome).result === 'stored';

/** What the caller asked for, which is not where a redirect has led. */
export const sourceUrlOf = (outcome: Outcome): string => (isSeed(outcome) && outcome.seed) || outcome.url;

/** The groups depend only on the commit, so every reader finds the same. */
function groupsOf(pages: StoredPage[]): StoredPage[][] {
  const groups: StoredPage[][] = [];
  let bytes = Infinity;
  for (const page of pages) {
    const size = page.answer.bytes + (page.answer.screenshot?.length ?? 0);
    if ((bytes += size) > GROUP_BYTES || groups.at(-1)!.length >= GROUP_PAGES) {
      groups.push([]);
      bytes = size;
    }
    groups.at(-1)!.push(page);
  }
  return groups;
}

async function convert(reader: RunReader, pages: StoredPage[], reading: Reading): Promise<FirecrawlDocument[]> {
  const { blobs } = reader.storage;
  const made = new Map<StoredPage, FirecrawlDocument>();
  for await (const [outcome, page] of readPages(reader, pages)) {
    const picture =
      outcome.answer.screenshot && (await unlessDamaged(readBody(blobs, reader.job, outcome.answer.screenshot)));
    const source = {
      page,
      sourceURL: sourceUrlOf(outcome),
      screenshot: picture?.body.bytes(),
      problem: verdictOf(outcome).lack?.reason,
    };
    made.set(outcome, await documentOf(blobs, source, reading));
  }
  const lost = (outcome: StoredPage): FirecrawlDocument => ({
    metadata: {
      sourceURL: sourceUrlOf(outcome),
      url: outcome.url,
      statusCode: outcome.answer.status,
      error: 'Its stored copy is damaged.',
    },
  });
  return pages.map((outcome) => made.get(outcome) ?? lost(outcome));
}

async function readGroup(
  reader: RunReader,
  name: string,
  pages: StoredPage[],
  reading: Reading,
): Promise<FirecrawlDocument[]> {
  const { blobs } = reader.storage;
  try {
    return (JSON.parse(gunzipSync(await blobs.get(name)).toString()) as { documents: FirecrawlDocument[] }).documents;
  } catch (error) {
    if (codeOf(error) !== 'NOT_FOUND' && !codeOf(error).startsWith('Z_')) throw error;
  }
  const documents = await convert(reader, pages, reading);
  await blobs.put(name, [gzipSync(JSON.stringify({ version: 1, documents }), { level: 1 })]);
  return documents;
}

/** A way to get each of a commit's documents. Only the latest group is held in memory. */
export async function documentsIn(
  reader: RunReader,
  commit: Commit,
  reading: Reading,
): Promise<(() => Promise<FirecrawlDocument>)[]> {
  let held: { number: number; documents: FirecrawlDocument[] } | undefined;
  return groupsOf((await reader.fetchesOf(commit)).filter(isStoredPage)).flatMap((pages, number) => {
    async function documentAt(index: number): Promise<FirecrawlDocument> {
      const name = blobNames.documents(reader.job, commit.segment, number);
      if (held?.number !== number) held = { number, documents: await readGroup(reader, name, pages, reading) };
      return held.documents[index]!;
    }
    return pages.flatMap((page, index) => (reader.isLastFetch(page) ? [() => documentAt(index)] : []));
  });
}
