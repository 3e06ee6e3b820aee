/** Scores the Markdown converter: `npx tsx bench/markdown/main.ts --data DIR`. docs/markdown.md has the method. */
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { Document } from '../../lib/document/document.ts';
import { withTree } from '../../lib/document/tree.ts';
import { readArticle } from '../../lib/markdown/article.ts';
import { toMarkdown } from '../../lib/markdown/index.ts';
import type { Article } from '../../lib/markdown/types.ts';
import { MANUALS, pagesOf, scoreManual } from './manuals.ts';
import { type Counts, type LabelledPage, PAGE_SETS, type PageSet } from './page-sets.ts';
import { type LabelledPdf, readPdfs, scoreTables } from './pdf-tables.ts';
import { type Converter, mean, timed } from './scoring.ts';

type Figures = Record<string, number>;

export function documentOf(body: string | Buffer, url: string, type = 'text/html'): Document {
  const head = { status: 200, type, headers: { 'content-type': [`${type}; charset=utf-8`] } };
  return new Document({ url, head, body: Buffer.from(body), fetchedAt: 0, run: 1 });
}

export const gossamer = (html: string, url: string): Article =>
  withTree(documentOf(html, url), ($) => readArticle($, url));

export async function scorePages(set: PageSet, pages: LabelledPage[], convert: Converter): Promise<Figures> {
  const [counts, times]: [Counts[], number[]] = [[], []];
  for (const page of pages) {
    const html = page.html();
    const [output, ms] = await timed(async () => convert(html, page.url)).catch((error: Error) => {
      console.error(`${page.id} counts as empty: ${error.message}.`);
      return [{ title: '', markdown: '' }, NaN] as const;
    });
    counts.push(set.count(page, output));
    times.push(ms);
  }
  return { pages: pages.length, ...set.total(counts), 'CPU ms': mean(times) };
}

export async function scorePdfs(files: LabelledPdf[]): Promise<Figures> {
  const [scores, times]: [number[], number[]] = [[], []];
  for (const file of files) {
    const page = documentOf(file.bytes, `https://site.example/${file.id}`, 'application/pdf');
    const [{ markdown }, ms] = await timed(() => toMarkdown(page));
    scores.push(scoreTables(file, markdown));
    times.push(ms);
  }
  return { pages: files.length, f1: mean(scores), 'CPU ms': mean(times) };
}

function print(rows: Record<string, Figures>): void {
  const rounded = (figures: Figures): Figures =>
    Object.fromEntries(Object.entries(figures).map(([name, figure]) => [name, Number(figure.toFixed(4))]));
  console.table(Object.fromEntries(Object.entries(rows).map(([name, figures]) => [name, rounded(figures)])));
}

async function report(): Promise<void> {
  const { values } = parseArgs({
    options: {
      data: { type: 'string' },
      share: { type: 'string', default: '/usr/share' },
      pages: { type: 'string', default: 'Infinity' },
      /** A module whose default export is another converter of HTML. */
      peer: { type: 'string' },
    },
  });
  const convert = values.peer
    ? ((await import(pathToFileURL(resolve(values.peer)).href)) as { default: Converter }).default
    : gossamer;
  const manuals: Record<string, Figures> = {};
  for (const [name, manual] of Object.entries(MANUALS)) {
    const folder = join(values.share, manual.folder);
    if (!existsSync(folder)) console.error(`Skipped ${name}: ${folder} is absent.`);
    else manuals[name] = await scoreManual(pagesOf(folder, Number(values.pages)), manual, convert);
  }
  print(manuals);
  if (!values.data) return;
  const sets: Record<string, Figures> = {};
  for (const part of ['tuned on', 'held back']) {
    const isInPart = ({ isHeldBack }: { isHeldBack: boolean }): boolean => isHeldBack === (part === 'held back');
    for (const [name, set] of Object.entries(PAGE_SETS))
      sets[`${name}, ${part}`] = await scorePages(set, set.read(join(values.data, name)).filter(isInPart), convert);
    if (!values.peer)
      sets[`pdf-tables, ${part}`] = await scorePdfs(readPdfs(join(values.data, 'pdf-tables')).filter(isInPart));
  }
  print(sets);
}

if (import.meta.url === pathToFileURL(process.argv[1]!).href) await report();
