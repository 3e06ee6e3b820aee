/** What an entry of `seeds` may be: a URL, a bare host name, or a file. */
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { parse } from 'tldts';
import { GossamerError } from '../errors.ts';

export type ParsedSeed = { url: string } | { problem: string };

const LONGEST_SEED = 8192;
const LONGEST_HOST = 255;
const SCHEME = /^([a-z][a-z\d+-]*):\/\//i;
const LOCAL_HOST = /^((.+\.)?localhost|\d+\.\d+\.\d+\.\d+|\[[\da-f:.]+\])(:\d+)?$/i;
const PRIVATE_SUFFIX = /\.(example|test|invalid|local|internal|intranet|lan|corp|home)\.?$/;
const FILE_ENDING = /\.(txt|text|[ct]sv|tab|list|lst|urls|seeds|log|har|gz|xlsx?|ods|jsonl?|ya?ml)$/i;
const PATH_START = /^(\.{1,2}[/\\]|\/(?!\/)|~\/|[a-z]:[/\\](?!\/))/i;
const MORE_THAN_A_URL = /[\t\r\n]|[/,;|]\s|\shttps?:\/\/|^[^?#]*[,;|]https?:\/\//i;
const NOT_A_URL = { problem: 'not a URL or a host name; write it as https://example.com/' };
const HAS_PASSWORD = {
  problem: 'a seed must not hold a user name or password; put them under fetch.auth in a job file',
};

/** The URL or the file that an entry of `seeds` names. */
export const seedText = (seed: string | { url: string }): string => (typeof seed === 'string' ? seed : seed.url);

export const isFile = (path: string): boolean => {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
};

/** True for a file that exists, and for what can only have been meant as one. */
export function isSeedFile(entry: string, folder: string): boolean {
  if (SCHEME.test(entry.trim())) return false;
  if (PATH_START.test(entry) || isFile(resolve(folder, entry))) return true;
  return FILE_ENDING.test(entry) && 'problem' in parseSeed(entry);
}

/** Reads one seed. A problem never repeats the text, which may hold a password. */
export function parseSeed(written: string): ParsedSeed {
  if (written.length > LONGEST_SEED)
    return { problem: `longer than the ${LONGEST_SEED} characters that a URL may have` };
  const text = unwrapped(written);
  if (MORE_THAN_A_URL.test(text)) return { problem: 'more than a URL; give each URL a line of its own' };
  const scheme = SCHEME.exec(text)?.[1]?.toLowerCase();
  if (scheme === undefined) return parseBare(text.replace(/^\/\//, ''));
  if (scheme !== 'http' && scheme !== 'https') {
    return { problem: `only http:// and https:// can be crawled, not ${scheme.slice(0, 20)}://` };
  }
  const url = URL.parse(text);
  if (url && (url.username || url.password)) return HAS_PASSWORD;
  if (!url || !hasHostName(url)) return { problem: 'the host name or port is not valid' };
  return { url: url.href };
}

function parseBare(text: string): ParsedSeed {
  const authority = text.split(/[/?#]/, 1)[0]!;
  if (/^(?!mailto:).*:.*@/i.test(authority)) return HAS_PASSWORD;
  if (authority.includes('@')) return { problem: 'an email address, not a URL' };
  const isLocal = LOCAL_HOST.test(authority);
  const url = URL.parse(`${isLocal || authority.endsWith(':80') ? 'http' : 'https'}://${text}`);
  if (url && !PATH_START.test(text) && (isLocal || hasDomainName(url))) return { url: url.href };
  return FILE_ENDING.test(text) ? { problem: 'a file name, not a URL' } : NOT_A_URL;
}

/** Takes off the spaces, invisible marks, quotes and angle brackets that come with copied text. */
const unwrapped = (text: string): string =>
  text
    .replace(/[\u200b\u200e\u200f\u2060\ufeff]/g, '')
    .trim()
    .replace(/^["'“‘„«<](.*)["'”’“»>]$/, '$1')
    .trim();

const hasHostName = ({ host, hostname }: URL): boolean =>
  host.length <= LONGEST_HOST && /^(\[.+\]|[\w-]+(\.[\w-]+)*\.?)$/.test(hostname) && !/^https?$/.test(hostname);

function hasDomainName(url: URL): boolean {
  if (!hasHostName(url)) return false;
  if (PRIVATE_SUFFIX.test(url.hostname)) return true;
  return url.hostname.slice(0, -1).includes('.') && parse(url.hostname).isIcann === true;
}

/** Refuses what is no seed, without showing a password in it. */
export function seedUrlOf(written: string, advice = 'Nothing was changed.'): string {
  const seed = parseSeed(written);
  if ('url' in seed) return seed.url;
  const shown = written.replace(/[^/]*@/, '…@').slice(0, 200);
  throw new GossamerError('USAGE', `"${shown}" cannot be crawled: ${seed.problem}. ${advice}`);
}
