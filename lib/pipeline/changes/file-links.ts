/** The links by which a page offers files. Links to pages are not watched, since "Next" and advertisements lead elsewhere every day. */
import type { Document } from '../../document/document.ts';
import { type VisibleLink, visibleText } from '../../document/visible-text.ts';
import { createCanonicalForm } from '../../scope/canonical.ts';
import { parseWebUrl } from '../../scope/url.ts';
import { withSteadyUrls } from './sameness.ts';

export interface FileLink {
  words: string;
  url: string;
  /** Without what changes while the file does not: the mirror, tokens, signatures and the time. */
  steady: string;
}

const FILE_NAME =
  /\.(?:pdf|(?:doc|xls|ppt)[xm]?|od[tspg]|rtf|epub|mobi|[ct]sv|txt|md|(?:geo)?jsonl?|xml|ics|parquet|sql|km[lz]|gpx|dwg|dxf|stl|ste?p|zip|7z|rar|tar|t?gz|bz2|xz|zst|exe|msi|dmg|pkg|deb|rpm|apk|appimage|jar|whl|iso|img|bin|hex|mp[34]|m4[av]|wav|ogg|flac|mov|webm|jpe?g|png|gif|svg|tiff?|webp)(?:$|[&;/])/i;
const DOWNLOAD_PATH = /(?:^|[/=_.-])(?:downloads?|dl|attachments?|get_?file|files?|media)(?:[/=&?_.-]|$)/i;
const DOWNLOAD_WORDS = /\b(?:download|herunterladen|télécharger|descargar|pdf)\b/i;
const TIME_PARAMETER = /(?<=[?&])(?:[\w-]+=)?1\d{9}(?:\d{3})?(?:&|$)/g;
const MOST_LINKS = 10_000;

/** The parameters with which Azure, CloudFront and Google Cloud sign an address. */
const canonicalForm = createCanonicalForm(
  'se st sp sv sr spr skt ske policy key-pair-id x-goog-* googleaccessid awsaccesskeyid exp hmac t'.split(' '),
);

function fileLinkOf({ href, words, isDownload }: VisibleLink, base: string): FileLink | undefined {
  const url = href.startsWith('#') ? undefined : parseWebUrl(href, base);
  if (!url) return undefined;
  const { pathname, search } = url;
  const isPage = /\.html?$/i.test(pathname);
  const isFile =
    FILE_NAME.test(pathname) || FILE_NAME.test(search) || (!isPage && DOWNLOAD_PATH.test(pathname + search));
  if (!isFile && !isDownload && !DOWNLOAD_WORDS.test(words)) return undefined;
  const steady = withSteadyUrls(canonicalForm(url))
    .replace(/^\w+:\/\/[^/]+/, '')
    .replace(TIME_PARAMETER, '');
  return { words, url: url.href, steady: steady.replace(/[?&]$/, '') };
}

export function fileLinksIn(page: Document): FileLink[] {
  const links: FileLink[] = [];
  visibleText(page, (link) => {
    const found = links.length < MOST_LINKS && fileLinkOf(link, page.url);
    if (found) links.push(found);
  });
  return links;
}

/** The first link that has kept its words, and leads to a file that the page did not offer before. */
export function movedLink(before: FileLink[], now: FileLink[]): { from: FileLink; to: FileLink } | undefined {
  const [known, current] = [before, now].map((links) => new Set(links.map(({ steady }) => steady)));
  // Links with the same words, such as "Download", are paired in their order.
  const former = new Map<string, FileLink>();
  for (const link of before.toReversed()) if (!current!.has(link.steady)) former.set(link.words, link);
  for (const link of before.toReversed()) if (!former.has(link.words)) former.set(link.words, link);
  const to = now.find(({ words, steady }) => !known!.has(steady) && former.has(words));
  return to && { from: former.get(to.words)!, to };
}
