/**
 * Times the console on a large shop: `npm run build && npx tsx bench/console.ts [PAGES] [FOLDER]`. A folder keeps the
 * crawls for the next time. docs/console.md has the method.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inScratch, measure } from './measure.ts';
import { addressOf } from './web/index.ts';
import { seeded, words } from './web/prose.ts';

const [HOSTS, LINKS, PORT] = [20, 30, 18_765];
const WORKING = /still being read|Indexing: |Searching…|Comparing…|being searched/;
const CLI = [process.execPath, 'dist/cli.js'];
const pagesAHost = Math.ceil(Number(process.argv[2] ?? 100_000) / HOSTS);
const originOf = (host: number): string => `http://${addressOf(host)}:${PORT}`;

/** On the second day a third of the prices move, and one page in a hundred is gone. All link to one that never was. */
function pageOf(host: number, page: number, day: number): string | undefined {
  if (!(page < pagesAHost) || (day === 2 && page % 100 === 99)) return undefined;
  const random = seeded(host * pagesAHost + page);
  const name = `${words(random, 3)} ${host}x${page}`;
  const price = 5 + random(500) + Number(day === 2 && page % 3 === 0);
  const offers = { '@type': 'Offer', price, priceCurrency: 'EUR' };
  const product = { '@type': 'Product', name, brand: 'Acme', mpn: `AC-${page}`, offers };
  const targets = [2 * page + 1, 2 * page + 2, ...Array.from({ length: LINKS - 3 }, () => random(pagesAHost))];
  return `<title>${name}</title><script type="application/ld+json">${JSON.stringify(product)}</script>
<nav>${targets.map((to) => `<a href="/${to % pagesAHost || ''}">More</a>`).join('')}<a href="/lost">Help</a></nav>
<main><h1>${name}</h1><p>${words(random, 150)}</p></main>`;
}

async function crawlTwice(folder: string): Promise<void> {
  let day = 1;
  const servers = Array.from({ length: HOSTS }, (_, host) =>
    createServer(({ url }, response) => {
      const html = pageOf(host, Number(url!.slice(1)), day);
      response.writeHead(html ? 200 : 404, { 'content-type': 'text/html' }).end(html);
    }).listen(PORT, addressOf(host)),
  );
  const seeds = servers.map((_, host) => `${originOf(host)}/`);
  const file = join(folder, 'shops.json');
  writeFileSync(file, JSON.stringify({ seeds, politeness: { delay: 0 }, extract: [{ type: 'product' }] }));
  for (; day <= 2; day++) await measure([...CLI, 'crawl', file, '--data', join(folder, 'data')]);
  for (const server of servers) server.close();
}

const TOKEN = 'benchmark';

async function read(url: string): Promise<string> {
  const response = await fetch(url, { headers: { authorization: `Bearer ${TOKEN}` } });
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  return response.text();
}

/** The kernel counts a process's user and system time in hundredths of a second. */
function cpuMsOf(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 15).map(Number);
  return 10 * (user! + system!);
}

async function timeViews(url: string, pid: number): Promise<void> {
  const base = `${url}jobs/shops`;
  /** Asks as an open page does, until the answer no longer says that work is going on. */
  async function cpuMsFor(path: string): Promise<number> {
    const before = cpuMsOf(pid);
    while (WORKING.test(await read(base + path))) await sleep(3000);
    return cpuMsOf(pid) - before;
  }
  console.log(`Reading the run: ${await cpuMsFor('/runs')} ms of CPU`);
  const [record] = /\/record\?[^"]+/.exec(await read(`${base}/changes`))!;
  const about = (path: string): string => `url=${encodeURIComponent(originOf(1) + path)}`;
  const views = {
    overview: '',
    'the last page of URLs': '/pages?pages-page=999999',
    'the last page of records': '/records?records-page=999999',
    'the last page of changes': '/changes?changes-page=999999',
    'the last page of prices': '/prices?prices-page=999999',
    failures: '/failures',
    'a product with its offers': record.replaceAll('&#38;', '&'),
    'a URL that a whole host links to': `/url?${about('/lost')}`,
    'a URL with a difference': `/url?${about('/3')}`,
    'a stored page': `/stored?${about('/3')}`,
    'the first search, which builds the index': '?q=first',
    'a search for one product': '?q=3x300',
    'a search for a word on every page': '?q=the',
  };
  for (const [name, path] of Object.entries(views))
    console.log(`${name}: ${await cpuMsFor(path)} ms of CPU, and ${await cpuMsFor(path)} for each update`);
}

async function main(folder: string): Promise<void> {
  const data = join(folder, 'data');
  if (!existsSync(data)) await crawlTwice(folder);
  rmSync(join(data, 'cache'), { recursive: true, force: true });
  const server = spawn(CLI[0]!, [CLI[1]!, 'serve', data, '--data', data, '--port', '0', '--json'], {
    env: { ...process.env, GOSSAMER_TOKEN: TOKEN },
  });
  try {
    const [line] = (await once(server.stdout, 'data')) as [Buffer];
    await timeViews((JSON.parse(line.toString()) as { url: string }).url, server.pid!);
    console.log('Peak memory:', /VmHWM:\s*(.*)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))![1]);
  } finally {
    server.kill();
  }
  const out = join(folder, 'report.html');
  const { cpuMs } = await measure([...CLI, 'report', 'shops', '--html', '--out', out, '--data', data]);
  console.log(`report --html: ${Math.round(cpuMs)} ms of CPU, ${(statSync(out).size / 1e6).toFixed(1)} MB`);
}

await (process.argv[3] ? main(process.argv[3]) : inScratch(main));
