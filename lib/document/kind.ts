import type { Document } from './document.ts';

export type DocumentKind = 'html' | 'pdf' | 'office' | 'csv' | 'markdown' | 'text';

/** Servers give these types to files that they do not know. */
const VAGUE_TYPE = /^(?:|text\/plain|(?:application|binary)\/octet-stream)$/;
const MARKDOWN_NAME = /^[^?]*\.(?:md|markdown)(?:\?|$)/i;
const TEXT_NAME = /^[^?]*\.(?:txt|text)(?:\?|$)/i;
const ASSET_NAME = /^[^?]*\.(?:css|m?js|map)(?:\?|$)/i;
const OFFICE_TYPE =
  /^application\/(?:vnd\.(?:openxmlformats-officedocument|oasis\.opendocument\.(?:text|spreadsheet|presentation)|ms-(?:word|excel|powerpoint))|msword|epub\+zip|rtf)|^text\/rtf/;
const OFFICE_NAME = /^[^?]*\.(?:(?:doc|xls|ppt)[xm]?|ppsx|od[tsp]|epub|rtf)(?:\?|$)/i;
/** A ZIP package, the container of Office's older formats, or RTF. */
const OFFICE_START = /^(?:PK\p{Cc}{2}|\xd0\xcf\p{Cc}\xe0|\{\\rtf)/u;
const OFFICE_PART =
  /^PK[^]{28}(?:mimetype[^]{0,40}(?:opendocument\.(?:text|spread|present)|epub)|(?:word|xl|ppt|docProps|_rels)\/|\[Content_Types\])/;
const DOWNLOAD_TYPE = /^application\/(?:(?:x-)?zip(?:-compressed)?|(?:x-|force-)?download)$/;
const CSV_TYPE = /^(?:text|application)\/(?:(?:x-)?[ct]sv|(?:comma|tab)-separated-values)$/;
const CSV_NAME = /^[^?]*\.[ct]sv(?:\?|$)/i;
/** A program's source, or text in a light markup. */
const SOURCE_TYPE =
  /^text\/(?:x-(?!vcard|vcalendar|json|javascript|component)[\w+.-]+|prs\.fallenstein\.rst|asciidoc)$/;
const UTF_16_MARK = /^(?:\xff\xfe|\xfe\xff)/;

/** Returns how a response's text is to be read, or `undefined` if it is of a kind that has none. */
export function kindOf(page: Document): DocumentKind | undefined {
  if (page.isHtml) return 'html';
  const { type, url, headerCharset } = page;
  const start = page.content.bytes(0, 1024).toString('latin1');
  if (type === 'application/pdf' || /^\s*%PDF-/.test(start)) return 'pdf';
  const saved = /filename\*?=\s*"?([^";]+)/i.exec(page.head.headers['content-disposition']?.[0] ?? '')?.[1] ?? '';
  const isUntyped = VAGUE_TYPE.test(type) || DOWNLOAD_TYPE.test(type) || OFFICE_TYPE.test(type);
  const isNamed = (name: RegExp): boolean => isUntyped && (name.test(url) || name.test(saved));
  if (
    OFFICE_START.test(start) &&
    (OFFICE_TYPE.test(type) ||
      isNamed(OFFICE_NAME) ||
      (VAGUE_TYPE.test(type) && !/\.(?:nupkg|vsix|appx|msix|xps|3mf)$/i.test(url) && OFFICE_PART.test(start)))
  )
    return 'office';
  if (start.includes('\0') && !UTF_16_MARK.test(start) && !headerCharset?.startsWith('utf-16')) return undefined;
  if (CSV_TYPE.test(type) || isNamed(CSV_NAME)) return 'csv';
  if (/^text\/(?:x-)?markdown$/.test(type)) return 'markdown';
  if (ASSET_NAME.test(url)) return undefined;
  if (SOURCE_TYPE.test(type)) return 'text';
  if (!VAGUE_TYPE.test(type)) return undefined;
  if (MARKDOWN_NAME.test(url)) return 'markdown';
  return type === 'text/plain' || TEXT_NAME.test(url) ? 'text' : undefined;
}
