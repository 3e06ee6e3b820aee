/** Sends each sink what is queued for it. Sinks are served side by side, and none waits for another. */
import { messageOf } from '../errors.ts';
import { getsPages } from '../job/needs.ts';
import type { SinkConfig } from '../job/sink-schema.ts';
import { updateRun } from '../run/run.ts';
import { warn } from '../run/warnings.ts';
import { modulesOf } from '../seeds/modules.ts';
import { drain, offerAgain } from './drain.ts';
import { sinkId } from '../seeds/former-sinks.ts';
import { queueOf, sortOutbox } from './outbox.ts';
import { rulesInForce } from './when.ts';
import { withTimeout, type Round, type SinkResult } from './round.ts';
import { whenAllowed } from './sink-state.ts';
import type { ServedSink } from './batches.ts';
import { openSink, sinkName } from './sinks/index.ts';

export interface Delivered extends SinkResult {
  id: string;
  sink: string;
  error?: string;
}

const LONGEST_WARNING = 500;

async function serve(round: Round, config: SinkConfig, total: SinkResult): Promise<Partial<SinkResult>> {
  const { backend, run, settings } = round;
  const { store, blobs, writeUserTable } = backend;
  const queue = queueOf(store, run.job, sinkId(config));
  await offerAgain(round, queue);
  const opened = openSink(config, {
    blobs,
    writeUserTable,
    modules: modulesOf(blobs, run.job, settings),
    warn: (text) => warn(backend, run, [text]),
  });
  const timeout = 'timeout' in config ? config.timeout : 0;
  const sink: ServedSink = {
    ...opened,
    getsPages: getsPages(config, settings.job),
    rulesAt: rulesInForce(settings, config),
    deliver: (batch) => withTimeout(round, timeout, opened.deliver(batch)),
  };
  const stop = await whenAllowed(round, config, () => drain(round, queue, sink, total)).finally(() => sink.close());
  if (stop.retryAt !== undefined || stop.error !== undefined) return stop;
  const reason = (await queue.refused(1))[0]?.value.refusal?.reason;
  return reason ? { error: `It refused some pages, which are set aside. ${reason}` } : {};
}

/** A sink has one warning at most, which goes when its queue is empty. */
async function noteBacklogs(
  { backend, run, settings, backsOff }: Round,
  all: Delivered[],
  departed: string[],
): Promise<void> {
  const advice = `The next run or "gossamer deliver ${run.name}" sends the rest.`;
  const sinkWarnings: Record<string, string> = {};
  for (const { id, sink, error, retryAt } of all) {
    const warning = `The sink "${sink}" is behind. ${advice} ${error ?? ''}`.trim().slice(0, LONGEST_WARNING);
    if (error !== undefined || (retryAt !== undefined && !backsOff)) sinkWarnings[id] = warning;
    else if (retryAt !== undefined && run.sinkWarnings?.[id]) sinkWarnings[id] = run.sinkWarnings[id];
  }
  for (const id of departed) {
    const name = settings.formerSinks?.findLast((former) => former.id === id)?.name ?? id.split(':')[0];
    sinkWarnings[id] =
      `The sink "${name}" has left the job, and what it had yet to take is kept. ` +
      `Put it back to send that, or drop it with "gossamer deliver ${run.name} --discard".`;
  }
  if (JSON.stringify(sinkWarnings) !== JSON.stringify(run.sinkWarnings ?? {}))
    await updateRun(backend, run, (run) => ({ ...run, sinkWarnings }));
}

export async function deliverRound(round: Round): Promise<Delivered[]> {
  const sinks = new Map(round.settings.job.sinks.map((config) => [sinkId(config), config]));
  const queued = await sortOutbox(round.backend.store, round.run.job, [...sinks.keys()], round.settings.formerSinks);
  const all = await Promise.all(
    [...sinks].map(async ([id, config]): Promise<Delivered> => {
      const total = { records: 0, changes: 0, hasProgressed: false };
      const { retryAt, error } = queued.includes(id) ? await serve(round, config, total) : {};
      return { id, sink: sinkName(config), ...total, retryAt, error: error === undefined ? error : messageOf(error) };
    }),
  );
  await noteBacklogs(
    round,
    all,
    queued.filter((id) => !sinks.has(id)),
  );
  return all;
}
