import type { Document } from './document.ts';

export type DocumentKind = 'html' | 'pdf' | 'markdown' | 'text';

/** Servers give these types to files that they do not know. */
const VAGUE_TYPE = /^(?:|text\/plain|(?:application|binary)\/octet-stream)$/;
const MARKDOWN_NAME = /^[^?]*\.(?:md|markdown)(?:\?|$)/i;
const TEXT_NAME = /^[^?]*\.(?:txt|text)(?:\?|$)/i;
const ASSET_NAME = /^[^?]*\.(?:css|m?js|map)(?:\?|$)/i;
const UTF_16_MARK = /^(?:\xff\xfe|\xfe\xff)/;

/** Returns how a response's text is to be read, or `undefined` if it is of a kind that has none. */
export function kindOf(page: Document): DocumentKind | undefined {
  if (page.isHtml) return 'html';
  const { type, url, headerCharset } = page;
  const start = page.content.bytes(0, 1024).toString('latin1');
  if (type === 'application/pdf' || /^\s*%PDF-/.test(start)) return 'pdf';
  if (start.includes('\0') && !UTF_16_MARK.test(start) && !headerCharset?.startsWith('utf-16')) return undefined;
  if (/^text\/(?:x-)?markdown$/.test(type)) return 'markdown';
  if (!VAGUE_TYPE.test(type) || ASSET_NAME.test(url)) return undefined;
  if (MARKDOWN_NAME.test(url)) return 'markdown';
  return type === 'text/plain' || TEXT_NAME.test(url) ? 'text' : undefined;
}
