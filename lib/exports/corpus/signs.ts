/** What is kept of each page to tell whether it is a document of its own. It does not depend on `links`. */
import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { addRobotsRules } from '../../pipeline/links/values.ts';
import type { PageEntry } from './pages.ts';
import { plainLinesOf } from './plain-text.ts';

export interface Signs {
  title: string;
  /** A hash of its text. Absent if the text is incomplete. */
  text?: string;
  letters: number;
  /** The hashes of its longest lines, by which a page that holds all of it is found. */
  probes: number[];
  isHtml: boolean;
  canonical?: string;
  isNoindex: boolean;
  /** It is mostly links, or has next to no running text. */
  isThin: boolean;
  hasForm: boolean;
  mentionsRevisions: boolean;
}

/** A page of a run. */
export interface SignedPage extends Signs {
  url: string;
  isSeed: boolean;
  /** A hash of its records, if it has any but an article. */
  records?: string;
}

/** The hash and the length of each line, in turn. */
export type Lines = Uint32Array;

const PROBES = 3;
const [LEAST_PROSE, LEAST_DATA] = [200, 1000];
const REVISIONS = /\b(?:revisions?|diffs?|edited|compare)\b/i;

export function signsOf({ page, isPlainText, marks, robots = [] }: PageEntry): { signs: Signs; lines: Lines } {
  const written = isPlainText ? page.markdown.split('\n') : plainLinesOf(page.markdown);
  const texts = written.map((line) => line.replace(/\s+/g, '')).filter(Boolean);
  const whole = texts.join('');
  const rules = { noindex: false, nofollow: false };
  for (const value of robots) addRobotsRules(rules, value);
  const { letters = 0, linked = 0, prose = 0 } = marks?.size ?? {};
  const isMostlyLinks = linked > letters / 2;
  const longest = texts.toSorted((a, b) => b.length - a.length).slice(0, PROBES);
  return {
    signs: {
      title: page.title,
      text: page.problem || !whole ? undefined : hash('sha1', whole, 'base64url'),
      letters: whole.length,
      probes: longest.map((text) => crc32(text)),
      isHtml: marks !== undefined,
      canonical: marks?.canonical,
      isNoindex: rules.noindex,
      isThin: marks !== undefined && (isMostlyLinks || (prose < LEAST_PROSE && letters - linked < LEAST_DATA)),
      hasForm: marks?.hasForm ?? false,
      mentionsRevisions: REVISIONS.test(`${page.title} ${written.slice(0, 50).join(' ')}`),
    },
    lines: Uint32Array.from(texts.flatMap((text) => [crc32(text), text.length])),
  };
}

/** The share of a page's text, by whole lines, that some other pages have. */
export function shareIn(own: Lines, others: Lines[]): number {
  const known = new Set<number>();
  for (const lines of others) for (let at = 0; at < lines.length; at += 2) known.add(lines[at]!);
  let [found, all] = [0, 0];
  for (let at = 0; at < own.length; at += 2) {
    all += own[at + 1]!;
    if (known.has(own[at]!)) found += own[at + 1]!;
  }
  return all > 0 ? found / all : 0;
}

export const packLines = (lines: Lines): Buffer => Buffer.from(lines.buffer);
export const unpackLines = (bytes: ArrayBuffer | undefined): Lines =>
  new Uint32Array(new Uint8Array(bytes ?? new ArrayBuffer(0)).slice().buffer);
