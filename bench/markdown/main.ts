/** Scores the Markdown converter: `npx tsx bench/markdown/main.ts --articles DIR`. docs/markdown.md has the method. */
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { Document } from '../../lib/document/document.ts';
import { treeOf } from '../../lib/document/tree.ts';
import { readArticle } from '../../lib/markdown/article.ts';
import { averaged, readArticles, scoreArticles } from './articles.ts';
import { MANUALS, pagesOf, scoreManual } from './manuals.ts';
import type { Converter } from './scoring.ts';

export const gossamer: Converter = (html, url) => {
  const head = { status: 200, type: 'text/html', headers: { 'content-type': ['text/html; charset=utf-8'] } };
  return readArticle(treeOf(new Document({ url, head, body: Buffer.from(html), fetchedAt: 0, run: 1 })), url).markdown;
};

const rounded = (figures: Record<string, number>) =>
  Object.fromEntries(Object.entries(figures).map(([name, figure]) => [name, Number(figure.toFixed(4))]));

async function report(): Promise<void> {
  const { values } = parseArgs({
    options: {
      articles: { type: 'string' },
      share: { type: 'string', default: '/usr/share' },
      pages: { type: 'string', default: 'Infinity' },
      /** A module whose default export is another converter. */
      peer: { type: 'string' },
    },
  });
  const convert = values.peer
    ? ((await import(pathToFileURL(resolve(values.peer)).href)) as { default: Converter }).default
    : gossamer;
  const manuals: Record<string, object> = {};
  for (const [name, manual] of Object.entries(MANUALS)) {
    const folder = join(values.share, manual.folder);
    if (!existsSync(folder)) console.error(`Skipped ${name}: ${folder} is absent.`);
    else manuals[name] = rounded(await scoreManual(pagesOf(folder, Number(values.pages)), manual, convert));
  }
  console.table(manuals);
  if (!values.articles) return;
  const all = await scoreArticles(readArticles(values.articles), convert);
  const score = (scores: typeof all) => rounded(averaged(scores));
  console.table({
    'tuned on': score(all.filter(({ isHeldBack }) => !isHeldBack)),
    'held back': score(all.filter(({ isHeldBack }) => isHeldBack)),
    all: score(all),
  });
}

if (import.meta.url === pathToFileURL(process.argv[1]!).href) await report();
