/** Sends one sink the pages of one commit, a batch at a time. */
import { messageOf } from '../errors.ts';
import { fingerprint } from '../pipeline/changes/identity.ts';
import { excerpt } from '../text-file.ts';
import type { PendingDelivery } from './outbox.ts';
import { BatchFailed, BatchRefused, BatchTimedOut } from './sinks/errors.ts';
import type { Batches, OpenSink, SinkBatch } from './sinks/sink.ts';

export interface BatchSender extends Batches, Pick<OpenSink, 'deliver' | 'split'> {
  /** Whether to begin no further request. */
  isOver(): boolean;
  /** The sink has just taken later pages, so a page that fails alone is at fault itself. */
  isKnownUp: boolean;
  /** How many pages may fail alone in a row before the sink counts as down. */
  mostSuspects: number;
}

export interface SendResult extends Pick<PendingDelivery, 'sentUpTo'> {
  /** How many the sink took, in whole batches. */
  records: number;
  changes: number;
  /** The sink took something, if only a part of a batch. */
  hasProgressed: boolean;
  /** The pages still to be sent, how many to try at once, and the failure that stopped them, if one did. */
  left: number[];
  size: number;
  error?: unknown;
  /** The pages that it refused though they came alone, and its last reason. */
  refused: number[];
  reason?: string;
}

const PAGES_A_BATCH = 250;

const isEmpty = ({ records, changes, retired = [], notices = [], message }: SinkBatch): boolean =>
  !message && records.length + changes.length + retired.length + notices.length === 0;

/** Goes on after the part that was sent last. Returns whether it got to the end. */
async function sendParts(sender: BatchSender, batch: SinkBatch, result: SendResult): Promise<boolean> {
  const parts = sender.split?.(batch) ?? [batch];
  const signs = parts.map((part) => (parts.length > 1 ? fingerprint(JSON.stringify(part)) : ''));
  const first = result.sentUpTo ? signs.indexOf(result.sentUpTo) + 1 : 0;
  for (let at = first; at < parts.length; at++) {
    if (at > first && sender.isOver()) return false;
    await sender.deliver(parts[at]!);
    Object.assign(result, { hasProgressed: true, sentUpTo: signs[at] });
  }
  return true;
}

/**
 * A batch that is refused is halved, until it is small enough or the page at fault is found. Where the sink may also
 * be down, such a page is only a suspect. It counts as refused if it fails again after a later page was taken.
 */
export async function sendBatches(sender: BatchSender, pending: PendingDelivery, pages: number[]): Promise<SendResult> {
  const { size = PAGES_A_BATCH, sentUpTo } = pending;
  const left = [...pages];
  const result: SendResult = { records: 0, changes: 0, hasProgressed: false, left, size, sentUpTo, refused: [] };
  const suspects: number[] = [];
  const overtaken = new Set(sender.isKnownUp ? pages : []);
  while (left.length > 0 && suspects.length < sender.mostSuspects && !sender.isOver()) {
    const indexes = left.slice(0, result.size);
    try {
      const batch = await sender.batchOf(indexes);
      if (!isEmpty(batch) && !(await sendParts(sender, batch, result))) break;
      result.records += batch.records.length;
      result.changes += batch.message?.changes ?? batch.changes.length;
      result.sentUpTo = undefined;
      left.splice(0, indexes.length);
      if (isEmpty(batch)) continue;
      for (const index of suspects) overtaken.add(index);
      result.size = suspects.length > 0 ? 1 : Math.min(2 * result.size, PAGES_A_BATCH);
      result.error = undefined;
      left.unshift(...suspects.splice(0));
    } catch (error) {
      const isRefusal = error instanceof BatchRefused || error instanceof BatchFailed;
      if (isRefusal || error instanceof BatchTimedOut) result.size = Math.ceil(indexes.length / 2);
      if (!isRefusal) return { ...result, left: [...suspects, ...left], error };
      result.sentUpTo = undefined;
      if (error instanceof BatchFailed) result.error = error;
      if (indexes.length > 1) continue;
      const index = left.shift()!;
      if (error instanceof BatchFailed && !overtaken.has(index)) {
        suspects.push(index);
      } else {
        result.refused.push(index);
        result.reason = `One is ${excerpt(sender.pages[index]!.name)}. ${messageOf(error)}`;
        result.error = undefined;
      }
    }
  }
  // A sink that was only down gets the same batch again, under the same id.
  const isDown = suspects.length > 0 && !result.hasProgressed;
  return { ...result, left: [...suspects, ...left], size: isDown ? size : result.size };
}
