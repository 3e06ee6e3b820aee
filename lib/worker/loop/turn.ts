/** A turn: a host's waiting URLs, in order, for as long as the host may keep its slot. */
import { rootOf } from '../../frontier/admission.ts';
import type { Host, HostFacts } from '../../frontier/hosts.ts';
import { type HostQueue, openQueue, type QueuedUrl } from '../../frontier/queue.ts';
import { delayAfter, rulesFor } from '../../run/politeness.ts';
import type { TurnEnd } from '../../run/roll-forward.ts';
import { hostKey } from '../../scope/url.ts';
import type { CostBudget } from '../budget/cost-budget.ts';
import type { OpenHost } from '../host/host.ts';
import { type HostLeases, hostLeases } from '../host/leases.ts';
import { blameError } from '../host/outage.ts';
import { crawlDelayOf } from '../host/request.ts';
import { createThrottle } from '../host/throttle.ts';
import { settle } from '../visit/settle.ts';
import { sideArchiveOf } from '../visit/side-archive.ts';
import { visit } from '../visit/visit.ts';
import type { Fetcher } from './fetcher.ts';

/** A turn in progress, as its fetcher sees it. */
export interface RunningTurn {
  leases: HostLeases;
  /** The host's facts for the next commit, if they are worth a write. The turn's last commit always has them. */
  news(): HostFacts | undefined;
  /** Ends it after the request in flight, which gets `grace` milliseconds. With `Infinity`, its URL is finished first. */
  dismiss(grace: number): void;
  isDismissed(): boolean;
  /** The host's delay if it answered at once. */
  leastDelay(): number;
  /** It has dealt with a URL. */
  hasSettled(): boolean;
  /** It has drafted its last and let go of its leases. It rejects only on a fault of the back end. */
  done: Promise<void>;
}

/** What a turn asks its fetcher between URLs. */
export interface TurnControl {
  /** Other hosts are waiting for a slot. */
  isCrowded(): boolean;
  isOverLimit(): boolean;
  spend: CostBudget['spend'];
}

const PAGES_A_TURN = 100;
/** A turn remembers every URL that it has fetched, so it is bounded, and so are a session's turns together. */
const [LONGEST_TURN, LONGEST_TURNS] = [5000, 50_000];
/** After this many crashes a turn commits its first URL alone, so that only a URL that kills is blamed. */
const CRASHES_BEFORE_CARE = 3;

async function fetchUrls(
  fetcher: Fetcher,
  host: OpenHost,
  queue: HostQueue,
  control: TurnControl,
  onSettled: () => void,
): Promise<TurnEnd> {
  const { facts, rules, signals } = host;

  async function isSettled(url: QueuedUrl): Promise<boolean> {
    const result = await visit(fetcher, host, url.state);
    if (result === 'later') return false;
    queue.pop(url);
    settle(fetcher, host, url.item, result);
    onSettled();
    return true;
  }

  const most = facts.crashes >= CRASHES_BEFORE_CARE ? 1 : LONGEST_TURN;
  for (let visited = 0; ; visited++) {
    await fetcher.committer.room();
    const url = await queue.peek();
    if (!url) return 'exhausted';
    if (facts.pages >= (rules.pagesPerHost ?? Infinity) && !fetcher.session.run.retrying) return 'retired';
    if (signals.leave.aborted || visited >= most || control.isOverLimit()) return 'more';
    const mustEnd = control.isCrowded() || visited * fetcher.queues.size >= LONGEST_TURNS;
    if (visited >= (rules.pagesPerTurn ?? PAGES_A_TURN) && mustEnd) return 'more';
    if (!url.state.seed) fetcher.added.add(hostKey(new URL(rootOf(url.state))));
    if (!(await control.spend(() => isSettled(url)))) return 'more';
  }
}

export function startTurn(fetcher: Fetcher, due: Host, control: TurnControl): RunningTurn {
  const { backend, session, committer, job, client } = fetcher;
  const { host, facts } = due;
  const { clock } = backend;
  const [leave, stop, cut] = [new AbortController(), new AbortController(), new AbortController()];
  const over = new AbortController();
  const signals = { leave: leave.signal, stop: stop.signal, cut: cut.signal };
  const rules = rulesFor(fetcher.job, host);
  const leastDelayOf = (name: string, crawlDelay?: number): number =>
    delayAfter({ delay: rulesFor(job, name).delay, fetchMs: 0, errors: 0, crawlDelay }).ms;
  const leasesOf = (name: string, crawlDelay?: number): HostLeases =>
    hostLeases(fetcher, due, name, leastDelayOf(name, crawlDelay));
  const leases = leasesOf(host, crawlDelayOf(facts));
  const throttle = createThrottle(client, clock, signals, leases);
  const retriedSince = session.run.retrying?.since;
  const queue = openQueue(
    backend,
    session.ref,
    host,
    (chunk) => committer.draft().chunks.set(chunk.name, chunk),
    fetcher.seen,
    retriedSince,
  );
  fetcher.queues.set(host, queue);
  let isTimed = false;
  let hasSettled = false;

  async function take(): Promise<void> {
    const jar = await fetcher.jars.open(host);
    const open: OpenHost = {
      name: host,
      job,
      client,
      clock,
      rules,
      facts,
      signals,
      jar,
      throttle,
      robots: new Map(),
      redactor: fetcher.member?.redactor,
      archive: sideArchiveOf(fetcher),
      throttleOf: (other) => createThrottle(client, clock, signals, leasesOf(other)),
      blame: (sent) => blameError(fetcher, due, sent),
    };
    const end = await fetchUrls(fetcher, open, queue, control, () => (hasSettled = true));
    fetcher.queues.delete(host);
    jar.close();
    await throttle.close();
    queue.close();
    committer.draft().hosts.set(host, { host, facts, end, retriedSince });
  }

  const gist = (): string =>
    [facts.crashes, facts.errors, facts.delay?.cause, rules.pagesPerHost && facts.pages].join();
  let saved = { gist: gist(), at: backend.clock.now() };

  return {
    leases,
    news() {
      const now = { gist: gist(), at: backend.clock.now() };
      if (now.gist === saved.gist && now.at - saved.at < Math.max(backend.pace.commit, backend.pace.tick))
        return undefined;
      saved = now;
      return structuredClone(facts);
    },
    isDismissed: () => leave.signal.aborted,
    leastDelay: () => leastDelayOf(host, crawlDelayOf(facts)),
    hasSettled: () => hasSettled,
    dismiss(grace) {
      leave.abort();
      if (grace !== Infinity) stop.abort();
      if (grace === 0) cut.abort();
      if (grace === 0 || grace === Infinity || isTimed) return;
      isTimed = true;
      void backend.clock.sleep(grace, over.signal).then(() => cut.abort());
    },
    done: take().finally(() => over.abort(null)),
  };
}
