/** Answers every request of one page, and keeps account of them. */
import type { BrowserNote } from '../../notes.ts';
import type { Protocol } from 'puppeteer-core';
import { parseWebUrl, siteOfUrl, withoutFragment } from '../../scope/url.ts';
import { ignore, type Tab, type TabListener } from '../chrome/tab.ts';
import type { CookieStore } from '../parts/cookie-store.ts';
import {
  type FetchPart,
  type MissingPart,
  type PartReply,
  type PartRequest,
  isData,
  refused,
  type Served,
} from '../parts/part.ts';
import { type Activity, createActivity } from './activity.ts';
import { type CookieBridge, createCookieBridge } from './cookie-bridge.ts';
import { BLANK_IMAGE, fulfilmentOf, requestOf } from './messages.ts';

export interface TrafficOptions {
  url: string;
  /** The page's own response, where it has been fetched already. */
  page?: Served;
  fetchPart: FetchPart;
  cookies: CookieStore;
  /** Pictures and fonts are fetched too. */
  wantsImages: boolean;
}

export interface Traffic {
  listener: Pick<TabListener, 'paused' | 'started' | 'received' | 'ended' | 'navigating' | 'socket'>;
  activity: Activity;
  bridge: CookieBridge;
  /**
   * What a navigation means: a redirect while the page is `loading`, a link while the crawler is `exploring` it,
   * and the way on while it is `acting` for the job. It is also a link after `pressing` a control of `render.click`, unless that
   * is `posting-back` a form to turn the page. Once the page is `read`, nothing is sent.
   */
  phase: 'loading' | 'exploring' | 'pressing' | 'posting-back' | 'acting' | 'read';
  /** Where a script has sent the page. That is the page itself if the script has set a cookie and reloaded. */
  location?: string;
  /** It keeps reloading after its server has set a cookie, so it must be fetched with that. */
  wantsCookie?: boolean;
  links: Set<string>;
  /** The URLs of all that the page asked for, including what the browser had in memory. */
  used: Set<string>;
  /** The first answers that its own site gave to its calls for data. */
  data: Buffer[];
  missing: Map<string, MissingPart>;
  notes: Set<BrowserNote>;
  miss(part: MissingPart): void;
  /** Cuts off the requests that are open, and returns once they are over. It rejects if `fetchPart` has. */
  end(): Promise<void>;
}

const MOST_RELOADS = 2;
const MOST_LISTED = 100;
const MOST_USED = 2000;
const [MOST_DATA, LARGEST_DATA] = [20, 500_000];
const LONGEST_LISTED_URL = 2000;
const KEPT_TYPES = new Set(['script', 'stylesheet', 'image', 'font']);
const UNWANTED_TYPES = new Set(['media', 'texttrack', 'manifest', 'prefetch']);

export function createTraffic(
  tab: Tab,
  { url, page, fetchPart, cookies, wantsImages }: TrafficOptions,
  stop: (fault: unknown) => void,
): Traffic {
  const sites = new Set([siteOfUrl(url)]);
  const isFirstParty = (other: string): boolean => sites.has(siteOfUrl(other));
  const activity = createActivity();
  const bridge = createCookieBridge(tab, cookies, isFirstParty);
  const over = new AbortController();
  const open = new Set<Promise<void>>();
  const submitting = new Set<string>();
  let fault: { error: unknown } | undefined;
  let loads = 0;
  let isRedirected = false;
  let hasServedCookie = page?.headers['set-cookie'] !== undefined;

  function miss(part: MissingPart): void {
    const listed = part.url.slice(0, LONGEST_LISTED_URL);
    if (traffic.missing.size < MOST_LISTED || (part.essential && traffic.missing.size < 2 * MOST_LISTED))
      traffic.missing.set(listed, { ...part, url: listed });
    else traffic.notes.add('too-many-missing-parts');
  }

  async function navigate(request: PartRequest, fragment = ''): Promise<PartReply> {
    const isFirst = loads === 0;
    if (traffic.phase === 'acting' || (isFirst && !page)) {
      loads++;
      sites.add(siteOfUrl(request.url));
      return fetchPart({ ...request, isFirstParty: true });
    }
    if (request.url === withoutFragment(url) && page) {
      if (!isFirst) await bridge.collect().catch(ignore);
      if (bridge.hasChanged() && traffic.phase === 'loading') traffic.location ??= url;
      else if (loads++ <= MOST_RELOADS)
        return { served: { ...page, headers: { ...page.headers, 'set-cookie': undefined } } };
      // Only now, since a server that sets a cookie with every response would be asked again and again.
      else if (hasServedCookie && traffic.phase === 'loading') [traffic.location, traffic.wantsCookie] = [url, true];
      else traffic.notes.add('reload-loop');
    } else if (traffic.phase === 'loading') traffic.location ??= request.url + fragment;
    else traffic.links.add(request.url + fragment);
    return {};
  }

  /** A postback and its redirects stay on the page's origin. One that fails leaves the page as it is. */
  async function postBack(request: PartRequest): Promise<PartReply> {
    const isOwn = new URL(request.url).origin === new URL(url).origin;
    const reply = isOwn ? await fetchPart({ ...request, isFresh: true }) : refused('it leads away from the page');
    isRedirected = !reply.missing && reply.served?.headers.location !== undefined;
    if (!reply.missing) return reply;
    traffic.notes.add('click-failed');
    return { missing: reply.missing };
  }

  async function replyTo(
    request: PartRequest,
    { frameId, request: { urlFragment } }: Protocol.Fetch.RequestPausedEvent,
  ): Promise<PartReply> {
    const { type, method, mayAct } = request;
    if (!parseWebUrl(request.url)) return {};
    const isSubmission = type === 'document' && (submitting.delete(frameId) || method !== 'GET');
    const isMain = type === 'document' && frameId === tab.id;
    const isPressed = isMain && (traffic.phase === 'pressing' || traffic.phase === 'posting-back');
    if (isMain && traffic.phase === 'posting-back' && (method === 'POST' || isRedirected)) return postBack(request);
    if (isSubmission && !mayAct && !(isPressed && method === 'GET')) {
      if (isPressed) traffic.notes.add('click-failed');
      return refused('a script may only read, and this submits a form');
    }
    if (isMain) return navigate(request, urlFragment);
    if (type === 'image' && !wantsImages) return { served: BLANK_IMAGE };
    const isIcon = type === 'other' && request.headers.accept?.startsWith('image/');
    if (UNWANTED_TYPES.has(type) || isIcon || (type === 'font' && !wantsImages)) return {};
    await bridge.check(request.headers.cookie).catch(ignore);
    return fetchPart(request);
  }

  async function answer(event: Protocol.Fetch.RequestPausedEvent): Promise<void> {
    const { requestId, networkId = requestId } = event;
    if (traffic.phase === 'read')
      return void tab.session.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' }).catch(ignore);
    const asked = requestOf(event);
    const request = {
      ...asked,
      mayAct: traffic.phase === 'acting',
      isFirstParty: isFirstParty(asked.url),
      signal: over.signal,
    };
    if (activity.isFutile(request)) return activity.ended(networkId);
    const answered = activity.answering(networkId, request);
    const { served, missing } = await replyTo(request, event);
    if (over.signal.aborted) return;
    answered(served?.body);
    if (served && request.isFirstParty && isData(request.type) && traffic.data.length < MOST_DATA)
      traffic.data.push(served.body.subarray(0, LARGEST_DATA));
    if (missing) miss({ url: request.url, ...missing });
    else if (served) traffic.missing.delete(request.url);
    bridge.served(served?.headers['set-cookie'] ?? []);
    hasServedCookie ||= request.isFirstParty && served?.headers['set-cookie'] !== undefined;
    // An aborted navigation leaves the page as it is, where any other failure would put an error page in its place.
    const errorReason = request.type === 'document' ? 'Aborted' : 'Failed';
    const fail = (): Promise<unknown> => tab.session.send('Fetch.failRequest', { requestId, errorReason });
    const mayKeep = served?.isShared === true && KEPT_TYPES.has(request.type);
    const sent = served
      ? tab.session.send('Fetch.fulfillRequest', fulfilmentOf(requestId, served, mayKeep)).catch(fail)
      : fail();
    sent.catch(ignore);
    if (!served || !event.networkId) activity.ended(networkId);
  }

  const traffic: Traffic = {
    activity,
    bridge,
    phase: page ? 'loading' : 'acting',
    links: new Set(),
    used: new Set(),
    data: [],
    missing: new Map(),
    notes: new Set(),
    miss,
    listener: {
      paused(event) {
        // Until the page has been served, requests come from the tab's last page.
        if (loads === 0 && !(event.resourceType === 'Document' && event.frameId === tab.id)) return;
        const answering: Promise<void> = answer(event)
          .catch((error: unknown) => stop((fault ??= { error }).error))
          .finally(() => open.delete(answering));
        open.add(answering);
      },
      started({ requestId, request, type }) {
        if (loads === 0 || traffic.phase === 'read' || !request.url.startsWith('http')) return;
        if (traffic.used.size < MOST_USED) traffic.used.add(request.url);
        if (type !== 'Ping') activity.started(requestId, request.url);
      },
      received: activity.received,
      ended: activity.ended,
      navigating({ frameId, reason }) {
        if (reason.startsWith('formSubmission')) submitting.add(frameId);
        else submitting.delete(frameId);
      },
      socket(socketUrl) {
        if (traffic.phase !== 'read') miss({ url: socketUrl, cause: 'refused', reason: 'it is a WebSocket' });
      },
    },
    async end() {
      over.abort();
      await Promise.all(open);
      if (fault) throw fault.error;
    },
  };
  return traffic;
}
