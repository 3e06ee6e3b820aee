/** Works through one sink's queue, oldest first. */
import { readBatches, type ServedSink } from './batches.ts';
import { composeDigest } from './digest/compose.ts';
import { type PendingDelivery, type SinkQueue, withoutFailures } from './outbox.ts';
import { backOff, LONGEST_BACK_OFF, type Round, type SinkResult } from './round.ts';
import { type BatchSender, sendBatches, type SendResult } from './send-batches.ts';
import { BatchFailed, SinkBusy, SinkGone } from './sinks/errors.ts';

const OFFERED_ROUTINELY = 10;
const OFFERED_ON_REQUEST = 100_000;

/** Each round that fails looks a little further for a page that the sink will take. */
const suspectsAllowed = ({ failures = 0 }: PendingDelivery): number => Math.min(5 * (failures + 1), 50);

/** What is still to be sent after an attempt. */
function stillPending({ backend, run }: Round, pending: PendingDelivery, result: SendResult): PendingDelivery[] {
  const { left, size, sentUpTo, error, refused, reason = '', hasProgressed } = result;
  const isDown = error !== undefined && !(error instanceof SinkBusy || error instanceof SinkGone);
  const failures = isDown ? (hasProgressed ? 0 : (pending.failures ?? 0)) + 1 : 0;
  const retryAt = backend.clock.now() + (failures && backOff(failures));
  return [
    { ...withoutFailures(pending), pages: refused, refusal: { reason, inRun: run.run } },
    { ...pending, pages: left, size, sentUpTo, failures, retryAt },
  ].filter(({ pages }) => pages.length > 0);
}

/** Some pages wait for the run's end: only then is it known which are copies, and which records have only moved. */
async function sendPending(
  round: Round,
  sink: ServedSink,
  pending: PendingDelivery,
  evidence: Pick<BatchSender, 'isKnownUp' | 'mostSuspects'>,
): Promise<{ result: SendResult; remains: PendingDelivery[] }> {
  const batches = await readBatches(round, pending, sink);
  const all = [...batches.pages.keys()];
  const isProvisional = (index: number): boolean => batches.pages[index]!.isProvisional;
  const closing = pending.pages ? [] : all.filter(isProvisional);
  const sender = { ...batches, ...sink, ...evidence, isOver: round.isOver };
  const result = await sendBatches(sender, pending, pending.pages ?? all.filter((index) => !isProvisional(index)));
  const later: PendingDelivery[] =
    closing.length > 0 ? [{ ...withoutFailures(pending), pages: closing, isClosing: true }] : [];
  return { result, remains: [...later, ...stillPending(round, pending, result)] };
}

/** What a sink refused goes back to its place in the queue: a little of it once a run, and all of it on request. */
export async function offerAgain({ run, isRoutine }: Round, queue: SinkQueue): Promise<void> {
  const refused = await queue.refused(isRoutine ? OFFERED_ROUTINELY : OFFERED_ON_REQUEST);
  const due = refused.filter(({ value }) => !isRoutine || value.refusal!.inRun < run.run);
  const restored = due.map(({ value }) => withoutFailures(value));
  if (due.length > 0) await queue.replace(due, restored);
}

/** Adds what it sends to `total`, and returns why it stopped short, if it did. */
export async function drain(
  round: Round,
  queue: SinkQueue,
  sink: ServedSink,
  total: SinkResult,
): Promise<Pick<SinkResult, 'retryAt' | 'error'>> {
  const { backend, run, backsOff } = round;
  let next = await queue.next();
  const retryAt = next?.value.retryAt ?? 0;
  if (backsOff && retryAt > backend.clock.now()) return { retryAt };
  /** Pages have failed that may or may not be at fault, so later ones are tried to see whether the sink is up. */
  let doubt: { retryAt?: number; error: unknown; allowed: number } | undefined;
  let knownUpBefore = '';
  const needsDigest = ({ attached }: PendingDelivery): boolean => sink.digest !== undefined && !attached?.message;
  const waitsForEnd = (pending: PendingDelivery): boolean =>
    backsOff &&
    pending.run === run.run &&
    !pending.attached &&
    (needsDigest(pending) || (pending.isClosing === true && pending.commit!.at > (run.moves?.doneAt ?? 0)));
  while (next && !waitsForEnd(next.value)) {
    if (needsDigest(next.value)) {
      if (round.isOver()) return { retryAt: backend.clock.now() };
      const error = await composeDigest(round, queue, sink).catch((error: unknown) => error);
      if (error) return { error, retryAt: backend.clock.now() + LONGEST_BACK_OFF };
      next = await queue.next();
      continue;
    }
    const mostSuspects = doubt?.allowed ?? suspectsAllowed(next.value);
    const evidence = { isKnownUp: next.sort < knownUpBefore, mostSuspects };
    const sent = await sendPending(round, sink, next.value, evidence).catch((error: unknown) => ({ error }));
    // A commit that cannot be read holds up its sink, and must not hold up the run.
    if ('error' in sent) return { error: sent.error, retryAt: backend.clock.now() + LONGEST_BACK_OFF };
    const { result, remains } = sent;
    await queue.replace([next], remains);
    total.records += result.records;
    total.changes += result.changes;
    total.hasProgressed ||= result.hasProgressed;

    if (doubt && result.hasProgressed) {
      [doubt, knownUpBefore] = [undefined, next.sort];
    } else if (result.left.length > 0) {
      const stop = { retryAt: remains.at(-1)!.retryAt, error: result.error };
      const allowed: number = mostSuspects - result.left.length;
      if (!(result.error instanceof BatchFailed) || allowed <= 0 || round.isOver()) return doubt ?? stop;
      doubt = { ...(doubt ?? stop), allowed };
    }
    next = await queue.next(doubt && next);
  }
  return doubt ?? {};
}
