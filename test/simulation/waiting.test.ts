/** What one polite host pays for beside its pages. */
import { expect, it } from 'vitest';
import { createWorld, MINUTE, PAGES, SECOND } from './one-host.ts';

it('needs no tick between the first and the last while its one fetcher is alive', async () => {
  const { cloud, crawl } = createWorld({ politeness: { delay: 5 * SECOND } });
  const result = await crawl();
  expect(result.succeeded).toBe(PAGES);
  expect(result.ms).toBeGreaterThan(5 * MINUTE);
  expect(cloud.ticks).toBe(2);
});

it('replaces that fetcher within two leases of its death', async () => {
  const { site, cloud, crawl } = createWorld({ politeness: { delay: 5 * SECOND } });
  site.fault = () => {
    if (site.requests.length === 40) for (const process of cloud.processes) process.kill();
  };
  expect(await crawl()).toMatchObject({ succeeded: PAGES, failed: 0 });
  expect(site.requests[41].at - site.requests[40].at).toSatisfy((ms) => ms > 20 * SECOND && ms < 90 * SECOND);
});

it.for([
  [100, [true]],
  [400, [true, undefined]],
])('leaves the light fetcher only if a page takes more CPU than that has: %i ms', async ([ms, fetchers]) => {
  const { site, cloud, crawl } = createWorld({});
  const [{ post }, light] = [cloud, []];
  cloud.post = (ticket) => (light.push(ticket.light), post(ticket));
  // Warming up counts for nothing.
  cloud.lightCpuMs = () => ms * site.requests.length + (site.requests.length > 1 ? 5000 : 0);
  expect(await crawl()).toMatchObject({ succeeded: PAGES });
  expect(light).toEqual(fetchers);
  expect(site.requests.filter(({ path }) => /^\/\d*$/.test(path))).toHaveLength(PAGES);
});

it("reads a recrawl's URLs by the page of a query, and not one by one", async () => {
  const { cloud, crawl } = createWorld({ politeness: { delay: 20 } }, 400);
  await crawl();
  const { get } = cloud.table;
  let reads = 0;
  cloud.table.get = (key) => ((reads += key.partition.includes('/urls/')), get(key));
  expect(await crawl()).toMatchObject({ discovered: 400, succeeded: 400 });
  expect(reads).toBeLessThan(20);
});
