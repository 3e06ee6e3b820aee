/** Whether the jobs that the light fetcher is given fit in it. The emulated stack sizes its heap, and kills nothing. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LIGHT_MEMORY } from '../lib/backends/aws/resources.ts';
import type { WrittenJob } from '../lib/job/schema.ts';
import type { Summary } from '../lib/report/status/summary.ts';
import { startStack } from '../scripts/emulators/index.ts';
import { watchFetchers } from './fetcher-memory.ts';
import { inScratch, measure } from './measure.ts';
import type { Bench } from './trial.ts';
import { type WebShape, withWeb } from './web/index.ts';

const SHOP = { hosts: 1, pages: 1000, products: true };

const CASES: [title: string, WebShape, WrittenJob][] = [
  ['pages of 50 KB', SHOP, {}],
  ['products of 50 KB', SHOP, { extract: ['product'] }],
  ['products of 500 KB', { ...SHOP, bytes: 500_000 }, { extract: ['product'] }],
  ['articles of 500 KB', { ...SHOP, bytes: 500_000 }, { extract: ['article'] }],
  ['a sitemap of 50,000 URLs', { hosts: 1, pages: 50_000, sitemap: true }, {}],
];

async function peakOf({ cli }: Bench, file: string, pages: number): Promise<number> {
  const stack = await startStack({ onLog() {} });
  try {
    // A full fetcher takes over where the pages need more CPU.
    const peak = watchFetchers(stack, LIGHT_MEMORY);
    const { stdout } = await measure([...cli, 'crawl', file, '--json', '--stack', stack.stack], stack.env);
    const { succeeded } = (JSON.parse(stdout) as Summary).counts;
    if (succeeded !== pages) throw new Error(`The crawl stored ${succeeded} of ${pages} pages.`);
    return peak();
  } finally {
    await stack.stop();
  }
}

export async function light(bench: Bench): Promise<(string | number)[][]> {
  const pages = Math.ceil(200 * bench.scale);
  const usual = { contact: 'bench@example.com', politeness: { delay: 500 }, scope: { allowPrivate: true } };
  const peaks = CASES.map(([title, shape, job]) =>
    withWeb(shape, ({ seeds }) =>
      inScratch(async (folder) => {
        const file = join(folder, 'bench.json');
        writeFileSync(file, JSON.stringify({ ...usual, ...job, seeds, limits: { pages } }));
        return [title, await peakOf(bench, file, pages)];
      }),
    ),
  );
  return [['', `peak MB, of ${LIGHT_MEMORY}`], ...(await Promise.all(peaks))];
}
