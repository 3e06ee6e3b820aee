/** Queues what a job has asked to hear of its runs. A trouble that lasts is told once, until a run is without it. */
import { keys, padded, partitions } from '../backends/layout.ts';
import type { Backend } from '../backends/ports.ts';
import { read } from '../backends/table.ts';
import { groupBy } from '../collections.ts';
import type { Job } from '../job/schema.ts';
import { fingerprint } from '../pipeline/changes/identity.ts';
import type { Notice } from '../pipeline/plugins/define.ts';
import type { Run } from '../run/run.ts';
import { counted } from '../wording.ts';
import type { PendingDelivery } from './outbox.ts';
import { noticesFor } from './when.ts';

/** Of each event, so that a wide crawl's notices fit in one item. */
const MOST_NOTICES = 100;
const MOST_REMEMBERED = 10_000;

const signOf = ({ event, host, url }: Notice): string => fingerprint(`${event} ${url ?? host}`).slice(0, 10);

/** `troubles` are all that the run has. With `isPartial` they are only added to those known. */
export async function queueNotices(
  { store, clock }: Backend,
  run: Run,
  job: Job,
  troubles: Notice[],
  isPartial = false,
): Promise<void> {
  const rules = job.sinks.flatMap(({ when = [] }) => when);
  const key = keys.sink(run.job, 'notices');
  const told = new Set(await read<string[]>(store, key));
  const wanted = noticesFor(rules, troubles).slice(0, MOST_REMEMBERED);
  const news = wanted.filter((notice) => !told.has(signOf(notice)));
  const notices = [...groupBy(news, ({ event }) => event)].flatMap(([event, all]) =>
    all.length > MOST_NOTICES
      ? [
          ...all.slice(0, MOST_NOTICES),
          { event, text: `The same holds for ${counted(all.length - MOST_NOTICES, 'more host')}.` },
        ]
      : all,
  );
  if (notices.length > 0) {
    const id = fingerprint(JSON.stringify(notices));
    const value: PendingDelivery = { run: run.run, attached: { id, at: clock.now(), notices } };
    await store.write([{ partition: partitions.outbox(run.job), sort: `${padded(run.run, 8)} notices ${id}`, value }]);
  }
  await store.write([{ ...key, value: [...new Set([...(isPartial ? told : []), ...wanted.map(signOf)])] }]);
}
