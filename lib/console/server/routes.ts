/** The console's addresses. A request passes the guards in the order in which they are written. */
import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { type Context, Hono } from 'hono';
import type { ContentfulStatusCode as Status } from 'hono/utils/http-status';
import type { Api } from '../../api/app.ts';
import { runOf } from '../../controller/jobs/jobs.ts';
import { codeOf, GossamerError, messageOf } from '../../errors.ts';
import { readSettings } from '../../seeds/settings.ts';
import { type Page, servedDocuments } from '../html/document.ts';
import { markup } from '../html/markup.ts';
import { SETTINGS_CONTROLS } from '../settings/controls.ts';
import type { Form } from '../settings/field.ts';
import { type Role, storedContent } from '../stored/content.ts';
import { type Address, changedPath } from '../views/context.ts';
import { VIEWS } from '../views/index.ts';
import { jobsPage } from '../views/jobs.ts';
import { inPageWords } from '../views/page-words.ts';
import { isForeignLoad, isFromOwnPage } from './access.ts';
import { API_PATH } from './api.ts';
import { CONTROLS } from './controls.ts';
import { download } from './download.ts';
import { jobPage, type Site } from './pages.ts';

type Env = { Bindings: HttpBindings };
type Exchange = Context<Env>;

const LARGEST_FORM = 1_000_000;
const STATUSES: Record<string, Status> = {
  USAGE: 400,
  BAD_JOB: 400,
  BAD_FILE: 400,
  NOT_FOUND: 404,
  BUSY: 409,
  WRONG_STATE: 409,
};
const TITLES: Record<number, string> = {
  400: 'Not understood',
  404: 'Not found',
  409: 'Not now',
  500: 'This could not be read',
};

const HEADERS = {
  'cross-origin-resource-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  // Under `no-referrer` a browser would not name the origin of the console's own forms.
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-dns-prefetch-control': 'off',
  'cache-control': 'no-store',
};

const signInPage = (message: string): Page => ({
  title: 'Sign in',
  isSignedOut: true,
  body: markup`<h1>Sign in</h1><section id="sign-in"><p>${message}</p><form id="sign-in-form" class="control field" method="post" action="/do/sign-in"><label><span>Token</span><input id="token" name="token" type="password" autocomplete="current-password" required></label><button class="main">Sign in</button></form></section>`,
});

const headersOf = (c: Exchange) => c.env.incoming.headers;

function addressOf(c: Exchange): Address {
  const { pathname, searchParams } = new URL(c.req.url);
  return { path: pathname, parameters: Object.fromEntries([...searchParams].filter(([, value]) => value)) };
}

async function formOf(c: Exchange): Promise<Form> {
  if (Number(c.req.header('content-length')) <= LARGEST_FORM)
    return Object.fromEntries(new URLSearchParams(await c.req.text()));
  throw new GossamerError(
    'USAGE',
    'A form may hold up to 1 MB, and must state its length. Add a longer list in parts.',
  );
}

export function createRoutes(site: Site, api: Api): Hono<Env> {
  const { backend, service, access, catalogs, pointing } = site;
  const { policy, render } = servedDocuments();
  const app = new Hono<Env>({ strict: false });

  const html = (c: Exchange, page: Page, status: Status = 200) =>
    c.html(render(page), status, { 'content-security-policy': policy });

  /** The page's script reads the answer to a control, and a person reads any other. */
  function refuse(c: Exchange, status: Status, message: string): Response {
    if (c.req.method === 'POST' && c.req.path !== '/do/export') return c.json({ message }, status);
    if (status === 401) c.header('www-authenticate', 'Bearer');
    const title = message.endsWith('has been deleted.') ? 'Deleted' : (TITLES[status] ?? 'Refused');
    const body = markup`<h1>${title}</h1><p role="alert">${message}</p><p><a href="/">All jobs</a></p>`;
    return html(
      c,
      status === 401 ? signInPage(message) : { title, body, ...(c.req.method === 'POST' && { refreshMs: 0 }) },
      status,
    );
  }

  app.onError((error, c) => refuse(c, STATUSES[codeOf(error)] ?? 500, inPageWords(messageOf(error))));
  app.notFound((c) => refuse(c, 404, `The console has no such ${c.req.method === 'POST' ? 'control' : 'page'}.`));
  app.use(async (c, next) => {
    for (const [name, value] of Object.entries(HEADERS)) c.env.outgoing.setHeader(name, value);
    if (!access.isOwnHost(headersOf(c))) return refuse(c, 403, 'Open the console as 127.0.0.1 or localhost.');
    if (API_PATH.test(c.req.path)) return api.fetch(c.req.raw);
    return ['GET', 'HEAD', 'POST'].includes(c.req.method)
      ? next()
      : refuse(c, 405, 'The console takes only GET and POST.');
  });

  app.post('*', async (c, next) => {
    if (c.req.path !== '/do/sign-in' && !access.isSignedIn(headersOf(c))) return refuse(c, 401, 'Sign in first.');
    return isFromOwnPage(headersOf(c)) ? next() : refuse(c, 403, 'Only the console’s own page can do this.');
  });
  app.post('/do/sign-in', async (c) => {
    const cookie = access.signIn((await formOf(c)).token ?? '', headersOf(c));
    return cookie ? c.json({ message: '' }, 200, { 'set-cookie': cookie }) : refuse(c, 401, 'That is not the token.');
  });
  app.post('/do/sign-out', (c) =>
    c.json({ message: '', path: '/' }, 200, { 'set-cookie': access.signOut(headersOf(c)) }),
  );
  app.post('/do/export', async (c) =>
    download(backend, await formOf(c), c.env.outgoing).then(() => RESPONSE_ALREADY_SENT),
  );
  for (const [name, control] of Object.entries({ ...CONTROLS, ...SETTINGS_CONTROLS, ...pointing.controls }))
    app.post(`/do/${name}`, async (c) => {
      const done = await control(site, await formOf(c));
      return c.json(done, done.problems ? 400 : 200);
    });

  // A sandboxed page sends no cookie, so the secret in the address stands for one.
  app.get('/stored/:grant/:name/:number{[0-9]+}/:role{(?:page|part|screenshot)}', async (c, next) => {
    const { grant, name, number, role } = c.req.param();
    if (!access.isGrant(grant, name)) return next();
    const run = await runOf(backend, name, Number(number));
    const source = { backend, run, job: (await readSettings(backend, run.job)).job };
    return catalogs.reading(run, () =>
      storedContent(source, catalogs, grant, role as Role, addressOf(c).parameters.url ?? ''),
    );
  });
  app.get(
    '/pointed/:grant/:id/:page{[0-9]+}/:part?',
    async (c, next) => (await pointing.content(c.req.param())) ?? next(),
  );
  app.get('*', async (c, next) => {
    if (isForeignLoad(headersOf(c))) return refuse(c, 403, 'Another page may not load the console.');
    const cookie = access.signIn(c.req.query('token') ?? '', headersOf(c));
    // The token leaves the address bar at once. Two slashes would name another host.
    const location = changedPath(addressOf(c), { token: undefined }).replace(/^\/+/, '/');
    if (cookie) return c.body(null, 303, { location, 'set-cookie': cookie });
    if (access.isSignedIn(headersOf(c))) return next();
    return refuse(c, 401, 'Open the address that "gossamer serve" printed, or enter its token.');
  });
  app.get('/', async (c) => html(c, await jobsPage(backend, addressOf(c), service)));
  app.get('/pick/:id?', async (c) => html(c, await pointing.page(c.req.param('id'), addressOf(c).parameters)));
  for (const path of ['/jobs/:name/:number{[1-9][0-9]*}/:view?', '/jobs/:name/:view?'] as const)
    app.get(path, async (c) =>
      VIEWS.has(c.req.param('view') ?? '') || c.req.param('view') === 'settings'
        ? html(c, await jobPage(site, addressOf(c), c.req.param()))
        : c.notFound(),
    );
  return app;
}
