/** The official clients, unchanged. Each is given its address, since without one Firecrawl's go to their maker's. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Firecrawl } from 'firecrawl';
import { expect, onTestFinished } from 'vitest';
import { scratch } from '../support/cli.ts';
import { CLI_NODE } from '../support/warm-cli.ts';

function loopback(url) {
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  return url;
}

export const firecrawlOf = ({ url, token }) => new Firecrawl({ apiUrl: loopback(url), apiKey: token });

/** A request with the token. It gives the status and the fields of the answer. */
export async function ask({ url, token }, path, body, init = {}) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...init.headers };
  const response = await fetch(new URL(path, url), {
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
    ...init,
    headers,
  });
  return { code: response.status, ...(await response.json()), http: response.status, headers: response.headers };
}

/** Starts `gossamer serve` on a data folder. */
export async function serve(folder, ...flags) {
  const args = [process.env.GOSSAMER_CLI, 'serve', folder, '--data', folder, '--port', '0', '--json', ...flags];
  const child = spawn(CLI_NODE, args);
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  const closed = once(child, 'close');
  const [line] = await Promise.race([once(child.stdout, 'data'), closed.then(() => Promise.reject(new Error(stderr)))]);
  const { url, token } = JSON.parse(line);
  const end = (signal = 'SIGINT') => (child.kill(signal), closed.then(([code]) => ({ code, stderr })));
  return { url: new URL('/', url).href, token, end };
}

async function connect(transport, options) {
  const client = new Client({ name: 'test', version: '1' }, options);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = (name, input = {}, how) => client.callTool({ name, arguments: input }, how);
  return {
    client,
    call,
    async ok(...args) {
      const { isError, content, structuredContent } = await call(...args);
      expect(isError, content[0].text).toBeFalsy();
      return structuredContent ?? JSON.parse(content[0].text);
    },
    async refusal(...args) {
      const { isError, content } = await call(...args);
      expect(isError, content[0].text).toBe(true);
      return content[0].text;
    },
  };
}

export const mcpOverHttp = ({ url, token }, options) =>
  connect(
    new StreamableHTTPClientTransport(new URL('mcp', url), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
    options,
  );

export const mcpOverStdio = (...args) =>
  connect(
    new StdioClientTransport({ command: CLI_NODE, args: [process.env.GOSSAMER_CLI, 'mcp', ...args], env: process.env }),
  );

/** It runs in an empty folder, where no `.env` can give it another address. */
export function firecrawlMcp({ url, token }) {
  const env = {
    FIRECRAWL_API_URL: loopback(url),
    FIRECRAWL_API_KEY: token,
    FIRECRAWL_NO_SEARCH_FEEDBACK: '1',
    FIRECRAWL_NO_ENDPOINT_FEEDBACK: '1',
    DO_NOT_TRACK: '1',
  };
  const args = [resolve('node_modules/firecrawl-mcp/dist/index.js')];
  return connect(
    new StdioClientTransport({ command: process.execPath, args, env, cwd: scratch()(), stderr: 'ignore' }),
  );
}
