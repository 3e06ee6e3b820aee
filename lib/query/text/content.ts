/** What of a page is indexed: its title, its headings, its records and its text. */
import type { Outcome } from '../../archive/outcome.ts';

export interface PageContent {
  title: string;
  headings: string;
  records: string;
  text: string;
}

const LONGEST_RECORDS = 20_000;
/** An article's text is the page's own, and addresses and pictures are not searched for. */
const UNSEARCHED_FIELDS = new Set(['markdown', 'url', 'image', 'images']);

/** A price is stored as 19.9 and typed as 19.90. */
function valuesOf(name: string, value: unknown): string[] {
  if (value === null || value === undefined || UNSEARCHED_FIELDS.has(name)) return [];
  if (typeof value === 'object') return Object.entries(value).flatMap(([inner, entry]) => valuesOf(inner, entry));
  if (typeof value === 'number' && /price/i.test(name)) return [value.toFixed(2)];
  return typeof value === 'boolean' ? [] : [String(value)];
}

export function recordText({ pageState }: Outcome): string {
  const values = (pageState?.records ?? []).flatMap(({ fields }) => valuesOf('', fields));
  return [...new Set(values)].join(' · ').slice(0, LONGEST_RECORDS);
}

const withoutMarkup = (line: string): string =>
  line
    .replace(/^(?:\s*(?:>|[-*+] |#{1,6} ))+|^[\s|:-]+$|!?\[(?=[^\]]*\]\()|\]\([^)\s]*\)|<\/?(?:sup|sub|br)>/g, '')
    .replace(/\\(\p{P}|\p{S})|\*+|`+|~~|(\|)/gu, (_, escaped?: string, bar?: string) => escaped ?? (bar ? ' ' : ''));

/** Code stays as it is, and a `#` in it is no heading. */
export function plainTextOf(markdown: string): Pick<PageContent, 'headings' | 'text'> {
  const [headings, text]: [string[], string[]] = [[], []];
  let fence = '';
  for (const line of markdown.split('\n')) {
    const mark = /^[\s>]*(`{3,}|~{3,})/.exec(line)?.[1];
    if (mark && (!fence || mark.startsWith(fence))) fence = fence ? '' : mark;
    else if (line) text.push(fence ? line : withoutMarkup(line));
    if (!fence && /^#{1,6} /.test(line)) headings.push(text.at(-1)!);
  }
  return { headings: headings.join('\n'), text: text.join('\n') };
}
