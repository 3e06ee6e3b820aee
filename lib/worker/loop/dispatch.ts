/** A fetcher's session: it keeps its slots filled and commits their work, until it must stop. */
import { MOST_REMEMBERED } from '../../frontier/queue.ts';
import { watchCpuDemand } from './cpu-demand.ts';
import type { Fetcher } from './fetcher.ts';
import { wantedLeases } from '../host/leases.ts';
import { createHostSlots } from './host-slots.ts';
import { LONGEST_SLEEP } from '../../run/politeness.ts';
import { createRunMonitor } from './run-monitor.ts';
import type { RunningTurn } from './turn.ts';

/** How long a request in flight may go on once its turn has been told to end. */
const GRACE = 15_000;

/**
 * `ticketed` are the hosts to try first, which keeps fetchers from reaching for the same ones. It rejects on a fault,
 * once every request is over.
 */
export async function runSession(fetcher: Fetcher, ticketed: string[]): Promise<void> {
  const { backend, session, committer, context } = fetcher;
  const { clock } = backend;
  const { sleeper } = committer;
  const monitor = createRunMonitor(fetcher, GRACE);
  const slots = createHostSlots(fetcher, monitor, fail);
  const { turns } = slots;
  const isOutgrown = watchCpuDemand(fetcher);
  let committing: Promise<void> = Promise.resolve();
  let nextLeaseLook = 0;
  let fault: { error: unknown } | undefined;

  function fail(error: unknown): void {
    fault ??= { error };
    slots.halt();
    committer.halt();
    sleeper.interrupt();
  }

  /** A turn whose host another is waiting for gives way. */
  async function giveWay(among: RunningTurn[]): Promise<void> {
    const wanted = await wantedLeases(
      backend,
      among.flatMap(({ leases }) => leases.groups),
    );
    for (const turn of among) if (turn.leases.groups.some((group) => wanted.has(group))) turn.dismiss(Infinity);
  }

  /** A single page does not wait for the commit. Each turn gets a URL first, so that a stream of pages stops no crawl. */
  async function giveWayToPages(): Promise<void> {
    if ((monitor.run().wantedUntil ?? 0) <= clock.now() || clock.now() < nextLeaseLook) return;
    nextLeaseLook = monitor.nextPoll();
    await giveWay([...turns.values()].filter((turn) => turn.hasSettled()));
  }

  async function commit(): Promise<void> {
    const { hosts, settlements, wakes, claimed } = committer.draft();
    // A turn that begins during the commit may follow another fetcher's, which has changed the items.
    const queues = new Map(fetcher.queues);
    for (const host of new Set(settlements.map(({ entry }) => entry.host))) {
      const facts = hosts.has(host) ? undefined : turns.get(host)?.news();
      if (facts) hosts.set(host, { host, facts });
    }
    const made = await committer.commit(
      async () => void (await Promise.all([fetcher.jars.save(), giveWay([...turns.values()])])),
    );
    const ended = [...hosts.values()].filter(({ end }) => end);
    for (const { host } of ended) slots.release(host);
    for (const item of claimed) queues.get(item.value.host)?.remember(item, MOST_REMEMBERED / queues.size);
    for (const queue of fetcher.queues.values()) queue.refresh();
    context.onCommit?.(made);
    // Other fetchers' finds, and this one's, may have woken hosts. Looking costs a read for each shard.
    if (slots.isCrowded() || wakes || ended.length > 0 || !monitor.isAlone()) slots.lookSoon();
    sleeper.interrupt();
  }

  function shed(): void {
    const staying = [...turns.values()].filter((turn) => !turn.isDismissed());
    for (const turn of monitor.isEnding() ? turns.values() : staying.slice(monitor.slots())) turn.dismiss(GRACE);
  }

  async function dispatch(): Promise<void> {
    await monitor.poll();
    if (!monitor.isEnding() && !monitor.isAlone()) await slots.claim(ticketed.slice(0, monitor.slots()));
    while (!fault) {
      if (await monitor.poll()) slots.lookSoon();
      await giveWayToPages();
      if (context.cpuMs && (await isOutgrown(turns.values()))) monitor.end();
      shed();
      const isTaking = slots.isTaking();
      if (isTaking && slots.nextLook() <= clock.now()) await slots.fill();
      const lookAt = isTaking ? slots.nextLook() : Infinity;

      const situation = { hurry: turns.size === 0 || monitor.isStrained(), hasFreeSlots: turns.size < monitor.slots() };
      const commitAt = committer.isBusy() ? Infinity : committer.dueAt(situation);
      if (commitAt <= clock.now()) committing = commit().catch(fail);
      const isIdle = turns.size === 0 && !committer.isBusy() && commitAt === Infinity;
      if (isIdle && (monitor.slots() === 0 || lookAt - clock.now() > LONGEST_SLEEP)) return;
      await sleeper.wait(Math.min(monitor.nextPoll(), committer.isBusy() ? Infinity : commitAt, lookAt) - clock.now());
    }
  }

  session.lost.addEventListener('abort', () => fail(session.lost.reason));
  context.signal?.addEventListener('abort', sleeper.interrupt);
  if (session.lost.aborted) fail(session.lost.reason);
  await dispatch().catch(fail);
  context.signal?.removeEventListener('abort', sleeper.interrupt);
  await Promise.allSettled([committing, ...[...turns.values()].map(({ done }) => done)]);
  if (fault) throw fault.error;
}
