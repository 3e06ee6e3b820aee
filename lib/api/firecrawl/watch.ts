/** The WebSocket of the SDK's `watcher()`, which sends its token as the subprotocol. */
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { promisify } from 'node:util';
import { type WebSocket, WebSocketServer } from 'ws';
import { messageOf } from '../../errors.ts';
import { CALLER_LIMITS, type Callers } from '../../operations/callers/callers.ts';
import { readRun } from '../../run/run.ts';
import { bearsToken, isFromSite, isSame } from '../access.ts';
import { openCrawl, progressOf } from './crawls.ts';
import { documentsIn } from './results.ts';

export interface Watchers {
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  close(): void;
}

const WATCHED = /^\/v2\/(?:crawl|batch\/scrape)\/([\w.-]+)\/?(?:\?|$)/;
const LOOK_EVERY = 500;

/**
 * The SDK takes the message `done` to mean "completed", with no documents. When the socket closes instead, it asks for the
 * status once, and so ends with the true one and all of them.
 */
async function follow({ backend, closing }: Callers, socket: WebSocket, id: string): Promise<void> {
  const sendText = promisify<string, void>(socket.send.bind(socket));
  const send = (type: string, data: object): Promise<void> => sendText(JSON.stringify({ type, data }));
  const crawl = await openCrawl(backend, id);
  const { reader, reading } = crawl;
  for (
    let [fresh, isFirst] = [[...reader.commits], true];
    socket.readyState === socket.OPEN && !closing.aborted;
    isFirst = false
  ) {
    const progress = progressOf(crawl, backend.clock.now());
    if (progress.status === 'scraping' && (isFirst || fresh.length > 0))
      await send('catchup', { ...progress, data: [] });
    for (const commit of fresh)
      for (const get of await documentsIn(reader, commit, reading)) await send('document', await get());
    if (crawl.run.state === 'FINISHED') return;
    await backend.clock.sleep(Math.max(LOOK_EVERY, backend.pace.poll), closing);
    if (closing.aborted) return;
    crawl.run = await readRun(backend, crawl.run);
    fresh = await reader.catchUp(crawl.run);
  }
}

export function createWatchers(callers: Callers, token: string): Watchers {
  const server = new WebSocketServer({ noServer: true, maxPayload: 1024 });

  function refusalOf({ url = '', headers }: IncomingMessage): string | undefined {
    if (isFromSite(headers.origin)) return '403 Forbidden';
    if (!isSame(headers['sec-websocket-protocol'] ?? '', token) && !bearsToken(headers.authorization, token))
      return '401 Unauthorized';
    if (!WATCHED.test(url)) return '404 Not Found';
    return server.clients.size >= CALLER_LIMITS.inFlight ? '429 Too Many Requests' : undefined;
  }

  return {
    upgrade(request, connection, head) {
      const refusal = refusalOf(request);
      if (refusal) return void connection.end(`HTTP/1.1 ${refusal}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`);
      server.handleUpgrade(request, connection, head, (socket) => {
        socket.on('error', () => socket.terminate());
        void follow(callers, socket, WATCHED.exec(request.url!)![1]!)
          .catch((error: unknown) => socket.send(JSON.stringify({ type: 'error', error: messageOf(error) }), () => {}))
          .finally(() => socket.close(1000));
      });
    },
    close() {
      for (const socket of server.clients) socket.terminate();
    },
  };
}
