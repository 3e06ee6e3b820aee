/** The console's HTTP server. */
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Backend } from '../../backends/ports.ts';
import type { Service } from '../../controller/local/service.ts';
import { GossamerError, messageOf } from '../../errors.ts';
import { inChunks } from '../../exports/output.ts';
import { createCatalogs } from '../catalog/catalogs.ts';
import { createTextSearch } from '../catalog/text-search.ts';
import { createAccess, isLoopback } from './access.ts';
import type { Reply } from './reply.ts';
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
}

export interface RunningConsole {
  url: string;
  close(): Promise<void>;
}

const HEADERS = {
  'cross-origin-resource-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  // Under `no-referrer` a browser would not name the origin of the console's own forms.
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-dns-prefetch-control': 'off',
  'cache-control': 'no-store',
};

/** A download that fails midway is broken off, so that the browser does not take it for whole. */
async function send(response: ServerResponse, { status, headers, body }: Reply): Promise<void> {
  response.writeHead(status, { ...HEADERS, ...headers });
  if (typeof body === 'string' || Buffer.isBuffer(body)) response.end(body);
  else await pipeline(inChunks(body), response);
}

export async function startConsole(backend: Backend, options: ConsoleOptions): Promise<RunningConsole> {
  const { port, host = '127.0.0.1', token, allowsProxy, service } = options;
  const [closing, catalogs] = [new AbortController(), createCatalogs(backend)];
  const answer = createRoutes({
    backend,
    service,
    catalogs,
    search: createTextSearch(backend, closing.signal),
    slowly: createSlowWork(),
    access: createAccess(token, join(backend.cacheFolder, 'sign-ins'), isLoopback(host) && !allowsProxy),
    shownJobs: new Set(),
  });
  const server = createServer((request, response) => {
    answer(request)
      .then((reply) => send(response, reply))
      .catch(() => response.destroy());
  });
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
      server.close().closeAllConnections();
      await Promise.all([once(server, 'close'), catalogs.close()]);
    },
  };
}
