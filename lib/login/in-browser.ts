/** A login through the browser, for forms that scripts make or send. */
import { submitForm } from '../browser/form.ts';
import { type CookieStore, type Send, withCookies } from '../browser/parts/cookie-store.ts';
import { renderedDocument } from '../document/rendered-document.ts';
import { GossamerError } from '../errors.ts';
import type { LoginSettings } from '../job/login.ts';
import type { Job } from '../job/schema.ts';
import { Document } from '../document/document.ts';
import { urlMatcher } from '../scope/scope.ts';
import { follow, judgeLanding, type Landing, LoginUnreachable } from './log-in.ts';

export interface BrowserLogin {
  job: Pick<Job, 'scope'>;
  login: LoginSettings;
  startUrl: string;
  cookies: CookieStore;
  /** Keeps the host's delay. */
  sendPage: Send;
  sendPart: Send;
  signal: AbortSignal;
}

/** What is left must fit in one item. */
const LARGEST_STORED_VALUE = 16_000;
const LARGEST_STORAGE = 170_000;

/** The smallest first, since a token is small and a cache is not. */
function fitting(items: Record<string, string> = {}): Record<string, string> {
  const sizeOf = (item: [string, string]): number => Buffer.byteLength(JSON.stringify(item));
  let room = LARGEST_STORAGE;
  const rising = Object.entries(items).sort((a, b) => sizeOf(a) - sizeOf(b));
  return Object.fromEntries(
    rising.filter((item) => sizeOf(item) <= LARGEST_STORED_VALUE && (room -= sizeOf(item)) >= 0),
  );
}

export async function logInWithBrowser({
  job,
  login,
  startUrl,
  cookies,
  sendPage,
  sendPart,
  signal,
}: BrowserLogin): Promise<Landing> {
  const open = (url: string): Promise<Document> => follow(withCookies(sendPage, cookies), { url });
  // In the browser, a site that is down would look like a page without a form.
  const form = await open(login.url);
  const excludes = job.scope.exclude.map(urlMatcher);
  const send: Send = async (request) =>
    request.url !== login.url && request.method !== 'POST' && excludes.some((matches) => matches(request.url))
      ? { kind: 'failure', cause: 'screened', reason: 'it matches scope.exclude' }
      : sendPart(request);
  const { url, html, storage, steps } = await submitForm({ ...login, url: form.url, send, cookies, signal }).catch(
    (error: unknown) => {
      throw error instanceof GossamerError && error.code === 'CRAWL_FAILED'
        ? new LoginUnreachable(error.message.replace(/\.$/, ''))
        : error;
    },
  );
  const blank = new Document({
    url,
    head: { status: 200, headers: {}, type: '' },
    body: Buffer.alloc(0),
    fetchedAt: 0,
    run: 0,
  });
  const pages = steps.map((names) => ({
    ...login,
    form: 'form',
    fields: Object.fromEntries(names.map((name) => [name, login.fields[name]!])),
  }));
  const landing = await judgeLanding(
    renderedDocument(blank, html),
    login,
    startUrl,
    open,
    steps.length > 1 ? pages : [],
  );
  const { origin } = new URL(url);
  return {
    ...landing,
    storage: { [origin]: fitting(storage.local) },
    sessionStorage: { [origin]: fitting(storage.session) },
  };
}
