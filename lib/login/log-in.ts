/** One login through a form: fetch it, post it, follow where that leads, and judge what comes. */
import type { Send } from '../browser/parts/cookie-store.ts';
import { GossamerError } from '../errors.ts';
import type { Request, Response } from '../fetch/exchange.ts';
import { redirectTarget } from '../fetch/headers.ts';
import type { LoginSettings } from '../job/login.ts';
import { Document } from '../document/document.ts';
import { isLoginUrl } from '../pipeline/error-pages/login-pages.ts';
import { someOf } from '../wording.ts';
import { isRelayForm, type LoginStep, showsLoginForm, showsPasswordForm, stepOf, submissionOf } from './form.ts';
import { isFormUrl, showsForm, showsMember } from './signs.ts';

/** The site could not be asked, which says nothing about the password. */
export class LoginUnreachable extends Error {}

export interface Landing {
  /** A page that shows members something of their own, and so can tell later whether the session is alive. */
  memberPage?: string;
  /** The site has shown that it took the password. */
  isProven?: true;
  /** What a login in the browser left in `localStorage` and `sessionStorage`, by origin. */
  storage?: Record<string, Record<string, string>>;
  sessionStorage?: Record<string, Record<string, string>>;
}

const MOST_REDIRECTS = 10;
const PASSING_FAULTS = new Set(['no-such-host', 'cannot-connect', 'connection-lost', 'timed-out', 'aborted']);

/** A URL in a login's redirects may hold a ticket, so messages leave its query out. */
const shown = (url: string): string => url.split(/[?;]/, 1)[0]!;

export const refusal = (login: LoginSettings, why: string): GossamerError =>
  new GossamerError(
    'BAD_JOB',
    `The login at ${login.url} was refused: ${why}. Check login.fields. It was not tried again.`,
  );

export const documentOf = (url: string, response: Response): Document =>
  new Document({ url, head: response, body: response.body, fetchedAt: 0, run: 0 });

/** A post is repeated only where the site asks for that, and never to another origin. */
function nextRequest(request: Request, status: number, url: string): Request {
  const isRepeated = (status === 307 || status === 308) && new URL(url).origin === new URL(request.url).origin;
  return isRepeated ? { ...request, url } : { url };
}

export async function follow(send: Send, first: Request): Promise<Document> {
  let request = first;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const exchange = await send(request);
    if (exchange.kind === 'failure') {
      const message = `${shown(request.url)} could not be fetched: ${exchange.reason}`;
      throw PASSING_FAULTS.has(exchange.cause)
        ? new LoginUnreachable(message)
        : new GossamerError('BAD_JOB', `The login failed. ${message}.`);
    }
    const { status } = exchange;
    if (status === 429 || status >= 500) throw new LoginUnreachable(`${shown(request.url)} answered ${status}`);
    const target = redirectTarget(exchange, request.url);
    if (!target) return documentOf(request.url, exchange);
    request = nextRequest(request, status, target);
  }
  throw new GossamerError('BAD_JOB', `The login at ${shown(first.url)} redirects more than ${MOST_REDIRECTS} times.`);
}

/**
 * `startUrl` is a page of the crawl, where `loggedIn` is looked for if the login ends on a page without it.
 * `steps` are the pages of a login that had several, each with its own fields.
 */
export async function judgeLanding(
  landing: Document,
  login: LoginSettings,
  startUrl: string,
  open: (url: string) => Promise<Document>,
  steps: LoginSettings[] = [],
): Promise<Landing> {
  const isMemberPage = (page: Document): boolean => page.head.status === 200 && showsMember(page, login);
  // The page that a form is posted to may look otherwise when it is fetched, or end the session.
  if (isMemberPage(landing)) return { isProven: true, memberPage: isLoginUrl(landing.url) ? undefined : landing.url };
  const showsStep = (step: LoginSettings): boolean =>
    showsForm(landing, step) || (isFormUrl(landing.url, login) && showsLoginForm(landing, step));
  if (showsForm(landing, login) || steps.some(showsStep)) throw refusal(login, 'the site showed the form again');
  const { status } = landing.head;
  if (status >= 400 && status !== 404) throw refusal(login, `the site answered ${status}`);
  if (!login.loggedIn) return {};
  const start = await open(startUrl);
  if (isMemberPage(start)) return { isProven: true, memberPage: start.url };
  throw refusal(login, `afterwards no page showed "${login.loggedIn}" (login.loggedIn)`);
}

/** Throws `BAD_JOB` if trying again would not help. `login.fields` has its secrets filled in. */
export async function logIn(send: Send, login: LoginSettings, startUrl: string): Promise<Landing> {
  const form = await follow(send, { url: login.url });
  if (form.head.status >= 400 && !showsForm(form, login))
    throw new GossamerError('BAD_JOB', `The login form at ${login.url} answered ${form.head.status}. Check login.url.`);
  const steps: LoginSettings[] = [];
  let landing = form;
  for (let step: LoginStep | undefined; step?.isForName !== false; steps.push(step.login)) {
    const sent = steps.flatMap(({ fields }) => Object.keys(fields));
    step = stepOf(landing, login, sent);
    if (sent.length > 0 && !step.isForName && !showsPasswordForm(landing))
      throw refusal(login, `the site asked for no password after ${someOf(sent)}`);
    landing = await follow(send, await submissionOf(landing, step.login, step.isForName));
  }
  if (isRelayForm(landing))
    landing = await follow(send, await submissionOf(landing, { url: landing.url, form: 'form', fields: {} }));
  return judgeLanding(landing, login, startUrl, (url) => follow(send, { url }), steps.length > 1 ? steps : []);
}
