/** Gets single pages with the crawl's own code for robots.txt, delays, cookies and the browser, but with no store. */
import type { Outcome } from '../../archive/outcome.ts';
import { systemClock as clock } from '../../backends/clock.ts';
import { Document } from '../../document/document.ts';
import { createClient } from '../../fetch/client.ts';
import { createJar } from '../../fetch/cookies.ts';
import { redirectTarget } from '../../fetch/headers.ts';
import { noFacts } from '../../frontier/hosts.ts';
import { usesBrowser } from '../../job/needs.ts';
import type { Job } from '../../job/schema.ts';
import type { ModuleLoader } from '../../pipeline/index.ts';
import { refreshTarget } from '../../pipeline/links/index.ts';
import { rulesFor } from '../../run/politeness.ts';
import { MAX_REDIRECTS } from '../../scope/scope.ts';
import { createIdentity, hostKey, withoutFragment } from '../../scope/url.ts';
import type { OpenHost } from '../../worker/host/host.ts';
import { crawlDelayOf, request } from '../../worker/host/request.ts';
import { checkRobots } from '../../worker/host/robots.ts';
import { createThrottle } from '../../worker/host/throttle.ts';
import { noSamples } from '../../worker/render/auto/samples.ts';
import type { RenderedPage } from '../../worker/render/types.ts';

export interface PageLoader {
  /** Follows redirects. Throws an error that says why there is no page. */
  load(url: string): Promise<{ page: Document; rendered?: RenderedPage }>;
  close(): Promise<void>;
}

/** `named` are the user's own URLs, which are trusted as a job's seeds are. */
export async function openPageLoader(job: Job, named: URL[], modules: ModuleLoader): Promise<PageLoader> {
  const client = createClient({
    job,
    contact: job.contact,
    allowsPrivate: (url) => job.scope.allowPrivate || named.some((own) => hostKey(own) === hostKey(url)),
    isSeedOrigin: (origin) => named.some((own) => own.origin === origin),
  });
  const identify = createIdentity(job);
  const cookies = createJar();
  const { signal } = new AbortController();
  const signals = { leave: signal, cut: signal };
  const hosts = new Map<string, OpenHost>();
  // A page cannot be fetched again should a later one gain by the browser, so each is a sample.
  const sampling = {
    run: 1,
    samplesOf: async () => noSamples(),
    save: async () => {},
    isFollowed: () => true,
    fetchAgain() {},
  };
  const browser = usesBrowser(job) ? await import('../../worker/render/render.ts') : undefined;
  const renderer = browser?.openPageRenderer(job, { modules, sampling, onNoBrowser: (error) => Promise.reject(error) });

  function hostOf(name: string): OpenHost {
    const host = hosts.get(name) ?? {
      name,
      job,
      client,
      clock,
      signals,
      rules: rulesFor(job, name),
      facts: noFacts(),
      robots: new Map(),
      throttle: createThrottle(client, clock, signals),
      throttleOf: () => createThrottle(client, clock, signals),
      blame: async () => 'out-of-patience',
      jar: {
        header: cookies.header,
        accept: async (url, setCookie = [], now) => cookies.accept(url, setCookie, now),
        list: cookies.save,
        close() {},
      },
    };
    return hosts.set(name, host).get(name)!;
  }

  async function load(url: string, redirects = 0): ReturnType<PageLoader['load']> {
    const target = identify(url);
    if (!target) throw new Error('it leads to an address that is not http or https');
    if (redirects > MAX_REDIRECTS) throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
    const host = hostOf(target.host);
    const { throttle, facts } = host;
    const entry: Outcome = {
      ...target,
      path: '',
      disposition: 'succeeded',
      code: 200,
      step: 0,
      at: clock.now(),
      attempt: 1,
    };

    // Someone is waiting, so neither a page after robots.txt nor a redirect is delayed, unless the host asks for that.
    const decision = await checkRobots({ ...host, rules: { delay: 0 }, throttle: host.throttleOf(host.name) }, entry);
    if (typeof decision === 'object')
      throw new Error(redirects > 0 ? decision.reason.replace(/ it$/, ` ${url}, to which it leads`) : decision.reason);

    if (redirects > 0 && !crawlDelayOf(facts)) throttle.nextAt = 0;
    await clock.sleep(throttle.nextAt - clock.now());
    const { exchange } = (await request(host, { url: withoutFragment(target.url) }))!;
    if (exchange.kind === 'failure') throw new Error(exchange.reason);
    const location = redirectTarget(exchange, url);
    if (location) return load(location, redirects + 1);
    if (exchange.status >= 300) throw new Error(`the server answered ${exchange.status}`);

    const served = new Document({ url: target.url, head: exchange, body: exchange.body, fetchedAt: entry.at, run: 1 });
    const result = await renderer?.render(host, entry, served, undefined);
    const rendered = result === 'later' ? undefined : result?.rendered;
    const page = rendered?.document ?? served;
    const next = rendered?.location ?? (await refreshTarget(page));
    return next ? load(next, redirects + 1) : { page, rendered };
  }

  return { load, close: async () => void (await Promise.all([renderer?.close(), client.close()])) };
}
