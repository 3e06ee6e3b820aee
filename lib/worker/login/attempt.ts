/** One login in a turn. It has cookies of its own, which join the job's only if it succeeds, and nothing of it is archived. */
import { keys } from '../../backends/layout.ts';
import { read, updateAll } from '../../backends/table.ts';
import { type CookieStore, type Send, withCookies } from '../../browser/parts/cookie-store.ts';
import { createJar, type Jar, type SavedCookies, withPinned } from '../../fetch/cookies.ts';
import type { LoginSettings } from '../../job/login.ts';
import { usesBrowser } from '../../job/needs.ts';
import { type Landing, logIn, LoginUnreachable } from '../../login/log-in.ts';
import { delayAfter, LONGEST_SLEEP } from '../../run/politeness.ts';
import { siteOfUrl } from '../../scope/url.ts';
import type { Turn } from '../host/turn-state.ts';
import { crawlDelayOf } from '../visit/request.ts';

/** The turn is ending, which is no fault of the site's. */
export class LoginInterrupted extends Error {}

export interface LoggedIn extends Landing {
  sites: string[];
}

/** Starts from the cookie file alone, since a site may hide its form from an old session. */
function ownCookies({ fetcher: { backend, session } }: Turn, jars: Map<string, Jar>): CookieStore {
  async function jarOf(url: string): Promise<Jar> {
    const site = siteOfUrl(url);
    const stored = jars.has(site) ? [] : await read<SavedCookies>(backend.store, keys.cookies(session.ref.job, site));
    if (!jars.has(site)) jars.set(site, createJar(stored?.filter(({ pinned }) => pinned === 'file')));
    return jars.get(site)!;
  }
  return {
    header: async (url) => (await jarOf(url)).header(url, backend.clock.now()),
    accept: async (url, setCookie) => (await jarOf(url)).accept(url, setCookie, backend.clock.now()),
    list: async (url) => (await jarOf(url)).save(),
  };
}

/** Each request keeps the host's delay, but a long one is cut short: a form's token would not outlast it. */
function politely({ fetcher, throttle, rules, facts }: Turn): Send {
  return async (request) => {
    throttle.nextAt = Math.min(throttle.nextAt, fetcher.backend.clock.now() + LONGEST_SLEEP);
    const sent = await throttle.send(request, ({ ms }) =>
      delayAfter({ delay: rules.delay, fetchMs: ms, errors: 0, crawlDelay: crawlDelayOf(facts) }),
    );
    if (!sent) throw new LoginInterrupted();
    return sent.exchange;
  };
}

async function inBrowser(turn: Turn, login: LoginSettings, startUrl: string, cookies: CookieStore): Promise<Landing> {
  const { logInWithBrowser } = await import('../../login/in-browser.ts');
  const { fetcher, signals } = turn;
  try {
    return await logInWithBrowser({
      job: fetcher.job,
      login,
      startUrl,
      cookies,
      sendPage: politely(turn),
      sendPart: (request) => fetcher.client.fetch(request),
      signal: signals.cut,
    });
  } catch (error) {
    throw signals.cut.aborted && error instanceof LoginUnreachable ? new LoginInterrupted() : error;
  }
}

/** The turn's throttle must be open. */
export async function attemptLogin(turn: Turn, login: LoginSettings, startUrl: string): Promise<LoggedIn> {
  const { backend, session, job } = turn.fetcher;
  const jars = new Map<string, Jar>();
  const cookies = ownCookies(turn, jars);
  const landing = usesBrowser(job)
    ? await inBrowser(turn, login, startUrl, cookies)
    : await logIn(withCookies(politely(turn), cookies), login, startUrl);
  const sites = [...jars.keys()];
  await updateAll<SavedCookies>(
    backend.store,
    sites.map((site) => keys.cookies(session.ref.job, site)),
    (stored = [], index) => withPinned(stored, 'login', jars.get(sites[index]!)!.save(), backend.clock.now()),
  );
  return { ...landing, sites };
}
