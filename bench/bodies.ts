/** Peak memory with large bodies, on both back ends. On the emulated stack the figure is the largest fetcher's. */
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { gzipSync } from 'node:zlib';
import type { WrittenJob } from '../lib/job/schema.ts';
import type { Summary } from '../lib/report/status/summary.ts';
import { startStack } from '../scripts/emulators/index.ts';
import { watchFetchers } from './fetcher-memory.ts';
import { inScratch, measure, type Measurement } from './measure.ts';
import type { Bench } from './trial.ts';
import { addressOf } from './web/index.ts';

type Row = [string, string, number];

const HOSTS = 40;
const BLOCK = randomBytes(1_000_000);
const PACKED = gzipSync(`<title>Large</title><p>${'a'.repeat(19_000_000)}`);
const SLOW_VALVE = 'export default { pass: () => new Promise((resolve) => setTimeout(resolve, 100)) };';

async function onBackend(bench: Bench, kind: string, folder: string, origins: string[], megabytes: number) {
  const common = { contact: 'bench@example.com', politeness: { delay: 0 }, scope: { allowPrivate: true } };
  const jobs: Record<string, WrittenJob> = {
    packed: { ...common, seeds: origins.map((origin) => `${origin}/packed`), valves: { module: 'slow.js' } },
    large: { ...common, seeds: `${origins[0]}/large`, fetch: { maxSize: '1GB', timeout: '10m' } },
  };
  const jobsFolder = join(folder, 'jobs');
  mkdirSync(jobsFolder);
  writeFileSync(join(jobsFolder, 'slow.js'), SLOW_VALVE);
  for (const [name, job] of Object.entries(jobs)) writeFileSync(join(jobsFolder, `${name}.json`), JSON.stringify(job));
  const rows: Row[] = [];

  /** Each job has a stack of its own, so that no fetcher's peak is another job's. */
  async function withJob(name: string, title: string, pages: number, more?: (run: Run) => Promise<void>) {
    const stack = kind === 'aws' ? await startStack({ jobs: jobsFolder, onLog() {} }) : undefined;
    const flags = stack ? ['--stack', stack.stack] : ['--data', join(folder, 'data')];
    const run: Run = (words, before = []) => measure([...before, ...bench.cli, ...words, ...flags], stack?.env);
    try {
      const fetchersPeak = stack && watchFetchers(stack);
      const crawl = await run(['crawl', stack ? name : join(jobsFolder, `${name}.json`), '--json']);
      const { succeeded } = (JSON.parse(crawl.stdout) as Summary).counts;
      if (succeeded !== pages) throw new Error(`${name} stored ${succeeded} of ${pages} pages on ${kind}.`);
      rows.push([title, kind, fetchersPeak?.() ?? crawl.peakMb]);
      await more?.(run);
    } finally {
      await stack?.stop();
    }
  }

  await withJob('packed', `crawl ${HOSTS} × 19 MB, gzipped, behind a valve`, HOSTS);
  await withJob('large', `crawl a file of ${megabytes} MB`, 1, async (run) => {
    const out = join(folder, 'out');
    for (const format of ['warc', 'wacz', 'markdown']) {
      const file = `${out}.${format}`;
      rows.push([`export it as ${format}`, kind, (await run(['export', 'large', '--out', file])).peakMb]);
      if (format !== 'markdown' && statSync(file).size < megabytes * 1e6) throw new Error(`${file} lacks the file.`);
      rmSync(file);
    }
    const toFile = ['sh', '-c', 'exec "$@" > "$0"', out];
    rows.push(['get it', kind, (await run(['get', 'large', `${origins[0]}/large`], toFile)).peakMb]);
    if ((await digestOf(createReadStream(out))) !== (await digestOf(largeFile(megabytes)))) {
      throw new Error('get gave other bytes than were served.');
    }
  });
  return rows;
}

type Run = (words: string[], before?: string[]) => Promise<Measurement>;

const largeFile = (megabytes: number): Readable => Readable.from(Array<Buffer>(megabytes).fill(BLOCK));

async function digestOf(content: Readable): Promise<string> {
  const sha1 = createHash('sha1');
  for await (const chunk of content) sha1.update(chunk as Buffer);
  return sha1.digest('hex');
}

export async function bodies(bench: Bench): Promise<(string | number)[][]> {
  const megabytes = Math.ceil(600 * bench.scale);
  const answer: RequestListener = ({ url }, response) => {
    if (url === '/packed')
      response.writeHead(200, { 'content-type': 'text/html', 'content-encoding': 'gzip' }).end(PACKED);
    else if (url !== '/large') response.writeHead(404).end();
    else pipeline(largeFile(megabytes), response.setHeader('content-type', 'application/octet-stream')).catch(() => {});
  };
  const servers = Array.from({ length: HOSTS }, (_, host) => createServer(answer).listen(0, addressOf(host)));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const origins = servers.map((server, host) => `http://${addressOf(host)}:${(server.address() as AddressInfo).port}`);
  try {
    const rows: Row[] = [];
    for (const kind of ['local', 'aws']) {
      rows.push(...(await inScratch((folder) => onBackend(bench, kind, folder, origins, megabytes))));
    }
    return [['', 'back end', 'peak MB'], ...rows];
  } finally {
    for (const server of servers) server.close().closeAllConnections();
  }
}
