import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { bodyFrom } from '../../lib/fetch/body/body.ts';
import { createWorld, PAGES } from './one-host.ts';
import { responseOf } from './web.ts';

it('queues each URL of a long sitemap once, though a fetcher dies between its commits', async () => {
  const urls = Array.from({ length: 13_000 }, (_, number) => `http://shop.example/listed/${number}`);
  const { site, cloud, crawl } = createWorld({ politeness: { delay: 20, pagesPerHost: 2 * PAGES } });
  // It comes compressed, so no thread does that in real time while the virtual clock runs on.
  const sitemap = { ...responseOf(200, urls.join('\n')), payload: bodyFrom(gzipSync(urls.join('\n'))) };
  site.fault = (path) => (path === '/sitemap.xml' ? sitemap : undefined);
  const { write } = cloud.table;
  let claims = 0;
  cloud.table.write = (item) => {
    if (item.partition.includes('/urls/') && ++claims === 5000)
      for (const process of cloud.processes) if (process.role === 'fetcher') process.kill();
    return write(item);
  };
  expect(await crawl()).toMatchObject({ discovered: PAGES + urls.length, succeeded: 2 * PAGES, failed: 0 });
  expect(site.requests.filter(({ path }) => path === '/sitemap.xml')).toHaveLength(2);
});
