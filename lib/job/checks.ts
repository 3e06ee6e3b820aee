/** What the schema cannot see. These read the job as it was written, so that one fault does not hide another. */
import { resolve } from 'node:path';
import { domainToASCII } from 'node:url';
import { getDomain } from 'tldts';
import { GossamerError, messageOf } from '../errors.ts';
import { excerpt } from '../text-file.ts';
import { patternMatcher } from './pattern.ts';
import { isMapping, valueAt, type Path, type Problem } from './problem.ts';
import { parseSchedule } from './schedule.ts';
import { namesSecret } from './secrets.ts';
import { isFile, isSeedFile, parseSeed } from './seed.ts';
import { closest } from './closest.ts';
import { duration } from './values.ts';

interface Setting {
  path: Path;
  /** The keys of the path, joined by dots. */
  keys: string;
  value: unknown;
}

const DEEPEST = 32;
const HOST_KEY = /^(\*(\.[\w-]+)+|([\w-]+(\.[\w-]+)*|\[[\da-f:]+\])([:#]\d+)?)$/i;
const HEADER_NAME = /^[!#$%&'*+.^`|~\w-]+$/;
const CLIENTS_OWN_HEADER = /^(host|connection|content-length|transfer-encoding|keep-alive|upgrade|expect)$/i;

const TEXT_CHECKS: [keys: RegExp, check: (text: string, folder: string, path: Path) => string | undefined][] = [
  [/^seeds\.url$/, badSeed],
  [/^seeds$/, (entry, folder) => (isSeedFile(entry, folder) ? missingFile(entry, folder) : badSeed(entry))],
  [/^(discover\.from|valves|(extract|valves|sinks)\.module)$/, missingFile],
  [/^fetch\.cookies$/, (entry, folder) => (namesSecret(entry) ? undefined : missingFile(entry, folder))],
  [/^discover\.domains$/, badDomain],
  [/^(scope\.(in|ex)clude|precedence\.match)$/, (text) => faultOf(patternMatcher, text)],
  [/^schedule$/, (text) => faultOf(parseSchedule, text)],
  [/^timezone$/, badTimezone],
  [/^(fetch|sinks)\.headers\./, (value, _, path) => badHeader(String(path.at(-1)), value)],
  [
    /^fetch\.(proxy|auth\.origin)$/,
    (url) => (/^https?:\/\//i.test(url) ? undefined : 'It must begin with http:// or https://.'),
  ],
];

export function crossCheck(input: Record<string, unknown>, folder: string, needsSeeds = true): Problem[] {
  const settings = settingsOf(input);
  const problems = settings.flatMap(({ path, keys, value }): Problem[] => {
    if (value === null && /^(fetch\.(headers|auth)|login\.fields)\./.test(keys))
      return [{ path, message: 'It has no value.' }];
    const check = TEXT_CHECKS.find(([pattern]) => pattern.test(keys))?.[1];
    const message = typeof value === 'string' && check?.(value, folder, path);
    return message ? [{ path, message }] : [];
  });
  for (const host of Object.keys(isMapping(input.hosts) ? input.hosts : {})) {
    const message = badHostKey(host);
    if (message) problems.push({ path: ['hosts', host], message });
  }
  problems.push(...unknownFields(input, settings));
  const hasStart = settings.some(({ path }) => closest(String(path[0]), ['seeds', 'discover']));
  if (needsSeeds && !hasStart) {
    problems.push({
      path: [],
      message: 'There is nowhere to start. Add "seeds: [https://example.com/]", or "discover".',
    });
  }
  const [min, max] = ['min', 'max'].map((key) => duration.safeParse(valueAt(input, ['revisit', key])).data);
  if (min !== undefined && max !== undefined && min > max) {
    problems.push({ path: ['revisit', 'min'], message: 'It is longer than revisit.max. Swap them.' });
  }
  return problems;
}

/** A rule for a field that no record has would never raise an alert, and nobody would know. */
function unknownFields(input: Record<string, unknown>, settings: Setting[]): Problem[] {
  if (settings.some(({ keys }) => /^(valves|extract\.module)/.test(keys))) return [];
  const own = settings.flatMap(({ keys }) => /^extract\.(?:follow\.)?fields\.([^.]+)/.exec(keys)?.[1] ?? []);
  const extractors = [input.extract ?? []].flat();
  const takesAnyField = (entry: unknown): boolean =>
    ['json', 'schema', 'table'].includes((valueAt(entry, ['type']) ?? entry) as string) && !valueAt(entry, ['fields']);
  if (extractors.some(takesAnyField)) return [];
  const hasRecords = extractors.length > 0;
  return settings.flatMap(({ path, keys, value }) => {
    if (keys !== 'sinks.when.field' || typeof value !== 'string' || own.includes(value)) return [];
    if (!hasRecords && value !== 'text')
      return [
        { path, message: 'A job that extracts nothing has only the field "text". Add "extract: product" for prices.' },
      ];
    const near = closest(value, [...own, 'price', 'listPrice', 'availability']);
    return near && near !== value ? [{ path, message: `No record has this field. Did you mean "${near}"?` }] : [];
  });
}

/** A program that passes a number means milliseconds. A person who writes one in a file may mean anything. */
export const missingUnits = (input: unknown): Problem[] =>
  settingsOf(input).flatMap(({ path, keys, value }) => {
    if (typeof value !== 'number') return [];
    const isLongTime = /^(limits\.time|checkpoints\.every|revisit\.(min|max))$/.test(keys);
    const isFractionalDelay = /^(politeness|hosts\..+)\.delay$/.test(keys) && !Number.isInteger(value);
    const looksLikeSeconds = isFractionalDelay || (/^fetch\.\w*timeout$/i.test(keys) && value < 100);
    if (!isLongTime && !looksLikeSeconds) return [];
    return [{ path, message: `${value} needs a unit. Write ${value}s, ${value}m or ${value}h.` }];
  });

function settingsOf(value: unknown, path: Path = []): Setting[] {
  if (path.length > DEEPEST)
    throw new GossamerError('BAD_JOB', `The job is nested over ${DEEPEST} deep, or holds itself.`);
  if (value === undefined) return [];
  if (Array.isArray(value)) return value.flatMap((entry, index) => settingsOf(entry, [...path, index]));
  if (typeof value === 'object' && value !== null) {
    return Object.entries(value).flatMap(([key, entry]) => settingsOf(entry, [...path, key]));
  }
  return [{ path, keys: path.filter((step) => typeof step === 'string').join('.'), value }];
}

function faultOf(read: (text: string) => unknown, text: string): string | undefined {
  try {
    read(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function missingFile(entry: string, folder: string): string | undefined {
  const path = resolve(folder, entry);
  return isFile(path) ? undefined : `There is no file ${path}. A relative path starts from the job's folder.`;
}

function badSeed(entry: string): string | undefined {
  const seed = parseSeed(entry);
  return 'problem' in seed ? `"${excerpt(entry)}": ${seed.problem}.` : undefined;
}

function badDomain(domain: string): string | undefined {
  if (getDomain(domain, { allowPrivateDomains: true }) !== null && !/[/:@*]/.test(domain)) return undefined;
  return `"${excerpt(domain)}" is a public suffix or no domain at all. Name one that someone owns, such as example.com.`;
}

/** Rules under a key that no host has would be passed over in silence, and the site crawled faster than was meant. */
function badHostKey(key: string): string | undefined {
  if (HOST_KEY.test(key)) return undefined;
  const ascii = /[^ -~]/.test(key) ? domainToASCII(key) : '';
  if (HOST_KEY.test(ascii)) return `Write it as DNS does: '${ascii}'.`;
  return "Expected a host such as shop.example or shop.example:8080, or '*.example.com'. Rules for all go under politeness.";
}

function badTimezone(timeZone: string): string | undefined {
  if (/^[a-z]/i.test(timeZone) && !faultOf(() => new Intl.DateTimeFormat('en', { timeZone }), timeZone))
    return undefined;
  const zones = Intl.supportedValuesOf('timeZone');
  const city = closest(
    timeZone,
    zones.map((zone) => zone.split('/').at(-1)!),
  );
  const near = closest(timeZone, zones) ?? zones.find((zone) => zone.endsWith(`/${city}`));
  return `"${timeZone}" is not a time zone. ${near ? `Did you mean "${near}"?` : 'Use a name such as Europe/Berlin.'}`;
}

function badHeader(name: string, value: string): string | undefined {
  if (!HEADER_NAME.test(name)) return 'This is not a header name. Use letters, digits and dashes.';
  if (CLIENTS_OWN_HEADER.test(name)) return 'The HTTP client sets this header itself. Remove it.';
  return /[^\t -~\xa0-\xff]/.test(value) ? 'A header value must be one line of Latin-1 text.' : undefined;
}
