/** Points a page at the files beside it. */
import { escapeAttribute } from 'entities/escape';
import { Parser } from 'htmlparser2';
import { refreshReference } from '../../pipeline/links/values.ts';
import { actionOf } from '../../scope/actions.ts';
import { lazySourcesOf, rewriteSrcset, rewriteStyle } from '../references.ts';

type Attributes = Record<string, string>;

export interface PageToRewrite {
  url: string;
  /** Gives the address of a reference's file, or its absolute URL if the mirror has none. */
  locate(reference: string, base: string): string;
  /** Its scripts have run, and would undo or repeat their work. */
  isRendered: boolean;
}

const ADDRESSES = ['href', 'xlink:href', 'poster', 'background', 'action', 'formaction', 'data-src', 'data-href'];
const SRCSETS = ['srcset', 'imagesrcset', 'data-srcset'];
/** With these a browser refuses a file from disk, or one that has been rewritten. */
const DROPPED = ['integrity', 'crossorigin'];
const DEEPEST_FRAME = 3;

/** The file is UTF-8 whatever the page was, its references are whole, and a policy for the site would not fit a folder. */
const isLeftOut = (tag: string, attributes: Attributes): boolean =>
  tag === 'base' ||
  (tag === 'meta' &&
    ('charset' in attributes || /^content-(?:type|security-policy)/i.test(attributes['http-equiv'] ?? '')));

/** Opening a page of the mirror must not count a view on the site, or start one of its tasks. */
const withoutActing = (address: string): string =>
  /^https?:/.test(address) && actionOf(address) ? 'about:blank' : address;

function baseOf(html: string, url: string): string {
  let base: string | undefined;
  const onopentag = (tag: string, { href }: Attributes): unknown =>
    tag === 'base' && href && (base ??= URL.parse(href, url)?.href);
  if (/<base\s/i.test(html)) new Parser({ onopentag }).end(html);
  return base ?? url;
}

function rewritten(html: string, page: PageToRewrite, depth: number): string {
  const { isRendered } = page;
  const base = baseOf(html, page.url);
  const locate = (reference: string): string => page.locate(reference, base);
  const pieces: string[] = [];
  let [copied, openedAt, contentAt] = [0, 0, 0];
  let isCode = false;

  function replace(start: number, end: number, text: string): void {
    if (start < copied) return;
    pieces.push(html.slice(copied, start), text);
    copied = end;
  }

  function valueOf(tag: string, name: string, value: string, attributes: Attributes): string {
    if (name === 'src') return withoutActing(locate(value));
    if (ADDRESSES.includes(name) || (tag === 'object' && name === 'data')) return locate(value);
    if (SRCSETS.includes(name)) return rewriteSrcset(value, locate);
    if (name === 'style') return rewriteStyle(value, locate);
    if (name === 'srcdoc' && depth < DEEPEST_FRAME) return rewritten(value, { ...page, url: base }, depth + 1);
    const target = name === 'content' && /^refresh$/i.test(attributes['http-equiv'] ?? '') && refreshReference(value);
    return target ? `${parseInt(value) || 0}; url=${locate(target)}` : value;
  }

  const parser: Parser = new Parser({
    onopentag(tag, written, isImplied) {
      if (isImplied) return;
      [openedAt, contentAt] = [parser.startIndex, parser.endIndex + 1];
      isCode = tag === 'script' && !/json/i.test(written.type ?? '');
      if (isLeftOut(tag, written)) return replace(openedAt, contentAt, '');
      if (isCode && isRendered) return;
      const attributes = Object.entries({ ...written, ...lazySourcesOf(tag, written) })
        .filter(([name]) => !DROPPED.includes(name) && !(isRendered && name.startsWith('on')))
        .map(([name, value]) => [name, valueOf(tag, name, value, written)] as const);
      if (
        attributes.length === Object.keys(written).length &&
        attributes.every(([name, value]) => value === written[name])
      )
        return;
      const text = attributes.map(([name, value]) => ` ${name}="${escapeAttribute(value)}"`).join('');
      replace(openedAt, contentAt, `<${tag}${text}${html[contentAt - 2] === '/' ? '/' : ''}>`);
    },
    onclosetag(tag, isImplied) {
      if (tag === 'script' && isCode && isRendered) replace(openedAt, parser.endIndex + 1, '');
      if (tag === 'style' && !isImplied)
        replace(contentAt, parser.startIndex, rewriteStyle(html.slice(contentAt, parser.startIndex), locate));
    },
  });
  parser.end(html);
  return pieces.join('') + html.slice(copied);
}

/** The byte order mark overrules whatever else might name an encoding. */
export const rewritePage = (html: string, page: PageToRewrite): string => `\ufeff${rewritten(html, page, 0)}`;
