/** A request that is more than a bare GET. It is stored with `${NAME}` in place of each secret. */
import { expandSecrets } from './secrets.ts';

/** As a seed or a valve's link writes it. */
export interface WrittenRequest {
  url: string;
  method?: 'GET' | 'POST';
  json?: unknown;
  form?: Record<string, string | number | boolean>;
  body?: string;
  /** The media type of `body`. */
  type?: string;
}

/** A stored format. It is a POST if it has a body. */
export interface RequestTemplate {
  body?: string;
  type?: string;
  /** Only these names are filled in, so that a cursor from a site cannot ask for another secret. */
  secrets?: string[];
}

export const [JSON_TYPE, FORM_TYPE] = ['application/json', 'application/x-www-form-urlencoded'];

const REFERENCE = /(?:\$|%24)(?:\{|%7B)([A-Za-z_]\w*)(?:\}|%7D)/g;

/** The secrets that any part of a job names. */
export const secretNamesIn = (value: unknown): string[] => [
  ...new Set(Array.from(JSON.stringify(value ?? '').matchAll(/(?<!\$)\$\{([A-Za-z_]\w*)\}/g), ([, name]) => name!)),
];

/** Those that its seeds, or the valves that make its requests, may send. */
export const requestSecretsOf = ({ seeds, valves }: { seeds: unknown[]; valves: unknown[] }): string[] =>
  secretNamesIn([seeds, valves]);

export const secretNamed = (name: string): string => expandSecrets(`\${${name}}`);

/** Returns `undefined` for a bare GET. */
export function templateOf(
  { method, json, form, body, type }: WrittenRequest,
  secrets: string[],
): RequestTemplate | undefined {
  const named = secrets.length > 0 ? { secrets } : undefined;
  if (json !== undefined) return { body: JSON.stringify(json), type: JSON_TYPE, ...named };
  if (form) return { body: String(new URLSearchParams(form as Record<string, string>)), type: FORM_TYPE, ...named };
  if (body === undefined && method !== 'POST') return named;
  return { body: body ?? '', type: type ?? (/^\s*[[{]/.test(body ?? '') ? JSON_TYPE : FORM_TYPE), ...named };
}

export const templateOfSeed = (seed: string | WrittenRequest): RequestTemplate | undefined =>
  templateOf(typeof seed === 'string' ? { url: seed } : seed, secretNamesIn(seed));

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

/** What is sent, with each secret escaped as its place requires. */
export function filledIn(url: string, { body, type, secrets = [] }: RequestTemplate): { url: string; body?: Buffer } {
  const fill = (text: string, escaped: (secret: string) => string): string =>
    text.replace(REFERENCE, (whole, name: string) => (secrets.includes(name) ? escaped(secretNamed(name)) : whole));
  const inBody = type === FORM_TYPE ? encodeURIComponent : type?.endsWith('json') ? inJson : String;
  return { url: fill(url, encodeURIComponent), body: body === undefined ? undefined : Buffer.from(fill(body, inBody)) };
}

/** Puts `${NAME}` back for each of the secrets that a module was given. Returns the names that it found too. */
export function withoutSecrets<T>(value: T, names: string[]): { value: T; names: string[] } {
  let text = JSON.stringify(value);
  const found = names.filter((name) => {
    const [secret, before] = [secretNamed(name), text];
    // A shorter one stands in too much else.
    if (secret.length < 6) return false;
    for (const spelling of [inJson(inJson(secret)), inJson(secret), encodeURIComponent(secret)])
      text = text.replaceAll(spelling, () => `\${${name}}`);
    return text !== before;
  });
  return { value: JSON.parse(text) as T, names: found };
}
