/** Tells the values that let someone in from those that only look alike. */
import { unescape } from 'node:querystring';
import type { SavedCookie } from '../fetch/cookies.ts';

/** A header that is named so holds a credential. */
export const CREDENTIAL_NAME =
  /authoriz|(?:^|-)auth(?:entication)?(?:$|-)|token|session|secret|credential|passw|jwt|(?:^|-|api|access)key$/i;
/** These are needed in pages and their links, and let nobody in. */
const HARMLESS_HEADER = /[cx]srf|verification|page|cursor|continu|idempoten|websocket/i;

const TOKEN = /^(?=.*\d)\S{12,}$/;
const SESSION_NAME = /sess|sid|auth|logg|login|jwt|access|remember|secret/i;
/** Pages need these in their links and forms, and they let nobody in. */
const HARMLESS_NAME =
  /[cx]srf|user|uid|account|customer|org|team|tenant|workspace|project|cart|lang|locale|consent|pref/i;
const STORED_TOKEN_KEY = /(?:token|jwt|session|auth)$/i;
const TOKEN_IN_JSON = /token"\s*:\s*"([^"]+)"/gi;
const STORED_TOKEN = /[\w.~+/=-]{16,}/g;
/** Shorter than this, it is a script's `null` or `undefined`. */
const SHORTEST_SENT = 10;

/** What follows a name in JSON, in a script or in a query, also where that is quoted in turn. */
const VALUE = String.raw`(?:\\?["']|&quot;)?\s{0,3}[:=]\s{0,3}(?:\\?["']|&quot;)?((?:[\w.~+/=%-]|\\/){16,4096})`;
const TOKEN_NAME = '(?:access|refresh|id|auth|bearer|session|api|private)[_-]?token|jwt';
const KEY_NAME = 'api[_-]?(?:key|secret)|client[_-]?secret|secret[_-]?key';
const NAMED_TOKEN = new RegExp(`(?:${TOKEN_NAME})${VALUE}`, 'gi');
/** In a query such a key is mostly the site's own, for a map or a picture that would not load without it. */
const NAMED_KEY = new RegExp(`(?:${KEY_NAME})(?!=[\\w%])${VALUE}`, 'gi');
/** The value of a `meta` or an `input` that is named as either, in any order of the attributes. */
const NAMED_ELEMENT = new RegExp(
  String.raw`<(?:meta|input)(?=[^<>]{0,500}\s(?:name|id)=["']?[\w.[-]{0,30}(?:${TOKEN_NAME}|${KEY_NAME})[\]"'\s>])[^<>]{0,500}\s(?:content|value)${VALUE}`,
  'gi',
);
const BARE_TOKEN = new RegExp(String.raw`"token(?=")${VALUE}`, 'g');
/** A member's own feed is fetched without cookies, so its address holds a key. */
const FEED_KEY = /(?:feed|rss|atom|\.ics)[^\s"'<>]{0,200}?(?:token|[?&;_]key)=([\w-]{16,200})/gi;
const SESSION_PATH = /\/(?:sessions?|o?auth\w*|tokens?|log-?in|sign-?in|refresh|me|whoami)(?:[/.]|$)/i;

export const looksLikeToken = (value: string): boolean => TOKEN.test(value);

export const isSessionCookie = ({ name, value, pinned }: Pick<SavedCookie, 'name' | 'value' | 'pinned'>): boolean =>
  looksLikeToken(value) && (SESSION_NAME.test(name) || (pinned !== undefined && !HARMLESS_NAME.test(name)));

const captured = (text: string, pattern: RegExp): string[] => Array.from(text.matchAll(pattern), (found) => found[1]!);

export const tokensInStorage = (items: Record<string, string>): string[] =>
  Object.entries(items)
    .flatMap(([key, value]) => (STORED_TOKEN_KEY.test(key) ? [value] : captured(value, TOKEN_IN_JSON)))
    .flatMap((text) => text.match(STORED_TOKEN) ?? []);

/** A header's value without its scheme, such as `Bearer`. Of `Basic`, also the login that it encodes. */
export function credentialsIn(value: string): string[] {
  const [, scheme = '', credential = ''] = /^(?:([a-z][\w-]*) +)?(.*)$/is.exec(value.trim())!;
  if (!/^basic$/i.test(scheme)) return [credential, ...captured(credential, /="([^"]+)"/g).filter(looksLikeToken)];
  const login = Buffer.from(credential, 'base64').toString();
  return [credential, login, ...login.split(/:(.*)/s).filter((part, at) => at === 1 || looksLikeToken(part))];
}

/** The credentials among the headers that a page's script has set, or that a server has answered with. */
export const tokensInHeaders = (headers: Record<string, string | string[] | undefined>): string[] =>
  Object.entries(headers)
    .filter(([name]) => CREDENTIAL_NAME.test(name) && !HARMLESS_HEADER.test(name) && !/^access-control/i.test(name))
    .flatMap(([, values = []]) => [values].flat().flatMap(credentialsIn))
    .filter(({ length }) => length >= SHORTEST_SENT);

/** The tokens that a text names as such. A bare `token` may lead to a next page, unless `url` is about the session. */
export const tokensInText = (text: string, url?: string): string[] =>
  [
    NAMED_TOKEN,
    NAMED_KEY,
    NAMED_ELEMENT,
    FEED_KEY,
    ...(url && SESSION_PATH.test(new URL(url).pathname) ? [BARE_TOKEN] : []),
  ]
    .flatMap((pattern) => captured(text, pattern))
    .map((token) => unescape(token.replaceAll('\\/', '/')))
    // In a script the name may be followed by code, such as `e.oauth2Client.token`.
    .filter(
      (token) =>
        looksLikeToken(token) && !/^[a-z_$][\w$]{0,19}(?:\.[a-z_$][\w$]{0,29})+$|^[A-Za-z_]+\d?[A-Za-z_]*$/.test(token),
    );
