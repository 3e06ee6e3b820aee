/** Keeps passwords, tokens and session cookies out of what is archived, logged and exported. */
import { LRUCache } from 'lru-cache';
import { bodyFrom, MAX_READ_BYTES } from '../fetch/body/body.ts';
import type { SavedCookie } from '../fetch/cookies.ts';
import type { Exchange, Request, Response } from '../fetch/exchange.ts';
import { patternsOf, type SecretPattern } from './spellings.ts';
import {
  CREDENTIAL_NAME,
  isSessionCookie,
  looksLikeToken,
  tokensInHeaders,
  tokensInStorage,
  tokensInText,
} from './tokens.ts';

const HEADER = /^([\w-]+):.*\r?\n(?:[ \t].*\r?\n)*/gm;
const CODING_HEADER = /^(?:content-(?:encoding|length|md5|digest)|digest):.*\r?\n/gim;
const TEXT_TYPE = /^(?:text\/|message\/|$)|json|xml|script|yaml|urlencoded|octet-stream/;
const SHORTEST_SECRET = 6;
const MARK = 'x';

export interface Redactor {
  /** From now on, the session cookies among these are overwritten wherever they stand. */
  addCookies(cookies: SavedCookie[]): void;
  /** The same for the tokens in a `localStorage` or `sessionStorage`. */
  addStorage(items: Record<string, string>): void;
  /** The same for the tokens that a request shows, and that its answer hands out. */
  addExchange(request: Request, exchange: Exchange): void;
  text(text: string): string;
  /** Returns it without its cookies and secrets. The note `redacted` says that its body was changed. */
  exchange<Kind extends Exchange>(exchange: Kind): Kind;
  /** What a body was before `exchange` changed it. A page's scripts need their tokens. */
  original(body: Buffer): Buffer;
}

/** A site that renews its cookie or its token with every answer would otherwise fill the memory. */
const MOST_RENEWED = 64;

/** Whether a secret may have been overwritten in it. */
export const looksRedacted = (text: string): boolean => text.includes(MARK.repeat(SHORTEST_SECRET));

const isSecretHeader = (name: string): boolean => /^(?:set-)?cookie2?$/i.test(name) || CREDENTIAL_NAME.test(name);

/** Whether secrets are looked for in its body. */
export const isSearched = ({ type, body }: Response): boolean => TEXT_TYPE.test(type) && body.size <= MAX_READ_BYTES;

const textOf = (response: Response): Buffer | undefined => (isSearched(response) ? response.body.bytes() : undefined);

const recentSecrets = (): LRUCache<string, SecretPattern[]> =>
  new LRUCache({ max: MOST_RENEWED, memoMethod: (secret) => patternsOf(secret) });

export function createRedactor(secrets: string[]): Redactor {
  const fixed = [...new Set(secrets)].filter(({ length }) => length >= SHORTEST_SECRET).flatMap(patternsOf);
  // Each kind has its own room, so that a page that lists many tokens cannot push out the session's.
  const [cookies, used, named] = [recentSecrets(), recentSecrets(), recentSecrets()];
  const originals = new WeakMap<Buffer, Buffer>();

  /** The mark is as long as the secret, so lengths and offsets within the file hold. */
  function bytes(content: Buffer): Buffer {
    let copy = content;
    let text: string | undefined;
    for (const { anchors, pattern } of [fixed, ...cookies.values(), ...used.values(), ...named.values()].flat()) {
      if (!anchors.some((anchor) => content.includes(anchor))) continue;
      for (const found of (text ??= content.toString('latin1')).matchAll(pattern())) {
        if (copy === content) copy = Buffer.from(content);
        copy.fill(MARK, found.index, found.index + found[0].length);
      }
    }
    return copy;
  }

  const headerText = (value: string): string => bytes(Buffer.from(value, 'latin1')).toString('latin1');
  const headOf = (head: Buffer): string =>
    headerText(head.toString('latin1').replace(HEADER, (line, name: string) => (isSecretHeader(name) ? '' : line)));

  function redact(response: Response): Response {
    const { requestBody } = response;
    const { 'set-cookie': _, ...headers } = response.headers;
    for (const [name, values] of Object.entries(headers)) headers[name] = values?.map(headerText);
    const head = headOf(response.responseHead);
    const redacted: Response = {
      ...response,
      headers,
      requestHead: Buffer.from(headOf(response.requestHead), 'latin1'),
      requestBody: requestBody && bytes(requestBody),
      responseHead: Buffer.from(head, 'latin1'),
    };
    const content = textOf(response);
    const clean = content && bytes(content);
    if (!clean || clean === content) return redacted;

    originals.set(clean, originals.get(content) ?? content);
    delete headers['content-encoding'];
    const plainHead = head.replace(CODING_HEADER, '').replace(/\r?\n$/, `Content-Length: ${clean.length}\r\n\r\n`);
    const payload = bodyFrom(clean);
    return {
      ...redacted,
      responseHead: Buffer.from(plainHead, 'latin1'),
      payload,
      body: payload,
      notes: [...new Set([...response.notes, 'redacted' as const])],
    };
  }

  return {
    addCookies: (all) => all.filter(isSessionCookie).forEach(({ value }) => cookies.memo(value)),
    addStorage: (items) => tokensInStorage(items).forEach((token) => used.memo(token)),
    addExchange({ url, headers = {}, body = '' }, exchange) {
      const sent = [...tokensInHeaders(headers), ...tokensInText(`${url} ${body.toString()}`)];
      for (const token of sent) used.memo(token);
      if (exchange.kind !== 'response') return;
      const text = textOf(exchange)?.toString('latin1') ?? '';
      const given = [...tokensInHeaders(exchange.headers).filter(looksLikeToken), ...tokensInText(text, url)];
      for (const token of given.slice(0, MOST_RENEWED)) named.memo(token);
    },
    text: (content) => bytes(Buffer.from(content)).toString(),
    exchange: (exchange) =>
      (exchange.kind === 'response'
        ? redact(exchange)
        : { ...exchange, partial: exchange.partial && redact(exchange.partial) }) as typeof exchange,
    original: (body) => originals.get(body) ?? body,
  };
}
