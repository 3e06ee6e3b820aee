/** A fetcher's slots: it claims due hosts for them, and runs their turns. */
import type { Item } from '../../backends/ports.ts';
import type { Fetcher } from './fetcher.ts';
import { dueHosts, type Host, updateHosts } from '../../frontier/hosts.ts';
import { MOST_REMEMBERED } from '../../frontier/queue.ts';
import { createCostBudget } from '../budget/cost-budget.ts';
import { sendTickets } from '../../run/tickets.ts';
import { type RunningTurn, startTurn } from './turn.ts';
import { preloadItems } from './preload.ts';
import type { RunMonitor } from './run-monitor.ts';

export interface HostSlots {
  turns: ReadonlyMap<string, RunningTurn>;
  /** Whether the session may start more turns. */
  isTaking(): boolean;
  /** More hosts were due than it had slots for. */
  isCrowded(): boolean;
  /** When to `fill` next. */
  nextLook(): number;
  lookSoon(): void;
  /** Takes those of the hosts that are still due. */
  claim(hosts: string[]): Promise<void>;
  fill(): Promise<void>;
  /** A host stays held from its claim until the commit that ends its turn. */
  release(host: string): void;
  /** Cuts off every turn, and starts no more. */
  halt(): void;
}

export function createHostSlots(fetcher: Fetcher, monitor: RunMonitor, onFault: (error: unknown) => void): HostSlots {
  const { backend, session, committer, pageBudget } = fetcher;
  const { store, clock, pace } = backend;
  const costBudget = createCostBudget(fetcher);
  const control = { isCrowded: () => crowded, isOverLimit: monitor.isOverLimit, spend: costBudget.spend };
  const turns = new Map<string, RunningTurn>();
  const held = new Set<string>();
  let halted = false;
  let crowded = false;
  let lookAt = 0;
  let lookedAt = -Infinity;
  let ticketedAt = -Infinity;

  function lookSoon(): void {
    lookAt = Math.min(lookAt, turns.size === 0 ? 0 : lookedAt + (crowded ? pace.poll / 4 : 0));
    committer.sleeper.interrupt();
  }

  function start(host: Host): void {
    const turn = startTurn(fetcher, host, control);
    held.add(host.host);
    turns.set(host.host, turn);
    void turn.done.catch(onFault).then(() => {
      turns.delete(host.host);
      if (crowded) lookSoon();
      committer.sleeper.interrupt();
    });
  }

  async function claim(hosts: string[], known?: Item<Host>[], areAll = false): Promise<void> {
    const count = await costBudget.turns(hosts.length);
    const isDue = (host?: Host): host is Host => host?.due !== undefined && host.due <= clock.now();
    const claimed = await updateHosts(
      store,
      session.ref,
      hosts.slice(0, count),
      (host) => (isDue(host) ? { ...host, holder: session.id, due: undefined } : undefined),
      known?.slice(0, count),
    );
    const own = claimed.filter((host): host is Host => host?.holder === session.id);
    const items = areAll ? await preloadItems(fetcher, own) : [];
    if (!halted) own.forEach(start);
    for (const item of items) fetcher.queues.get(item.value.host)?.remember(item, MOST_REMEMBERED);
  }

  async function fill(): Promise<void> {
    const free = Math.max(0, monitor.slots() - turns.size);
    const isFirst = lookedAt === -Infinity && held.size === 0;
    lookAt = Infinity;
    lookedAt = clock.now();
    const found = await dueHosts(store, session.ref, lookedAt, free);
    const due = monitor.inOrderOfClaiming(found.due.filter(({ sort }) => !held.has(sort)));
    const chosen = due.splice(0, free);
    await claim(
      chosen.map(({ sort }) => sort),
      chosen,
      isFirst && monitor.isAlone() && due.length === 0 && !found.isPartial,
    );
    crowded = due.length > 0 || found.isPartial;
    if (crowded && turns.size < monitor.slots()) lookSoon();
    lookAt = Math.min(lookAt, found.next ?? Infinity);
    const wantsHelp = due.length > 0 && turns.size >= monitor.slots() && costBudget.allowsAnother(monitor.run());
    if (wantsHelp && lookedAt - ticketedAt > pace.lease / 4) {
      ticketedAt = lookedAt;
      await sendTickets(backend, monitor.run(), due);
    }
  }

  return {
    turns,
    isTaking: () => !monitor.isEnding() && !pageBudget.isSpent() && !costBudget.isSpent(),
    isCrowded: () => crowded,
    nextLook: () => lookAt,
    lookSoon,
    claim,
    fill,
    release: (host) => void held.delete(host),
    halt() {
      halted = true;
      for (const turn of turns.values()) turn.dismiss(0);
    },
  };
}
