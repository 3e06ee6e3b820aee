import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

/** The crawler asks every site for these. */
const USUAL_FILES = ['/robots.txt', '/sitemap.xml'];

export const links = (...hrefs) => hrefs.map((href) => `<a href="${href}">link</a>`).join('\n');
export const redirect = (location, status = 302, headers = {}) => ({ status, headers: { location, ...headers } });
export const text = (body, type = 'text/plain') => ({ body, headers: { 'content-type': type } });

/**
 * Serves a site on loopback until the test ends. `routes` maps a path, or `*`, to an answer or to a function of the
 * request that gives one: HTML, or `{ status, headers, body, wait }`. Anything else is a 404. `hits` is what arrived.
 */
export async function startSite(routes, address = '127.0.0.1') {
  const hits = [];
  const counts = new Map();
  const server = createServer(async (request, response) => {
    const path = request.url;
    counts.set(path, (counts.get(path) ?? 0) + 1);
    const hit = { path, headers: request.headers, nth: counts.get(path), at: performance.now(), origin, response };
    hits.push(hit);
    const route = routes[path] ?? (USUAL_FILES.includes(path) ? undefined : routes['*']);
    const given = (typeof route === 'function' ? await route(hit) : route) ?? { status: 404 };
    const { status = 200, headers, body = '', wait } = typeof given === 'string' ? { body: given } : given;
    if (wait) await sleep(wait);
    if (response.headersSent || response.destroyed) return;
    Object.assign(hit, { status, endedAt: performance.now() });
    response.writeHead(status, { 'content-type': 'text/html; charset=utf-8', ...headers }).end(body);
  });
  await new Promise((listening) => server.listen(0, address, listening));
  const origin = `http://${address}:${server.address().port}`;
  const close = () => new Promise((closed) => server.close(closed).closeAllConnections());
  onTestFinished(close);
  return {
    origin,
    url: `${origin}/`,
    routes,
    hits,
    close,
    /** The paths that were asked for, without robots.txt and the guess at a sitemap. */
    paths: () =>
      hits
        .map(({ path }) => path)
        .filter((path) => !USUAL_FILES.includes(path) || (path === '/sitemap.xml' && path in routes)),
    /** The time between each answer and the next request. */
    delays: () => hits.slice(1).map((hit, index) => hit.at - hits[index].endedAt),
  };
}

/** Sites of `/0` to `/N-1`, each page linking to two more of its own site and to one on the next. */
export async function startWeb(hosts, pages, answer = (body) => body) {
  const sites = [];
  for (let host = 0; host < hosts; host++) {
    const page = (hit) => {
      const number = Number(hit.path.slice(1));
      const own = [2 * number + 1, 2 * number + 2, 0].filter((next) => next < pages).map((next) => `/${next}`);
      return answer(`<h1>${host} ${number}</h1>${links(...own, `${sites[(host + 1) % hosts].url}${number}`)}`, hit);
    };
    sites.push(await startSite({ '*': page }, `127.1.${host >> 8}.${(host & 255) + 1}`));
  }
  const urls = sites.flatMap(({ url }) => Array.from({ length: pages }, (_, number) => url + number));
  const fetched = () => sites.flatMap((site) => site.paths().map((path) => site.origin + path));
  return { sites, seeds: sites.map(({ url }) => `${url}0`), urls, fetched };
}

export async function until(condition, what = String(condition)) {
  for (const end = Date.now() + 90_000; Date.now() < end;) {
    const answer = condition();
    const result = await answer;
    if (result) return result;
    // A condition that must be awaited asks a store or a command, which takes CPU from what it waits for.
    await sleep(answer instanceof Promise ? 100 : 25);
  }
  throw new Error(`Gave up waiting for ${what}`);
}
