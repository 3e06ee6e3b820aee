import type { Outcome, Resource } from '../../archive/outcome.ts';
import { digestOf, RESOURCES, resourceRecord } from '../../archive/warc.ts';
import { bodyFrom } from '../../fetch/body/body.ts';
import type { SegmentWriter } from '../../archive/segment.ts';
import type { RenderedPage } from './types.ts';

/** Adds a page's rendered HTML and its screenshot to the segment. Returns the outcome with their places. */
export function withRenderingRecords(
  segment: SegmentWriter,
  outcome: Outcome,
  { document, screenshot, parts }: RenderedPage,
): Outcome {
  const { url, at } = outcome;
  function add(kind: keyof typeof RESOURCES, content: Buffer): Resource {
    const digest = digestOf(bodyFrom(content));
    const record = resourceRecord({ kind, url, date: at, content, digest, served: document?.head.headers });
    return { ...segment.addRecord(record), url, at, digest };
  }
  const answer = {
    ...outcome.answer!,
    parts: document && parts,
    rendered: document && add('rendered', document.body),
    screenshot: screenshot && add('screenshot', screenshot),
  };
  return { ...outcome, answer };
}
