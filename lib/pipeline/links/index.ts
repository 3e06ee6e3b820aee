import type { LinkNote, StreamNote } from '../../notes.ts';
import { isUtf8 } from 'node:buffer';
import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { MAX_READ_BYTES } from '../../fetch/body/body.ts';
import { parseWebUrl, routeOf, withoutFragment } from '../../scope/url.ts';
import { certainCharset, ownLabel } from '../../document/charset.ts';
import type { Document } from '../../document/document.ts';
import { streamFormatOf } from '../streams/stream.ts';
import type { Link } from '../valve-types.ts';
import { cssReferences } from './css.ts';
import { documentLinks, type DocumentLinks } from './documents.ts';
import { type Syntax, syntaxOf, isFeed } from './syntax.ts';
import { scanHtml, type Markup } from './html.ts';
import { addEmbeds, addReference, type LinkOptions, MAX_LINKS, type References } from './references.ts';
import { createLinkResolver, type Resolver } from './resolve.ts';
import { manifestReferences, scriptReferences } from './scripts.ts';
import { addRobotsRules, headerLinks, kindOfRel, refreshReference } from './values.ts';

export interface PageLinks {
  links: Link[];
  /** The links that `nofollow` keeps the crawl from. */
  unfollowed: string[];
  /** It is read on the way, so that a page needs no tree for it. */
  title?: string;
  /** Where a refresh leads. */
  refresh?: string;
  noindex: boolean;
  nofollow: boolean;
  /** Limits that the page ran into, a word each, for the crawl log. */
  notes: (LinkNote | StreamNote)[];
}

const ESCAPE = 0x1b;
const NOT_ASCII_COMPATIBLE = /^(?:utf-16|iso-2022-jp|replacement)/;

/** A base that long would be copied into every link. */
const MAX_BASE_LENGTH = 2_048;
const MAX_LINK_CHARACTERS = 10_000_000;

/** Recodes only the rare page whose bytes cannot be scanned as they are. */
function markupOf(page: Document): Markup {
  const { type, body } = page;
  const charset = (): string => page.charset;
  const isXml = type.endsWith('xml');
  const mayNeedRecoding = body[0] === 0 || body[1] === 0 || body.includes(ESCAPE);
  const early = mayNeedRecoding ? charset() : certainCharset(body, page.headerCharset);
  if (early === undefined || !NOT_ASCII_COMPATIBLE.test(early)) return { bytes: body, charset, isXml };
  return { bytes: Buffer.from(page.text), charset: () => 'utf-8', isXml };
}

export function cssCharset({ body, headerCharset }: Document): string {
  const label = /^@charset "([^"]*)";/.exec(body.toString('latin1', 0, 64))?.[1] ?? '';
  return certainCharset(body, headerCharset) ?? ownLabel(normalizeEncoding(label) ?? undefined) ?? 'utf-8';
}

/** Header values arrive a character a byte, and browsers read them as UTF-8 where they can. */
function headerText(value: string): string {
  const bytes = Buffer.from(value, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : value;
}

/** Keeps a fragment that names a page of an app. */
const withRoutes =
  (resolve: Resolver): Resolver =>
  (reference) => {
    const url = resolve(reference);
    const route = url && reference.includes('#') && routeOf(reference);
    return route ? new URL(route, url).href : url;
  };

function resolveAll(found: References, resolve: Resolver, refresh: string | undefined): Link[] {
  const links: Link[] = [];
  const seen = new Set<string>();
  let characters = 0;
  const add = (url: string | undefined, hop: Link['hop']): boolean => {
    if (url === undefined || seen.has(url)) return true;
    characters += url.length;
    if (links.length === MAX_LINKS || characters > MAX_LINK_CHARACTERS) return false;
    seen.add(url);
    links.push({ url, hop });
    return true;
  };
  add(refresh, 'L');
  let fits = found.pages.every((reference) => add(resolve(reference), 'L'));
  // A picture that is also linked to stays an embed as well, since the link may be out of scope.
  seen.clear();
  fits &&= found.embeds.every((reference) => add(resolve(reference), 'E'));
  if (!fits) found.notes.add('too-many-links');
  return links;
}

/** A header's references are relative to the URL, whatever `base` the page declares. */
function readHeaders({ url, head: { headers } }: Document, options: LinkOptions, found: References): void {
  for (const value of headers['x-robots-tag'] ?? []) addRobotsRules(found, value);
  for (const value of headers.link ?? []) {
    for (const { reference, rel } of headerLinks(headerText(value))) {
      const kind = kindOfRel(rel);
      if (kind === 'pages' || (kind && options.embeds)) addReference(found, kind, parseWebUrl(reference, url)?.href);
    }
  }
}

function readBody(page: Document, syntax: Syntax, options: LinkOptions, found: References): void {
  if (page.size > MAX_READ_BYTES) found.notes.add('read-in-part');
  switch (syntax) {
    case 'markup':
      return scanHtml(markupOf(page), options, found);
    case 'style':
      return addEmbeds(found, cssReferences(legacyHookDecode(page.body, cssCharset(page))));
    case 'script':
      return addEmbeds(found, scriptReferences(page.body.toString()));
    case 'manifest':
      return addEmbeds(found, manifestReferences(page.body.toString()));
  }
}

/** The links of a response, once each: pages in the page's order, then embeds. `inFile` is what a feed or a document holds. */
export function findLinks(
  page: Document,
  options: LinkOptions,
  inFile?: DocumentLinks & { embeds?: string[] },
): PageLinks {
  const { url, head } = page;
  const found: References = {
    pages: [],
    embeds: [],
    unfollowed: [],
    noindex: false,
    nofollow: false,
    notes: new Set(),
  };
  const syntax = page.isHtml ? 'markup' : options.embeds ? syntaxOf(page) : undefined;
  if (syntax) readBody(page, syntax, options, found);
  for (const link of inFile?.links ?? []) addReference(found, 'pages', link);
  if (options.embeds) addEmbeds(found, inFile?.embeds ?? []);
  if (inFile?.note) found.notes.add(inFile.note);
  found.title ??= inFile?.title;
  readHeaders(page, options, found);

  const refreshHeader = head.headers.refresh?.[0];
  const refresh = refreshHeader && refreshReference(headerText(refreshHeader));
  const declaredBase = found.base === undefined ? undefined : parseWebUrl(found.base, url);
  const base =
    declaredBase && declaredBase.href.length <= MAX_BASE_LENGTH ? declaredBase : new URL(withoutFragment(url));
  const plain = createLinkResolver(base, () => (syntax === 'style' ? cssCharset(page) : page.charset));
  const resolve = options.routes ? withRoutes(plain) : plain;
  const { title, noindex, nofollow, notes } = found;
  const byHeader = refresh && parseWebUrl(refresh, url)?.href;
  const { links, unfollowed } = withoutNofollow(
    resolveAll(found, resolve, byHeader),
    nofollow && options.nofollow !== 'none',
    found.unfollowed.slice(0, MAX_LINKS).flatMap((reference) => resolve(reference) ?? []),
  );
  return {
    links,
    unfollowed,
    title,
    refresh: byHeader || (found.refresh && resolve(found.refresh)),
    noindex,
    nofollow,
    notes: [...notes],
  };
}

/** Static sites move a page by leaving a stub that says next to nothing and refreshes to it. */
export async function refreshTarget(page: Document): Promise<string | undefined> {
  const { refresh } = findLinks(page, { embeds: false });
  if (!refresh || refresh === withoutFragment(page.url)) return undefined;
  return (await import('../../document/shell.ts')).saysLittle(page) ? refresh : undefined;
}

/** A URL that the page also links to without a mark is followed. */
function withoutNofollow(
  all: Link[],
  isPageMarked: boolean,
  marked: string[],
): Pick<PageLinks, 'links' | 'unfollowed'> {
  if (!isPageMarked && marked.length === 0) return { links: all, unfollowed: [] };
  const plain = new Set(all.filter(({ hop }) => hop === 'L').map(({ url }) => url));
  return isPageMarked
    ? { links: all.filter(({ hop }) => hop === 'E'), unfollowed: [...new Set([...plain, ...marked])] }
    : { links: all, unfollowed: [...new Set(marked)].filter((url) => !plain.has(url)) };
}

/** As `findLinks`, with the items of a feed, the links of a PDF or text file, and the files of a video stream. */
export async function readLinks(page: Document, options: LinkOptions): Promise<PageLinks> {
  if (page.isHtml) return findLinks(page, options);
  if (options.embeds && streamFormatOf(page)) {
    const { files, notes } = await (await import('../streams/index.ts')).readStream(page);
    const found = findLinks(page, options, { links: [], embeds: files });
    return { ...found, notes: [...found.notes, ...notes] };
  }
  if (!isFeed(page)) return findLinks(page, options, await documentLinks(page));
  const { pages, embeds, problem } = await (await import('./sitemap.ts')).readSitemap(page.body, page.url);
  return findLinks(page, options, { links: pages, embeds, note: problem ? 'bad-feed' : undefined });
}
