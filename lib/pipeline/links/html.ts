/** Which attributes of which elements refer to pages, and which to embeds. */
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { manifestsIn } from '../streams/stream.ts';
import { cssReferences } from './css.ts';
import { allBut, walkElements, type StartTag } from '../../document/elements.ts';
import { createControlReader, handlerReferences } from './handlers.ts';
import { lazyReferences } from './lazy.ts';
import { addEmbeds, addReference, isFull, type LinkOptions, type References } from './references.ts';
import { importMapReferences, scriptReferences } from './scripts.ts';
import { addRobotsRules, kindOfRel, refreshReference, ROBOTS_NAME, srcsetReferences } from './values.ts';

export interface Markup {
  /** In an ASCII-compatible encoding. */
  bytes: Buffer;
  /** Asked only when a value is not ASCII, which spares most pages the sniffing. */
  charset: () => string;
  isXml: boolean;
}

/** Far past the longest link, and entities cost memory to decode. */
const MAX_DECODED_VALUE = 100_000;
const MAX_TITLE_BYTES = 2000;
const MAX_TITLE_LENGTH = 300;

const ALL_BUT_LINKS = allBut(
  ['a', 'area', 'frame', 'iframe', 'link', 'meta', 'base', 'form', 'input', 'select', 'option'],
  ['onclick', 'data-href'],
);
const DEEPEST_FRAME = 3;
const SOCIAL_PICTURE =
  /^(?:og:(?:image|audio)(?::url|:secure_url)?|twitter:image(?::src)?|msapplication-tileimage|thumbnail)$/i;
const NOFOLLOW_REL = /(?:^|[\s,])(?:nofollow|ugc|sponsored)(?:[\s,]|$)/i;

const byName = (table: Record<string, string[]>): Map<string, string[]> => new Map(Object.entries(table));
const HTML_EMBEDS = byName({
  img: ['src', 'srcset'],
  image: ['src', 'srcset'],
  source: ['src', 'srcset'],
  script: ['src'],
  video: ['src', 'poster'],
  audio: ['src'],
  track: ['src'],
  embed: ['src'],
  object: ['data'],
  frame: ['src'],
  iframe: ['src'],
  body: ['background'],
  table: ['background'],
  tr: ['background'],
  td: ['background'],
  th: ['background'],
});
const SVG_EMBEDS = new Set(['image', 'use', 'script', 'feimage']);

export function scanHtml({ bytes, charset, isXml }: Markup, options: LinkOptions, found: References, depth = 0): void {
  const wantsEmbeds = options.embeds;
  const decode = (raw: string): string =>
    /[\x80-\xff]/.test(raw) ? legacyHookDecode(Buffer.from(raw, 'latin1'), charset()) : raw;

  function read(element: StartTag, name: string): string | undefined {
    const raw = element.attribute(name);
    if (raw === undefined || raw.length > MAX_DECODED_VALUE || !/[&\0\x80-\xff]/.test(raw)) return raw;
    return decodeHTMLAttribute(decode(raw).replaceAll('\0', '\ufffd'));
  }

  const svgHref = (element: StartTag): string | undefined => read(element, 'href') ?? read(element, 'xlink:href');

  function readMeta(element: StartTag): void {
    const name = element.attribute('name')?.trim().toLowerCase();
    if (name === 'robots' || name === ROBOTS_NAME) addRobotsRules(found, read(element, 'content') ?? '');
    if (element.attribute('http-equiv')?.toLowerCase() === 'refresh') {
      const reference = refreshReference(read(element, 'content') ?? '');
      found.refresh ??= reference;
      addReference(found, 'pages', reference);
    }
  }

  function readLink(element: StartTag): void {
    const kind = kindOfRel(element.attribute('rel') ?? '');
    if (kind === 'pages') addReference(found, kind, read(element, 'href'));
    else if (kind && wantsEmbeds) {
      addReference(found, 'embeds', read(element, 'href'));
      addEmbeds(found, srcsetReferences(read(element, 'imagesrcset') ?? ''));
    }
  }

  const titleOf = (content: string): string =>
    decodeHTML(decode(content.slice(0, MAX_TITLE_BYTES)))
      .replace(/\s+/g, ' ')
      .trim()
      .slice(0, MAX_TITLE_LENGTH)
      .replace(/\p{Cs}$/u, '');

  /** A `srcdoc` has the page's address, but a title, a base and rules for robots of its own. */
  function readHeldFrame(element: StartTag): void {
    const written = depth < DEEPEST_FRAME && element.attribute('srcdoc');
    if (!written) return;
    const markup = Buffer.from(decodeHTMLAttribute(decode(written)));
    scanHtml({ bytes: markup, charset: () => 'utf-8', isXml: false }, options, { ...found }, depth + 1);
  }

  const controlReferences = createControlReader(read);

  function readHtmlElement(element: StartTag, content: string): void {
    switch (element.name) {
      case 'a':
      case 'area': {
        const isMarked = options.nofollow === 'all' && NOFOLLOW_REL.test(element.attribute('rel') ?? '');
        const href = read(element, 'href');
        if (href?.[10] !== ':' || !/^javascript/i.test(href))
          return addReference(found, isMarked ? 'unfollowed' : 'pages', href);
        return handlerReferences(href).forEach((one) => addReference(found, isMarked ? 'unfollowed' : 'pages', one));
      }
      case 'frame':
      case 'iframe':
        readHeldFrame(element);
        return addReference(found, 'pages', read(element, 'src') || undefined);
      case 'link':
        return readLink(element);
      case 'meta':
        return readMeta(element);
      case 'title':
        return void (found.title ??= titleOf(content));
      case 'base':
        found.base ??= read(element, 'href');
    }
  }

  function readScript(element: StartTag, content: string): void {
    const type = element.attribute('type')?.trim().toLowerCase() ?? '';
    addEmbeds(found, manifestsIn(content).map(decode));
    if (type === 'importmap') addEmbeds(found, importMapReferences(decode(content)));
    else if (/^(?:|module|.*script)$/.test(type)) addEmbeds(found, scriptReferences(decode(content)));
  }

  function readSocialPicture(element: StartTag): void {
    const names = [element.attribute('property'), element.attribute('name')];
    if (names.some((name) => SOCIAL_PICTURE.test(name?.trim() ?? '')))
      addReference(found, 'embeds', read(element, 'content'));
  }

  function readEmbeds(element: StartTag, isForeign: boolean, content: string): void {
    const style = element.name === 'style' ? decode(content) : read(element, 'style');
    if (style && /url\(|@import|image-set\(/i.test(style)) addEmbeds(found, cssReferences(style));
    if (isForeign) return addReference(found, 'embeds', SVG_EMBEDS.has(element.name) ? svgHref(element) : undefined);
    if (element.name === 'script') readScript(element, content);
    if (element.name === 'meta') readSocialPicture(element);
    for (const name of element.dataNames())
      addEmbeds(found, lazyReferences(element.name, name, read(element, name) ?? ''));
    const isImageButton = element.name === 'input' && element.attribute('type')?.toLowerCase() === 'image';
    for (const name of isImageButton ? ['src'] : (HTML_EMBEDS.get(element.name) ?? [])) {
      const value = read(element, name);
      if (value) addEmbeds(found, name === 'srcset' ? srcsetReferences(value) : [value]);
    }
  }

  walkElements({ bytes, isXml, unwanted: wantsEmbeds ? undefined : ALL_BUT_LINKS }, (element, isForeign, content) => {
    if (!isForeign) readHtmlElement(element, content);
    else if (element.name === 'a') addReference(found, 'pages', svgHref(element));
    for (const reference of controlReferences(element)) addReference(found, 'pages', reference);
    if (wantsEmbeds) readEmbeds(element, isForeign, content);
    return isFull(found) && found.notes.has('too-many-links');
  });
}
