/** What of a page is indexed: its title, its records and its passages. */
import { chunksOf } from '../../exports/corpus/chunks.ts';
import type { PageEntry } from '../../exports/corpus/pages.ts';
import { plainLinesOf } from '../../exports/corpus/plain-text.ts';
import type { StoredRecord } from '../../pipeline/records.ts';

export interface Passage {
  headings: string[];
  link: string;
  text: string;
}

export interface PageContent {
  title: string;
  records: string;
  passages: Passage[];
}

const PASSAGE_SIZE = 800;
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

export function recordText(records: StoredRecord[]): string {
  const values = records.flatMap(({ fields }) => valuesOf('', fields));
  return [...new Set(values)].join(' · ').slice(0, LONGEST_RECORDS);
}

/** A passage is a small chunk, as plain text. */
export const passagesOf = ({ page, isPlainText, anchors }: PageEntry): Passage[] =>
  chunksOf(page, { size: PASSAGE_SIZE, isPlainText, anchors, atEachAnchor: true }).map(({ headings, link, text }) => ({
    headings,
    link,
    text: isPlainText ? text : plainLinesOf(text).join('\n'),
  }));
