/** The pages that someone points at. They are fetched as a crawl of the job would fetch them, and kept in memory. */
import type { Backend } from '../../backends/ports.ts';
import { cookiesIn } from '../../browser/parts/cookie-store.ts';
import { createPartFetcher } from '../../browser/parts/fetcher.ts';
import { Document } from '../../document/document.ts';
import { messageOf } from '../../errors.ts';
import { parseContentType } from '../../fetch/content-type.ts';
import { createJar } from '../../fetch/cookies.ts';
import { judgeAddress } from '../../fetch/guard.ts';
import { redirectTarget } from '../../fetch/headers.ts';
import type { Job } from '../../job/schema.ts';
import { hostKey, siteOfUrl } from '../../scope/url.ts';
import { PageFault } from '../scrape/fault.ts';
import { openHosts } from '../scrape/hosts.ts';
import { openPageLoader } from '../scrape/load.ts';
import { refuseErrorPage, renderProblemOf } from '../scrape/read.ts';

/** `problem` is the end of a sentence: why there is no page, or what it lacks. */
export interface Fetched {
  page?: Document;
  isRendered?: boolean;
  /** A crawl must ask for this address, if it is not to end at a stub that only refreshes. */
  afterStub?: string;
  problem?: string;
}

export type GetPart = (url: string, type: 'stylesheet' | 'image') => Promise<Document | undefined>;

/** For a job that signs in: the page as its latest run stored it. */
export type ReadStored = (url: string) => Promise<Document | undefined>;

export interface Pages {
  /** Never rejects. With `rendersShells`, a page that is empty until its scripts run is rendered whatever the job says. */
  fetch(job: Job, url: string, rendersShells?: boolean): Promise<Fetched>;
  /** Fetches a page's styles and pictures, in one turn at its host. */
  withParts(page: Document, use: (get: GetPart) => Promise<void>): Promise<void>;
  /** Whether the first page lies at a private address, which a stack reaches only if its job allows that. */
  isPrivate(): Promise<boolean>;
  close(): Promise<void>;
}

const [LONGEST_WAIT, LONGEST_FOR_PARTS] = [45_000, 20_000];
const [LARGEST_PART, MOST_REDIRECTS] = [3_000_000, 3];

export function openPages(backend: Backend, settings: Job, url: string, readStored?: ReadStored): Pages {
  const hosts = openHosts(settings, { backend, named: settings.scope.trustSeeds === false ? [] : [new URL(url)] });
  const closing = new AbortController();
  const inFlight = new Set<Promise<unknown>>();
  const partsOf = createPartFetcher({ scope: settings.scope, fetch: { ...settings.fetch, maxSize: LARGEST_PART } });

  function tracked<T>(work: Promise<T>): Promise<T> {
    inFlight.add(work);
    return work.finally(() => inFlight.delete(work));
  }

  async function fetch(job: Job, url: string, rendersShells?: boolean): Promise<Fetched> {
    if (readStored) {
      const page = await readStored(url);
      return page ? { page } : { problem: 'the job signs in, so only pages that a run has stored can be shown' };
    }
    const timeout = LONGEST_WAIT + (job.render?.timeout ?? 0);
    const loader = openPageLoader(job, hosts, { timeout, signal: closing.signal, rendersShells });
    const loaded = await loader.load(url).finally(loader.close);
    refuseErrorPage(url, loaded);
    const { page, rendered, afterStub } = loaded;
    return { page, afterStub, isRendered: rendered?.document !== undefined, problem: renderProblemOf(loaded) };
  }

  async function withParts(page: Document, use: (get: GetPart) => Promise<void>): Promise<void> {
    const signal = AbortSignal.any([closing.signal, AbortSignal.timeout(LONGEST_FOR_PARTS)]);
    const fetchPart = partsOf({ send: hosts.client.fetch, cookies: cookiesIn(createJar()) });
    async function get(url: string, type: string, redirects = MOST_REDIRECTS): Promise<Document | undefined> {
      const isFirstParty = siteOfUrl(url) === siteOfUrl(page.url);
      const headers = { accept: type === 'image' ? 'image/*,*/*;q=0.8' : 'text/css,*/*;q=0.1' };
      const { served } = await fetchPart({ url, method: 'GET', headers, type, mayAct: false, isFirstParty, signal });
      if (!served) return undefined;
      const head = { ...served, type: parseContentType(served.headers['content-type']).type };
      const location = redirectTarget(head, url);
      if (location) return redirects > 0 ? get(location, type, redirects - 1) : undefined;
      return head.status === 200 ? new Document({ url, head, body: served.body, fetchedAt: 0, run: 1 }) : undefined;
    }
    const turn = await hosts.take(hostKey(new URL(page.url)), Date.now() + LONGEST_FOR_PARTS, signal);
    await use(get).finally(turn.end);
  }

  return {
    fetch: (job, url, rendersShells) =>
      tracked(fetch(job, url, rendersShells)).catch((error: unknown) => ({
        problem: error instanceof PageFault ? error.reason : messageOf(error).replace(/\.$/, ''),
      })),
    withParts: (page, use) => tracked(withParts(page, use)),
    async isPrivate() {
      const address = await hosts.client.resolve(new URL(url).hostname);
      return address !== undefined && judgeAddress(address) !== 'public';
    },
    async close() {
      closing.abort();
      await hosts.close();
      // They give back their hosts' leases, which takes the back end.
      await Promise.allSettled(inFlight);
    },
  };
}
