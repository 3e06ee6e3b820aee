import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { jobSchema } from '../../lib/job/schema.ts';
import { Document } from '../../lib/document/document.ts';
import { createPipeline } from '../../lib/pipeline/index.ts';
import { modulesIn } from '../../lib/pipeline/plugins/modules.ts';

export const URL_OF_PAGE = 'https://shop.example/p/kettle';

export function pageOf(body, { status = 200, type = 'text/html', headers = {}, url = URL_OF_PAGE, at = 1000 } = {}) {
  const head = { status, type, headers: { 'content-type': [`${type}; charset=utf-8`], ...headers } };
  return new Document({ url, head, body: Buffer.from(body), fetchedAt: at, run: 1 });
}

export function modulesOf(files) {
  const folder = mkdtempSync(join(tmpdir(), 'gossamer-modules-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, source] of Object.entries(files)) writeFileSync(join(folder, name), source);
  return modulesIn(folder);
}

export async function pipelineOf(job, files = {}) {
  const pipeline = await createPipeline(jobSchema.parse(job), { modules: modulesOf(files) });
  onTestFinished(() => pipeline.close());
  return pipeline;
}

/** Passes versions of one page in turn, as the engine would in one run after another. */
export async function visits(job, pages, files = {}) {
  const pipeline = await pipelineOf(job, files);
  const all = [];
  let stored;
  for (const [index, given] of pages.entries()) {
    const page = new Document({
      ...(typeof given === 'string' ? pageOf(given) : given).source,
      fetchedAt: (index + 1) * 1000,
    });
    const earlier = stored && !stored.body.equals(page.body) ? stored : undefined;
    all.push(await pipeline.pass(page, all.at(-1)?.pageState, earlier && (async () => earlier)));
    if (page.head.status === 200) stored = page;
  }
  return all;
}

export const jsonLd = (thing) => `<script type="application/ld+json">${JSON.stringify(thing)}</script>`;

export const product = ({ name = 'Kettle', sku = 'K1', price = 20, ...rest } = {}) =>
  `<title>${name}</title><h1>${name}</h1>` +
  jsonLd({ '@type': 'Product', name, sku, ...rest, offers: { '@type': 'Offer', price, priceCurrency: 'EUR' } });
