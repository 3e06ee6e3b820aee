/**
 * What is still to be sent to a job's sinks. A commit leaves one item in the outbox, which is then copied to a queue for each sink
 * in the same partition. So every sink goes at its own pace, and one that is down costs the others no reading.
 */
import type { Commit } from '../archive/commits.ts';
import { padded, partitions } from '../backends/layout.ts';
import type { Item, Key, Range, Store } from '../backends/ports.ts';
import { pages } from '../backends/table.ts';
import type { FormerSink } from '../seeds/former-sinks.ts';
import type { Notice } from '../pipeline/plugins/define.ts';
import type { Message } from './digest/messages.ts';

export interface PendingDelivery {
  run: number;
  /** What is to be sent: a commit's pages, or else what is in `attached`. */
  commit?: Commit;
  /** Notices of the run, or a message of its digest. They follow its commits, in the order of their ids. */
  attached?: { id: string; at?: number; notices?: Notice[]; message?: Message };
  /** The job's sinks when this was queued. */
  sinks?: string[];
  /** Which of the commit's pages are left, and how many to send at once. Absent until the first attempt. */
  pages?: number[];
  size?: number;
  /** Where the next batch has been sent in part: the fingerprint of the last part that was taken. */
  sentUpTo?: string;
  /** It waits for the end of its run. */
  isClosing?: true;
  /** Failed attempts in a row, and when to make the next. */
  failures?: number;
  retryAt?: number;
  /** It is set aside, and holds up nothing. */
  refusal?: { reason: string; inRun: number };
}

/** One sink's pending deliveries: those set aside, and after them the rest in the order of sending. */
export interface SinkQueue {
  /** The first pending delivery to send, or the first of a later commit than that of `passed`. */
  next(passed?: Key): Promise<Item<PendingDelivery> | undefined>;
  /** The first pending deliveries to send. */
  first(limit: number): Promise<Item<PendingDelivery>[]>;
  /** The oldest pending deliveries that are set aside. */
  refused(limit: number): Promise<Item<PendingDelivery>[]>;
  /** Puts some pending deliveries, and only then takes others out, so a crash can repeat a batch but not lose one. */
  replace(old: Key[], deliveries: PendingDelivery[]): Promise<void>;
}

type KeyRange = Pick<Range, 'partition' | 'from' | 'to'>;

/** The same pending delivery, with no failure held against it. */
export const withoutFailures = ({
  run,
  commit,
  attached,
  sinks,
  pages,
  isClosing,
}: PendingDelivery): PendingDelivery => ({
  run,
  commit,
  attached,
  sinks,
  pages,
  isClosing,
});

/** When it was queued. */
export const timeOf = ({ commit, attached }: PendingDelivery): number => commit?.at ?? attached!.at ?? 0;

const typeOf = (sink: string): string => sink.split(':')[0]!;

/** A commit's own item begins with a digit, so it sorts before every queue. */
const unsorted = (job: string): KeyRange => ({ partition: partitions.outbox(job), to: '~' });

const spanOf = (job: string, sink: string, from = '', to = '~'): KeyRange => ({
  partition: partitions.outbox(job),
  from: `~${sink} ${from}`,
  to: `~${sink} ${to}`,
});

/** The pending deliveries that one commit is split into share no page, so the first page tells them apart. */
function sortOf(sink: string, { run, commit, attached, pages, isClosing, refusal }: PendingDelivery): string {
  const place = commit
    ? `${isClosing ? 1 : 0} ${padded(commit.at)} ${commit.segment}`
    : `${attached!.message ? 3 : 2} ${attached!.id}`;
  return `~${sink} ${refusal ? '!' : ''}${padded(run, 8)} ${place} ${padded(pages?.[0] ?? 0, 5)}`;
}

async function replace(
  store: Store,
  job: string,
  old: Key[],
  deliveries: [sink: string, PendingDelivery][],
): Promise<void> {
  const partition = partitions.outbox(job);
  const puts = deliveries.map(([sink, value]) => ({ partition, sort: sortOf(sink, value), value }));
  const kept = new Set(puts.map(({ sort }) => sort));
  await store.write(puts);
  await store.write(
    old.filter(({ sort }) => !kept.has(sort)).map(({ sort }) => ({ partition, sort, value: undefined })),
  );
}

export const queueOf = (store: Store, job: string, sink: string): SinkQueue => ({
  async next(passed) {
    const span = spanOf(job, sink, '0');
    const from = passed ? passed.sort.replace(/\d+$/, '~') : span.from;
    return (await store.query<PendingDelivery>({ ...span, from, limit: 1 }))[0];
  },
  first: (limit) => store.query<PendingDelivery>({ ...spanOf(job, sink, '0'), limit }),
  refused: (limit) => store.query<PendingDelivery>({ ...spanOf(job, sink, '!', '!~'), limit }),
  replace: (old, deliveries) =>
    replace(
      store,
      job,
      old,
      deliveries.map((pending) => [sink, pending]),
    ),
});

/** The sinks that have a queue. */
async function sinksWithQueues(store: Store, job: string): Promise<string[]> {
  const sinks: string[] = [];
  for (let from = '~'; ; from = spanOf(job, sinks.at(-1)!).to!) {
    const [first] = await store.query<PendingDelivery>({ partition: partitions.outbox(job), from, limit: 1 });
    if (!first) return sinks;
    sinks.push(first.sort.slice(1, first.sort.indexOf(' ')));
  }
}

/** A message is written for people, so only these can send one. */
const DIGEST_TYPES = ['slack', 'discord', 'ntfy', 'email'];

/** Who takes over from a sink that has left the job. One that the job does not remember is known only by its type. */
function successorsOf(departed: string, pending: PendingDelivery, sinks: string[], former: FormerSink[]): string[] {
  const known = former.findLast(({ id }) => id === departed);
  if (!known) return sinks.filter((sink) => typeOf(sink) === typeOf(departed) && !pending.sinks?.includes(sink));
  const canSend = (sink: string): boolean => !pending.attached?.message || DIGEST_TYPES.includes(typeOf(sink));
  return sinks.filter((sink) => sink === known.successor && canSend(sink));
}

/**
 * Brings the queues up to date, and returns the sinks that have one. The queue of a sink that was edited passes to the
 * sink that it has become. That of a sink which has left the job stays, since the sink may come back.
 */
export async function sortOutbox(
  store: Store,
  job: string,
  sinks: string[],
  former: FormerSink[] = [],
): Promise<string[]> {
  type Copy = [sink: string, PendingDelivery];
  async function move(span: KeyRange, copiesOf: (pending: PendingDelivery) => Copy[]): Promise<void> {
    for await (const items of pages<PendingDelivery>(store, span)) {
      const copies = items.map(({ value }) => copiesOf(withoutFailures(value)));
      const moved = items.filter((_, index) => copies[index]!.length > 0);
      if (moved.length > 0) await replace(store, job, moved, copies.flat());
    }
  }

  const absent = former.filter(({ successor }) => !successor);
  await move(unsorted(job), (pending) => {
    const owed = absent.filter(({ until }) => timeOf(pending) <= until).map(({ id }) => id);
    return [...new Set([...sinks, ...owed])].map((sink) => [sink, { ...pending, sinks }]);
  });
  const queued = await sinksWithQueues(store, job);
  const departed = queued.filter((sink) => !sinks.includes(sink));
  for (const sink of departed) {
    await move(spanOf(job, sink), (pending) =>
      successorsOf(sink, pending, sinks, former).map((heir) => {
        // Sinks of another type may count a commit's pages in another way.
        const pages = typeOf(heir) === typeOf(sink) || pending.isClosing ? pending.pages : undefined;
        return [heir, { ...pending, sinks, pages }];
      }),
    );
  }
  return departed.length > 0 ? sinksWithQueues(store, job) : queued;
}

/** Empties the queues of the sinks that have left the job. Returns how many sinks that was. */
export async function discardQueues(
  store: Store,
  job: string,
  sinks: string[],
  former?: FormerSink[],
): Promise<number> {
  const departed = (await sortOutbox(store, job, sinks, former)).filter((sink) => !sinks.includes(sink));
  for (const sink of departed)
    for await (const items of pages(store, spanOf(job, sink))) await replace(store, job, items, []);
  return departed.length;
}
