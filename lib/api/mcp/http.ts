/** MCP over HTTP. Nothing is kept between requests, so any instance of a function can answer any of them. */
import { randomUUID } from 'node:crypto';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { isMapping, valueAt } from '../../job/problem.ts';
import type { Callers } from '../../operations/callers/callers.ts';
import { createMcpServer } from './server.ts';

export interface McpEndpoint {
  fetch(request: Request): Promise<Response>;
  close(): Promise<void>;
}

const SESSION = 'mcp-session-id';

function messageIn(body: string): Record<string, unknown> {
  try {
    const message: unknown = JSON.parse(body);
    return isMapping(message) ? message : {};
  } catch {
    // The SDK says what is wrong with it.
    return {};
  }
}

/**
 * Before the protocol of 2026, a client cancels a call by a second request that names it by number. So each client is given a
 * session id, which serves only to tell its numbers from those of others.
 */
export function mcpEndpoint(callers: Callers, onFault: (error: unknown) => void): McpEndpoint {
  // The tools never change, so nobody need hold a request open to hear of that.
  const handler = createMcpHandler(() => createMcpServer(callers, onFault), { maxSubscriptions: 0 });
  const calls = new Map<string, AbortController>();

  async function cancellable(key: string, request: Request, body: string): Promise<Response> {
    const call = new AbortController();
    const forget = (): void => void (calls.get(key) === call && calls.delete(key));
    calls.set(key, call);
    call.signal.addEventListener('abort', forget);
    request.signal.addEventListener('abort', () => call.abort());
    const response = await handler.fetch(
      new Request(request.url, { method: 'POST', headers: request.headers, body, signal: call.signal }),
    );
    return new Response(
      response.body?.pipeThrough(new TransformStream({ flush: forget })) ?? (forget(), null),
      response,
    );
  }

  return {
    async fetch(request) {
      if (request.method !== 'POST') return handler.fetch(request);
      const { url, headers, signal } = request;
      const body = await request.text();
      const { method, id, params } = messageIn(body);
      const keyOf = (number: unknown): string => JSON.stringify([headers.get(SESSION), number]);
      if (method === 'tools/call' && headers.has(SESSION)) return cancellable(keyOf(id), request, body);
      if (method === 'notifications/cancelled') calls.get(keyOf(valueAt(params, ['requestId'])))?.abort();
      const response = await handler.fetch(new Request(url, { method: 'POST', headers, body, signal }));
      if (method === 'initialize' && response.ok) response.headers.set(SESSION, randomUUID());
      return response;
    },
    close: handler.close,
  };
}
