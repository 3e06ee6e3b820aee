/** robots.txt, by RFC 9309. */
import { globMatcher, type Matcher } from '../job/pattern.ts';
import type { Request, Response } from './exchange.ts';
import { redirectTarget } from './headers.ts';

export interface Robots {
  /** Takes an absolute URL, or a path with its query. */
  allows(url: string): boolean;
  /** In milliseconds. */
  crawlDelay?: number;
  /** As written, so possibly relative. */
  sitemaps: string[];
  /** No Allow or Disallow rule applies to the agent. */
  empty: boolean;
}

export const MAX_ROBOTS_BYTES = 500 * 1024;

const MOST_REDIRECTS = 5;

/** The job's own limit is for pages. One byte more than is parsed shows that the last line was cut. */
export const robotsRequest = (url: string): Request => ({ url, maxBytes: MAX_ROBOTS_BYTES + 1, keepStart: true });

/** What an answer other than 429 or 5xx comes to: rules, the next URL to ask, or neither where all is allowed. */
export function readRobotsAnswer(
  url: string,
  response: Response,
  redirects: number,
): { robots?: Robots; next?: string } {
  if (response.status >= 200 && response.status < 300) return { robots: parseRobots(response.body.bytes()) };
  return { next: redirects < MOST_REDIRECTS ? redirectTarget(response, url) : undefined };
}

interface RobotsRule {
  allow: boolean;
  /** The length of the pattern. The longest match decides. */
  weight: number;
  matches: Matcher;
}

interface Group {
  rules: RobotsRule[];
  named: boolean;
  crawlDelay?: number;
}

export function parseRobots(bytes: Buffer, agent = 'Gossamer'): Robots {
  const token = productToken(agent);
  const ours: Group = { rules: [], named: false };
  const anyone: Group = { rules: [], named: false };
  const sitemaps = new Set<string>();
  const open = new Set<Group>();
  // Only a rule ends a list of agents, but a Crawl-delay is meant for the agents just above it.
  const delayed = new Set<Group>();
  let previous: 'agent' | 'delay' | 'rule' = 'rule';

  for (const [field, value] of recordsOf(bytes)) {
    if (field === 'useragent') {
      if (previous === 'rule') open.clear();
      if (previous !== 'agent') delayed.clear();
      previous = 'agent';
      const group = /^\*(\s|$)/.test(value) ? anyone : token && productToken(value) === token ? ours : undefined;
      if (!group) continue;
      group.named = true;
      open.add(group);
      delayed.add(group);
    } else if (field === 'allow' || field === 'disallow') {
      previous = 'rule';
      if (value) for (const group of open) group.rules.push(ruleOf(value, field === 'allow'));
    } else if (field === 'crawldelay') {
      if (previous === 'agent') previous = 'delay';
      const delay = Math.round(parseFloat(value.replace(',', '.')) * 1000);
      if (delay >= 0 && delay < Infinity) for (const group of delayed) group.crawlDelay ??= delay;
    } else if (field === 'sitemap' && value) {
      sitemaps.add(Buffer.from(value, 'latin1').toString());
    }
  }

  const { rules, crawlDelay } = ours.named ? ours : anyone;
  rules.sort((a, b) => b.weight - a.weight || Number(b.allow) - Number(a.allow));
  const allows = (url: string): boolean => {
    if (rules.length === 0) return true;
    const path = pathOf(url);
    return path === '/robots.txt' || (rules.find((rule) => rule.matches(path))?.allow ?? true);
  };
  return { allows, crawlDelay, sitemaps: [...sitemaps], empty: rules.length === 0 };
}

const productToken = (text: string): string => text.split(/[^\w-]/, 1)[0]!.toLowerCase();

/** Each line's field, in lower case without dashes or spaces, and its value, a character a byte. */
function* recordsOf(bytes: Buffer): Generator<[string, string]> {
  const lines = asUtf8(bytes.subarray(0, MAX_ROBOTS_BYTES))
    .toString('latin1')
    .replace(/^\xEF(\xBB\xBF?)?/, '')
    .split(/[\r\n]+/);
  // Half a rule would match more than its author meant.
  if (bytes.length > MAX_ROBOTS_BYTES) lines.pop();
  for (const line of lines) {
    const record = /^[ \t]*([a-z]+(?:[-_ ][a-z]+)?)[ \t]*:[ \t]*([^#]*[^# \t])?/i.exec(line);
    if (record) yield [record[1]!.toLowerCase().replace(/[-_ ]/, ''), record[2] ?? ''];
  }
}

function asUtf8(bytes: Buffer): Buffer {
  const mark = bytes.toString('hex', 0, 2);
  if (mark !== 'fffe' && mark !== 'feff') return bytes;
  const units = Buffer.from(bytes.subarray(2, bytes.length - (bytes.length % 2)));
  return Buffer.from((mark === 'feff' ? units.swap16() : units).toString('utf16le'));
}

function ruleOf(pattern: string, allow: boolean): RobotsRule {
  const anchored = pattern.endsWith('$');
  const glob = (anchored ? pattern.slice(0, -1) : pattern).split(/\*+/).map(oneSpelling).join('*');
  return { allow, weight: glob.length + Number(anchored), matches: globMatcher(anchored ? glob : `${glob}*`) };
}

function pathOf(url: string): string {
  const path = /^(?:[a-z][a-z\d+.-]*:\/\/[^/?#]*)?([^#]*)/i.exec(url)![1]!;
  const octets = /[^ -~]/.test(path) ? Buffer.from(path).toString('latin1') : path;
  return oneSpelling(octets.startsWith('/') ? octets : `/${octets}`);
}

/** Unescapes what needs no escape and escapes what a browser might, so that equal paths are equal strings. */
const oneSpelling = (octets: string): string =>
  octets.replace(/%[\da-f]{2}|[^!-~]|["'<>`{}|^*$]/gi, (found) => {
    const code = found.length === 3 ? parseInt(found.slice(1), 16) : found.charCodeAt(0);
    const character = String.fromCharCode(code);
    return /[\w.~-]/.test(character) ? character : `%${code.toString(16).toUpperCase().padStart(2, '0')}`;
  });
