/** How a page's parts are fetched in a turn: with the turn's client and cookies, and into the archive. */
import { postToGetUrl } from 'warcio/utils';
import type { Entry, Outcome, StoredPart } from '../../archive/outcome.ts';
import type { PageNetwork } from '../../browser/parts/fetcher.ts';
import type { Request, Response } from '../../fetch/exchange.ts';
import { retryAfter } from '../../fetch/headers.ts';
import { isSearched } from '../../login/redact.ts';
import { Document } from '../../document/document.ts';
import { findLinks } from '../../pipeline/links/index.ts';
import { delayAfter } from '../../run/politeness.ts';
import type { Target } from '../../scope/url.ts';
import { draftFetch } from '../host/side-fetch.ts';
import type { Sent } from '../host/throttle.ts';
import { schemeOf } from '../host/robots.ts';
import type { Turn } from '../host/turn-state.ts';
import type { Fetcher } from '../loop/fetcher.ts';
import { crawlDelayOf } from '../visit/request.ts';
import { classify } from '../visit/retry.ts';

export interface VisitNetwork extends PageNetwork {
  /** The size of the parts that were fetched for this page. */
  bytes(): number;
  /** Where they are archived. */
  stored: StoredPart[];
  /** With `scope.embeds`, what its style sheets and scripts refer to, be it used or not. */
  embeds: string[];
  /** Drafts the parts that were held back. */
  finish(): void;
}

/** The host's delay starts anew after each of its parts, and is longer if it says that it is overloaded. */
function delayHost({ facts, rules, throttle }: Turn, { exchange, at, ms }: Omit<Sent, 'delayMs'>): void {
  const isOverloaded = exchange.kind === 'response' && (exchange.status === 429 || exchange.status === 503);
  const delay = isOverloaded
    ? delayAfter({ delay: rules.delay, fetchMs: ms, errors: 1, retryAfter: retryAfter(exchange, at + ms) })
    : facts.delay;
  if (!delay || at + ms + delay.ms <= throttle.nextAt) return;
  throttle.nextAt = at + ms + delay.ms;
  facts.delay = { ...delay, until: throttle.nextAt };
}

/** Replay tools cut a query there too. */
const LONGEST_QUERY = 4096;

function postOf({ url, method = 'GET', headers, body }: Request): Outcome['post'] {
  const request: Parameters<typeof postToGetUrl>[0] = {
    url,
    method,
    headers: new Map(Object.entries(headers ?? {})),
    postData: body,
  };
  return postToGetUrl(request, LONGEST_QUERY) ? { method, query: String(request.requestBody) } : undefined;
}

const EMBED_TYPE = /^(image|font)\/|^text\/css$|javascript$/;

/** What the browser got need not be fetched again as an embed. Returns what it refers to in turn. */
function countAsEmbed(fetcher: Fetcher, part: Entry, id: string, response: Response): string[] {
  if (!fetcher.job.scope.embeds || response.status !== 200 || !EMBED_TYPE.test(response.type)) return [];
  fetcher.seen.add(id);
  const file = new Document({ url: part.url, head: response, body: response.body, fetchedAt: 0, run: 0 });
  return findLinks(file, { embeds: true })
    .links.filter(({ hop }) => hop === 'E')
    .map(({ url }) => url);
}

/**
 * Each part is drafted as it arrives, so it is never committed later than a page that uses it. In a job with secrets, text
 * is held back until the page is done: only a later request may show that it has handed out a token.
 */
export function networkOf(turn: Turn, page: Entry): VisitNetwork {
  const { fetcher, jar, facts } = turn;
  const { admission, client } = fetcher;
  const { clock } = fetcher.backend;
  const { origin } = new URL(page.url);
  const allows = (url: string): boolean => turn.robots.get(schemeOf(page))?.allows(url) ?? true;
  const stored: StoredPart[] = [];
  const embeds: string[] = [];
  let bytes = 0;
  const redactor = fetcher.member?.redactor;
  let held: (() => void)[] | undefined = redactor && [];

  function draft(target: Target, request: Request, sent: Omit<Sent, 'delayMs'>): void {
    const entry: Entry = { ...admission.step(page, target, 'E'), id: `${target.id}.part`, kind: 'part' };
    const post = postOf(request);
    const { exchange } = sent;
    const classification = classify(exchange);
    const { answer, withRequest } = draftFetch(turn, { ...entry, post }, { ...sent, classification }, true);
    if (!answer) return;
    const { body, digest, status, type } = answer;
    stored.push({ ...body, digest, status, type, post, withRequest });
    if (!post && exchange.kind === 'response') embeds.push(...countAsEmbed(fetcher, entry, target.id, exchange));
  }

  return {
    stored,
    embeds,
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
      const target = admission.identify(request.url);
      if (!target || (exchange.kind === 'failure' && exchange.cause === 'aborted')) return exchange;
      if (target.host === turn.host) delayHost(turn, sent);
      if (exchange.kind === 'response') bytes += exchange.body.size;
      redactor?.addExchange(request, exchange);
      if (held && exchange.kind === 'response' && isSearched(exchange)) held.push(() => draft(target, request, sent));
      else draft(target, request, sent);
      return exchange;
    },
  };
}
