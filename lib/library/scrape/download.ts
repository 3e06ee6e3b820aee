/** Fetches single pages politely, with no store: robots.txt, redirects, cookies, and a delay between a host's pages. */
import { setTimeout as sleep } from 'node:timers/promises';
import { cookiesIn, withCookies } from '../../browser/parts/cookie-store.ts';
import type { PageNetwork } from '../../browser/parts/fetcher.ts';
import { readRobots } from '../../browser/parts/hosts.ts';
import { createClient } from '../../fetch/client.ts';
import { createJar } from '../../fetch/cookies.ts';
import type { Response } from '../../fetch/exchange.ts';
import { redirectTarget, retryAfter } from '../../fetch/headers.ts';
import type { Robots } from '../../fetch/robots.ts';
import type { Job } from '../../job/schema.ts';
import { Document } from '../../document/document.ts';
import { refreshReference } from '../../pipeline/links/values.ts';
import { delayAfter, rulesFor } from '../../run/politeness.ts';
import { hostKey, parseWebUrl, withoutFragment } from '../../scope/url.ts';

export interface Downloader {
  /** Follows redirects. Throws an error that says why there is no page. */
  get(url: string): Promise<Document>;
  /** For the parts that a browser asks for. */
  network: PageNetwork;
  close(): Promise<void>;
}

const MOST_REDIRECTS = 10;
const LARGEST_REFRESH_PAGE = 5000;
const INSTANT_REFRESH = /<meta\s(?=[^>]*http-equiv=["']?refresh)[^>]*content=(["'])(\s*0\s*[;,].*?)\1/i;

/** Static sites move a page by leaving a stub that refreshes at once. */
function refreshTarget(page: Document): string | undefined {
  if (!page.isHtml || page.size > LARGEST_REFRESH_PAGE) return undefined;
  const content = INSTANT_REFRESH.exec(page.text.replace(/<noscript[^]*?<\/noscript>/gi, ''))?.[2];
  const reference = content && refreshReference(content.replaceAll('&amp;', '&'));
  const target = reference ? parseWebUrl(reference, page.url)?.href : undefined;
  return target === page.url ? undefined : target;
}

/** `named` are the user's own URLs, which are trusted as a job's seeds are. */
export function openDownloader(job: Job, named: URL[]): Downloader {
  const client = createClient({
    job,
    contact: job.contact,
    allowsPrivate: (url) => job.scope.allowPrivate || named.some((own) => hostKey(own) === hostKey(url)),
    isSeedOrigin: (origin) => named.some((own) => own.origin === origin),
  });
  const cookies = cookiesIn(createJar());
  const send = withCookies(client.fetch, cookies);
  const robots = new Map<string, Pick<Robots, 'allows' | 'crawlDelay'>>();
  const dueAt = new Map<string, number>();

  async function rulesOf(origin: string): Promise<Pick<Robots, 'allows' | 'crawlDelay'>> {
    const rules = robots.get(origin) ?? (await readRobots(origin, (url) => client.fetch({ url })));
    if ('cause' in rules) throw new Error(rules.reason);
    robots.set(origin, rules);
    return rules;
  }

  /** A redirect follows its request at once, unless the host has asked for a delay. */
  async function request(url: URL, isRedirect: boolean): Promise<Response> {
    const { allows, crawlDelay } = await rulesOf(url.origin);
    if (!allows(url.href))
      throw new Error(`robots.txt forbids ${isRedirect ? `${url.href}, to which it leads` : 'it'}`);
    const host = hostKey(url);
    if (!isRedirect || crawlDelay) await sleep(Math.max(0, (dueAt.get(host) ?? 0) - Date.now()));
    const at = Date.now();
    const exchange = await send({ url: withoutFragment(url.href) });
    const now = Date.now();
    const asked = exchange.kind === 'response' && exchange.status >= 429 ? retryAfter(exchange, now) : undefined;
    const { delay } = rulesFor(job, host);
    dueAt.set(host, now + delayAfter({ delay, fetchMs: now - at, errors: 0, crawlDelay, retryAfter: asked }).ms);
    if (exchange.kind === 'failure') throw new Error(exchange.reason);
    return exchange;
  }

  return {
    async get(first) {
      for (let url = first, redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
        if (!/^https?:/.test(url)) throw new Error('it leads to an address that is not http or https');
        const response = await request(new URL(url), redirects > 0);
        const page = new Document({ url, head: response, body: response.body, fetchedAt: Date.now(), run: 1 });
        const target = redirectTarget(response, url) ?? (response.status === 200 ? refreshTarget(page) : undefined);
        if (target) url = target;
        else if (response.status < 300) return page;
        else throw new Error(`the server answered ${response.status}`);
      }
      throw new Error(`it redirects more than ${MOST_REDIRECTS} times`);
    },
    network: { send: client.fetch, cookies, robotsOf: (origin) => robots.get(origin) },
    close: client.close,
  };
}
