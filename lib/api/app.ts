/** The HTTP API and MCP as one function from requests to responses, for a laptop's server and for Lambda. */
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { GossamerError } from '../errors.ts';
import { isMapping } from '../job/problem.ts';
import { CALLER_LIMITS, type Callers } from '../operations/callers/callers.ts';
import { createSemaphore } from '../semaphore.ts';
import { bearsToken, isFromSite } from './access.ts';
import { FIRECRAWL_ROUTES, notOffered } from './firecrawl/routes.ts';
import type { McpEndpoint } from './mcp/http.ts';
import { openApiOf } from './openapi.ts';
import { OWN_ROUTES } from './own-routes.ts';
import { refusal, refusalOf } from './refusals.ts';
import { parseInput, type Route } from './route.ts';

export interface ApiOptions {
  /** It may change between requests. Without one, every request is refused. */
  token(): string | undefined;
  /** The longest answer that the host can send. */
  mostBytes?: number;
  /** Hears of the faults that are not the caller's. */
  onFault(error: unknown): void;
}

export interface Api {
  fetch(request: Request): Promise<Response>;
  close(): Promise<void>;
}

const ROUTES = [...FIRECRAWL_ROUTES, ...OWN_ROUTES];
/** Lambda sends 6 MB, in Base64. */
export const PAGE_BYTES = 4_000_000;
const [READERS, MOST_WAITING] = [8, 1000];

async function bodyOf(c: Context): Promise<object> {
  const text = await c.req.text();
  try {
    const body: unknown = JSON.parse(text || '{}');
    if (isMapping(body)) return body;
  } catch {
    // Refused below.
  }
  throw new GossamerError('USAGE', 'The body must be a JSON object, such as {"url": "https://example.com/"}.');
}

/** A proxy in front may have taken the TLS off. */
function addressOf(c: Context): URL {
  const url = new URL(c.req.url);
  if (c.req.header('x-forwarded-proto') === 'https') url.protocol = 'https:';
  return url;
}

export function createApi(callers: Callers, { token, mostBytes = Infinity, onFault }: ApiOptions): Api {
  const app = new Hono({ strict: false });
  const readers = createSemaphore(READERS);
  let mcp: Promise<McpEndpoint> | undefined;

  async function inTurn<T>(signal: AbortSignal, read: () => Promise<T>): Promise<T> {
    if (readers.users() >= MOST_WAITING)
      throw new GossamerError('BUSY', `${MOST_WAITING} requests are waiting for results, which is the limit.`);
    const release = await readers.acquire(signal);
    return read().finally(release);
  }

  async function serve(c: Context, { method, input, waits, answer }: Route): Promise<Response> {
    const given = { ...(method === 'POST' ? await bodyOf(c) : c.req.query()), ...c.req.param() };
    const { signal, headers } = c.req.raw;
    const call = { callers, signal, headers, url: addressOf(c), pageBytes: PAGE_BYTES, mostBytes };
    const parsed = parseInput(input, given) as never;
    const work = (): Promise<object> => answer(parsed, call);
    const json = JSON.stringify({ success: true, ...(await (waits ? inTurn(signal, work) : callers.admit(work))) });
    return c.body(json, 200, { 'content-type': 'application/json' });
  }

  app.onError((error, c) => {
    const response = refusalOf(error);
    if (response.status === 500 && !c.req.raw.signal.aborted && !callers.closing.aborted) onFault(error);
    return response;
  });
  app.notFound((c) => notOffered(c.req.method, c.req.path));
  app.use(async (c, next) => {
    if (isFromSite(c.req.header('origin'))) return refusal(403, 'FORBIDDEN', 'A web page may not call this API.');
    const wanted = token();
    if (wanted && bearsToken(c.req.header('authorization'), wanted)) return next();
    const advice = 'Send the token as "Authorization: Bearer TOKEN". To a Firecrawl client it is the API key.';
    return refusal(401, 'UNAUTHORIZED', advice, { 'www-authenticate': 'Bearer' });
  });
  const tooLarge = `A request may hold up to ${CALLER_LIMITS.bodyBytes / 1e6} MB.`;
  app.post('*', bodyLimit({ maxSize: CALLER_LIMITS.bodyBytes, onError: () => refusal(413, 'TOO_LARGE', tooLarge) }));

  app.all('/mcp', async (c) => {
    mcp ??= import('./mcp/http.ts').then(({ mcpEndpoint }) => mcpEndpoint(callers, onFault));
    return (await mcp).fetch(c.req.raw);
  });
  app.get('/v2/openapi.json', (c) => c.json(openApiOf(ROUTES, addressOf(c).origin)));
  for (const one of ROUTES) app.on(one.method, one.path.replace(/\{(\w+)\}/g, ':$1'), (c) => serve(c, one));

  return { fetch: async (request) => app.fetch(request), close: async () => (await mcp)?.close() };
}
