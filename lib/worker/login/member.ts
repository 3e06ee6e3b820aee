/** Crawling as a member: logs in before the first page, and again when a response shows that the session is over. */
import { keys } from '../../backends/layout.ts';
import { read } from '../../backends/table.ts';
import type { Entry } from '../../archive/outcome.ts';
import type { Recall } from '../../archive/recall.ts';
import type { PageStorage } from '../../browser/load/load.ts';
import type { Response } from '../../fetch/exchange.ts';
import type { LoginSettings } from '../../job/login.ts';
import { isSignedIn, usesBrowser } from '../../job/needs.ts';
import { expandSecrets, namesSecret } from '../../job/secrets.ts';
import { secretsOf } from '../../login/credentials.ts';
import { type ImportedCookies, importCookies } from '../../login/import-cookies.ts';
import { documentOf, refusal } from '../../login/log-in.ts';
import { createRedactor, looksRedacted, type Redactor } from '../../login/redact.ts';
import { isFormUrl, showsMember, type SessionSign, signOf } from '../../login/signs.ts';
import { type LoginState, readLoginState, updateLoginState } from '../../login/state.ts';
import type { Document } from '../../document/document.ts';
import { isChallenge } from '../../pipeline/error-pages/index.ts';
import { isLoginUrl } from '../../pipeline/error-pages/login-pages.ts';
import { failRun } from '../../run/run.ts';
import { siteOf } from '../../scope/url.ts';
import { rootOf } from '../../frontier/admission.ts';
import type { UrlState } from '../../frontier/url-state.ts';
import type { OpenHost } from '../host/host.ts';
import type { RenderedPage } from '../render/types.ts';
import { request } from '../host/request.ts';
import { accountPageTest } from './account-pages.ts';
import { asShown } from './as-shown.ts';
import type { Jars } from '../host/jars.ts';
import type { LoginSession } from './attempt.ts';
import { renewLogin } from './renewal.ts';
import { teaserTest } from './teasers.ts';

/** `again` fetches the URL once more, `later` leaves it for another turn, and a text is why it cannot be had. */
export type MemberDecision = 'accepted' | 'again' | 'later' | { denied: string };

/** The tries at one URL. */
export interface MemberVisit {
  judgeServed(response: Response): Promise<MemberDecision>;
  /** In a job with a browser, a script may yet add what members see, or show the form. */
  judgeRendered(response: Response, rendered: RenderedPage | undefined): Promise<MemberDecision>;
  /** Whether a response that is accepted refuses the account, and not the crawler. */
  isForbidden(response: Response): boolean;
}

export interface Membership {
  redactor: Redactor;
  /** The login's own page is never crawled: fetching it may end the session. */
  isLoginPage(url: string): boolean;
  /** Whether it is about the account that the job is signed in with, and was not asked for by name. */
  isAccountPage(entry: Entry): boolean;
  /** What a page's storage starts with. */
  storageFor(url: string): PageStorage | undefined;
  begin(host: OpenHost, entry: UrlState): Promise<MemberVisit | 'later'>;
}

const ignore = (): void => {};
const LEARNING_NOTHING = { addCookies: ignore, addStorage: ignore, addExchange: ignore };
const MOST_REFETCHES = 4;
/** Until the site has shown that the password is right, more logins might lock the account. */
const MOST_UNPROVEN_LOGINS: Record<SessionSign, number> = { denial: 3, doubt: 2 };
/** A site may show some pages to members and strangers alike, and a login for one of those is needless. */
const MOST_NEEDLESS_LOGINS: Record<SessionSign, number> = { denial: 3, doubt: 2 };

const withSecrets = (login: LoginSettings): LoginSettings => ({
  ...login,
  fields: Object.fromEntries(Object.entries(login.fields).map(([name, value]) => [name, expandSecrets(value)])),
});

const REFUSED = 'the site refuses it even after a login';
const TEASER = 'it looks as it does to strangers, even after a login. If the site has a new look, set login.loggedIn';
const REFUSALS = new Set([400, 401, 403, 404, 410]);

export async function openMember(own: LoginSession, jars: Jars, recall: Recall): Promise<Membership> {
  const { backend, job } = own;
  const { ref } = own.session;
  const { store } = backend;
  const login = job.login && withSecrets(job.login);
  const { cookies } = job.fetch;
  if (cookies && namesSecret(cookies)) await importCookies(backend, ref.job, expandSecrets(cookies), cookies);
  const imported = cookies ? await read<ImportedCookies>(store, keys.importedCookies(ref.job)) : undefined;
  // What a site gives a stranger is no secret, whatever the proxy's password.
  const redactor = { ...createRedactor(secretsOf(job)), ...(!isSignedIn(job) && LEARNING_NOTHING) };
  const findTeaser = teaserTest(backend, ref.job, recall, login);
  let state: LoginState = { run: ref.run, logins: 0 };
  const earlier = login ? await readLoginState(store, ref.job, ref.run) : state;

  const redactStorage = (storage: LoginState['storage']): void => {
    for (const items of Object.values(storage ?? {})) redactor.addStorage(items);
  };
  redactStorage(imported?.storage);

  async function adopt(newer: LoginState): Promise<void> {
    await jars.refresh(newer.sites ?? []);
    redactStorage(newer.storage);
    redactStorage(newer.sessionStorage);
    if (newer.logins >= state.logins) state = newer;
  }

  async function renew(host: OpenHost, entry: Entry, logins: number): Promise<boolean> {
    const renewed = await renewLogin(own, host, login!, rootOf(entry), logins);
    if (renewed) await adopt(renewed);
    return renewed !== undefined;
  }

  async function noteMemberPage(page: Document, isAfterDenial: boolean): Promise<void> {
    if (!login || page.head.status !== 200 || state.memberPage || (state.isProven && !page.isHtml)) return;
    const memberPage = showsMember(page, login) ? page.url : undefined;
    if (!memberPage && (state.isProven || !isAfterDenial)) return;
    const stored = await updateLoginState(store, ref, (old) => ({ ...old, memberPage, isProven: true }));
    state = { ...state, memberPage: stored.memberPage, isProven: true };
  }

  /** Asks for a page that is known to show members something. That costs less than a login, and is no risk. */
  async function isAlive(host: OpenHost, page: Document): Promise<boolean | 'later'> {
    const url = state.memberPage;
    if (!url || url === page.url || new URL(url).host !== new URL(page.url).host) return false;
    const reply = await request(host, { url }, { purpose: 'guess' });
    if (!reply) return 'later';
    return reply.exchange.kind === 'response' && showsMember(documentOf(url, reply.exchange), login);
  }

  const countNeedlessLogin = (): Promise<LoginState> =>
    updateLoginState(store, ref, (old) => ({ ...old, needless: (old.needless ?? 0) + 1 }));

  async function denied(entry: Entry, sign: SessionSign, reason = REFUSED): Promise<MemberDecision> {
    if (sign === 'doubt') return 'accepted';
    if (!login) return { denied: 'the site asks for a login, so the cookies in fetch.cookies may have expired' };
    if (!state.isProven && /^R*$/.test(entry.path)) {
      await failRun(backend, ref, refusal(login, `afterwards ${entry.url} still asked for a login`).message);
    }
    return { denied: reason };
  }

  function visitOf(host: OpenHost, entry: UrlState): MemberVisit {
    const site = siteOf(host.name);
    const cookieHeader = (): string | undefined => host.jar.header(entry.url, backend.clock.now());
    /** The login that the latest request went out under, and whether it was made for this URL. */
    let { logins } = state;
    let isFresh = false;
    let wasDenied = false;
    let refetches = 0;

    function again(): MemberDecision {
      logins = state.logins;
      refetches++;
      return 'again';
    }

    const hasSession = (): boolean => [...(state.sites ?? []), ...(imported?.sites ?? [])].includes(site);

    /** Another fetcher may have logged in, or been handed a newer cookie. */
    async function hasNewerSession(): Promise<boolean> {
      const before = cookieHeader();
      if (login) await adopt(await readLoginState(store, ref.job, ref.run));
      else await jars.refresh([site]);
      return state.logins > logins || cookieHeader() !== before;
    }

    const mayLogIn = (sign: SessionSign): boolean =>
      login !== undefined && !isFresh && (state.isProven ?? logins < MOST_UNPROVEN_LOGINS[sign]);

    async function afterLogin(): Promise<MemberDecision> {
      if (!(await renew(host, entry, logins))) return 'later';
      isFresh = true;
      return again();
    }

    async function judgeTeaser(sign: SessionSign): Promise<MemberDecision> {
      wasDenied = true;
      if (refetches < MOST_REFETCHES && (await hasNewerSession())) return again();
      if (mayLogIn(sign) && (state.needless ?? 0) < MOST_NEEDLESS_LOGINS[sign]) return afterLogin();
      if (isFresh) await countNeedlessLogin();
      return denied(entry, sign, TEASER);
    }

    /** `shown` is absent while a script may yet add what members see. */
    async function judge(served: Document, shown: Document | undefined): Promise<MemberDecision> {
      const [page, isUnrendered] = [shown ?? served, !shown];
      const sign = hasSession() ? signOf(page, login, isUnrendered) : undefined;
      if (sign !== 'denial' && REFUSALS.has(page.head.status) && looksRedacted(entry.url))
        return { denied: "its address held the password or the session's key, which was overwritten" };
      if (!hasSession()) return 'accepted';
      if (!sign) {
        const finding =
          shown && !login?.loggedIn && (await findTeaser(host, { served, shown, entry }, state.memberPage));
        if (finding === 'later') return finding;
        if (finding === 'teaser' || finding === 'unsure') return judgeTeaser(finding === 'teaser' ? 'denial' : 'doubt');
        await noteMemberPage(page, wasDenied && !isUnrendered);
        return 'accepted';
      }
      wasDenied ||= sign === 'denial' || page.head.status >= 400;
      if (refetches >= MOST_REFETCHES) return denied(entry, sign);

      if (await hasNewerSession()) return again();
      const isByScript = (sign === 'denial' || page.head.status >= 300) && !signOf(served, login, true);
      if (isByScript && isFresh) await countNeedlessLogin();
      if (!login || !mayLogIn(sign)) return denied(entry, sign);
      // An app's markup may hold its way to log out whether or not the session lives, so asking for that proves nothing.
      if (isByScript && (state.needless ?? 0) < MOST_NEEDLESS_LOGINS[sign]) return afterLogin();
      if (sign === 'doubt' && !state.memberPage && !login.loggedIn && page.head.status === 404) return 'accepted';

      const alive = await isAlive(host, page);
      if (alive === 'later') return 'later';
      if (alive) return state.logins > logins ? again() : denied(entry, sign);
      return afterLogin();
    }

    const hasBrowser = usesBrowser(job);
    return {
      judgeServed(response) {
        const served = documentOf(entry.url, response);
        return judge(served, hasBrowser ? undefined : served);
      },
      judgeRendered: async (response, rendered) =>
        hasBrowser ? judge(documentOf(entry.url, response), asShown(entry.url, response, rendered)) : 'accepted',
      isForbidden: (response) =>
        response.status === 403 && hasSession() && !isChallenge(documentOf(entry.url, response)),
    };
  }

  return {
    redactor,
    isLoginPage: (url) => login !== undefined && isLoginUrl(url) && isFormUrl(url, login),
    isAccountPage: accountPageTest(job, () => [...(state.sites ?? earlier.sites ?? []), ...(imported?.sites ?? [])]),
    storageFor(url) {
      const { origin } = new URL(url);
      const [local, session] = [(state.storage ?? imported?.storage)?.[origin], state.sessionStorage?.[origin]];
      return (local ?? session) && { local, session };
    },
    async begin(host, entry) {
      if (login && state.logins === 0 && !(await renew(host, entry, 0))) return 'later';
      return visitOf(host, entry);
    },
  };
}
