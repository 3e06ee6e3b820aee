/** Turns what a run has queued for a sink into messages, which take its place in the queue. */
import { padded } from '../../backends/layout.ts';
import { slices } from '../../collections.ts';
import { fingerprint } from '../../pipeline/changes/identity.ts';
import { readBatches, type ServedSink } from '../batches.ts';
import type { PendingDelivery, SinkQueue } from '../outbox.ts';
import type { Round } from '../round.ts';
import type { SinkBatch } from '../sinks/sink.ts';
import { type Digest, messagesOf } from './messages.ts';

/** A run with more commits than this has several digests. */
const MOST_COMMITS = 2000;
const MOST_CHANGES = 2000;
const COMMITS_AT_ONCE = 8;

async function wholeBatch(round: Round, pending: PendingDelivery, sink: ServedSink): Promise<SinkBatch> {
  const { pages, batchOf } = await readBatches(round, pending, sink);
  return batchOf([...pages.keys()]);
}

/** Messages are named by their content, so a crash half way can repeat one but not overwrite it with a shorter one. */
export async function composeDigest(round: Round, queue: SinkQueue, sink: ServedSink): Promise<void> {
  const first = await queue.first(MOST_COMMITS);
  const { run, sinks } = first[0]!.value;
  const waiting = first.filter(({ value }) => value.run === run && !value.attached?.message);
  const digest: Digest = { job: round.run.name, run, notices: [], changes: [], count: 0 };
  let read = 0;
  for (const some of slices(waiting, COMMITS_AT_ONCE)) {
    if (read > 0 && round.isOver()) break;
    for (const { notices = [], changes } of await Promise.all(
      some.map(({ value }) => wholeBatch(round, value, sink)),
    )) {
      digest.notices.push(...notices);
      digest.changes.push(...changes.slice(0, MOST_CHANGES - digest.changes.length));
      digest.count += changes.length;
    }
    read += some.length;
  }
  digest.changes.sort((a, b) => Number(a.url > b.url) - Number(a.url < b.url));
  const messages = messagesOf(digest, sink.digest!);
  const name = fingerprint(JSON.stringify(messages));
  await queue.replace(
    waiting.slice(0, read),
    messages.map((message, index) => ({ run, sinks, attached: { id: `${name}-${padded(index, 2)}`, message } })),
  );
}
