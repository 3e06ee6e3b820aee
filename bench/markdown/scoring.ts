/** Compares Markdown with the text that it should hold. docs/markdown.md has the method. */
import { type CheerioAPI, load } from 'cheerio/slim';
import MarkdownIt from 'markdown-it';
import { separatesWords } from '../../lib/document/visible-text.ts';
import { type ChildNode, isElement } from '../../lib/markdown/elements.ts';
import type { Article } from '../../lib/markdown/types.ts';

export type Converter = (html: string, url: string) => Article | Promise<Article>;

const reader = new MarkdownIt({ html: true });

export const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

/** Markdown as a reader sees it, by a parser that has no part in writing it. */
export const rendered = (markdown: string): CheerioAPI =>
  load(reader.render(markdown.replace(/^\[\^(.+?)\]:/gm, '$1 ').replace(/\[\^([\w-]+)\]/g, ' $1 ')));

export function seenText(node: ChildNode): string {
  if (node.nodeType === 3) return node.data;
  const text = 'children' in node ? node.children.map(seenText).join('') : '';
  return isElement(node) && separatesWords(node.name) && !/^(?:tt|var|kbd|samp|cite|dfn|acronym|q)$/.test(node.name)
    ? ` ${text} `
    : text;
}

export const readerText = (markdown: string): string => seenText(rendered(markdown).root()[0]!);

/** Passes over NaN, which stands for a share of nothing. */
export function mean(figures: number[]): number {
  const known = figures.filter((figure) => !Number.isNaN(figure));
  return known.reduce((sum, figure) => sum + figure, 0) / known.length;
}

export function runsOf(words: string[], length: number): string[] {
  const count = words.length === 0 ? 0 : Math.max(1, words.length - length + 1);
  return Array.from({ length: count }, (_, start) => words.slice(start, start + length).join(' '));
}

/** Returns the wanted items that were not found, counting repeats. */
export function missing(wanted: string[], found: string[]): string[] {
  const left = new Map<string, number>();
  for (const item of found) left.set(item, (left.get(item) ?? 0) + 1);
  return wanted.filter((item) => left.set(item, (left.get(item) ?? 0) - 1).get(item)! < 0);
}

/** Returns the work's result, and the milliseconds of CPU that it took. */
export async function timed<T>(work: () => T | Promise<T>): Promise<[T, number]> {
  const before = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(before);
  return [result, (user + system) / 1000];
}
