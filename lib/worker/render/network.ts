/** How a page's parts are fetched: with its host's client and cookies, and into the archive. */
import type { Entry, StoredPart } from '../../archive/outcome.ts';
import { postOf } from '../../archive/post.ts';
import type { PageNetwork } from '../../browser/parts/fetcher.ts';
import { Document } from '../../document/document.ts';
import type { Request } from '../../fetch/exchange.ts';
import { retryAfter } from '../../fetch/headers.ts';
import { isSearched } from '../../login/redact.ts';
import { streamFormatOf } from '../../pipeline/streams/stream.ts';
import { delayAfter } from '../../run/politeness.ts';
import { isOn, type OpenHost } from '../host/host.ts';
import { crawlDelayOf } from '../host/request.ts';
import { schemeOf } from '../host/robots.ts';
import type { Timed } from '../host/throttle.ts';

export interface VisitNetwork extends PageNetwork {
  /** The size of the parts that were fetched for this page. */
  bytes(): number;
  /** Where they are archived. */
  stored: StoredPart[];
  /** With `scope.embeds`, what its style sheets and scripts refer to, be it used or not. */
  embeds: string[];
  /** With `scope.embeds`, the latest answer for each manifest of a video that it asked for. */
  manifests: Map<string, Document>;
  /** Drafts the parts that were held back. */
  finish(): void;
}

/** The host's delay starts anew after each of its parts, and is longer if it says that it is overloaded. */
function delayHost({ facts, rules, throttle }: OpenHost, { exchange, at, ms }: Timed): void {
  const isOverloaded = exchange.kind === 'response' && (exchange.status === 429 || exchange.status === 503);
  const delay = isOverloaded
    ? delayAfter({ delay: rules.delay, fetchMs: ms, errors: 1, retryAfter: retryAfter(exchange, at + ms) })
    : facts.delay;
  if (!delay || at + ms + delay.ms <= throttle.nextAt) return;
  throttle.nextAt = at + ms + delay.ms;
  facts.delay = { ...delay, until: throttle.nextAt };
}

/**
 * Each part is drafted as it arrives, so it is never committed later than a page that uses it. In a job with secrets, text
 * is held back until the page is done: only a later request may show that it has handed out a token.
 */
export function networkOf(host: OpenHost, page: Entry): VisitNetwork {
  const { client, clock, jar, facts, redactor, archive } = host;
  const { origin } = new URL(page.url);
  const allows = (url: string): boolean => host.robots.get(schemeOf(page))?.allows(url) ?? true;
  const stored: StoredPart[] = [];
  const embeds: string[] = [];
  const manifests = new Map<string, Document>();
  let bytes = 0;
  let held: (() => void)[] | undefined = redactor && [];

  function draft(request: Request, sent: Timed): void {
    const part = archive?.addPart(page, { url: request.url, post: postOf(request) }, sent);
    if (part?.stored) stored.push(part.stored);
    embeds.push(...(part?.embeds ?? []));
  }

  return {
    stored,
    embeds,
    manifests,
    bytes: () => bytes,
    finish() {
      for (const draftPart of held ?? []) draftPart();
      held = undefined;
    },
    robotsOf: (other) => (other === origin ? { allows, crawlDelay: crawlDelayOf(facts) } : undefined),
    cookies: {
      header: async (url) => jar.header(url, clock.now()),
      accept: (url, setCookie) => jar.accept(url, setCookie, clock.now()),
      list: async () => jar.list(),
    },
    async send(request) {
      const at = clock.now();
      const exchange = await client.fetch(request);
      const sent = { exchange, at, ms: clock.now() - at };
      if (exchange.kind === 'failure' && exchange.cause === 'aborted') return exchange;
      if (isOn(host, request.url)) delayHost(host, sent);
      if (exchange.kind === 'response') bytes += exchange.body.size;
      if (exchange.kind === 'response' && exchange.status === 200 && host.job.scope.embeds) {
        const part = new Document({ url: request.url, head: exchange, body: exchange.body, fetchedAt: at, run: 0 });
        if (streamFormatOf(part)) manifests.set(request.url, part);
      }
      redactor?.addExchange(request, exchange);
      if (held && exchange.kind === 'response' && isSearched(exchange)) held.push(() => draft(request, sent));
      else draft(request, sent);
      return exchange;
    },
  };
}
