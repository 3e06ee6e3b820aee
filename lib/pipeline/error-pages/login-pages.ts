/** Recognises a site's request to log in, where a page was asked for. */
import type { Document } from '../../document/document.ts';
import { includesWord } from '../../document/search.ts';

const LOGIN_WORD = '(?:log|sign)[-_]?[io]n|sign_in|anmeld(?:en|ung)|connexion|inloggen|acceder|accedi';
const LOGIN_PATH = new RegExp(
  `/(?:wp-|user|special:user|do)?(?:${LOGIN_WORD}|auth|authorize|authenticate|sso|sessions?/new)(?:\\.\\w{2,6})?/?$`,
  'i',
);
const LOGIN_QUERY = new RegExp(
  `[?&;](?:do|action|act|mode|route|controller|view|title(?==\\w+(?::|%3a)))=[\\w:/%]*(?:${LOGIN_WORD}|authentication)(?:[&;]|$)`,
  'i',
);
const WIKI_ARTICLE = /\/(?:wiki|index\.php)\/[A-Z][^/:]*$/;
const PASSWORD_FIELD = /<input\b[^<>]{0,1000}?\btype\s*=\s*["']?password\b/i;
const LOGIN_HEADING =
  /<(?:title|h1)\b[^<>]{0,200}>[^<]{0,100}?(?:\b(?:log|sign)[- ]?in\b|denied|members only|anmeld|connexion|inloggen|iniciar sesi)/i;
const SEARCHED_BYTES = 500_000;

export function isLoginUrl(url: string): boolean {
  const { pathname, search } = new URL(url);
  return (LOGIN_PATH.test(pathname) && !WIKI_ARTICLE.test(pathname)) || LOGIN_QUERY.test(search);
}

export const hasPasswordField = (page: Document): boolean =>
  page.isHtml &&
  includesWord(page.body, 'assword', 'w') &&
  PASSWORD_FIELD.test(page.body.toString('latin1', 0, SEARCHED_BYTES));

/** Many public pages have a login form in a corner, so a form counts only with an error status or a heading. */
export function asksToLogIn(page: Document): boolean {
  const { status, headers } = page.head;
  if (status === 401) return true;
  if (status >= 300 && status < 400) {
    const target = URL.parse(headers.location?.[0] ?? '', page.url);
    return target !== null && isLoginUrl(target.href) && !isLoginUrl(page.url);
  }
  if ((status !== 200 && status !== 403) || !hasPasswordField(page) || isLoginUrl(page.url)) return false;
  return status === 403 || LOGIN_HEADING.test(page.body.toString('latin1', 0, SEARCHED_BYTES));
}
