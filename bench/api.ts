/** The HTTP API of `gossamer serve`: the time of a warm scrape, and many callers at once. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { inScratch } from './measure.ts';
import { cpuMsOf, readProcess } from './process-tree.ts';
import type { Bench } from './trial.ts';
import { type Web, withWeb } from './web/index.ts';
import { generatedSite } from './web/generated.ts';

interface Server {
  pid: string;
  /** Returns how long it took, in milliseconds. It throws unless it got the page's Markdown. */
  scrape(host: number, page: number): Promise<number>;
}

const [HOSTS, PAGES, WARM_UP, TIMED, SPANS] = [50, 1000, 100, 500, 6];

function withServer<T>(
  { cli }: Bench,
  { seeds }: Web,
  flags: string[],
  use: (server: Server) => Promise<T>,
): Promise<T> {
  const { pathOf } = generatedSite([], PAGES);
  return inScratch(async (folder) => {
    const args = [
      ...cli.slice(1),
      'serve',
      folder,
      '--data',
      folder,
      '--port',
      '0',
      '--json',
      '--allow-private',
      ...flags,
    ];
    const child = spawn(cli[0]!, args, { env: { ...process.env, GOSSAMER_TOKEN: 'benchmark' } });
    const [line] = (await once(child.stdout, 'data')) as [Buffer];
    const { url } = JSON.parse(line.toString()) as { url: string };
    async function scrape(host: number, page: number): Promise<number> {
      const body = JSON.stringify({ url: new URL(pathOf(page % PAGES), seeds[host]).href });
      const began = performance.now();
      const response = await fetch(`${url}v2/scrape`, {
        method: 'POST',
        headers: { authorization: 'Bearer benchmark' },
        body,
      });
      const { data, error } = (await response.json()) as { data?: { markdown: string }; error?: string };
      if (!data?.markdown.includes(` ${host}-${page % PAGES}`))
        throw new Error(error ?? 'It is not the page that was asked for.');
      return performance.now() - began;
    }
    return use({ pid: String(child.pid), scrape }).finally(() => child.kill() && once(child, 'exit'));
  });
}

const quantile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))]!;

/** With no delay, all of a request's time is ours, but for what the site and the caller take. */
async function warm({ pid, scrape }: Server): Promise<[string, number][]> {
  for (let page = 0; page < WARM_UP; page++) await scrape(page % HOSTS, page);
  const [before, times] = [cpuMsOf(pid), [] as number[]];
  for (let page = WARM_UP; page < WARM_UP + TIMED; page++) times.push(await scrape(page % HOSTS, page));
  return [
    ['one caller: median ms', quantile(times, 0.5)],
    ['one caller: ms at the 95th percentile', quantile(times, 0.95)],
    ['one caller: CPU ms a scrape', (cpuMsOf(pid) - before) / TIMED],
  ];
}

async function crowd({ pid, scrape }: Server, seconds: number): Promise<[string, number][]> {
  const until = performance.now() + seconds * 1000;
  let [scrapes, errors] = [0, 0];
  const callers = Array.from({ length: HOSTS }, async (_, host) => {
    for (let page = 0; performance.now() < until; page++)
      await scrape(host, page).then(
        () => scrapes++,
        () => errors++,
      );
  });
  const memory: [string, number][] = [];
  for (let span = 1; span <= SPANS; span++) {
    await sleep((seconds * 1000) / SPANS);
    const kilobytes = Number(/^VmRSS:\s+(\d+)/m.exec(readProcess(pid, 'status'))![1]);
    memory.push([`50 callers: MB after ${(span * seconds) / SPANS} s`, kilobytes / 1024]);
  }
  await Promise.all(callers);
  return [['50 callers: scrapes', scrapes], ['50 callers: errors', errors], ...memory];
}

export const api = (bench: Bench): Promise<(string | number)[][]> =>
  withWeb({ hosts: HOSTS, pages: PAGES }, async (web) => [
    ['', ''],
    ...(await withServer(bench, web, ['--delay', '0'], warm)),
    ...(await withServer(bench, web, [], (server) => crowd(server, 60 * bench.scale))),
  ]);
