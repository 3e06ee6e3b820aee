/** The HTTP API and MCP on the console's port. They are loaded at their first request. */
import { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Api } from '../../api/app.ts';
import type { Watchers } from '../../api/firecrawl/watch.ts';
import type { Callers } from '../../operations/callers/callers.ts';

export const API_PATH = /^\/(?:v[0-2]\/|mcp\/?$)/;

/** Node hands every offer of an upgrade to whoever listens for one. Java offers HTTP/2 in this way, and must be answered as usual. */
export class WebSocketAwareMessage extends IncomingMessage {
  get upgrade(): boolean {
    return this.headers.upgrade?.toLowerCase() === 'websocket' && /\bupgrade\b/i.test(this.headers.connection ?? '');
  }

  set upgrade(_isOffered: boolean) {}
}

export function lazyApi(
  callers: Callers,
  token: string,
  onFault: (error: unknown) => void,
): Api & Pick<Watchers, 'upgrade'> {
  let api: Promise<Api> | undefined;
  let watchers: Promise<Watchers> | undefined;
  return {
    async fetch(request) {
      api ??= import('../../api/app.ts').then(({ createApi }) => createApi(callers, { token: () => token, onFault }));
      return (await api).fetch(request);
    },
    upgrade(request: IncomingMessage, socket: Duplex, head: Buffer) {
      socket.on('error', () => socket.destroy());
      watchers ??= import('../../api/firecrawl/watch.ts').then(({ createWatchers }) => createWatchers(callers, token));
      watchers.then((loaded) => loaded.upgrade(request, socket, head)).catch(onFault);
    },
    async close() {
      // The callers hear first, or a call that ends with its connection would be taken for cancelled.
      await Promise.all([
        callers.close(),
        watchers?.then((loaded) => loaded.close()),
        api?.then((loaded) => loaded.close()),
      ]);
    },
  };
}
