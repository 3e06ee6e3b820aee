/** Three public sets of labelled pages, each scored by its makers' method. */
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { sniffCharset } from '../../lib/document/charset.ts';
import { collapse } from '../../lib/document/visible-text.ts';
import { siteOf } from '../../lib/scope/url.ts';
import { mean, missing, readerText, runsOf, wordsIn } from './scoring.ts';

export interface LabelledPage {
  id: string;
  url: string;
  /** Such a page is kept out of sight while rules are written, and out of training. */
  isHeldBack: boolean;
  html(): string;
  type?: string;
  /** The whole main text, or else passages that it has and lacks. */
  text?: string;
  with?: string[];
  without?: string[];
}

/** How many of the label's units were found, how many it has, and how many the output has. */
export type Counts = Record<'right' | 'wanted' | 'found', number>;

export interface PageSet {
  read(folder: string): LabelledPage[];
  count(page: LabelledPage, output: { title: string; markdown: string }): Counts;
  total(pages: Counts[]): Record<string, number>;
}

export const f1Of = ({ right, wanted, found }: Counts): number => (wanted + found ? (2 * right) / (wanted + found) : 1);

function overlap(wanted: string[], found: string[]): Counts {
  return { right: wanted.length - missing(wanted, found).length, wanted: wanted.length, found: found.length };
}

const averages = (pages: Counts[]): Record<'precision' | 'recall', number> => ({
  precision: mean(pages.map(({ right, found }) => right / found)),
  recall: mean(pages.map(({ right, wanted }) => right / wanted)),
});

/** The same for all pages of a site, so that a split by it has no site on both sides. */
export const siteNumber = (url: string): number =>
  createHash('sha256')
    .update(siteOf(new URL(url).hostname))
    .digest()
    .readUInt32BE();

type Label = Partial<LabelledPage> & { articleBody?: string };

function readSet(folder: string, labels: string, isHeldBack: (url: string, index: number) => boolean): LabelledPage[] {
  const bytesOf = (name: string): Buffer => {
    const bytes = readFileSync(join(folder, name));
    return name.endsWith('.gz') ? gunzipSync(bytes) : bytes;
  };
  const truth = JSON.parse(bytesOf(labels).toString()) as Record<string, Label>;
  return Object.keys(truth)
    .sort()
    .map((id, index) => {
      const { articleBody, text = articleBody, ...label } = truth[id]!;
      const url = URL.parse(label.url ?? '')?.href ?? `https://page-${index}.example/`;
      function html(): string {
        const bytes = bytesOf(`${id}.html.gz`);
        // Only the set that is labelled by passages keeps its pages in their own encodings.
        return legacyHookDecode(
          bytes,
          sniffCharset(bytes, { type: 'text/html', charset: label.with ? undefined : 'utf-8' }),
        );
      }
      return { ...label, id, url, text, html, isHeldBack: isHeldBack(url, index) };
    });
}

/** By the names of their folders. */
export const PAGE_SETS = {
  wcxb: {
    read: (folder) => readSet(folder, 'ground-truth.json.gz', (url) => siteNumber(url) % 4 === 0),
    count: ({ text }, { markdown }) =>
      overlap(wordsIn((text ?? '').toLowerCase()), wordsIn(readerText(markdown).toLowerCase())),
    total: (pages) => ({
      f1: mean(pages.map(f1Of)),
      ...averages(pages),
      'lose half': pages.filter(({ right, wanted }) => right < wanted / 2).length,
    }),
  },
  trafilatura: {
    read: (folder) => readSet(folder, 'ground-truth.json.gz', (url) => siteNumber(url) % 4 === 0),
    count(page, { title, markdown }) {
      const text = collapse(`${title} ${readerText(markdown)}`);
      const hits = (passages: string[]): number =>
        passages.filter((passage) => text.includes(collapse(passage))).length;
      return { right: hits(page.with!), wanted: page.with!.length, found: hits([...page.with!, ...page.without!]) };
    },
    total(pages) {
      const sum = (name: keyof Counts): number => pages.reduce((all, page) => all + page[name], 0);
      const all = { right: sum('right'), wanted: sum('wanted'), found: sum('found') };
      return { f1: f1Of(all), ...averages([all]) };
    },
  },
  articles: {
    read: (folder) => readSet(folder, 'ground-truth.json', (_, index) => index % 3 === 2),
    count: ({ text }, { markdown }) => overlap(runsOf(wordsIn(text!), 4), runsOf(wordsIn(readerText(markdown)), 4)),
    total(pages) {
      const { precision, recall } = averages(pages);
      return { f1: (2 * precision * recall) / (precision + recall), precision, recall };
    },
  },
} satisfies Record<string, PageSet>;
