/** One login in a turn. It has cookies of its own, which join the job's only if it succeeds, and nothing of it is archived. */
import { keys } from '../../backends/layout.ts';
import type { Backend } from '../../backends/ports.ts';
import type { Job } from '../../job/schema.ts';
import type { WorkerSession } from '../../run/session.ts';
import { read, updateAll } from '../../backends/table.ts';
import { type CookieStore, type Send, withCookies } from '../../browser/parts/cookie-store.ts';
import { createJar, type Jar, type SavedCookies, withPinned } from '../../fetch/cookies.ts';
import type { LoginSettings } from '../../job/login.ts';
import { usesBrowser } from '../../job/needs.ts';
import { type Landing, logIn, LoginUnreachable } from '../../login/log-in.ts';
import { delayAfter, LONGEST_SLEEP } from '../../run/politeness.ts';
import { siteOfUrl } from '../../scope/url.ts';
import type { OpenHost } from '../host/host.ts';
import { crawlDelayOf } from '../host/request.ts';

/** The fetcher's session in which a login is made. */
export interface LoginSession {
  backend: Backend;
  session: WorkerSession;
  job: Job;
}

/** The turn is ending, which is no fault of the site's. */
export class LoginInterrupted extends Error {}

export interface LoggedIn extends Landing {
  sites: string[];
}

/** Starts from the cookie file alone, since a site may hide its form from an old session. */
function ownCookies({ backend, session }: LoginSession, jars: Map<string, Jar>): CookieStore {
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
function politely({ throttle, rules, facts }: OpenHost): Send {
  return async (request) => {
    const sent = await throttle.send(
      request,
      ({ ms }) => delayAfter({ delay: rules.delay, fetchMs: ms, errors: 0, crawlDelay: crawlDelayOf(facts) }),
      LONGEST_SLEEP,
    );
    if (!sent) throw new LoginInterrupted();
    return sent.exchange;
  };
}

async function inBrowser(
  host: OpenHost,
  login: LoginSettings,
  startUrl: string,
  cookies: CookieStore,
): Promise<Landing> {
  const { logInWithBrowser } = await import('../../login/in-browser.ts');
  const { job, client, signals } = host;
  try {
    return await logInWithBrowser({
      job,
      login,
      startUrl,
      cookies,
      sendPage: politely(host),
      sendPart: (request) => client.fetch(request),
      signal: signals.cut,
    });
  } catch (error) {
    throw signals.cut.aborted && error instanceof LoginUnreachable ? new LoginInterrupted() : error;
  }
}

/** The host's throttle must be open. */
export async function attemptLogin(
  own: LoginSession,
  host: OpenHost,
  login: LoginSettings,
  startUrl: string,
): Promise<LoggedIn> {
  const { backend, session, job } = own;
  const jars = new Map<string, Jar>();
  const cookies = ownCookies(own, jars);
  const landing = usesBrowser(job)
    ? await inBrowser(host, login, startUrl, cookies)
    : await logIn(withCookies(politely(host), cookies), login, startUrl);
  const sites = [...jars.keys()];
  await updateAll<SavedCookies>(
    backend.store,
    sites.map((site) => keys.cookies(session.ref.job, site)),
    (stored = [], index) => withPinned(stored, 'login', jars.get(sites[index]!)!.save(), backend.clock.now()),
  );
  return { ...landing, sites };
}
