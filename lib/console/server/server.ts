/** The console's HTTP server. */
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createAdaptorServer } from '@hono/node-server';
import type { Backend } from '../../backends/ports.ts';
import type { Service } from '../../controller/local/service.ts';
import { GossamerError, messageOf } from '../../errors.ts';
import { type CallerPolicy, openCallers } from '../../operations/callers/callers.ts';
import { createCatalogs } from '../../query/catalog/catalogs.ts';
import { createPointing } from '../pointing/index.ts';
import { createAccess, isLoopback } from './access.ts';
import { lazyApi, WebSocketAwareMessage } from './api.ts';
import { createRoutes } from './routes.ts';
import { createSlowWork } from './slow-work.ts';

export interface ConsoleOptions {
  /** 0 takes any that is free. */
  port: number;
  host?: string;
  /** Every request needs it. */
  token: string;
  /** A proxy may stand in front, and pass on a host name of its own. */
  allowsProxy?: boolean;
  /** Drives the runs that the console starts, where the back end does not. */
  service?: Service;
  /** For whoever comes through the HTTP API or MCP. */
  policy?: CallerPolicy;
  /** Hears of their requests that fail through no fault of theirs. */
  onFault?(error: unknown): void;
}

export interface RunningConsole {
  url: string;
  close(): Promise<void>;
}

export async function startConsole(backend: Backend, options: ConsoleOptions): Promise<RunningConsole> {
  const { port, host = '127.0.0.1', token, allowsProxy, service, policy = {}, onFault = () => {} } = options;
  const [closing, catalogs] = [new AbortController(), createCatalogs(backend)];
  const api = lazyApi(openCallers(backend, policy, service), token, onFault);
  const access = createAccess(token, join(backend.cacheFolder, 'sign-ins'), isLoopback(host) && !allowsProxy);
  const pointing = createPointing({ backend, service }, access);
  const app = createRoutes(
    {
      backend,
      service,
      catalogs,
      indexing: new Map(),
      closing: closing.signal,
      slowly: createSlowWork(),
      access,
      pointing,
      shownJobs: new Set(),
    },
    api,
  );
  const server = createAdaptorServer({
    fetch: app.fetch,
    overrideGlobalObjects: false,
    serverOptions: { IncomingMessage: WebSocketAwareMessage },
  }) as Server;
  // A connection that is closed as a client reuses it would cost the Firecrawl SDK a page of results, in silence.
  server.keepAliveTimeout = 120_000;
  server.on('upgrade', api.upgrade);
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new GossamerError(
      'USAGE',
      `The console cannot use port ${port} of ${host} (${messageOf(error)}). Choose another.`,
    );
  }
  const bound = server.address() as AddressInfo;
  const name = ['0.0.0.0', '::'].includes(bound.address) ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host;
  return {
    url: `http://${name}:${bound.port}/`,
    async close() {
      closing.abort();
      const apiClosed = api.close();
      server.close().closeAllConnections();
      await Promise.all([once(server, 'close'), catalogs.close(), pointing.close(), apiClosed]);
    },
  };
}
