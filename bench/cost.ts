/** Dollars a million pages on the emulated stack, at the default pace and politeness: meter, emulators and estimate. */
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { openStack } from '../lib/backends/aws/index.ts';
import type { Usage } from '../lib/backends/ports.ts';
import { costOf, PRICES } from '../lib/backends/prices.ts';
import { table } from '../lib/cli/output.ts';
import { runJob } from '../lib/operations/crawl.ts';
import { activeTime, readRun } from '../lib/run/run.ts';
import { parseJob } from '../lib/job/file.ts';
import { estimate } from '../lib/report/cost/estimate.ts';
import { startStack } from '../scripts/emulators/index.ts';
import { type Web, withWeb } from './web/index.ts';

const SHAPES = {
  broad: { hosts: 50, pages: 100, runs: 2 },
  polite: { hosts: 1, pages: 600, runs: 1 },
  app: { hosts: 30, pages: 50, runs: 1 },
  'polite-app': { hosts: 1, pages: 120, runs: 1 },
};

const text = { type: 'string' } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    held: { type: 'boolean' },
    memory: text,
    hosts: text,
    pages: text,
    'page-size': text,
    delay: text,
    extract: text,
  },
});
const names = (positionals.length > 0 ? positionals : Object.keys(SHAPES)) as (keyof typeof SHAPES)[];
if (names.some((name) => !(name in SHAPES))) {
  console.error(
    'Usage: npm run bench:cost -- [broad] [polite] [app] [polite-app] [--held] [--memory MB]\n' +
      '  [--hosts N] [--pages PAGES_A_HOST] [--page-size KB] [--delay MS] [--extract EXTRACTOR]',
  );
  process.exit(2);
}

const numberOf = (value: string | undefined): number | undefined => (value === undefined ? value : Number(value));
const kilobytes = numberOf(values['page-size']) ?? 50;
const isApp = (name: string): boolean => name.endsWith('app');

const stack = await startStack({
  context: { memory: values.memory, browser: String(names.some(isApp)) },
  isHeld: values.held,
  onLog: () => undefined,
});
Object.assign(process.env, stack.env);
const backend = await openStack(stack.stack);

function breakdown(pages: number, meter: Usage, seen: Usage, estimated: Usage): string {
  const aMillion = (dollars: number): number => Number(((dollars * 1e6) / pages).toFixed(2));
  const units = Object.entries(PRICES.dollars) as [keyof Usage, number][];
  const columns = [meter, seen, estimated];
  return table([
    ['', 'meter', 'emulators', 'estimate', '$ a million'],
    ...units.map(([unit, price]) => [
      unit,
      ...columns.map((usage) => Math.round(usage[unit])),
      aMillion(meter[unit] * price),
    ]),
    ['$ a million', ...[...columns, meter].map((usage) => aMillion(costOf(usage)))],
  ]);
}

async function measure(name: string, web: Web, isRecrawl: boolean): Promise<void> {
  const input = {
    seeds: web.seeds,
    contact: 'bench@example.com',
    scope: { mode: 'any', allowPrivate: true },
    politeness: { delay: numberOf(values.delay) },
    extract: values.extract,
    ...(isApp(name) && { render: 'always' }),
  };
  const definition = parseJob(input, { name, folder: '.' });
  // A scheduled run finds no function warm.
  if (values.held) [stack.killFetchers, stack.killControllers].forEach((kill) => kill());
  stack.takeBill();
  const finished = await runJob(backend, definition);
  while (!stack.isIdle() || stack.executions.some(({ status }) => status === 'RUNNING')) await sleep(100);
  const run = await readRun(backend, finished);
  const { fetched, repeated } = await web.takeTally();
  if (fetched !== web.pages) throw new Error(`The server saw ${fetched} of ${web.pages} pages.`);

  const memory = isApp(name) ? undefined : numberOf(values.memory);
  const estimated = estimate(definition.job, {
    pages: web.pages,
    hosts: web.shape.hosts,
    fetchMs: 10,
    kilobytes,
    isRecrawl,
    memory,
  });
  console.log(
    `\n${name}, ${isRecrawl ? 'recrawl' : 'first crawl'}: ${fetched} pages (${repeated} repeated) ` +
      `in ${Math.round(activeTime(run, Date.now()) / 1000)} s, estimated ${Math.round(estimated.seconds)} s`,
  );
  console.log(breakdown(fetched, run.totals.usage, stack.takeBill(), estimated.usage));
}

try {
  for (const name of names) {
    const { hosts, pages, runs } = SHAPES[name];
    const size = {
      hosts: numberOf(values.hosts) ?? hosts,
      pages: numberOf(values.pages) ?? pages,
      bytes: 1000 * kilobytes,
    };
    await withWeb({ ...size, products: values.extract === 'product', app: isApp(name) }, async (web) => {
      for (let run = 1; run <= runs; run++) await measure(name, web, run > 1);
    });
  }
} finally {
  await backend.close();
  await stack.stop();
}
