/** `npm run simulate -- recrawl HOSTS PAGES RUNS DELAY` crawls a web of PAGES a host several times, and prints each run's bill. */
import { costOf } from '../../lib/backends/prices.ts';
import { createFairWorld } from './fair.ts';

const [hosts = 50, pagesEach = 100, runs = 2, delay = 1000] = process.argv.slice(2).map(Number);
const world = createFairWorld({ hosts, pagesEach, branches: 40 });
const bills = [];
for (let run = 1; run <= runs; run++) {
  const [billed, used] = [{ ...world.quotas.billed }, { ...world.quotas.used }];
  await world.start({ politeness: { delay }, limits: { cost: 1000 } });
  await world.time.runUntil(() => false);
  const pages = world.fetchedAt.splice(0).length;
  const aPage = Object.entries(world.quotas.used).map(([name, units]) => [
    name,
    Number(((units - (used[name] ?? 0)) / pages).toFixed(3)),
  ]);
  bills.push({
    exit: world.run.exit,
    pages,
    dollarsAMillion: Number((((costOf(world.quotas.billed) - costOf(billed)) * 1e6) / pages).toFixed(2)),
    unitsAPage: Object.fromEntries(aPage.filter(([, units]) => units > 0)),
  });
}
console.log(JSON.stringify(bills));
