/** Takes what `changes.ignore` names out of the texts that are compared. What is stored and exported stays whole. */
import type { CheerioAPI } from 'cheerio';
import { RE2JS } from 're2js';
import { Document } from '../../document/document.ts';
import { collapse } from '../../document/visible-text.ts';
import type { Change, Value } from '../records.ts';
import { steady } from './sameness.ts';

export interface Ignored {
  /** The page without its ignored elements. */
  page(page: Document): Promise<Document>;
  text: (text: string) => string;
  /** Leaves out the fields, and then the changes, that differ only in what is ignored. */
  records(changes: Change[], page: Document, earlier: (() => Promise<Document>) | undefined): Promise<Change[]>;
}

const UTF8_HTML = { type: 'text/html', headers: { 'content-type': ['text/html; charset=utf-8'] } };
const MOST_PASSAGES = 200;

/** Noncharacters, which no text has. */
const [OPENS, CLOSES] = ['\ufdd0', '\ufdd1'];

/** Returns a function that blanks the ignored parts of a text, if that stands exactly once in the page. */
async function placedMask($: CheerioAPI, selector: string): Promise<(value: string) => string | undefined> {
  const { textIn } = await import('../extractors/selectors.ts');
  const copy = $.root().clone();
  copy.find(selector).prepend(OPENS).append(CLOSES);
  const marked = collapse(textIn(copy[0]!)).replaceAll(' ', '');
  const whole = marked.replaceAll(OPENS, '').replaceAll(CLOSES, '');
  const isIgnored = new Uint8Array(whole.length);
  for (let [from, to, depth] = [0, 0, 0]; from < marked.length; from++) {
    if (marked[from] === OPENS) depth++;
    else if (marked[from] === CLOSES) depth--;
    else isIgnored[to++] = Number(depth > 0);
  }
  return (value) => {
    const bare = value.replaceAll(' ', '');
    let at = whole.indexOf(bare);
    if (at < 0 || whole.includes(bare, at + 1)) return undefined;
    return value.replace(/[^ ]/g, (character) => (isIgnored[at++] ? ' ' : character));
  };
}

export function compileIgnored(entries: string[]): Ignored {
  const selector = entries.filter((entry) => !entry.startsWith('re:')).join(', ');
  const patterns = entries.filter((entry) => entry.startsWith('re:')).map((entry) => RE2JS.compile(entry.slice(3)));
  const text = (whole: string): string =>
    collapse(patterns.reduce((rest, pattern) => pattern.matcher(rest).replaceAll(' '), collapse(whole)));
  const treeFor = async (page: Document | undefined) =>
    selector && page?.isHtml ? (await import('../../document/tree.ts')).treeOf(page) : undefined;

  /**
   * A record does not say which element a value came from. So the value is looked for in the page's text, and failing
   * that the ignored elements' texts are looked for in the value.
   */
  async function maskFor(page: Document | undefined): Promise<(value: Value) => Value> {
    const $ = await treeFor(page);
    const passages = ($?.(selector).toArray() ?? []).slice(0, MOST_PASSAGES).map((node) => collapse($!(node).text()));
    const cut = (rest: string, passage: string): string => (passage ? rest.replace(passage, ' ') : rest);
    const inPlace = $ && passages.length > 0 ? await placedMask($, selector) : undefined;
    const mask = (value: Value): Value => {
      if (Array.isArray(value)) return value.map(mask);
      if (typeof value !== 'string') return value;
      return text(inPlace?.(collapse(value)) ?? passages.reduce(cut, collapse(value)));
    };
    return mask;
  }

  return {
    text,
    async page(page) {
      const $ = await treeFor(page);
      if (!$) return page;
      const copy = $.root().clone();
      copy.find(selector).replaceWith(' ');
      const { url, head, fetchedAt, run } = page;
      return new Document({ url, fetchedAt, run, head: { ...head, ...UTF8_HTML }, body: Buffer.from($.html(copy)) });
    },
    async records(changes, page, earlier) {
      const [maskNow, maskBefore] = [await maskFor(page), await maskFor(selector ? await earlier?.() : undefined)];
      return changes.flatMap((change) => {
        if (!change.fields) return change;
        const left = Object.entries(change.fields).filter(
          ([name, { from, to }]) => steady(name, maskBefore(from)) !== steady(name, maskNow(to)),
        );
        return left.length > 0 ? { ...change, fields: Object.fromEntries(left) } : [];
      });
    },
  };
}
