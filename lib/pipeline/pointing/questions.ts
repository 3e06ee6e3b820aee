/** All that is asked of a page's tree while someone points at it. Each question takes the tree and the page's URL first. */
import type { CheerioAPI } from 'cheerio';
import type { FieldRule } from '../../job/field-schema.ts';
import { parseWebUrl, withoutFragment } from '../../scope/url.ts';
import { selectRecords } from '../extractors/selectors.ts';
import { allElements, textOf } from './elements.ts';
import { select } from './selectors.ts';
import { proposeLists, withList } from './lists.ts';
import type { Column, Picks, Tool } from './picks.ts';
import { type Marks, marksOf, point, type Pointed, type View, widened } from './point.ts';

const UNSHOWN = 'script, noscript, template, iframe, frame, frameset, object, embed, animate, set, source, track';

/** The page as the extractors see it, in which each element has its place in `attribute`. Nothing of it runs. */
export function numbered($: CheerioAPI, _url: string, attribute: string): string {
  for (const [at, element] of allElements($).entries()) {
    element.attribs[attribute] = String(at);
    element.children = element.children.filter(({ nodeType }) => nodeType !== 8);
    // An element's name would hide the document's property of that name from our script.
    if (element.name === 'img' || element.name === 'form') delete element.attribs.name;
  }
  $(UNSHOWN).remove();
  // One size of each picture is enough to fetch.
  $('img[src]:not([src^="data:"]), img[data-src]').removeAttr('srcset data-srcset data-lazy-srcset');
  $('video, audio').removeAttr('src');
  return $.html();
}

export { proposeLists as propose, withList };

export function pointAt($: CheerioAPI, url: string, picks: Picks, tool: Tool, place: number): Pointed {
  const element = allElements($)[place];
  return element ? point($, url, picks, tool, element) : { refusal: 'The page has no such part.' };
}

export const widen = ($: CheerioAPI, _url: string, column: Column, each: string | undefined): FieldRule | undefined =>
  widened($, column, each);

export const itemPages = ($: CheerioAPI, url: string, { each, link }: Picks): string[] =>
  selectRecords($, url, { each, fields: { link: { selector: link, as: 'url' } } })
    .flatMap((row) => parseWebUrl(row.link as string)?.href ?? [])
    .map(withoutFragment);

export const textsOf = ($: CheerioAPI, _url: string, selectors: string[]): string[] =>
  selectors.map((selector) => (selector.startsWith('re:') ? '' : select($, selector).slice(0, 1).map(textOf).join()));

export const marks = ($: CheerioAPI, _url: string, picks: Picks, view: View): Marks => marksOf($, picks, view);
