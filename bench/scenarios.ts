import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Summary } from '../lib/report/status/summary.ts';
import { api } from './api.ts';
import { bodies } from './bodies.ts';
import { importing } from './import.ts';
import { light } from './light.ts';
import { inScratch, measure, type Measurement, medians } from './measure.ts';
import { moves } from './moves.ts';
import { memoryInBrowser, raceInBrowser } from './rendering.ts';
import { type Bench, gossamer, repeated, trial } from './trial.ts';
import { selfSigned, type Web, type WebShape, withWeb } from './web/index.ts';

/** A table, with its heads first. */
type Rows = (string | number)[][];

const CRAWL_HEADS = ['pages', 'pages/s', 'CPU ms a page', 'peak MB'];

function crawlCells({ pages }: Web, runs: Measurement[]): number[] {
  const { seconds, cpuMs, peakMb } = medians(runs);
  return [pages, pages / seconds, cpuMs / pages, peakMb];
}

/** Adds each row's CPU a page and memory as multiples of the first row's. */
function withRatios(rows: [string, number[]][]): Rows {
  const [, , cpu, memory] = rows[0]![1];
  return [
    ['', ...CRAWL_HEADS, 'CPU ×', 'memory ×'],
    ...rows.map(([title, cells]) => [title, ...cells, cells[2]! / cpu!, cells[3]! / memory!]),
  ];
}

const scaled = ({ scale }: Bench, count: number): number => Math.ceil(count * scale);
const mainWeb = (bench: Bench): WebShape => ({ hosts: 50, pages: scaled(bench, 100) });

/** The crawlers take turns, so that a busy spell of the machine falls on them alike. */
const race = (bench: Bench, shape: WebShape): Promise<Rows> =>
  withWeb(shape, async (web) => {
    const entries = [gossamer(bench), ...bench.peers()].map((crawler) => ({ crawler, runs: [] as Measurement[] }));
    await repeated(bench.repeats, async () => {
      for (const { crawler, runs } of entries) runs.push(await trial(web, crawler));
    });
    return withRatios(entries.map(({ crawler, runs }) => [crawler.title, crawlCells(web, runs)]));
  });

function manual(bench: Bench): Promise<Rows> {
  const usual = existsSync('/usr/share/doc')
    ? readdirSync('/usr/share/doc').filter((name) => /^python3/.test(name))
    : [];
  const folders = process.env.BENCH_MANUAL
    ? [process.env.BENCH_MANUAL]
    : usual.map((name) => `/usr/share/doc/${name}/html`);
  const folder = folders.find((path) => existsSync(join(path, 'index.html')));
  if (!folder) throw new Error("Install Debian's python3-doc, or set BENCH_MANUAL to a folder with an index.html.");
  return race(bench, { hosts: 1, pages: 0, folder });
}

const products = (bench: Bench): Promise<Rows> =>
  withWeb({ ...mainWeb(bench), products: true }, async (web) => {
    async function countRecords(folder: string): Promise<void> {
      const out = join(folder, 'records.jsonl');
      await measure([
        ...bench.cli,
        'export',
        'bench',
        '--format',
        'records',
        '--out',
        out,
        '--data',
        join(folder, 'data'),
      ]);
      const records = readFileSync(out, 'utf8').split('\n').length - 1;
      if (records !== web.pages) throw new Error(`${web.pages} pages gave ${records} records.`);
    }
    const extracting = gossamer(bench, { extract: [{ type: 'product' }] });
    return withRatios([
      ['links only', crawlCells(web, await repeated(bench.repeats, () => trial(web, gossamer(bench))))],
      ['products', crawlCells(web, await repeated(bench.repeats, () => trial(web, extracting, countRecords)))],
    ]);
  });

function polite(bench: Bench): Promise<Rows> {
  const [latency, delay, pages] = [100, 1000, scaled(bench, 40)];
  // robots.txt is a request too, and no delay follows the last page.
  const demanded = ((pages + 1) * latency + pages * delay) / 1000;
  return withWeb({ hosts: 200, pages, latency }, async (web) => {
    const runs = await repeated(bench.repeats, () => trial(web, gossamer(bench, { politeness: {} })));
    const { seconds } = medians(runs);
    const shortestDelay = Math.min(...runs.map((run) => run.shortestDelay));
    return [
      [...CRAWL_HEADS, 'seconds', 'demanded', '% over', 'shortest delay ms'],
      [...crawlCells(web, runs), seconds, demanded, (seconds / demanded - 1) * 100, shortestDelay],
    ];
  });
}

async function growth(bench: Bench, sizes: [hosts: number, pages: number][], bytes?: number): Promise<Rows> {
  const rows: [string, number[]][] = [];
  for (const [hosts, pages] of sizes) {
    await withWeb({ hosts, pages, bytes }, async (web) => {
      const runs = await repeated(web.pages > 100_000 ? 1 : bench.repeats, () => trial(web, gossamer(bench)));
      rows.push([`${hosts} hosts`, crawlCells(web, runs)]);
    });
  }
  return withRatios(rows);
}

const hundredHosts = (bench: Bench, pages: number[], bytes?: number): Promise<Rows> =>
  growth(
    bench,
    pages.map((each) => [100, scaled(bench, each)]),
    bytes,
  );

function commandRow(title: string, runs: Measurement[]): Rows[number] {
  const { seconds, cpuMs, peakMb } = medians(runs);
  return [title, seconds * 1000, cpuMs, peakMb];
}

const COMMAND_HEADS = ['', 'ms', 'CPU ms', 'peak MB'];

/** A limit of one page ends the run with all its other seeds waiting. */
const waiting = (bench: Bench): Promise<Rows> =>
  withWeb({ hosts: 1000, pages: 1 }, (web) =>
    inScratch(async (folder) => {
      const count = scaled(bench, 1_000_000);
      const seeds = Array.from(
        { length: count },
        (_, index) => `${web.seeds[index % 1000]}${index < 1000 ? '' : `item/${index}`}`,
      );
      writeFileSync(join(folder, 'seeds.txt'), seeds.join('\n'));
      const file = join(folder, 'checkpoint');
      const on = (data: string, ...words: string[]) => measure([...bench.cli, ...words, '--data', join(folder, data)]);
      async function status(data: string): Promise<Measurement> {
        const measured = await on(data, 'status', 'bench', '--json');
        const { queued } = (JSON.parse(measured.stdout) as Summary).counts;
        if (queued !== count - 1) throw new Error(`${queued} URLs are waiting, not ${count - 1}.`);
        return measured;
      }
      const rows = [
        COMMAND_HEADS,
        commandRow(`load ${count} seeds`, [
          await measure(gossamer(bench, { limits: { pages: 1 } }).command(web, folder)),
        ]),
        commandRow('status', await repeated(bench.repeats, () => status('data'))),
        commandRow('checkpoint', [await on('data', 'checkpoint', 'bench', '--out', file)]),
        commandRow(`restore ${(statSync(file).size / 1e6).toFixed(0)} MB`, [await on('restored', 'restore', file)]),
      ];
      await status('restored');
      return rows;
    }),
  );

const startup = async ({ cli }: Bench): Promise<Rows> => [
  COMMAND_HEADS,
  commandRow('gossamer --help', await repeated(21, () => measure([...cli, '--help']))),
  commandRow('node alone', await repeated(21, () => measure([process.execPath, '-e', '']))),
];

export const SCENARIOS: Record<string, { about: string; run(bench: Bench): Promise<Rows> }> = {
  web: { about: '50 hosts × 100 pages of 50 KB with 80 links', run: (bench) => race(bench, mainWeb(bench)) },
  gzip: { about: 'the same web, sent compressed', run: (bench) => race(bench, { ...mainWeb(bench), gzip: true }) },
  tls: {
    about: 'the same web over TLS',
    run: (bench) => inScratch((folder) => race(bench, { ...mainWeb(bench), tls: selfSigned(folder, 50) })),
  },
  manual: { about: 'real pages: the Python manual, or the folder in BENCH_MANUAL', run: manual },
  products: { about: 'the same web with a product on every page, and extraction on', run: products },
  polite: { about: '200 hosts × 40 pages, 100 ms of latency, default politeness', run: polite },
  growth: { about: '10,000 and 100,000 pages', run: (bench) => hundredHosts(bench, [100, 1000]) },
  million: {
    about: '10,000 and 1,000,000 pages of 12 KB with 80 links (needs 7 GB of disk)',
    run: (bench) => hundredHosts(bench, [100, 10_000], 12_000),
  },
  hosts: { about: '10,000 hosts × 10 pages', run: (bench) => growth(bench, [[scaled(bench, 10_000), 10]]) },
  app: {
    about: '10 hosts × 50 pages of an app with a 200 KB bundle and a JSON call a page, all rendered',
    run: (bench) => raceInBrowser(bench, { hosts: 10, pages: scaled(bench, 50), app: true }, 'always'),
  },
  auto: {
    about: '4 hosts × 250 pages that have scripts and need no browser, with render: auto',
    run: (bench) => raceInBrowser(bench, { hosts: 4, pages: scaled(bench, 250) }, 'auto'),
  },
  'app-memory': {
    about: 'the memory of the crawler and its browser over 2,000 pages of the app',
    run: (bench) => memoryInBrowser(bench, { hosts: 10, pages: scaled(bench, 200), app: true }),
  },
  waiting: { about: 'status, checkpoint and restore with a million URLs waiting', run: waiting },
  bodies: { about: 'memory with large bodies, on both back ends (needs 2 GB of disk and 4 GB of memory)', run: bodies },
  moves: { about: 'a million records, of which a tenth move to another page', run: moves },
  import: { about: 'importing a WARC file of 2 GB (needs 5 GB of disk)', run: importing },
  light: { about: "the light fetcher's memory on the emulated stack, with one polite host", run: light },
  api: { about: 'scrapes of 50 KB pages through the HTTP API: one caller, then 50 on 50 hosts for a minute', run: api },
  startup: { about: 'the time that --help takes', run: startup },
};
