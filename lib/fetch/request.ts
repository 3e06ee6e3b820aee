/** What is sent, and what of it the archive may see. */
import { unescape } from 'node:querystring';
import manifest from '../../package.json' with { type: 'json' };
import { GossamerError } from '../errors.ts';
import type { Job } from '../job/schema.ts';
import { expandSecrets } from '../job/secrets.ts';
import type { Request } from './exchange.ts';
import { createSigner } from './signing.ts';

export interface Proxy {
  /** Without credentials. */
  url: URL;
  /** The value of Proxy-Authorization. */
  login: string | undefined;
}

export interface Outgoing {
  method: string;
  path: string;
  body: Buffer | undefined;
  /** Names and values in turn. */
  headers: string[];
  /** For the archive. */
  head: Buffer;
}

interface Field {
  name: string;
  value: string;
  secret: boolean;
}

const CREDENTIALS = new Set(['authorization', 'proxy-authorization', 'cookie']);
const METHODS_WITH_BODY = new Set(['POST', 'PUT', 'PATCH']);
const CONNECTION_HEADERS = /^(connection|keep-alive|content-length|transfer-encoding|upgrade|expect)$/i;

export const basic = (username: string, password: string): string =>
  `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;

const loginOf = ({ username, password }: URL): string | undefined =>
  username || password ? basic(unescape(username), unescape(password)) : undefined;

export function proxyOf(job: Job): Proxy | undefined {
  if (job.fetch.proxy === undefined) return undefined;
  // The credentials are taken off before the rest is parsed, since a secret may hold any character.
  const [, scheme, username, password = '', rest] = /^(\w+:\/\/)([^:]*)(?::(.*))?@([^@]*)$/.exec(job.fetch.proxy) ?? [];
  const text = expandSecrets(scheme ? scheme + rest : job.fetch.proxy);
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) {
    throw new GossamerError(
      'BAD_JOB',
      'fetch.proxy is not an http(s) URL. Write it as http://user:password@host:port.',
    );
  }
  const url = new URL(text);
  const reveal = (part: string): string => expandSecrets(unescape(part));
  return { url: new URL(url.origin), login: username ? basic(reveal(username), reveal(password)) : loginOf(url) };
}

function jobField([name, written]: [string, string]): Field {
  const refuse = (problem: string): never => {
    throw new GossamerError('BAD_JOB', `The header ${JSON.stringify(name)} in fetch.headers ${problem}.`);
  };
  const value = Buffer.from(expandSecrets(written).trim()).toString('latin1');
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) refuse('has a bad name. Use letters, digits and dashes');
  if (CONNECTION_HEADERS.test(name)) refuse('is one that the crawler sets itself. Remove it');
  if (/[^\t -~\x80-\xff]/.test(value)) refuse('holds a line break or control character. Put its value on one line');
  return { name, value, secret: true };
}

function originOf(written: string): string {
  const text = expandSecrets(written);
  if (URL.canParse(text)) return new URL(text).origin;
  throw new GossamerError('BAD_JOB', 'An origin in fetch.auth is not a URL. Write it as https://host.');
}

function defaultFields(contact: string | undefined): Field[] {
  const comment = contact ? ` (+${contact.replace(/[()\\]/g, '\\$&')})` : '';
  return Object.entries({
    'User-Agent': `Gossamer/${manifest.version}${comment}`,
    ...(contact && !/^https?:/i.test(contact) ? { From: contact } : {}),
    Accept: 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8',
    // zstd comes last because replay tools cannot read it, so that it has to be stored decoded.
    'Accept-Encoding': 'gzip, deflate, br, zstd;q=0.5',
  }).map(([name, value]) => ({ name, value, secret: false }));
}

export interface RequestOptions {
  job: Job;
  /** The default is the job's. */
  contact?: string;
  isSeedOrigin(origin: string): boolean;
}

export type Compose = (url: URL, request: Pick<Request, 'method' | 'headers' | 'body'>) => Outgoing;

export function createComposer({ job, contact, isSeedOrigin }: RequestOptions, proxy: Proxy | undefined): Compose {
  const defaults = defaultFields(contact ?? job.contact);
  const jobFields = Object.entries(job.fetch.headers).map(jobField);
  const sign = job.fetch.sign && createSigner(job.fetch.sign);
  const logins = new Map(
    job.fetch.auth.map((auth) => [
      originOf(auth.origin),
      basic(expandSecrets(auth.username), expandSecrets(auth.password)),
    ]),
  );

  return (url, { method: written = 'GET', headers: extra = {}, body }) => {
    const method = written.toUpperCase();
    const fields = new Map<string, Field>();
    const add = (field: Field): void => void fields.set(field.name.toLowerCase(), field);
    add({ name: 'host', value: url.host, secret: false });
    defaults.forEach(add);
    if (jobFields.length > 0 && isSeedOrigin(url.origin)) jobFields.forEach(add);
    for (const [name, value] of Object.entries(extra)) {
      const key = name.toLowerCase();
      const earlier = key === 'cookie' ? fields.get(key) : undefined;
      if (key === 'host' || CONNECTION_HEADERS.test(key)) continue;
      // Validators and cookies came from the server, and a bad one must not cost every later fetch.
      if (/[^\t -~\x80-\xff]/.test(value)) continue;
      add({ name, value: earlier ? `${earlier.value}; ${value}` : value, secret: CREDENTIALS.has(key) });
    }
    const login = logins.get(url.origin) ?? loginOf(url);
    if (login) add({ name: 'Authorization', value: login, secret: true });
    // Whoever read a fresh signature in the archive could pass for the crawler.
    if (sign)
      for (const [name, value] of Object.entries(sign(url))) add({ name, value, secret: name !== 'Signature-Agent' });
    const forwarded = proxy !== undefined && url.protocol === 'http:';
    if (forwarded && proxy.login) add({ name: 'Proxy-Authorization', value: proxy.login, secret: true });

    // Unlike `search`, `href` keeps a question mark that nothing follows.
    const path = url.href.slice(url.href.indexOf('/', url.protocol.length + 2)).split('#', 1)[0]!;
    const headers: string[] = [];
    let head = `${method} ${path} HTTP/1.1\r\n`;
    for (const [key, { name, value, secret }] of fields) {
      headers.push(name, value);
      if (!secret) head += `${name}: ${value}\r\n`;
      if (key === 'host') head += 'connection: keep-alive\r\n';
    }
    if (body?.length || METHODS_WITH_BODY.has(method)) head += `content-length: ${body?.length ?? 0}\r\n`;
    return {
      method,
      path: forwarded ? url.origin + path : path,
      headers,
      body,
      head: Buffer.from(`${head}\r\n`, 'latin1'),
    };
  };
}
