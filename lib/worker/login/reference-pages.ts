/** Tells whether a session is alive without logging in, by asking again for pages that a member was shown. */
import { LRUCache } from 'lru-cache';
import { keys } from '../../backends/layout.ts';
import type { Store } from '../../backends/ports.ts';
import { read, update } from '../../backends/table.ts';
import type { LoginSettings } from '../../job/login.ts';
import { AUDIENCE, type Audience, audienceOf } from '../../login/audience.ts';
import { documentOf } from '../../login/log-in.ts';
import { isOn, type OpenHost } from '../host/host.ts';
import { request } from '../host/request.ts';

/** A page's audience as it was served, and as the browser showed it. It is a stored format: see docs/formats.md. */
export interface ReferencePage {
  url: string;
  served: Audience;
  shown: Audience;
}

export type SessionState = 'alive' | 'over' | 'unknown';

export interface ReferencePages {
  /** The best audience that the host's pages have had, in this run or an earlier one. */
  bestOf(host: string): Promise<Audience>;
  add(host: string, page: ReferencePage): Promise<void>;
  /** `landing` is where the login ended. It may show a member only just then, so it proves no end of the session. */
  check(host: OpenHost, landing: string | undefined): Promise<SessionState | 'later'>;
  /** For a session that is known to be alive: if no page of the host shows that, they tell nothing any more. */
  forgetUnlessAlive(host: OpenHost): Promise<void>;
  /** Whether a request without cookies gets less than the page did. */
  beatsStranger(host: OpenHost, page: ReferencePage): Promise<boolean | 'later'>;
}

const MOST_PAGES = 3;
const MOST_REMEMBERED = 10_000;

export function openReferencePages(store: Store, job: string, login: LoginSettings | undefined): ReferencePages {
  const stored = new LRUCache<string, ReferencePage[]>({ max: MOST_REMEMBERED });
  /** A site's first pages are often the same for everyone, so the latest one is asked as well. */
  const latest = new LRUCache<string, ReferencePage>({ max: MOST_REMEMBERED });
  /** By URL, whether a page has proved to tell a member from a stranger. */
  const tells = new LRUCache<string, boolean>({ max: MOST_REMEMBERED });

  async function pagesOf(host: string): Promise<ReferencePage[]> {
    if (!stored.has(host)) stored.set(host, (await read(store, keys.referencePages(job, host))) ?? []);
    return stored.get(host)!;
  }

  const worthOf = ({ url, served, shown }: ReferencePage): number =>
    (tells.get(url) === false ? 0 : 10 * served + 5 * Number(tells.get(url) === true)) + shown;
  const ranked = (pages: ReferencePage[]): ReferencePage[] =>
    pages
      .toSorted((a, b) => worthOf(b) - worthOf(a))
      .filter(({ url }, index, all) => all.findIndex((page) => page.url === url) === index);

  async function ask(host: OpenHost, url: string): Promise<Audience | undefined | 'later'> {
    const reply = await request(host, { url }, { purpose: 'guess', isFollowUp: true });
    if (!reply) return 'later';
    return reply.exchange.kind === 'response' ? audienceOf(documentOf(url, reply.exchange), login) : undefined;
  }

  async function beatsStranger(host: OpenHost, { url, served }: ReferencePage): Promise<boolean | 'later'> {
    const jar = { ...host.jar, header: () => undefined, accept: async () => false };
    const audience = await ask({ ...host, jar }, url);
    if (audience === 'later') return audience;
    const isLess = audience !== undefined && audience < served;
    if (isLess) tells.set(url, true);
    return isLess;
  }

  async function stateBy(host: OpenHost, page: ReferencePage): Promise<SessionState | 'later'> {
    const audience = await ask(host, page.url);
    if (audience === 'later') return audience;
    if (audience === undefined) return 'unknown';
    if (audience < page.served) return 'over';
    const isTelling = audience === AUDIENCE.member || (tells.get(page.url) ?? (await beatsStranger(host, page)));
    if (isTelling === 'later') return isTelling;
    tells.set(page.url, isTelling);
    return isTelling ? 'alive' : 'unknown';
  }

  async function check(host: OpenHost, landing?: string): Promise<SessionState | 'later'> {
    const known = [...(await pagesOf(host.name)), ...(latest.has(host.name) ? [latest.get(host.name)!] : [])];
    const asked = new Map<string, SessionState>();
    for (const page of ranked(known).filter(({ url }) => tells.get(url) !== false)) {
      const state = await stateBy(host, page);
      // Those that showed less while the session lives have themselves changed.
      if (state === 'alive') for (const url of asked.keys()) tells.set(url, false);
      if (state === 'alive' || state === 'later') return state;
      asked.set(page.url, state);
    }
    const isUnasked = landing && isOn(host, landing) && !asked.has(landing) && tells.get(landing) !== false;
    const audience = isUnasked ? await ask(host, landing) : undefined;
    if (audience === 'later') return audience;
    if (audience === AUDIENCE.member) return 'alive';
    return [...asked.values()].includes('over') ? 'over' : 'unknown';
  }

  return {
    check,
    beatsStranger,
    bestOf: async (host) => Math.max(AUDIENCE.nobody, ...(await pagesOf(host)).map(({ shown }) => shown)) as Audience,
    async add(host, page) {
      latest.set(host, page);
      const withPage = (pages: ReferencePage[] = []): ReferencePage[] => ranked([...pages, page]).slice(0, MOST_PAGES);
      if (withPage(await pagesOf(host)).includes(page))
        stored.set(host, await update(store, keys.referencePages(job, host), withPage));
    },
    async forgetUnlessAlive(host) {
      const state = await check(host);
      if (state === 'alive' || state === 'later') return;
      latest.delete(host.name);
      stored.set(host.name, await update<ReferencePage[]>(store, keys.referencePages(job, host.name), () => []));
    },
  };
}
