/** What a response says about the session: that it is alive, that it is over, or nothing sure. */
import { unescape } from 'node:querystring';
import type { LoginSettings } from '../job/login.ts';
import type { Document } from '../document/document.ts';
import { treeOf } from '../document/tree.ts';
import { asksToLogIn, hasPasswordField, isLoginUrl } from '../pipeline/error-pages/login-pages.ts';
import { findLinks } from '../pipeline/links/index.ts';
import { actionOf } from '../scope/actions.ts';
import { showsLoginForm } from './form.ts';

/** A `denial` is never the page. A `doubt` may be: it stands if the session turns out to be alive. */
export type SessionSign = 'denial' | 'doubt';

/** A page past the limits of the tree cannot be searched, and is no login form. */
function orElse(test: () => boolean, otherwise: boolean): boolean {
  try {
    return test();
  } catch {
    return otherwise;
  }
}

/** Finds a link or a button whose whole label is one of these words. */
export const controlNamed = (words: string): RegExp =>
  new RegExp(
    String.raw`<(?:a|button)\b[^<>]{0,500}>(?:\s|<[^<>]{0,500}>){0,40}(?:${words})\s*<|<input\b[^<>]{0,500}\svalue=["']?(?:${words})["'>]`,
    'i',
  );

const LOGOUT_CONTROL = controlNamed(
  '(?:log|sign)[- ]?(?:out|off)|abmelden|ausloggen|uitloggen|se d.connecter|d.connexion|cerrar sesi.n',
);
const FORM_ACTION = /<(?:form\b[^<>]{0,500}?\s|(?:button|input)\b[^<>]{0,500}?\sform)action=["']?([^\s"'>]+)/gi;

export const linkedUrls = (page: Document): string[] =>
  findLinks(page, { embeds: false, nofollow: 'none' }).links.map(({ url }) => url);

const logsOut = (url: string | undefined): boolean => url !== undefined && actionOf(url) === 'logs out';

const hasLogoutButton = ({ text, url }: Document): boolean =>
  LOGOUT_CONTROL.test(text) ||
  Array.from(text.matchAll(FORM_ACTION)).some(([, action]) => logsOut(URL.parse(action!, url)?.href));

/** Without `loggedIn`, a way to log out shows a member's page. A login page may hold such a button, hidden. */
export function showsMember(page: Document, login: LoginSettings | undefined): boolean {
  if (!page.isHtml) return false;
  if (login?.loggedIn) return orElse(() => treeOf(page)(login.loggedIn).length > 0, true);
  return linkedUrls(page).some(logsOut) || (!hasPasswordField(page) && hasLogoutButton(page));
}

export const showsForm = (page: Document, login: LoginSettings): boolean =>
  hasPasswordField(page) && orElse(() => showsLoginForm(page, login), false);

/** A wiki's page such as `Special:UserLogin` has two addresses, with its name in the path or in the query. */
function specialPageOf({ host, pathname, searchParams }: URL): string | undefined {
  const name = searchParams.get('title') ?? unescape(pathname.split('/').at(-1)!);
  return name.includes(':') ? `${host} ${name.toLowerCase()}` : undefined;
}

/** Only the parameters that name the login count, if there are any: the rest say where to go next. */
export function isFormUrl(url: string, login: LoginSettings): boolean {
  const [target, form] = [new URL(url), new URL(login.url)];
  const pathOf = ({ host, pathname }: URL): string => host + pathname.replace(/\/$/, '');
  if (specialPageOf(form) && specialPageOf(form) === specialPageOf(target)) return true;
  if (pathOf(target) !== pathOf(form)) return false;
  if (isLoginUrl(form.origin + form.pathname)) return true;
  const all = [...form.searchParams];
  const naming = all.filter(([name, value]) => isLoginUrl(`${form.origin}/?${name}=${value}`));
  return (naming.length > 0 ? naming : all).every(
    ([name, value]) => target.searchParams.get(name)?.toLowerCase() === value.toLowerCase(),
  );
}

/** `isUnrendered` says that a script may yet add what members see. */
export function signOf(
  page: Document,
  login: LoginSettings | undefined,
  isUnrendered = false,
): SessionSign | undefined {
  const { status, headers } = page.head;
  if (status === 304 || status === 429 || status >= 500) return undefined;
  if (status >= 300 && status < 400) {
    if (asksToLogIn(page)) return 'denial';
    const target = URL.parse(headers.location?.[0] ?? '', page.url);
    return login && target && isFormUrl(target.href, login) ? 'doubt' : undefined;
  }
  if (status === 401) return 'denial';
  const isAsked = asksToLogIn(page) || (login !== undefined && showsForm(page, login));
  const isDoubtful =
    login !== undefined && (status >= 400 || (page.isHtml && login.loggedIn !== undefined && !isUnrendered));
  if ((!isAsked && !isDoubtful) || showsMember(page, login)) return undefined;
  return isAsked ? 'denial' : 'doubt';
}
