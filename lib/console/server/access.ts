/** Who may read the console, and who may use its controls. */
import { createHmac } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import { join } from 'node:path';
import { bearsToken, isLoopbackHost, isSame } from '../../api/access.ts';
import { PRIVATE_FILE, PRIVATE_FOLDER } from '../../backends/local/private.ts';
import { newToken } from './token.ts';

export interface Access {
  /** A site that points a name of its own at this machine should not even be able to try a token. */
  isOwnHost(headers: IncomingHttpHeaders): boolean;
  isSignedIn(headers: IncomingHttpHeaders): boolean;
  /** Returns the cookie to set, if the token is the right one. */
  signIn(given: string, headers: IncomingHttpHeaders): string | undefined;
  /** Ends this browser's sign-in, so that a copy of its cookie is worthless too. Returns the cookie to set. */
  signOut(headers: IncomingHttpHeaders): string;
  /** A sandboxed page sends no cookie, so the addresses of a job's stored content hold a secret of their own. */
  grantFor(job: string): string;
  isGrant(given: string, job: string): boolean;
}

export const isLoopback = (address: string): boolean =>
  isLoopbackHost(address.includes(':') ? `[${address}]` : address);

const signed = (secret: string, text: string): string => createHmac('sha256', secret).update(text).digest('hex');

/** A browser names the origin of every POST, and no page can forge that. */
export const isFromOwnPage = ({
  origin = '',
  host,
  'sec-fetch-site': site = 'same-origin',
}: IncomingHttpHeaders): boolean =>
  site === 'same-origin' && host !== undefined && URL.parse(origin)?.host === host.toLowerCase();

/** Another page may link to the console, but not have the browser load it unseen. */
export const isForeignLoad = ({
  'sec-fetch-site': site,
  'sec-fetch-dest': destination,
}: IncomingHttpHeaders): boolean => (site === 'cross-site' || site === 'same-site') && destination !== 'document';

/** Cookies know no ports, so each console on a host names its own. */
const cookieName = ({ host = '' }: IncomingHttpHeaders): string => `gossamer-${/:(\d+)$/.exec(host)?.[1] ?? 'console'}`;

function cookieOf(headers: IncomingHttpHeaders, value: string): string {
  const isSecure = headers.origin?.startsWith('https:') || headers['x-forwarded-proto'] === 'https';
  return `${cookieName(headers)}=${value}; Path=/; HttpOnly; SameSite=Lax${isSecure ? '; Secure' : ''}`;
}

/** Each sign-in is an empty file in `folder`, so it outlasts the server. Its name depends on the token, so it ends with that. */
export function createAccess(token: string, folder: string, isLocal: boolean): Access {
  let secret = newToken();
  const grantFor = (job: string): string => signed(secret, job).slice(0, 32);
  const fileOf = (value: string): string => join(folder, signed(token, value));
  const signInsOf = (headers: IncomingHttpHeaders): string[] =>
    (headers.cookie ?? '')
      .split(/; */)
      .map((cookie) => cookie.split('='))
      .flatMap(([name, value]) => (name === cookieName(headers) && value ? fileOf(value) : []))
      .filter(existsSync);
  return {
    grantFor,
    isGrant: (given, job) => isSame(given, grantFor(job)),
    isOwnHost: ({ host = '' }) => !isLocal || isLoopbackHost(host),
    isSignedIn: (headers) => bearsToken(headers.authorization, token) || signInsOf(headers).length > 0,
    signIn(given, headers) {
      if (!isSame(given.trim(), token)) return undefined;
      const value = newToken();
      for (const file of signInsOf(headers)) rmSync(file, { force: true });
      mkdirSync(folder, PRIVATE_FOLDER);
      writeFileSync(fileOf(value), '', { mode: PRIVATE_FILE });
      return cookieOf(headers, value);
    },
    signOut(headers) {
      for (const file of signInsOf(headers)) rmSync(file, { force: true });
      secret = newToken();
      return `${cookieOf(headers, '')}; Max-Age=0`;
    },
  };
}
