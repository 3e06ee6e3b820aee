/** The ZIP package of an Office file or an EPUB, made ready for the library that converts it. */
import { decodeXML } from 'entities';
import { unzipSync, zipSync } from 'fflate';
import { collapse } from '../../document/visible-text.ts';
import { formatSize } from '../../job/units.ts';

const MOST_UNPACKED_BYTES = 50_000_000;
const MOST_PARTS = 10_000;
const MEDIA = /\.(?:png|jpe?g|gif|bmp|tiff?|webp|[ew]mf|mp[34]|m4[av]|mov|avi|wmv|wav|[ot]tf|odttf|woff2?|fntdata)$/i;
const MARKUP = /\.(?:xml|x?html?)$/i;
const ABOUT = /^(?:docProps\/core\.xml|meta\.xml|.*\.opf)$/;

/** The library would write 10⁴ as 104. So raised and lowered text goes through it between these private signs. */
const SIGNS = { sup: '\uf8f0', sub: '\uf8f1', end: '\uf8f2' };
const SIGNED = /([\uf8f0\uf8f1])([^\uf8f0-\uf8f2\n]*)\uf8f2|[\uf8f0-\uf8f2]/g;
const signed = (text: string, isLowered: boolean): string => (isLowered ? SIGNS.sub : SIGNS.sup) + text + SIGNS.end;

const OFFICE_RUN =
  /((?:<(?:w:)?vertAlign (?:w:)?val="(su)(?:per|(b))script"|<a:rPr [^<>]{0,500}baseline="(-?)[1-9])(?:(?!<\/(?:[wa]:)?[rp]>)[^]){0,1000}?<(?:[wa]:)?t(?: [^<>]{0,100})?>)([^<]+)/g;
const ODF_STYLE =
  /style:name="([^"]{1,100})"[^<>]{0,500}>\s*<style:text-properties [^<>]{0,2000}text-position="(super|sub|-?[1-9])/g;
const ODF_SPAN = /(<text:span text:style-name="([^"]{1,100})">)([^<]+)/g;
const HTML_ELEMENT = /(<su([pb])\b[^<>]{0,200}>)([^<]+)(?=<\/su)/g;
/** The mark of an EPUB's footnote, which only a style sheet raises. */
const NOTE_MARK = /(?=<a\s)(?<!<sup\b[^<>]{0,200}>)(<a\s[^<>]{0,300}\b(?:doc-)?noteref\b[^<>]{0,300}>)([^<]+)(?=<\/a)/g;

function withSigns(xml: string): string {
  const shifts = new Map(
    [...xml.matchAll(ODF_STYLE)].map(([, name, position]) => [name!, /^(?:sub|-)/.test(position!)]),
  );
  return xml
    .replace(
      OFFICE_RUN,
      (_, start: string, _su, sub, minus, text: string) => start + signed(text, Boolean(sub || minus)),
    )
    .replace(ODF_SPAN, (all, start: string, name: string, text: string) =>
      shifts.has(name) ? start + signed(text, shifts.get(name)!) : all,
    )
    .replace(NOTE_MARK, (_, start: string, text: string) => start + signed(text, false))
    .replace(HTML_ELEMENT, (_, start: string, letter, text: string) => start + signed(text, letter === 'b'));
}

export const withoutSigns = (markdown: string): string =>
  markdown.replace(SIGNED, (_, sign?: string, text = '') => {
    const tag = sign === SIGNS.sub ? 'sub' : 'sup';
    return /^\s*(?:st|nd|rd|th|[®™©])?\s*$/.test(text) ? text : `<${tag}>${text}</${tag}>`;
  });

export interface OpenedPackage {
  bytes: Uint8Array;
  title?: string;
  author?: string;
}

/** Pictures and fonts are never unpacked. No part is unpacked to more than the size that it declares. */
export function openPackage(zip: Uint8Array): OpenedPackage {
  let [size, count] = [0, 0];
  const parts = unzipSync(zip, {
    filter({ name, originalSize, size: packed }) {
      if (++count > MOST_PARTS) throw new Error(`it has more than ${MOST_PARTS} parts`);
      if (MEDIA.test(name)) return false;
      size += Math.max(originalSize, packed);
      if (size > MOST_UNPACKED_BYTES) throw new Error(`it unpacks to more than ${formatSize(MOST_UNPACKED_BYTES)}`);
      return true;
    },
  });
  const textOf = (name: string): string => new TextDecoder().decode(parts[name]);
  const about = Object.keys(parts)
    .filter((name) => ABOUT.test(name))
    .map(textOf)
    .join('');
  const field = (name: string): string =>
    collapse(decodeXML(new RegExp(`<dc:${name}\\b[^<>]{0,200}>([^<]{0,1000})`).exec(about)?.[1] ?? ''));
  const prepared = Object.entries(parts).map(([name, bytes]) => {
    const xml = MARKUP.test(name) ? textOf(name) : '';
    const marked = withSigns(xml);
    return [name, marked.length === xml.length ? bytes : Buffer.from(marked)] as const;
  });
  return {
    bytes: zipSync(Object.fromEntries(prepared), { level: 0 }),
    title: field('title'),
    author: field('creator'),
  };
}
