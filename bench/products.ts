/** Scores product extraction on Zyte's benchmark: `npx tsx bench/products.ts DIR`. docs/products.md has the method. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { load } from 'cheerio/slim';
import { extractProducts, type Product } from '../lib/products/index.ts';

type Field = 'price' | 'sku' | 'availability';
type Labels = { url: string } & Partial<Record<Field, string[]>>;

interface Page {
  labels: Labels;
  html: string;
}

interface Answer {
  labels: Labels;
  record: Pick<Product, Field> | undefined;
}

export function readPages(folder: string): Page[] {
  const truth = JSON.parse(readFileSync(join(folder, 'ground-truth.json'), 'utf8')) as Record<string, Labels>;
  return Object.entries(truth).map(([id, labels]) => ({
    labels,
    html: gunzipSync(readFileSync(join(folder, `${id}.html.gz`))).toString(),
  }));
}

/** F1 for each field. A wrong value is both a false positive and a false negative. */
export function score(answers: Answer[]): Record<Field, number> {
  const f1 = (field: Field) => {
    let right = 0;
    let errors = 0;
    for (const { labels, record } of answers) {
      const [value, accepted = []] = [record?.[field], labels[field]];
      if (accepted.some((label) => (field === 'price' ? Number(label) : label) === value)) right++;
      else errors += Number(value !== undefined) + Number(accepted.length > 0);
    }
    return (2 * right) / (2 * right + errors);
  };
  return { price: f1('price'), sku: f1('sku'), availability: f1('availability') };
}

function measure(pages: Page[], urlOf: (labels: Labels) => string | undefined) {
  const spent = { parse: 0, extract: 0 };
  const timed = <T>(step: keyof typeof spent, work: () => T): T => {
    const before = process.cpuUsage();
    const result = work();
    const { user, system } = process.cpuUsage(before);
    spent[step] += (user + system) / 1000 / pages.length;
    return result;
  };
  const answers = pages.map(({ labels, html }) => {
    const $ = timed('parse', () => load(html));
    return { labels, record: timed('extract', () => extractProducts($, urlOf(labels)))[0] };
  });
  return rounded({ ...score(answers), 'parse CPU ms': spent.parse, 'extract CPU ms': spent.extract });
}

function rounded(figures: Record<string, number>) {
  return Object.fromEntries(Object.entries(figures).map(([name, figure]) => [name, Number(figure.toFixed(3))]));
}

function withoutMarkup({ labels, html }: Page): Page {
  return { labels, html: html.replace(/ld\+json|item(?:scope|type|prop)|(?:og|product):(?:price|avail|type)/g, 'x') };
}

function report(pages: Page[]): void {
  measure(pages, () => undefined); // Warms the compiler up.
  console.table({
    'with the URL': measure(pages, ({ url }) => url),
    'without the URL': measure(pages, () => undefined),
    'markup disabled': measure(pages.map(withoutMarkup), ({ url }) => url),
    'always InStock': rounded(score(pages.map(({ labels }) => ({ labels, record: { availability: 'InStock' } })))),
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const folder = process.argv[2];
  if (folder) report(readPages(folder));
  else {
    console.error('Name the folder that holds ground-truth.json and the ID.html.gz pages.');
    process.exitCode = 2;
  }
}
