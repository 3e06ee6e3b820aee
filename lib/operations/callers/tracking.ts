/** How a page's Markdown differs from what the callers who track it saw last. It belongs to no job. */
import { hash } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { blobNames } from '../../backends/layout.ts';
import type { Blobs } from '../../backends/ports.ts';
import { codeOf } from '../../errors.ts';

export interface PageVersion {
  /** When it was fetched. */
  at: number;
  /** `null` if the page was gone. */
  markdown: string | null;
}

export interface Tracked {
  status: 'new' | 'same' | 'changed' | 'removed';
  previous?: PageVersion;
}

/** A crawl's pages are compared when they are first read, which may be twice at once, or after a later scrape. */
const VERSIONS_KEPT = 3;

async function versionsIn(blobs: Blobs, name: string): Promise<PageVersion[]> {
  try {
    return (JSON.parse(gunzipSync(await blobs.get(name)).toString()) as { versions: PageVersion[] }).versions;
  } catch (error) {
    if (codeOf(error) === 'NOT_FOUND' || codeOf(error).startsWith('Z_')) return [];
    throw error;
  }
}

function statusOf({ markdown }: PageVersion, previous: PageVersion | undefined): Tracked['status'] {
  if (markdown === null) return 'removed';
  if (typeof previous?.markdown !== 'string') return 'new';
  return previous.markdown === markdown ? 'same' : 'changed';
}

/** `series` is all that tells one line of versions from another: the URL, a tag, and how the page is read. */
export async function trackPage(blobs: Blobs, series: unknown, version: PageVersion): Promise<Tracked> {
  const name = blobNames.tracked(hash('sha256', JSON.stringify(series)));
  const others = (await versionsIn(blobs, name)).filter(({ at }) => at !== version.at);
  const versions = [...others, version].sort((a, b) => a.at - b.at).slice(-VERSIONS_KEPT);
  await blobs.put(name, [gzipSync(JSON.stringify({ version: 1, versions }))]);
  const previous = others.findLast(({ at }) => at < version.at);
  return { status: statusOf(version, previous), previous };
}
