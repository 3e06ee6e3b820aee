/** Rewrites deleted runs' WARC files without the records that no kept run points to. Every step can be repeated. */
import { readMember } from '../../archive/bodies.ts';
import { type ByteSpan, bytesIn } from '../../archive/spans.ts';
import { compactedName, formatSpans, keptBytes, originalName } from '../../archive/warc-files.ts';
import { warcinfo } from '../../archive/warc.ts';
import { FORMATS, raiseFormat } from '../../backends/format.ts';
import { blobNames, jobFolder } from '../../backends/layout.ts';
import type { Backend, BlobInfo } from '../../backends/ports.ts';
import { collect, groupBy } from '../../collections.ts';
import type { Run } from '../../run/run.ts';
import { unlessDamaged } from '../../archive/damage.ts';

/** A file is rewritten once a quarter of it is dead, so a record is copied about three times for each that dies. */
const LEAST_DEAD_SHARE = 0.25;
const LEAST_DEAD_BYTES = 4096;

async function compact(backend: Backend, run: Run, segment: string, spans: ByteSpan[], files: BlobInfo[]) {
  const { blobs, clock, store } = backend;
  const live = bytesIn(spans);
  const held = Math.min(...files.map(keptBytes));
  const isWorthIt = held - live >= Math.max(LEAST_DEAD_BYTES, LEAST_DEAD_SHARE * held);
  async function* content(): AsyncGenerator<Buffer> {
    yield warcinfo({ job: run.name, date: clock.now(), keptRanges: formatSpans(spans) });
    for (const [offset, end] of spans) {
      const bytes = await readMember(blobs, run.job, { segment, offset, length: end - offset });
      yield* Buffer.isBuffer(bytes) ? [bytes] : bytes;
    }
  }
  if (isWorthIt) {
    await raiseFormat(store, FORMATS.compactedWarcs);
    await blobs.put(compactedName(blobNames.warc(run.job, segment), live), content());
  }
  // Only larger files go, so two processes that compact at once cannot remove each other's last copy.
  const replaced = files.filter((file) => keptBytes(file) > (isWorthIt ? live : held));
  if (replaced.length > 0) await blobs.delete(replaced.map(({ name }) => name));
}

/** `inUse` has the spans of each segment that may be compacted. What time does not allow is left for the next deletion. */
export async function compactSegments(
  backend: Backend,
  run: Run,
  inUse: Map<string, ByteSpan[]>,
  mustStop: () => boolean,
): Promise<void> {
  if (inUse.size === 0) return;
  const listed = await collect(backend.blobs.list(`${jobFolder(run.job)}warc/`));
  const versions = groupBy(listed, ({ name }) => originalName(name));
  for (const [segment, spans] of inUse) {
    if (mustStop()) return;
    const files = versions.get(blobNames.warc(run.job, segment));
    // A damaged file stays as it is, for what can still be read of it.
    if (files) await unlessDamaged(compact(backend, run, segment, spans, files));
  }
}
