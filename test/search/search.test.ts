import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { jobCache } from '../../lib/backends/layout.ts';
import { jobNamed } from '../../lib/controller/jobs/jobs.ts';
import { jsonLd } from '../pipeline/pages.ts';
import { KINDS } from '../support/backends.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, startSite, text } from '../support/sites.ts';

const page = (title, words) =>
  `<title>${title}</title><nav>Menu of zebras</nav><main><h1 id="top">${title}</h1><p>${words}</p></main>`;

describe.each(KINDS)('search on %s', (kind) => {
  const cli = useCli(kind);

  it('follows the runs: changes, removals, outages and a run that ends early', async () => {
    const mug = { '@type': 'Product', name: 'Mug', sku: 'MG-771', offers: { price: '19.90', priceCurrency: 'EUR' } };
    const site = await startSite({
      '/': links('/changes', '/goes', '/fails', '/notes.txt', '/mug'),
      '/changes': page('Otters', 'They swim in rivers.'),
      '/goes': page('Herons', 'They stand in rivers, and watch otters.'),
      '/fails': page('Voles', 'They dig beside rivers.'),
      '/notes.txt': text('Rivers flood in spring.'),
      '/mug': page('Mug', 'For tea.') + jsonLd(mug),
    });
    const job = scratch({ 'job.json': { seeds: [site.url], extract: 'product', politeness: { retries: 0 } } })(
      'job.json',
    );
    const found = async (...args) =>
      (await cli.rows('search', 'river', ...args)).map(({ url }) => url.slice(site.url.length));
    await cli.crawl('river', job);
    expect(await cli.rows('search', 'river', 'otter', '--limit', 1)).toEqual([
      {
        url: `${site.url}changes`,
        title: 'Otters',
        snippet: 'Otters They swim in rivers.',
        passage: 'Otters\nThey swim in rivers.',
        headings: ['Otters'],
        link: `${site.url}changes#top`,
        score: expect.any(Number),
      },
    ]);
    expect([await found('mg-771', '19.90'), await found('zebras')]).toEqual([['mug'], []]);

    Object.assign(site.routes, {
      '/changes': page('Otters', 'They swim in lakes.'),
      '/goes': { status: 404 },
      '/fails': { status: 500 },
    });
    await cli.crawl('river', job);
    expect((await found('rivers')).sort()).toEqual(['fails', 'notes.txt']);
    expect(await found('rivers', '--run', 1)).toHaveLength(4);
    await cli.crawl('river', job, '--max-pages', 1);
    expect(await found('lakes')).toEqual(['changes']);

    const cache = jobCache(cli.end.backend, (await jobNamed(cli.end.backend, 'river')).id);
    expect(existsSync(cache)).toBe(true);
    await cli.ok('delete', 'river');
    expect(existsSync(cache)).toBe(false);
  });
});
