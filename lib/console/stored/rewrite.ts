/**
 * Points a stored page at its stored parts. The policy that it is served under stops every script and every load from
 * elsewhere, so a reference that is missed here only fails. No policy stops a hint to connect or to look a name up,
 * so tags that could be one reach the browser only as they are written here.
 */
import { randomBytes } from 'node:crypto';
import { Parser } from 'htmlparser2';
import { rewriteSrcset, rewriteStyle } from '../../exports/references.ts';
import { escapeHtml } from '../html/markup.ts';
import { asIfScriptsRan } from './unscripted.ts';

/** Each returns the console's own address for an absolute URL. */
export interface Addresses {
  part(url: string): string;
  frame(url: string): string;
  link(url: string): string;
}

type Attributes = Record<string, string>;

const GUARDED = ['link', 'meta', 'base', 'a', 'area', 'iframe', 'frame', 'object', 'embed', 'form'];
const DROPPED = /^(?:on.*|srcdoc|ping|integrity|crossorigin|action|formaction|target|download|attributionsrc|data)$/;
const SOURCES = ['src', 'poster', 'background', 'href', 'xlink:href'];

function resolved(reference: string, base: string, address: (url: string) => string): string {
  if (/^\s*(?:#|data:)/i.test(reference)) return reference;
  const url = reference.trim() ? URL.parse(reference, base) : null;
  return url && /^https?:$/.test(url.protocol) ? address(url.href) + url.hash : 'about:blank';
}

export const rewriteCss = (css: string, base: string, { part }: Addresses): string =>
  rewriteStyle(css, (reference) => resolved(reference, base, part));

function attributesOf(tag: string, written: Attributes, base: string, addresses: Addresses): Attributes {
  const own = Object.fromEntries(
    Object.entries(written).filter(([name]) => !DROPPED.test(name) && !/["'<]/.test(name)),
  );
  const isLink = tag === 'a' || tag === 'area';
  const address = isLink ? addresses.link : tag.endsWith('frame') ? addresses.frame : addresses.part;
  for (const name of SOURCES) {
    if (own[name] === undefined) continue;
    if (address !== addresses.part && /^\s*data:/i.test(own[name])) delete own[name];
    else own[name] = resolved(own[name], base, address);
  }
  if (own.srcset) own.srcset = rewriteSrcset(own.srcset, (url) => resolved(url, base, address));
  if (own.style) own.style = rewriteCss(own.style, base, addresses);
  if (isLink && own.href?.startsWith('/')) own.target = '_top';
  if (isLink || tag === 'link') own.rel = isLink ? 'noreferrer' : 'stylesheet';
  return own;
}

function isWanted(tag: string, { rel = '', name = '' }: Attributes): boolean {
  if (tag === 'link') return /\bstylesheet\b/i.test(rel) && !/\balternate\b/i.test(rel);
  return tag !== 'base' && (tag !== 'meta' || name === 'viewport');
}

/** `isRendered` says that scripts had run when the page was stored, so what stands in for them is hidden. */
export function rewriteHtml(html: string, url: string, addresses: Addresses, isRendered = false): string {
  const mark = `data-${randomBytes(8).toString('hex')}`;
  const pieces: string[] = [];
  let [copied, styleStart] = [0, 0];
  let base: string | undefined;

  function replace(start: number, end: number, text: string): void {
    if (start < copied) return;
    pieces.push(html.slice(copied, start), text);
    copied = end;
  }

  const parser: Parser = new Parser({
    onopentag(tag, given, isImplied) {
      if (isImplied) return;
      const written = asIfScriptsRan(tag, given);
      const [start, end] = [parser.startIndex, parser.endIndex + 1];
      if (tag === 'base' && written.href) base ??= URL.parse(written.href, url)?.href;
      if (tag === 'style') styleStart = end;
      if (!isWanted(tag, written)) return replace(start, end, '');
      const own =
        tag === 'meta'
          ? { name: 'viewport', content: written.content ?? '' }
          : attributesOf(tag, written, base ?? url, addresses);
      if (tag === 'noscript' && isRendered) Object.assign(own, { style: 'display: none' });
      const attributes = Object.entries(own).map(([name, value]) => ` ${name}="${escapeHtml(value)}"`);
      replace(
        start,
        end,
        `<${tag}${GUARDED.includes(tag) ? ` ${mark}` : ''}${attributes.join('')}${html[end - 2] === '/' ? '/' : ''}>`,
      );
    },
    onclosetag(tag, isImplied) {
      if (tag !== 'style' || isImplied) return;
      replace(
        styleStart,
        parser.startIndex,
        rewriteCss(html.slice(styleStart, parser.startIndex), base ?? url, addresses),
      );
    },
  });
  parser.end(html);
  // A browser may see a tag where this parser saw a comment or raw text.
  const unmarked = new RegExp(`<(?=(?:${GUARDED.join('|')})[\\s/>])(?![a-z]+ ${mark})`, 'gi');
  return (pieces.join('') + html.slice(copied)).replace(unmarked, '&lt;');
}
