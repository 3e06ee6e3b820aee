/** Answers a request, once it has passed the checks that its kind needs. */
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { codeOf, GossamerError, messageOf } from '../../errors.ts';
import { type Page, servedDocuments } from '../html/document.ts';
import { markup } from '../html/markup.ts';
import { changedPath } from '../views/context.ts';
import { isForeignLoad, isFromOwnPage } from './access.ts';
import { CONTROLS, type Form } from './controls.ts';
import { download } from './download.ts';
import { contentAt, pageAt, type Site } from './pages.ts';
import type { Reply } from './reply.ts';

const LARGEST_FORM = 1_000_000;
const STATUSES: Record<string, number> = {
  USAGE: 400,
  BAD_JOB: 400,
  BAD_FILE: 400,
  NOT_FOUND: 404,
  BUSY: 409,
  WRONG_STATE: 409,
};
const TITLES: Record<number, string> = { 400: 'Not understood', 404: 'Not found', 500: 'This could not be read' };

const signInPage = (message: string): Page => ({
  title: 'Sign in',
  isSignedOut: true,
  body: markup`<h1>Sign in</h1><section id="sign-in"><p>${message}</p><form id="sign-in-form" class="control field" method="post" action="/do/sign-in"><label><span>Token</span><input id="token" name="token" type="password" autocomplete="current-password" required></label><button class="main">Sign in</button></form></section>`,
});

async function readForm(request: IncomingMessage): Promise<Form> {
  if (!(Number(request.headers['content-length'] ?? NaN) <= LARGEST_FORM))
    throw new GossamerError(
      'USAGE',
      'A form may hold up to 1 MB, and must state its length. "gossamer seeds import" takes a longer list.',
    );
  return Object.fromEntries(new URLSearchParams(await text(request)));
}

const json = (status: number, value: object, headers = {}): Reply => ({
  status,
  headers: { 'content-type': 'application/json', ...headers },
  body: JSON.stringify(value),
});

export function createRoutes(site: Site): (request: IncomingMessage) => Promise<Reply> {
  const { access } = site;
  const { policy, render } = servedDocuments();

  const html = (status: number, page: Page, headers = {}): Reply => ({
    status,
    headers: { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': policy, ...headers },
    body: render(page),
  });

  /** The page's script reads the answer to a control, and a person reads any other. */
  function refusal({ method, url }: IncomingMessage, status: number, message: string): Reply {
    if (method === 'POST' && url !== '/do/export') return json(status, { message });
    if (status === 401) return html(status, signInPage(message), { 'www-authenticate': 'Bearer' });
    const title = message.endsWith('has been deleted.') ? 'Deleted' : (TITLES[status] ?? 'Refused');
    return html(status, {
      title,
      body: markup`<h1>${title}</h1><p role="alert">${message}</p><p><a href="/">All jobs</a></p>`,
    });
  }

  async function post(request: IncomingMessage, path: string): Promise<Reply> {
    const { headers } = request;
    const action = /^\/do\/([a-z-]+)$/.exec(path)?.[1] ?? '';
    if (action !== 'sign-in' && !access.isSignedIn(headers)) return refusal(request, 401, 'Sign in first.');
    if (!isFromOwnPage(headers)) return refusal(request, 403, 'Only the console’s own page can do this.');
    const form = await readForm(request);
    if (action === 'export') return download(site.backend, form);
    if (action === 'sign-in') {
      const cookie = access.signIn(form.token ?? '', headers);
      return cookie
        ? json(200, { message: '' }, { 'set-cookie': cookie })
        : refusal(request, 401, 'That is not the token.');
    }
    if (action === 'sign-out') return json(200, { message: '', path: '/' }, { 'set-cookie': access.signOut(headers) });
    const control = CONTROLS.get(action);
    return control ? json(200, await control(site, form)) : refusal(request, 404, 'The console has no such control.');
  }

  async function answer(request: IncomingMessage): Promise<Reply> {
    const { method, headers } = request;
    if (!access.isOwnHost(headers)) return refusal(request, 403, 'Open the console as 127.0.0.1 or localhost.');
    const url = URL.parse(`http://localhost${request.url}`);
    if (!url) return refusal(request, 400, 'That is no address.');
    if (method === 'POST') return post(request, url.pathname);
    if (method !== 'GET' && method !== 'HEAD') return refusal(request, 405, 'The console takes only GET and POST.');
    const address = {
      path: url.pathname,
      parameters: Object.fromEntries([...url.searchParams].filter(([, value]) => value)),
    };
    const content = await contentAt(site, address);
    if (content) return content;
    if (isForeignLoad(headers)) return refusal(request, 403, 'Another page may not load the console.');
    const cookie = access.signIn(address.parameters.token ?? '', headers);
    // The token leaves the address bar at once. Two slashes would name another host.
    const location = changedPath(address, { token: undefined }).replace(/^\/+/, '/');
    if (cookie) return { status: 303, headers: { location, 'set-cookie': cookie }, body: '' };
    if (!access.isSignedIn(headers))
      return refusal(request, 401, 'Open the address that "gossamer serve" printed, or enter its token.');
    return html(200, await pageAt(site, address));
  }

  return (request) =>
    answer(request).catch((error: unknown) => refusal(request, STATUSES[codeOf(error)] ?? 500, messageOf(error)));
}
