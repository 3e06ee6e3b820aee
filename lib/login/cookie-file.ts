/** Reads the cookies that a browser has exported: a Netscape cookie file, or Playwright's storage state. */
import * as z from 'zod';
import { GossamerError } from '../errors.ts';
import type { SavedCookie } from '../fetch/cookies.ts';
import { isMapping } from '../job/problem.ts';

export const LARGEST_COOKIE_FILE = 10_000_000;

const exportedCookie = z.object({
  name: z.string(),
  value: z.string(),
  domain: z.string().min(1),
  path: z.string().default('/'),
  secure: z.boolean().optional(),
  hostOnly: z.boolean().optional(),
  /** In seconds. Browser extensions write `expirationDate`. */
  expires: z.number().nullish(),
  expirationDate: z.number().nullish(),
});
const storageState = (isForeign: IsForeign) =>
  z.object({
    cookies: z.array(
      z.preprocess(
        (cookie) => (isMapping(cookie) && isForeign(cookie.domain) ? undefined : cookie),
        exportedCookie.optional(),
      ),
    ),
    origins: z
      .array(z.object({ origin: z.string(), localStorage: z.array(z.object({ name: z.string(), value: z.string() })) }))
      .default([]),
  });

export interface CookieFile {
  cookies: SavedCookie[];
  /** `localStorage`, by origin. */
  storage: Record<string, Record<string, string>>;
}

/** A name may be empty, or hold spaces. */
const TABBED_LINE =
  /^(?:#HttpOnly_)?([^\s#]\S*)\t(true|false)\t(\/[^\t]*)\t(true|false)\t(-?[\d.]*)\t([^\t]*)(?:\t(.*))?$/i;
/** Editors turn tabs into spaces. */
const SPACED_LINE =
  /^(?:#HttpOnly_)?([^\s#]\S*)\s+(true|false)\s+(\/\S*)\s+(true|false)\s+(?:(-?[\d.]+)\s+)?(\S+)(?:\s+([^\t]*))?$/i;
const DOMAIN_FIELD = /^(?:#HttpOnly_)?(\S+)\s+(?:true|false)\s/i;

const hostOf = (domain: string): string => domain.replace(/^\.|:\d+$/g, '').toLowerCase();

/** Whether a cookie's domain is known, and is not one of those that are wanted. */
type IsForeign = (domain: unknown) => boolean;

/** An error never shows the line, since it holds a secret. */
function fromNetscape(
  text: string,
  isForeign: IsForeign,
  bad: (why: string) => Error,
): z.input<typeof exportedCookie>[] {
  return text.split('\n').flatMap((written, index) => {
    const line = written.trim();
    if (line === '' || /^#(?!HttpOnly_)/i.test(line) || isForeign(DOMAIN_FIELD.exec(line)?.[1])) return [];
    const [, domain, shared, path, secure, expires, name, value = ''] =
      TABBED_LINE.exec(line) ?? SPACED_LINE.exec(line) ?? [];
    if (!domain) throw bad(`line ${index + 1} is not a cookie of seven fields`);
    const isTrue = (flag: string | undefined): boolean => flag?.toLowerCase() === 'true';
    return {
      name: name!,
      value,
      domain,
      path,
      hostOnly: !isTrue(shared),
      secure: isTrue(secure),
      expires: Number(expires ?? 0),
    };
  });
}

function fromJson(text: string, bad: (why: string) => Error): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw bad('its JSON is damaged');
  }
}

/** A browser sends text as UTF-8, and a header is held as a character for each byte. */
const asHeaderBytes = (text: string): string => Buffer.from(text).toString('latin1');

function savedFrom({
  name,
  value,
  domain,
  path,
  secure,
  hostOnly,
  expires,
  expirationDate,
}: z.output<typeof exportedCookie>): SavedCookie {
  const seconds = expires ?? expirationDate ?? 0;
  return {
    name: asHeaderBytes(name),
    value: asHeaderBytes(value),
    domain: hostOf(domain),
    path,
    ...(!(hostOnly ?? !domain.startsWith('.')) && { shared: true }),
    ...(secure && { secure: true }),
    ...(seconds > 0 && { expires: seconds * 1000 }),
  };
}

/** `source` names the file in errors. Cookies of domains that are not wanted are left out, whatever is wrong with them. */
export function parseCookieFile(
  written: string,
  source: string,
  isWanted: (domain: string) => boolean = () => true,
): CookieFile {
  const isForeign: IsForeign = (domain) => typeof domain === 'string' && !isWanted(hostOf(domain));
  const bad = (why: string): Error =>
    new GossamerError(
      'BAD_JOB',
      `The cookies in ${source} cannot be read: ${why}. Export them as a Netscape cookie file, or as Playwright's storage state.`,
    );
  const text = written.trim();
  const value = /^[[{]/.test(text) ? fromJson(text, bad) : fromNetscape(written, isForeign, bad);
  const parsed = storageState(isForeign).safeParse(Array.isArray(value) ? { cookies: value } : value);
  if (!parsed.success) throw bad(`it lacks a proper ${parsed.error.issues[0]!.path.join('.')}`);
  const cookies = parsed.data.cookies.flatMap((cookie) => (cookie ? savedFrom(cookie) : []));
  const unsendable = cookies.find(({ name, value }) => /[^ -~\x80-\xff]/.test(name + value));
  if (unsendable) throw bad(`a cookie of ${unsendable.domain} holds a control character`);
  const entries = parsed.data.origins.map(
    ({ origin, localStorage }) =>
      [origin, Object.fromEntries(localStorage.map(({ name, value }) => [name, value]))] as const,
  );
  return { cookies, storage: Object.fromEntries(entries) };
}
