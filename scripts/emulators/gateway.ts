/** The one endpoint. It reads who asks for what, and leaves the answer to the stack. */
import { EventEmitter } from 'node:events';
import { type Agent, createServer, type IncomingMessage, request as send, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../../lib/errors.ts';
import type { Call } from './policy.ts';
import type { Json } from './template.ts';

export interface Answer {
  status: number;
  headers: IncomingMessage['headers'];
  body: Buffer | string;
}

export type Request = Pick<IncomingMessage, 'method' | 'url' | 'headers'> & { body: Buffer };

export type Emulator = (request: Request) => Promise<Answer>;

/** `request` is the call as it came, to be passed on to an emulator. */
export type Route = (call: Call, request: Request) => Promise<Answer>;

export const escapeXml = (text: string): string => text.replace(/[<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`);

export const jsonAnswer = (value: Json, status = 200): Answer => ({
  status,
  headers: { 'content-type': 'application/x-amz-json-1.0' },
  body: JSON.stringify(value),
});

export const xmlAnswer = (body: string, status = 200): Answer => ({
  status,
  headers: { 'content-type': 'text/xml' },
  body,
});

export function errorAnswer(service: string, code: string, message: string, status = 400): Answer {
  const error = `<Error><Code>${code}</Code><Message>${escapeXml(message)}</Message></Error>`;
  if (service === 's3') return xmlAnswer(error, status);
  if (service === 'cloudformation') return xmlAnswer(`<ErrorResponse>${error}</ErrorResponse>`, status);
  return jsonAnswer({ __type: code, message }, status);
}

function s3Operation(method: string, hasKey: boolean, query: URLSearchParams): string {
  if (query.has('uploads')) return 'CreateMultipartUpload';
  if (query.has('uploadId'))
    return { PUT: 'UploadPart', POST: 'CompleteMultipartUpload' }[method] ?? 'AbortMultipartUpload';
  if (hasKey) return { GET: 'GetObject', HEAD: 'HeadObject', PUT: 'PutObject' }[method] ?? 'DeleteObject';
  return (
    { GET: 'ListObjectsV2', HEAD: 'HeadBucket', PUT: 'CreateBucket', POST: 'DeleteObjects' }[method] ?? 'DeleteBucket'
  );
}

function callOf({ headers, method = '', url = '', body }: Request): Call {
  const [, caller = '', service = ''] =
    /Credential=([^/]*)\/\d+\/[^/]*\/([^/]+)/.exec(headers.authorization ?? '') ?? [];
  const target = headers['x-amz-target'];
  if (target) return { caller, service, operation: String(target).split('.').pop()!, input: JSON.parse(String(body)) };
  const { pathname, searchParams } = new URL(url, 'http://gateway');
  if (service === '') return { caller, service, operation: `${method} ${decodeURIComponent(pathname)}`, input: {} };
  if (service === 's3') {
    const [, Bucket, ...parts] = pathname.split('/');
    const Key = decodeURIComponent(parts.join('/'));
    const operation = s3Operation(method, Key !== '', searchParams);
    const Keys =
      operation === 'DeleteObjects' ? Array.from(String(body).matchAll(/<Key>([^<]*)/g), ([, key]) => key) : undefined;
    return { caller, service, operation, input: { Bucket, Key, Keys } };
  }
  const input = Object.fromEntries(new URLSearchParams(String(body)));
  return { caller, service, operation: input.Action ?? '', input };
}

export async function listenOnLoopback(server: Server, port = 0): Promise<number> {
  // A server that closes an idle connection races the client that reuses it.
  server.keepAliveTimeout = 0;
  await new Promise<void>((resolve, reject) => server.once('error', reject).listen(port, '127.0.0.1', resolve));
  return (server.address() as AddressInfo).port;
}

export function closeServer(server: Server): Promise<void> {
  return new Promise((resolve) => {
    server.close(() => resolve());
    server.closeAllConnections();
  });
}

/** `toArray` would take several times as long. */
export const bodyOf = (message: IncomingMessage): Promise<Buffer> =>
  new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    message.on('data', (chunk: Buffer) => chunks.push(chunk));
    message.on('error', reject).on('end', () => resolve(Buffer.concat(chunks)));
  });

export const atPort =
  (port: number, agent: Agent): Emulator =>
  async ({ method, url, headers, body }) => {
    const options = { host: '127.0.0.1', port, agent, method, path: url, headers };
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      send(options, resolve).on('error', reject).end(body),
    );
    return { status: response.statusCode!, headers: response.headers, body: await bodyOf(response) };
  };

/** Spares a second trip through HTTP, for a server that reads by events and answers with `setHeader` and `end`. */
export const inProcess =
  (server: Server): Emulator =>
  ({ body, ...head }) =>
    new Promise((resolve) => {
      const request = Object.assign(new EventEmitter(), head);
      const headers: Answer['headers'] = {};
      const response = {
        statusCode: 200,
        setHeader: (name: string, value: unknown) => void (headers[name.toLowerCase()] = String(value)),
        end: (text = '') => resolve({ status: response.statusCode, headers, body: text }),
      };
      server.emit('request', request, response);
      request.emit('data', body);
      request.emit('end');
    });

export function createGateway(route: Route): Server {
  async function answer(incoming: IncomingMessage): Promise<Answer> {
    const { expect, 'transfer-encoding': _, ...headers } = incoming.headers;
    const request = { method: incoming.method, url: incoming.url, headers, body: await bodyOf(incoming) };
    return route(callOf(request), request);
  }

  return createServer((request, response) => {
    void answer(request)
      .catch((error: unknown) => errorAnswer('', 'InternalFailure', messageOf(error), 500))
      .then(({ status, headers, body }) => response.writeHead(status, headers).end(body));
  });
}
