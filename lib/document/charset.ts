import { isAscii, isUtf8 } from 'node:buffer';
import { getBOMEncoding, legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { getEncoding } from 'encoding-sniffer/sniffer';
import { charsetIn, type ContentType } from '../fetch/content-type.ts';
import type { Head } from '../fetch/exchange.ts';
import { allBut, walkElements } from './elements.ts';

const ALL_BUT_META = allBut(['meta']);

const UNKNOWN_TYPE = /^(?:[^/]*|unknown\/unknown|application\/unknown|\*\/\*)$/;
const CATCH_ALL_TYPE = /^(?:text\/plain|(?:application|binary)\/octet-stream|(?:text|application)\/xml)$/;
const HTML_START =
  /^\s*<(?:!--|(?:!doctype html|html|head|body|title|meta|link|base|script|style|i?frame(?:set)?|h1|div|font|table|a|b|br|p)[\s>])/i;
const DOCUMENT_START = /^\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:!doctype\s+html|html)[\s>]/i;
const BINARY_START = /^(?:%PDF-|\x89PNG|GIF8[79]a|\xff\xd8\xff)/;
export const SNIFFED_BYTES = 1_445;

/** The encoding that a byte order mark or else the header names. Nothing in the text can overrule it. */
export const certainCharset = (body: Buffer, headerCharset: string | undefined): string | undefined =>
  getBOMEncoding(body) ?? headerCharset;

/** A text that could be read as ASCII to find its label is not UTF-16, whatever the label says. */
export const ownLabel = (charset: string | undefined): string | undefined =>
  charset?.startsWith('utf-16') ? 'utf-8' : charset === 'x-user-defined' ? 'windows-1252' : charset;

/** A browser starts again when it meets such an element, however late. */
function metaCharset(body: Buffer): string | undefined {
  let charset: string | undefined;
  walkElements({ bytes: body, isXml: false, unwanted: ALL_BUT_META }, (element) => {
    if (element.name !== 'meta') return false;
    const isPragma = element.attribute('http-equiv')?.toLowerCase() === 'content-type';
    charset =
      normalizeEncoding(element.attribute('charset') ?? '') ??
      (isPragma ? charsetIn(element.attribute('content')) : undefined);
    return charset !== undefined;
  });
  return ownLabel(charset);
}

/** A page's encoding, by its lower-case name in the Encoding Standard. */
export function sniffCharset(body: Buffer, { type, charset }: ContentType): string {
  const declared = certainCharset(body, charset) ?? metaCharset(body);
  if (declared) return declared;
  const isUtf8Likely = type.includes('xml') || (!isAscii(body) && isUtf8(body));
  return getEncoding(body, { defaultEncoding: isUtf8Likely ? 'UTF-8' : 'windows-1252' }).toLowerCase();
}

/**
 * Whether a response is a page. With no usable type, any common tag at the start will do. Under a type that servers
 * give to whatever they do not know, it takes a doctype or an `html` tag, and no `nosniff`.
 */
export function isHtml({ type, headers }: Head, body: Buffer): boolean {
  if (type === 'text/html' || type === 'application/xhtml+xml')
    return !BINARY_START.test(body.toString('latin1', 0, 8));
  const start = (): string => legacyHookDecode(body.subarray(0, SNIFFED_BYTES), 'windows-1252');
  if (UNKNOWN_TYPE.test(type)) return HTML_START.test(start()) || DOCUMENT_START.test(start());
  const maySniff = CATCH_ALL_TYPE.test(type) && !/nosniff/i.test(headers['x-content-type-options']?.[0] ?? '');
  return maySniff && DOCUMENT_START.test(start());
}
