/** Takes what `changes.ignore` names out of the texts that are compared. What is stored and exported stays whole. */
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

export function compileIgnored(entries: string[]): Ignored {
  const selector = entries.filter((entry) => !entry.startsWith('re:')).join(', ');
  const patterns = entries.filter((entry) => entry.startsWith('re:')).map((entry) => RE2JS.compile(entry.slice(3)));
  const text = (whole: string): string =>
    collapse(patterns.reduce((rest, pattern) => pattern.matcher(rest).replaceAll(' '), collapse(whole)));
  const treeFor = async (page: Document | undefined) =>
    selector && page?.isHtml ? (await import('../../document/tree.ts')).treeOf(page) : undefined;

  /** A record does not say which element a value came from, so the ignored elements' texts are looked for in it. */
  async function maskFor(page: Document | undefined): Promise<(value: Value) => Value> {
    const $ = await treeFor(page);
    const passages = ($?.(selector).toArray() ?? []).slice(0, MOST_PASSAGES).map((node) => collapse($!(node).text()));
    const cut = (rest: string, passage: string): string => (passage ? rest.replace(passage, ' ') : rest);
    const mask = (value: Value): Value => {
      if (Array.isArray(value)) return value.map(mask);
      return typeof value === 'string' ? text(passages.reduce(cut, collapse(value))) : value;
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
