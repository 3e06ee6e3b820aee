/** Where links lead and images lie. */
import { type Element, findElement, isElement, parentOf } from '../elements.ts';

const LAZY_SOURCES = ['data-src', 'data-lazy-src', 'data-original', 'data-lazy', 'data-url'];
const LONGEST_URL = 2048;

/** Returns an absolute address, unless it would run a script or embed data. */
export function resolve(reference: string | undefined, base: string): string | undefined {
  const url = reference === undefined ? null : URL.parse(reference, base);
  return url && /^(?:https?|ftp|mailto|tel):$/.test(url.protocol) && url.href.length <= LONGEST_URL
    ? url.href
    : undefined;
}

function largestIn({ attribs }: Element): string | undefined {
  const candidates = (attribs['data-srcset'] ?? attribs.srcset ?? '').trim().split(/,\s+|(?<=\s[\d.]{1,6}[wx]),/);
  const sized = candidates
    .map((candidate) => candidate.split(/\s+/))
    .map(([url, size = '1']) => ({ url, size: parseFloat(size) }));
  return sized.sort((a, b) => b.size - a.size)[0]?.url;
}

/** The picture that a reader ends up seeing, and not the placeholder that a script replaces. */
export function imageSource(image: Element, base: string): string | undefined {
  const { attribs } = image;
  if (/^[01]$/.test(attribs.width ?? '') && /^[01]$/.test(attribs.height ?? '')) return undefined;
  const first = (references: (string | undefined)[]): string | undefined =>
    references.map((reference) => resolve(reference || undefined, base)).find(Boolean);
  const own = first([
    ...LAZY_SOURCES.map((name) => attribs[name]),
    attribs['data-srcset'] && largestIn(image),
    attribs.src,
    largestIn(image),
  ]);
  const parent = parentOf(image);
  if (own || !parent) return own;
  const sources = parent.children.filter(isElement).filter(({ name }) => name === 'source');
  const withoutScripts = findElement(parent, (inner) => inner.name === 'img' && parentOf(inner)?.name === 'noscript');
  return first([...sources.map(largestIn), withoutScripts?.attribs.src]);
}

/** The web addresses that a text spells out, without the punctuation that follows them. */
export const urlsIn = (text: string): string[] =>
  (text.match(/\bhttps?:\/\/(?:[^\s<>"`()[\]。、]|\([^\s()]*\)){1,2048}/gi) ?? []).map((url) =>
    url.replace(/[.,;:!?'*_’”]+$/, ''),
  );
