/** Whether the browser added anything to a page that is worth its cost. */
import { renderedDocument } from '../../../document/rendered-document.ts';
import { steady } from '../../../pipeline/changes/sameness.ts';
import type { Document } from '../../../document/document.ts';
import { visibleText } from '../../../document/visible-text.ts';
import { findLinks } from '../../../pipeline/links/index.ts';
import type { Fields } from '../../../pipeline/records.ts';

export interface GainTests {
  /** Whether the crawl would follow a link. */
  isWanted(url: string): boolean;
  /** The fields of each of a page's records. */
  recordsOf(page: Document): Promise<Fields[]>;
  /** What the page's scripts got from its own site. */
  data?: Buffer[];
}

/** Scripts add "Copy" buttons, tables of contents and the current year to pages that are whole without them. */
const FURNITURE = /<(button|select|nav|footer|time)[\s>].*?<\/\1>/gs;
const CLOCK = /\b\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?|\b(?:\d+|an?) \w+ ago\b|(?:©|copyright) ?[\d –-]+/gi;

const wordsOf = (page: Document): string[] => {
  const { title, text } = visibleText(page);
  return (
    `${title} ${text}`
      .replace(CLOCK, ' ')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
};

/** A word is new if the page did not have it. A number is new each time that it comes more often, as a price may. */
function addsText(served: Document, rendered: Document): boolean {
  const had = new Map<string, number>();
  for (const word of wordsOf(served)) had.set(word, (had.get(word) ?? 0) + 1);
  return wordsOf(renderedDocument(served, rendered.text.replace(FURNITURE, ' '))).some((word) => {
    const left = had.get(word) ?? 0;
    if (/^\d+$/.test(word)) had.set(word, left - 1);
    return left <= 0;
  });
}

function addsLinks(served: Document, rendered: Document, isWanted: GainTests['isWanted']): boolean {
  const urlsIn = (page: Document): string[] =>
    findLinks(page, { embeds: false, routes: true }).links.map(({ url }) => url);
  const had = new Set([served.url, ...urlsIn(served)]);
  return urlsIn(rendered).some((url) => !had.has(url) && isWanted(url));
}

/** A script that fetches the price that the page shows may show another on the next page, or tomorrow. */
function fetchesPrice(records: Fields[], data: Buffer[]): boolean {
  const prices = records.flatMap(({ price }) =>
    Number(price) > 0 ? [Number(price), Math.round(Number(price) * 100)] : [],
  );
  const numbersIn = (body: Buffer): string[] => body.toString('latin1').match(/\d+(?:\.\d+)?/g) ?? [];
  return prices.length > 0 && data.some((body) => numbersIn(body).some((number) => prices.includes(Number(number))));
}

export async function hasGained(
  served: Document,
  rendered: Document,
  { isWanted, recordsOf, data = [] }: GainTests,
): Promise<boolean> {
  if (addsLinks(served, rendered, isWanted) || addsText(served, rendered)) return true;
  const [before, after] = [await recordsOf(served), await recordsOf(rendered)];
  const textOf = (records: Fields[]): string => records.map((fields) => steady('', fields)).join();
  return textOf(before) !== textOf(after) || fetchesPrice(after, data);
}
