/** The process that serves a web on loopback. It answers each message with a tally, and starts the next. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { appSite, bundle, SHELL } from './app.ts';
import { folderSite } from './folder.ts';
import { generatedSite } from './generated.ts';
import { addressOf, type Ready, type Tally, type WebShape } from './index.ts';

const shape = JSON.parse(process.argv[2]!) as WebShape;
const { hosts, latency, tls } = shape;
const credentials = tls && { key: readFileSync(tls.key), cert: readFileSync(tls.cert) };

const origins: string[] = [];
const site = shape.folder
  ? folderSite(shape.folder)
  : shape.app
    ? appSite(shape.pages)
    : generatedSite(origins, shape.pages, shape.products, shape.bytes);
const seen = new Uint8Array(hosts * site.pages);
const answeredAt = new Float64Array(hosts).fill(-Infinity);
const noTally = (): Tally => ({ fetched: 0, repeated: 0, shortestDelay: Number.MAX_VALUE });
let tally = noTally();
let zipped: Buffer[] = [];

const script = shape.app ? bundle() : '';

function answerWithApp(path: string, response: http.ServerResponse): void {
  const headers = { 'content-type': 'text/javascript', 'cache-control': 'max-age=86400' };
  if (path === '/app.js') response.writeHead(200, headers).end(script);
  else response.writeHead(200, { 'content-type': 'text/html' }).end(SHELL);
}

function sitemapOf(origin: string): string {
  const urls = Array.from({ length: site.pages }, (_, page) => `<url><loc>${origin}${site.pathOf(page)}</loc></url>`);
  return `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">${urls.join('\n')}</urlset>`;
}

function answer(host: number, request: http.IncomingMessage, response: http.ServerResponse): void {
  const page = site.pageAt(request.url!);
  answeredAt[host] = performance.now();
  if (shape.app && /^\/($|item|app\.js)/.test(request.url!)) return answerWithApp(request.url!, response);
  if (shape.sitemap && request.url === '/sitemap.xml') return void response.end(sitemapOf(origins[host]!));
  if (page === undefined) return void response.writeHead(404, { 'content-length': 0 }).end();
  const number = host * site.pages + page;
  tally[seen[number] ? 'repeated' : 'fetched']++;
  seen[number] = 1;
  const packed = request.headers['accept-encoding']?.includes('gzip') ? zipped[number] : undefined;
  const body = packed ?? site.render(host, page);
  if (packed) response.setHeader('content-encoding', 'gzip');
  response.writeHead(200, {
    'content-type': shape.app ? 'application/json' : 'text/html; charset=utf-8',
    'content-length': body.length,
  });
  response.end(body, 'latin1');
}

for (let host = 0, port = 0; host < hosts; host++) {
  const onRequest: http.RequestListener = (request, response) => {
    tally.shortestDelay = Math.min(tally.shortestDelay, performance.now() - answeredAt[host]!);
    if (latency) setTimeout(answer, latency, host, request, response);
    else answer(host, request, response);
  };
  const server = credentials ? https.createServer(credentials, onRequest) : http.createServer(onRequest);
  server.keepAliveTimeout = 60_000;
  await once(server.listen(port, addressOf(host)), 'listening');
  port = (server.address() as AddressInfo).port;
  origins.push(`${tls ? 'https' : 'http'}://${addressOf(host)}:${port}`);
}

if (shape.gzip) {
  zipped = Array.from(seen, (_, number) => gzipSync(site.render(Math.floor(number / site.pages), number % site.pages)));
}

process.on('disconnect', () => process.exit());
process.on('message', () => {
  process.send!(tally);
  tally = noTally();
  seen.fill(0);
  answeredAt.fill(-Infinity);
});
process.send!({ seeds: origins.map((origin) => origin + site.pathOf(0)), pages: seen.length } satisfies Ready);
