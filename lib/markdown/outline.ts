/** What a page says of itself and of its links, and its HTML without what only a browser needs. */
import type { CheerioAPI } from 'cheerio/slim';
import { parseWebUrl } from '../scope/url.ts';
import type { MarkdownOptions } from './types.ts';

export interface Outline {
  title: string;
  language?: string;
  icon?: string;
  /** By name or property, in lower case. */
  meta: Record<string, string>;
  /** Each address with its text, if that was asked for. */
  links: [url: string, text: string][];
}

const [LONGEST_TEXT, LONGEST_VALUE, MOST_META] = [200, 2000, 200];
const UNSEEN = 'head, title, meta, link, base, script, style, noscript, template';
const SURROUNDINGS = 'nav, aside, [role=navigation], [role=banner], [role=contentinfo], [role=complementary]';
const MAIN = 'main, [role=main]';

const tidy = (text: string, most: number): string => text.replace(/\s+/g, ' ').trim().slice(0, most);
const baseOf = ($: CheerioAPI, url: string): string => parseWebUrl($('base').attr('href') ?? '', url)?.href ?? url;

export function readOutline($: CheerioAPI, url: string, withLinks: boolean): Outline {
  const base = baseOf($, url);
  const absolute = (reference?: string): string | undefined => reference && parseWebUrl(reference, base)?.href;
  const meta = $('meta[content]')
    .toArray()
    .slice(0, MOST_META)
    .map(({ attribs }) => [
      (attribs.property ?? attribs.name ?? '').toLowerCase(),
      tidy(attribs.content!, LONGEST_VALUE),
    ]);
  const links = (withLinks ? $('a[href]').toArray() : []).flatMap((link): Outline['links'] => {
    const target = absolute(link.attribs.href);
    const text = tidy($(link).text(), LONGEST_TEXT) || tidy($(link).find('img').attr('alt') ?? '', LONGEST_TEXT);
    return target && text ? [[target, text]] : [];
  });
  return {
    title: tidy($('title').not('svg title').first().text(), LONGEST_VALUE),
    language: $('html').attr('lang')?.slice(0, LONGEST_TEXT),
    icon: absolute($('link[rel~=icon]').attr('href')),
    // The first of several counts.
    meta: Object.fromEntries(meta.reverse()) as Outline['meta'],
    links: links.reverse(),
  };
}

/** It changes the tree. Without `content`, the page's landmarks say what its main content is. */
export function cleanHtml($: CheerioAPI, url: string, { content, exclude = [] }: MarkdownOptions): string {
  const base = baseOf($, url);
  const named = $.root().find(content ?? MAIN);
  for (const selector of [...exclude, UNSEEN]) $.root().find(selector).remove();
  if (content === undefined) $(SURROUNDINGS).add($('header, footer').not('article *, main *')).remove();
  for (const { attribs } of $.root().find('*').toArray()) {
    for (const name of Object.keys(attribs)) {
      if (name.startsWith('on')) delete attribs[name];
      else if (name === 'href' || name === 'src')
        attribs[name] = URL.parse(attribs[name]!, base)?.href ?? attribs[name]!;
    }
  }
  const chosen = new Set<unknown>(named.toArray());
  const outermost = named.filter((_, element) => {
    const above = $(element).parents().toArray();
    return $.contains($.root()[0]!, element) && !above.some((parent) => chosen.has(parent));
  });
  return $.html(outermost.length > 0 ? outermost : $('body'));
}
