/**
 * `npm run simulate -- recrawl HOSTS PAGES RUNS DELAY` crawls a web of PAGES a host several times. For each run it prints the bill,
 * how far the heap rose, and what it then takes to look one page up.
 */
import { costOf } from '../../lib/backends/prices.ts';
import { findHistory, findPage } from '../../lib/operations/lookup.ts';
import { explainUrl } from '../../lib/report/inspect/why.ts';
import { createFairWorld, urlOf } from './fair.ts';

const HEAP_SAMPLES = 20;
const LOOKUPS = { get: findPage, why: explainUrl, history: findHistory };

const [hosts = 50, pagesEach = 100, runs = 2, delay = 1000] = process.argv.slice(2).map(Number);
const world = createFairWorld({ hosts, pagesEach, branches: 40 });

function liveMegabytes() {
  globalThis.gc();
  return process.memoryUsage().heapUsed / 2 ** 20;
}

/** The rise is that of all processes together. It includes what the table gains, which in a recrawl is little. */
async function crawl() {
  const before = liveMegabytes();
  let [most, samples] = [before, 0];
  await world.start({ politeness: { delay }, limits: { cost: 1000 } });
  await world.time.runUntil(() => {
    if (world.fetchedAt.length < (samples * hosts * pagesEach) / HEAP_SAMPLES) return;
    most = Math.max(most, liveMegabytes());
    samples++;
  });
  return Math.round(most - before);
}

async function lookUp(find) {
  const [began, { readUnits, blobGets }] = [world.time.now(), world.quotas.billed];
  const found = world.cloud.spawn('operator', async (backend) => {
    await find(backend, world.run, urlOf(hosts - 1, pagesEach - 1));
    const { billed } = world.quotas;
    return { ms: world.time.now() - began, readUnits: billed.readUnits - readUnits, files: billed.blobGets - blobGets };
  });
  let isFound = false;
  void found.then(() => (isFound = true));
  await world.time.runUntil(() => isFound);
  return found;
}

const bills = [];
for (let run = 1; run <= runs; run++) {
  const [billed, used] = [{ ...world.quotas.billed }, { ...world.quotas.used }];
  const heapRiseMb = await crawl();
  const pages = world.fetchedAt.splice(0).length;
  const aPage = Object.entries(world.quotas.used).map(([name, units]) => [
    name,
    Number(((units - (used[name] ?? 0)) / pages).toFixed(3)),
  ]);
  const bill = {
    exit: world.run.exit,
    pages,
    dollarsAMillion: Number((((costOf(world.quotas.billed) - costOf(billed)) * 1e6) / pages).toFixed(2)),
    unitsAPage: Object.fromEntries(aPage.filter(([, units]) => units > 0)),
    heapRiseMb,
  };
  for (const [name, find] of Object.entries(LOOKUPS)) bill[name] = await lookUp(find);
  bills.push(bill);
}
console.log(JSON.stringify(bills));
