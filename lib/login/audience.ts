/** Whom a page addresses, by its controls for logging in and out. A teaser differs from the member's page in these. */
import type { Document } from '../document/document.ts';
import type { LoginSettings } from '../job/login.ts';
import { asksToLogIn, hasPasswordField, isLoginUrl } from '../pipeline/error-pages/login-pages.ts';
import { controlNamed, isFormUrl, linkedUrls, showsMember } from './signs.ts';

/** A greater one is nearer to what a member sees. They are a stored format: see docs/formats.md. */
export const AUDIENCE = { nobody: 0, stranger: 1, anyone: 2, member: 3 } as const;
export type Audience = (typeof AUDIENCE)[keyof typeof AUDIENCE];

const LOGIN_CONTROL = controlNamed(
  '(?:log|sign)[- ]?(?:in|on)|anmelden|einloggen|inloggen|se connecter|connexion|iniciar sesi.n|accedi',
);

function offersLogin(page: Document, login: LoginSettings | undefined): boolean {
  if (hasPasswordField(page) || LOGIN_CONTROL.test(page.text)) return true;
  // Where the form is on the home page, a link there says nothing.
  const hasOwnPage = login !== undefined && login.url !== `${new URL(login.url).origin}/`;
  return linkedUrls(page).some((url) => isLoginUrl(url) || (hasOwnPage && isFormUrl(url, login)));
}

/** Returns `undefined` for an answer that is neither a page nor a refusal. */
export function audienceOf(page: Document, login: LoginSettings | undefined): Audience | undefined {
  const { status } = page.head;
  const isPage = status === 200 && page.isHtml;
  if (isPage && showsMember(page, login)) return AUDIENCE.member;
  if (status === 402 || status === 403 || asksToLogIn(page)) return AUDIENCE.nobody;
  if (!isPage) return undefined;
  return offersLogin(page, login) ? AUDIENCE.stranger : AUDIENCE.anyone;
}
