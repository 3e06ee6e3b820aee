/** The elements within a line. */
import type { PhrasingContent } from 'mdast';
import { collapse } from '../../document/visible-text.ts';
import { type Box, closest, findBoxes, holds, isLink, textOf } from '../boxes.ts';
import { isBlock, isHeading } from '../elements.ts';
import { imageSource, resolve } from './addresses.ts';
import { type MarkdownNode, formula, html, marked, text, withoutType, wrapped } from './phrasing.ts';
import { splitAtTex } from './raw-tex.ts';

export interface InlineSettings {
  base: string;
  /** False leaves out the addresses of links and images. */
  links: boolean;
  /** The page is known to have TeX in its text. */
  hasTex: boolean;
  /** What to say of an image in place of its `alt`. */
  captions: Map<Box, string>;
}

const spaced = (value: string): string => value.replace(/[\u00ad\u200b\ufeff]/g, '').replace(/\s{2,}|[^\S ]/g, ' ');

export function writeText(value: string, { hasTex }: InlineSettings): PhrasingContent[] {
  return splitAtTex(value, hasTex)
    .filter(Boolean)
    .map((part) => (typeof part === 'string' ? text(spaced(part)) : formula(part)));
}

export const writeLines = (value: string, settings: InlineSettings): PhrasingContent[] =>
  value
    .split(/\r?\n/)
    .flatMap((line, at) => [...(at > 0 ? [{ type: 'break' as const }] : []), ...writeText(line, settings)]);

function linkTo(box: Box, content: MarkdownNode[], { base, links }: InlineSettings): MarkdownNode[] {
  const { href } = box.element.attribs;
  const isOwnAnchor =
    href?.startsWith('#') && (closest(box, ({ tag }) => isHeading(tag)) ?? holds(box, ({ tag }) => isHeading(tag)));
  const url = links && !isOwnAnchor ? resolve(href, base) : undefined;
  return url ? wrapped(content, (line) => [{ type: 'link', url, children: withoutType('link', line) }]) : content;
}

function writeImage(box: Box, { base, links, captions }: InlineSettings): MarkdownNode[] {
  const alt = captions.get(box) ?? collapse(box.element.attribs.alt ?? '');
  const url = links ? imageSource(box.element, base) : undefined;
  if (url) return [{ type: 'image', url, alt }];
  return alt ? [text(` ${alt} `)] : [];
}

/** Code cannot hold a link, but a link can hold code. */
export function writeInlineCode(box: Box, settings: InlineSettings): MarkdownNode[] {
  const code = wrapped([text(spaced(textOf(box)))], ([line]) => [
    { type: 'inlineCode', value: (line as { value: string }).value },
  ]);
  const link = findBoxes(box, isLink).find(({ letters }) => letters === box.letters);
  return link ? linkTo(link, code, settings) : code;
}

function raisedOrLowered({ tag }: Box, line: PhrasingContent[]): PhrasingContent[] {
  const [only] = line;
  const meansTheSame = line.length === 1 && only?.type === 'text' && /^(?:st|nd|rd|th|[®™©])$/.test(only.value);
  return meansTheSame || line.every(({ type }) => type === 'footnoteReference')
    ? line
    : [html(`<${tag}>`), ...line, html(`</${tag}>`)];
}

export function writeInline(box: Box, inner: () => MarkdownNode[], settings: InlineSettings): MarkdownNode[] {
  switch (box.tag) {
    case 'br':
      return [{ type: 'break' }];
    case 'a':
      return linkTo(box, inner(), settings);
    case 'img':
    case 'amp-img':
      return writeImage(box, settings);
    case 'b':
    case 'strong':
      return marked('strong', inner());
    case 'i':
    case 'em':
    case 'var':
    case 'dfn':
      return marked('emphasis', inner());
    case 's':
    case 'del':
    case 'strike':
      return marked('delete', inner());
    case 'code':
    case 'kbd':
    case 'samp':
    case 'tt':
      return holds(box, ({ tag }) => isBlock(tag) || tag === 'sup' || tag === 'sub')
        ? inner()
        : writeInlineCode(box, settings);
    case 'sup':
    case 'sub':
      return wrapped(inner(), (line) => raisedOrLowered(box, line));
    case 'q':
      return wrapped(inner(), (line) => [text('“'), ...line, text('”')]);
    case 'rt':
      return wrapped(inner(), (line) => [text('('), ...line, text(')')]);
    case 'label':
      return [text(' '), ...inner(), text(' ')];
    default:
      return inner();
  }
}
