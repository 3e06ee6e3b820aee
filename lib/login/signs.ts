/** What a response says about the session: that it is alive, that it is over, or nothing sure. */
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

/** Without `loggedIn`, a link that logs out shows a member's page. */
export function showsMember(page: Document, login: LoginSettings | undefined): boolean {
  if (!page.isHtml) return false;
  if (login?.loggedIn) return orElse(() => treeOf(page)(login.loggedIn).length > 0, true);
  return findLinks(page, { embeds: false, nofollow: 'none' }).links.some(({ url }) => actionOf(url) === 'logs out');
}

export const showsForm = (page: Document, login: LoginSettings): boolean =>
  hasPasswordField(page) && orElse(() => showsLoginForm(page, login), false);

/** Only the parameters that name the login count, if there are any: the rest say where to go next. */
export function isFormUrl(url: string, login: LoginSettings): boolean {
  const [target, form] = [new URL(url), new URL(login.url)];
  const pathOf = ({ host, pathname }: URL): string => host + pathname.replace(/\/$/, '');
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
