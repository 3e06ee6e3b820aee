import { setImmediate } from 'node:timers/promises';
import { constants, createGunzip } from 'node:zlib';
import { normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { parseWebUrl } from '../../scope/url.ts';
import { certainCharset, ownLabel } from '../../document/charset.ts';
import { SitemapProblem, textReader, xmlReader, type OnEntry, type Reader } from './sitemap-formats.ts';

export interface Sitemap {
  pages: string[];
  sitemaps: string[];
  /** A feed's enclosures and pictures. */
  embeds?: string[];
  /** Why reading stopped early. What came before it is kept. */
  problem?: string;
}

/** The sitemap protocol's own limits. */
const MAX_URLS = 50_000;
const MAX_BYTES = 50 * 1024 * 1024;

const MAX_URL_CHARACTERS = 25_000_000;
const CHUNK_BYTES = 64 * 1024;

async function* chunksOf(body: Buffer): AsyncGenerator<Buffer> {
  if (body[0] === 0x1f && body[1] === 0x8b) {
    yield* createGunzip({ chunkSize: CHUNK_BYTES, finishFlush: constants.Z_SYNC_FLUSH }).end(body);
    return;
  }
  for (let at = 0; at < body.length; at += CHUNK_BYTES) {
    // Other hosts' fetches share this thread, and their timeouts are running.
    if (at > 0) await setImmediate();
    yield body.subarray(at, at + CHUNK_BYTES);
  }
}

function charsetOf(start: Buffer): string {
  const label = /^\s*<\?xml[^>]*encoding\s*=\s*["']([\w-]+)/.exec(start.toString('latin1', 0, 256))?.[1];
  const charset = certainCharset(start, undefined) ?? ownLabel(normalizeEncoding(label ?? '') ?? undefined);
  return charset === undefined || charset === 'replacement' ? 'utf-8' : charset;
}

async function* textOf(body: Buffer): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let bytes = 0;
  for await (const chunk of chunksOf(body)) {
    bytes += chunk.length;
    if (bytes > MAX_BYTES) throw new SitemapProblem('is larger than 50 MB');
    decoder ??= new TextDecoder(charsetOf(chunk));
    yield decoder.decode(chunk, { stream: true });
  }
}

/** Judged by content alone, as names and types are often wrong. Warnings may stand before the XML. */
async function readerFor(start: string, onEntry: OnEntry): Promise<Reader> {
  if (!/^\s*<|<(?:\?xml|urlset|sitemapindex|rss|feed)\b/i.test(start)) return textReader(onEntry);
  return xmlReader((await import('htmlparser2')).Parser, onEntry);
}

function problemOf(error: unknown): string {
  if (error instanceof SitemapProblem) return error.message;
  if ((error as NodeJS.ErrnoException).code?.startsWith('Z_')) return 'is damaged gzip';
  throw error;
}

/** Reads a sitemap, sitemap index, text sitemap, RSS feed or Atom feed, gzipped or not. */
export async function readSitemap(body: Buffer, url: string): Promise<Sitemap> {
  const found = { pages: new Set<string>(), sitemaps: new Set<string>(), embeds: new Set<string>() };
  let characters = 0;
  const onEntry: OnEntry = (kind, reference) => {
    const href = parseWebUrl(reference, url)?.href;
    if (href === undefined || found[kind].has(href)) return;
    if (found.pages.size + found.sitemaps.size + found.embeds.size === MAX_URLS)
      throw new SitemapProblem('has more than 50,000 URLs');
    if ((characters += href.length) > MAX_URL_CHARACTERS) throw new SitemapProblem('has more than 25 MB of URLs');
    found[kind].add(href);
  };
  const lists = (): Sitemap => ({
    pages: [...found.pages],
    sitemaps: [...found.sitemaps],
    ...(found.embeds.size > 0 && { embeds: [...found.embeds] }),
  });

  try {
    let reader: Reader | undefined;
    for await (const text of textOf(body)) {
      const start = reader ? text : text.trimStart();
      if (start) (reader ??= await readerFor(start, onEntry)).write(start);
    }
    reader?.end();
    return lists();
  } catch (error) {
    return { ...lists(), problem: `The sitemap ${problemOf(error)}.` };
  }
}
