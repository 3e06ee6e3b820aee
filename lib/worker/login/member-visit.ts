/**
 * Judges the answers to one URL. The site's hosts share the session, so a denial stands only if the session that got it
 * is still the current one, and is known to be alive or has just been made.
 */
import { isSeed } from '../../archive/outcome.ts';
import type { Document } from '../../document/document.ts';
import type { Response } from '../../fetch/exchange.ts';
import type { UrlState } from '../../frontier/url-state.ts';
import { usesBrowser } from '../../job/needs.ts';
import { AUDIENCE } from '../../login/audience.ts';
import { documentOf, refusal } from '../../login/log-in.ts';
import { looksRedacted } from '../../login/redact.ts';
import { type SessionSign, showsMember, signOf } from '../../login/signs.ts';
import { saysDenied } from '../../pipeline/error-pages/every-page.ts';
import { isChallenge } from '../../pipeline/error-pages/index.ts';
import { failRun } from '../../run/run.ts';
import { siteOf } from '../../scope/url.ts';
import type { OpenHost } from '../host/host.ts';
import type { Jars } from '../host/jars.ts';
import type { RenderedPage } from '../render/types.ts';
import { FORBIDDEN } from '../visit/outcomes.ts';
import { asShown } from './as-shown.ts';
import type { LoginSession } from './attempt.ts';
import type { ReferencePages } from './reference-pages.ts';
import type { SharedLogin } from './shared-login.ts';
import type { TeaserTest } from './teasers.ts';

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

/** What a fetcher's visits share. */
export interface Member extends LoginSession {
  jars: Jars;
  shared: SharedLogin;
  references: ReferencePages;
  findTeaser: TeaserTest;
  /** The sites of the cookie file. */
  importedSites: string[];
}

/** For one URL: under other turns' logins, with other turns' cookies, and under logins that were made for it. */
const MOST_REFETCHES = { login: 4, cookie: 3, own: 2 };
/** Until the site has shown that the password is right, more logins might lock the account. */
const MOST_UNPROVEN_LOGINS: Record<SessionSign, number> = { denial: 3, doubt: 2 };
/** A site may show some pages to members and strangers alike, and a login for one of those is needless. */
const MOST_NEEDLESS_LOGINS: Record<SessionSign, number> = { denial: 3, doubt: 2 };
/** Past that number, a session that cannot be checked is taken to last this long. */
const SHORTEST_SESSION = 600_000;

const REFUSED = 'the site refuses it even after a login';
const TEASER = 'it looks as it does to strangers, even after a login. If the site has a new look, set login.loggedIn';
const REFUSALS = new Set([400, 401, 403, 404, 410]);

export function beginVisit(member: Member, host: OpenHost, entry: UrlState): MemberVisit {
  const { backend, session, job, jars, shared, references, findTeaser } = member;
  const { settings: login, state } = shared;
  const site = siteOf(host.name);
  const refetches = { login: 0, cookie: 0, own: 0 };
  /** The login that the latest request went out under. */
  let { logins } = state();
  let wasDenied = false;

  const cookieHeader = (): string | undefined => host.jar.header(entry.url, backend.clock.now());
  const hasSession = (): boolean => [...(state().sites ?? []), ...member.importedSites].includes(site);

  function again(cause: keyof typeof refetches): 'again' | undefined {
    if (refetches[cause] >= MOST_REFETCHES[cause]) return undefined;
    refetches[cause]++;
    logins = state().logins;
    return 'again';
  }

  async function afterNewerLogin(): Promise<MemberDecision | undefined> {
    if (login && !(await shared.refresh(host))) return 'later';
    return state().logins > logins ? again('login') : undefined;
  }

  /** Another turn may have been handed a newer cookie. That may as well be a stranger's, so it stands for no login. */
  async function afterNewerSession(): Promise<MemberDecision | undefined> {
    const before = cookieHeader();
    if (!login) await jars.refresh([site]);
    return (await afterNewerLogin()) ?? (cookieHeader() === before ? undefined : again('cookie'));
  }

  const mayGuess = (sign: SessionSign): boolean =>
    (state().needless ?? 0) < MOST_NEEDLESS_LOGINS[sign] || backend.clock.now() - (state().at ?? 0) >= SHORTEST_SESSION;

  /** `isOver` says that a page which used to show a member no longer does. */
  async function afterOwnLogin(sign: SessionSign, isOver = false): Promise<MemberDecision | undefined> {
    const { isProven, hasWorked } = state();
    const isSure = isOver && hasWorked;
    if (refetches.own > 0 && !isSure) await shared.countNeedless();
    // Other hosts may have ended even a session that was made for this URL.
    const mayTry =
      refetches.own === 0
        ? (isProven ?? logins < MOST_UNPROVEN_LOGINS[sign])
        : isProven && sign === 'denial' && refetches.own < MOST_REFETCHES.own;
    if (!login || !mayTry || !(isSure || mayGuess(sign))) return undefined;
    if (!(await shared.renew(host, entry, logins))) return 'later';
    // Either this URL ends the session, or the pages that are asked have themselves gone or been closed to the member.
    if (refetches.own > 0 && isOver && state().hasWorked) await references.forgetUnlessAlive(host);
    return again('own');
  }

  async function denied(sign: SessionSign, reason = REFUSED): Promise<MemberDecision> {
    if (sign === 'doubt') return 'accepted';
    if (!login) return { denied: 'the site asks for a login, so the cookies in fetch.cookies may have expired' };
    if (!state().isProven && isSeed(entry))
      await failRun(backend, session.ref, refusal(login, `afterwards ${entry.url} still asked for a login`).message);
    return { denied: reason };
  }

  /** Asking for a page that is known to show members something costs less than a login, and is no risk. */
  async function judgeByCheck(sign: SessionSign, page: Document): Promise<MemberDecision> {
    const found = await references.check(host, state().memberPage);
    if (found === 'later') return found;
    const newer = await afterNewerLogin();
    if (newer) return newer;
    if (found === 'alive') return denied(state().logins > logins ? 'denial' : sign);
    const isOver = found === 'over' || (await references.bestOf(host.name)) === AUDIENCE.member;
    // What a stranger is answered is never the page.
    const known = isOver && !isChallenge(page) ? 'denial' : sign;
    return (await afterOwnLogin(known, isOver)) ?? denied(known);
  }

  async function judgeSign(sign: SessionSign, served: Document, page: Document): Promise<MemberDecision> {
    const { status } = page.head;
    wasDenied ||= sign === 'denial' || status >= 400;
    const newer = await afterNewerSession();
    if (newer || !login) return newer ?? denied(sign);
    // An app's markup may hold its way to log out whether or not the session lives, so asking for that proves nothing.
    const isByScript =
      (sign === 'denial' || status >= 300) && !signOf(served, login, true) && !(await saysDenied(served));
    if (isByScript && mayGuess(sign)) return (await afterOwnLogin(sign)) ?? denied(sign);
    if (sign === 'doubt' && status === 404 && !state().memberPage && !login.loggedIn) return 'accepted';
    return judgeByCheck(sign, page);
  }

  /** Returns `undefined` for a page that is all that a member gets. */
  async function judgeControls(served: Document, shown: Document): Promise<MemberDecision | undefined> {
    const finding = await findTeaser(host, { served, shown, entry }, state().memberPage);
    if (finding === 'whole') return undefined;
    if (finding === 'later') return finding;
    if (finding === 'public') return afterNewerLogin();
    const sign = finding === 'unsure' ? 'doubt' : 'denial';
    wasDenied = true;
    return (await afterNewerSession()) ?? (await afterOwnLogin(sign, finding === 'over')) ?? denied(sign, TEASER);
  }

  /** `shown` is absent while a script may yet add what members see. */
  async function judge(served: Document, shown: Document | undefined): Promise<MemberDecision> {
    const page = shown ?? served;
    const isDenied = hasSession() && shown !== undefined && (await saysDenied(shown));
    const sign = isDenied ? 'denial' : hasSession() ? signOf(page, login, !shown) : undefined;
    if (sign !== 'denial' && REFUSALS.has(page.head.status) && looksRedacted(entry.url))
      return { denied: "its address held the password or the session's key, which was overwritten" };
    if (!hasSession()) return 'accepted';
    const decision = sign ? await judgeSign(sign, served, page) : shown && (await judgeControls(served, shown));
    if (!decision) await shared.noteMemberPage(page, wasDenied && shown !== undefined);
    if (isDenied && typeof decision === 'object' && showsMember(page, login)) return { denied: FORBIDDEN };
    return decision ?? 'accepted';
  }

  const hasBrowser = usesBrowser(job);
  return {
    judgeServed(response) {
      const served = documentOf(entry.url, response);
      return judge(served, hasBrowser ? undefined : served);
    },
    judgeRendered: async (response, rendered) =>
      hasBrowser ? judge(documentOf(entry.url, response), asShown(entry.url, response, rendered)) : 'accepted',
    isForbidden: (response) => response.status === 403 && hasSession() && !isChallenge(documentOf(entry.url, response)),
  };
}
