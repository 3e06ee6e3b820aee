/** What the markup of a page tells of whether it is like another. Hashes of these are stored: see docs/formats.md. */
import { hash } from 'node:crypto';
import type { Document } from '../../../document/document.ts';
import { hasScripts, isEmptyShell } from '../../../document/shell.ts';

export interface Traits {
  /** Pages of a kind lie at a like place in the site, and load the same scripts. */
  kind: string;
  /** What may set it apart within its kind: its inline scripts, and the empty elements and spinners that a script might replace. */
  details: string[];
}

const SCANNED_BYTES = 2_000_000;
const MOST_DETAILS = 60;
const SCRIPT = /<script\b([^>]{0,2000})>((?:[^<]|<(?!\/?script)){0,10000})/gi;
const CALL = /\b[a-z_]\w{0,40}(?=\()/gi;
const WAITING =
  /\s(?:class|id|src)=["'][^"'<>]{0,100}(spin|skeleton|loading|loader|shimmer)|\s(aria-busy|ng-cloak|v-cloak)/gi;
const SOURCE = /\ssrc\s*=\s*["']?([^\s"'?#>]+)/i;
const EMPTY_ELEMENT =
  /<(div|span|p|[uod]l|dd|table|tbody|td|section|main|article|strong|b|h\d|[a-z]+-[\w-]+)(\s[^<>]{0,500})?>\s{0,200}(?:(?:loading|please wait)[^<]{0,30}|[.…–—-]{1,3}|&nbsp;)?\s{0,200}<\/\1>/gi;
const CLASS = /\sclass\s*=\s*["']?([^"'>]+)/i;
const ID = /\s(?:id|itemprop)\s*=\s*["']?([^\s"'>]+)/i;

const shortHash = (text: string): string => hash('sha1', text, 'base64url').slice(0, 6);
/** A new release of a site changes the numbers and hashes in its files' names, and little else. */
const withoutNumbers = (text: string): string => text.replace(/[\da-f]{8,}|\d+/gi, '');

/** How a script begins and what it calls, which stay the same when its data does not. */
function outlineOf(code: string): string {
  const bare = code.replace(/"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?/g, '');
  return withoutNumbers([bare.replace(/\s+/g, '').slice(0, 120), ...new Set(bare.match(CALL))].join());
}

/** The first folder and the depth, as `/products/ 2`. */
function placeOf(url: string): string {
  const [, first = '', ...rest] = new URL(url).pathname.replace(/\/$/, '').split('/');
  return rest.length > 0 ? `${withoutNumbers(first)} ${Math.min(rest.length, 2)}` : first && 'top';
}

function placeholderOf(tag: string, attributes = ''): string {
  // Generators of manuals mark each heading with an empty span, under an id of its own.
  const id = ID.exec(attributes)?.[1];
  const isAnchor = tag === 'span' && id !== undefined && !/price|cost|amount|total|stock|avail|count/i.test(id);
  const name = (isAnchor ? undefined : id) ?? CLASS.exec(attributes)?.[1] ?? '';
  return withoutNumbers(`${tag} ${name}`);
}

/** Returns `undefined` for a page without scripts, which a browser cannot add to. */
export function traitsOf(page: Document): Traits | undefined {
  // Tags are ASCII in all but UTF-16, and reading bytes spares the decoding.
  const markup = page.body.subarray(0, 4).includes(0)
    ? page.textUpTo(SCANNED_BYTES)
    : page.body.toString('latin1', 0, SCANNED_BYTES);
  if (page.size <= SCANNED_BYTES && !hasScripts(markup)) return undefined;
  const sources = new Set<string>();
  const details = new Set<string>();
  for (const [, attributes, code] of markup.matchAll(SCRIPT)) {
    const source = SOURCE.exec(attributes!)?.[1];
    if (source) sources.add(withoutNumbers(source.slice(source.lastIndexOf('/') + 1)));
    else if (!/json/i.test(attributes!)) details.add(outlineOf(code!));
  }
  for (const [, word, attribute] of markup.matchAll(WAITING)) details.add((word ?? attribute!).toLowerCase());
  if (!/<a\s/i.test(markup) && isEmptyShell(page)) details.add('empty');
  for (const [, tag, attributes] of markup.matchAll(EMPTY_ELEMENT))
    details.add(placeholderOf(tag!.toLowerCase(), attributes));
  return {
    kind: shortHash([placeOf(page.url), ...[...sources].sort()].join('\n')),
    details: [...details].slice(0, MOST_DETAILS).map(shortHash),
  };
}
