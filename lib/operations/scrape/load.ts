/** Gets single pages with the crawl's own code for robots.txt, delays, cookies and the browser, but stores nothing. */
import { Code, type Outcome } from '../../archive/outcome.ts';
import { systemClock as clock } from '../../backends/clock.ts';
import { Document } from '../../document/document.ts';
import { createJar } from '../../fetch/cookies.ts';
import type { Request } from '../../fetch/exchange.ts';
import { redirectTarget } from '../../fetch/headers.ts';
import type { Robots } from '../../fetch/robots.ts';
import type { Job } from '../../job/schema.ts';
import { formatDuration } from '../../job/units.ts';
import type { ModuleLoader } from '../../pipeline/index.ts';
import { refreshTarget } from '../../pipeline/links/index.ts';
import { modulesIn } from '../../pipeline/plugins/modules.ts';
import { rulesFor } from '../../run/politeness.ts';
import { MAX_REDIRECTS } from '../../scope/scope.ts';
import { createIdentity, type Target, withoutFragment } from '../../scope/url.ts';
import type { OpenHost } from '../../worker/host/host.ts';
import { crawlDelayOf, request } from '../../worker/host/request.ts';
import { checkRobots, schemeOf } from '../../worker/host/robots.ts';
import { createThrottle } from '../../worker/host/throttle.ts';
import type { RenderedPage } from '../../worker/render/types.ts';
import { openPageBrowser } from './browser.ts';
import { PageFault, type PageFaultKind } from './fault.ts';
import type { Hosts, HostTurn, KnownHost } from './hosts.ts';

export interface LoadedPage {
  /** Of any status. */
  page: Document;
  rendered?: RenderedPage;
  /** Its host's rules. */
  robots?: Robots;
  /** Where the last stub on the way refreshed to. A crawl takes that for a link, and no redirect. */
  afterStub?: string;
}

type Asking = Pick<Request, 'headers' | 'spool'>;

export interface PageLoader {
  /** Follows redirects. Throws a `PageFault` that says why there is no page. Load one page at a time. */
  load(url: string, asking?: Asking): Promise<LoadedPage>;
  close(): Promise<void>;
}

export interface LoaderOptions {
  modules?: ModuleLoader;
  /** For all of its pages together, in milliseconds. */
  timeout?: number;
  signal?: AbortSignal;
  rendersShells?: boolean;
}

export const ASK_FOR_MARKDOWN: Asking = {
  headers: { Accept: 'text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,*/*;q=0.8' },
};

/** A larger page is more than a redirect, and need not be read to see so. */
const LARGEST_STUB = 100_000;

const FAULT_KINDS = new Map<number, PageFaultKind>([
  [Code.forbiddenByRobots, 'robots'],
  [Code.outOfScope, 'private'],
  [Code.timedOut, 'timeout'],
]);

/** One page and its redirects. */
interface Visit extends Asking {
  /** As it was asked for. */
  url: string;
  redirects: number;
  afterStub?: string;
  turn?: HostTurn & { host: string };
}

/** Its cookies and its browser are its own. */
export function openPageLoader(job: Job, hosts: Hosts, options: LoaderOptions = {}): PageLoader {
  const { modules = modulesIn('.'), timeout = Infinity, rendersShells } = options;
  const { client } = hosts;
  const identify = createIdentity(job);
  const cookies = createJar();
  const browser = openPageBrowser(job, { modules, places: hosts.browsers, rendersShells });
  const deadline = clock.now() + timeout;
  const ending = new AbortController();
  const { signal } = ending;
  const signals = { leave: signal, stop: signal, cut: signal };
  const end = (): void => ending.abort();
  const timer = timeout < Infinity ? setTimeout(end, timeout) : undefined;
  if (options.signal?.aborted) end();
  options.signal?.addEventListener('abort', end);

  const hostOf = (name: string, { facts, robots }: KnownHost): OpenHost => ({
    name,
    job,
    client,
    clock,
    signals,
    rules: rulesFor(job, name),
    facts,
    robots,
    throttle: createThrottle(client, clock, signals),
    throttleOf: () => createThrottle(client, clock, signals),
    blame: async () => 'out-of-patience',
    jar: {
      header: cookies.header,
      accept: async (url, setCookie = [], now) => cookies.accept(url, setCookie, now),
      list: cookies.save,
      close() {},
    },
  });

  const busy = (visit: Visit, retryAfter: number): PageFault =>
    new PageFault(
      visit.url,
      'busy',
      `its host's delay allows no request in time; try again in ${formatDuration(Math.max(1000, retryAfter))}`,
      { retryAfter },
    );

  async function waitFor(visit: Visit, time: number): Promise<void> {
    if (time >= deadline) throw busy(visit, time - clock.now());
    if (time > clock.now()) await clock.sleep(time - clock.now(), signal);
    signal.throwIfAborted();
  }

  /** Someone is waiting, so a redirect within a host is not delayed, unless the host asks for that. */
  async function enter(visit: Visit, host: string): Promise<KnownHost> {
    const isThere = visit.turn?.host === host;
    if (!isThere) {
      await leave(visit);
      const turn = await hosts.take(host, deadline, signal).catch((error: unknown) => {
        throw signal.aborted ? busy(visit, 1000) : error;
      });
      visit.turn = { ...turn, host };
    }
    const { known } = visit.turn!;
    if (!isThere || crawlDelayOf(known.facts)) await waitFor(visit, known.nextAt);
    return known;
  }

  async function leave(visit: Visit): Promise<void> {
    const { turn } = visit;
    visit.turn = undefined;
    await turn?.end();
  }

  /** Nor is the page after robots.txt, unless the host asks for that and many may be asking. */
  async function passRobots(visit: Visit, entry: Outcome, known: KnownHost): Promise<void> {
    const host = { ...hostOf(entry.host, known), rules: { delay: 0 } };
    const decision = await checkRobots(host, entry);
    if (hosts.isShared) known.nextAt = Math.max(known.nextAt, host.throttle.nextAt);
    signal.throwIfAborted();
    if (decision === 'later') throw busy(visit, host.throttle.nextAt - clock.now());
    if (decision === 'allowed') return host.throttle.nextAt > 0 ? waitFor(visit, known.nextAt) : undefined;
    // Whoever asks again wants it tried again.
    if (hosts.isShared && decision.code !== Code.forbiddenByRobots) known.facts.robots[schemeOf(entry)] = undefined;
    const reason =
      visit.redirects > 0 ? decision.reason.replace(/ it$/, ` ${entry.url}, to which it leads`) : decision.reason;
    throw new PageFault(visit.url, FAULT_KINDS.get(decision.code) ?? 'failed', reason);
  }

  /** Returns the page, or where it leads. */
  async function fetchPage(visit: Visit, target: Target): Promise<LoadedPage | string> {
    const known = await enter(visit, target.host);
    const at = clock.now();
    const entry: Outcome = { ...target, path: '', disposition: 'succeeded', code: 200, step: 0, at, attempt: 1 };
    await passRobots(visit, entry, known);

    const host = hostOf(target.host, known);
    try {
      const reply = await request(host, {
        url: withoutFragment(target.url),
        headers: visit.headers,
        spool: visit.spool,
      });
      signal.throwIfAborted();
      const { exchange, classification } = reply!;
      if (exchange.kind === 'failure')
        throw new PageFault(visit.url, FAULT_KINDS.get(classification.code) ?? 'failed', exchange.reason);
      const location = redirectTarget(exchange, target.url);
      if (location) return location;

      const served = new Document({ url: target.url, head: exchange, body: exchange.body, fetchedAt: at, run: 1 });
      const robots = known.robots.get(schemeOf(entry));
      if (exchange.status >= 300) return { page: served, robots };
      const rendered = await browser.render(host, entry, served);
      signal.throwIfAborted();
      const page = rendered?.document ?? served;
      const next = rendered?.location ?? (page.size <= LARGEST_STUB ? await refreshTarget(page) : undefined);
      if (next && !rendered?.location) visit.afterStub = next;
      return next ?? { page, rendered, robots, afterStub: visit.afterStub };
    } finally {
      known.nextAt = Math.max(known.nextAt, host.throttle.nextAt);
    }
  }

  async function follow(visit: Visit, url: string): Promise<LoadedPage> {
    const target = identify(url);
    if (!target) throw new PageFault(visit.url, 'failed', 'it leads to an address that is not http or https');
    if (visit.redirects > MAX_REDIRECTS)
      throw new PageFault(visit.url, 'failed', `it redirects more than ${MAX_REDIRECTS} times`);
    const result = await fetchPage(visit, target);
    visit.redirects++;
    return typeof result === 'string' ? follow(visit, result) : result;
  }

  return {
    async load(url, asking) {
      const visit: Visit = { url, redirects: 0, ...asking };
      try {
        return await follow(visit, url);
      } catch (error) {
        options.signal?.throwIfAborted();
        if (!signal.aborted || error instanceof PageFault) throw error;
        throw new PageFault(url, 'timeout', `it took longer than ${formatDuration(timeout)}`);
      } finally {
        await leave(visit);
      }
    },
    close() {
      clearTimeout(timer);
      options.signal?.removeEventListener('abort', end);
      return browser.close();
    },
  };
}
