/** Time and peak memory of a recrawl in which a tenth of a million records have moved to the next page. */
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { WrittenJob } from '../lib/job/schema.ts';
import { inScratch, measure } from './measure.ts';
import type { Bench } from './trial.ts';

const [RECORDS, RECORDS_A_PAGE, NEW_RECORDS] = [1_000_000, 500, 50];

export async function moves({ cli, scale }: Bench): Promise<(string | number)[][]> {
  let first = 0;
  const server = createServer(({ url = '' }, response) => {
    const from = first + Number(/page=(\d+)/.exec(url)?.[1]) * RECORDS_A_PAGE;
    const length = Math.max(0, Math.min(RECORDS_A_PAGE, RECORDS * scale - from)) || 0;
    const items = Array.from({ length }, (_, at) => ({ sku: `S${from + at}`, name: `Item ${from + at}`, price: 9.5 }));
    response
      .writeHead(url.includes('page=') ? 200 : 404, { 'content-type': 'application/json' })
      .end(JSON.stringify(items));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const job: WrittenJob = {
    seeds: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?page=0`,
    contact: 'bench@example.com',
    politeness: { delay: 0 },
    paginate: { count: 'page' },
    extract: { type: 'json', each: '$[*]', key: 'sku' },
  };
  return inScratch(async (folder) => {
    writeFileSync(join(folder, 'list.json'), JSON.stringify(job));
    const run = (...words: string[]) => measure([...cli, ...words, '--data', join(folder, 'data')]);
    const crawl = await run('crawl', join(folder, 'list.json'));
    first = -NEW_RECORDS;
    const recrawl = await run('crawl', join(folder, 'list.json'));
    const changes = (await run('export', 'list', '--format', 'changes')).stdout.trim().split('\n').length;
    if (changes !== NEW_RECORDS) throw new Error(`The recrawl has ${changes} changes, not ${NEW_RECORDS}.`);
    const rows = Object.entries({ crawl, recrawl }).map(([title, { cpuMs, peakMb }]) => [title, cpuMs / 1000, peakMb]);
    return [['', 'CPU s', 'peak MB'], ...rows];
  }).finally(() => server.close());
}
