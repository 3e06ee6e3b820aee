/** One crawl of a web by one crawler, judged by what the server saw. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { WrittenJob } from '../lib/job/schema.ts';
import { inScratch, measure, type Measurement } from './measure.ts';
import type { Crawler } from './peers/index.ts';
import type { Tally, Web } from './web/index.ts';

export interface Bench {
  /** The words that start the command line. */
  cli: string[];
  /** Installs those that were asked for. */
  peers(): Crawler[];
  wants(peer: string): boolean;
  repeats: number;
  /** Multiplies the number of pages. */
  scale: number;
}

/** Storing, syncing and robots.txt stay on. Only the rest between requests is off, unless `job` says otherwise. */
export const gossamer = ({ cli }: Pick<Bench, 'cli'>, job: WrittenJob = {}): Crawler => ({
  title: 'Gossamer',
  command(_web, folder) {
    const file = join(folder, 'bench.json');
    const usual: WrittenJob = { seeds: ['seeds.txt'], contact: 'bench@example.com', politeness: { delay: 0 } };
    writeFileSync(file, JSON.stringify({ ...usual, ...job }));
    return [...cli, 'crawl', file, '--data', join(folder, 'data')];
  },
});

export const trial = (
  web: Web,
  crawler: Crawler,
  inspect?: (folder: string) => Promise<void>,
): Promise<Measurement & Tally> =>
  inScratch(async (folder) => {
    writeFileSync(join(folder, 'seeds.txt'), web.seeds.join('\n'));
    const measured = await measure(crawler.command(web, folder), { NODE_EXTRA_CA_CERTS: web.shape.tls?.cert });
    const tally = await web.takeTally();
    if (tally.fetched !== web.pages)
      throw new Error(`${crawler.title} fetched ${tally.fetched} of ${web.pages} pages.`);
    const again = tally.repeated ? `, ${tally.repeated} pages fetched again` : '';
    console.error(`  ${crawler.title}: ${measured.seconds.toFixed(1)} s${again}`);
    await inspect?.(folder);
    return { ...measured, ...tally };
  });

export async function repeated<T>(times: number, action: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < times) results.push(await action());
  return results;
}
