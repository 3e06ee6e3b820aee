/** The format `changeTracking`. */
import { structuredPatch, type StructuredPatchHunk } from 'diff';
import * as z from 'zod';
import type { Blobs } from '../../backends/ports.ts';
import type { Document } from '../../document/document.ts';
import { trackPage } from '../../operations/callers/tracking.ts';
import { isoTime } from '../../wording.ts';
import type { Reading } from './settings.ts';

export const changeTrackingSchema = z.object({
  previousScrapeAt: z.string().nullable(),
  changeStatus: z.enum(['new', 'same', 'changed', 'removed']),
  visibility: z.literal('visible'),
  diff: z.object({ text: z.string(), json: z.unknown() }).optional(),
});

type ChangeTracking = z.output<typeof changeTrackingSchema>;

/** Past this many edits, finding the fewest would hold up other callers. */
const MOST_EDITS = 2000;
const LINE_TYPES: Record<string, string> = { '+': 'add', '-': 'del', ' ': 'normal' };

function hunksOf(before: string, after: string): StructuredPatchHunk[] {
  const patch = structuredPatch('', '', `${before}\n`, `${after}\n`, '', '', { maxEditLength: MOST_EDITS, context: 3 });
  if (patch) return patch.hunks;
  const [removed, added] = [before.split('\n').map((line) => `-${line}`), after.split('\n').map((line) => `+${line}`)];
  return [
    { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: [...removed, ...added] },
  ];
}

function diffOf(before: string, after: string): ChangeTracking['diff'] {
  const chunks = hunksOf(before, after).map(({ oldStart, oldLines, newStart, newLines, lines }) => ({
    content: `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    changes: lines.map((content) => ({ type: LINE_TYPES[content[0]!], content })),
  }));
  const lines = chunks.flatMap(({ content, changes }) => [content, ...changes.map((change) => change.content)]);
  return { text: `${lines.join('\n')}\n`, json: { files: [{ from: 'previous', to: 'current', chunks }] } };
}

/** Returns nothing for an error or a part of a page, which must not take the place of the last good version. */
export async function changeTrackingOf(
  blobs: Blobs,
  { page, sourceURL, problem }: { page: Document; sourceURL: string; problem?: string },
  { tag, content, exclude, hasDiff }: Reading,
  markdown: string,
): Promise<ChangeTracking | undefined> {
  const { status: code } = page.head;
  const isGone = code === 404 || code === 410;
  if (!isGone && (code >= 300 || problem)) return undefined;
  const version = { at: page.fetchedAt, markdown: isGone ? null : markdown };
  const { status, previous } = await trackPage(blobs, [new URL(sourceURL).href, tag, content, exclude], version);
  return {
    previousScrapeAt: previous ? isoTime(previous.at) : null,
    changeStatus: status,
    visibility: 'visible',
    ...(hasDiff && status === 'changed' && { diff: diffOf(previous!.markdown!, markdown) }),
  };
}
